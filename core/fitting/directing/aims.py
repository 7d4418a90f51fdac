"""The goals of a note. Lengths are metres on the canonical body, and angles degrees."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ...body.body import Body
from ...body.pose import Pose
from ...body.rotations import (
    Array,
    angle_between,
    cross,
    from_rotvec,
    inverse,
    length,
    shortest_arc,
    swing_twist,
    to_rotvec,
    unit,
)
from ...body.skeleton import FORWARD, INDEX, LEFT, UP, other_side
from ...intent.goals import ZERO, Angle, Distance, Elevation, Goal, Interval, Offset, Rest
from ...intent.places import FLOOR, UPWARDS, BoneAxis, Direction, Joint, Place, SceneAxis, Span
from ...notes import ARM_PARTS, LEG_PARTS, Action, Note, Notes, Unit, name_of
from ...solver.expressions import frames_of
from .anatomy import axis_of, bone_of, palm_or_place_of, place_of, radius_of, vector_of

_STEP_METRES = {
    **dict.fromkeys(("hand", "wrist", "palm", "forearm"), 0.15),
    **dict.fromkeys(("foot", "shin", "knee", "thigh", "elbow", "upper_arm"), 0.12),
    **dict.fromkeys(("heel", "toes"), 0.06),
    **{"arm": 0.18, "leg": 0.16, "shoulder": 0.045, "hips": 0.09, "body": 0.15},
}
_USUAL_STEP_METRES = 0.1
_STEP_DEGREES = {"body": 30, "head": 20, "torso": 18, "hips": 18, "elbow": 28, "knee": 22, "wrist": 25, "palm": 35}
_USUAL_STEP_DEGREES = 22
_LEAN_STEP_DEGREES = {"torso": 12, "head": 16}
_LARGEST_TURN = 100
"""Of a part, by steps."""

_SLACK_METRES = 0.01
_SLACK_DEGREES = 1.5
_PULL = 0.6
"""Slacks. A note pulls less hard than the floor and the body's own volume, which therefore stop it."""
_INCIDENTAL = 0.06
_ON_THE_WAY = 0.25
"""The weights of what a note only suggests, and of a way that leads to a destination."""

_GAPS = {"up": (0.12, 0.3), "down": (0.06, 0.2), "forward": (0.14, 0.26), "back": (0.07, 0.3), "out": (0.05, 0.14)}
_STRIDE = (0.2, 0.4)
_FROM_THE_TRUNK = (0.22, 0.5)
_SIDEWAYS_GAP = (0.08, 0.4)
_ACROSS = (-0.05, 0.3)
_ALIGNED = (-0.03, 0.03)
_OWN_SIDE = (0.03, 0.2)
_WITHIN_THE_WIDTH = (-0.28, 0.28)
_TOUCHING = 0.05
_LEAST_APART = {"foot": 0.11, "leg": 0.11, "knee": 0.13, "elbow": 0.12}
_HANDS_TOGETHER = 0.05
_HEIGHTS = ("shoulder", "waist", "hips", "floor", "chin", "neck")
"""To be above or below one of these is only a matter of height."""
_HANGING = np.tan(np.radians(8))
"""An arm that points down clears the hips."""
_LEAST_AIM = {
    "head": {"left": 55, "right": 55, "up": 30, "down": 35},
    "elbow": {"back": 30, "out": 45, "left": 45, "right": 45, "forward": 45, "up": 35},
}
"""These count as pointing a way once they tip so far towards it."""
_LYING = np.cos(np.radians(65))
"""Of a trunk that is tipped further, "in front" is no longer level."""
_UPRIGHT = np.sin(np.radians(4))
_TRUNK = Span("hips", "neck")
_STRAIGHT_BACK = Angle(
    BoneAxis("chest", UP), BoneAxis("hips", UP), interval=(0, 6), slack=_SLACK_DEGREES, max_pull=_PULL
)


def degrees_of(note: Note) -> float:
    if note.unit is Unit.DEGREES:
        return note.amount
    steps = _LEAN_STEP_DEGREES if note.action is Action.LEAN and note.name in _LEAN_STEP_DEGREES else _STEP_DEGREES
    return float(np.clip(note.amount * steps.get(note.name, _USUAL_STEP_DEGREES), -_LARGEST_TURN, _LARGEST_TURN))


def metres_of(note: Note, body: Body) -> float:
    """A number is in the scene's metres, and a step in proportion to the body."""
    if note.unit is Unit.METRES:
        return note.amount / body.size
    return note.amount * _STEP_METRES.get(note.name, _USUAL_STEP_METRES)


def leftwards(note: Note, turned: float) -> float:
    """1 or -1, for a turn of a part that has `turned` so far to the left."""
    return float(np.sign(vector_of(note.way, note.side) @ LEFT) if note.way else np.sign(turned)) or 1


@dataclass(frozen=True, eq=False)
class Aims:
    """For one pose, which faces forward."""

    body: Body
    pose: Pose
    """What relative goals count from."""
    original: Pose
    """Before any note. A part that earlier notes have carried the wrong way has that to make up too."""

    heading: float
    """Radians that the figure is turned from the way that it faces at rest, where the camera is taken to be."""

    def of(self, notes: Notes) -> dict[Note, list[Goal]]:
        """The turns and leans of one bone add up, and share their goals."""
        swings = {note: swing for note in notes if (swing := self._swing_of(note))}
        totals: dict[str, Array] = {}
        for role, turn in swings.values():
            totals[role] = totals.get(role, np.zeros(3)) + turn
        return {
            note: list(self._swung(note, swings[note][0], totals) if note in swings else self._goals(note))
            for note in notes
        }

    def _swing_of(self, note: Note) -> tuple[str, Array] | None:
        """The role that a note turns, and by what rotation vector in degrees."""
        if note.action is Action.TURN:
            return bone_of(note.part), self._turn(note)
        if note.action is not Action.LEAN:
            return None
        if note.name == "torso":
            return "spine", self._lean_of_trunk(note)
        return bone_of(note.part), self._lean_of_head(note) if note.name == "head" else self._lean_of_limb(note)

    def _swung(self, note: Note, role: str, totals: dict[str, Array]) -> Iterator[Goal]:
        """A trunk or a leg that turns is free to lean or swing meanwhile."""
        turn = from_rotvec(np.radians(totals[role]))
        if role == "spine":
            yield from _aimed(_TRUNK, turn @ unit(self._vector(_TRUNK)))
            if note.absolute:
                yield replace(_STRAIGHT_BACK, weight=_INCIDENTAL)
        elif role in ("chest", "hips"):
            leaning = from_rotvec(np.radians(totals.get("spine", np.zeros(3))))
            yield _square(BoneAxis(role, LEFT), leaning @ turn @ self._rotation(role) @ FORWARD)
        elif role.startswith("hand"):
            yield _angle(axis_of(note.part), SceneAxis(turn @ self._vector(axis_of(note.part))))
        elif role.startswith("thigh"):
            for each in (role, f"foot.{note.side}"):
                if each == role or each not in totals:
                    yield _square(BoneAxis(each, LEFT), unit(cross(turn @ self._rotation(each) @ LEFT, UP)))
        else:
            for vector in (FORWARD, UP):
                yield _angle(BoneAxis(role, vector), SceneAxis(turn @ self._rotation(role) @ vector))

    def _goals(self, note: Note) -> Iterator[Goal]:
        match note.action:
            case Action.MOVE:
                yield from self._swing(note) if note.unit is Unit.DEGREES else self._move(note)
            case Action.BEND if note.name == "torso":
                yield _STRAIGHT_BACK
            case Action.BEND:
                yield self._bend(note)
            case Action.NEAR:
                yield self._near(note)
            case Action.PLACE:
                yield from self._place(note)
            case Action.POINT:
                yield from self._point(note)

    def _move(self, note: Note) -> Iterator[Goal]:
        place = place_of(note.part)
        way = vector_of(note.way, note.side) if note.way else self._level_way(place, place_of(note.target))
        metres = metres_of(note, self.body)
        if note.absolute:
            yield self._from_zero(note, way, metres)
            return
        carried = (self._at(place, self.pose) - self._at(place, self.original)) @ way / self.body.size
        if carried * metres < 0 or note.unit is Unit.METRES:
            metres -= carried
        yield _offset(place, FLOOR, SceneAxis(way), (metres, metres), relative=True)

    def _level_way(self, place: Place, target: Place) -> Array:
        between = self._at(target, self.pose) - self._at(place, self.pose)
        return unit(between - (between @ UP) * UP)

    def _from_zero(self, note: Note, way: Array, metres: float) -> Goal:
        """A height counts from the floor, and a foot's place from the other foot."""
        if note.way in ("up", "down") and note.name in ("foot", "leg"):
            return _resting(bone_of(f"foot.{note.side}"), metres)
        is_height = note.way in ("up", "down")
        zero = FLOOR if is_height else place_of(other_side(note.part) if note.name in LEG_PARTS else "hips")
        return _offset(place_of(note.part), zero, UPWARDS if is_height else SceneAxis(way), (metres, metres))

    def _swing(self, note: Note) -> Iterator[Goal]:
        """A limb that is raised by so many degrees stays in its plane."""
        axis = axis_of(note.part.replace("hand", "arm").replace("foot", "leg"))
        now = self._vector(axis)
        way = vector_of(note.way, note.side)
        if note.way in ("up", "down"):
            usual = vector_of("out" if note.name in ARM_PARTS else "forward", note.side)
            level = now - (now @ UP) * UP
            outwards = unit(level) if length(level) > 2 * _HANGING else usual
            turning = np.sign(way @ UP) * cross(outwards, UP)
        else:
            turning = cross(-UP if note.absolute else now, way)
        start = (UP if note.way == "down" else -UP) if note.absolute else now
        yield _angle(axis, SceneAxis(_turned(start, turning, note.amount)))

    def _turn(self, note: Note) -> Array:
        """Heads and chests turn about the spine, and the others about the vertical."""
        role = bone_of(note.part)
        frame = self._rotation("hips") if note.name in ("head", "torso") else np.eye(3)
        about = unit(self._vector(_TRUNK)) if note.name in ("head", "torso") else UP
        turned = float(np.degrees(swing_twist(inverse(frame) @ self._rotation(role), UP)[1]))
        degrees = leftwards(note, turned) * degrees_of(note)
        if note.absolute:
            return about * (degrees - turned)
        if not note.way and note.amount < 0:
            degrees = np.clip(degrees, -abs(turned), abs(turned))
        return about * self._made_up(role, about, degrees)

    def _lean_of_trunk(self, note: Note) -> Array:
        now = unit(self._vector(_TRUNK))
        degrees = degrees_of(note)
        if note.way in ("", "up", "down"):
            about = cross(UP, now) if length(cross(UP, now)) > _UPRIGHT else LEFT
            degrees = max(-degrees if note.way == "up" else degrees, -np.degrees(angle_between(now, UP)))
        else:
            about = cross(UP if note.absolute or note.way in ("forward", "back") else now, vector_of(note.way, ""))
        if note.absolute:
            return np.degrees(to_rotvec(shortest_arc(now, _turned(UP, about, abs(degrees_of(note))))))
        return unit(about) * degrees

    def _lean_of_head(self, note: Note) -> Array:
        rotation = self._rotation("head")
        crown = rotation @ UP
        degrees = degrees_of(note)
        if note.absolute and not degrees:
            return np.degrees(to_rotvec(shortest_arc(crown, self._rotation("chest") @ UP)))
        if note.way in ("up", "down") and self._is_lying and self._rotation("chest") @ FORWARD @ UP > 0:
            about = unit(cross(crown, vector_of(note.way, "")))  # on the back, to lift it is to nod
        elif note.way:
            about = rotation @ cross(UP, vector_of({"up": "back", "down": "forward"}.get(note.way, note.way), ""))
        else:
            spine = self._rotation("chest") @ UP
            tipping = cross(spine, crown)
            about = unit(tipping) if length(tipping) > _UPRIGHT else rotation @ cross(UP, LEFT)
            degrees = max(degrees, -np.degrees(angle_between(spine, crown)))
        if note.absolute:
            return about * (degrees - np.degrees(np.arctan2(cross(UP, crown) @ about, crown @ UP)))
        return about * self._made_up("head", about, degrees)

    def _lean_of_limb(self, note: Note) -> Array:
        """A hand, a palm or a foot tips towards the way."""
        about = cross(self._vector(axis_of(note.part)), vector_of(note.way or "down", note.side))
        about = about if length(about) > _HANGING else self._rotation(bone_of(note.part)) @ FORWARD
        return unit(about) * degrees_of(note)

    def _bend(self, note: Note) -> Goal:
        upper, lower = {"elbow": ("arm", "forearm"), "knee": ("leg", "shin")}.get(note.name, ("forearm", "hand"))
        degrees = degrees_of(note)
        interval = (degrees, 180 if note.absolute and note.unit is Unit.STEPS else degrees)
        bones = axis_of(f"{upper}.{note.side}"), axis_of(f"{lower}.{note.side}")
        return _angle(*bones, interval, relative=not note.absolute)

    def _near(self, note: Note) -> Goal:
        place, target = palm_or_place_of(note.part), palm_or_place_of(note.target)
        now = float(length(self._at(place, self.pose) - self._at(target, self.pose))) / self.body.size
        least = min(now, _LEAST_APART.get(note.name, radius_of(note.target, self.body)))
        metres = max(now - metres_of(note, self.body), least)
        return _distance(place, target, (metres, metres))

    def _place(self, note: Note) -> Iterator[Goal]:
        place, target = palm_or_place_of(note.part), palm_or_place_of(note.target)
        name = name_of(note.target)
        radius = radius_of(note.target, self.body)
        gap = metres_of(note, self.body) if note.unit is Unit.METRES else None
        is_of_legs = note.name in LEG_PARTS and name in (*LEG_PARTS, "torso")
        if name == "floor" and note.name == "hand":
            yield _resting(note.part, gap or 0)
            if not gap:
                yield _angle(BoneAxis(note.part, UP), UPWARDS, weight=_INCIDENTAL)
        elif name == "floor" and note.name in ("foot", "leg", "heel"):
            yield _resting(f"foot.{note.side}", gap or 0)
            if not gap:
                yield _angle(BoneAxis(f"foot.{note.side}", UP), UPWARDS)
        elif note.way == "level":
            is_abreast = note.name in ("foot", "leg") and name in ("foot", "leg", "heel", "toes", "torso")
            yield _offset(place, target, SceneAxis(FORWARD) if is_abreast else UPWARDS, ZERO)
        elif note.way == "down" and note.name in ("foot", "leg") and name in ("hips", "torso", "knee"):
            above = target if name == "knee" else Joint(f"thigh.{note.side}")
            yield from (_offset(place, above, SceneAxis(way), ZERO) for way in (FORWARD, LEFT))
        elif note.way == "at":
            yield _distance(place, target, (0, radius + _TOUCHING))
        elif note.way == "apart":
            yield from self._apart(note, place, target, gap or 0)
        else:
            interval = _STRIDE if is_of_legs and note.way in ("forward", "back") else _GAPS.get(note.way, _SIDEWAYS_GAP)
            interval = _FROM_THE_TRUNK if name == "torso" and note.way == "forward" else interval
            interval = _ACROSS if name == "torso" and note.way == "in" else interval
            low, high = (gap, gap) if gap is not None else interval
            radius *= not (is_of_legs and gap is not None)
            yield from self._relative_to(note, place, target, (radius + low, radius + high), is_of_legs)

    def _relative_to(
        self, note: Note, place: Place, target: Place, beyond: Interval, is_of_legs: bool
    ) -> Iterator[Goal]:
        """So far beyond the target one way, and about in line with it the other two."""
        name = name_of(note.target)
        is_upright = is_of_legs or not self._is_lying or note.way in ("up", "down") or name in LEG_PARTS

        def axis(way: str) -> Direction:
            vector = vector_of(way, note.side)
            return (
                SceneAxis(vector if is_of_legs else self._chest_heading() @ vector)
                if is_upright
                else BoneAxis("chest", vector)
            )

        yield _offset(place, target, axis(note.way), beyond)
        if note.way in ("up", "down"):
            if name not in _HEIGHTS and note.name != "arm" and name != "chest":
                yield _distance(place, target, (0, beyond[1]), weight=_INCIDENTAL)
            return
        if not is_of_legs and name != "torso":
            yield _offset(place, target, axis("up"), _ALIGNED)
        elif note.way == "forward" and note.name in ("hand", "arm"):
            yield _offset(place, place_of("belly"), axis("up"), (_TOUCHING, inf), weight=2 * _INCIDENTAL)
        if note.way == "back" and name == "torso":
            yield _offset(place, target, axis("up"), (-inf, 0), weight=2 * _INCIDENTAL)
            return
        if note.way in ("forward", "back"):
            across = _ALIGNED if "." in note.target and not is_of_legs else _OWN_SIDE
            yield _offset(place, target, axis("out"), across, weight=_INCIDENTAL)
            yield from [_offset(place, target, axis("out"), _WITHIN_THE_WIDTH)] if name != "torso" else ()
        elif note.way == "in":
            yield _offset(place, target, axis("forward"), _SIDEWAYS_GAP)
        else:
            yield _offset(place, target, axis("forward"), _ALIGNED, weight=1 if is_of_legs else _ON_THE_WAY)

    def _apart(self, note: Note, place: Place, target: Place, gap: float) -> Iterator[Goal]:
        if note.target != other_side(note.part):
            gap += radius_of(note.target, self.body)
            yield _distance(place, target, (gap, gap))
            return
        width = max(gap, _LEAST_APART.get(note.name, _HANDS_TOGETHER))
        yield _offset(place, target, SceneAxis(vector_of("out", note.side)), (width, width))
        for way in (FORWARD,) if note.name in LEG_PARTS else (FORWARD, UP):
            yield _offset(place, target, SceneAxis(way), ZERO, weight=1 if not gap else _INCIDENTAL)

    def _point(self, note: Note) -> Iterator[Goal]:
        parts = [note.part, f"forearm.{note.side}"] if note.name in ("arm", "hand") else [note.part]
        for axis in map(axis_of, parts):
            if note.target == "camera":
                yield _angle(axis, SceneAxis(_turned(FORWARD, UP, -np.degrees(self.heading))))
            elif note.name == "head" and note.way == "forward":
                yield _angle(axis, SceneAxis(self._chest_heading() @ FORWARD))
            elif note.target:
                towards = (
                    self._at(palm_or_place_of(note.target), self.pose) - self.pose.joints(self.body)[INDEX[axis.role]]
                )
                yield _angle(axis, SceneAxis(unit(towards)))
            elif note.way == "level":
                yield _square(axis, UP)
            elif least := _LEAST_AIM.get(note.name, {}).get(note.way):
                way = SceneAxis(vector_of(note.way, note.side))
                yield Elevation(axis, way, interval=(least, 90), slack=_SLACK_DEGREES, max_pull=_PULL)
            else:
                vector = vector_of(note.way, note.side)
                if note.way == "down" and note.name in ("arm", "upper_arm"):
                    vector = unit(vector + _HANGING * vector_of("out", note.side))
                yield _angle(axis, SceneAxis(vector), (0, 12 if note.name in ("palm", "hand") else 4))
        if note.name == "head" and note.way == "forward":
            yield replace(_square(BoneAxis("head", LEFT), UP), weight=_INCIDENTAL)

    def _made_up(self, role: str, about: Array, degrees: float) -> float:
        carried = np.degrees(
            to_rotvec(self._rotation(role) @ inverse(self.original.rotations[INDEX[role]])) @ unit(about)
        )
        return degrees - carried if carried * degrees < 0 else degrees

    @property
    def _is_lying(self) -> bool:
        return bool(unit(self._vector(_TRUNK)) @ UP < _LYING)

    def _chest_heading(self) -> Array:
        """The turn about the vertical that the chest has made."""
        across = self._rotation("chest") @ LEFT
        return from_rotvec(np.arctan2(across[1], across[0]) * UP)

    def _rotation(self, role: str) -> Array:
        return self.pose.rotations[INDEX[role]]

    def _vector(self, direction: Direction) -> Array:
        return direction.as_vector(self.body) @ frames_of(self.pose, self.body)

    def _at(self, place: Place, pose: Pose) -> Array:
        return place.as_point(self.body) @ frames_of(pose, self.body)


def yielding(goal: Goal) -> Goal:
    """For a way that only leads to a destination: "down, in front of the chest"."""
    return replace(goal, weight=goal.weight * _ON_THE_WAY)


def _turned(vector: Array, about: Array, degrees: float) -> Array:
    return from_rotvec(unit(about) * np.radians(degrees)) @ vector


def _aimed(direction: Direction, vector: Array) -> Iterator[Goal]:
    """For a direction whose length is not quite one."""
    sideways = unit(cross(vector, FORWARD if abs(vector @ FORWARD) < abs(vector @ LEFT) else LEFT))
    for across in (sideways, cross(vector, sideways)):
        yield _square(direction, across)


def _square(direction: Direction, vector: Array) -> Goal:
    return Elevation(direction, SceneAxis(vector), slack=_SLACK_DEGREES, max_pull=_PULL)


def _offset(
    place: Place, target: Place, along: Direction, interval: Interval, weight: float = 1, relative: bool = False
) -> Goal:
    return Offset(
        place, target, along, interval=interval, slack=_SLACK_METRES, weight=weight, max_pull=_PULL, relative=relative
    )


def _distance(place: Place, target: Place, interval: Interval, weight: float = 1) -> Goal:
    return Distance(place, target, interval=interval, slack=_SLACK_METRES, weight=weight, max_pull=_PULL)


def _angle(
    place: Direction, target: Direction, interval: Interval = ZERO, weight: float = 1, relative: bool = False
) -> Goal:
    return Angle(
        place, target, interval=interval, slack=_SLACK_DEGREES, weight=weight, max_pull=_PULL, relative=relative
    )


def _resting(site: str, height: float) -> Goal:
    return Rest(site, interval=(height if height else -inf, height), slack=_SLACK_METRES, max_pull=_PULL)
