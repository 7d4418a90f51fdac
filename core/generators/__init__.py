"""Generators make poses on the canonical body. The user chooses between two engines: `direct` and `keypoints`."""
