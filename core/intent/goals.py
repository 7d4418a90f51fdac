"""Goals. Each relates a place on a body to a target, within an interval.

Lengths are metres on the canonical body, and grow with the `size` of another. Angles are degrees.
"""

from dataclasses import KW_ONLY, dataclass
from math import inf

from .places import Direction, Place

Interval = tuple[float, float]
ZERO = (0, 0)


@dataclass(frozen=True, eq=False)
class Goal:
    _: KW_ONLY
    interval: Interval = ZERO
    slack: float
    """How far outside the interval still counts as met. The less, the harder the goal pulls."""
    weight: float = 1.0
    """Multiplies its pull: less for a doubtful goal, and more for one that comes before others."""
    max_pull: float = inf
    """Past this many slacks it pulls no harder. That suits a goal that may be out of reach."""


@dataclass(frozen=True, eq=False)
class Relation(Goal):
    """A goal between fixed places or directions."""

    _: KW_ONLY
    relative: bool = False
    """The interval counts from the value in the present pose."""


@dataclass(frozen=True, eq=False)
class Distance(Relation):
    place: Place
    target: Place


@dataclass(frozen=True, eq=False)
class Offset(Relation):
    """How far the place is beyond the target, along a direction."""

    place: Place
    target: Place
    along: Direction


@dataclass(frozen=True, eq=False)
class Angle(Relation):
    place: Direction
    target: Direction


@dataclass(frozen=True, eq=False)
class Elevation(Relation):
    """How far a direction tips towards the target, out of the plane that is square to the target."""

    place: Direction
    target: Direction


@dataclass(frozen=True, eq=False)
class Touch(Goal):
    """The gap between two of `body.parts`, wherever they come nearest. Collisions see to its lower end."""

    place: str
    target: str


@dataclass(frozen=True, eq=False)
class Rest(Goal):
    """The height above the floor of the lowest point of one of `contacts.floor.SITES`."""

    place: str


@dataclass(frozen=True, eq=False)
class Balance(Goal):
    """How far the centre of mass is from being over the feet that bear weight."""

    feet: tuple[bool, bool]
