"""A pose against the one that it was made from: what a clause asks of it, and what has to stay."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import Array, inverse, length, rotate, to_rotvec
from ...core.body.skeleton import INDEX, LEFT, UP
from ..prompts.measures import Check, Figure, Measure, anything, other, sole

STEP, TURN = 0.02, 4
"""The least metres and degrees that count as a move."""
SLIP, DRIFT, SINK, SWIVEL = 0.03, 0.05, 0.08, 10
"""The most that counts as staying: metres for a foot, for a hand, elbow or the hips, for the hips' height; degrees."""


class Change(Figure):
    """Poses with their starts. The measures of a `Figure` turn with the hips; `placed` and `heading` do not."""

    def __init__(self, poses: Pose, starts: Pose) -> None:
        super().__init__(poses)
        self._placed, self._starts = poses, starts

    @cached_property
    def start(self) -> "Change":
        return Change(self._starts, self._starts)

    @cached_property
    def mirror(self) -> "Change":
        return Change(self._placed.mirrored(), self._starts.mirrored())

    def placed(self, landmark: str) -> Array:
        return (
            rotate(self.placed_bone("hips") @ inverse(self.bone("hips")), self[landmark] - self["hips"])
            + self._placed.root
        )

    def placed_bone(self, role: str) -> Array:
        return self._placed.rotations[:, INDEX[role]]


def gain(measure: Measure) -> Measure:
    return Measure(lambda f: measure.of(f) - measure.of(f.start))


def along(landmark: str, axis: Array) -> Measure:
    return Measure(lambda f: f.placed(landmark) @ axis)


def heading(role: str) -> Measure:
    """Degrees to the left that a bone is turned on the floor, whatever it is bent forward."""

    def degrees(f: Change) -> Array:
        across = f.placed_bone(role) @ LEFT
        return np.degrees(np.arctan2(across[:, 1], across[:, 0]))

    return Measure(degrees)


def _travel(landmark: str, axes: Array | float = 1) -> Measure:
    return Measure(lambda f: length((f.placed(landmark) - f.start.placed(landmark)) * axes))


def _travel_on(role: str, origin: str, landmark: str) -> Measure:
    def seen(f: Change) -> Array:
        return rotate(inverse(f.bone(role)), f[landmark] - f[origin])

    return Measure(lambda f: length(seen(f) - seen(f.start)))


def _swivel(role: str, parent: str | None = None) -> Measure:
    def seen(f: Change) -> Array:
        return inverse(f.bone(parent)) @ f.bone(role) if parent else f.placed_bone(role)

    return Measure(lambda f: np.degrees(length(to_rotvec(inverse(seen(f.start)) @ seen(f)))))


_arm_stays = (_travel("elbow") < DRIFT) & (_travel("palm") < DRIFT)
_arm_stays |= (_travel_on("chest", "collar", "elbow") < DRIFT) & (_travel_on("chest", "collar", "palm") < DRIFT)
_foot_stays = (_travel("ankle") < SLIP) & (_travel("toe") < SLIP)
_foot_stays |= (sole - gain(sole) > 0.05) & (_travel_on("hips", "hips", "ankle") < DRIFT)

STAYS = {
    "arm": _arm_stays,
    "other arm": other(_arm_stays),
    "foot": _foot_stays,
    "other foot": other(_foot_stays),
    "head": (_swivel("head") < SWIVEL) | (_swivel("head", "chest") < SWIVEL),
    "torso": (_swivel("chest") < SWIVEL) | (_swivel("chest", "hips") < SWIVEL),
    "hips": (_travel("hips", 1 - UP) < DRIFT) & (_swivel("hips") < SWIVEL),
    "height": _travel("hips", UP) < SINK,
}
"""A part stays if it keeps its place, or is only carried along. A planted foot has to keep its place."""
_OTHER_SIDE = {"arm": "other arm", "other arm": "arm", "foot": "other foot", "other foot": "foot"}


@dataclass(frozen=True)
class Clause:
    """One thing that a correction says, written for the left side."""

    frees: frozenset[str] = frozenset()
    """The parts of `STAYS` that it lets move."""
    asks: Check | None = None
    """None if it cannot be judged, or asks for no change."""
    room: Check = anything
    """The starts that it can be asked of."""
    keeps: Check = anything

    def mirrored(self) -> "Clause":
        frees = frozenset(_OTHER_SIDE.get(part, part) for part in self.frees)
        return Clause(frees, self.asks and other(self.asks), other(self.room), other(self.keeps))


def asked(clauses: Iterable[Clause]) -> list[Check]:
    return [clause.asks for clause in clauses if clause.asks]


def staying(clauses: list[Clause]) -> dict[str, Check]:
    """The parts that no clause frees, and what the clauses say to keep."""
    free = frozenset().union(*(clause.frees for clause in clauses))
    kept = Check(lambda f: np.all([clause.keeps.passes(f) for clause in clauses], axis=0))
    return {part: check for part, check in STAYS.items() if part not in free} | {"kept state": kept}
