"""Choices that a prompt leaves open: the leading leg, the stance and the place of an idle hand."""

import numpy as np

from ..body.pose import Pose
from ..body.skeleton import SIDES
from ..intent.facts.measuring import misses
from ..intent.facts.sets import in_region, mirrored, support_in
from ..intent.facts.slots import Region
from ..intent.facts.table import STANDING, Fact, Facts, fact, facts_named
from ..jobs import Generate
from ..perception.reading import Reading
from .tasks import random_for

_STANCES = (
    facts_named("weight=on.L"),
    facts_named("weight=on.R"),
    facts_named("feet=apart"),
    facts_named("weight=on.L", "feet=apart"),
    facts_named("weight=on.R", "feet=apart"),
    (),
)
_IDLE_HANDS = ("on_hip", "in_pocket", "behind_back", None)
_HANDS_ON_KNEES: dict[Fact | None, Facts] = {
    fact("support=floor_seat"): facts_named("hand.L=on_knee", "hand.R=on_knee"),
    fact("support=knee.L"): facts_named("hand.R=on_knee"),
    fact("support=knee.R"): facts_named("hand.L=on_knee"),
}


def lead_by_seed(reading: Reading, draw: Generate) -> Reading:
    """Where either leg may lead, every other seed takes the left."""
    return reading.mirrored() if reading.either_side and (draw.seed + draw.sample) % 2 else reading


def lead_like(reading: Reading, start: Pose) -> Reading:
    """Where either leg may lead, the one that does in `start`."""
    if reading.either_side and misses(start, mirrored(reading.facts)).sum() < misses(start, reading.facts).sum():
        return reading.mirrored()
    return reading


def rest_idle_hands(facts: Facts) -> Facts:
    """On a raised knee. The model puts them near it, and only a fact gets its contact closed."""
    busy = _busy_sides(facts)
    if _sets_the_stance(facts) or "" in busy:
        return facts
    return (*facts, *(rest for rest in _HANDS_ON_KNEES.get(support_in(facts), ()) if rest.slot.side not in busy))


def add_easy_stance(facts: Facts, draw: Generate) -> Facts:
    """Where the facts leave the stance open. A prompt's first pose stays plain."""
    if STANDING not in facts or draw.seed == draw.sample == 0:
        return facts
    random = random_for(draw)
    stance = () if _sets_the_stance(facts) else _STANCES[random.integers(len(_STANCES))]
    return place_idle_hand((*facts, *stance), draw, random)


def place_idle_hand(facts: Facts, draw: Generate, random: np.random.Generator) -> Facts:
    """Further samples of one seed are for choosing among, so they may find a place for a hand that hangs."""
    busy = _busy_sides(facts)
    if draw.sample and busy in ({"L"}, {"R"}) and (place := _IDLE_HANDS[random.integers(len(_IDLE_HANDS))]):
        return (*facts, *(fact(f"hand.{side}={place}") for side in SIDES if side not in busy))
    return facts


def _sets_the_stance(facts: Facts) -> bool:
    of_legs = any(not each.is_support for each in in_region(facts, Region.LEGS))
    return of_legs or any(each.slot.name in ("weight", "lean", "tilt") for each in facts)


def _busy_sides(facts: Facts) -> set[str]:
    """The sides of the arms that the facts are about. A fact about both together has an empty side."""
    return {each.slot.side for each in in_region(facts, Region.ARMS)}
