"""COCO's 17 keypoints: where they sit on the canonical body, and how a network is shown them.

A set of keypoints is (17, 3): x to the right, y downward, and a confidence that is zero where the joint is missing.
"""

import numpy as np

from .body import CANONICAL
from .pose import Pose
from .rotations import Array
from .skeleton import INDEX, SIDES, other_side

# name: (the bone that carries it, its offset in metres from that bone's head on the left side)
_PAIRS = {
    "eye": ("head", (0.033, -0.095, 0.085)),
    "ear": ("head", (0.078, -0.005, 0.065)),
    "shoulder": ("upper_arm", (0, 0, 0)),
    "elbow": ("forearm", (0, 0, 0)),
    "wrist": ("hand", (0, 0, 0)),
    "hip": ("hips", (0.115, 0, -0.045)),  # people mark hips wider apart than the joints are
    "knee": ("shin", (0, 0, 0)),
    "ankle": ("foot", (0, 0, 0)),
}
_SITES = {"nose": (INDEX["head"], np.array([0, -0.12, 0.05]))} | {
    f"{name}.{side}": (INDEX[bone if bone in INDEX else f"{bone}.{side}"], np.multiply(offset, (sign, 1, 1)))
    for name, (bone, offset) in _PAIRS.items()
    for side, sign in zip(SIDES, (1, -1), strict=True)
}

KEYPOINTS = {name: index for index, name in enumerate(_SITES)}
CARRIERS = np.array([joint for joint, _ in _SITES.values()])
SITES = CANONICAL.rest[CARRIERS] + np.array([offset for _, offset in _SITES.values()])
"""(17, 3) the keypoints of the rest pose."""
OPPOSITE = np.array([KEYPOINTS[other_side(name)] for name in KEYPOINTS])
FACE = slice(0, 5)
LIMBS = slice(5, 17)
FEWEST_LIMB_JOINTS = 4
"""With fewer there is no pose to speak of."""

_CHAINS = (("ear", "eye", "nose"), ("wrist", "elbow", "shoulder", "hip", "knee", "ankle"))
LINKS = np.array(
    [(KEYPOINTS[f"{name}.L"], KEYPOINTS[f"{name}.R"]) for name in ("shoulder", "hip")]
    + [
        [KEYPOINTS.get(f"{name}.{side}", KEYPOINTS["nose"]) for name in chain[start : start + 2]]
        for chain in _CHAINS
        for side in SIDES
        for start in range(len(chain) - 1)
    ]
)
"""(16, 2) the pairs that a drawing joins."""


def locate(poses: Pose) -> Array:
    """(..., 17, 3) where the keypoints of canonical poses are in space."""
    return poses.carry(SITES, CARRIERS)


def normalise(keypoints: Array) -> Array:
    """(..., 17, 3) a network's input, free of the picture's size and framing.

    The keypoints seen are centred, have a mean square radius of one, and end in 1. The missing ones are all zero.
    """
    seen = keypoints[..., 2:] > 0
    count = np.maximum(seen.sum(-2, keepdims=True), 1)
    points = np.where(seen, keypoints[..., :2], 0)
    points = (points - points.sum(-2, keepdims=True) / count) * seen
    radius = np.sqrt(np.square(points).sum((-2, -1), keepdims=True) / count)
    return np.concatenate([points / np.maximum(radius, 1e-12), seen], -1).astype(np.float32)
