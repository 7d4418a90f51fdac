"""The notes of one text as a whole. People say a thing twice, loosely and then exactly, and mean it once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...notes import OPPOSITES, Action, Note, Notes, roles_of


def reconciled(said: Sequence[Note], implied: Sequence[Note]) -> Notes:
    """A destination that is only `implied` gives way to anything more that is said of its part."""
    decided = {roles_of(note.part) for note in said if note.is_destination or note.action in (Action.BEND, Action.NEAR)}
    mentions = Counter(note.part for note in said)
    said = [note for n, note in enumerate(said) if not any(_undoes(later, note) for later in said[n + 1 :])]
    is_alone = {note: mentions[note.part] <= 1 or note.way == "in" for note in implied}
    notes = [*said, *(note for note in implied if roles_of(note.part) not in decided and is_alone[note])]
    kept = filter(None, (_beside_others(note, notes) for note in notes))
    return tuple({(note.part, note.action, note.way, note.target): note for note in kept}.values())


def _beside_others(note: Note, notes: Sequence[Note]) -> Note | None:
    """What a note means in this company, if anything."""
    of_limb = [other for other in notes if other is not note and roles_of(other.part) == roles_of(note.part)]
    if _faces_forward(note):  # "turn left to face me"
        turns = (other for other in notes if other.action is Action.TURN and other.way and not other.absolute)
        return None if any(note.part == "body" or other in of_limb for other in turns) else note
    if note.part == "torso" and note.action is Action.LEAN and note.absolute and not note.amount:
        # "Lean forward with a straight back."
        leans = any(other.action is Action.LEAN and other.way in ("forward", "down", "back") for other in of_limb)
        return replace(note, action=Action.BEND) if leans else note
    if note.name == "arm" and note.action is Action.POINT and any(map(_shapes_the_forearm, of_limb)):
        return replace(note, part=f"upper_arm.{note.side}")
    if note.target == "floor" and note.name in ("foot", "leg"):  # "heel up, foot on the floor"
        return None if any(other.name == "heel" and other.way == "up" for other in of_limb) else note
    return note


def _undoes(later: Note, note: Note) -> bool:
    """As in "take the hand that is up and bring it down"."""
    is_opposite = later.way == OPPOSITES.get(note.way) and later.amount * note.amount > 0
    return (later.part, later.action) == (note.part, note.action) and is_opposite and note.action is not Action.PLACE


def _faces_forward(note: Note) -> bool:
    if note.action is Action.POINT:
        return note.name == "head" and note.way == "forward"
    return note.action is Action.TURN and note.absolute and not note.amount


def _shapes_the_forearm(note: Note) -> bool:
    if note.action is Action.BEND:
        return note.name == "elbow" and note.amount > 0
    return (note.name in ("hand", "forearm") and note.action is Action.PLACE) or (note.name, note.action) == (
        "forearm",
        Action.POINT,
    )
