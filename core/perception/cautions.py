"""Warnings on a reading."""

from collections.abc import Iterator
from math import log1p, prod

from .account import Account
from .choosing import Choice

NOT_ENGLISH = "The prompt does not seem to be in English, the only language that is read."
_SURE_UNREAD = 0.75
_SURE_MOMENT = 0.55
"""The probabilities from which a piece's role is reported."""
_POSTURE_WEIGHT = 1.3
_NAME_WEIGHT = 2.2
"""From a logistic fit of wrong poses to their doubts, on held-out sentences and the benchmarks' development halves."""
_MOST_DOUBT = 2.9
"""With it, about a tenth of the right poses there get a warning of any kind."""


def cautions_for(choice: Choice, account: Account) -> Iterator[str]:
    for piece in account.unread:
        if piece.chance > _SURE_UNREAD and not piece.is_a_scrap:
            yield f'"{piece.words}" was left out: it describes the body in a way that was not understood.'
    if any(piece.chance > _SURE_MOMENT for piece in account.other_moments):
        yield "The prompt has several moments, and a pose shows only one."
    if doubt(choice) > _MOST_DOUBT:
        yield "The prompt was hard to read: check what was understood."


def doubt(choice: Choice) -> float:
    """The log-odds of a wrong pose, but for a constant."""
    wrong_posture = 1 - choice.postures.get(choice.support, 1)
    wrong_name = 1 - prod(mention.chance for mention in choice.mentions)
    return _POSTURE_WEIGHT * wrong_posture + _NAME_WEIGHT * wrong_name + log1p(choice.wrong_slots)
