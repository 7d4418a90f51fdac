"""The pose solver: the nearest pose, within joint limits, that keeps a set of rules."""
