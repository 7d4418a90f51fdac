"""What Blender reads for a request. Lengths are the character's own, in its figure's space."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .body.body import Body
from .body.pose import Pose
from .body.rotations import Array
from .body.skeleton import RELAXED, ROLES, HandShapes


@dataclass(frozen=True, eq=False)
class Moment:
    """The scene at one frame."""

    pose: Pose
    """The pose that the character has."""
    hands: HandShapes = RELAXED
    stretch: Array = field(default_factory=lambda: np.zeros((len(ROLES), 3)))
    """(joints, 3) from where the pose puts each joint to where it is. A rig can stretch a limb, and a pose cannot."""
    look_at: Array | None = None
    """A point to turn the face to."""


@dataclass(frozen=True, eq=False)
class Scene:
    body: Body
    """The character's."""
    moments: Sequence[Moment] = ()
    """One for all the results of a request, or one for each. Without any, the character is at rest."""
    floor: float = 0.0
    seat: float | None = None
    """The height above the floor that a seated figure sits at; by default the pose's own."""

    def moment(self, result: int) -> Moment:
        """The one for the result with this index."""
        if not self.moments:
            return Moment(Pose.rest(self.body))
        return self.moments[result if len(self.moments) > 1 else 0]
