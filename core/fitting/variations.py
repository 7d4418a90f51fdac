"""Choosing poses that look different from each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import length
from ..body.stance import Stance
from ..generated import Generated
from ..request import Options
from ..scene import Moment, Scene
from .fitter import Fitter
from .situation import Situation

_EXAGGERATIONS = (0.5, -0.5, 0.9, -0.9)
"""Those that are tried, in this order."""
_SCENE = Scene(CANONICAL)


def least_alike(made: Sequence[Generated], count: int, apart: float) -> list[Generated]:
    """The first and the others that differ most. Where even those are near twins, stronger and subtler takes stand in.

    Twins have no joint that is `apart` metres from its place in the other.
    """
    first, *rest = (made[index] for index in most_distinct(Pose.stack([each.pose for each in made]), count))
    chosen = [first]
    for each in rest:
        chosen.append(replace(each, pose=set_apart(each.pose, Pose.stack([other.pose for other in chosen]), apart)))
    return chosen


def most_distinct(poses: Pose, count: int) -> list[int]:
    """The indices of the first pose and then, each time, of the one that is least like any chosen so far.

    A mirror image is no new idea.
    """
    joints = poses.joints()
    distances = np.minimum(*(length(joints[:, None] - each).mean(-1) for each in (joints, poses.mirrored().joints())))
    chosen = [0]
    while len(chosen) < min(count, len(poses)):
        nearest = distances[chosen].min(0)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return chosen


def set_apart(pose: Pose, others: Pose, distance: float) -> Pose:
    """A canonical pose, pushed or softened if need be until some joint is this far from its place in each other."""

    def is_apart(trial: Pose) -> bool:
        return length(others.joints() - trial.joints()).max(-1).min() >= distance

    if is_apart(pose):
        return pose
    situation = Situation.of(_SCENE, Moment(pose), Stance.of(pose))
    trials = (Fitter(_SCENE, Options(exaggeration=amount)).edit([situation])[0].pose for amount in _EXAGGERATIONS)
    return next(filter(is_apart, trials), pose)
