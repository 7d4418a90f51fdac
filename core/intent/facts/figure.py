"""The words that facts are written in: landmarks of a body, and goals between them. Metres and degrees."""

from collections.abc import Callable
from math import inf

import numpy as np

from ...body.body import CAPSULE_JOINTS, CAPSULES
from ...body.rotations import Array, unit
from ...body.skeleton import ROLES, TORSO
from ..goals import Angle, Distance, Elevation, Interval, Offset, Relation
from ..places import FLOOR, UPWARDS, BoneAxis, Direction, Joint, Place, SceneAxis, Skin, Underside

Vector = tuple[float, float, float]
"""Outwards on the figure's present side, forwards, upwards."""
Definition = Callable[["Figure"], list[Relation]]
Values = dict[str, Definition]
"""The values of one slot, each with the goals that make it true. A name that ends in `.X` exists for both sides."""

OUT = (1, 0, 0)
IN = (-1, 0, 0)
FRONT = (0, 1, 0)
BACK = (0, -1, 0)
UP = (0, 0, 1)
DOWN = (0, 0, -1)
COMPASS: dict[str, Vector] = {"up": UP, "down": DOWN, "forward": FRONT, "back": BACK, "out": OUT, "in": IN}
_CROSSWISE = ("pelvis", "belly", "ribs", "chest")


class Figure:
    """A body seen from one side, so that a fact is written once for both."""

    def __init__(self, side: str) -> None:
        self.side = side

    @property
    def other(self) -> "Figure":
        return Figure("R" if self.side == "L" else "L")

    @property
    def both(self) -> tuple["Figure", "Figure"]:
        return self, self.other

    def joint(self, part: str) -> Place:
        return Joint(self._role(part))

    def axis(self, part: str, vector: Vector) -> Direction:
        """A direction of the T-pose that turns with a part, or with nothing if the part is "scene"."""
        if part == "scene":
            return SceneAxis(self._in_space(vector))
        return BoneAxis(self._role(part), self._in_space(vector))

    def along(self, part: str) -> Direction:
        """The way an upper arm, forearm, hand, thigh or shin points."""
        return self.axis(part, DOWN if part in ("thigh", "shin") else OUT)

    def skin(self, capsule: str, share: float, normal: Vector = (0, 0, 0)) -> Skin:
        """The point of a capsule's surface with that normal, `share` of the way towards its far or own-side end."""
        if capsule in _CROSSWISE and self.side == "R":
            share = 1 - share
        return Skin(self._capsule(capsule), share, self._in_space(normal))

    def normal(self, capsule: str, normal: Vector) -> Direction:
        return BoneAxis(ROLES[CAPSULE_JOINTS[CAPSULES[self._capsule(capsule)]]], self._in_space(normal))

    @property
    def palm(self) -> Place:
        return self.skin("hand", 0.3, DOWN)

    @property
    def fingertips(self) -> Place:
        return self.skin("hand", 0.95, (1, 0, -1))

    def box(
        self, place: Place, target: Place, part: str, out: Interval, front: Interval, up: Interval
    ) -> list[Relation]:
        """The place's three offsets from the target, in a part's frame."""
        extents = zip((OUT, FRONT, UP), (out, front, up), strict=True)
        return [offset(place, target, self.axis(part, axis), interval) for axis, interval in extents]

    def above_floor(self, capsule: str, share: float, interval: Interval, slack: float = 0.05) -> Relation:
        """The height of a capsule's underside."""
        return offset(Underside(self.skin(capsule, share)), FLOOR, UPWARDS, interval, slack)

    def on_floor(self, capsule: str, share: float, within: float = 0) -> Relation:
        return self.above_floor(capsule, share, (-inf, within), slack=0.03)

    def _role(self, part: str) -> str:
        return part if part in TORSO else f"{part}.{self.side}"

    def _capsule(self, name: str) -> str:
        return name if name in CAPSULES else f"{name}.{self.side}"

    def _in_space(self, vector: Vector) -> Array:
        return unit(np.multiply(vector, (1 if self.side == "L" else -1, -1, 1)))


def offset(place: Place, target: Place, along: Direction, interval: Interval, slack: float = 0.06) -> Relation:
    return Offset(place, target, along, interval=interval, slack=slack)


def apart(place: Place, target: Place, interval: Interval, slack: float = 0.06) -> Relation:
    return Distance(place, target, interval=interval, slack=slack)


def near(place: Place, target: Place, within: float = 0.012, slack: float = 0.05) -> Relation:
    return apart(place, target, (0, within), slack)


def angle(direction: Direction, target: Direction, degrees: Interval, slack: float = 15) -> Relation:
    return Angle(direction, target, interval=degrees, slack=slack)


def tipped(direction: Direction, towards: Direction, degrees: Interval, slack: float = 9) -> Relation:
    return Elevation(direction, towards, interval=degrees, slack=slack)
