"""Frames are adapted one by one. Played in a row, their corrections must not flicker."""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import from_rotvec, inverse, length, to_rotvec
from .surface import RELAXED, surface_of

_WINDOW = {-3: 0.2, -2: 0.5, -1: 0.85, 0: 1.0, 1: 0.85, 2: 0.5, 3: 0.2}
_ALIKE = np.radians(20)
"""Frames whose bones differ by much more than this, on average, share nothing: a cut stays a cut."""


def steadied(adapted: Pose, originals: Pose, source: Body, body: Body) -> Pose:
    """The batch `adapted` with its differences from `originals` smoothed over time. The motion itself is not."""
    roots = originals.root * body.leg_length / source.leg_length
    turns = to_rotvec(adapted.rotations @ inverse(originals.rotations))
    corrections = np.concatenate([turns, (adapted.root - roots)[:, None]], axis=1)
    sums, totals = np.zeros_like(corrections), np.zeros((len(adapted), 1, 1))
    for offset, share in _WINDOW.items():
        near = np.clip(np.arange(len(adapted)) + offset, 0, len(adapted) - 1)
        change = length(to_rotvec(originals.rotations[near] @ inverse(originals.rotations))).mean(1)
        weights = share * np.exp(-((change / _ALIKE) ** 2))[:, None, None]
        sums += weights * corrections[near]
        totals += weights
    smooth = sums / totals
    poses = Pose(from_rotvec(smooth[:, :-1]) @ originals.rotations, roots + smooth[:, -1])
    clearance = surface_of(body, RELAXED).clearance
    return poses.raised(np.array([clearance(adapted[frame]) - clearance(poses[frame]) for frame in range(len(poses))]))
