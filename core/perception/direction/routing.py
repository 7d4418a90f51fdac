"""Which clauses are the reader's: contacts, shapes of the fingers and named poses."""

from ...notes import ARM_PARTS, name_of
from .discourse import Discourse
from .syntax import Clause, Target, Thing

_OF_THE_HEAD = ("head", "face", "chin", "forehead", "neck")
_CARRIED = {"weight", "foot", "leg", "heel", "body"}
"""To put one of these on something is a note."""


def is_for_reader(clause: Clause, discourse: Discourse) -> bool:
    """Even if notes could be made of it."""
    if clause.has("keep", "not", "simile"):
        return False
    parts = discourse.parts_of(clause) if clause.subjects else ()
    names = set(map(name_of, parts))
    is_of_arms = bool(names) and names <= {*ARM_PARTS, "fingers"}
    touched = [target.thing for target in clause.targets if target.relation == "on"]
    if clause.has("shape") or (clause.verb == "cross" and is_of_arms and len(parts) > 1):
        return discourse.is_short or is_of_arms
    if not discourse.is_short:  # where the reader finds poses in stray words
        is_command = clause.has("posture") and clause.has("first") and not clause.targets
        return is_command or (is_of_arms and any(thing and thing.name != "floor" for thing in touched))
    if touched:
        is_note = names & _CARRIED or clause.verb == "lean" or (touched == [Thing("floor")] and is_of_arms)
        return not (is_note and all(touched)) or "elbow" in names
    if clause.has("comparative"):
        return clause.has("more") and clause.has("unknown") and not (clause.says_where or clause.verb)  # "more tired"
    if clause.measure:
        return clause.has("posture")
    is_gesture = clause.verb == "point" and names <= {"hand", "fingers", "arm"} and not discourse.last
    is_placed = is_of_arms and any(map(_is_a_named_place, clause.targets))
    is_strange = clause.has("unknown", "named") and not clause.size
    return (
        clause.has("posture") or is_gesture or is_placed or is_strange or "fingers" in names or clause.verb == "cross"
    )


def is_worth_reading(clause: Clause, discourse: Discourse) -> bool:
    """For a clause that gave no note."""
    if not discourse.is_short or clause.points_at_the_unseen or (clause.has("simile", "not") and discourse.said):
        return False
    return clause.has("unknown", "simile", "not") or clause.verb in ("", "point", "lean", "look")


def _is_a_named_place(target: Target) -> bool:
    """One that there is a fact for, such as behind the head or at the chin."""
    name = target.thing.name if target.thing else ""
    return (target.relation in ("back", "to") and name in _OF_THE_HEAD) or (target.relation, name) == ("back", "torso")
