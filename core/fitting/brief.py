"""What a batch of fits has to respect, and the poses on their way through it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import INDEX, ROLES, mask_of
from ..contacts.support import Hints
from ..contacts.surface import Surface
from ..intent.goals import Goal
from ..intent.user_goals import pin
from ..request import HandChoices, Options
from ..solver.unknowns import STIFFNESS, Freedom
from .situation import Situation


@dataclass(frozen=True, eq=False)
class Brief:
    body: Body
    options: Options
    situations: Sequence[Situation]
    changing: Array
    """(poses, joints) the joints that take the new pose. The others keep the present one."""

    @cached_property
    def present(self) -> Pose:
        return Pose.stack([situation.pose for situation in self.situations])

    @property
    def pins(self) -> list[str]:
        """Those that take solving. Pinned hips simply do not change."""
        return [role for role in self.options.pins if role != "hips"]

    def pin_goals(self, index: int) -> Iterator[Goal]:
        for role in self.pins:
            yield from pin(role, self.situations[index].stretch[INDEX[role]], self.body)

    def freedom(self, free: Array, allowed: Pose, stiffness: Array = STIFFNESS) -> Freedom:
        """For a solve that may turn the joints `free` (poses, joints), if the rig has them."""
        return Freedom(stiffness, locked=~free | mask_of(self.body.missing), anchored=~free[:, 0], allowed=allowed)


@dataclass(frozen=True, eq=False)
class Draft:
    """A batch of poses on the character's body, before the edits."""

    poses: Pose
    hands: Sequence[HandChoices]
    surface: Surface
    """With the shapes that the hands will have."""
    hints: Sequence[Hints]
    warnings: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """By the index of the pose."""


def movable(options: Options) -> Array:
    """(joints,) those that the user lets turn."""
    joints = mask_of(ROLES if options.selection is None else options.selection)
    joints[0] &= "hips" not in options.pins
    return joints
