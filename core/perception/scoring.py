"""Runs the reader's network on texts, with a second look at the clauses of short ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..runtime import Network
from .pieces import Text
from .roles import Role
from .scores import Scores, softmax
from .words import load_words, of_like_length

_AT_ONCE = 128
"""Texts whose scores are held together: a token's take 4 KB."""
_MOST_TOKENS = 32
"""In a longer text, a clause seldom means the same alone."""
_MOST_OF_A_NAME = 0.85
"""A clause with this share of a mention's attention is what names the pose."""
_HEARD = 1.0
"""The odds from which a clause's fact was found in the whole text."""
_SURE_ALONE = 2.0
"""The odds from which a fact of a clause by itself is believed."""


def score(network: Network, texts: Sequence[Text]) -> Iterator[Scores]:
    for first in range(0, len(texts), _AT_ONCE):
        yield from _score(network, texts[first : first + _AT_ONCE])


def _score(network: Network, texts: Sequence[Text]) -> list[Scores]:
    wholes = _run(network, [text.tokens for text in texts])
    drowned = [
        (number, clause)
        for number, text in enumerate(texts)
        if len(text.tokens) <= _MOST_TOKENS
        for clause in text.clauses()
        if _is_drowned(wholes[number], clause)
    ]
    apart = _run(network, [texts[number].alone(clause) for number, clause in drowned])
    for (number, clause), alone in zip(drowned, apart, strict=True):
        if alone.present[0] < 0:
            odds = wholes[number].odds[clause]
            np.maximum(odds, alone.odds[1:-1] * (alone.odds.sum(0) > _SURE_ALONE), out=odds)
    return wholes


def _run(network: Network, texts: Sequence[list[int]]) -> list[Scores]:
    scored: dict[int, Scores] = {}
    for group in of_like_length(dict(enumerate(texts))):
        tokens = [texts[number] for number in group]
        outputs = network(**load_words().packed(tokens))
        scored.update(zip(group, Scores.of_each(outputs, list(map(len, tokens))), strict=True))
    return [scored[number] for number in range(len(texts))]


def _is_drowned(whole: Scores, clause: slice) -> bool:
    """A named pose can drown out a plain clause beside it, as in "jogging with arms overhead"."""
    describes = softmax(whole.roles[clause])[:, [Role.BEGINS, Role.GOES_ON]].sum(1).mean() > 0.5
    is_the_name = whole.attention[clause, 0].sum() > _MOST_OF_A_NAME
    return bool(whole.present[0] > 0 and describes and not is_the_name and whole.odds[clause].sum(0).max() < _HEARD)
