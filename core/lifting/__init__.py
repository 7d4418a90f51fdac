"""From 2D keypoints to a pose on the canonical body."""
