"""From a pose on one body to the same pose on a character."""

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..facts.settle import settle
from ..facts.vocabulary import Facts
from ..request import Target


def adapt(pose: Pose, target: Target, facts: Facts = (), source: Body = CANONICAL) -> Pose:
    """`pose`, which is for the body `source`, on the target's body."""
    scale = target.body.leg_length / source.leg_length
    fitted = Pose(pose.rotations, pose.root * scale).grounded(target.body)
    fitted = fitted.raised(max(float(pose.clearance(source)), 0) * scale)
    if target.adapt:
        fitted = settle(Pose.stack([fitted]), [facts], target.body)[0]
    return fitted.raised(target.floor)
