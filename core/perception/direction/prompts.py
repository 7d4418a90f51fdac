"""What a whole prompt says that facts cannot hold: which way the body faces, and numbers."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from ...jobs import Generate, Inbetween, Revision
from ...notes import Action, Note, Notes, Unit
from .follow_ups import Direction, Reading, is_short
from .syntax import Clause, clauses_of
from .tokens import Token, has_tag, tokens_of, without_terms
from .topic import Topic

MARK = "+"
"""Before a prompt, it makes it a follow-up."""
_OF_NOTES = (
    "comparative",
    "other",
    "number",
    "size:little",
    "size:tiny",
    "pronoun",
    "verb:swap",
    "verb:match",
    "verb:also",
)
_ANY_TOPIC = Topic(notes=(Note("hand.R", Action.MOVE, "up"),), subjects=(("hand.R",),))
_ANY_POSE = "standing"
_SEAT = "stool|chair|seat|bench|sofa|couch"
_SAT_ON = "bed|box|crate|ledge|wall|table|desk|rock|log|step|block"
_SITS = re.compile(r"\b(sit|sat|seated|perch)", re.I)
_LIES = re.compile(r"\b(lying|lies?|laying)\b", re.I)
_SEAT_TOKENS = 3
"""How far a seat's name may be from its height."""
_HIGHEST_SEAT = 3
"""Metres."""
_HAS_TURNED = re.compile(r"\b(turned|rotated)\b", re.I)
_TURNS = re.compile(r"\bturns?\b", re.I)
"""And not "turning", which is an action that the reader has poses for."""
_FACING_WAYS = {"left", "right", "away", "around", "back", "forward", "profile", "three_quarters"}
_LOOSE_END = re.compile(
    r"(^|,)(\s*(,|\b(and|with|while|the|a|his|her|their)\b))*\s*(?=,|$)|\s+(and|with)( the)?\s*$", re.I
)


class _Stretch(NamedTuple):
    """Of a prompt, with the notes that it gives."""

    start: int
    end: int
    notes: Notes


def is_follow_up(prompt: str) -> bool:
    """Whether it is marked as one, or means nothing by itself: "a bit higher", "up 10 cm", "the other hand"."""
    if prompt.startswith(MARK):
        return True
    if not has_tag(prompt, *_OF_NOTES):
        return False
    clauses = clauses_of(tokens_of(prompt))
    reading = Reading(prompt, _ANY_TOPIC)
    notes = [reading.notes_of(clause) for clause in clauses]
    if not clauses or not all(notes) or any(clause.has("unknown", "posture") for clause in clauses):
        return False
    first = clauses[0]
    if first.points_at_the_unseen or first.has("keep"):
        return False
    if first.has("comparative"):
        return " than " not in prompt
    if any(note.action in (Action.SWAP, Action.MATCH) for note in notes[0]):
        is_other = [thing.side for thing in first.subjects] == ["other"]
        return len(clauses) == 1 and (is_other or first.verb in ("swap", "match", "also"))
    has_no_part = not any(thing.name for thing in first.subjects) and first.verb in ("", "move", "raise", "lower")
    has_an_amount = bool(first.size or first.measure) or first.verb in ("raise", "lower")
    return has_no_part and has_an_amount and not first.targets and not first.has("named") and len(first.ways) < 2


def has_notes(job: Generate | Revision | Inbetween) -> bool:
    if isinstance(job, Inbetween):
        return has_notes(job.first) or has_notes(job.last)
    return isinstance(job, Revision) or bool(read_prompt(job.prompt).notes)


@lru_cache(maxsize=4096)
def read_prompt(prompt: str) -> Direction:
    """Its notes are all destinations. The rest of it is the reader's."""
    if not has_tag(prompt, "number", "verb:face", "verb:turn"):
        return Direction(rest=prompt)
    tokens = tokens_of(without_terms(prompt))
    stretches: list[_Stretch] = []
    warnings = []
    if seat := _seat(prompt, tokens):
        tokens = [token for token in tokens if not seat.start <= token.start < seat.end]
        stretches.append(seat)
    reading = Reading(prompt, Topic())
    for clause in clauses_of(tokens):
        if stretch := _setting(clause, reading.notes_of(clause), prompt):
            stretches.append(stretch)
        elif number := next((token for token in clause.tokens if token.kind == "number"), None):
            warnings.append(f'"{prompt[number.start : number.end]}" was left out: it is not clear what it measures.')
    if not stretches:
        return Direction(rest=prompt, warnings=warnings)
    rest = _without(prompt, stretches)
    if seat and not _SITS.search(prompt):
        rest = f"sitting {rest}"
    stretches.sort(key=lambda stretch: stretch.start)
    notes = tuple(note for stretch in stretches for note in stretch.notes)
    uses = [(prompt[stretch.start : stretch.end], stretch.notes) for stretch in stretches]
    return Direction(notes, notes, rest if tokens_of(rest) else _ANY_POSE, uses=uses, warnings=warnings)


def _without(prompt: str, stretches: list[_Stretch]) -> str:
    """A long prompt keeps its numbers, lest its sentences break."""
    for start, end, notes in stretches:
        if is_short(prompt) or notes[0].part in ("body", "seat"):
            prompt = prompt[:start] + " " * (end - start) + prompt[end:]
    return " ".join(_LOOSE_END.sub("", prompt).split()).replace(" ,", ",").strip(" ,.").removeprefix("and ")


def _seat(prompt: str, tokens: list[Token]) -> _Stretch | None:
    """As in "a 75 cm stool" or "a stool 75 cm high"."""
    names = f"{_SEAT}|{_SAT_ON}" if _SITS.search(prompt) else _SEAT
    for index, token in enumerate(tokens):
        if not (token.measure and token.measure.unit is Unit.METRES and token.measure.amount <= _HIGHEST_SEAT):
            continue
        after = list(takewhile(_may_describe_a_seat, tokens[index + 1 :][:_SEAT_TOKENS]))
        before = takewhile(_may_describe_a_seat, tokens[:index][::-1][:_SEAT_TOKENS])
        is_distance = tokens[index + 1 :][:1] and not after and tokens[index + 1].kind not in ("comma", "stop")
        if not is_distance and any(re.fullmatch(names, each.words) for each in (*before, *after)):
            end = after[0].end if after and after[0].words in ("high", "tall") else token.end
            note = Note("seat", Action.PLACE, "up", token.measure.amount, Unit.METRES, "floor")
            return _Stretch(token.start, end, (note,))
    return None


def _may_describe_a_seat(token: Token) -> bool:
    return token.kind in ("unknown", "is", "of", "height") or token.words in ("high", "tall", "step")


def _setting(clause: Clause, notes: list[Note], prompt: str) -> _Stretch | None:
    """Its turn of the body or its numbers, counted from standing straight, if every word of them is known."""
    tokens = sorted(clause.tokens, key=lambda token: token.start)
    onwards = list(dropwhile(lambda token: not _is_known(token), tokens))
    known = list(takewhile(_is_known, onwards))
    is_complete = clause.verb == "face" and any(token.kind == "way" for token in known)  # "facing left waving"
    if not known or (known != onwards and not is_complete):
        return None
    settings = [note for note in notes if note.part == "body" and note.action is Action.TURN and note.way][-1:]
    if not settings or not _is_a_facing(clause, prompt):
        names_a_part = any(thing.name for thing in clause.subjects) or clause.verb in ("lean", "squat", "look")
        has_a_number = any(token.measure for token in known)
        settings = list(filter(_has_a_zero, notes)) if names_a_part and has_a_number else []
    absolute = tuple(note if note.is_destination else replace(note, absolute=True) for note in settings)
    return _Stretch(known[0].start, known[-1].end, absolute) if absolute else None


def _is_known(token: Token) -> bool:
    return token.kind not in ("unknown", "posture")


def _is_a_facing(clause: Clause, prompt: str) -> bool:
    """Of someone who lies, it is the head that faces. In a long prompt, a turn is one step of an action."""
    if clause.targets or not {*clause.ways} <= _FACING_WAYS:
        return False
    if clause.verb == "face":
        return not _LIES.search(prompt)
    words = prompt[slice(*clause.span)]
    return bool(clause.measure or _HAS_TURNED.search(words) or (is_short(prompt) and _TURNS.search(words)))


def _has_a_zero(note: Note) -> bool:
    """Whether it has a number that means something without a pose to count from."""
    if note.unit is Unit.STEPS or note.part == "body" or (note.action, note.way) == (Action.MOVE, "down"):
        return False
    if note.is_destination:
        return True
    if note.unit is Unit.DEGREES:
        return note.action is Action.BEND or bool(note.way)
    return note.action is Action.MOVE and note.name in ("foot", "leg", "heel") and note.way in ("up", "forward", "back")
