"""Carrying a pose to a body of other proportions, so that it keeps its meaning."""
