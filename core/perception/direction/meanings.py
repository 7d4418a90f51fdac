"""What a clause asks of one part, as notes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...body.skeleton import SIDE_NAMES, SIDES, other_side
from ...notes import ARM_PARTS, LANDMARKS, LARGEST, LEG_PARTS, OPPOSITES, SIDED_PARTS, Action, Note, Unit
from .syntax import Clause, Target

STEPS = {"tiny": 0.35, "little": 0.6, "much": 2.2, "full": 10.0}
_COMMAND_STEPS = 1.5
"""A plain command goes further than a comparative: "raise it" against "higher"."""
_JUST = {"up": 0.04, "down": 0.04, "left": 0.05, "right": 0.05, "forward": 0.17, "back": 0.13}
"""Metres, as in "just above"."""
_AT_THE_TRUNK = 0.08
"""Metres in front, for a hand that is "at" or "by" the chest."""
_WIDTHS = {"together": 0.0, "hip_width": 0.22, "shoulder_width": 0.38}
"""Metres."""
_FACINGS = {"forward": 0, "left": 90, "right": -90, "profile": 90, "three_quarters": 45}
_FACINGS |= dict.fromkeys(("back", "away", "around"), 180)
"""Degrees to the left."""
_QUARTER_TURN = 90
_OBTUSE = 110
"""Degrees from which an angle is the one inside the joint: 170 is nearly straight."""
_CLEAR_BEND = 60
"""Degrees from which "bend it 90 degrees" means to that angle, and not by it."""

_ALIASES = {
    **dict.fromkeys(("face", "chin", "neck", "forehead"), "head"),
    **dict.fromkeys(("hip", "weight", "belly", "waist"), "hips"),
    "chest": "torso",
    "fingers": "hand",
}
_TARGET_ALIASES = {"you": "torso", "body": "torso", "hip": "hips", "weight": "hips", "fingers": "hand"}
_TURNING = ("turn", "twist", "face", "point", "look")
_OF_THE_TRUNK = ("lean", "bend", "twist", "straighten", "stand")
_SIDEWAYS = ("left", "right", "in", "out")
_JOINTS = dict.fromkeys(("arm", "upper_arm", "elbow", "forearm", "hand"), "elbow")
_JOINTS |= dict.fromkeys(("leg", "thigh", "knee", "shin", "foot"), "knee")
_PLACINGS = {"beside": "out", "to": "at"} | {way: way for way in ("level", *OPPOSITES)}


@dataclass(frozen=True)
class Subject:
    """One of the parts that a clause is about, and the clause."""

    clause: Clause
    name: str
    side: str = ""
    is_paired: bool = False
    """Whether the clause is about its twin too."""
    goal: str = "chest"
    """What it comes "closer" to."""

    @classmethod
    def of(cls, clause: Clause, part: str, is_paired: bool) -> "Subject":
        name, _, side = part.partition(".")
        name = _meant_by(name, clause, is_paired)
        return cls(clause, name, side if name in SIDED_PARTS else "", is_paired and name in SIDED_PARTS)

    @property
    def part(self) -> str:
        return f"{self.name}.{self.side}" if self.side else self.name

    @property
    def is_plain(self) -> bool:
        """Whether the clause has no comparative and no amount."""
        clause = self.clause
        return not (clause.size or clause.measure or clause.has("comparative"))

    @property
    def is_at_an_angle(self) -> bool:
        """As in "arms up at a 90 degree angle", where the number is the elbow's."""
        measure = self.clause.measure
        is_clear = measure is not None and measure.amount >= _CLEAR_BEND
        return "angle" in self.clause.flags and self.name in _JOINTS and is_clear

    def named(self, name: str) -> "Subject":
        return replace(self, name=name, side=self.side if name in SIDED_PARTS else "")

    def change(self, action: Action, way: str = "", scale: float = 1, target: str = "") -> Note:
        """A relative note, by the clause's amount."""
        clause = self.clause
        amount, unit = STEPS.get(clause.size, _COMMAND_STEPS if self.is_plain else 1), Unit.STEPS
        measure = None if self.is_at_an_angle and action is not Action.BEND else clause.measure
        if measure and measure.suits(action):
            amount, unit = measure.amount, measure.unit
        sign = -1 if clause.has("less") else 1
        is_absolute = clause.has("to") and unit is not Unit.STEPS
        most = LARGEST[unit]
        return Note(self.part, action, way, min(max(sign * scale * amount, -most), most), unit, target, is_absolute)

    def exactly(self, action: Action, degrees: float, way: str = "") -> Note:
        return Note(self.part, action, way, degrees, Unit.DEGREES, absolute=True)

    def pointing(self, way: str = "", target: str = "") -> Note:
        return Note(self.part, Action.POINT, way, target=target)

    def placed(self, way: str, target: str, metres: float | None = None) -> Note:
        if metres is None:
            return Note(self.part, Action.PLACE, way, target=target)
        return Note(self.part, Action.PLACE, way, metres, Unit.METRES, target)


def _meant_by(name: str, clause: Clause, is_paired: bool) -> str:
    """People name a part by its neighbour: "turn your shoulders", "lean your body"."""
    verb = clause.verb
    is_aside = clause.goes("left", "right")
    match name:
        case "shoulder" if is_paired + is_aside + (verb in (*_TURNING, "lean")) > 1:
            return "torso"
        case "body" | "waist" | "belly" if verb in _OF_THE_TRUNK or {"straight", "level"} & {*clause.states}:
            return "torso"
        case "hips" if verb in ("bend", "straighten"):
            return "torso"
        case "body" if verb not in (*_TURNING, "step", "swap") and not clause.has("more", "less", "push", "whole"):
            return "hips"
        case "palm" if verb in ("move", "raise", "lower") and not clause.ways:
            return "hand"
    return _ALIASES.get(name, name)


def notes_for(subject: Subject) -> list[Note]:
    notes = list(_of_verb(subject))
    for way in _ways(subject):
        notes += _of_way(subject, way)
    for state in subject.clause.states:
        notes += _of_state(subject, state)
    for target in subject.clause.targets:
        notes += _of_target(subject, target)
    return notes


def implied_by(subject: Subject) -> Iterator[Note]:
    """Where a plain command ends up at the least: "raise the arm" gives a raised arm, however low it was."""
    verb = subject.clause.verb
    for way in _ways(subject) if subject.is_plain else ():
        match subject.name, way:
            case "arm", "up":
                yield subject.placed("up", "head")
            case "hand", "up":
                yield subject.placed("up", "chest")
            case "arm", "down" if verb != "lower":
                yield subject.pointing("down")
            case "arm", "out" | "forward" if (
                verb in ("", "extend", "raise", "point") or "straight" in subject.clause.states
            ):
                yield subject.pointing(way)
            case "arm" | "hand", "across":
                yield subject.placed("in", "torso")
            case "foot" | "leg" | "heel", "down":
                yield subject.placed("at", "floor")
            case "knee", "up":
                yield subject.placed("level", "hips")
            case "body", "forward" if verb == "face":
                yield subject.named("head").pointing(way)
            case "head", "left" | "right" | "up" | "down" if verb in ("look", "turn", "face"):
                yield subject.pointing(way)


def _ways(subject: Subject) -> list[str]:
    """Without the particles that mean no direction, as in "straighten out" and "out in front"."""
    clause = subject.clause
    ways = list(clause.ways)
    for target in clause.targets:
        is_floor = target.thing and target.thing.name == "floor" and target.relation != "on" and not target.measure
        is_aside = subject.name in LEG_PARTS and (clause.ways or clause.verb in _TURNING) and target.relation != "from"
        if is_floor and not is_aside:
            ways.append("up" if target.relation in ("from", "up") else "down")
    is_ahead = "forward" in ways or any(target.relation in ("forward", "back") for target in clause.targets)
    idle = {"out"} if is_ahead else set()
    if clause.verb in ("straighten", "stand"):
        idle |= {"out", "up", "back"} if subject.name not in ARM_PARTS else {"out"}
    if clause.verb == "bend" and subject.name in LEG_PARTS:
        idle |= {"down", "forward"}
    if clause.measure and clause.measure.unit is Unit.DEGREES and subject.side and {"out", "forward"} & {*ways}:
        idle.add("up")  # "raised 45 degrees to the side"
    if "tiptoe" in clause.states:
        idle.add("up")
    if clause.verb == "squat" or (clause.verb == "lower" and "up" in ways):
        idle.add("up" if clause.verb == "lower" else "down")
    if "back" in ways and {"up", "down", "in"} & {*ways[ways.index("back") :]} and _is_idiom(clause):
        idle.add("back")
    if {"up", "down"} & {*ways} and {"forward", "back"} & {*ways} and subject.name == "head":
        idle.add("back" if "up" in ways else "forward")
    if {"left", "right"} & {*ways}:
        idle |= {"out", "in", "across", "away", "around"}
        idle |= {"forward"} if clause.verb in _TURNING or clause.has("camera") else set()
    return [way for way in dict.fromkeys(ways) if way not in idle]


def _is_idiom(clause: Clause) -> bool:
    """As "back" is in "put it back down", and is not in "back and down"."""
    return any(token.words in ("up", "down", "in") and token.after == "back" for token in clause.tokens)


def _of_verb(subject: Subject) -> Iterator[Note]:
    clause = subject.clause
    has_way = bool(_ways(subject) or clause.targets)
    is_degrees = clause.measure is not None and clause.measure.unit is Unit.DEGREES
    is_of_joint = "bent" in clause.states or any(
        target.thing and target.thing.name in ("elbow", "knee") for target in clause.targets
    )
    match clause.verb:
        case _ if subject.is_at_an_angle:
            yield _bend(subject)
        case "bend" if subject.name in _JOINTS and (subject.name not in ("hand", "foot") or is_of_joint or not has_way):
            yield _bend(subject)
        case "" | "move" if is_degrees and subject.name in ("elbow", "knee") and not _ways(subject):
            yield _bend(subject)
        case "" | "move" if is_degrees and subject.name in ("arm", "leg") and not has_way and not clause.has("more"):
            yield subject.exactly(Action.MOVE, subject.change(Action.MOVE, "up").amount, "up")
        case "extend" if subject.name in ("hand", "foot") and has_way:
            return
        case "straighten" | "extend" | "stand":
            yield from _straighten(subject)
            for side in SIDES if clause.has("of_legs") else ():
                yield from _straighten(replace(subject, name="knee", side=side))
        case "bend" if not _ways(subject) and subject.name in ("torso", "head", "wrist"):
            yield subject.change(Action.LEAN, "down" if subject.name == "wrist" else "forward")
        case "lean" if not has_way and subject.name in ("torso", "head"):
            yield subject.change(Action.LEAN)
        case "turn" | "twist" if not has_way and not subject.is_plain and not subject.side:
            yield subject.change(Action.TURN)
        case "point" if (
            not has_way and not clause.states and not clause.has("reverse") and subject.name in ("toes", "foot")
        ):
            yield subject.named("foot").change(Action.LEAN, "down")
        case "cross" if subject.side and not clause.targets and not (subject.is_paired and subject.side == "L"):
            yield subject.placed("in", other_side(subject.part))
        case "uncross" if subject.side:
            yield from _of_state(subject, "side" if subject.name in ARM_PARTS else "hip_width")
        case "squat" if is_degrees:
            yield from (_bend(replace(subject, name="knee", side=side)) for side in SIDES)
        case "squat":
            yield subject.named("hips").change(Action.MOVE, "down")
        case "spread" if not clause.goes("wider", "out") and subject.side:
            yield from _of_way(subject, "wider")


def _bend(subject: Subject) -> Note:
    clause = subject.clause
    note = subject.named(_JOINTS[subject.name]).change(Action.BEND)
    is_state = "bent" in clause.states or (note.unit is Unit.DEGREES and note.amount >= _CLEAR_BEND)
    if clause.has("angle") and note.amount > _OBTUSE:
        note = replace(note, amount=max(2 * _QUARTER_TURN - note.amount, 0))
    return replace(note, absolute=note.absolute or (is_state and not clause.has("comparative")))


def _straighten(subject: Subject) -> Iterator[Note]:
    is_whole = subject.is_plain or subject.clause.size == "full"
    if subject.name in _JOINTS:
        joint = subject.named(_JOINTS[subject.name])
        yield joint.exactly(Action.BEND, 0) if is_whole else joint.change(Action.BEND, scale=-1)
    elif subject.name == "wrist":
        yield subject.exactly(Action.BEND, 0)
    elif subject.name in ("torso", "head"):
        yield subject.exactly(Action.LEAN, 0) if is_whole else subject.change(Action.LEAN, scale=-1)


def _of_way(subject: Subject, way: str) -> Iterator[Note]:
    if way in ("wider", "closer"):
        yield from _spacing(subject, way)
    elif subject.name == "body" and subject.clause.verb in _TURNING:
        yield from _turn_of_body(subject, way)
    elif subject.side:
        way = {"across": "in", "away": "out"}.get(way, way)
        yield from _of_limb(subject, way) if way in OPPOSITES else ()
    elif way in ("away", "around") or (way == "back" and subject.clause.verb in _TURNING):
        yield subject.change(Action.TURN, scale=2)
    elif way in OPPOSITES and way not in ("in", "out"):
        yield from _of_trunk(subject, way)
    elif way in ("in", "out") and subject.name == "hips":
        side = next((thing.side for thing in subject.clause.subjects if thing.name == "hip"), "")
        outwards = SIDE_NAMES.get(side, "back")
        yield subject.change(Action.MOVE, outwards if way == "out" else OPPOSITES[outwards])
    elif way in ("in", "out") and subject.name == "torso":
        yield subject.change(Action.LEAN, "forward" if (way == "in") else "back", scale=1 if way == "in" else 0.5)
    elif way == "in" and subject.name == "head":
        yield subject.change(Action.LEAN, "down")


def _spacing(subject: Subject, way: str) -> Iterator[Note]:
    """Twins share the change."""
    clause = subject.clause
    share = 0.5 if subject.is_paired else 1
    twin = other_side(subject.part)
    if not subject.side:
        yield from _of_trunk(subject, "forward") if way == "closer" else ()
    elif clause.measure and clause.measure.unit is Unit.METRES and not clause.has("comparative"):
        yield subject.placed("apart", twin, clause.measure.amount)
    elif {*clause.states} & {*_WIDTHS}:
        return
    elif way == "wider":
        yield subject.change(Action.MOVE, "out", share if clause.measure else (1 + share) / 2)
    elif subject.is_paired or subject.name in LEG_PARTS:
        yield subject.change(Action.NEAR, scale=1 if clause.measure else 1 / share**0.5, target=twin)
    elif subject.name in ("elbow", "upper_arm", "arm"):
        yield subject.change(Action.MOVE, "in")
    else:
        yield subject.change(Action.NEAR, target=subject.goal)


def _turn_of_body(subject: Subject, way: str) -> Iterator[Note]:
    clause = subject.clause
    if way not in _FACINGS:
        return
    is_sideways = way in ("left", "right")
    if is_sideways and clause.verb == "face" and not clause.has("comparative") and not clause.size:
        yield subject.exactly(Action.TURN, clause.measure.amount if clause.measure else _QUARTER_TURN, way)
    elif is_sideways and subject.is_plain and not clause.subjects:
        yield Note("body", Action.TURN, way, _QUARTER_TURN, Unit.DEGREES)
    elif is_sideways:
        yield subject.change(Action.TURN, way)
    elif not subject.is_plain and not clause.measure and clause.size != "full":
        yield subject.change(Action.TURN, scale=-1 if way == "forward" else 1)
    elif way == "around" and clause.verb != "face":
        yield Note("body", Action.TURN, "left", 2 * _QUARTER_TURN, Unit.DEGREES)
    else:
        yield subject.exactly(Action.TURN, clause.measure.amount if clause.measure else _FACINGS[way], "left")


def _of_trunk(subject: Subject, way: str) -> Iterator[Note]:
    verb = subject.clause.verb
    is_head = subject.name == "head"
    if way in ("left", "right") and (verb in _TURNING or (is_head and verb in ("", "move", "raise", "lower"))):
        yield subject.change(Action.TURN, way)
        if verb in ("move", "raise", "lower"):
            yield subject.change(Action.LEAN, way, scale=0.5)
    elif way == "forward" and (verb in _TURNING or (is_head and "straight" in subject.clause.states)):
        if not subject.is_plain:
            yield subject.change(Action.TURN, scale=-1)
        else:
            target = "camera" if subject.clause.has("camera") else ""
            yield subject.pointing(way, target) if is_head else subject.exactly(Action.TURN, 0)
    else:
        yield subject.change(Action.MOVE if subject.name in ("hips", "body") else Action.LEAN, way)


def _of_limb(subject: Subject, way: str) -> Iterator[Note]:
    clause = subject.clause
    verb = clause.verb
    name = subject.name
    is_aimed = verb in ("point", "face") or bool(
        {"straight", "vertical"} & {*clause.states} and way != "back" and not clause.targets
    )
    is_aimed &= verb in ("point", "face") or way != "out" or name != "arm"
    if name == "palm" or (name == "hand" and (verb == "face" or (verb == "turn" and way in ("up", "down")))):
        palm = subject.named("palm")
        yield palm.pointing(way) if palm.is_plain else palm.change(Action.LEAN, way)
    elif name in ("hand", "wrist") and verb in ("turn", "twist", "lean", "bend"):
        yield subject.named("wrist").change(Action.LEAN, way)
    elif name in LEG_PARTS and way in _SIDEWAYS and (verb in _TURNING or (name == "toes" and verb != "move")):
        yield subject.change(Action.TURN, OPPOSITES[way] if name == "heel" else way)
    elif name in ("foot", "toes", "knee", "leg") and way == "forward" and verb in _TURNING:
        yield subject.named("foot").exactly(Action.TURN, 0)
    elif way in ("up", "down") and (name == "toes" or (name == "foot" and verb in (*_TURNING, "lean", "bend"))):
        yield subject.named("foot").change(Action.LEAN, way)
    elif is_aimed and subject.is_plain and (name in ("arm", "upper_arm", "forearm", "elbow") or verb == "point"):
        yield subject.pointing(way) if name in ARM_PARTS else subject.change(Action.MOVE, way)
    else:
        yield subject.change(Action.MOVE, way, scale=1.5 if "across" in clause.ways and subject.is_plain else 1)


def _of_state(subject: Subject, state: str) -> Iterator[Note]:
    name = subject.name
    match state:
        case "straight" if name in ("arm", "leg", "knee", "wrist") or not _ways(subject):
            yield from _straighten(subject) if name not in ("foot", "forearm", "upper_arm") else ()
        case "straight" if name in ("hand", "torso") and "forward" not in subject.clause.ways[name == "hand" :]:
            yield from _straighten(subject)
        case "level" if (
            name in ("arm", "upper_arm", "forearm", "thigh", "shin", "leg", "torso") and not subject.clause.targets
        ):
            yield subject.pointing("level")
        case "level" if name in ("foot", "heel"):
            yield subject.placed("at", "floor")
        case "level" if name == "head":
            yield subject.exactly(Action.LEAN, 0)
        case "level" if name in ("shoulder", "hand", "elbow") and subject.is_paired:
            yield subject.placed("level", other_side(subject.part))
        case "side" if name in ("arm", "hand"):
            yield subject.named("arm").pointing("down") if subject.is_plain else subject.change(Action.MOVE, "down")
        case "side" if name in ("elbow", "upper_arm"):
            yield subject.named("upper_arm").pointing("down")
        case "side" if name in LEG_PARTS and not subject.clause.ways:
            yield subject.change(Action.MOVE, "out")
        case "tiptoe":
            sides = (subject.side,) if name in LEG_PARTS else SIDES
            yield from (Note(f"heel.{side}", Action.MOVE, "up", _COMMAND_STEPS) for side in sides)
        case "together" | "hip_width" | "shoulder_width" if subject.side:
            yield subject.placed("apart", other_side(subject.part), _WIDTHS[state])


def _of_target(subject: Subject, target: Target) -> Iterator[Note]:
    if target.thing is None:
        return
    part = _target_part(subject, target)
    name, _, side = part.partition(".")
    relation = target.relation
    verb = subject.clause.verb
    metres = target.measure.amount if target.measure else _JUST.get(relation) if target.is_slight else None
    is_put = relation == "on" or (relation == "to" and verb == "move")
    if name == "floor":
        if target.measure:
            yield subject.placed("up", name, metres)
        elif is_put and subject.name in ("foot", "leg", "heel"):
            yield subject.placed("at", name)
        elif relation == "on" and subject.name == "toes":  # and so not the heel
            yield Note(f"heel.{subject.side}", Action.MOVE, "up", STEPS["little"])
        elif is_put and subject.name in ("hand", "arm", "palm"):
            yield subject.named("hand").placed("at", name)
    elif name in ("hand", "arm", "palm") and relation == "on" and not subject.side:
        yield Note(f"hand.{side}", Action.PLACE, "at", target="floor")  # "weight on the right hand"
    elif verb == "cross" and name in SIDED_PARTS:
        yield subject.placed("in", part)
    elif verb == "bend" and relation in ("to", "on"):
        return  # "at the waist"
    elif (subject.name, relation, name) == ("head", "forward", "torso") and verb in _TURNING:
        yield subject.pointing("forward")
    elif name == "shoulder" and subject.name == "head" and target.thing.side in SIDES:
        yield from _of_trunk(subject, SIDE_NAMES[side])
    elif verb in ("look", "point", "face") and relation in ("to", "towards") and part != subject.part:
        yield from [subject.pointing(target=part)] if subject.name in ("head", *ARM_PARTS) else ()
    elif not subject.side:
        if name in LEG_PARTS and target.thing.side in ("L", "R") and relation in ("on", "to", "towards", "up"):
            yield subject.named("hips").change(Action.MOVE, target=f"foot.{side}")
        elif relation in ("closer", "towards") and subject.name != "body":
            yield subject.change(Action.NEAR, target=part)
    elif name == "torso" and relation in ("from", "closer", "towards") and not target.measure:
        yield subject.change(Action.MOVE, "out" if relation == "from" else "in")
    elif relation == "beside" and name in ("hips", "torso") and subject.name in ("hand", "arm", "elbow"):
        yield from _of_state(subject, "side")
    elif relation in ("beside", "to") and name in ("chest", "belly") and subject.name in ("hand", "arm"):
        yield subject.placed("forward", part, _AT_THE_TRUNK)
    elif relation == "from":
        yield subject.placed("apart", part, metres) if target.measure else subject.change(Action.NEAR, "", -1, part)
    elif relation in ("closer", "towards") or (relation == "to" and subject.clause.measure and name == subject.name):
        yield subject.change(Action.NEAR, target=part)
    elif relation == "to" and {name, subject.name} <= {"foot", "leg"}:
        yield subject.placed("out", part)
    elif relation == "up" and subject.name in LEG_PARTS and name in LEG_PARTS and verb != "raise":
        yield subject.placed("in", part)  # "left leg over the right"
    elif relation in _PLACINGS:
        yield subject.placed(_PLACINGS[relation], part, metres if relation not in ("level", "to") else None)


def _target_part(subject: Subject, target: Target) -> str:
    assert target.thing is not None
    name = _TARGET_ALIASES.get(target.thing.name, target.thing.name) or subject.name
    if name in LANDMARKS or name not in SIDED_PARTS:
        return name
    if target.thing.side in ("L", "R") and f"{name}.{target.thing.side}" != subject.part:
        return f"{name}.{target.thing.side}"
    own = f"{name}.{subject.side or 'R'}"
    is_twin = name == subject.name or target.thing.side == "other" or {name, subject.name} <= {"foot", "leg"}
    return other_side(own) if is_twin else own
