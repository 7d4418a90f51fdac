"""Each frame is solved for itself. Played in a row, their corrections must not flicker."""

import numpy as np

from ..body.pose import Pose
from ..body.rotations import from_rotvec, inverse, length, to_rotvec
from ..contacts.surface import Surface

_WINDOW = {-3: 0.2, -2: 0.5, -1: 0.85, 0: 1.0, 1: 0.85, 2: 0.5, 3: 0.2}
"""The share of the frame at each offset."""
REACH = max(_WINDOW)
_ALIKE = np.radians(20)
"""Frames whose bones differ by much more than this, on average, share nothing: a cut stays a cut."""


def steadied(solved: Pose, starts: Pose, surface: Surface) -> Pose:
    """The frames `solved` with their differences from `starts` smoothed over time. The motion itself is not."""
    count = len(solved)
    turns = to_rotvec(solved.rotations @ inverse(starts.rotations))
    corrections = np.concatenate([turns, (solved.root - starts.root)[:, None]], axis=1)
    sums = np.zeros_like(corrections)
    totals = np.zeros((count, 1, 1))
    for offset, share in _WINDOW.items():
        near = np.clip(np.arange(count) + offset, 0, count - 1)
        change = length(to_rotvec(starts.rotations[near] @ inverse(starts.rotations))).mean(1)
        weights = share * np.exp(-((change / _ALIKE) ** 2))[:, None, None]
        sums += weights * corrections[near]
        totals += weights
    smooth = sums / totals
    poses = Pose(from_rotvec(smooth[:, :-1]) @ starts.rotations, starts.root + smooth[:, -1])
    return surface.resting_like(poses, solved)
