"""How the parts of a prompt bear on each other."""

import re

from ..body.skeleton import SIDES
from ..intent.facts.sets import any_has, combined, in_region, mirrored
from ..intent.facts.slots import Region
from ..intent.facts.table import Facts, Trait, facts_named

_BREAK = re.compile(r"[,;:.+&/]| - |\b(?:and|with|while)\b")
_SIDE_WORD = re.compile(r"\b(left|right|[lr][htf]?\b)")
_BOTH_HANDS = re.compile(r"\b(both|two) (hands|arms|fists)\b")
_ANY_LIMB = re.compile(r"\b(an?|one) (hand|arm|fist|foot|leg|knee)\b")
_ARMS_FIRST = re.compile(r"((both|his|her|their|the|left|right) )*(hands?|arms?|fists?|fingers)\b")
_NEGATION = re.compile(r"\b(not|no|never|without|dont)\b|n\Wt\b")
_KINDRED = [
    set(facts_named(*(f"support={name}" for name in names.split())))
    for names in (
        "chair stool low_seat floor_seat heels",
        "knees heels knee.L knee.R all_fours",
        "back front side.L side.R plank floor",
    )
]
"""Supports that one word may mean: sitting, kneeling and lying."""
_TOPICS = {
    **dict.fromkeys(("upper_arm", "forearm", "elbow_at", "hand", "hands"), "arm"),
    **dict.fromkeys(("thigh", "shin", "knee_at", "foot", "feet", "knees", "step", "height"), "leg"),
    "gaze": "neck",
}


def split(text: str) -> list[str]:
    return [clause.strip() for clause in _BREAK.split(text) if clause.strip()]


def names_a_side(text: str) -> bool:
    return bool(_SIDE_WORD.search(text))


def is_about_arms(clause: str) -> bool:
    return bool(_ARMS_FIRST.match(clause))


def restore_details(details: Facts, clauses: dict[str, Facts], named: bool) -> Facts:
    """The whole prompt's details, with those of each clause that they left out and do not contradict."""
    side_is_given = named or any(map(names_a_side, clauses))
    for clause, facts in clauses.items():
        sided = names_a_side(clause)
        # Read alone, "elbow bent" is the right one, but here it is whichever the rest is about.
        vague = side_is_given and not (sided or _ANY_LIMB.search(clause)) and set(facts) != set(mirrored(facts))
        topics = _topics(facts if sided else facts + mirrored(facts))
        if not vague and all(fact in facts for fact in details if _topics((fact,)) & topics):
            details = tuple(dict.fromkeys(details + facts))
    return details


def unheeded(facts: Facts, clauses: dict[str, Facts]) -> dict[str, Facts]:
    """The clauses that have no share in the prompt's facts, each with the facts of which any would do it justice."""
    found = {}
    for clause, own in clauses.items():
        either = {*own, *(() if names_a_side(clause) else mirrored(own))}
        kindred = {support for kind in _KINDRED if kind & either for support in kind}
        # What legs do depends on what carries the body, so a clause about them means little alone.
        telling = [fact for fact in either if fact in kindred or fact.slot.region is not Region.LEGS]
        if telling and not _NEGATION.search(clause) and (either | kindred).isdisjoint(facts):
            found[clause] = tuple(sorted(telling, key=str))
    return found


def with_free_hand(gesture: Facts, details: Facts) -> Facts:
    """A one-handed gesture changes hands if the details rest that one on the body."""
    used = {(topic, side) for topic, side in _topics(gesture) if topic == "arm"}
    resting = _topics(tuple(fact for fact in details if Trait.HAND_RESTS in fact.traits))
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


def _topics(facts: Facts) -> set[tuple[str, str]]:
    """Roughly what the facts are about."""
    return {(_TOPICS.get(fact.slot.part, fact.slot.part), side) for fact in facts for side in fact.slot.side or SIDES}
