"""What a whole prompt says that facts cannot hold: which way the body faces, and numbers."""

import re
from dataclasses import replace
from functools import lru_cache

from ...jobs import Generate, Inbetween, Revision
from ...notes import Action, Note, Notes, Unit
from .follow_ups import Direction, Reading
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
_ONGOING = re.compile(r"\b(turning|rotating|pivoting|spin)", re.I)
"""An action, which the reader has poses for."""
_FACING_WAYS = {"left", "right", "away", "around", "back", "forward", "profile", "three_quarters"}
_LOOSE_END = re.compile(
    r"(^|,)(\s*(,|\b(and|with|while|the|a|his|her|their)\b))*\s*(?=,|$)|\s+(and|with)( the)?\s*$", re.I
)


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
    if first.points_at_the_unseen:
        return False
    is_of_sides = any(note.action in (Action.SWAP, Action.MATCH) for note in notes[0]) and first.verb != ""
    has_no_part = not any(thing.name for thing in first.subjects) and first.verb in ("", "move", "raise", "lower")
    is_bare = has_no_part and not first.targets and not first.has("named")
    is_other = any(thing.side == "other" for thing in first.subjects) and not first.says_where
    return is_of_sides or is_bare or is_other or (first.has("comparative") and " than " not in prompt)


def has_notes(job: Generate | Revision | Inbetween) -> bool:
    if isinstance(job, Inbetween):
        return has_notes(job.first) or has_notes(job.last)
    return isinstance(job, Revision) or bool(read_prompt(job.prompt).notes)


@lru_cache(maxsize=4096)
def read_prompt(prompt: str) -> Direction:
    """Its notes are all destinations. The rest of it is the reader's."""
    direction = Direction(rest=prompt)
    if not has_tag(prompt, "number", "verb:face", "verb:turn", "way:profile", "way:three_quarters"):
        return direction
    tokens = tokens_of(without_terms(prompt))
    cuts: list[tuple[int, int, Notes]] = []
    if seat := _seat_height(prompt, tokens):
        assert seat.measure
        tokens = [token for token in tokens if not seat.start <= token.start < seat.end]
        note = Note("seat", Action.PLACE, "up", seat.measure.amount, Unit.METRES, "floor")
        cuts.append((seat.start, seat.end, (note,)))
    reading = Reading(prompt, Topic())
    for clause in clauses_of(tokens):
        notes = _settings(clause, reading.notes_of(clause), prompt)
        known = [token for token in clause.tokens if token.kind not in ("unknown", "posture")]
        if notes:
            cuts.append((min(token.start for token in known), max(token.end for token in known), notes))
        elif measured := [token for token in clause.tokens if token.kind == "number"]:
            words = prompt[measured[0].start : measured[0].end]
            direction.warnings.append(f'"{words}" was left out: it is not clear what it measures.')
    rest = prompt
    for start, end, notes in sorted(cuts, key=lambda cut: cut[0]):
        direction.uses.append((prompt[start:end], notes))
        direction.notes += notes
        if not any(start < token.start < end and token.kind in ("unknown", "posture") for token in tokens):
            rest = rest[:start] + " " * (end - start) + rest[end:]
    if cuts:
        direction.remembered = direction.notes
        direction.rest = " ".join(_LOOSE_END.sub("", rest).split()).replace(" ,", ",").strip(" ,.")
        if seat and not _SITS.search(prompt):
            direction.rest = f"sitting {direction.rest}"
        elif not tokens_of(direction.rest):
            direction.rest = _ANY_POSE
    return direction


def _seat_height(prompt: str, tokens: list[Token]) -> Token | None:
    """As in "a 75 cm stool" or "a stool 75 cm high"."""
    names = f"{_SEAT}|{_SAT_ON}" if _SITS.search(prompt) else _SEAT
    for index, token in enumerate(tokens):
        if token.measure and token.measure.unit is Unit.METRES and token.measure.amount <= _HIGHEST_SEAT:
            near = tokens[max(index - _SEAT_TOKENS, 0) : index + _SEAT_TOKENS + 1]
            seats = [n for n, each in enumerate(near) if re.fullmatch(names, each.words)]
            own = near.index(token)
            between = (near[min(n, own) + 1 : max(n, own)] for n in seats)
            if any(
                all(each.kind not in ("part", "comma", "stop") and each.value != "from" for each in gap)
                for gap in between
            ):
                is_high = index + 1 < len(tokens) and tokens[index + 1].words in ("high", "tall")
                return replace(token, end=tokens[index + 1].end) if is_high else token
    return None


def _settings(clause: Clause, notes: list[Note], prompt: str) -> Notes:
    """Those that turn the body or have a number, counted from standing straight."""
    is_measured = clause.measure or any(target.measure for target in clause.targets)
    turns = [note for note in notes if note.part == "body" and note.action is Action.TURN and note.way]
    if clause.verb == "face" and _LIES.search(prompt):
        turns = []  # of someone who lies, it says where the head is turned
    if turns and {*clause.ways} <= _FACING_WAYS and (is_measured or not _ONGOING.search(prompt[slice(*clause.span)])):
        return (replace(turns[-1], absolute=True),)
    if not is_measured:
        return ()
    measured = [note for note in notes if note.unit is not Unit.STEPS and _has_a_zero(note)]
    return tuple(note if note.is_destination else replace(note, absolute=True) for note in measured)


def _has_a_zero(note: Note) -> bool:
    """Whether its amount means something without a pose to count from."""
    if note.unit is Unit.DEGREES or note.is_destination:
        return True
    return note.action is Action.MOVE and note.name in ("foot", "leg", "heel") and note.way in ("up", "forward", "back")
