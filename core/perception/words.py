"""Text as the stock encoder's word vectors."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from typing import Any, TypeVar

import numpy as np
from tokenizers import Tokenizer

from ..body.rotations import Array, unit
from . import stock

WIDTH = 384
MOST_TOKENS = 512
_SHORT = 31
"""Up to this many tokens, padding costs less than another call of the network."""
_ATTENDED = 2**18
"""The most pairs of tokens in one call."""
_Text = TypeVar("_Text")


class Words:
    def __init__(self) -> None:
        self.vectors = stock.word_vectors()
        tokenizer: Any = Tokenizer.from_file(str(stock.tokenizer_file()))
        if hasattr(tokenizer, "compile"):  # 1.0 and later; Pythons with CUDA often have an earlier one
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer = tokenizer

    def tokens(self, text: str) -> list[int]:
        """With the marks for start and end."""
        return self._tokenizer.encode(text).ids[:MOST_TOKENS]

    def packed(self, tokens: Sequence[list[int]]) -> dict[str, Array]:
        """The reader's input. Texts lie end to end in `words`, so that no work is spent on padding.

        `rows` (texts, longest) has each text's indices into `words`, then -1; `places` is its inverse.
        """
        lengths = np.array([len(row) for row in tokens])
        filled = np.arange(lengths.max()) < lengths[:, None]
        rows = np.where(filled, filled.cumsum().reshape(filled.shape) - 1, -1)
        return {"words": self.vectors[np.concatenate(tokens)], "rows": rows, "places": np.flatnonzero(filled)}

    def mean_embedding(self, text: str) -> Array:
        """(WIDTH,) the direction of the text's words taken together, whatever their order."""
        return unit(self.vectors[self.tokens(text)[1:-1]].sum(0, dtype=float))

    def is_whole(self, word: str) -> bool:
        """Whether it is one token."""
        return self._tokenizer.token_to_id(word) is not None

    def respelled(self, text: str, lexicon: Mapping[str, int]) -> str:
        """With each unknown word that is one slip away from a word of the lexicon replaced by the commonest such."""

        def correct(match: re.Match[str]) -> str:
            word = match[0]
            if word in lexicon or self.is_whole(word):
                return word
            return max(sorted(_slips(word) & lexicon.keys()), key=lexicon.__getitem__, default=word)

        return re.sub(r"\b[a-z]{3,24}\b", correct, text.lower())


def of_like_length(tokens: Mapping[_Text, list[int]]) -> Iterator[list[_Text]]:
    """Groups of texts to read at once. Attention pads each to the longest, and its memory grows with that squared."""
    ordered = sorted(tokens, key=lambda text: len(tokens[text]))
    for bits, texts in groupby(ordered, lambda text: max(len(tokens[text]), _SHORT).bit_length()):
        longest = 2**bits
        while group := list(islice(texts, max(_ATTENDED // longest**2, 1))):
            yield group


def _slips(word: str) -> set[str]:
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    typed = {a + letter + b[skip:] for a, b in cuts for letter in ("", *string.ascii_lowercase) for skip in (0, 1)}
    return typed | {a + b[1] + b[0] + b[2:] for a, b in cuts[:-2]}


load_words = cache(Words)
