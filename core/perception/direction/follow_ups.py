"""A follow-up as notes, and as the words that are left for the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import copysign

from ...body.skeleton import SIDES, other_side
from ...notes import ARM_PARTS, LARGEST, LEG_PARTS, OPPOSITES, SIDED_PARTS, Action, Note, Notes, Unit, roles_of, spoken
from .meanings import STEPS, Subject, implied_by, notes_for
from .reconciling import reconciled
from .syntax import Clause, Target, Thing, clauses_of
from .tokens import Speller, terms_in, tokens_of, without_terms
from .topic import Parts, Topic

_SHORT = 12
"""Up to so many words, a text is one thought, and the reader may make what it can of any clause."""
_RETREAT = 0.5
""""Less" takes back this share of a note."""
_OWN_SUBJECTS = {"look": "head", "lean": "torso", "twist": "torso", "stand": "torso", "squat": "hips", "step": "body"}
_OWN_SUBJECTS |= {"turn": "body", "face": "body"}
"""Of a verb that is given none."""
_SUITED = {
    "turn": ("head", "palm", "torso", "hips"),
    "face": ("head", "palm"),
    "lean": ("head",),
    "twist": ("hips", *SIDED_PARTS),
}
"""The parts for which such a verb goes on about the subject before it."""
_ENDS = {"arm": "hand", "leg": "foot"}
_OF_THE_HEAD = ("head", "face", "chin", "forehead", "neck")
_UNSEEN = '"{}" was left out: Posewright does not see the things around the character.'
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
    direction = Reading(text, topic).of(clauses_of(tokens_of(without_terms(text), speller)))
    if direction.uses and (terms := terms_in(text)):
        direction.rest = " ".join([direction.rest, *terms]).strip()
        direction.reach = None
    return direction


def topic_of(prompt: str, topic: Topic) -> Topic:
    """After a whole prompt: the parts that it names come first, from the last, and "more" repeats its last clause."""
    clauses = clauses_of(tokens_of(without_terms(prompt)))
    reading = Reading(prompt, topic)
    about_parts = [clause for clause in clauses if clause.subjects or clause.verb in ("look", "lean")]
    named = list(map(reading.parts_of, about_parts))
    notes: list[Note] = []
    if clauses and not clauses[-1].flags & {"unknown", "posture", "simile", "shape"}:
        notes = reading.notes_of(clauses[-1])
    spread = [parts for clause, parts in zip(about_parts, named, strict=True) if _is_of_width(clause)]
    return replace(
        topic,
        notes=tuple(notes),
        spread=spread[-1] if spread else (),
        subjects=(*filter(None, reversed(named)), *topic.subjects),
    )


class Reading:
    """Of one text, clause by clause."""

    def __init__(self, text: str, topic: Topic) -> None:
        self._text = text
        self._topic = topic
        self._is_short = len(text.split()) <= _SHORT
        self._last: Parts = ()
        """The subject of the clause before."""
        self._notes: list[Note] = []
        self._implied: list[Note] = []
        self._lessened: Notes = ()
        self._direction = Direction()

    def of(self, clauses: Sequence[Clause]) -> Direction:
        left_over: list[tuple[Clause, Parts]] = []
        for clause in clauses:
            is_for_reader = self._is_for_reader(clause)
            notes = [] if is_for_reader else self.notes_of(clause)
            if notes:
                self._use(clause, notes)
            elif is_for_reader or self._may_be_read(clause):
                self._last = self.parts_of(clause) if clause.subjects else self._last
                left_over.append((clause, self.parts_of(clause) if clause.subjects else ()))
            else:
                self._drop(clause)
        direction = self._direction
        direction.notes = reconciled(self._notes, self._implied)
        changes = tuple(note for note in direction.notes if note.action is not Action.KEEP)
        direction.remembered = self._lessened or changes or (() if left_over else self._topic.notes)
        direction.named = frozenset(role for _, parts in left_over for part in parts for role in _roles(part))
        if not direction.uses:
            direction.rest = self._text
        elif left_over:
            direction.rest = ", ".join(self._spelled_out(clause, parts) for clause, parts in left_over)
            direction.reach = direction.named if all(parts for _, parts in left_over) else None
        return direction

    def notes_of(self, clause: Clause) -> list[Note]:
        if "simile" in clause.flags:
            return []
        parts = self.parts_of(clause)
        clause.targets = list(map(self._with_side, clause.targets))
        subjects = [self._with_goal(Subject.of(clause, part, other_side(part) in parts)) for part in parts]
        notes = list(self._about_sides(clause, subjects))
        if not notes and "not" not in clause.flags:
            notes = [note for subject in subjects for note in notes_for(subject)]
        if not self._is_short and "more" not in clause.flags:
            notes = [note for note in notes if not _is_guess(note)]
        if "keep" in clause.flags or ("same" in clause.states and (clause.verb in ("", "move") or not notes)):
            notes = self._keeping(clause, subjects, notes)
        elif notes:
            self._implied += [note for subject in subjects for note in implied_by(subject)]
        elif not clause.says_where and "not" not in clause.flags and (self._is_short or not self._notes):
            notes = list(self._about_amount(clause, subjects))
        self._last = parts
        return list(dict.fromkeys(notes))

    def _with_side(self, target: Target) -> Target:
        """For "the back foot"."""
        if not target.thing or target.thing.side not in ("front", "rear", "active"):
            return target
        side = self._topic.side(target.thing.side, "leg" if target.thing.name in LEG_PARTS else "arm")
        return replace(target, thing=replace(target.thing, side=side))

    def _with_goal(self, subject: Subject) -> Subject:
        notes = (note for note in reversed(self._topic.notes) if roles_of(note.part) == roles_of(subject.part))
        return replace(subject, goal=next((note.target for note in notes if note.target), subject.goal))

    def parts_of(self, clause: Clause) -> Parts:
        parts: list[str] = []
        side = ""
        for thing in clause.subjects:
            side = thing.side or (side if side in SIDES else "")  # "the left hand and arm"
            parts += self._parts(replace(thing, side=side) if thing.name else thing, clause)
        return tuple(dict.fromkeys(parts)) or self._unspoken(clause)

    def _parts(self, thing: Thing, clause: Clause) -> Parts:
        name = thing.name
        if not name and not thing.side:
            return self._last or self._likeliest(clause)
        if not name:  # "the other one", "both"
            known = (part.partition(".")[0] for parts in (self._last, *self._topic.subjects) for part in parts)
            name = next((each for each in known if each in SIDED_PARTS), "arm")
        if name not in (*SIDED_PARTS, "fingers"):
            return (name,)
        limb = "leg" if name in LEG_PARTS else "arm"
        if thing.side in SIDES:
            sides = [thing.side]
        elif thing.side in ("front", "rear", "active"):
            sides = [self._topic.side(thing.side, limb)]
        elif thing.side == "pair" or (not thing.side and name in ("toes", "fingers")):
            sides = self._sides_spoken_of(limb) if name in ("toes", "fingers") else []
        else:
            sides = self._sides_spoken_of(limb)
            sides = sides if len(sides) == 1 or (self._last and not thing.side) else []
            sides = sides or [self._topic.side("active", limb)]
        parts = tuple(f"{name}.{side}" for side in sides or SIDES)
        return tuple(map(other_side, parts)) if thing.side == "other" else parts

    def _sides_spoken_of(self, limb: str) -> list[str]:
        names = LEG_PARTS if limb == "leg" else ARM_PARTS
        for parts in (self._last, *self._topic.subjects[:1]):
            if sides := sorted({part[-1] for part in parts if part.partition(".")[0] in names}):
                return sides
        return []

    def _unspoken(self, clause: Clause) -> Parts:
        verb = clause.verb
        joints = [t.thing for t in clause.targets if t.thing and verb == "bend" and t.relation in ("to", "on")]
        if joints and joints[0].name in ("elbow", "knee"):
            return self._parts(replace(joints[0], side=joints[0].side or ("" if self._last else "pair")), clause)
        if joints or (
            verb == "bend" and {"forward", "back", "down", "left", "right"} & {*clause.ways} and not self._last
        ):
            return ("torso",)
        if verb in _OWN_SUBJECTS:
            before = self._last if clause.flags.isdisjoint({"first", "comma"}) else ()
            if not self._last and "comparative" in clause.flags and not clause.ways:
                before = tuple(part for parts in self._topic.subjects[:1] for part in parts if "." not in part)
            goes_on = before and all(part.partition(".")[0] in _SUITED.get(verb, ()) for part in before)
            return before if goes_on else (_OWN_SUBJECTS[verb],)
        if limb := next((limb for limb in _ENDS if f"of_{limb}" in clause.flags), None):
            return (f"{_ENDS[limb]}.{self._topic.side('active', limb)}",)
        if {"profile", "three_quarters", "around"} & {*clause.ways}:
            clause.verb = verb or "face"
            return ("body",)
        return self._last or self._likeliest(clause)

    def _likeliest(self, clause: Clause) -> Parts:
        """The first of the topic's subjects that the clause can be about."""
        if self._topic.spread and _is_of_width(clause):
            return self._topic.spread
        for parts in self._topic.subjects:
            names = {part.partition(".")[0] for part in parts}
            is_stance = names <= {*LEG_PARTS} - {"heel", "toes"} and len(parts) > 1
            is_limb = names <= {*SIDED_PARTS}
            if is_stance and {"up", "down"} & {*clause.ways}:
                if not names & {"foot"}:
                    return ("hips",)
            elif is_limb or not _is_of_width(clause):
                return parts
        return ("foot.L", "foot.R") if _is_of_width(clause) else ("body",)

    def _about_sides(self, clause: Clause, subjects: list[Subject]) -> Iterator[Note]:
        """Such as "the other hand", "like the left arm" and "same with the other leg"."""
        is_other = any(thing.side == "other" for thing in clause.subjects)
        if clause.verb == "match":
            models = [target.thing for target in clause.targets if target.relation == "like" and target.thing]
            parts = [subject.part for subject in subjects if subject.side]
            if models and not clause.subjects:
                model = models[0] if models[0].side else replace(models[0], side="other")
                parts = list(map(other_side, self._parts(model, clause)))
            yield from (Note(_limb(part), Action.MATCH) for part in parts[-1:] if "." in part)
        elif clause.says_where or clause.flags & {"more", "less", "keep"}:
            return
        elif clause.verb == "also" and clause.subjects and (earlier := self._said_last()):
            for subject in subjects:
                yield from (_passed_on(note, subject.part) for note in earlier if note.part != subject.part)
        elif clause.verb == "also" or (clause.verb == "" and [thing.side for thing in clause.subjects] == ["pair"]):
            idle = [subject.part for subject in subjects if subject.side and subject.part not in self._spoken()]
            if len(idle) == 1 and (clause.verb or not self._notes):
                yield Note(_limb(idle[0]), Action.MATCH)
        elif clause.verb in ("", "swap") and self._is_short and len(subjects) == 1 and self._names_a_side(clause):
            if clause.verb or (subjects[0].part not in self._spoken() and not self._notes):
                yield Note(_limb(subjects[0].part), Action.SWAP)  # "no, with the left hand"
        elif clause.verb == "swap" or (is_other and clause.verb in ("", "move") and self._is_short):
            limbs = dict.fromkeys(_limb(subject.part)[:-1] + "R" if subject.side else "body" for subject in subjects)
            yield from (Note(limb, Action.SWAP) for limb in (limbs if clause.subjects else ["body"]))

    @staticmethod
    def _names_a_side(clause: Clause) -> bool:
        """And says nothing more."""
        is_bare = not (clause.measure or clause.size or clause.flags - {"first", "comma"})
        return is_bare and any(thing.side in SIDES and thing.name in ("", *SIDED_PARTS) for thing in clause.subjects)

    def _said_last(self) -> Notes:
        """The notes of the clause before, or else of the last follow-up. An arm is better matched whole."""
        given = [notes for _, notes in self._direction.uses if notes]
        notes = given[-1] if given else tuple(note for note in self._topic.notes if note.name not in ARM_PARTS)
        return tuple(note for note in notes if note.action not in (Action.KEEP, Action.SWAP, Action.MATCH))

    def _spoken(self) -> set[str]:
        """Every part of the limbs that were last spoken of."""
        limbs = {roles_of(part) for part in self._last or next(iter(self._topic.subjects), ())}
        return {f"{name}.{side}" for name in SIDED_PARTS for side in SIDES if roles_of(f"{name}.{side}") in limbs}

    def _about_amount(self, clause: Clause, subjects: list[Subject]) -> Iterator[Note]:
        """Such as "more", "less", "another 5 cm" and "the other way"."""
        if not (clause.flags & {"more", "less", "push", "reverse"} or (clause.measure and not clause.subjects)):
            return
        earlier = [note for note in self._notes or self._topic.notes if note.action is not Action.KEEP]
        if "unknown" in clause.flags and "less" in clause.flags:
            earlier = []  # "less tired"
        if clause.subjects and any(thing.name not in ("", "body") for thing in clause.subjects):
            earlier = [note for note in earlier if any(roles_of(note.part) == _roles(s.part) for s in subjects)]
        relative = [note for note in earlier if not note.is_destination] or list(filter(None, map(_onwards, earlier)))
        relative = [note for note in relative if note.action not in (Action.SWAP, Action.MATCH)]
        if self._notes and relative:
            return  # "higher, much more" is one note
        if "reverse" in clause.flags:
            yield from [_reversed(note) for note in relative] or [Note("body", Action.SWAP)]
        elif relative and "push" not in clause.flags:
            self._lessened = tuple(relative) if "less" in clause.flags else ()
            yield from (_again(note, clause) for note in relative)
        elif not clause.measure:
            whole = "push" in clause.flags and not clause.subjects
            parts = ["body"] if whole else [subject.part for subject in subjects]
            steps = STEPS.get(clause.size, 1) * (-1 if "less" in clause.flags else 1)
            yield from (Note(part, Action.PUSH, amount=steps) for part in parts)

    def _keeping(self, clause: Clause, subjects: list[Subject], notes: list[Note]) -> list[Note]:
        """ "Keep it up" changes nothing, and "keep it straight" only what is not."""
        if "comparative" not in clause.flags:
            shapes = (*Action,) if self._is_short else (Action.BEND, Action.LEAN)
            notes = [note for note in notes if note.is_destination and note.action in shapes and note.part != "body"]
        names = {thing.name for thing in clause.subjects}
        kept = [Note(subject.part, Action.KEEP) for subject in subjects]
        return notes or (kept if names else [Note("body", Action.KEEP)])

    def _is_for_reader(self, clause: Clause) -> bool:
        """Contacts, finger shapes and named poses are the reader's. In a long text only the plainest are."""
        if clause.flags & {"keep", "not", "simile"}:
            return False
        names = {part.partition(".")[0] for part in self.parts_of(clause)} if clause.subjects else set()
        touched = [target.thing for target in clause.targets if target.relation == "on"]
        is_of_arms = bool(names) and names <= {*ARM_PARTS, "fingers"}
        if "shape" in clause.flags or (clause.verb == "cross" and is_of_arms and self._is_of_both(clause)):
            return self._is_short or is_of_arms
        if not self._is_short:
            is_command = "posture" in clause.flags and "first" in clause.flags and not clause.targets
            return is_command or (is_of_arms and any(thing and thing.name != "floor" for thing in touched))
        if touched:
            if touched == [Thing("floor")] and names & {"hand", "palm"}:
                return False
            return not all(touched) or not (names & {"weight", "foot", "leg", "heel", "body"} or clause.verb == "lean")
        if "comparative" in clause.flags:
            return {"more", "unknown"} <= clause.flags and not (clause.says_where or clause.verb)  # "more tired"
        if is_of_arms and not clause.measure and any(map(_is_a_known_place, clause.targets)):
            return True
        is_gesture = clause.verb == "point" and names <= {"hand", "fingers", "arm"} and not self._last
        is_strange = clause.flags & {"unknown", "named"} and not (clause.measure or clause.size)
        return bool(
            "posture" in clause.flags or is_strange or is_gesture or "fingers" in names or clause.verb == "cross"
        )

    def _is_of_both(self, clause: Clause) -> bool:
        return len(self.parts_of(clause)) > 1

    def _may_be_read(self, clause: Clause) -> bool:
        """For a clause that gave no note."""
        is_unseen = any(target.thing is None for target in clause.targets)
        is_new = bool(clause.flags & {"unknown", "simile", "not"}) or clause.verb in ("", "point", "lean", "look")
        return self._is_short and is_new and not is_unseen and not (clause.flags & {"simile", "not"} and self._notes)

    def _use(self, clause: Clause, notes: list[Note]) -> None:
        self._notes += notes
        start, end = clause.span
        for target in clause.targets:
            if target.thing is None and "keep" not in clause.flags:
                self._leave_out(self._words(target.start, target.end), _UNSEEN)
                end = target.start if target.end == end else end
        self._direction.uses.append((self._words(start, end), tuple(notes)))

    def _drop(self, clause: Clause) -> None:
        is_unseen = any(target.thing is None for target in clause.targets)
        says_something = (
            clause.says_where
            or clause.flags & {"unknown", "simile", "posture", "shape"}
            or clause.verb not in ("", "move", "also")
        )
        if says_something:
            self._leave_out(self._words(*clause.span), _UNSEEN if is_unseen else _UNREAD)

    def _leave_out(self, words: str, warning: str) -> None:
        self._direction.uses.append((words, ()))
        self._direction.warnings.append(warning.format(words))

    def _spelled_out(self, clause: Clause, parts: Parts) -> str:
        """The reader sees a clause without those before it, so "it" and "the hand" have to say which."""
        start, end = clause.span
        subject = next((token for token in clause.tokens if token.kind in ("pronoun", "part")), None)
        if len(parts) != 1 or not subject or any(thing.side in SIDES for thing in clause.subjects):
            return self._words(start, end)
        return f"{self._text[start : subject.start]}{spoken(parts[0])}{self._text[subject.end : end]}"

    def _words(self, start: int, end: int) -> str:
        return self._text[start:end].strip()


def _roles(part: str) -> tuple[str, ...]:
    return roles_of(Subject.of(Clause(), part, False).part)


def _limb(part: str) -> str:
    name, _, side = part.partition(".")
    return f"{'leg' if name in LEG_PARTS else 'arm'}.{side}"


def _is_a_known_place(target: Target) -> bool:
    """One that facts have a name for, such as behind the head or at the chin."""
    name = target.thing.name if target.thing else ""
    return (target.relation in ("back", "to") and name in _OF_THE_HEAD) or (target.relation, name) == ("back", "torso")


def _is_of_width(clause: Clause) -> bool:
    return bool({"wider", "closer"} & {*clause.ways}) or "together" in clause.states or clause.verb == "spread"


def _is_guess(note: Note) -> bool:
    """A turn or a lean that does not say which way."""
    return note.action in (Action.TURN, Action.LEAN) and not note.way and note.amount > 0


def _passed_on(note: Note, part: str) -> Note:
    """The same note for the twin limb, or for another part."""
    if note.side and roles_of(other_side(note.part)) == roles_of(part):
        return replace(note.mirrored(), way=note.way)
    return replace(note, part=part)


def _onwards(note: Note) -> Note | None:
    """The relative note that goes on past a destination."""
    if note.action is Action.PLACE and note.way in OPPOSITES:
        return Note(note.part, Action.MOVE, note.way)
    if note.absolute and note.amount and note.name != "seat":
        return Note(note.part, note.action, note.way)
    return None


def _again(note: Note, clause: Clause) -> Note:
    is_less = "less" in clause.flags
    if clause.measure and (clause.measure.unit is Unit.DEGREES or note.action in (Action.MOVE, Action.NEAR)):
        note = replace(note, amount=clause.measure.amount * (1 if note.amount > 0 else -1), unit=clause.measure.unit)
    elif clause.size or note.unit is Unit.STEPS:
        steps = STEPS.get(clause.size, min(abs(note.amount), 1))
        note = replace(note, amount=steps * (1 if note.amount > 0 else -1), unit=Unit.STEPS)
    share = 1 if clause.measure or not is_less else _RETREAT
    return replace(note, amount=note.amount * share * (-1 if is_less else 1))


def _reversed(note: Note) -> Note:
    """Back to where it began, and as far again."""
    return replace(note, amount=-copysign(min(2 * abs(note.amount), LARGEST[note.unit]), note.amount))
