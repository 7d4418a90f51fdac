"""A prompt cut into the stretches that do different things."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..body.rotations import Array
from .roles import Role
from .scores import softmax
from .words import MOST_TOKENS, load_words

_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*|\S")


@dataclass(frozen=True)
class Piece:
    words: str
    tokens: slice
    role: Role
    """Never GOES_ON."""
    chance: float
    """Of that role, on average over its words."""


class Text:
    """It knows which tokens each word became."""

    def __init__(self, text: str, lexicon: Mapping[str, int]) -> None:
        vocabulary = load_words()
        self._text = text
        self._words = list(_WORD.finditer(text))
        self.respelled = vocabulary.respelled(text, lexicon)
        spellings = [vocabulary.tokens(vocabulary.respelled(word[0], lexicon))[1:-1] for word in self._words]
        first, last = vocabulary.tokens("")
        self.tokens = [first, *(token for spelling in spellings for token in spelling), last][:MOST_TOKENS]
        self._starts = [min(start, MOST_TOKENS - 1) for start in accumulate(map(len, spellings), initial=1)]

    def pieces(self, roles: Array) -> list[Piece]:
        """For the logits (tokens, roles). A word has the role of its first token."""
        chances = softmax(roles[self._starts[:-1]])
        begins = chances[:, Role.BEGINS] > chances[:, Role.GOES_ON]
        chances[:, Role.BEGINS] += chances[:, Role.GOES_ON]
        chances[:, Role.GOES_ON] = 0
        best = chances.argmax(1).tolist()
        cuts = [n for n, role in enumerate(best) if not n or role != best[n - 1] or (role == Role.BEGINS and begins[n])]
        return [
            Piece(
                words=self._text[self._words[first].start() : self._words[end - 1].end()],
                tokens=slice(self._starts[first], self._starts[end]),
                role=Role(best[first]),
                chance=float(chances[first:end, best[first]].mean()),
            )
            for first, end in pairwise([*cuts, len(best)])
        ]
