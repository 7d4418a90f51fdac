"""Every fact by name, and how sets of facts are measured, mirrored and combined."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import SIDES
from ..errors import PosewrightError
from ..solver.rules import Rules, frames_of
from . import arms, legs, trunk
from .figure import Fact, Figure

Facts = tuple[str, ...]

STANDING, AIRBORNE = "support=standing", "support=air"
ON_FEET = (STANDING, "support=moving", "support=leaning")
SEATS = ("support=chair", "support=stool", "support=low_seat")

_SLOTS = legs.CENTRAL | trunk.CENTRAL | arms.CENTRAL | {f"{k}.X": v for k, v in (legs.SIDED | arms.SIDED).items()}
_DEFINITIONS: dict[str, tuple[Fact, str]] = {
    f"{slot}={value}".replace(".X", f".{side}"): (fact, side)
    for slot, values in _SLOTS.items()
    for side in SIDES
    for value, fact in values.items()
}
FACTS: Facts = tuple(_DEFINITIONS)
"""Those of one slot stand together."""
FACT_INDEX = {fact: index for index, fact in enumerate(FACTS)}


@cache
def slot_of(fact: str) -> str:
    return fact.partition("=")[0]


@cache
def part_and_side(fact: str) -> tuple[str, str]:
    """`hand` and `L` for `hand.L=on_hip`. A central slot's side is empty."""
    part, _, side = slot_of(fact).partition(".")
    return part, side


def is_of_arms(fact: str) -> bool:
    return part_and_side(fact)[0] in arms.SIDED or slot_of(fact) in arms.CENTRAL


def is_of_legs(fact: str) -> bool:
    return part_and_side(fact)[0] in legs.SIDED or slot_of(fact) in legs.CENTRAL


SLOTS = tuple(dict.fromkeys(map(slot_of, FACTS)))

# A new fact on the left makes older ones on the right meaningless. `.X` is the new fact's side.
_ARM = "upper_arm.X forearm.X elbow.X elbow_at.X hand.X palm.X wrist.X hands"
_LEG = "thigh.X shin.X knee.X knee_at.X foot.X toes.X feet knees step weight"
_DISPLACES = {
    "upper_arm": _ARM,
    "forearm": "elbow.X hand.X palm.X wrist.X hands",
    "hand": _ARM,
    "elbow": "forearm.X",
    "elbow_at": "upper_arm.X",
    "palm": "wrist.X",
    "hands": "upper_arm.L upper_arm.R forearm.L forearm.R elbow.L elbow.R hand.L hand.R palm.L palm.R",
    "thigh": _LEG,
    "shin": "knee.X foot.X step",
    "foot": "shin.X knee_at.X toes.X",
    "knee": "shin.X height",
    "knee_at": _LEG,
    "support": f"{_LEG.replace('.X', '.L')} {_LEG.replace('.X', '.R')} height lean tilt gaze",
    "height": "thigh.L thigh.R shin.L shin.R knee.L knee.R",
    "weight": "knee.L knee.R",
    "gaze": "neck",
    "neck": "gaze",
}
_IMPLIED = {
    "support=floor_seat": r"hand..=on_floor_(behind|beside)|elbow_at..=on_floor",
    "support=chair": r"hand..=in_lap|elbow_at..=on_(knee|other_knee|table)|foot..=on_other_knee|knees=crossed..",
}


@lru_cache(maxsize=4096)
def rules_of(fact: str, body: Body = CANONICAL) -> Rules:
    if fact not in _DEFINITIONS:
        raise PosewrightError(f"{fact!r} is not a pose fact.")
    definition, side = _DEFINITIONS[fact]
    return Rules.join(definition(Figure(body, side)))


def rules_for(facts: Iterable[str], body: Body = CANONICAL) -> Rules:
    return Rules.join([rules_of(fact, body) for fact in facts])


def misses(poses: Pose, facts: Sequence[str], body: Body = CANONICAL) -> Array:
    """(..., facts) how far each fact is from true: zero is ideal, and it holds up to one."""
    errors = rules_for(facts, body).errors(frames_of(poses, body))
    counts = np.array([len(rules_of(fact, body).low) for fact in facts], int)
    worst = np.zeros((*errors.shape[:-1], len(facts)))
    worst[..., counts > 0] = np.maximum.reduceat(errors, (counts.cumsum() - counts)[counts > 0], axis=-1)
    return worst


def mirrored(facts: Iterable[str]) -> Facts:
    return tuple(map(_twin, facts))


@cache
def _twin(fact: str) -> str:
    return re.sub(r"\.([LR])\b", lambda match: ".R" if match[1] == "L" else ".L", fact)


TWINS = [FACT_INDEX[fact] for fact in mirrored(FACTS)]
"""The index of each fact's mirror image."""


def as_flags(facts: Iterable[str]) -> Array:
    """(FACTS,) which of all the facts these are."""
    flags = np.zeros(len(FACTS), bool)
    flags[[FACT_INDEX[fact] for fact in facts]] = True
    return flags


def supported(facts: Facts, otherwise: str = "") -> Facts:
    """With a support if the facts name none: `otherwise`, or the one that they imply, or standing."""
    if "support" in map(slot_of, facts):
        return facts
    implied = (support for support, sign in _IMPLIED.items() if any(re.fullmatch(sign, fact) for fact in facts))
    return (otherwise or next(implied, STANDING), *facts)


def combined(*layers: Iterable[str]) -> Facts:
    """Later layers win: each replaces the earlier facts that it contradicts, and leaves the rest."""
    facts: list[str] = []
    for layer in map(list, layers):
        if STANDING in layer and not any(fact.startswith("support=") and fact not in ON_FEET for fact in facts):
            layer.remove(STANDING)  # it adds nothing to a pose that is on its feet, and must not undo its legs
            facts = list(supported(tuple(facts), STANDING))
        displaced = {slot for fact in layer if fact not in facts for slot in displaced_by(fact)}
        facts = [fact for fact in facts if slot_of(fact) not in displaced and fact not in layer] + layer
    return tuple(facts)


@cache
def displaced_by(fact: str) -> tuple[str, ...]:
    """The slots that a fact leaves no room for, its own among them."""
    part, side = part_and_side(fact)
    return slot_of(fact), *_DISPLACES.get(part, "").replace(".X", f".{side}").split()
