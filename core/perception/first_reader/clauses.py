"""How the parts of a prompt bear on each other."""

import re

from ...intent.facts.sets import mirrored
from ...intent.facts.slots import Region
from ...intent.facts.table import Facts, facts_named
from ..sides import names_a_side, topics_of

_BREAK = re.compile(r"[,;:.+&/]| - |\b(?:and|with|while)\b")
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


def split(text: str) -> list[str]:
    return [clause.strip() for clause in _BREAK.split(text) if clause.strip()]


def is_about_arms(clause: str) -> bool:
    return bool(_ARMS_FIRST.match(clause))


def restore_details(details: Facts, clauses: dict[str, Facts], named: bool) -> Facts:
    """The whole prompt's details, with those of each clause that they left out and do not contradict."""
    side_is_given = named or any(map(names_a_side, clauses))
    for clause, facts in clauses.items():
        sided = names_a_side(clause)
        # Read alone, "elbow bent" is the right one, but here it is whichever the rest is about.
        vague = side_is_given and not (sided or _ANY_LIMB.search(clause)) and set(facts) != set(mirrored(facts))
        topics = topics_of(facts if sided else facts + mirrored(facts))
        if not vague and all(fact in facts for fact in details if topics_of((fact,)) & topics):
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
