"""Where a character stands."""

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, angle_between, from_rotvec, length, rotate, shortest_arc, unit
from ..body.skeleton import INDEX, LEFT, UP
from .armature import Posture
from .fit import Fit
from .rest import AXES, angle_about
from .roles import LIMBS

_SEGMENTS = [INDEX[role] for limb in LIMBS for role in limb[:2]]
_ALONG = np.repeat([LEFT, UP], 4, axis=0)
_LEVEL = np.radians(1)
_NEARLY_SQUARE = np.radians(25)
_UPRIGHT = np.radians(35)
_LYING = np.radians(60)
_JUMP = 0.6
"""Of a leg's length. Feet this near to the armature's zero, and hips to their rest, are only moved by their pose."""


def rests_askew(fit: Fit, world: Array) -> bool:
    """Whether the rest pose lies down, or leans within its armature. An object that leans is meant to."""
    tilt = angle_between(world[:3, :3] @ fit.axes[2], UP)
    return bool(tilt > _LYING or (tilt > _LEVEL and _leans(fit)))


def _leans(fit: Fit) -> bool:
    return bool(np.abs(fit.axes[2]).max() < np.cos(_LEVEL))


def stand_up(fit: Fit, world: Array, posture: Posture) -> Array:
    """The 4x4 motion that stands such a rest pose up where the character is now. One that is posed lying stays so."""
    bones = fit.skeleton.bones
    motion = np.eye(4)
    up = unit(np.linalg.solve(world[:3, :3], UP))
    hips = posture.turns[bones["hips"]]
    upright = angle_between(hips @ fit.axes[2], up) < _UPRIGHT
    if not (upright or _leans(fit)):
        return motion
    hips = hips if upright else np.eye(3)
    motion[:3, :3] = _squared(shortest_arc(hips @ fit.axes[2], up) @ hips, fit.axes[0], up)
    ankle = min((bones.get(end, bones[upper]) for upper, _, end in LIMBS[2:]), key=lambda b: posture.heads[b] @ up)
    floor = posture.heads[ankle] @ up - fit.skeleton.armature.heads[ankle, 2]
    floor *= abs(floor) > _JUMP * fit.body.leg_length
    middle = posture.heads[bones["hips"]]
    resting = fit.skeleton.position("hips") @ fit.axes + fit.origin
    middle = middle if length(middle - resting) > _JUMP * fit.body.leg_length else resting
    motion[:3, 3] = middle + up * (floor - middle @ up) - motion[:3, :3] @ fit.origin
    return motion


def _squared(turn: Array, left: Array, up: Array) -> Array:
    """People face a character along an axis, whatever its hips do in the pose that it was saved in."""
    axis = AXES[(AXES @ turn @ left).argmax()]
    miss = angle_about(up, turn @ left, axis)
    return from_rotvec(up * miss) @ turn if abs(miss) < _NEARLY_SQUARE else turn


def stretched(pose: Pose, stretch: Array, scale: float) -> Pose:
    """The pose as it looks on an object with this uneven (3x3) and even scale."""
    rotations = pose.rotations.copy()
    along = rotate(rotations[_SEGMENTS], _ALONG)
    rotations[_SEGMENTS] = shortest_arc(along, along @ stretch.T) @ rotations[_SEGMENTS]
    return Pose(rotations, stretch @ pose.root * scale)
