"""Landmarks of a body, and the rules that facts are written in."""

from collections.abc import Callable
from math import inf, radians, sin

import numpy as np

from ..body.body import CANONICAL, CAPSULE_JOINTS, CAPSULES, Body
from ..body.rotations import Array, unit
from ..body.skeleton import INDEX, TORSO
from ..solver.rules import WORLD, Rules, direction, point

Vector = tuple[float, float, float]
"""Outwards on the figure's present side, forwards, upwards."""
Interval = tuple[float, float]
Fact = Callable[["Figure"], list[Rules]]
Values = dict[str, Fact]
"""The values of one slot, each with the rules that make it true. A name that ends in `.X` exists for both sides."""

OUT, IN, FRONT, BACK, UP, DOWN = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)
COMPASS: dict[str, Vector] = {"up": UP, "down": DOWN, "forward": FRONT, "back": BACK, "out": OUT, "in": IN}
_CROSSWISE = ("pelvis", "belly", "ribs", "chest")


class Figure:
    """A body seen from one side, so that a fact is written once for both. Lengths are the canonical body's."""

    def __init__(self, body: Body, side: str) -> None:
        self.body, self.side = body, side
        self.size = body.leg_length / CANONICAL.leg_length

    @property
    def other(self) -> "Figure":
        return Figure(self.body, "R" if self.side == "L" else "L")

    @property
    def both(self) -> tuple["Figure", "Figure"]:
        return self, self.other

    def joint(self, part: str) -> Array:
        index = self._index(part)
        return point(index, self.body.rest[index], self.body)

    def axis(self, part: str, vector: Vector) -> Array:
        """A direction of the T-pose that turns with a part, or with nothing if the part is "scene"."""
        return direction(self._index(part), self._in_space(vector))

    def along(self, part: str) -> Array:
        """The way an upper arm, forearm, hand, thigh or shin points."""
        return self.axis(part, DOWN if part in ("thigh", "shin") else OUT)

    def skin(self, capsule: str, share: float, normal: Vector = (0, 0, 0)) -> Array:
        """The point of a capsule's surface with that normal, `share` of the way towards its far or own-side end."""
        index = self._capsule(capsule)
        start, end = self.body.ends[index][:: -1 if capsule in _CROSSWISE and self.side == "R" else 1]
        position = start + share * (end - start) + self.body.radii[index] * self._in_space(normal)
        return point(CAPSULE_JOINTS[index], position, self.body)

    def normal(self, capsule: str, normal: Vector) -> Array:
        return direction(CAPSULE_JOINTS[self._capsule(capsule)], self._in_space(normal))

    @property
    def palm(self) -> Array:
        return self.skin("hand", 0.3, DOWN)

    @property
    def fingertips(self) -> Array:
        return self.skin("hand", 0.95, (1, 0, -1))

    def offset(self, vector: Array, axis: Array | None, interval: Interval, slack: float = 0.06) -> Rules:
        """A length: the vector's extent along the axis, or its whole length if there is no axis."""
        return Rules.one(vector, axis, interval[0] * self.size, interval[1] * self.size, slack * self.size)

    def near(self, a: Array, b: Array, within: float = 0.012, slack: float = 0.05) -> Rules:
        return self.offset(a - b, None, (0, within), slack)

    def box(self, vector: Array, part: str, out: Interval, front: Interval, up: Interval) -> list[Rules]:
        """The vector's three extents in a part's frame."""
        extents = zip((OUT, FRONT, UP), (out, front, up), strict=True)
        return [self.offset(vector, self.axis(part, axis), interval) for axis, interval in extents]

    def above_floor(self, capsule: str, share: float, interval: Interval, slack: float = 0.05) -> Rules:
        """The height of a capsule's underside."""
        underside = self.skin(capsule, share) - self.body.radii[self._capsule(capsule)] * self.axis("scene", UP)
        return self.offset(underside, self.axis("scene", UP), interval, slack)

    def on_floor(self, capsule: str, share: float, within: float = 0) -> Rules:
        return self.above_floor(capsule, share, (-inf, within), 0.03)

    def _index(self, part: str) -> int:
        return WORLD if part == "scene" else INDEX[part if part in TORSO else f"{part}.{self.side}"]

    def _capsule(self, name: str) -> int:
        return CAPSULES[name if name in CAPSULES else f"{name}.{self.side}"]

    def _in_space(self, vector: Vector) -> Array:
        return unit(np.multiply(vector, (1 if self.side == "L" else -1, -1, 1)))


def angle(a: Array, b: Array, degrees: Interval, slack: float = 15) -> Rules:
    """The angle between two unit directions, measured by its chord."""
    low, high = (2 * sin(radians(bound) / 2) for bound in degrees)
    return Rules.one(a - b, None, low, high, radians(slack) * max(0.4, (1 - (low / 2) ** 2) ** 0.5))


def tipped(a: Array, towards: Array, degrees: Interval, slack: float = 9) -> Rules:
    """How far a unit direction tips out of the plane that is square to `towards`."""
    low, high = (sin(radians(bound)) for bound in degrees)
    return Rules.one(a, towards, low, high, radians(slack) * max(0.5, (1 - min(low**2, high**2)) ** 0.5))
