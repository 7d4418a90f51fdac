"""How sets of facts are asked about, mirrored and combined."""

from collections.abc import Iterable

import numpy as np

from ...body.rotations import Array
from ...body.skeleton import SIDES
from ...contacts.support import Hints
from .slots import Region
from .table import AIRBORNE, FACT_INDEX, FACTS, STANDING, Fact, Facts, Trait, fact

_IMPLIED_SUPPORTS = {Trait.IMPLIES_FLOOR_SEAT: fact("support=floor_seat"), Trait.IMPLIES_CHAIR: fact("support=chair")}


def any_has(facts: Iterable[Fact], trait: Trait) -> bool:
    return any(trait in each.traits for each in facts)


def in_region(facts: Iterable[Fact], region: Region) -> Facts:
    return tuple(each for each in facts if each.slot.region is region)


def by_slot(facts: Iterable[Fact]) -> dict[str, Fact]:
    return {each.slot.name: each for each in facts}


def support_in(facts: Iterable[Fact]) -> Fact | None:
    return next((each for each in facts if each.is_support), None)


def mirrored(facts: Iterable[Fact]) -> Facts:
    return tuple(each.twin for each in facts)


def as_flags(facts: Iterable[Fact]) -> Array:
    """(FACTS,) which of all the facts these are."""
    flags = np.zeros(len(FACTS), bool)
    flags[[FACT_INDEX[each] for each in facts]] = True
    return flags


def add_default_support(facts: Facts, default: Fact | None = None) -> Facts:
    """With a support if the facts name none: `default`, or the one that they imply, or standing."""
    if support_in(facts):
        return facts
    implied = (support for trait, support in _IMPLIED_SUPPORTS.items() if any_has(facts, trait))
    return (default or next(implied, STANDING), *facts)


def combined(*layers: Iterable[Fact]) -> Facts:
    """Later layers win: each replaces the earlier facts that it contradicts, and leaves the rest."""
    facts: Facts = ()
    for layer in map(list, layers):
        off_its_feet = any(each.is_support and Trait.ON_FEET not in each.traits for each in facts)
        if STANDING in layer and not off_its_feet:
            layer.remove(STANDING)  # it adds nothing to a pose that is on its feet, and must not undo its legs
            facts = add_default_support(facts, STANDING)
        displaced = {slot for each in layer if each not in facts for slot in each.slot.displaces}
        kept = (each for each in facts if each.slot.name not in displaced and each not in layer)
        facts = (*kept, *layer)
    return facts


def hints_from(facts: Facts) -> Hints:
    """What the facts tell the detection of contacts."""
    stated = by_slot(facts)
    left, right = (f"hand.{side}" in stated and Trait.HANGS not in stated[f"hand.{side}"].traits for side in SIDES)
    support = support_in(facts)
    if support is None:
        return Hints(placed_hands=(left, right))
    seated = Trait.SEAT in support.traits
    may_be_raised = seated or any_has(facts, Trait.ON_A_STEP)
    return Hints(None if may_be_raised else support is not AIRBORNE, seated, (left, right))
