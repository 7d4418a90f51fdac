"""The one detector of contacts."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..body.pose import Pose
from ..body.rotations import Array
from ..solver.expressions import frames_of
from .links import Link, find_links, resting_palms
from .support import Hints, Support, find_support
from .surface import Surface


@dataclass(frozen=True, eq=False)
class Contacts:
    """Of one pose."""

    pose: Pose
    hulls: Array
    """(parts, POINTS, 3) the surface that they were found on."""
    support: Support
    links: list[Link]

    @property
    def palms(self) -> Array:
        """(sides,) the palms that lie on the floor or on the body."""
        return self.support.palms | resting_palms(self.links)


def detect(poses: Pose, surface: Surface, hints: Sequence[Hints]) -> list[Contacts]:
    frames = frames_of(poses, surface.body)
    supports = find_support(poses, frames, surface, hints)
    links = find_links(poses, frames, surface, hints)
    return [Contacts(poses[n], surface.placed(frames)[n], supports[n], links[n]) for n in range(len(poses))]
