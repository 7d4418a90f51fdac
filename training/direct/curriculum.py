"""The texts that the reader learns from: composed prompts, and written sentences in many variations."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ...core.intent.facts.sets import support_in
from ...core.intent.facts.table import Facts
from .book import Book
from .composer import Composer, Prompt
from .describer import Describer
from .sentences import Sentence, Stretch

_WRITTEN = 0.45
_DESCRIBED = 0.05
"""Shares of the texts; the rest are composed."""
_EXCHANGED = 0.15
"""The chance that a stretch gives way to another wording of its label."""
_BARE = 0.6
"""The chance that a composed prompt loses the filler around it, which costs time and teaches little."""
_SHORTENED = 0.25
_DISTRACTED = 0.04
_REFERS_BACK = re.compile(r"\b(other|opposite|same|free|it|them|they|that|those|front|back|rear|top|bottom)\b")


class Curriculum:
    def __init__(self, book: Book, written: Sequence[Sentence], measured: Sequence[Facts] = ()) -> None:
        """`measured` has all that is true of some real poses."""
        self._composer = Composer(book)
        self._describer = Describer(book, measured)
        self._written = written
        self._idle = [sentence for sentence in written if not sentence.facts]
        self._wordings: dict[object, list[str]] = defaultdict(list)
        for sentence in [*written, *(each.mirrored() for each in written if each.can_be_mirrored)]:
            for stretch in filter(_stands_alone, sentence.stretches):
                self._wordings[_meaning(stretch, sentence)].append(stretch.words)

    def draw(self, random: Random) -> Sentence:
        chance = random.random()
        if chance < _WRITTEN and self._written:
            return self._varied(random.choice(self._written), random)
        if chance > 1 - _DESCRIBED and (described := self._describer.describe(random)):
            return described
        composed = as_sentence(self._composer.compose(random))
        return _bare(composed) if random.random() < _BARE else composed

    def _varied(self, sentence: Sentence, random: Random) -> Sentence:
        if sentence.can_be_mirrored and random.random() < 0.5:
            sentence = sentence.mirrored()
        stretches = [self._reworded(stretch, sentence, random) for stretch in sentence.stretches]
        if random.random() < _SHORTENED:
            stretches = _shortened(stretches, random)
        if self._idle and random.random() < _DISTRACTED:
            idle = list(random.choice(self._idle).stretches)
            first, second = random.sample([idle, stretches], 2)
            stretches = [*first, Stretch(" "), *second]
        return Sentence(tuple(stretches))

    def _reworded(self, stretch: Stretch, sentence: Sentence, random: Random) -> Stretch:
        if _stands_alone(stretch) and random.random() < _EXCHANGED:
            return replace(stretch, words=random.choice(self._wordings[_meaning(stretch, sentence)]))
        return stretch


def as_sentence(prompt: Prompt) -> Sentence:
    """A clause that a slip has changed cannot be found, so its label goes to the whole."""
    labelled = [Stretch(mention.clause, mention.entry, mention.left_handed) for mention in prompt.mentions]
    for clause in dict.fromkeys(prompt.sources.values()):
        details = tuple(fact for fact in prompt.details if prompt.sources[fact.slot.name] == clause)
        labelled.append(Stretch(clause, details=details))
    stretches = [Stretch(prompt.text)]
    for stretch in sorted(labelled, key=lambda each: -len(each.words)):
        pattern = rf"(?<!\w){re.escape(stretch.words)}(?!\w)"
        for place, rest in enumerate(stretches):
            if not rest.says_something and (found := re.search(pattern, rest.words)):
                before, after = Stretch(rest.words[: found.start()]), Stretch(rest.words[found.end() :])
                stretches[place : place + 1] = before, stretch, after
                break
        else:
            stretches.append(replace(stretch, words=""))
    return Sentence(tuple(stretch for stretch in stretches if stretch.words or stretch.says_something))


def _bare(sentence: Sentence) -> Sentence:
    stretches = sentence.stretches
    used = [place for place, stretch in enumerate(stretches) if stretch.says_something]
    is_located = used and all(stretch.words for stretch in stretches)
    return Sentence(stretches[used[0] : used[-1] + 1]) if is_located else sentence


def _stands_alone(stretch: Stretch) -> bool:
    return bool(stretch.words) and stretch.says_something and not _REFERS_BACK.search(stretch.words.lower())


def _meaning(stretch: Stretch, sentence: Sentence) -> object:
    """Directions are in the scene, so the same words mean other facts in another posture."""
    support = support_in(sentence.facts)
    return (
        stretch.pose and stretch.pose.name,
        stretch.left_handed,
        frozenset(stretch.details),
        support and support.value,
    )


def _shortened(stretches: list[Stretch], random: Random) -> list[Stretch]:
    """Without its end. What is left never depends on that, unless the whole has a label or its moment comes later."""
    used = [place for place, stretch in enumerate(stretches) if stretch.says_something]
    if not used or not stretches[-1].words:
        return stretches
    needed = [place for place in used if stretches[place].pose or support_in(stretches[place].details)]
    return stretches[: random.choice([place for place in used if place >= max(needed, default=0)]) + 1]
