"""The one table of facts and their properties. Nothing else takes a fact's name apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ...body.skeleton import SIDES, other_side
from ...errors import PosewrightError
from ..goals import Relation
from .figure import Definition, Figure
from .slots import SLOTS, Slot


class Trait(Enum):
    ON_FEET = auto()
    SEAT = auto()
    """Sitting on something above the floor."""
    LYING = auto()
    KNEELS_LEFT = auto()
    KNEELS_RIGHT = auto()
    IMPLIES_CHAIR = auto()
    IMPLIES_FLOOR_SEAT = auto()
    BEARS_WEIGHT = auto()
    """A foot that does."""
    ON_A_STEP = auto()
    PROPS = auto()
    """A hand or an elbow on the floor."""
    CONTACT = auto()
    """It may put a part on something, so it is worth meeting exactly."""
    HAND_RESTS = auto()
    HAND_TOUCHES = auto()
    """It rests on something, or is only held to it."""
    HANGS = auto()
    """It is true of an arm that only hangs, or says nothing of where the arm is."""
    FLAT_HAND = auto()
    DIRECTION = auto()
    """Its value is one of `limbs.DIRECTIONS`."""


# The facts that have each trait, as patterns for their whole names.
_TRAITS = {
    Trait.ON_FEET: r"support=(standing|moving|leaning)",
    Trait.SEAT: r"support=(chair|stool|low_seat)",
    Trait.LYING: r"support=(back|front|side\..)",
    Trait.KNEELS_LEFT: r"support=(knees|heels|all_fours|knee\.L)|knee_at\.L=on_floor",
    Trait.KNEELS_RIGHT: r"support=(knees|heels|all_fours|knee\.R)|knee_at\.R=on_floor",
    Trait.IMPLIES_CHAIR: r"hand\..=in_lap|elbow_at\..=on_(knee|table)|(elbow_at|foot)\..=on_other_knee|knees=crossed.*",
    Trait.IMPLIES_FLOOR_SEAT: r"hand\..=on_floor_(behind|beside)|elbow_at\..=on_floor",
    Trait.BEARS_WEIGHT: r"foot\..=(planted|on_toes|on_heel|on_step|on_box)",
    Trait.ON_A_STEP: r"foot\..=(on_step|on_box)",
    Trait.PROPS: r"(hand|elbow_at)\..=on_floor.*",
    Trait.CONTACT: r"(support|hands|(hand|elbow_at|knee_at|foot)\..)=.*",
    Trait.HAND_RESTS: r"hand\..=(on|in|behind)_.*",
    Trait.HAND_TOUCHES: r"hand\..=(on|in|behind|at|over)_.*",
    Trait.HANGS: r"(upper_arm|forearm)\..=down.*|hand\..=by_side|(fingers|palm|elbow)\..=.*",
    Trait.FLAT_HAND: r"hands=pressed_together|hand\..=at_brow",
    Trait.DIRECTION: r"(upper_arm|forearm|thigh|shin)\..=.*",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """There is one of each, in `FACTS`. Files and models know it by its `name`."""

    slot: Slot
    value: str
    towards: str
    """The side that a value such as `tilt=slight.L` names, if it names one."""
    definition: Definition

    @cached_property
    def name(self) -> str:
        return _name(self.slot.name, self.value, self.towards)

    @cached_property
    def goals(self) -> tuple[Relation, ...]:
        return tuple(self.definition(Figure(self.slot.side or self.towards or SIDES[-1])))

    @cached_property
    def traits(self) -> frozenset[Trait]:
        return frozenset(trait for trait, pattern in _TRAITS.items() if re.fullmatch(pattern, self.name))

    @cached_property
    def twin(self) -> "Fact":
        """Its mirror image."""
        towards = {"L": "R", "R": "L"}.get(self.towards, "")
        return fact(_name(other_side(self.slot.name), self.value, towards))

    @property
    def is_support(self) -> bool:
        return self.slot.name == "support"

    def __repr__(self) -> str:
        return self.name


Facts = tuple[Fact, ...]


def _name(slot: str, value: str, towards: str) -> str:
    return f"{slot}={value}.{towards}" if towards else f"{slot}={value}"


def _facts_of(slot: Slot) -> Iterator[Fact]:
    for side in SIDES:
        for value, definition in slot.values.items():
            if value.endswith(".X"):
                yield Fact(slot, value.removesuffix(".X"), side, definition)
            elif side == SIDES[0]:
                yield Fact(slot, value, "", definition)


FACTS: Facts = tuple(each for slot in SLOTS.values() for each in _facts_of(slot))
"""Those of one slot stand together."""
FACT_INDEX = {each: index for index, each in enumerate(FACTS)}
SLOT_OF = np.array([list(SLOTS).index(each.slot.name) for each in FACTS])
"""The index of each fact's slot."""
BY_NAME = {each.name: each for each in FACTS}


def fact(name: str) -> Fact:
    if name not in BY_NAME:
        raise PosewrightError(f"{name!r} is not a pose fact.")
    return BY_NAME[name]


def facts_named(*names: str) -> Facts:
    return tuple(map(fact, names))


def known_facts(names: Iterable[str]) -> Facts:
    """For names from a file, which a later version may have written."""
    return tuple(BY_NAME[name] for name in names if name in BY_NAME)


def names_of(facts: Iterable[Fact]) -> tuple[str, ...]:
    return tuple(each.name for each in facts)


STANDING = fact("support=standing")
AIRBORNE = fact("support=air")
