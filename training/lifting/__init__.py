"""Lifting 2D keypoints to 3D: the lifter, the baseline that it is measured against, and that measure."""
