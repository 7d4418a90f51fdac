"""A prompt cut into the stretches that do different things."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from ..body.rotations import Array
from .roles import Role
from .scores import softmax
from .words import MOST_TOKENS, load_words

_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*|\S")
_JOINTS = (",", ";", ".", "and", "with", "while")
_LOOSE_ENDS = re.compile(r"^([ ,;:.-]|(and|with|while)\b(?!-))+|[ ,;:.-]+$", re.IGNORECASE)


@dataclass(frozen=True)
class Piece:
    words: str
    tokens: slice
    role: Role
    """Never GOES_ON."""
    chance: float
    """Of that role, on average over its words."""

    @property
    def is_a_scrap(self) -> bool:
        """A lone word has mostly been cut from its neighbour."""
        return " " not in self.words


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

    def clauses(self) -> list[slice]:
        """The tokens of each, if there are several."""
        joints = [n for n, word in enumerate(self._words) if word[0].lower() in _JOINTS]
        spans = (
            slice(self._starts[last + 1], self._starts[end]) for last, end in pairwise([-1, *joints, len(self._words)])
        )
        return [span for span in spans if span.stop > span.start] if joints else []

    def alone(self, clause: slice) -> list[int]:
        return [self.tokens[0], *self.tokens[clause], self.tokens[-1]]

    def pieces(self, roles: Array) -> list[Piece]:
        """For the logits (tokens, roles). A word has the role of its first token."""
        chances = softmax(roles[self._starts[:-1]])
        begins = chances[:, Role.BEGINS] > chances[:, Role.GOES_ON]
        chances[:, Role.BEGINS] += chances[:, Role.GOES_ON]
        chances[:, Role.GOES_ON] = 0
        best = chances.argmax(1).tolist()
        begins |= np.array([word[0].lower() in _JOINTS for word in self._words], bool)
        cuts = [n for n, role in enumerate(best) if not n or role != best[n - 1] or (role == Role.BEGINS and begins[n])]
        pieces = [
            Piece(
                words=_LOOSE_ENDS.sub("", self._text[self._words[first].start() : self._words[end - 1].end()]),
                tokens=slice(self._starts[first], self._starts[end]),
                role=Role(best[first]),
                chance=float(chances[first:end, best[first]].mean()),
            )
            for first, end in pairwise([*cuts, len(best)])
        ]
        return [piece for piece in pieces if piece.words]
