"""Notes that mean something only beside another limb or an earlier note: "the other hand", "more"."""

from collections.abc import Iterator
from dataclasses import replace
from math import copysign

from ...body.skeleton import SIDES, other_side
from ...notes import ARM_PARTS, LARGEST, OPPOSITES, SIDED_PARTS, Action, Note, Notes, Unit, limb_of, roles_of
from .discourse import Discourse
from .meanings import STEPS, Subject
from .syntax import Clause

_RETREAT = 0.5
"""The share of a note that "less" takes back."""
_UNREPEATABLE = (Action.KEEP, Action.SWAP, Action.MATCH)


def about_sides(clause: Clause, subjects: list[Subject], discourse: Discourse) -> Iterator[Note]:
    """Such as "the other hand", "like the left arm" and "same with the other leg"."""
    limbs = [subject.part for subject in subjects if subject.side]
    sides = [thing.side for thing in clause.subjects]
    if clause.verb == "match":
        models = [target.thing for target in clause.targets if target.relation == "like" and target.thing]
        if models and not clause.subjects:
            model = replace(models[0], side=models[0].side or "other")
            limbs = [other_side(part) for part in discourse.parts_for(model, clause) if "." in part]
        yield from (_of_limb(part, Action.MATCH) for part in limbs[-1:])
    elif clause.says_where or clause.has("more", "less", "keep"):
        return
    elif clause.verb == "also" and clause.subjects and (earlier := _said_last(discourse)):
        yield from filter(None, (_passed_on(note, each.part) for each in subjects for note in earlier))
    elif clause.verb == "also" or (not clause.verb and sides == ["pair"] and not discourse.said):
        idle = [part for part in limbs if not discourse.is_in_question(part)]
        yield from (_of_limb(part, Action.MATCH) for part in idle if len(idle) == 1)
    elif clause.verb in ("", "swap") and discourse.is_short and len(limbs) == 1 and _only_names_a_side(clause):
        if clause.verb or not (discourse.said or discourse.is_in_question(limbs[0])):
            yield _of_limb(limbs[0], Action.SWAP)  # "no, with the left hand"
    elif clause.verb == "swap" or ("other" in sides and clause.verb in ("", "move") and discourse.is_short):
        swapped = dict.fromkeys(f"{limb_of(part)}.R" for part in limbs if clause.subjects)
        yield from (Note(part, Action.SWAP) for part in swapped or ["body"])


def repeatable(clause: Clause, subjects: list[Subject], discourse: Discourse) -> Notes:
    """The earlier notes that a clause such as "more" is about, as relative ones."""
    if clause.has("unknown") and clause.has("less"):
        return ()  # "less tired"
    earlier = [note for note in discourse.notes or discourse.topic.notes if note.action not in _UNREPEATABLE]
    if any(thing.name not in ("", "body") for thing in clause.subjects):
        earlier = [note for note in earlier if roles_of(note.part) in (roles_of(each.part) for each in subjects)]
    return tuple(note for note in earlier if not note.is_destination) or tuple(filter(None, map(_onwards, earlier)))


def about_amount(clause: Clause, subjects: list[Subject], discourse: Discourse) -> Iterator[Note]:
    """Such as "more", "less", "another 5 cm" and "the other way"."""
    if not (clause.has("more", "less", "push", "reverse") or (clause.measure and not clause.subjects)):
        return
    earlier = repeatable(clause, subjects, discourse)
    if discourse.said and earlier:
        return  # "higher, much more" is one note
    if clause.has("reverse"):
        yield from list(map(_reversed, earlier)) or [Note("body", Action.SWAP)]
    elif earlier and not clause.has("push"):
        yield from (_again(note, clause) for note in earlier)
    elif not clause.measure:
        parts = ["body"] if clause.has("push") and not clause.subjects else [subject.part for subject in subjects]
        steps = STEPS.get(clause.size, 1) * (-1 if clause.has("less") else 1)
        yield from (Note(part, Action.PUSH, amount=steps) for part in parts)


def _of_limb(part: str, action: Action) -> Note:
    return Note(f"{limb_of(part)}.{part[-1]}", action)


def _only_names_a_side(clause: Clause) -> bool:
    is_bare = not (clause.measure or clause.size or clause.flags - {"first", "comma"})
    return is_bare and any(thing.side in SIDES and thing.name in ("", *SIDED_PARTS) for thing in clause.subjects)


def _said_last(discourse: Discourse) -> Notes:
    """The notes of the clause before, or else of the last follow-up. After that, an arm is better matched whole."""
    notes = discourse.said[-1] if discourse.said else [n for n in discourse.topic.notes if n.name not in ARM_PARTS]
    return tuple(note for note in notes if note.action not in _UNREPEATABLE)


def _passed_on(note: Note, part: str) -> Note | None:
    """The same note for the twin limb, or for another part."""
    if note.side and roles_of(other_side(note.part)) == roles_of(part):
        return replace(note.mirrored(), way=note.way)
    is_general = note.action in (Action.MOVE, Action.TURN, Action.LEAN) and note.way and note.part != part
    return replace(note, part=part) if is_general else None


def _onwards(note: Note) -> Note | None:
    """The relative note that goes on past a destination."""
    if note.action is Action.PLACE and note.way in OPPOSITES:
        return Note("hips" if note.part == "seat" else note.part, Action.MOVE, note.way)
    return Note(note.part, note.action, note.way) if note.absolute and note.amount else None


def _again(note: Note, clause: Clause) -> Note:
    """By the clause's amount, or else by the note's own."""
    size, unit = abs(note.amount), note.unit
    if clause.measure and clause.measure.suits(note.action):
        size, unit = clause.measure.amount, clause.measure.unit
    elif clause.size or unit is Unit.STEPS:
        size, unit = STEPS.get(clause.size, min(size, 1)), Unit.STEPS
    share = (-1 if clause.measure else -_RETREAT) if clause.has("less") else 1
    return replace(note, amount=share * copysign(size, note.amount), unit=unit)


def _reversed(note: Note) -> Note:
    """Back to where it began, and as far again."""
    return replace(note, amount=-copysign(min(2 * abs(note.amount), LARGEST[note.unit]), note.amount))
