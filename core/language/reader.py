"""What a prompt asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array
from ..facts.vocabulary import FACTS, SLOTS, Facts, combined, mirrored, slot_of
from ..runtime import Runtime
from ..runtime.header import mismatched
from .words import load_words

SLOT_OF = np.array([SLOTS.index(slot_of(fact)) for fact in FACTS])
_SLOT_STARTS = np.searchsorted(SLOT_OF, np.arange(len(SLOTS)))


@dataclass(frozen=True, eq=False)
class Reading:
    facts: Facts
    names: tuple[str, ...]
    """The named poses that the prompt comes nearest to."""
    details: Facts
    """The facts that it spells out."""
    confidence: float
    """The likeness to the first named pose, from 0 to 1; 1 when there is none."""
    gist: Array


class Reader:
    def __init__(self, runtime: Runtime) -> None:
        self._network, self._words = runtime.network("reader"), load_words()
        if self._network.notes.get("facts") != list(FACTS):
            raise mismatched(self._network.path)

    def read(self, prompts: Sequence[str]) -> list[Reading]:
        texts = [self._words.respelled(prompt, self._network.notes["lexicon"]) for prompt in prompts]
        outputs = self._network(**self._words.packed([self._words.tokens(text) for text in texts]))
        return [self._reading(*row) for row in zip(texts, *outputs, strict=True)]

    def _reading(
        self, text: str, spelled: Array, names: Array, present: Array, left_handed: Array, named: Array
    ) -> Reading:
        details = _likely(spelled)
        # With nothing spelled out, a faint mention is the best that there is.
        mentions = np.flatnonzero(present > (0 if details else -2.5, 0))
        layers = [mirrored(_likely(named[m])) if left_handed[m] > 0 else _likely(named[m]) for m in mentions]
        return Reading(
            facts=combined(*layers, details),
            names=tuple(dict.fromkeys(self._network.notes["names"][names[m].argmax()] for m in mentions)),
            details=details,
            confidence=float(1 / np.exp(names[0] - names[0].max()).sum()) if len(mentions) else 1.0,
            gist=self._words.gist(text),
        )


def _likely(logits: Array) -> Facts:
    """The best value of each slot that is more likely filled than empty, which has the logit zero."""
    filled = np.flatnonzero(np.logaddexp.reduceat(logits, _SLOT_STARTS) > 0)
    return tuple(FACTS[np.where(slot == SLOT_OF, logits, -np.inf).argmax()] for slot in filled)
