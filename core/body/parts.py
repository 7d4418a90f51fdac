"""The convex parts that a body's surface is cut into, and their shape on a body that has no mesh."""

import numpy as np

from .body import CAPSULE_JOINTS, CAPSULES, Body, Flesh
from .hulls import sphere
from .rotations import Array
from .skeleton import HAND_SHAPES, sided

POINTS = 80
"""Of each part."""
ROOT_SHARE = 0.45
"""This much of an upper arm is the shoulder, and of a thigh the haunch: they merge with the trunk."""
TRUNK = ("pelvis", "belly", "ribs", "chest")
ARM = ("shoulder", "upper_arm", "forearm", "hand")
LEG = ("haunch", "thigh", "shin", "foot", "toe")

PARTS = {name: index for index, name in enumerate([*TRUNK, "neck", "head", *sided(*ARM, *LEG)])}
HANDS = [PARTS[name] for name in sided("hand")]

_CUT_FROM = dict(zip(sided("shoulder", "haunch"), sided("upper_arm", "thigh"), strict=True))
_CAPSULES = [CAPSULES[_CUT_FROM.get(name, name)] for name in PARTS]
PART_JOINTS = CAPSULE_JOINTS[_CAPSULES]
"""The joint that carries most of each part."""


def part_capsules(body: Body) -> tuple[Array, Array]:
    """Each part as a capsule: the ends of its axis (parts, 2, 3), and its radius (parts,)."""
    ends = body.ends[_CAPSULES]
    for root, limb in _CUT_FROM.items():
        start, end = ends[PARTS[limb]]
        cut = start + ROOT_SHARE * (end - start)
        ends[PARTS[root], 1] = cut
        ends[PARTS[limb], 0] = cut
    return ends, body.radii[_CAPSULES]


def capsule_flesh(body: Body) -> Flesh:
    """Points on the body's capsules, in place of a mesh."""
    ends, radii = part_capsules(body)
    directions = sphere(POINTS)
    at_far_end = (ends[:, 1] - ends[:, 0]) @ directions.T > 0
    centres = np.where(at_far_end[..., None], ends[:, 1:], ends[:, :1])
    points = centres + radii[:, None, None] * directions
    joints = np.broadcast_to(PART_JOINTS[:, None, None], (*points.shape[:2], 1))
    return Flesh(points, joints, np.ones(joints.shape), np.stack([points[HANDS]] * len(HAND_SHAPES)))
