"""How a rig rests: where it stands and faces, and how each of its parts is turned from the canonical T-pose."""

import numpy as np

from ..body.rotations import Array, angle_between, cross, dot, frame, from_rotvec, length, rotate, shortest_arc, unit
from ..body.skeleton import FORWARD, INDEX, LEFT, PARENTS, ROLES, SIDES, UP
from .names import FINGERS
from .skeleton import Skeleton

AXES = np.concatenate([np.eye(3), -np.eye(3)])
_STRAIGHT_BODY = np.radians(15)
"""The most between the spine and the legs."""
_LEANING = np.radians(9)
"""How far a straight body may be from an axis and still be upright along it. Beyond that its bind pose is tilted."""
_STOOPING = np.radians(23)
"""The same for a body that is not straight."""
_AXIS_BONUS = np.radians(3)
"""An axis of the armature is likelier than the world's vertical, if they differ."""
_SPLAYED = np.radians(60)
"""The most that a resting foot is turned in or out."""


def ramp(value: Array | float, low: float, high: float) -> Array:
    """Zero up to `low` degrees, one from `high`; `value` is in radians."""
    return np.clip((np.degrees(value) - low) / (high - low), 0, 1)


def angle_about(axis: Array, start: Array, end: Array) -> Array:
    """The turn about a unit axis that brings `start` into the half-plane of `end`."""
    return np.arctan2(dot(cross(start, end), axis), dot(start, end) - dot(start, axis) * dot(end, axis))


def rotation_of(matrices: Array) -> Array:
    """The nearest rotations."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def figure_axes(skeleton: Skeleton, up_hint: Array) -> Array:
    """Rows: the figure's left, back and up. People model upright, so a near miss of an axis is that axis."""
    at = skeleton.position
    thighs, shoulders = ((at(f"{part}.L") + at(f"{part}.R")) / 2 for part in ("thigh", "upper_arm"))
    feet = (skeleton.joints[INDEX["foot.L"]] + skeleton.joints[INDEX["foot.R"]]) / 2
    up = _up(unit(shoulders - feet), unit(shoulders - thighs), unit(thighs - feet), up_hint)
    left, arms = (at(f"{part}.L") - at(f"{part}.R") for part in ("thigh", "upper_arm"))
    miss = angle_between(AXES, left).min()
    if miss < min(np.radians(4), 10 * angle_between(left, arms)):  # Hips and shoulders that agree are no accident.
        left = AXES[(AXES @ left).argmax()]
    if angle_between(left, arms) > np.radians(1):
        left = left - up * dot(left, up)
    return frame(left, cross(up, left)).T


def _up(whole: Array, spine: Array, legs: Array, up_hint: Array) -> Array:
    """From the lines of the body. A stooping creature is upright by its legs, and a seated figure by its spine."""
    choices = np.concatenate([AXES, [up_hint]])
    straight = angle_between(spine, legs) < _STRAIGHT_BODY
    misses = angle_between(choices[:, None], np.array([whole, spine, legs])).min(1)
    misses[-1] += _AXIS_BONUS
    near = misses < (_LEANING if straight else _STOOPING)
    if near.any() and not straight:
        return choices[np.where(near, angle_between(choices, up_hint) + misses, np.inf).argmin()]
    if near.any():
        return choices[misses.argmin()]
    return whole if angle_between(whole, spine) < np.radians(15) else spine


def rest_turns(skeleton: Skeleton, hinges: dict[str, Array]) -> Array:
    """(roles, 3, 3) for a skeleton in the figure's space. `hinges` are elbow and knee axes that the rig imposes."""
    joints = skeleton.joints
    turns = np.tile(np.eye(3), (len(ROLES), 1, 1))
    shoulders = joints[INDEX["upper_arm.L"]] - joints[INDEX["upper_arm.R"]]
    if angle_between(LEFT, shoulders) > np.radians(6):
        turns[INDEX["chest"]] = shortest_arc(LEFT, shoulders)
    for role in ("neck", "head", "shoulder.L", "shoulder.R"):
        turns[INDEX[role]] = turns[INDEX["chest"]]

    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        arm = INDEX[f"upper_arm.{side}"]
        leg = INDEX[f"thigh.{side}"]
        guess = turns[PARENTS[arm]]
        turns[arm : arm + 2] = _limb(joints[arm : arm + 3], outward, FORWARD, guess, hinges.get(ROLES[arm + 1]))
        turns[arm + 2] = _hand(skeleton, side, outward, turns[arm + 1])

        toes = _toes(skeleton, side)
        guess = from_rotvec(UP * angle_about(UP, FORWARD, toes))
        turns[leg : leg + 2] = _limb(joints[leg : leg + 3], -UP, -FORWARD, guess, hinges.get(ROLES[leg + 1]))
        turns[leg + 2 : leg + 4] = _foot(skeleton, side, toes, turns[leg + 1])
    return turns


def hinge_twist(upper: Array, lower: Array, hinge: Array) -> Array:
    """The twist about the upper segment that puts `hinge` square to the bend; none for a nearly straight limb."""
    return angle_about(unit(upper), hinge, cross(upper, lower)) * ramp(angle_between(upper, lower), 8, 25)


def _limb(joints: Array, axis: Array, bends: Array, guess: Array, imposed: Array | None) -> Array:
    """The turns of an upper and a lower segment, which in the T-pose lie along `axis` and bend towards `bends`."""
    upper, lower = unit(np.diff(joints, axis=0))
    turn = shortest_arc(guess @ axis, upper) @ guess
    hinge = turn @ cross(axis, bends)
    if imposed is None:
        twist = hinge_twist(upper, lower, hinge)
    else:
        twist = angle_about(upper, hinge, imposed if dot(imposed, hinge) > 0 else -imposed)
    turn = from_rotvec(upper * twist) @ turn
    return np.stack([turn, shortest_arc(upper, lower) @ turn])


def _hand(skeleton: Skeleton, side: str, outward: Array, forearm: Array) -> Array:
    """From the knuckles; without them from the flat of the skin; without that as the forearm."""
    if (role := f"hand.{side}") not in skeleton.bones:
        return forearm
    wrist = skeleton.position(role)
    knuckles = [skeleton.position(f"{name}.{side}") for name in FINGERS[1:] if f"{name}.{side}" in skeleton.bones]
    if len(knuckles) > 1:
        normal = cross(knuckles[0] - wrist, knuckles[-1] - wrist)
        return frame(normal, np.mean(knuckles, axis=0) - wrist) @ frame(cross(FORWARD, outward), outward).T
    flesh = skeleton.flesh(role) - wrist
    if len(flesh) < 12:
        return forearm
    along = unit(flesh.mean(0))
    turn = forearm
    if angle_between(forearm @ outward, along) > np.radians(20):
        turn = shortest_arc(forearm @ outward, along) @ forearm
    spreads, directions = np.linalg.eigh(np.cov((flesh @ turn)[:, 1:].T))
    twist = np.arctan(directions[1, 1] / (directions[0, 1] or 1e-9))
    # A thumb tilts the flat of a hand, so only a clear turn counts.
    return turn @ from_rotvec(LEFT * twist * ramp(abs(twist), 25, 45) * (spreads[1] > 2 * spreads[0]))


def _toes(skeleton: Skeleton, side: str) -> Array:
    """The way a foot points: to its toes, else to its flesh. Forward where nothing shows it."""
    foot = skeleton.bones.get(f"foot.{side}")
    below = skeleton.tree.children[foot] if foot is not None else []
    ankle = skeleton.joints[INDEX[f"foot.{side}"]]
    ahead = [
        bone for bone in below if angle_between((skeleton.armature.heads[bone] - ankle) * (1, 1, 0), FORWARD) < _SPLAYED
    ]
    skin = skeleton.armature.skin
    if f"toe.{side}" in skeleton.bones:
        toes = skeleton.position(f"toe.{side}") - ankle
    elif ahead:
        toes = skeleton.armature.heads[ahead].mean(0) - ankle
    else:  # The foot's own flesh, for that of a heel bone may lie to one side.
        flesh = skin.points[skin.bones[:, 0] == foot]
        toes = flesh.mean(0) - ankle if len(flesh) else FORWARD
        toes = toes if angle_between(toes * (1, 1, 0), FORWARD) < _SPLAYED else FORWARD
    return toes if length(toes[:2]) > 0.35 * length(toes) else FORWARD


def _foot(skeleton: Skeleton, side: str, toes: Array, shin: Array) -> Array:
    """A standing leg's sole is flat on the floor and any other's square to the shin, unless the skin says otherwise."""
    lean = shin @ UP - UP
    shares = np.linspace(0, 1, 7)
    guess = lean * ramp(angle_between(shin @ UP, UP), 17, 25)
    ups = unit(UP + np.array([guess, *(lean * (x, y, max(x, y)) for x in shares for y in shares)]))
    flesh = np.concatenate([skeleton.flesh(f"{part}.{side}") for part in ("foot", "toe")])
    footprints = np.array([_footprint(flesh, up) for up in ups])
    up = ups[footprints.argmax() if footprints.max() > 1.3 * footprints[0] else 0]
    return frame(up, toes) @ frame(UP, FORWARD).T


def _footprint(flesh: Array, up: Array) -> float:
    """The area that a foot would leave in thin snow."""
    if len(flesh) < 8:
        return 0.0
    heights = flesh @ up
    touching = flesh[heights < heights.min() + 0.015 * length(np.ptp(flesh, axis=0))]
    return float(np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(touching.T))[1:].prod()))) if len(touching) > 2 else 0.0


def carried(turns: Array, joints: Array) -> Array:
    """The joints once every part is turned back to the T-pose."""
    straight = joints.copy()
    bones = rotate(turns[PARENTS[1:]].swapaxes(-1, -2), joints[1:] - joints[PARENTS[1:]])
    for joint, bone in enumerate(bones, start=1):
        straight[joint] = straight[PARENTS[joint]] + bone
    return straight
