"""Changes to rotations that give the solver its start. It then restores the contacts that they break."""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, inverse, length, to_rotvec, unit
from ..body.skeleton import FORWARD, INDEX, LEFT, UP, mask_of
from ..contacts.surface import Surface
from ..intent.user_goals import eyes_of
from ..solver.angles import on_both_sides, to_angles

# Exaggeration pushes away from standing at ease. Elbows and knees start bent: a nearly straight one straightens.
_AT_EASE = on_both_sides({"upper_arm": (0, 80, 0), "forearm": (0, 0, -25), "shin": (15, 0, 0)})
_FULL_PUSH = 0.5
"""The share by which an exaggeration of 1 widens a small angle."""

_GLANCE_SHARES = {"chest": 0.15, "neck": 0.4, "head": 1.0}
"""How much of a glance each bone has made."""
GLANCING = mask_of(_GLANCE_SHARES)
_FURTHEST_SIDEWAYS = np.radians(90)
_FURTHEST_UP = np.radians(60)
_FURTHEST_DOWN = np.radians(65)
"""The most that the head turns from the chest."""
_GLANCE_ROUNDS = 4
"""The eyes move as the head turns."""

_SAME_TURN = 0.02
"""Radians."""
_SAME_HEIGHT = 0.01
"""Legs' lengths."""


def exaggerated(poses: Pose, amount: float, surface: Surface) -> Pose:
    """Pushed further from standing at ease (up to 1), or nearer to it (down to -1)."""
    headings = from_rotvec(poses.heading()[:, None] * UP)[:, None]
    away = to_rotvec(inverse(_AT_EASE) @ poses.centred().local())
    # The push fades out as a joint nears half a turn, and as the hips near a quarter: lying down stays lying down.
    angles = length(away)
    push = np.sin(angles)
    push[:, 0] = np.sin(np.minimum(2 * angles[:, 0], np.pi)) / 2
    local = _AT_EASE @ from_rotvec(away + unit(away) * (_FULL_PUSH * amount * push)[..., None])
    pushed = Pose(headings @ Pose.from_local(local, poses.root).rotations, poses.root)
    return surface.resting_like(pushed, poses)


def glancing(pose: Pose, point: Array, body: Body) -> Pose:
    """One pose with its face turned to a point, as far as a neck goes. The chest helps a little."""
    chest = pose.rotations[INDEX["chest"]]
    turned = pose
    for _ in range(_GLANCE_ROUNDS):
        left, back, up = unit(point - _eyes(turned, body)) @ chest
        pitch = np.clip(np.arcsin(-up), -_FURTHEST_UP, _FURTHEST_DOWN)
        yaw = np.clip(np.arctan2(left, -back), -_FURTHEST_SIDEWAYS, _FURTHEST_SIDEWAYS)
        rotations = pose.rotations.copy()
        for role, share in _GLANCE_SHARES.items():
            rotations[INDEX[role]] = chest @ from_rotvec(share * yaw * UP) @ from_rotvec(share * pitch * LEFT)
        turned = Pose(rotations, pose.root)
    return turned


def focus(pose: Pose, point: Array, body: Body) -> tuple[Array, float]:
    """What one pose looks at, as far from its eyes as `point` is; and that distance."""
    eyes = _eyes(pose, body)
    distance = max(float(length(point - eyes)), body.size)
    return eyes + distance * (pose.rotations[INDEX["head"]] @ FORWARD), distance


def blended(old: Pose, new: Pose, amount: float, surface: Surface) -> Pose:
    """Part of the way from `old` to `new`, without sinking into the floor or leaving it on the way."""
    poses = old.blended(new, amount)
    clearance = (1 - amount) * surface.clearance(old) + amount * surface.clearance(new)
    return poses.raised(clearance - surface.clearance(poses))


def differing(old: Pose, new: Pose, body: Body) -> Array:
    """(joints,) those that are turned differently in their parents, and the hips if they have tipped, risen or sunk."""
    differs = np.abs(to_angles(new) - to_angles(old)).max(-1) > _SAME_TURN
    tipped = np.abs(new.rotations[0] - old.rotations[0]).max() > _SAME_TURN
    legs_differ = differs[INDEX["thigh.L"] :].any()
    differs[0] = tipped or (legs_differ and abs(new.root - old.root)[2] > _SAME_HEIGHT * body.leg_length)
    return differs


def _eyes(pose: Pose, body: Body) -> Array:
    head = INDEX["head"]
    return pose.joints(body)[head] + pose.rotations[head] @ eyes_of(body).offset
