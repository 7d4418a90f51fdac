"""Measures of a batch of poses, in metres and degrees, and the checks made by comparing them.

Everything is written for the left side; "other wrist" is then the right one. `other`, `left`, `right`, `either` and
`both` move a check between the sides by running it on the mirror image.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, angle_between, inverse, length, rotate
from ...core.body.skeleton import FORWARD, INDEX, LEFT, MIRRORED, UP

_JOINTS = {
    "hips": "hips", "neck": "neck", "head": "head", "shoulder": "upper_arm.L", "elbow": "forearm.L", "wrist": "hand.L",
    "hip": "thigh.L", "knee": "shin.L", "ankle": "foot.L", "toe": "toe.L",
}  # fmt: skip
_LANDMARKS = {name: (role, tuple(CANONICAL.rest[INDEX[role]])) for name, role in _JOINTS.items()} | {
    "crown": ("head", (0, -0.015, 1.76)),
    "brow": ("head", (0, -0.11, 1.69)),
    "eye": ("head", (0.035, -0.11, 1.66)),
    "face": ("head", (0, -0.115, 1.63)),
    "mouth": ("head", (0, -0.11, 1.59)),
    "chin": ("head", (0, -0.09, 1.55)),
    "cheek": ("head", (0.065, -0.07, 1.6)),
    "temple": ("head", (0.075, -0.07, 1.69)),
    "ear": ("head", (0.09, -0.005, 1.64)),
    "skull": ("head", (0, -0.02, 1.66)),
    "back of head": ("head", (0, 0.075, 1.65)),
    "nape": ("neck", (0, 0.065, 1.53)),
    "throat": ("neck", (0, -0.04, 1.5)),
    "collar": ("chest", (0, 0.01, 1.43)),
    "heart": ("chest", (0, -0.105, 1.33)),
    "belly": ("spine", (0, -0.105, 1.09)),
    "waist": ("hips", (0.15, 0, 1.02)),
    "pocket": ("hips", (0.14, -0.05, 0.89)),
    "small of back": ("hips", (0.04, 0.11, 1.03)),
    "biceps": ("upper_arm.L", (0.33, 0.01, 1.43)),
    "palm": ("hand.L", (0.8, 0.01, 1.43)),
    "fingertip": ("hand.L", (0.89, 0.01, 1.43)),
    "lap": ("thigh.L", (0.09, -0.06, 0.72)),
    "shin": ("shin.L", (0.09, -0.03, 0.33)),
    "heel": ("foot.L", (0.09, 0.03, 0.035)),
}
_POINTS = {name: index for index, name in enumerate([*_LANDMARKS, *(f"other {name}" for name in _LANDMARKS)])}
_CARRIERS = np.array([INDEX[role] for role, _ in _LANDMARKS.values()])
_AT_REST = np.array([position for _, position in _LANDMARKS.values()])


class Figure:
    """A batch of poses, turned to face forward, with its landmarks worked out once."""

    def __init__(self, poses: Pose) -> None:
        self.poses = poses.centred()
        at_rest = np.concatenate([_AT_REST, _AT_REST * (-1, 1, 1)])
        self._points = self.poses.carry(at_rest, np.concatenate([_CARRIERS, MIRRORED[_CARRIERS]]))

    def __getitem__(self, landmark: str) -> Array:
        return self._points[:, _POINTS[landmark]]

    def bone(self, role: str) -> Array:
        return self.poses.rotations[:, INDEX[role]]

    @cached_property
    def mirror(self) -> "Figure":
        return Figure(self.poses.mirrored())

    @cached_property
    def clearance(self) -> Array:
        return self.poses.clearance()


@dataclass(frozen=True)
class Check:
    """Which poses of a figure pass. Combine with `&`, `|` and `~`."""

    passes: Callable[[Figure], Array]
    sided: bool = False

    def __and__(self, check: "Check") -> "Check":
        return Check(lambda f: self.passes(f) & check.passes(f), self.sided or check.sided)

    def __or__(self, check: "Check") -> "Check":
        return Check(lambda f: self.passes(f) | check.passes(f), self.sided or check.sided)

    def __invert__(self) -> "Check":
        return Check(lambda f: ~self.passes(f), self.sided)


@dataclass(frozen=True)
class Measure:
    """One number for each pose of a figure."""

    of: Callable[[Figure], Array]

    def __gt__(self, limit: float) -> Check:
        return Check(lambda f: self.of(f) > limit)

    def __lt__(self, limit: float) -> Check:
        return Check(lambda f: self.of(f) < limit)

    def within(self, low: float, high: float) -> Check:
        return (self > low) & (self < high)

    def __add__(self, measure: "Measure") -> "Measure":
        return Measure(lambda f: self.of(f) + measure.of(f))

    def __sub__(self, measure: "Measure") -> "Measure":
        return Measure(lambda f: self.of(f) - measure.of(f))

    def __abs__(self) -> "Measure":
        return Measure(lambda f: np.abs(self.of(f)))


def other(check: Check) -> Check:
    return Check(lambda f: check.passes(f.mirror))


def either(check: Check) -> Check:
    return check | other(check)


def both(check: Check) -> Check:
    return check & other(check)


def left(check: Check) -> Check:
    """True of the left side and not of the right."""
    return Check((check & ~other(check)).passes, sided=True)


def right(check: Check) -> Check:
    return left(other(check))


def one(check: Check) -> Check:
    """True of exactly one side."""
    return either(check & ~other(check))


def height(point: str, over: str | None = None) -> Measure:
    return Measure(lambda f: f[point][:, 2] - (f[over][:, 2] if over else 0))


def ahead(point: str, of: str = "hips") -> Measure:
    """Level distance in the direction that the hips face."""
    return Measure(lambda f: (f[point] - f[of]) @ FORWARD)


def aside(point: str, of: str = "hips") -> Measure:
    """Level distance towards the left."""
    return Measure(lambda f: (f[point] - f[of]) @ LEFT)


def _from_collar(point: str, axis: Array) -> Measure:
    return Measure(lambda f: rotate(inverse(f.bone("chest")), f[point] - f["collar"]) @ axis)


def out(point: str) -> Measure:
    """`out`, `front` and `up` start between the shoulders and turn with the chest."""
    return _from_collar(point, LEFT)


def front(point: str) -> Measure:
    return _from_collar(point, FORWARD)


def up(point: str) -> Measure:
    return _from_collar(point, UP)


def gap(a: str, b: str) -> Measure:
    return Measure(lambda f: length(f[a] - f[b]))


def hand_to(point: str) -> Measure:
    """From the nearest part of the hand."""
    return Measure(lambda f: np.min([length(f[part] - f[point]) for part in ("wrist", "palm", "fingertip")], axis=0))


def _degrees(opposite: Array, adjacent: Array) -> Array:
    return np.degrees(np.arctan2(opposite, adjacent))


def _elevation(vectors: Array) -> Array:
    return _degrees(vectors[:, 2], length(vectors[:, :2]))


def rise(start: str, end: str) -> Measure:
    """-90 straight down, 0 level, 90 straight up."""
    return Measure(lambda f: _elevation(f[end] - f[start]))


def bearing(start: str, end: str) -> Measure:
    """0 ahead, 90 to the left, 180 or -180 behind."""
    return Measure(lambda f: _degrees(aside(end, start).of(f), ahead(end, start).of(f)))


def angle(a: str, b: str, c: str, d: str) -> Measure:
    """Between the line from a to b and the line from c to d."""
    return Measure(lambda f: np.degrees(angle_between(f[b] - f[a], f[d] - f[c])))


def _axis_rise(role: str, axis: Array) -> Measure:
    return Measure(lambda f: _elevation(f.bone(role) @ axis))


def _turn(role: str, against: str) -> Measure:
    def degrees(f: Figure) -> Array:
        facing = rotate(inverse(f.bone(against)), f.bone(role) @ FORWARD)
        return _degrees(facing @ LEFT, facing @ FORWARD)

    return Measure(degrees)


def gaze_off(point: str) -> Measure:
    """How far the face is turned away from a point."""
    return Measure(lambda f: np.degrees(angle_between(f.bone("head") @ FORWARD, f[point] - f["skull"])))


anything = Check(lambda f: np.ones(len(f.poses), dtype=bool))
clearance = Measure(lambda f: f.clearance)
sole = Measure(lambda f: np.minimum(f["heel"][:, 2] - 0.035, f["toe"][:, 2] - 0.025))
elbow = angle("shoulder", "elbow", "elbow", "wrist")
knee = angle("hip", "knee", "knee", "ankle")
hip_fold = angle("neck", "hips", "hip", "knee")
leg_spread = angle("hip", "ankle", "other hip", "other ankle")
arm_rise, arm_bearing = rise("shoulder", "wrist"), bearing("shoulder", "wrist")
upper_arm_rise, forearm_rise = rise("shoulder", "elbow"), rise("elbow", "wrist")
leg_rise, thigh_rise = rise("hip", "ankle"), rise("hip", "knee")
tilt = Measure(lambda f: 90 - _elevation(f["neck"] - f["hips"]))
"""Of the torso from upright, in any direction; `lean` is its forward part and `side_lean` its leftward part."""
lean = Measure(lambda f: _degrees(ahead("neck").of(f), height("neck", "hips").of(f)))
side_lean = Measure(lambda f: _degrees(aside("neck").of(f), length((f["neck"] - f["hips"])[:, 1:])))
twist, head_turn = _turn("chest", "hips"), _turn("head", "hips")
chest_rise, belly_rise, gaze = (_axis_rise(role, FORWARD) for role in ("chest", "hips", "head"))
back_curve, nod = belly_rise - chest_rise, chest_rise - gaze
flank_rise = _axis_rise("chest", LEFT)
head_tilt = _axis_rise("head", -LEFT)
"""Positive with the left ear down."""
palm_rise, thumb_rise = _axis_rise("hand.L", -UP), _axis_rise("hand.L", FORWARD)
palm_forward = Measure(lambda f: f.bone("hand.L") @ -UP @ FORWARD)
"""A cosine: 1 when the palm faces ahead."""
