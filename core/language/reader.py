"""What a prompt asks for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, takewhile
from typing import NamedTuple

import numpy as np

from ..body.rotations import Array
from ..facts.vocabulary import FACTS, SLOTS, STANDING, Facts, combined, is_of_legs, mirrored, slot_of
from ..runtime import Runtime
from ..runtime.header import mismatched
from . import clauses
from .words import load_words

SLOT_OF = np.array([SLOTS.index(slot_of(fact)) for fact in FACTS])
_SLOT_STARTS = np.searchsorted(SLOT_OF, np.arange(len(SLOTS)))
_VALUES = np.array(
    [np.resize(np.flatnonzero(slot == SLOT_OF), np.bincount(SLOT_OF).max()) for slot in range(len(SLOTS))]
)
"""(slots, n) the facts of each slot, repeated to fill its row."""
# The odds of a detail are split among the slots that could express it, such as `gaze` and `neck`, so the bar is under
# even. They are lower still where the same words might have been a named pose, which then was not chosen.
_DETAIL_BAR, _CONTESTED_BAR = -1, -2.7
_SURE = 0.6
_SHORT = 31
"""Up to this many tokens, padding costs less than another call of the network."""
_ATTENDED = 2**18
"""The most pairs of tokens in one call."""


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
    unheeded: dict[str, Facts]
    """Clauses that the facts leave out, and what each asks for when it is read alone."""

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
        tokens = {span: self._words.tokens(span) for text in texts for span in (text, *clauses.split(text))}
        answers: dict[str, _Answer] = {}
        for spans in _of_like_length(tokens):
            outputs = self._network(**self._words.packed([tokens[span] for span in spans]))
            answers |= zip(spans, _answers(*outputs), strict=True)
        return [self._reading(text, answers) for text in texts]

    def _reading(self, text: str, answers: dict[str, "_Answer"]) -> Reading:
        whole, parts = answers[text], clauses.split(text)
        literal = {part: answers[part].details() for part in parts if answers[part].present[0] < 0}
        all_literal = len(literal) == len(parts) > 1 and all(literal.values())
        mentions = [] if all_literal else whole.mentions()
        sure = bool(mentions) and whole.confidence[0] > _SURE
        details = _likely(whole.spelled, _CONTESTED_BAR if whole.present[0] > -3 and not sure else _DETAIL_BAR)
        # "Hands over the face" spells its facts out, though it also resembles a named pose.
        plain = {
            part: _likely(answers[part].spelled) for part in parts if part in literal or clauses.is_about_arms(part)
        }
        details = clauses.restored(details, plain | literal, bool(mentions))
        layers = [clauses.with_free_hand(whole.facts_of(mention), details) for mention in mentions]
        layers[-1:] = [clauses.with_hands_asked(layer, text) for layer in layers[-1:]]
        facts = combined(*layers, details)
        return Reading(
            facts=facts,
            names=tuple(dict.fromkeys(self._network.notes["names"][whole.names[m]] for m in mentions)),
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            confidence=whole.confidence[0] if mentions else 1.0,
            either_side=not clauses.names_a_side(text) and _has_a_leading_leg(facts),
            gist=self._words.gist(text),
            unheeded=clauses.unheeded(facts, plain),
        )


_Odds = list[tuple[str, float]]
"""The best value of each slot that may be filled, with the log-odds that it is."""


class _Answer(NamedTuple):
    """The network's answer for one text. All but the first field have an entry for each mention."""

    spelled: _Odds
    named: list[_Odds]
    names: list[int]
    confidence: list[float]
    present: list[float]
    left_handed: list[float]

    def details(self) -> Facts:
        """The likely ones or, if there are none, the faint ones."""
        return _likely(self.spelled, _DETAIL_BAR) or _likely(self.spelled, _CONTESTED_BAR)

    def mentions(self) -> list[int]:
        """Beside details, a mention must be sure of its name. Without any, a faint one is the best that there is."""
        doubt = [-min(3 * math.log(sure / (1.001 - sure)) - 1, 1) for sure in self.confidence]
        bars = doubt if set(_likely(self.spelled, _DETAIL_BAR)) - {STANDING} else (-2.5, 0)
        return list(takewhile(lambda mention: self.present[mention] > bars[mention], range(len(bars))))

    def facts_of(self, mention: int) -> Facts:
        facts = _likely(self.named[mention])
        return mirrored(facts) if self.left_handed[mention] > 0 else facts


def _of_like_length(tokens: dict[str, list[int]]) -> Iterator[list[str]]:
    """Groups of texts to read at once. Attention pads each to the longest, and its memory grows with that squared."""
    ordered = sorted(tokens, key=lambda text: len(tokens[text]))
    for bits, texts in groupby(ordered, lambda text: max(len(tokens[text]), _SHORT).bit_length()):
        while group := list(islice(texts, max(_ATTENDED >> 2 * bits, 1))):
            yield group


def _answers(spelled: Array, names: Array, present: Array, left_handed: Array, named: Array) -> list[_Answer]:
    """From the network's logits."""
    confidence = 1 / np.exp(names - names.max(-1, keepdims=True)).sum(-1)
    mentioned = map(list, zip(*(_odds(logits, 0) for logits in named.swapaxes(0, 1)), strict=True))
    columns = (column.tolist() for column in (names.argmax(-1), confidence, present, left_handed))
    return list(map(_Answer, _odds(spelled, _CONTESTED_BAR), mentioned, *columns))


def _odds(logits: Array, bar: float) -> list[_Odds]:
    """For logits (texts, FACTS), of the slots that pass the bar. An empty slot has the logit zero."""
    odds = np.add.reduceat(np.exp(logits.clip(-60, 60)), _SLOT_STARTS, axis=1)
    texts, slots = np.nonzero(odds > math.exp(bar))
    best = _VALUES[slots, logits[texts[:, None], _VALUES[slots]].argmax(1)]
    found: list[_Odds] = [[] for _ in logits]
    for text, fact, chance in zip(texts.tolist(), best.tolist(), np.log(odds[texts, slots]).tolist(), strict=True):
        found[text].append((FACTS[fact], chance))
    return found


def _likely(odds: _Odds, bar: float = 0) -> Facts:
    return tuple(fact for fact, chance in odds if chance > bar)


def _has_a_leading_leg(facts: Facts) -> bool:
    """And no tool in hand, which would make the mirror image left-handed."""
    of_legs = [fact for fact in facts if is_of_legs(fact)]
    return set(of_legs) != set(mirrored(of_legs)) and not any(fact.endswith("=grip") for fact in facts)
