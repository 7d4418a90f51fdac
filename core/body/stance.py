"""Where a figure stands, apart from how it is posed."""

from dataclasses import dataclass

import numpy as np

from .body import Body
from .pose import Pose
from .rotations import Array, from_rotvec, length, rotate
from .skeleton import UP

_HORIZONTAL = np.array([1.0, 1, 0])
_SWAY = 0.5
"""Legs' lengths by which a pose itself may move the hips."""
_TWIST = np.radians(60)
"""How far a pose itself may turn them."""


@dataclass(frozen=True, eq=False)
class Stance:
    """The spot on the floor under a figure's hips, and which way they face."""

    position: Array
    heading: float

    @classmethod
    def of(cls, pose: Pose) -> "Stance":
        return cls(pose.root * _HORIZONTAL, float(pose.heading()))

    def deliberate(self, body: Body) -> "Stance":
        """Without the sway and twist that belong to a pose: only a step away or a real turn counts as placement."""
        moved = length(self.position) > _SWAY * body.leg_length
        turned = abs(self.heading) > _TWIST
        return Stance(self.position * moved, self.heading * turned)

    def on_floor(self, height: float) -> "Stance":
        return Stance(self.position * _HORIZONTAL + height * UP, self.heading)

    def to_scene(self, pose: Pose) -> Pose:
        """A pose that was made at the origin, facing forward, moved here."""
        return Pose(from_rotvec(self.heading * UP) @ pose.rotations, self.points_to_scene(pose.root))

    def to_local(self, pose: Pose) -> Pose:
        """The reverse of `to_scene`."""
        return Pose(from_rotvec(-self.heading * UP) @ pose.rotations, self.points_to_local(pose.root))

    def points_to_scene(self, points: Array) -> Array:
        return rotate(from_rotvec(self.heading * UP), points) + self.position

    def points_to_local(self, points: Array) -> Array:
        return rotate(from_rotvec(-self.heading * UP), points - self.position)
