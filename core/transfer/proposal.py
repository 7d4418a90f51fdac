"""The network's proposal: how the limbs should point on other proportions."""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import from_rotvec, shortest_arc
from ..body.skeleton import ROLES, UP
from ..runtime import Runtime
from .sticks import BONES, JOINTS, NAMES, bones_of, sticks_of

_LIMBS = [bone for bone, start in enumerate(BONES[:, 0]) if NAMES[start] not in ("neck", "hips")]
_TURNED = JOINTS[BONES[_LIMBS, 0]]


def proposed(pose: Pose, source: Body, body: Body, runtime: Runtime) -> Pose:
    """The pose with its upper arms, forearms, thighs and shins turned as the network turns them.

    The network runs for both bodies and only the difference is taken. That cancels its own inaccuracy, and leaves a
    pose exactly as it is on equal proportions.
    """
    sticks = sticks_of(pose.centred(), source)
    identities = np.stack([sticks_of(Pose.rest(each), each) for each in (source, body)])
    own, other = bones_of(runtime.network("transfer")(pose=np.stack([sticks, sticks]), identity=identities))[:, _LIMBS]
    heading, turns = from_rotvec(pose.heading() * UP), np.tile(np.eye(3), (len(ROLES), 1, 1))
    turns[_TURNED] = heading @ shortest_arc(own, other) @ heading.T
    return Pose(turns @ pose.rotations, pose.root)
