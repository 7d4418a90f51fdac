"""What a prompt asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.rotations import Array
from ..facts import legs
from ..facts.vocabulary import FACTS, SLOTS, Facts, combined, mirrored, slot_of
from ..runtime import Runtime
from ..runtime.header import mismatched
from .words import load_words

SLOT_OF = np.array([SLOTS.index(slot_of(fact)) for fact in FACTS])
_SLOT_STARTS = np.searchsorted(SLOT_OF, np.arange(len(SLOTS)))
_SIDE_WORD = re.compile(r"left|right|\b[lr][htf]?\b")
# The odds of a detail are split among the slots that could express it, such as `gaze` and `neck`, so the bar is under
# even. They are lower still where the same words might have been a named pose, which then was not chosen.
_DETAIL_BAR, _CONTESTED_BAR = -1, -2.7
_SURE = 0.6


@dataclass(frozen=True, eq=False)
class Reading:
    facts: Facts
    names: tuple[str, ...]
    """The named poses that the prompt comes nearest to."""
    details: Facts
    """The facts that it spells out beyond those."""
    confidence: float
    """The probability of the first named pose; 1 when there is none."""
    either_side: bool
    """Whether the mirror image answers the prompt just as well."""
    gist: Array

    def mirrored(self) -> "Reading":
        return replace(self, facts=mirrored(self.facts), details=mirrored(self.details))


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
        confidence = 1 / np.exp(names - names.max(-1, keepdims=True)).sum(-1)
        details = _likely(spelled, _DETAIL_BAR)
        # Beside details, a mention must also be sure of its name. Without any, a faint one is the best that there is.
        bars = -np.minimum(3 * np.log(confidence / (1.001 - confidence)), 1) if details else np.array([-2.5, 0])
        mentions = np.flatnonzero(np.logical_and.accumulate(present > bars))
        if present[0] > -3 and not (len(mentions) and confidence[0] > _SURE):
            details = _likely(spelled, _CONTESTED_BAR)
        layers = [mirrored(_likely(named[m])) if left_handed[m] > 0 else _likely(named[m]) for m in mentions]
        facts = combined(*layers, details)
        return Reading(
            facts=facts,
            names=tuple(dict.fromkeys(self._network.notes["names"][names[m].argmax()] for m in mentions)),
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            confidence=float(confidence[0]) if len(mentions) else 1.0,
            either_side=not _SIDE_WORD.search(text) and _has_a_leading_leg(facts),
            gist=self._words.gist(text),
        )


def _likely(logits: Array, bar: float = 0) -> Facts:
    """The best value of each slot whose log-odds of being filled pass the bar. Empty has the logit zero."""
    filled = np.flatnonzero(np.logaddexp.reduceat(logits, _SLOT_STARTS) > bar)
    return tuple(FACTS[np.where(slot == SLOT_OF, logits, -np.inf).argmax()] for slot in filled)


def _has_a_leading_leg(facts: Facts) -> bool:
    """And no tool in hand, which would make the mirror image left-handed."""
    of_legs = [fact for fact in facts if slot_of(fact).partition(".")[0] in legs.SIDED | legs.CENTRAL]
    return set(of_legs) != set(mirrored(of_legs)) and not any(fact.endswith("=grip") for fact in facts)
