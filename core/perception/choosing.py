"""Which named poses and facts a text's scores come to."""

from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array
from ..intent.facts.sets import add_default_support, combined, mirrored, support_in
from ..intent.facts.table import STANDING, Fact, Facts
from .exact import Exact, Wish
from .scores import Columns, Scores, softmax

DETAIL_BAR = 0.3
"""A detail's probability is split among the slots that could express it, such as `gaze` and `neck`."""
_FAINT_BAR = 0.08
"""For a text that would otherwise mean nothing."""
_MENTION_BARS = (0.4, 0.5)
_POSTURE_WEIGHT = 1.0
"""How much the posture of the whole text counts in the choice among named poses."""
_SURE_POSTURE = 0.6
"""From this probability, the posture of the whole text overrules what its parts say."""
_NEVER = 1e-9

Chances = dict[Fact, float]


@dataclass(frozen=True)
class Mention:
    number: int
    """Which of the network's attentions found it."""
    name: str
    facts: Facts
    chance: float


@dataclass(frozen=True)
class Choice:
    mentions: list[Mention]
    details: Chances
    postures: Chances
    """For each support, the probability of a posture like it."""


def choose(scores: Scores, columns: Columns, exact: Exact) -> Choice:
    odds = scores.odds.sum(0)
    avoided = [columns.of_fact[fact] for fact in exact.facts(Wish.AVOID) if fact in columns.of_fact]
    postures = softmax(scores.postures)
    alike = columns.same_posture @ postures
    present = 1 / (1 + np.exp(-scores.present.astype(float)))

    details = likely(odds, columns, DETAIL_BAR, avoided)
    count = int(np.cumprod(present > _MENTION_BARS).sum())
    if not count and details.keys() <= {STANDING}:
        faint = likely(odds, columns, _FAINT_BAR, avoided)
        if present[0] > max([_FAINT_BAR, *faint.values()]):
            count = 1
        else:
            details = faint

    # A support that is spelled out replaces a named pose's, and so says nothing of which that is.
    fitting = np.append(alike, alike.max())[columns.support_of_names]
    prior = np.zeros_like(fitting) if support_in(details) else _POSTURE_WEIGHT * np.log(fitting + _NEVER)
    prior[[columns.of_name(name) for name in exact.poses(Wish.AVOID)]] = -np.inf
    found = (_mention(number, scores, columns, prior) for number in range(count))
    mentions = list({mention.name: mention for mention in reversed(list(found))}.values())[::-1]

    by_support = dict(zip(columns.supports, alike.tolist(), strict=True))
    support = support_in(add_default_support(combined(*(mention.facts for mention in mentions), details)))
    best = columns.supports[(postures * (alike > _SURE_POSTURE)).argmax()]
    overruled = by_support[best] > _SURE_POSTURE > by_support.get(support or STANDING, 1)
    if overruled and not support_in(exact.facts(Wish.AVOID)) and not exact.poses(Wish.AVOID):
        details = {best: by_support[best]} | {fact: chance for fact, chance in details.items() if not fact.is_support}
    return Choice(mentions, details, by_support)


def likely(odds: Array, columns: Columns, bar: float, avoided: list[int] | None = None) -> Chances:
    """The best value of each slot whose probability of being filled passes the bar."""
    totals = np.add.reduceat(odds, columns.slots[:-1])
    allowed = odds.copy()
    allowed[avoided or []] = 0
    found = {}
    for slot in np.flatnonzero(totals / (1 + totals) > bar):
        start, end = columns.slots[slot : slot + 2]
        best = start + allowed[start:end].argmax()
        if allowed[best]:
            found[columns.facts[best]] = float(odds[best] / (1 + totals[slot]))
    return found


def _mention(number: int, scores: Scores, columns: Columns, prior: Array) -> Mention:
    chances = softmax(scores.names[number] + prior)
    name = int(chances.argmax())
    facts = columns.definition(name)
    facts = mirrored(facts) if scores.left_handed[number] > 0 else facts
    return Mention(number, columns.names[name], facts, float(chances[name]))
