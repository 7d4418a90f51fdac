"""The network's proposal: how the limbs should point on other proportions."""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import from_rotvec, inverse, shortest_arc
from ..body.skeleton import UP
from ..runtime import Runtime
from .sticks import BONES, JOINTS, NAMES, bones_of, sticks_of

_LIMBS = [bone for bone, start in enumerate(BONES[:, 0]) if NAMES[start] not in ("neck", "hips")]
_TURNED = JOINTS[BONES[_LIMBS, 0]]


def proposed(poses: Pose, source: Body, body: Body, runtime: Runtime) -> Pose:
    """A batch with its upper arms, forearms, thighs and shins turned as the network turns them.

    The network runs for both bodies and only the difference is taken. That cancels its own inaccuracy, and leaves a
    pose exactly as it is on equal proportions.
    """
    network = runtime.network("transfer")
    identities = np.stack([sticks_of(Pose.rest(each), each) for each in (source, body)])
    # One call a pose: the network's rounding depends on the size of its batch, and fitting would magnify that.
    answers = [
        network(pose=np.stack([sticks] * 2), identity=identities) for sticks in sticks_of(poses.centred(), source)
    ]
    on_source, on_body = bones_of(np.stack(answers, axis=1))[:, :, _LIMBS]
    headings = from_rotvec(poses.heading()[:, None, None] * UP)
    rotations = poses.rotations.copy()
    rotations[:, _TURNED] = headings @ shortest_arc(on_source, on_body) @ inverse(headings) @ rotations[:, _TURNED]
    return Pose(rotations, poses.root)
