"""Which named poses and facts a text's scores come to."""

from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array
from ..body.skeleton import SIDES
from ..intent.facts.sets import add_default_support, combined, mirrored, support_in
from ..intent.facts.table import BY_NAME, STANDING, Fact, Facts, Trait
from .exact import Exact, Wish
from .scores import Columns, Scores, softmax

DETAIL_BAR = 0.25
"""A detail's probability is split among the slots that could express it, such as `gaze` and `neck`."""
_FAINT_BAR = 0.08
"""For a text that would otherwise mean nothing."""
_OVERRIDING_BAR = 0.35
"""For a detail that takes something from a named pose."""
_MENTION_BARS = (0.3, 0.45)
_MENTION_BESIDE_DETAILS = 0.75
"""The least sum of the probabilities that a pose is named, and that it is this one."""
_POSTURE_WEIGHT = 1.0
_DETAIL_WEIGHT = 0.7
"""How much the posture of the whole text, and the details that a named pose has, count in its choice."""
_ARMS_CROSSED = BY_NAME["hands=arms_crossed"]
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
    wrong_slots: float = 0
    """How many are expected to be read wrongly."""

    @property
    def support(self) -> Fact:
        facts = combined(*(mention.facts for mention in self.mentions), self.details)
        return support_in(add_default_support(facts)) or STANDING


def choose(scores: Scores, columns: Columns, exact: Exact) -> Choice:
    odds = scores.odds.sum(0)
    avoided = [columns.of_fact[fact] for fact in exact.facts(Wish.AVOID) if fact in columns.of_fact]
    alike = columns.same_posture @ softmax(scores.postures)
    present = 1 / (1 + np.exp(-scores.present.astype(float)))

    details = likely(odds, columns, DETAIL_BAR, avoided)
    count = int(np.cumprod(present > _MENTION_BARS).sum())
    if not count and details.keys() <= {STANDING}:
        faint = likely(odds, columns, _FAINT_BAR, avoided)
        count = int(present[0] > max([_FAINT_BAR, *faint.values()]))
        details = details if count else faint

    prior = _prior(odds, alike, details, columns)
    prior[[columns.of_name(name) for name in exact.poses(Wish.AVOID)]] = -np.inf
    mentions = _mentions(scores, columns, prior, count)
    if details.keys() - {STANDING} and not exact.poses(Wish.AVOID):
        mentions = [each for each in mentions if present[each.number] + each.chance > _MENTION_BESIDE_DETAILS]
    by_support = dict(zip(columns.supports, alike.tolist(), strict=True))
    return Choice(mentions, _beside(mentions, _with_two_arms(details), exact), by_support, _wrong_slots(odds, columns))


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


def _wrong_slots(odds: Array, columns: Columns) -> float:
    totals, best = (each.reduceat(odds, columns.slots[:-1]) for each in (np.add, np.maximum))
    return float((1 - np.maximum(best, 1) / (1 + totals)).sum())


def _prior(odds: Array, postures: Array, details: Chances, columns: Columns) -> Array:
    """(names,) log-odds for each named pose, from the rest of what the text says."""
    shared = _DETAIL_WEIGHT * columns.summed_by_name(odds / (1 + odds))
    if support_in(details):  # it replaces a named pose's, and so says nothing of which that is
        return shared
    fitting = np.append(postures, postures.max())[columns.support_of_names]
    return shared + _POSTURE_WEIGHT * np.log(fitting + _NEVER)


def _mentions(scores: Scores, columns: Columns, prior: Array, count: int) -> list[Mention]:
    mentions: dict[int, Mention] = {}
    for number in range(count):
        chances = softmax(scores.names[number] + prior)
        name = int(chances.argmax())
        facts = columns.definition(name)
        facts = mirrored(facts) if scores.left_handed[number] > 0 else facts
        mentions.setdefault(name, Mention(number, columns.names[name], facts, float(chances[name])))
    return list(mentions.values())


def _with_two_arms(details: Chances) -> Chances:
    """Arms cannot be crossed while both hands rest elsewhere. The likelier of the two stays."""
    elsewhere = [fact for fact in details if Trait.HAND_RESTS in fact.traits and "other" not in fact.value]
    if _ARMS_CROSSED not in details or len(elsewhere) < len(SIDES):
        return details
    losers = elsewhere if details[_ARMS_CROSSED] > min(map(details.__getitem__, elsewhere)) else [_ARMS_CROSSED]
    return {fact: chance for fact, chance in details.items() if fact not in losers}


def _beside(mentions: list[Mention], details: Chances, exact: Exact) -> Chances:
    """Without the doubtful details that would spoil a named pose."""
    named = {fact for mention in mentions for fact in mention.facts}
    slots = {fact.slot.name for fact in named}
    wanted = {fact.slot for fact in exact.facts(Wish.AVOID)}

    def stays(fact: Fact) -> bool:
        is_harmless = fact in named or slots.isdisjoint(fact.slot.displaces)
        return is_harmless or fact.slot in wanted or details[fact] > _OVERRIDING_BAR

    return {fact: chance for fact, chance in details.items() if stays(fact)}
