"""What the solver may change, and a batch of poses as the numbers that it searches over."""

from dataclasses import dataclass, field

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, inverse, swing_twist
from ..body.skeleton import ROLES, UP
from .angles import LOWER, UPPER, from_angles, to_angles, turning_axes
from .derivatives import ANGLES
from .expressions import JOINTS

# Light limbs give way before the trunk, and wrists stay quiet.
_STIFFNESS = {"hips": 6, "spine": 10, "chest": 10, "neck": 6, "head": 5, "shoulder": 8, "hand": 1.2, "toe": 0.1}
_LIMB_STIFFNESS = 0.6
STIFFNESS = np.array([_STIFFNESS.get(role.split(".")[0], _LIMB_STIFFNESS) for role in ROLES])
"""(joints,) the cost of turning a radian away from the start."""
_ROOT_STIFFNESS = 0.5
"""The cost of moving the canonical body a metre."""


@dataclass(frozen=True, eq=False)
class Freedom:
    """How poses may move. Each array is shared, or has the batch as its first dimension."""

    stiffness: Array = field(default_factory=lambda: STIFFNESS)
    locked: Array = field(default_factory=lambda: np.zeros(JOINTS, bool))
    """The joints that keep their rotation in their parent."""
    anchored: Array | bool = False
    """Whether the hips keep their position."""
    allowed: Pose | None = None
    """Joint limits widen to take in this batch."""


class Unknowns:
    """(poses, UNKNOWNS) every joint's angles, the hips' measured from the start's, and then the root."""

    def __init__(self, start: Pose, body: Body, freedom: Freedom) -> None:
        self._hips = start.rotations[:, 0]
        self._scale = body.leg_length / CANONICAL.leg_length
        self.units = np.append(np.ones(ANGLES), [self._scale] * 3)
        """Of each unknown, in radians or the body's lengths."""
        self.start = self.of(start)
        self.stiffness = self._spread(freedom.stiffness, _ROOT_STIFFNESS)

        lower = np.append(LOWER, [-np.inf] * 3)
        upper = np.append(UPPER, [np.inf] * 3)
        if freedom.allowed is not None:
            allowed = self.of(freedom.allowed)
            lower = np.minimum(lower, allowed)
            upper = np.maximum(upper, allowed)
        fixed = self._spread(freedom.locked, freedom.anchored)
        self.lower = np.where(fixed, self.start, lower)
        self.upper = np.where(fixed, self.start, upper)

    def of(self, poses: Pose) -> Array:
        angles = to_angles(poses)
        swing, twist = swing_twist(inverse(self._hips) @ poses.rotations[:, 0], UP)
        angles[:, 0] = swing + twist[:, None] * UP
        return np.hstack([angles.reshape(len(poses), ANGLES), poses.root / self._scale])

    def clip(self, values: Array) -> Array:
        return np.clip(values, self.lower, self.upper)

    def poses(self, values: Array) -> Pose:
        return from_angles(_angles(values), self._hips, values[:, ANGLES:] * self._scale)

    def turning_axes(self, values: Array, poses: Pose, rows: Array) -> Array:
        return turning_axes(_angles(values[rows]), self._hips[rows], poses[rows])

    def _spread(self, per_joint: Array, for_root: Array | float) -> Array:
        count = len(self._hips)
        of_joints = np.broadcast_to(per_joint, (count, JOINTS))
        return np.column_stack([of_joints, np.broadcast_to(for_root, count)]).repeat(3, axis=1)


def _angles(values: Array) -> Array:
    return values[:, :ANGLES].reshape(-1, JOINTS, 3)
