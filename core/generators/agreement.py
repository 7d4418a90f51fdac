"""Makes a named pose agree with a step that the prompt spells out beside it."""

from dataclasses import replace

from ..body.skeleton import SIDES
from ..intent.facts.limbs import DIRECTIONS
from ..intent.facts.sets import by_slot
from ..intent.facts.slots import Region
from ..intent.facts.table import Facts, Trait, fact, facts_named
from ..perception.reading import Reading

_AGAINST_A_LUNGE = facts_named("lean=slightly_back", "lean=back", "spine=arched", "neck=thrown_back")
_INTO_A_LUNGE = fact("lean=slightly_forward")
_ROLLS = {"on_heel": 1, "on_toes": -1}
"""A foot strikes with its heel ahead of the body, and leaves with its toes behind it."""


def with_the_step(reading: Reading) -> Reading:
    step = by_slot(reading.details).get("step")
    if step is None or not step.towards:
        return reading
    named = _led_by(tuple(each for each in reading.facts if each not in reading.details), step.towards, reading.details)
    if step.value == "lunge" and not set(named).isdisjoint(_AGAINST_A_LUNGE):
        named = tuple(each for each in named if each not in _AGAINST_A_LUNGE)
        named += () if "lean" in by_slot(named + reading.details) else (_INTO_A_LUNGE,)
    facts = (*named, *(each for each in reading.facts if each in reading.details))
    return reading if set(facts) == set(reading.facts) else replace(reading, facts=facts)


def _led_by(named: Facts, side: str, details: Facts) -> Facts:
    """Legs that lead with the other side change places, and so do arms that swing against them."""
    (other,) = set(SIDES) - {side}
    if _ahead(named, other, "thigh", "foot") <= _ahead(named, side, "thigh", "foot"):
        return named
    swings = _ahead(named, other, "upper_arm") < 0 < _ahead(named, side, "upper_arm")
    regions = {Region.LEGS, Region.ARMS} if swings else {Region.LEGS}
    regions -= {each.slot.region for each in details if each.slot.side}
    return tuple(each.twin if each.slot.region in regions else each for each in named)


def _ahead(facts: Facts, side: str, *parts: str) -> float:
    """Positive if the facts put these parts of one side forward, and negative if back."""
    own = [each for each in facts if each.slot.side == side and each.slot.part in parts]
    return sum(
        DIRECTIONS[each.value][1] if Trait.DIRECTION in each.traits else _ROLLS.get(each.value, 0) for each in own
    )
