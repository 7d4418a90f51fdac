"""A note: one thing that a director asks of one part, such as "right hand 10 cm higher"."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import copysign

from .body.skeleton import ARM, LEG, SIDE_NAMES, other_side


class Action(StrEnum):
    MOVE = auto()
    TURN = auto()
    """About the part's upright axis."""
    LEAN = auto()
    BEND = auto()
    NEAR = auto()
    """Closer to the target."""
    PLACE = auto()
    """Put it above the target, level with it, apart from it and so on."""
    POINT = auto()
    PUSH = auto()
    """More of whatever it does."""
    KEEP = auto()
    SWAP = auto()
    """Exchange what the two sides do."""
    MATCH = auto()
    """Do as the other side does."""


class Unit(StrEnum):
    STEPS = auto()
    """The change that a note without an amount makes, which depends on the part."""
    METRES = auto()
    DEGREES = auto()


ARM_PARTS = ("shoulder", "arm", "upper_arm", "elbow", "forearm", "wrist", "hand", "palm")
LEG_PARTS = ("leg", "thigh", "knee", "shin", "foot", "heel", "toes")
SIDED_PARTS = (*ARM_PARTS, *LEG_PARTS)
CENTRAL_PARTS = ("body", "seat", "hips", "torso", "head")
LANDMARKS = ("crown", "forehead", "face", "chin", "neck", "chest", "belly", "waist", "floor", "camera")
"""Places that are only ever targets."""
OPPOSITES = {"up": "down", "left": "right", "forward": "back", "out": "in"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
WAYS = (*OPPOSITES, "level", "at", "apart", "")
LARGEST = {Unit.STEPS: 10, Unit.METRES: 10, Unit.DEGREES: 360}

_PARTS = {*CENTRAL_PARTS, *(f"{part}.{side}" for part in SIDED_PARTS for side in SIDE_NAMES)}
_TRUNK_ROLES = {"torso": ("hips", "spine", "chest"), "head": ("neck", "head")}
_RELATIONS = {
    "up": "above",
    "down": "below",
    "forward": "in front of",
    "back": "behind",
    "left": "left of",
    "right": "right of",
    "out": "beside",
    "in": "across",
    "level": "level with",
    "apart": "from",
}


@dataclass(frozen=True)
class Note:
    part: str
    """Such as `head` or `hand.R`."""
    action: Action
    way: str = ""
    """One of `WAYS`, as the character sees it. Without one, a turn or a lean goes on the way that it has begun."""
    amount: float = 1.0
    """Below zero it goes the opposite way."""
    unit: Unit = Unit.STEPS
    target: str = ""
    absolute: bool = False
    """The amount counts from standing straight with hanging arms, and not from the present pose."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "action", Action(self.action))
        object.__setattr__(self, "unit", Unit(self.unit))
        if self.part not in _PARTS or self.way not in WAYS or self.target not in {"", *_PARTS, *LANDMARKS}:
            raise ValueError("a note names an unknown part or way")
        if not self._is_complete():
            raise ValueError(f"a note lacks what it takes to {self.action} that part")
        if not abs(self.amount) <= LARGEST[self.unit]:
            raise ValueError("a note goes too far")

    @property
    def name(self) -> str:
        return name_of(self.part)

    @property
    def side(self) -> str:
        return self.part.partition(".")[2]

    @property
    def is_destination(self) -> bool:
        """Whether it says where to end up, so that giving it twice changes nothing."""
        return self.absolute or self.action in (Action.PLACE, Action.POINT)

    def _is_complete(self) -> bool:
        match self.action:
            case Action.MOVE:
                return self.way in OPPOSITES or bool(self.target and not self.way)
            case Action.TURN | Action.LEAN:
                return self.way in OPPOSITES or not self.way
            case Action.BEND:
                return self.name in ("elbow", "knee", "wrist", "torso")
            case Action.NEAR | Action.PLACE:
                return bool(self.target) and (bool(self.way) or self.action is Action.NEAR)
            case Action.POINT:
                return self.way in (*OPPOSITES, "level") or bool(self.target)
        return True

    def scaled(self, factor: float) -> "Note":
        """Further or less far, if the words left that open."""
        if self.unit is not Unit.STEPS or self.is_destination:
            return self
        return replace(self, amount=copysign(min(abs(self.amount) * factor, LARGEST[self.unit]), self.amount))

    def mirrored(self) -> "Note":
        way = OPPOSITES[self.way] if self.way in ("left", "right") else self.way
        return replace(self, part=other_side(self.part), way=way, target=other_side(self.target))


Notes = tuple[Note, ...]


def name_of(part: str) -> str:
    """Without its side."""
    return part.partition(".")[0]


def limb_of(part: str) -> str:
    """For a part of an arm or of a leg, which."""
    return "leg" if name_of(part) in LEG_PARTS else "arm"


def roles_of(part: str) -> tuple[str, ...]:
    """The roles of the limb, or the stretch of the trunk, that a part belongs to."""
    name, _, side = part.partition(".")
    if side:
        return tuple(f"{role}.{side}" for role in (ARM if name in ARM_PARTS else LEG))
    return _TRUNK_ROLES.get(name, ("hips",))


def described(notes: Iterable[Note]) -> list[str]:
    """A phrase for each note, or one for a note and its twin on the other side."""
    notes = list(notes)
    twins = {replace(note.mirrored(), way=note.way) for note in notes if note.side}
    return list(dict.fromkeys(_phrase(note, both=note in twins) for note in notes))


def _phrase(note: Note, both: bool) -> str:
    subject = f"each {spoken(note.name)}" if both else spoken(note.part)
    target = spoken(name_of(note.target) if both else note.target)
    if note.target == other_side(note.part):
        target = "other"
    return " ".join(filter(None, [subject, *_predicate(note, target)]))


def _predicate(note: Note, target: str) -> list[str]:
    amount = _amount(note)
    is_less = note.amount < 0
    way = OPPOSITES.get(note.way, "less") if is_less else note.way or "more"
    match note.action:
        case Action.MOVE if target:
            return [amount, "away from the" if is_less else "towards the", target]
        case Action.MOVE:
            return [amount, way]
        case Action.TURN | Action.LEAN if not note.amount:
            return ["facing forward" if note.action is Action.TURN else "upright"]
        case Action.TURN | Action.LEAN:
            return ["turned" if note.action is Action.TURN else "tipped", amount, way]
        case Action.BEND if note.absolute:
            return ["bent", amount] if note.amount else ["straight"]
        case Action.BEND:
            return [amount, "straighter" if is_less else "more bent"]
        case Action.NEAR:
            return [amount, "further from the" if is_less else "closer to the", target]
        case Action.PLACE if not note.amount:
            return ["against the", target]
        case Action.PLACE:
            return [amount, _RELATIONS.get(note.way, note.way), "the", target]
        case Action.POINT:
            return ["pointing", f"at the {target}" if target else way]
        case Action.PUSH:
            return [amount, "subtler" if is_less else "stronger"]
    return [{Action.KEEP: "kept", Action.SWAP: "mirrored", Action.MATCH: "like the other"}[note.action]]


def _amount(note: Note) -> str:
    size = abs(note.amount)
    if note.unit is Unit.STEPS:
        return "a little" if 0 < size < 1 else ""
    return f"{100 * size:.3g} cm" if note.unit is Unit.METRES else f"{size:.3g} degrees"


def spoken(part: str) -> str:
    name, _, side = part.partition(".")
    return f"{SIDE_NAMES.get(side, '')} {name.replace('_', ' ')}".strip()
