"""Which parts a clause is about, given what was said before it."""

from dataclasses import dataclass, field, replace

from ...body.skeleton import SIDES, other_side
from ...notes import LEG_PARTS, SIDED_PARTS, Note, Notes, limb_of, name_of, roles_of
from .meanings import Subject
from .syntax import Clause, Target, Thing
from .topic import Parts, Topic

_OWN_SUBJECTS = {
    **dict.fromkeys(("lean", "twist", "stand"), "torso"),
    **dict.fromkeys(("step", "turn", "face"), "body"),
    "look": "head",
    "squat": "hips",
}
"""Of a verb that is given none."""
_SUITED = {
    "turn": ("head", "palm", "torso", "hips"),
    "face": ("head", "palm"),
    "lean": ("head",),
    "twist": ("hips", *SIDED_PARTS),
}
"""The parts for which such a verb goes on about the subject before it."""
_ENDS = {"of_arm": "hand", "of_leg": "foot"}
_BY_POSE = ("front", "rear", "active")
"""Sides that depend on the pose."""
_DIGITS = ("toes", "fingers")
"""Plurals that one limb has."""


@dataclass
class Discourse:
    """What has been said so far in one text."""

    topic: Topic
    is_short: bool
    """Whether the text is one thought. A long one is read more warily."""
    last: Parts = ()
    """The subject of the clause before."""
    said: list[Notes] = field(default_factory=list)
    """By clause."""

    @property
    def notes(self) -> list[Note]:
        return [note for notes in self.said for note in notes]

    def subjects_of(self, clause: Clause) -> list[Subject]:
        parts = self.parts_of(clause)
        clause = replace(clause, targets=list(map(self._with_side, clause.targets)))
        return [self._with_goal(Subject.of(clause, part, other_side(part) in parts)) for part in parts]

    def parts_of(self, clause: Clause) -> Parts:
        parts: list[str] = []
        side = ""
        for thing in clause.subjects:
            side = thing.side or (side if side in SIDES else "")  # "the left hand and arm"
            parts += self.parts_for(replace(thing, side=side) if thing.name else thing, clause)
        return tuple(dict.fromkeys(parts)) or self._unspoken(clause)

    def parts_for(self, thing: Thing, clause: Clause) -> Parts:
        if not thing.name and not thing.side:
            return self.last or self._likeliest(clause)
        known = (name_of(part) for parts in (self.last, *self.topic.subjects) for part in parts)
        name = thing.name or next((each for each in known if each in SIDED_PARTS), "arm")  # "the other one"
        if name not in (*SIDED_PARTS, "fingers"):
            return (name,)
        parts = tuple(f"{name}.{side}" for side in self._sides(replace(thing, name=name)))
        return tuple(map(other_side, parts)) if thing.side == "other" else parts

    def is_in_question(self, part: str) -> bool:
        """Whether its limb is the one that was last spoken of."""
        return roles_of(part) in map(roles_of, self.last or next(iter(self.topic.subjects), ()))

    def _sides(self, thing: Thing) -> Parts:
        limb = limb_of(thing.name)
        if thing.side in SIDES:
            return (thing.side,)
        if thing.side in _BY_POSE:
            return (self.topic.side(thing.side, limb),)
        sides = self._sides_in_question(limb)
        if thing.name in _DIGITS and thing.side != "other":
            return sides or SIDES
        if thing.side == "pair":
            return SIDES
        is_clear = len(sides) == 1 or (sides and self.last and not thing.side)
        return sides if is_clear else (self.topic.side("active", limb),)

    def _sides_in_question(self, limb: str) -> Parts:
        for parts in (self.last, *self.topic.subjects[:1]):
            if sides := {part[-1] for part in parts if name_of(part) in SIDED_PARTS and limb_of(part) == limb}:
                return tuple(sorted(sides))
        return ()

    def _unspoken(self, clause: Clause) -> Parts:
        if clause.verb == "bend" and (bent := self._what_bends(clause)):
            return bent
        if any(each.relation == "on" and each.thing and each.thing.name in ("hand", "arm") for each in clause.targets):
            return ("weight",)  # "land on your right hand"
        is_vertical = clause.goes("up", "down") or any(target.thing == Thing("floor") for target in clause.targets)
        if clause.verb == "face" and is_vertical and "palm" not in map(name_of, self.last):
            return ("head",)
        if clause.verb in _OWN_SUBJECTS:
            return self._doer(clause)
        if end := next((end for flag, end in _ENDS.items() if flag in clause.flags), None):
            return self.parts_for(Thing(end), clause)
        return self.last or self._likeliest(clause)

    def _what_bends(self, clause: Clause) -> Parts:
        """In "bend at the knee" and "bend forward"."""
        joint = next((target.thing for target in clause.targets if target.relation in ("to", "on")), None)
        if joint and joint.name in ("elbow", "knee"):
            return self.parts_for(replace(joint, side=joint.side or ("" if self.last else "pair")), clause)
        is_of_trunk = joint or (clause.goes("forward", "back", "down", "left", "right") and not self.last)
        return ("torso",) if is_of_trunk else ()

    def _doer(self, clause: Clause) -> Parts:
        before = () if clause.has("first", "comma") else self.last
        if not self.last and clause.has("comparative") and not clause.ways:  # "turn more"
            before = tuple(part for parts in self.topic.subjects[:1] for part in parts if part == name_of(part))
        goes_on = before and all(name_of(part) in _SUITED.get(clause.verb, ()) for part in before)
        return before if goes_on else (_OWN_SUBJECTS[clause.verb],)

    def _likeliest(self, clause: Clause) -> Parts:
        """The first of the topic's subjects that the clause can be about."""
        if not self.is_short and not clause.has("comparative"):  # a long text that means a part names it
            return ("body",)
        if self.topic.spread and clause.is_of_width:
            return self.topic.spread
        for parts in self.topic.subjects:
            names = set(map(name_of, parts))
            is_stance = len(parts) > 1 and names <= {*LEG_PARTS} - {"heel", "toes"}
            if is_stance and clause.goes("up", "down"):
                if "foot" not in names:  # "lower", after "knees bent"
                    return ("hips",)
            elif names <= {*SIDED_PARTS} or not clause.is_of_width:
                return parts
        return ("foot.L", "foot.R") if clause.is_of_width else ("body",)

    def _with_side(self, target: Target) -> Target:
        """For "the back foot", and for "your weight on it"."""
        thing = target.thing
        if thing == Thing("") and target.relation == "on" and len(self.last) == 1:
            name, _, side = self.last[0].partition(".")
            return replace(target, thing=Thing(name, side))
        if thing and thing.side in _BY_POSE:
            return replace(target, thing=replace(thing, side=self.topic.side(thing.side, limb_of(thing.name))))
        return target

    def _with_goal(self, subject: Subject) -> Subject:
        notes = (note for note in reversed(self.topic.notes) if roles_of(note.part) == roles_of(subject.part))
        return replace(subject, goal=next((note.target for note in notes if note.target), subject.goal))
