"""What a prompt asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..body.rotations import Array
from ..facts import legs
from ..facts.vocabulary import FACTS, SLOTS, STANDING, Facts, combined, mirrored, part_and_side, slot_of
from ..runtime import Runtime
from ..runtime.header import mismatched
from . import clauses
from .words import load_words

SLOT_OF = np.array([SLOTS.index(slot_of(fact)) for fact in FACTS])
_SLOT_STARTS = np.searchsorted(SLOT_OF, np.arange(len(SLOTS)))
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
        """Each prompt is read whole, which binds sides and idioms, and clause by clause, which misses less."""
        texts = [self._words.respelled(prompt, self._network.notes["lexicon"]) for prompt in prompts]
        spans = sorted({span for text in texts for span in (text, *clauses.split(text))})
        outputs = self._network(**self._words.packed([self._words.tokens(span) for span in spans]))
        logits = {span: _Logits(*row) for span, *row in zip(spans, *outputs, strict=True)}
        return [self._reading(text, logits) for text in texts]

    def _reading(self, text: str, logits: dict[str, "_Logits"]) -> Reading:
        whole, parts = logits[text], clauses.split(text)
        literal = {part: logits[part].details() for part in parts if logits[part].present[0] < 0}
        all_literal = len(literal) == len(parts) > 1 and all(literal.values())
        mentions = [] if all_literal else whole.mentions()
        sure = bool(mentions) and whole.confidence[0] > _SURE
        details = _likely(whole.spelled, _CONTESTED_BAR if whole.present[0] > -3 and not sure else _DETAIL_BAR)
        details = clauses.restored(details, literal, bool(mentions))
        layers = [clauses.with_free_hand(whole.facts_of(mention), details) for mention in mentions]
        layers[-1:] = [clauses.with_hands_asked(layer, text) for layer in layers[-1:]]
        facts = combined(*layers, details)
        return Reading(
            facts=facts,
            names=tuple(dict.fromkeys(self._network.notes["names"][whole.names[m].argmax()] for m in mentions)),
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            confidence=float(whole.confidence[0]) if mentions else 1.0,
            either_side=not clauses.names_a_side(text) and _has_a_leading_leg(facts),
            gist=self._words.gist(text),
        )


class _Logits(NamedTuple):
    """The network's answer for one text."""

    spelled: Array
    names: Array
    present: Array
    left_handed: Array
    named: Array

    @property
    def confidence(self) -> Array:
        return 1 / np.exp(self.names - self.names.max(-1, keepdims=True)).sum(-1)

    def details(self) -> Facts:
        """The likely ones or, if there are none, the faint ones."""
        return _likely(self.spelled) or _likely(self.spelled, _CONTESTED_BAR)

    def mentions(self) -> list[int]:
        """Beside details, a mention must be sure of its name. Without any, a faint one is the best that there is."""
        doubt = -np.minimum(3 * np.log(self.confidence / (1.001 - self.confidence)), 1)
        bars = doubt if set(_likely(self.spelled, _DETAIL_BAR)) - {STANDING} else (-2.5, 0)
        return np.flatnonzero(np.logical_and.accumulate(self.present > bars)).tolist()

    def facts_of(self, mention: int) -> Facts:
        facts = _likely(self.named[mention])
        return mirrored(facts) if self.left_handed[mention] > 0 else facts


def _likely(logits: Array, bar: float = 0) -> Facts:
    """The best value of each slot whose log-odds of being filled pass the bar. Empty has the logit zero."""
    filled = np.flatnonzero(np.logaddexp.reduceat(logits, _SLOT_STARTS) > bar)
    return tuple(FACTS[np.where(slot == SLOT_OF, logits, -np.inf).argmax()] for slot in filled)


def _has_a_leading_leg(facts: Facts) -> bool:
    """And no tool in hand, which would make the mirror image left-handed."""
    of_legs = [fact for fact in facts if part_and_side(fact)[0] in legs.SIDED | legs.CENTRAL]
    return set(of_legs) != set(mirrored(of_legs)) and not any(fact.endswith("=grip") for fact in facts)
