"""Carries out the notes for one pose: the legs and trunk first, then the head, then the arms, and last a turn."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from ...body.pose import Pose
from ...body.rotations import Array, from_rotvec, rotate
from ...body.skeleton import INDEX, LEG, SIDES, UP, mask_of, other_side, sided
from ...contacts.detection import Contacts, detect
from ...contacts.floor import SITES
from ...contacts.support import Hints
from ...contacts.surface import Surface
from ...intent.goals import Goal
from ...intent.intent import Intent, Terms
from ...notes import ARM_PARTS, LARGEST, Action, Note, Notes, Unit, name_of, roles_of
from ...solver.angles import from_angles, to_angles
from ...solver.expressions import frames_of
from ...solver.solve import rules_at, solve
from ...solver.unknowns import STIFFNESS, Freedom
from ..edits import exaggerated
from ..situation import Situation
from .aims import Aims, degrees_of, leftwards, metres_of, yielding
from .anatomy import palm_or_place_of, place_of, vector_of
from .holds import Holds, replanting

_STIFFNESS = np.where(mask_of(sided("upper_arm")), 1.5, STIFFNESS)
"""A forearm moves before its upper arm does."""
_ROUGH_STEPS = 14
_EXACT_STEPS = 16
_ROUGH_SLACK = 0.012
"""The tightest slack on a length in the rough steps, in metres. Planted feet would hold them to tiny ones."""
_STARTS = ({"forearm": (0, 0, -80), "shin": (25, 0, 0)}, {"upper_arm": (0, 0, -20), "forearm": (0, 0, -50)})
"""Joint angles to search from, in degrees for the left side. A straight limb cannot tell which way to bend."""
_ALOFT = 0.1
_SEATED = 0.015
"""Metres above the floor, and from the height of a seat."""
_CROUCHED = 0.9
"""Hips below this share of their height sink when they are pushed."""
_STOOPS = 3
_STOOP_DEGREES = 58
_STOOP_SHARE = 0.68
"""For each metre that a hand falls short, the trunk leans so far and the hips sink by this share."""
_PUSH_PER_STEP = 0.5
_STILL = 2e-3
"""A joint whose rotation changes less stays exactly as it was."""
_MET = 2.5
_PROGRESS = 0.25
"""A note is met within so many slacks. One without a number also counts once this share of it is made."""
_BINDING = (Action.PLACE, Action.POINT)
"""These say where a limb ends up, so its other notes only say how it gets there."""
_STAGES = ("swap", "floor", "trunk", "reach", "head", "arms", "match", "gaze")
_HORIZONTAL = np.array([1.0, 1, 0])


@dataclass(frozen=True, eq=False)
class Directed:
    pose: Pose
    unmet: Notes


@dataclass(frozen=True, eq=False)
class Director:
    situation: Situation
    surface: Surface
    """For one pose."""
    movable: Array
    """(joints,) those that the user lets turn."""
    pins: tuple[Goal, ...] = ()
    hints: Hints = field(default_factory=Hints)

    def direct(self, pose: Pose, notes: Notes) -> Directed:
        """The pose faces forward."""
        original = pose
        kept = tuple(note for note in notes if note.action is Action.KEEP)
        asked = [each for note in notes if note not in kept and (each := self._for_this_pose(note, pose, kept))]
        unmet = [note for note in asked if not (mask_of(roles_of(note.part)) & self.movable).any()]
        possible = [note for note in asked if note not in unmet]
        for stage in _in_stages([note for note in possible if not _is_rigid(note)]):
            pose, missed = self._carry_out(pose, original, stage, kept)
            if any(map(_is_low_reach, missed)):
                pose, missed = self._stooping(pose, stage, missed, kept)
            unmet += missed
        rigid = [note for note in possible if _is_rigid(note)]
        steps = [note for note in rigid if note.action is Action.MOVE]
        turns = [note for note in rigid if note.action is Action.TURN]
        for note in (*steps, *turns[-1:]):  # "turn left, so that you face left" is one turn
            pose = self._carried(pose, note)
        return Directed(pose, tuple(unmet))

    def replant(self, pose: Pose, before: Pose, sides: Collection[str]) -> Pose:
        """With the feet of these sides back where they stood `before`, if they stood."""
        if not sides:
            return pose
        (contacts,) = detect(before[None], self.surface, [Hints()])
        planted = [
            side for side, stands in zip(SIDES, contacts.support.standing, strict=True) if stands and side in sides
        ]
        feet = [INDEX[f"foot.{side}"] for side in planted]
        body = self.surface.body
        strayed = (pose.joints(body) - before.joints(body))[feet]
        turned = np.abs(pose.rotations[feet] - before.rotations[feet]).max(initial=0)
        if max(turned, np.abs(strayed).max(initial=0) / body.size) < _STILL / 4:
            return pose
        if self.movable[0] and not contacts.support.seated:
            pose = Pose(pose.rotations, pose.root - strayed.mean(0) * _HORIZONTAL)
        goals = [*replanting(planted, pose.root, self.situation, contacts.support.seated), *self.pins]
        free = mask_of([f"{role}.{side}" for role in LEG for side in planted])
        return self._solve(pose, before, goals, free, moves_hips=True, starts=_starts(pose, free))

    def _for_this_pose(self, note: Note, pose: Pose, kept: Notes) -> Note | None:
        """A seat lifts the hips. The body goes up whole only in the air, and twists if its feet are to stay."""
        size = self.surface.body.size
        if note.part == "seat":
            support = self._contacts(pose).support
            rise = note.amount - support.heights[SITES["seat"]] * size
            is_off = support.seated and abs(rise) > _SEATED * size
            return Note("hips", Action.MOVE, "up", rise, Unit.METRES) if is_off else None
        if note.action is Action.MOVE and note.way in ("up", "down") and note.part in ("body", "hips"):
            is_aloft = self.surface.clearance(pose[None])[0] > _ALOFT * size
            return replace(note, part="body" if is_aloft else "hips")
        if note.action is Action.PUSH and note.part == "hips":
            is_crouched = pose.root[2] < _CROUCHED * self.surface.body.rest[0, 2]
            if is_crouched and not self._contacts(pose).support.seated:
                return Note("hips", Action.MOVE, "down", note.amount)
        feet_stay = {each.side for each in kept if each.name in ("foot", "leg")} == {*SIDES}
        if note.part == "body" and note.action is Action.TURN and feet_stay and not note.absolute:
            return replace(note, part="torso")
        return note

    def _carry_out(self, pose: Pose, original: Pose, notes: Notes, kept: Notes) -> tuple[Pose, list[Note]]:
        body = self.surface.body
        holds = Holds(notes, kept, self._contacts(pose), body, self.situation.stretch)
        start = self._copied_and_pushed(pose, notes)
        aims = Aims(body, pose, original, self.situation.stance.heading)
        bound = {roles_of(note.part) for note in notes if note.action in _BINDING and note.target != "floor"}
        asked = aims.of(notes)
        gives_way = [n for n in notes if roles_of(n.part) in bound and not n.is_destination and n.unit is Unit.STEPS]
        goals = [yielding(goal) if note in gives_way else goal for note in notes for goal in asked[note]]
        is_copy = any(note.action in (Action.SWAP, Action.MATCH) for note in notes)
        if is_copy and not goals:
            return start, []
        goals += [*holds.goals(), *self.pins]
        named = mask_of([role for note in notes if asked[note] for role in roles_of(note.part)])
        named |= mask_of(sided(*LEG)) & holds.moves_hips
        solved = self._solve(start, pose, goals, holds.free, holds.moves_hips, _starts(start, holds.free & named))
        judged = {note: each for note, each in asked.items() if each and note not in gives_way}
        return solved, [note for note, each in judged.items() if not self._is_met(note, each, pose, solved)]

    def _stooping(self, pose: Pose, notes: Notes, missed: list[Note], kept: Notes) -> tuple[Pose, list[Note]]:
        """The body goes down, by its knees and its back, as far as the hands fall short."""
        body = self.surface.body
        for _ in range(_STOOPS):
            low = filter(_is_low_reach, missed)
            gaps = (palm_or_place_of(note.part).as_point(body) - place_of(note.target).as_point(body) for note in low)
            short = max((float(gap @ frames_of(pose, body) @ UP) for gap in gaps), default=0) / body.size
            if short <= 0:
                break
            lean = Note("torso", Action.LEAN, "forward", _STOOP_DEGREES * short, Unit.DEGREES)
            sink = Note("hips", Action.MOVE, "down", _STOOP_SHARE * short * body.size, Unit.METRES)
            helping = (lean,) if self._contacts(pose).support.seated else (lean, sink)
            pose, _ = self._carry_out(pose, pose, helping, kept)
            pose, missed = self._carry_out(pose, pose, tuple(note for note in notes if note.is_destination), kept)
        return pose, missed

    def _contacts(self, pose: Pose) -> Contacts:
        (contacts,) = detect(pose[None], self.surface, [self.hints])
        if contacts.support.seated:  # then a hand does not hang beside its leg, but lies on it
            (contacts,) = detect(pose[None], self.surface, [replace(self.hints, placed_hands=(True, True))])
        return contacts

    def _copied_and_pushed(self, pose: Pose, notes: Notes) -> Pose:
        start = pose
        for note in notes:
            roles = roles_of(note.part) if note.part != "body" else tuple(INDEX)
            if note.action is Action.SWAP:
                roles += tuple(map(other_side, roles)) + (roles_of("torso") if note.name == "leg" else ())
                start = start.merged(pose.mirrored(), mask_of(roles) & self.movable)
            elif note.action is Action.MATCH:
                start = start.merged(pose.mirrored(), mask_of(roles) & self.movable)
            elif note.action is Action.PUSH:
                roles += tuple(sided(*LEG)) if note.part == "hips" else ()
                pushed = exaggerated(pose[None], float(np.clip(_PUSH_PER_STEP * note.amount, -1, 1)), self.surface)
                start = start.merged(pushed[0], mask_of(roles) & self.movable)
        if start is pose or not self.movable[0] or all(note.name in (*ARM_PARTS, "head") for note in notes):
            return start
        return self.surface.resting_like(start[None], pose[None])[0]

    def _solve(self, start: Pose, before: Pose, goals: list[Goal], free: Array, moves_hips: bool, starts: Pose) -> Pose:
        """The best of a search from each of the `starts`. Relative goals count from `before`."""
        body = self.surface.body
        count = len(starts)
        free = free & self.movable & ~mask_of(body.missing)
        moves_hips = moves_hips and bool(self.movable[0])
        priors, present = Pose.stack([start] * count), Pose.stack([before] * count)
        freedom = Freedom(_STIFFNESS, locked=~free, anchored=not moves_hips, allowed=priors)

        rough = Terms.of([Intent(goals=list(map(_roughly, goals)))] * count, self.surface, present, present)
        guesses = solve(
            priors, [*rough.goals, replace(rough.floor, slack=_ROUGH_SLACK)], body, freedom, _ROUGH_STEPS, starts
        )
        exact = Terms.of([Intent(goals=goals)] * count, self.surface, present, present)
        solved = solve(priors, exact.all, body, freedom, _EXACT_STEPS, guesses)

        frames = frames_of(solved, body)
        rules = rules_at(exact.all, frames)
        effort = (_STIFFNESS[:, None] * (to_angles(solved) - to_angles(priors)) ** 2).sum((1, 2))
        best = solved[int(np.argmin(rules.cost(rules.errors(frames)) + effort))]
        return _only_where_changed(start, best, free)

    def _is_met(self, note: Note, goals: list[Goal], before: Pose, after: Pose) -> bool:
        poses = Pose.stack([before, after])
        frames = frames_of(poses, self.surface.body)
        firm = Intent(goals=[goal for goal in goals if goal.weight == 1])
        terms = Terms.of([firm] * 2, self.surface, Pose.stack([before] * 2))
        at_first, at_last = rules_at(terms.goals, frames).errors(frames).max(1)
        if note.unit is not Unit.STEPS or note.is_destination:
            return at_last < (2 * _MET if note.unit is Unit.STEPS or not note.amount else _MET)
        return at_last < (1 - _PROGRESS) * at_first or at_last < 1 or abs(note.amount) >= LARGEST[Unit.STEPS]

    def _carried(self, pose: Pose, note: Note) -> Pose:
        """Turned or moved in one piece."""
        body = self.surface.body
        if note.action is Action.MOVE:
            shift = vector_of(note.way, "") * metres_of(note, body) * body.size
            shift[2] = max(shift[2], min(-self.surface.clearance(pose[None])[0], 0))
            return Pose(pose.rotations, pose.root + shift)
        facing = np.degrees(self.situation.stance.heading + pose.heading())
        degrees = leftwards(note, facing) * degrees_of(note)
        if note.absolute:
            degrees -= facing
        elif not note.way and note.amount < 0:
            degrees = np.clip(degrees, -abs(facing), abs(facing))
        turn = from_rotvec(np.radians(degrees) * UP)
        return Pose(turn @ pose.rotations, rotate(turn, pose.root - pose.root * _HORIZONTAL) + pose.root * _HORIZONTAL)


def _is_rigid(note: Note) -> bool:
    return note.part == "body" and note.action in (Action.TURN, Action.MOVE)


def _is_low_reach(note: Note) -> bool:
    """One that an arm cannot make alone, and that says as much."""
    is_low = name_of(note.target) in ("floor", "knee", "shin", "foot", "toes", "heel")
    return note.name in ("hand", "arm") and note.action is Action.PLACE and is_low


def _in_stages(notes: list[Note]) -> list[Notes]:
    """Each stage builds on those before it. An arm that may take the body down comes before the rest of its kind."""
    reaches = {roles_of(note.part): note.target for note in notes if _is_low_reach(note)}

    def stage_of(note: Note) -> str:
        if note.action in (Action.SWAP, Action.MATCH):
            return note.action
        if target := reaches.get(roles_of(note.part)):
            return "floor" if target == "floor" else "reach"
        if note.name == "head":
            return "gaze" if note.target else "head"
        return "arms" if note.name in ARM_PARTS[1:] else "trunk"

    return [stage for name in _STAGES if (stage := tuple(note for note in notes if stage_of(note) == name))]


def _roughly(goal: Goal) -> Goal:
    return replace(goal, slack=max(goal.slack, _ROUGH_SLACK))


def _starts(pose: Pose, joints: Array) -> Pose:
    """The pose, and others with these joints set as in the tables of starts."""
    angles = to_angles(pose)
    starts = [pose]
    for table in _STARTS:
        changed = angles.copy()
        for name, degrees in table.items():
            for side, signs in zip(SIDES, ((1, 1, 1), (1, -1, -1)), strict=True):
                if joints[INDEX[f"{name}.{side}"]]:
                    changed[INDEX[f"{name}.{side}"]] = np.radians(degrees) * signs
        if not np.array_equal(changed, angles):
            starts.append(from_angles(changed, pose.rotations[0], pose.root))
    return Pose.stack(starts)


def _only_where_changed(start: Pose, solved: Pose, free: Array) -> Pose:
    """The solver rolls every limb onto its hinge. A limb that it did not move is left as the animator made it."""
    turned = free & (np.abs(to_angles(solved) - to_angles(start)).max(-1) > _STILL)
    taken = turned.copy()
    taken[0] = True
    for limb in sided("arm", "leg"):
        joints = mask_of(roles_of(limb))
        if turned[joints].any():
            taken |= joints
    return start.merged(solved, taken)
