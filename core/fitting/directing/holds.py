"""What stays while notes are carried out, and which joints may turn for them. Metres and degrees."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...body.body import Body
from ...body.parts import PART_JOINTS, PARTS
from ...body.rotations import Array
from ...body.skeleton import ARM, FORWARD, INDEX, LEFT, MOVED_BY, SIDES, UP, mask_of, sided
from ...contacts.detection import Contacts
from ...contacts.floor import SITES
from ...contacts.links import Link
from ...contacts.support import SOLES
from ...intent.contact_goals import balance_goals, held_goals
from ...intent.goals import Angle, Elevation, Goal, Offset
from ...intent.places import FLOOR, SCENE_AXES, BoneAxis, Direction, Place, SceneAxis, ScenePoint, Span
from ...intent.user_goals import pin
from ...notes import ARM_PARTS, LEG_PARTS, OPPOSITES, Action, Note, Notes, Unit, name_of, roles_of
from ..situation import Situation
from .aims import degrees_of
from .anatomy import axis_of, place_of

_SURE = 0.5
_GRIP = 0.1
_KEEPING = 0.3
"""Slacks. A hand on the body, and an elbow or knee that is to be kept, give way before a note does."""
_FIRM = 0.002
_KEPT = 0.01
_HIPS_SWAY = 0.05
_HIPS_SINK = 0.04
_ELBOW_DRIFT = 0.06
_FOOT_DRIFT = 0.08
_DRIFT = 0.3
"""How far a part strays from the line that it is sent along, about."""
_BEND_DRIFT = 14
_BEARING_DRIFT = 5
_SPINE_ALONE = 45
_HIPS_ALONE = 40
"""A twist of more degrees takes the hips along, and then the feet."""
_LEVEL = (LEFT, FORWARD)


@dataclass(frozen=True, eq=False)
class Holds:
    """For one solve of one pose."""

    notes: Notes
    """Those of this solve."""
    kept: Notes
    contacts: Contacts
    body: Body
    stretch: Array

    @cached_property
    def free(self) -> Array:
        """(joints,) those that may turn."""
        roles = {role for note in self.notes for role in self._roles(note)}
        if self.moves_hips or "hips" in roles:
            roles.update(role for side in SIDES if self._is_grounded(side) for role in roles_of(f"leg.{side}"))
        turning = mask_of(roles)
        for side in SIDES:
            if self._has_to_follow(side, turning):
                roles.update(roles_of(f"arm.{side}")[1:])
            elif "chest" in roles:
                roles.add(f"upper_arm.{side}")  # to get out of the way
        return mask_of(roles)

    @cached_property
    def moves_hips(self) -> bool:
        """Whether they may leave their place. They help a foot that has to stay on the floor."""
        if self._is_about("hips", "body"):
            return not (self._is_seated and all(note.action is not Action.MOVE for note in self.notes))
        if self._is_seated or not self._is_standing:
            return self._is_about("torso") and self._is_kneeling
        return any(note.name == "torso" or self._needs_the_floor(note) for note in self.notes)

    def goals(self) -> Iterator[Goal]:
        yield from self._contacts()
        for side in SIDES:
            yield from self._foot(side)
            yield from self._leg(side)
            yield from self._arm(side)
        yield from self._trunk()
        kept = {note.part for note in self.kept if note.name in ("elbow", "knee")}
        for part in sorted(kept - {note.part for note in self.notes}):
            yield from _staying(place_of(part), _KEPT, max_pull=_KEEPING)

    def _roles(self, note: Note) -> tuple[str, ...]:
        limb = roles_of(note.part)
        if note.action in (Action.PUSH, Action.SWAP, Action.MATCH):
            return limb if note.part != "body" else tuple(INDEX)
        if note.name == "shoulder":
            is_alone = not any(other.name == "shoulder" and other.side != note.side for other in self.notes)
            return (limb[0], "spine", "chest") if is_alone else limb[:1]
        if note.name in ARM_PARTS:
            turns_hand = note.name in ("wrist", "palm") or (note.name == "hand" and note.action is Action.POINT)
            is_reaching = note.way == "up" and note.name in ("arm", "hand") and note.action is Action.MOVE
            return limb[0 if is_reaching else 1 : 4 if turns_hand else 3]
        if note.name in LEG_PARTS:
            drops_a_hip = note.action is Action.BEND and self._is_standing and self._stays_down(note.side)
            is_alone = not any(other.action is Action.BEND and other.side != note.side for other in self.notes)
            return (*limb, "hips", "spine") if drops_a_hip and is_alone and self._stands_on_both else limb
        if note.name == "torso":
            is_twist = note.action is Action.TURN and abs(degrees_of(note)) <= _SPINE_ALONE
            return limb[1:] if is_twist or not (self._is_seated or self._is_standing or self._is_kneeling) else limb
        if note.name == "hips":
            return limb if note.action is Action.TURN else ()
        return limb if note.name == "head" else ()

    def _contacts(self) -> Iterator[Goal]:
        named = self._named
        loose = ["back", "head"] if named & {"chest", "head"} else []
        if self._changes_height:
            loose += ["seat", *sided("foot", "toe")] if self._is_seated else ["seat"]
        for side in SIDES:
            loose += [f"hand.{side}", f"elbow.{side}"] if f"hand.{side}" in named else []
            loose += [f"knee.{side}"] if f"foot.{side}" in named else []
            loose += [f"foot.{side}", f"toe.{side}"] if self._leaves_floor(side) or self._rolls(side) else []
        yield from held_goals(replace(self.contacts, links=[]), self.body, loose)
        on_the_body = held_goals(replace(self.contacts, links=self._links), self.body, (*SITES, *SOLES))
        yield from (replace(goal, max_pull=_GRIP) for goal in on_the_body)
        for site in sided("hand", "knee"):
            if site not in loose and self._carries(site):
                yield from _staying(place_of(site), _KEPT, _LEVEL)

    def _foot(self, side: str) -> Iterator[Goal]:
        """A planted foot stays exactly as it is, but for what a note about its leg asks."""
        role = f"foot.{side}"
        notes = self._of_leg(side)
        if self._is_seated and not (self._carries(role) or notes or self._changes_height):  # it dangles
            yield from (goal for part in (role, f"knee.{side}") for goal in _staying(place_of(part), _FIRM))
        if not self._carries(role) or self._leaves_floor(side):
            return
        if self._changes_height and self._is_seated:  # from a high seat it dangles
            yield from _staying(place_of(role), _KEPT, max_pull=_GRIP)
            yield from _bearing(role, _BEARING_DRIFT)
        elif rolled := self._rolls(side):
            pivot = place_of(f"{'toes' if rolled == 'heel' else 'heel'}.{side}")
            yield from _staying(pivot, _FIRM, (UP,) if any(map(self._slides, notes)) else (*_LEVEL, UP))
            yield from _bearing(f"toe.{side}", _BEARING_DRIFT) if rolled == "heel" else ()
        elif any(map(self._slides, notes)):
            if not any(note.action is Action.TURN for note in notes):
                yield from _bearing(role, _BEARING_DRIFT)
        elif any(note.action is Action.TURN for note in notes) or self._pivots:
            yield from _staying(place_of(role), _FIRM)
        else:
            yield from pin(role, self.stretch[INDEX[role]], self.body)

    def _leg(self, side: str) -> Iterator[Goal]:
        notes = self._of_leg(side)
        yield from self._on_their_lines(notes)
        is_lifted_whole = all(note.name == "leg" for note in notes) and self._leaves_floor(side)
        only_carries = not notes and self._is_grounded(side) and not self._is_about("hips", "body")
        if is_lifted_whole or only_carries or self._is_on_tiptoe:
            yield _same_bend(f"leg.{side}", f"shin.{side}")
        is_of_the_shin = notes and all(note.action is Action.BEND or note.name == "shin" for note in notes)
        if is_of_the_shin and not self._stays_down(side):
            yield from _staying(place_of(f"knee.{side}"), _ELBOW_DRIFT)

    def _arm(self, side: str) -> Iterator[Goal]:
        notes = [note for note in self.notes if note.side == side and note.name in ARM_PARTS[1:]]
        yield from self._on_their_lines(notes)
        if not notes:
            if not self.free[INDEX[f"forearm.{side}"]]:  # it only gives way to the body
                yield from (_same_tilt(axis_of(f"arm.{side}"), BoneAxis("chest", way), _BEND_DRIFT) for way in _LEVEL)
            return
        if all(map(_leaves_the_elbow, notes)):
            yield _same_bend(f"arm.{side}", f"forearm.{side}")
        elif all(note.name in ("forearm", "wrist", "palm") or note.action is Action.BEND for note in notes):
            yield from _staying(place_of(f"elbow.{side}"), _ELBOW_DRIFT)
        if all(note.name in ("wrist", "palm") and note.action is not Action.MOVE for note in notes):
            yield from _staying(place_of(f"hand.{side}"), _KEPT)

    def _trunk(self) -> Iterator[Goal]:
        actions = {note.action for note in self.notes}
        if self.moves_hips:
            is_sent = self._is_about("hips", "body")
            is_lifted = is_sent or Action.BEND in actions or self._is_on_tiptoe
            yield from _staying(place_of("hips"), _DRIFT / 2 if is_sent else _HIPS_SWAY, _LEVEL)
            yield from _staying(place_of("hips"), _DRIFT if is_lifted else _HIPS_SINK, (UP,))
        if self.free[0] and not self._is_about("torso", "hips", "body"):
            yield from _bearing("chest", _BEARING_DRIFT)
        if self._is_about("torso", "hips") and not actions & {Action.LEAN, Action.PUSH, Action.POINT}:
            yield from (_same_tilt(Span("hips", "neck"), SceneAxis(way), _BEARING_DRIFT) for way in _LEVEL)
        if self._is_about("torso") and Action.LEAN in actions and not self._is_about("hips"):
            yield from balance_goals(self.contacts.support)

    def _is_about(self, *names: str) -> bool:
        return any(note.name in names for note in self.notes)

    def _on_their_lines(self, notes: list[Note]) -> Iterator[Goal]:
        if not any(note.is_destination and note.target != "floor" for note in notes):
            for part in sorted({note.part for note in notes if note.action in (Action.MOVE, Action.NEAR)}):
                yield from _staying(
                    place_of(part), _FOOT_DRIFT if self._stays_down(part[-1]) and part[:-2] in LEG_PARTS else _DRIFT
                )

    def _of_leg(self, side: str) -> list[Note]:
        return [note for note in self.notes if note.side == side and note.name in LEG_PARTS]

    def _leaves_floor(self, side: str) -> bool:
        """Or the step that it is on."""
        for note in self._of_leg(side):
            way = OPPOSITES.get(note.way) if note.amount < 0 else note.way
            if note.action in (Action.SWAP, Action.MATCH, Action.POINT):
                return True
            if note.name not in ("heel", "toes") and note.action in (Action.MOVE, Action.PLACE):
                is_to_a_height = way == "level" and name_of(note.target) not in ("foot", "leg", "torso")
                is_stepping_down = (
                    way in ("down", "at") and self.contacts.support.weights[SITES[f"foot.{side}"]] < _SURE
                )
                if way == "up" or is_to_a_height or is_stepping_down or note.unit is Unit.DEGREES:
                    return True
        return False

    def _rolls(self, side: str) -> str:
        """The end of the foot that lifts or sinks, if one does."""
        for note in self._of_leg(side):
            if note.name in ("heel", "toes") and note.action is Action.MOVE and note.way in ("up", "down"):
                return note.name
            if note.name == "foot" and note.action is Action.LEAN:
                return "heel" if note.way == "down" else "toes"
            if note.action is Action.PLACE and note.target == "floor":
                return "heel"
        return ""

    def _slides(self, note: Note) -> bool:
        if note.action is Action.BEND:
            return not self._is_standing
        is_of_foot = note.name in ("foot", "leg", "shin", "toes", "heel") or not (self._is_standing or self._is_seated)
        is_vertical = note.target == "floor" or (note.action is Action.MOVE and note.way in ("up", "down"))
        return is_of_foot and note.action in (Action.MOVE, Action.NEAR, Action.PLACE) and not is_vertical

    def _stays_down(self, side: str) -> bool:
        return self._carries(f"foot.{side}") and not self._leaves_floor(side)

    def _needs_the_floor(self, note: Note) -> bool:
        return note.name in LEG_PARTS and self._stays_down(note.side) and note.action is not Action.TURN

    def _carries(self, site: str) -> bool:
        support = self.contacts.support
        return (support.weights + support.on_ledge)[SITES[site]] > _SURE

    def _is_grounded(self, side: str) -> bool:
        return self._carries(f"foot.{side}") or self._carries(f"knee.{side}") or self._is_seated

    def _has_to_follow(self, side: str, turning: Array) -> bool:
        """Whether the arm rests on something that moves against the chest, when these joints turn."""
        of_chest = MOVED_BY[INDEX["chest"]]
        if self._carries(f"hand.{side}") or self._carries(f"elbow.{side}"):
            return self.moves_hips or bool((turning & of_chest).any())
        own = (link for link in self._links if link.parts[0] in (f"hand.{side}", f"forearm.{side}"))
        return any((turning & (of_chest ^ MOVED_BY[PART_JOINTS[PARTS[link.parts[1]]]])).any() for link in own)

    @cached_property
    def _links(self) -> list[Link]:
        """Those that hold. A limb that is named lets go, and so does a hand that holds it."""
        arms = {role for role in self._named if role[:-2] in ARM}
        firm = (link for link in self.contacts.links if link.weight * link.contact > _SURE)
        return [link for link in firm if link.parts[0] not in self._named and link.parts[1] not in arms]

    @cached_property
    def _named(self) -> set[str]:
        """The roles of the limbs and parts that are sent somewhere."""
        return {role for note in self.notes if note.action is not Action.PUSH for role in roles_of(note.part)}

    @property
    def _changes_height(self) -> bool:
        return any(note.name in ("hips", "body") and note.way in ("up", "down") for note in self.notes)

    @property
    def _is_on_tiptoe(self) -> bool:
        """Both heels lift the body, where one would only bend its knee."""
        return all(any(note.name == "heel" for note in self._of_leg(side)) for side in SIDES)

    @property
    def _pivots(self) -> bool:
        """Hips that turn far take the feet round with them."""
        return any(
            note.name == "hips" and note.action is Action.TURN and abs(degrees_of(note)) > _HIPS_ALONE
            for note in self.notes
        )

    @property
    def _is_seated(self) -> bool:
        return self.contacts.support.seated or self._carries("seat")

    @property
    def _is_kneeling(self) -> bool:
        return any(self._carries(knee) for knee in sided("knee")) and not self._is_seated and not self._carries("back")

    @property
    def _is_standing(self) -> bool:
        is_down = self._is_seated or self._is_kneeling or self._carries("back")
        return bool(self.contacts.support.standing.any()) and not is_down

    @property
    def _stands_on_both(self) -> bool:
        return all(map(self._stays_down, SIDES))


def replanting(sides: Collection[str], hips: Array, situation: Situation, is_seated: bool) -> Iterator[Goal]:
    """The feet go back to where they were, and the hips keep near their new place."""
    for role in (f"foot.{side}" for side in sides):
        yield from pin(role, situation.stretch[INDEX[role]], situation.body)
        yield from _bearing(role.replace("foot", "toe"), _BEARING_DRIFT)
    for axis in SCENE_AXES:
        yield Offset(place_of("hips"), ScenePoint(hips), axis, slack=_KEPT if is_seated else _HIPS_SWAY)


def _leaves_the_elbow(note: Note) -> bool:
    """Whether the arm can follow it from the shoulder alone."""
    is_of_height = note.action is Action.PLACE and note.way in ("up", "down", "level")
    if note.name == "arm" and note.is_destination and not is_of_height:
        return False
    return note.name in ("arm", "upper_arm", "elbow") and note.action is not Action.BEND


def _same_tilt(direction: Direction, towards: Direction, slack: float) -> Goal:
    return Elevation(direction, towards, slack=slack, relative=True)


def _staying(
    place: Place, slack: float, along: tuple[Array, ...] = (*_LEVEL, UP), max_pull: float = np.inf
) -> Iterator[Goal]:
    for vector in along:
        yield Offset(place, FLOOR, SceneAxis(vector), slack=slack, max_pull=max_pull, relative=True)


def _bearing(role: str, slack: float) -> Iterator[Goal]:
    for axis in SCENE_AXES:
        for of_bone in (FORWARD, UP):
            yield _same_tilt(BoneAxis(role, of_bone), axis, slack)


def _same_bend(upper: str, lower: str) -> Goal:
    return Angle(axis_of(upper), axis_of(lower), slack=_BEND_DRIFT, relative=True)
