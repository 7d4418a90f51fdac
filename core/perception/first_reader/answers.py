"""The reader network's logits as facts with their odds."""

import math
from collections.abc import Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

import numpy as np

from ...body.rotations import Array
from ...intent.facts.sets import mirrored
from ...intent.facts.table import STANDING, Fact, Facts

# Log-odds. Those of a detail are split among the slots that could express it, such as `gaze` and `neck`, so the bar
# is under even. They are lower still where the same words might have been a named pose, which then was not chosen.
DETAIL_BAR = -1
CONTESTED_BAR = -2.7
_BARS_WITHOUT_DETAILS = (-2.5, 0)
"""For the first mention and the second."""
_BAR_AT_EVEN_ODDS = 1
_BAR_PER_DOUBT = 3
_LOWEST_BAR = -1
"""Beside details, a mention's bar rises with the log-odds that its name is wrong."""
_LEAST_DOUBT = 1e-3
_LARGEST_LOGIT = 60

Odds = list[tuple[Fact, float]]
"""The best value of each slot that may be filled, with the log-odds that it is."""


class Answer(NamedTuple):
    """For one text. All but the first field have an entry for each mention of a named pose."""

    spelled: Odds
    named: list[Odds]
    names: list[int]
    confidence: list[float]
    present: list[float]
    left_handed: list[float]

    def details(self) -> Facts:
        """The likely ones or, if there are none, the faint ones."""
        return likely(self.spelled, DETAIL_BAR) or likely(self.spelled, CONTESTED_BAR)

    def mentions(self) -> list[int]:
        """Beside details, a mention must be sure of its name. Without any, a faint one is the best that there is."""
        has_details = set(likely(self.spelled, DETAIL_BAR)) - {STANDING}
        bars = list(map(_bar_beside_details, self.confidence)) if has_details else _BARS_WITHOUT_DETAILS
        return list(takewhile(lambda mention: self.present[mention] > bars[mention], range(len(bars))))

    def facts_of(self, mention: int) -> Facts:
        facts = likely(self.named[mention])
        return mirrored(facts) if self.left_handed[mention] > 0 else facts


class Decoder:
    """For a network that has a logit for each of these facts, with those of one slot together."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._facts = facts
        slots = [list(columns) for _, columns in groupby(range(len(facts)), lambda column: facts[column].slot)]
        self._slot_starts = [columns[0] for columns in slots]
        self._values = np.array([np.resize(columns, max(map(len, slots))) for columns in slots])
        """(slots, n) the columns of each slot, repeated to fill its row."""

    def answers(self, spelled: Array, names: Array, present: Array, left_handed: Array, named: Array) -> list[Answer]:
        """From the network's outputs."""
        confidence = 1 / np.exp(names - names.max(-1, keepdims=True)).sum(-1)
        by_mention = [self._odds(logits, 0) for logits in named.swapaxes(0, 1)]
        mentioned = map(list, zip(*by_mention, strict=True))
        columns = (column.tolist() for column in (names.argmax(-1), confidence, present, left_handed))
        return list(map(Answer, self._odds(spelled, CONTESTED_BAR), mentioned, *columns))

    def _odds(self, logits: Array, bar: float) -> list[Odds]:
        """For logits (texts, facts), of the slots that pass the bar. An empty slot has the logit zero."""
        odds = np.add.reduceat(np.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)), self._slot_starts, axis=1)
        texts, slots = np.nonzero(odds > math.exp(bar))
        best = self._values[slots, logits[texts[:, None], self._values[slots]].argmax(1)]
        log_odds = np.log(odds[texts, slots])
        found: list[Odds] = [[] for _ in logits]
        for text, column, chance in zip(texts.tolist(), best.tolist(), log_odds.tolist(), strict=True):
            found[text].append((self._facts[column], chance))
        return found


def likely(odds: Odds, bar: float = 0) -> Facts:
    return tuple(fact for fact, chance in odds if chance > bar)


def _bar_beside_details(confidence: float) -> float:
    doubt = math.log((1 - confidence + _LEAST_DOUBT) / confidence)
    return max(_BAR_AT_EVEN_ODDS + _BAR_PER_DOUBT * doubt, _LOWEST_BAR)
