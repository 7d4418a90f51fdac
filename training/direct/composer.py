"""Prompts with known facts, put together from the phrase book."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

from ...core.errors import PosewrightError
from ...core.intent.facts.sets import by_slot, combined, mirrored, support_in
from ...core.intent.facts.table import AIRBORNE, Fact, Facts, Trait
from .book import Book, Entry
from .phrasing import Phrasing, can_pair, chosen, decorated, is_sided, joined, negated, with_lead

_PLACING = {
    "arm": ("upper_arm", "forearm", "elbow", "elbow_at", "hand"),
    "leg": ("thigh", "shin", "knee", "knee_at", "foot"),
}
_LIMB_OF = {part: limb for limb, parts in _PLACING.items() for part in parts}
_REFINING = {"palm": "arm", "wrist": "arm", "fingers": "arm", "elbow": "arm", "knee": "leg", "toes": "leg"}
_FOR_STANDING = ("thigh", "shin", "foot", "step", "height", "weight")
_FOR_UPRIGHT = ("lean", "tilt", "gaze")
_NOT_UPRIGHT = ("back", "front", "side", "plank", "all_fours", "hands", "head")
# (named poses, literal clauses): its share of the prompts.
_SHAPES = {
    (1, 0): 33,
    (0, 1): 18,
    (0, 2): 14,
    (0, 3): 9,
    (0, 4): 4,
    (1, 1): 9,
    (1, 2): 3,
    (2, 0): 5,
    (2, 1): 1,
    (0, 0): 6,
}


@dataclass(frozen=True)
class Mention:
    entry: Entry
    left_handed: bool
    facts: Facts
    clause: str


@dataclass(frozen=True)
class Prompt:
    text: str
    mentions: tuple[Mention, ...] = ()
    """The named poses. A whole-body one comes first."""
    details: Facts = ()
    sources: dict[str, str] = field(default_factory=dict)
    """The clause that fills each slot of `details`."""

    @property
    def facts(self) -> Facts:
        return combined(*(mention.facts for mention in self.mentions), self.details)


class Composer:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._poses = _Urn("named pose", book.poses, 1.15)
        self._gestures = _Urn("named pose without a support", (e for e in book.poses if not _has_support(e.facts)))
        self._wordings = _Urn("wording", book.wordings)
        self._postures = _Urn("wording of a support", (e for e in book.wordings if _has_support(e.facts)), 1.3)
        self._refinements = _Urn("wording of a palm, wrist or toes", (e for e in book.wordings if _refines(e.facts)))

    def compose(self, random: Random) -> Prompt:
        named, literal = random.choices(list(_SHAPES), list(_SHAPES.values()))[0]
        if not named and not literal:
            kind = random.choice(["no_pose"] * 10 + ["scenes", "notes"])
            return Prompt(random.choice(self._book.filler[kind]))
        draft = _Draft(random)
        steps = ["literal"] * literal
        for _ in range(named):
            steps.insert(0 if random.random() < 0.65 else random.randint(0, len(steps)), "named")
        if literal and len(steps) > 1 and random.random() < 0.5:
            steps.remove("literal")
            steps.insert(0 if random.random() < 0.8 else len(steps), "posture")
        for step in steps:
            urn = {"literal": self._wordings, "posture": self._postures, "named": self._poses}[step]
            if step == "named" and draft.named:
                urn = self._gestures
            any(draft.add(urn.draw(random)) for _ in range(12))
            if step == "literal" and draft.limb and random.random() < 0.12:
                any(draft.refine(self._refinements.draw(random)) for _ in range(4))
        if random.random() < 0.05:
            denied = random.choice([self._postures, self._wordings, self._poses]).draw(random)
            if not set(denied.facts) & set(draft.facts):
                text = negated(Phrasing(random).render(_said(denied, random)), random)
                draft.clauses.insert(random.choice([0, len(draft.clauses), len(draft.clauses)]), text)
        mentions = tuple(sorted(draft.named, key=lambda mention: not _has_support(mention.facts)))
        text = decorated(joined(draft.clauses, random), self._book.filler, random)
        return Prompt(text, mentions, tuple(dict.fromkeys(draft.details)), draft.sources)


class _Urn:
    """Entries with more templates are drawn more often."""

    def __init__(self, kind: str, entries: Iterable[Entry], power: float = 1) -> None:
        self._entries = tuple(entries)
        self._weights = list(accumulate(len(entry.says) ** power for entry in self._entries))
        if not any(self._weights):
            raise PosewrightError(f"The phrase book has no {kind} to compose prompts from.")

    def draw(self, random: Random) -> Entry:
        return random.choices(self._entries, cum_weights=self._weights)[0]


class _Draft:
    """The clauses so far. A new one must not contradict them, and may refer to the limb of the last."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.clauses: list[str] = []
        self.named: list[Mention] = []
        self.details: list[Fact] = []
        self.sources: dict[str, str] = {}
        self.limb: tuple[str, str] | None = None
        """The last clause's kind of limb and its side: L, R or B for both."""

    @property
    def facts(self) -> list[Fact]:
        return [*self.details, *(fact for mention in self.named for fact in mention.facts)]

    def add(self, entry: Entry) -> bool:
        random = self.random
        template = _said(entry, random)
        if entry.name and not is_sided(template) and (lead := _lead(entry)) and random.random() < 0.3:
            template = with_lead(template, lead, random)
        side = "R"
        if is_sided(template):
            side = random.choice("RRRLLLBBB" if entry.pairs and can_pair(template) else "RRRRLLL")
        elif entry.name and _limbs(entry.facts) == {"arm.R"} and _limbs(self.facts) & {"arm.L", "arm.R"} == {"arm.R"}:
            side = "L"  # a gesture takes the free hand
        facts = _on_side(entry.facts, side)
        if not self._admits(entry, facts):
            return False
        limbs = _limbs(facts)
        kind = next(iter(limbs)).partition(".")[0] if len(limbs) == 1 else ""
        follows = self.limb == (kind, "L" if side == "R" else "R")
        self.clauses.append(Phrasing(random, side, follows).render(template))
        self.limb = (kind, side) if kind else ("arm", "B") if limbs == {"arm.L", "arm.R"} else None
        if entry.name:
            self.named.append(Mention(entry, side == "L", facts, self.clauses[-1]))
        else:
            self._spell_out(facts)
        return True

    def refine(self, entry: Entry) -> bool:
        """Add a clause such as "palm up" about the limb of the last one."""
        assert self.limb
        kind, side = self.limb
        template = _said(entry, self.random)
        facts = _on_side(entry.facts, side)
        fits = _refines(facts) == kind and can_pair(template) and (entry.pairs or side != "B")
        settled = {fact.slot.name for fact in self.facts}
        settled |= {slot.replace("hand.", "elbow.") for slot in settled}  # the hand's place decides the elbow's bend
        if not fits or not settled.isdisjoint(by_slot(facts)):
            return False
        self.clauses.append(Phrasing(self.random, side, bare=True).render(template))
        self._spell_out(facts)
        return True

    def _spell_out(self, facts: Facts) -> None:
        self.details += facts
        self.sources |= dict.fromkeys(by_slot(facts), self.clauses[-1])

    def _admits(self, entry: Entry, facts: Facts) -> bool:
        """Literal clauses and gestures need parts of their own, but they may take them from a whole-body pose."""
        if not (_fits_posture(self.facts, facts) and _fits_posture(facts, self.details)):
            return False
        if entry.name and _has_support(facts):
            return not _has_support(self.facts)
        taken = [*self.details, *(fact for m in self.named if not _has_support(m.facts) for fact in m.facts)]
        if _has_support(facts) and _has_support(self.facts) and self.random.random() < 0.8:
            return False
        strict = self.details if self.named and not entry.name else taken
        clashing = {fact.slot.name for fact in set(facts) - set(strict)} & set(by_slot(strict))
        return not clashing and not _limbs(facts) & _limbs(taken)


def _said(entry: Entry, random: Random) -> str:
    return chosen(random.choice(entry.says), random)


def _fits_posture(posture: Sequence[Fact], facts: Sequence[Fact]) -> bool:
    """Directions are in the scene, so what is written for someone standing may mean something else off their feet."""
    supports = [
        each for each in posture if each.is_support and Trait.ON_FEET not in each.traits and each is not AIRBORNE
    ]
    if not supports or _has_support(facts):
        return True
    barred = _FOR_STANDING + (_FOR_UPRIGHT if supports[0].value in _NOT_UPRIGHT else ())
    return not any(fact.slot.part in barred for fact in facts)


def _on_side(facts: Facts, side: str) -> Facts:
    if side != "B":
        return facts if side == "R" else mirrored(facts)
    return (*facts, *(fact for fact in mirrored(facts) if fact.slot.name not in by_slot(facts)))


def _has_support(facts: Sequence[Fact]) -> bool:
    return support_in(facts) is not None


def _limbs(facts: Sequence[Fact]) -> set[str]:
    """The limbs that the facts place, such as `arm.L`."""
    limbs = set()
    for fact in facts:
        part = fact.slot.part
        if part == "hands":
            limbs |= {"arm.L", "arm.R"}
        elif part in _LIMB_OF and fact.value != "planted":
            limbs.add(f"{_LIMB_OF[part]}.{fact.slot.side}")
    return limbs


def _refines(facts: Facts) -> str:
    """The kind of limb, if the facts only qualify one that is already placed."""
    kinds = {_REFINING.get(fact.slot.part, "") for fact in facts}
    return kinds.pop() if len(kinds) == 1 else ""


def _lead(entry: Entry) -> str:
    return entry.lead or ("hand" if _limbs(entry.facts) == {"arm.R"} else "")
