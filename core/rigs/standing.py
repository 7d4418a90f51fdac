"""Where a character stands."""

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, angle_between, rotate, shortest_arc, unit
from ..body.skeleton import INDEX, LEFT, UP
from .armature import Posture
from .fit import Fit
from .skeleton import LIMBS

_SEGMENTS = [INDEX[role] for limb in LIMBS for role in limb[:2]]
_ALONG = np.repeat([LEFT, UP], 4, axis=0)


def rests_lying(fit: Fit, world: Array) -> bool:
    return bool(angle_between(world[:3, :3] @ fit.axes[2], UP) > np.radians(60))


def stand_up(fit: Fit, world: Array, posture: Posture) -> Array:
    """For a rig that rests lying down but is posed upright, the 4x4 motion that stands its rest pose up there."""
    bones, motion = fit.skeleton.bones, np.eye(4)
    up = unit(np.linalg.solve(world[:3, :3], UP))
    hips = posture.turns[bones["hips"]]
    if angle_between(hips @ fit.axes[2], up) > np.radians(35):
        return motion
    motion[:3, :3] = shortest_arc(hips @ fit.axes[2], up) @ hips
    ankle = min((bones.get(end, bones[upper]) for upper, _, end in LIMBS[2:]), key=lambda b: posture.heads[b] @ up)
    floor = posture.heads[ankle] @ up - fit.skeleton.armature.heads[ankle, 2]
    middle = posture.heads[bones["hips"]]
    motion[:3, 3] = middle + up * (floor - middle @ up) - motion[:3, :3] @ fit.origin
    return motion


def rotation_of(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def stretched(pose: Pose, stretch: Array, scale: float) -> Pose:
    """The pose as it looks on an object with this uneven (3x3) and even scale."""
    rotations = pose.rotations.copy()
    along = rotate(rotations[_SEGMENTS], _ALONG)
    rotations[_SEGMENTS] = shortest_arc(along, along @ stretch.T) @ rotations[_SEGMENTS]
    return Pose(rotations, stretch @ pose.root * scale)
