"""The slots that facts fill, and what each is about."""

from dataclasses import dataclass
from enum import Enum, auto

from ...body.skeleton import ARM, LEG, SIDES, sided
from . import arms, legs, trunk
from .figure import Values


class Region(Enum):
    ARMS = auto()
    LEGS = auto()
    TRUNK = auto()
    """With the head."""


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    """Such as `hand.L` or `gaze`."""
    part: str
    """The name without its side."""
    side: str
    """L, R, or empty for a slot of the whole body."""
    region: Region
    moves: tuple[str, ...]
    """The roles that a follow-up about it may change."""
    displaces: tuple[str, ...]
    """The slots whose older facts a new one here makes meaningless, itself among them."""
    values: Values


_POSTURE = ("hips", "spine", "chest", *sided(*LEG))
_MOVES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(arms.SIDED, tuple(f"{part}.X" for part in ARM)),
    **dict.fromkeys(legs.SIDED, tuple(f"{part}.X" for part in LEG)),
    **dict.fromkeys(("gaze", "neck", "head_turn", "head_tilt"), ("neck", "head")),
    **dict.fromkeys(("spine", "twist"), ("spine", "chest")),
    **dict.fromkeys(("support", "height", "weight", "lean", "tilt"), _POSTURE),
    **dict.fromkeys(("knees", "feet", "step"), tuple(sided(*LEG))),
    "fingers": (),
    "hands": tuple(sided(*ARM)),
    "shoulders": tuple(sided("shoulder")),
}

_WHOLE_ARM = ("upper_arm.X", "forearm.X", "elbow.X", "elbow_at.X", "hand.X", "palm.X", "wrist.X", "hands")
_STANCE = ("feet", "knees", "step", "weight")
_WHOLE_LEG = (*(f"{part}.X" for part in legs.SIDED), *_STANCE)
_DISPLACES: dict[str, tuple[str, ...]] = {
    "upper_arm": _WHOLE_ARM,
    "forearm": ("elbow.X", "hand.X", "palm.X", "wrist.X", "hands"),
    "hand": _WHOLE_ARM,
    "elbow": ("forearm.X",),
    "elbow_at": ("upper_arm.X",),
    "palm": ("wrist.X",),
    "hands": tuple(sided("upper_arm", "forearm", "elbow", "hand", "palm")),
    "thigh": _WHOLE_LEG,
    "shin": ("knee.X", "foot.X", "step"),
    "foot": ("shin.X", "knee_at.X", "toes.X"),
    "knee": ("shin.X", "height"),
    "knee_at": _WHOLE_LEG,
    "support": (*sided(*legs.SIDED), *_STANCE, "height", "lean", "tilt", "gaze"),
    "height": tuple(sided("thigh", "shin", "knee")),
    "weight": tuple(sided("knee")),
    "gaze": ("neck",),
    "neck": ("gaze",),
}


def on_side(name: str, side: str) -> str:
    """`.X` in a name stands for whichever side is meant."""
    return name.replace(".X", f".{side}")


def _slots(region: Region, parts: dict[str, Values], sides: tuple[str, ...] = ("",)) -> list[Slot]:
    slots = []
    for part, values in parts.items():
        for side in sides:
            name = f"{part}.{side}" if side else part
            moves = tuple(on_side(role, side) for role in _MOVES[part])
            displaces = (name, *(on_side(other, side) for other in _DISPLACES.get(part, ())))
            slots.append(Slot(name, part, side, region, moves, displaces, values))
    return slots


SLOTS = {
    slot.name: slot
    for slot in [
        *_slots(Region.LEGS, legs.CENTRAL),
        *_slots(Region.TRUNK, trunk.CENTRAL),
        *_slots(Region.ARMS, arms.CENTRAL),
        *_slots(Region.LEGS, legs.SIDED, SIDES),
        *_slots(Region.ARMS, arms.SIDED, SIDES),
    ]
}
