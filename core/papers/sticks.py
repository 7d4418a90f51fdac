"""The 15-joint stick figure that the transfer network reads and writes."""

import numpy as np

from ..body.body import CAPSULES, Body
from ..body.pose import Pose
from ..body.rotations import Array, length, unit
from ..body.skeleton import INDEX, SIDES

_ARM = ("upper_arm", "forearm", "hand")
_LEG = ("thigh", "shin", "foot")
NAMES = ("head", "neck", *(f"{p}.{s}" for s in SIDES for p in _ARM), "hips", *(f"{p}.{s}" for s in SIDES for p in _LEG))
"""In the order that the convolutions see. `head` is the middle of the skull, so that its size shows."""
JOINTS = np.array([INDEX[name] for name in NAMES])
_STARTS = {"head": "neck", "neck": "hips", "upper_arm": "neck", "thigh": "hips"}
BONES = np.array(
    [
        (NAMES.index(_STARTS.get(name.split(".")[0], NAMES[end - 1])), end)
        for end, name in enumerate(NAMES)
        if name != "hips"
    ]
)
"""(14, 2) the joints at which each bone starts and ends."""
REACH = 0.9
"""The length of a figure's longest chain of bones from the hips, so that every pose lies within [-1, 1]."""

_STEPS = np.eye(len(NAMES))[BONES[:, 1]] - np.eye(len(NAMES))[BONES[:, 0]]
_CHAINS = np.linalg.inv(np.vstack([_STEPS, np.eye(len(NAMES))[NAMES.index("hips")]]))[:, :-1]


def bones_of(sticks: Array) -> Array:
    """(..., 14, axes) vectors."""
    return sticks[..., BONES[:, 1], :] - sticks[..., BONES[:, 0], :]


def sticks_of(pose: Pose, body: Body) -> Array:
    """(..., 15, 3) with the hips at the origin. A bone keeps its rest length, also across a bending spine."""
    points = body.rest[JOINTS]
    points[0] = body.ends[CAPSULES["head"]].mean(0)
    lengths = length(bones_of(points))
    lengths *= REACH / (_CHAINS @ lengths).max()
    return _CHAINS @ (unit(bones_of(pose.carry(points, JOINTS, body))) * lengths[:, None])
