"""What an animator looks for in a pose, for a batch. Metres and degrees. Shares nothing with the generators."""

from itertools import combinations

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import Array, angle_between, dot, inverse, length, rotate, unit
from ...core.body.skeleton import INDEX, LEFT, UP, sided
from ..prompts.measures import Figure

_IDLE_TRUNK = 12
"""An idle body leans, curves its spine and turns its shoulders against its hips by less than this."""
_IDLE_KNEE = 25
_IDLE_THIGH = 20
"""From the vertical."""
_TWINS = 0.1
"""The mean gap between an elbow and a wrist and the mirror images of the others, under which arms are twins."""
_ONE_LEG = 0.25
"""The hips are over one leg from this share of the way from between the ankles to one of them."""
_STANDING_HEIGHT = 0.15
"""Of the lower ankle."""
_EXTREMITIES = [INDEX[role] for role in ("head", *sided("forearm", "hand", "shin", "foot"))]
_HORIZONTAL = 1 - UP


def lean(f: Figure) -> Array:
    return _degrees(f["neck"] - f["hips"], UP)


def spine_curve(f: Figure) -> Array:
    return _degrees(f.bone("hips") @ UP, f.bone("chest") @ UP)


def opposition(f: Figure) -> Array:
    """The angle between the line of the hips and that of the chest: twist and tilt together."""
    return _degrees(f.bone("hips") @ LEFT, f.bone("chest") @ LEFT)


def knee_bend(f: Figure) -> Array:
    """Of the knee that bends more."""
    return np.maximum(*(_degrees(side["knee"] - side["hip"], side["ankle"] - side["knee"]) for side in (f, f.mirror)))


def on_one_leg(f: Figure) -> Array:
    across = (f["ankle"] - f["other ankle"]) * _HORIZONTAL
    shift = dot(f["hips"] - (f["ankle"] + f["other ankle"]) / 2, unit(across))
    return np.abs(shift) > _ONE_LEG * length(across) / 2


def idle(f: Figure) -> Array:
    """An upright, straight trunk on two straight legs, whatever the arms do."""
    trunk = np.max([lean(f), spine_curve(f), opposition(f)], axis=0)
    return (trunk < _IDLE_TRUNK) & idle_legs(f)


def idle_legs(f: Figure) -> Array:
    """Both straight and under the body, whatever the trunk does."""
    thigh = np.maximum(*(_degrees(side["hip"] - side["knee"], UP) for side in (f, f.mirror)))
    return (knee_bend(f) < _IDLE_KNEE) & (thigh < _IDLE_THIGH)


def twinned(f: Figure) -> Array:
    """Seen from the chest, so that turning the trunk does not hide it."""
    return length(_arm(f) - _arm(f.mirror)).mean(0) < _TWINS


def arm_reach(f: Figure) -> Array:
    """How far the busier wrist is from where it would hang."""
    hanging = length(f["elbow"] - f["shoulder"]) + length(f["wrist"] - f["elbow"])
    return np.maximum(*(length(side["wrist"] - side["shoulder"] + hanging[:, None] * UP) for side in (f, f.mirror)))


def effort(f: Figure) -> Array:
    """How much the trunk and the legs do, in degrees."""
    return lean(f) + spine_curve(f) + opposition(f) + knee_bend(f) / 2


def on_feet(f: Figure) -> Array:
    ankle = np.minimum(f["ankle"][:, 2], f["other ankle"][:, 2])
    knee = np.minimum(f["knee"][:, 2], f["other knee"][:, 2])
    thighs_down = knee < f["hips"][:, 2] - _STANDING_HEIGHT
    return (ankle < _STANDING_HEIGHT) & (knee > _STANDING_HEIGHT) & thighs_down


def seed_distance(seeds: list[Pose]) -> Array:
    """For each prompt, the mean gap at the head, elbows, hands, knees and feet between two seeds' poses.

    Each pair counts at the nearer of itself and its mirror image, and with both facing forward above the origin.
    """

    def gap(one: Pose, other: Pose) -> Array:
        return length(one.centred().joints() - other.centred().joints())[:, _EXTREMITIES].mean(1)

    return np.mean([np.minimum(gap(a, b), gap(a, b.mirrored())) for a, b in combinations(seeds, 2)], axis=0)


def _arm(f: Figure) -> Array:
    return np.array([rotate(inverse(f.bone("chest")), f[part] - f["collar"]) for part in ("elbow", "wrist")])


def _degrees(one: Array, other: Array) -> Array:
    return np.degrees(angle_between(one, other))
