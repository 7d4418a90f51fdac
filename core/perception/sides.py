"""Which hand or leg a prompt means."""

import re

from ..body.skeleton import SIDES
from ..intent.facts.sets import any_has, combined, in_region, mirrored
from ..intent.facts.slots import Region
from ..intent.facts.table import Facts, Trait, facts_named

_SIDE_WORD = re.compile(r"\b(left|right|[lr][htf]?\b)")
_BOTH_HANDS = re.compile(r"\b(both|two) (hands|arms|fists)\b")
_GRIPS = facts_named("fingers.L=grip", "fingers.R=grip")
_TOPICS = {
    **dict.fromkeys(("upper_arm", "forearm", "elbow_at", "hand", "hands"), "arm"),
    **dict.fromkeys(("thigh", "shin", "knee_at", "foot", "feet", "knees", "step", "height"), "leg"),
    "gaze": "neck",
}


def names_a_side(text: str) -> bool:
    return bool(_SIDE_WORD.search(text))


def has_a_leading_leg(facts: Facts) -> bool:
    """And no tool in hand, which would make the mirror image left-handed."""
    of_legs = in_region(facts, Region.LEGS)
    return set(of_legs) != set(mirrored(of_legs)) and not any(grip in facts for grip in _GRIPS)


def with_free_hand(gesture: Facts, details: Facts) -> Facts:
    """A one-handed gesture changes hands if the details rest that one on the body."""
    used = {(topic, side) for topic, side in topics_of(gesture) if topic == "arm"}
    resting = topics_of(tuple(fact for fact in details if Trait.HAND_RESTS in fact.traits))
    touches = any_has(gesture, Trait.HAND_TOUCHES)
    return mirrored(gesture) if len(used) == 1 and used == resting and not touches else gesture


def with_hands_asked(gesture: Facts, text: str) -> Facts:
    """If the text says "both hands", an arm that only hangs joins the one that acts."""
    of_arms = in_region(gesture, Region.ARMS)
    for side in SIDES if _BOTH_HANDS.search(text) else ():
        acting = [fact for fact in of_arms if fact.slot.side == side]
        if acting and all(Trait.HANGS in fact.traits for fact in of_arms if fact not in acting):
            return combined(gesture, mirrored(acting))
    return gesture


def topics_of(facts: Facts) -> set[tuple[str, str]]:
    """Roughly what the facts are about."""
    return {(_TOPICS.get(fact.slot.part, fact.slot.part), side) for fact in facts for side in fact.slot.side or SIDES}
