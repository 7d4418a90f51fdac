"""Long descriptions of whole poses, limb by limb, in the phrase book's literal wordings."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from ...core.intent.facts.sets import by_slot, mirrored, support_in
from ...core.intent.facts.table import Fact, Facts
from .book import Book, Entry
from .phrasing import Phrasing, can_pair, chosen, is_sided
from .sentences import Sentence, Stretch

_CLAUSES = (3, 9)
_LINKS = (". ", ". ", ", ", ", ", " and ", ", while ", " with ", "; ")
_TRIES = 8


class Describer:
    """Its clauses are all true of one pose: a captured or a named one. Rare postures get more turns."""

    def __init__(self, book: Book, poses: Sequence[Facts]) -> None:
        by_support = defaultdict(list)
        for facts in [*poses, *(entry.facts for entry in book.poses if support_in(entry.facts))]:
            by_support[support_in(facts)].append(facts)
        self._poses = list(by_support.values())
        self._weights = [len(alike) ** 0.5 for alike in self._poses]
        self._saying: dict[Fact, list[tuple[Entry, str, Facts]]] = defaultdict(list)
        for entry in book.wordings:
            twins = mirrored(entry.facts)
            sides = {"R": entry.facts, "L": twins} | ({"B": (*entry.facts, *twins)} if entry.pairs else {})
            for side, facts in sides.items():
                for fact in facts:
                    self._saying[fact].append((entry, side, facts))

    def describe(self, random: Random) -> Sentence | None:
        if not self._poses:
            return None
        true = random.choice(random.choices(self._poses, self._weights)[0])
        unsaid = set(true)
        stretches: list[Stretch] = []
        count = random.randint(*_CLAUSES)
        for fact in sorted(random.sample(true, len(true)), key=lambda each: not each.is_support):
            if len(stretches) < 2 * count and (stretch := self._clause(fact, unsaid, random)):
                stretches += stretch, Stretch(random.choice(_LINKS))
                unsaid = {each for each in unsaid if each.slot.name not in by_slot(stretch.details)}
        sentence = Sentence(tuple(stretches[:-1]))
        return sentence if support_in(sentence.details) else None

    def _clause(self, fact: Fact, unsaid: set[Fact], random: Random) -> Stretch | None:
        options = [option for option in self._saying[fact] if unsaid.issuperset(option[2])]
        for _ in range(_TRIES * bool(options)):
            entry, side, facts = random.choice(options)
            template = chosen(random.choice(entry.says), random)
            if {"R": True, "L": is_sided(template), "B": can_pair(template)}[side]:
                words = Phrasing(random, side, explicit=True).render(template)
                return Stretch(words, details=tuple(dict.fromkeys(facts)))
        return None
