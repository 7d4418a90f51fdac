"""Warnings on a reading."""

from collections.abc import Iterator
from math import prod

from ..intent.facts.sets import add_default_support, support_in
from ..intent.facts.table import STANDING, Facts
from .account import Account
from .choosing import Choice

NOT_ENGLISH = "The prompt does not seem to be in English, the only language that is read."
_SURE_ROLE = 0.7
"""The probability from which a piece's role is reported."""
_UNSURE = 0.2


def cautions_for(choice: Choice, account: Account, facts: Facts) -> Iterator[str]:
    for piece in account.unread:
        if piece.chance > _SURE_ROLE:
            yield f'"{piece.words}" was left out: it describes the body in a way that was not understood.'
    if moments := [f'"{piece.words}"' for piece in account.other_moments if piece.chance > _SURE_ROLE]:
        yield f"The prompt has several moments, and a pose is one. Left out: {', '.join(moments)}."
    if facts and certainty(choice, facts) < _UNSURE:
        yield "The prompt was hard to read: check what was understood."


def certainty(choice: Choice, facts: Facts) -> float:
    posture = choice.postures.get(support_in(add_default_support(facts)) or STANDING, 1)
    return posture * prod(mention.chance for mention in choice.mentions) * min(choice.details.values(), default=1)
