"""Choices that a prompt leaves open: the leading leg, the stance and the place of an idle hand."""

from ..body.skeleton import SIDES
from ..facts import arms, legs
from ..facts.vocabulary import STANDING, Facts, mirrored, misses, part_and_side, slot_of
from ..language.reader import Reading
from .draw import Draw

_STANCES = ("weight=on.L", "weight=on.R", "feet=apart", "weight=on.L feet=apart", "weight=on.R feet=apart", "")
_IDLE_HANDS = ("on_hip", "in_pocket", "behind_back", "")
_RESTS = {
    "support=floor_seat": ("hand.L=on_knee", "hand.R=on_knee"),
    "support=knee.L": ("hand.R=on_knee",),
    "support=knee.R": ("hand.L=on_knee",),
}
_SETS_THE_STANCE = {*legs.SIDED, *legs.CENTRAL, "weight", "lean", "tilt"} - {"support"}


def sided(reading: Reading, draw: Draw) -> Reading:
    """Where either leg may lead, every other seed takes the left, unless there is a pose to go on from."""
    if not reading.either_side:
        return reading
    if draw.start is None:
        left = (draw.seed + draw.sample) % 2 == 1
    else:
        start = draw.start.centred()
        left = misses(start, mirrored(reading.facts)).sum() < misses(start, reading.facts).sum()
    return reading.mirrored() if left else reading


def rested(facts: Facts) -> Facts:
    """With idle hands on a raised knee. The model puts them near it, and only a fact gets its contact closed."""
    slots = [part_and_side(fact) for fact in facts]
    if any(part in _SETS_THE_STANCE or part == "hands" for part, _ in slots):
        return facts
    busy = {f"hand.{side}" for part, side in slots if part in arms.SIDED}
    return (*facts, *(rest for fact in facts for rest in _RESTS.get(fact, ()) if slot_of(rest) not in busy))


def embellished(facts: Facts, draw: Draw) -> Facts:
    """With an easy stance where the facts leave it open. A prompt's first pose stays plain.

    Further samples of one seed are for choosing among, so they may also find a place for a hand that hangs.
    """
    if STANDING not in facts or draw.start is not None or draw.seed == draw.sample == 0:
        return facts
    random, slots = draw.random(), [part_and_side(fact) for fact in facts]
    added = []
    if not any(part in _SETS_THE_STANCE for part, _ in slots):
        added += str(random.choice(_STANCES)).split()
    busy = {side for part, side in slots if part in arms.SIDED | arms.CENTRAL}
    if draw.sample and busy in ({"L"}, {"R"}) and (place := random.choice(_IDLE_HANDS)):
        added += [f"hand.{side}={place}" for side in SIDES if side not in busy]
    return (*facts, *added)
