"""PA-MPJPE."""

import numpy as np

from ...core.body.keypoints import KEYPOINTS, LIMBS
from ...core.body.rotations import Array, inverse, length

_SCORED = [KEYPOINTS["nose"], *range(17)[LIMBS]]


def pa_mpjpe(points: Array, truth: Array) -> Array:
    """(n,) mean millimetres over the nose and the 12 limb joints, seen or not, after the best similarity transform."""
    points, truth = (p[:, _SCORED] - p[:, _SCORED].mean(1, keepdims=True) for p in (points, truth))
    left, strengths, right = np.linalg.svd(inverse(points) @ truth)
    handedness = np.sign(np.linalg.det(left @ right))
    left[..., 2] *= handedness[:, None]
    strengths[:, 2] *= handedness
    scale = strengths.sum(1) / np.square(points).sum((1, 2))
    return 1000 * length(scale[:, None, None] * points @ left @ right - truth).mean(1)
