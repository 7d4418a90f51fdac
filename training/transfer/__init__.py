"""Training and measuring the pose transfer network."""
