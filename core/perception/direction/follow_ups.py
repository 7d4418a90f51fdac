"""A follow-up as notes, and as the words that are left for the reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...body.skeleton import SIDES
from ...notes import LARGEST, Action, Note, Notes, Unit, roles_of, spoken
from .discourse import Discourse
from .meanings import Subject, implied_by, notes_for
from .reconciling import reconciled
from .references import about_amount, about_sides, repeatable
from .routing import is_for_reader, is_worth_reading
from .syntax import Clause, clauses_of
from .tokens import Speller, terms_in, tokens_of, without_terms
from .topic import Topic

_SHORT = 12
"""Up to so many words, a text is one thought."""
_UNSEEN = '"{}" was left out: Posewright does not see the things around the character.'
_TOO_FAR = f'"{{}}" was left out: the limits are {LARGEST[Unit.METRES]} m and {LARGEST[Unit.DEGREES]} degrees.'
_UNREAD = '"{}" was left out: it was not understood as a note.'


@dataclass
class Direction:
    """What was made of a text."""

    notes: Notes = ()
    remembered: Notes = ()
    """What a further "more" or "less" is about."""
    rest: str = ""
    """The words for the reader."""
    reach: frozenset[str] | None = None
    """The roles that those words may turn; any by default."""
    named: frozenset[str] = frozenset()
    """The roles of the parts that those words name."""
    uses: list[tuple[str, Notes]] = field(default_factory=list)
    """Stretches of the text, each with the notes that it gave. One that was left out has none."""
    warnings: list[str] = field(default_factory=list)


def read_follow_up(text: str, topic: Topic, speller: Speller = str) -> Direction:
    return Reading(text, topic).of(clauses_of(tokens_of(without_terms(text), speller)))


def is_short(text: str) -> bool:
    return len(text.split()) <= _SHORT


def topic_of(prompt: str, topic: Topic) -> Topic:
    """After a whole prompt: the parts that it names come first, from the last, and "more" repeats its last clause."""
    clauses = clauses_of(tokens_of(without_terms(prompt)))
    discourse = Discourse(topic, is_short=True)
    about_parts = [clause for clause in reversed(clauses) if clause.subjects or clause.verb in ("look", "lean")]
    is_plain = clauses and not clauses[-1].has("unknown", "posture", "simile", "shape")
    return replace(
        topic,
        notes=tuple(Reading(prompt, topic).notes_of(clauses[-1])) if is_plain else (),
        subjects=(*map(discourse.parts_of, about_parts), *topic.subjects),
        spread=next((discourse.parts_of(clause) for clause in about_parts if clause.is_of_width), ()),
    )


class Reading:
    """Of one text, clause by clause."""

    def __init__(self, text: str, topic: Topic) -> None:
        self._text = text
        self._discourse = Discourse(topic, is_short(text))
        self._direction = Direction()
        self._implied: list[Note] = []
        self._lessened: Notes = ()
        self._left_over: list[tuple[str, frozenset[str]]] = []
        """Words for the reader, and the roles that they name."""

    def of(self, clauses: Sequence[Clause]) -> Direction:
        discourse = self._discourse
        for clause in clauses:
            if clause.is_past_the_limit:
                self._leave_out(self._words(*clause.span), _TOO_FAR)
            elif is_for_reader(clause, discourse):
                self._pass_on(clause)
            elif given := self.notes_of(clause):
                self._use(clause, tuple(given))
            elif is_worth_reading(clause, discourse):
                self._pass_on(clause)
            else:
                self._drop(clause)
        notes = reconciled(discourse.notes, self._implied)
        changes = tuple(note for note in notes if note.action is not Action.KEEP)
        remembered = self._lessened or changes or (() if self._left_over else discourse.topic.notes)
        return self._with_the_rest(replace(self._direction, notes=notes, remembered=remembered))

    def notes_of(self, clause: Clause) -> list[Note]:
        if clause.has("simile") or clause.is_past_the_limit:
            return []
        discourse = self._discourse
        subjects = discourse.subjects_of(clause)
        notes = list(about_sides(clause, subjects, discourse)) or self._literal(clause, subjects)
        if clause.has("keep") or ("same" in clause.states and (clause.verb in ("", "move") or not notes)):
            notes = self._keeping(clause, subjects, notes)
        elif notes:
            self._implied += [note for subject in subjects for note in implied_by(subject)]
        elif not clause.says_where and not clause.has("not") and (discourse.is_short or not discourse.said):
            notes = list(about_amount(clause, subjects, discourse))
            self._lessened = repeatable(clause, subjects, discourse) if notes and clause.has("less") else ()
        discourse.last = discourse.parts_of(clause)
        return list(dict.fromkeys(notes))

    def _literal(self, clause: Clause, subjects: list[Subject]) -> list[Note]:
        """In a long text, a turn that gives no way was most likely towards something unseen."""
        notes = [] if clause.has("not") else [note for subject in subjects for note in notes_for(subject)]
        if self._discourse.is_short or clause.has("more"):
            return notes
        if clause.verb != "point" and [thing.name for thing in clause.subjects] == ["fingers"]:
            return []
        return [n for n in notes if n.way or n.amount <= 0 or n.action not in (Action.TURN, Action.LEAN)]

    def _keeping(self, clause: Clause, subjects: list[Subject], notes: list[Note]) -> list[Note]:
        """To keep an arm up is to leave it, but to keep it straight may take straightening."""
        if not clause.has("comparative"):
            actions = (*Action,) if self._discourse.is_short else (Action.BEND, Action.LEAN)
            notes = [note for note in notes if note.is_destination and note.action in actions and note.part != "body"]
        parts = [subject.part for subject in subjects] if clause.subjects else ["body"]
        return notes or [Note(part, Action.KEEP) for part in parts]

    def _use(self, clause: Clause, notes: Notes) -> None:
        self._discourse.said.append(notes)
        start, end = clause.span
        for target in clause.targets:
            if target.thing is None and not clause.has("keep"):
                self._leave_out(self._words(target.start, target.end), _UNSEEN)
                end = target.start if target.end == end else end
        self._direction.uses.append((self._words(start, end), notes))

    def _drop(self, clause: Clause) -> None:
        has_content = clause.says_where or clause.has("unknown", "simile", "posture", "shape")
        if has_content or clause.verb not in ("", "move", "also"):
            self._leave_out(self._words(*clause.span), _UNSEEN if clause.points_at_the_unseen else _UNREAD)

    def _leave_out(self, words: str, warning: str) -> None:
        self._direction.uses.append((words, ()))
        self._direction.warnings.append(warning.format(words))

    def _pass_on(self, clause: Clause) -> None:
        """The reader sees a clause without those before it, so "it" and "the hand" have to say which."""
        discourse = self._discourse
        start, end = clause.span
        words = self._words(start, end)
        subjects = discourse.subjects_of(clause) if clause.subjects else []
        noun = next((token for token in clause.tokens if token.kind in ("pronoun", "part")), None)
        if noun and len(subjects) == 1 and not any(thing.side in SIDES for thing in clause.subjects):
            words = f"{self._text[start : noun.start]}{spoken(subjects[0].part)}{self._text[noun.end : end]}"
        self._left_over.append((words, frozenset(role for subject in subjects for role in roles_of(subject.part))))
        discourse.last = discourse.parts_of(clause) if subjects else discourse.last

    def _with_the_rest(self, direction: Direction) -> Direction:
        """A text in which nothing was a note goes to the reader as it is."""
        named = frozenset(role for _, roles in self._left_over for role in roles)
        if not direction.uses:
            return replace(direction, rest=self._text, named=named)
        terms = terms_in(self._text)
        rest = " ".join([", ".join(words for words, _ in self._left_over), *terms]).strip()
        is_limited = all(roles for _, roles in self._left_over) and not terms
        return replace(direction, rest=rest, named=named, reach=named if is_limited else None)

    def _words(self, start: int, end: int) -> str:
        return self._text[start:end].strip()
