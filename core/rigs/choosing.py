"""Which control does what, worked out from the rig's responses."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ..body.rotations import Array, length
from ..body.skeleton import INDEX, TORSO
from .controls import Control, Controls, Kind, master
from .ik_limb import limb_joints
from .placing import Placer
from .responses import Response, reaches
from .roles import LIMBS

# Distances count in coarse steps, as shares of a leg's length, so that rank decides between near rivals.
_ROOT_STEP = 0.4
_EFFECTOR_STEP = 0.35
_TURNER_STEP = 0.1
_FINGER_STEP = 0.01
_PARTLY = 0.3
_MOSTLY = 0.5
"""The share of a nudge from which a control counts as a bone's."""


class Rank(IntEnum):
    """The lower, the more a bone looks like what an animator would move."""

    NAMED = 0
    """By the rig's convention."""
    SHAPED = 1
    PLAIN = 2
    SECONDARY = 3
    """Visible, but named as a tweak, a pivot or another's parent."""
    TUCKED_AWAY = 4
    """Hidden, but with a shape."""
    TUCKED_TWEAK = 5
    HIDDEN = 6
    """Probably a mechanism. It keeps its transform unless nothing else can do its job."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """The bones and objects that may be controls."""

    ranks: dict[int, Rank]
    reserve: dict[int, Rank]
    """Those beyond the present circle of candidates, for what only a tweak or a link can do."""
    places: Array
    """(bones, 3) at rest, in the figure's space."""
    movable: Collection[int]
    twisters: Collection[int]
    """Those that can turn about their own length only."""
    links: Collection[int]
    """Those that IK solves."""


@dataclass(frozen=True, eq=False)
class Answers:
    """For one setting of a rig's switches, by control."""

    turns: dict[int, Response]
    moves: dict[int, Response]


class Chooser:
    def __init__(self, placer: Placer, candidates: Candidates, answers: Answers) -> None:
        self._placer = placer
        self._skeleton = skeleton = placer.fit.skeleton
        self._candidates = candidates
        self._ranks = candidates.ranks
        self._turns = {control: turn for control, turn in answers.turns.items() if control in self._ranks}
        self._moves = {control: move for control, move in answers.moves.items() if control in self._ranks}
        self._torso = torso_bones(placer)
        self._targets = target_bones(placer)
        self._trunk = [skeleton.bones["hips"], skeleton.top_of_chest]
        self._controls: Controls = {}
        self._above_root: set[int] = set()
        self._choose_root()
        self._settled = {bone for limb in LIMBS for bone in self._choose_effector(limb)}

    def offsets(self) -> set[int]:
        """The controls that turn a limb on top of its IK. Used for FK, they would bend it twice."""
        limbs = sorted(self._settled)
        turning = {control for control, turn in self._turns.items() if turn.followed[limbs].any()}
        return turning - {*self._controls, *self._candidates.links}

    def choose(self, offsets: Collection[int]) -> Controls:
        """`offsets` are those of every setting."""
        for bone in self._targets:
            if bone not in self._settled:
                self._choose_turner(bone, offsets if bone not in self._torso else ())
        for control, turn in self._turns.items():
            ends = turn.followed[self._trunk]
            if self._ranks[control] <= Rank.SHAPED and ends.sum() == 1 and turn.stirred[self._torso].sum() > 1:
                # Rigify has a broad and a fine control for each end of the trunk.
                self._controls.setdefault(control, Control("turn", self._trunk[ends.argmax()]))
        return self._controls

    def spine_carriers(self, moves: dict[int, Response]) -> Controls:
        """For a spine that IK or a curve shapes: the controls that bend it by moving, each with the bone it sits on."""
        spine = spine_bones(self._placer)
        carriers = {}
        for control in moves.keys() & self._ranks.keys() - self._above_root:
            move = moves[control]
            kind = self._controls[control].kind if control in self._controls else "turn"
            if kind != "turn" or self._ranks[control] >= Rank.SECONDARY or not move.stirred[spine].any():
                continue
            gaps = length(self._candidates.places[spine] - self._candidates.places[control])
            bone = spine[gaps.argmin()]
            if control in self._controls:
                bone = self._controls[control].bone
            elif control in self._turns and (shares := self._turns[control].share[self._trunk]).max() > _MOSTLY:
                bone = self._trunk[shares.argmax()]
            carriers[control] = Control("carry", bone)
        return carriers

    def _best(self, responses: dict[int, Response], cost: Callable[[int], Any], outermost: bool = True) -> int:
        """Ties go to the control that carries the others."""

        def carried(control: int) -> int:
            return int(responses[control].stirred[list(responses)].sum())

        return min(responses, key=lambda control: (cost(control), carried(control) * (-1 if outermost else 1)))

    def _away(self, control: int, point: Array, step: float) -> int:
        return int(length(self._candidates.places[control] - point) / (step * self._placer.fit.body.leg_length))

    def _choose_root(self) -> None:
        movers = {control: move for control, move in self._moves.items() if move.followed[self._trunk].all()}
        movers = movers or {control: move for control, move in self._moves.items() if move.followed[self._trunk[0]]}
        if not movers:
            return
        pelvis = self._skeleton.joints[0]
        root = self._best(movers, lambda control: (self._away(control, pelvis, _ROOT_STEP), self._ranks[control]))
        above = {control: move for control, move in movers.items() if control != root and move.followed[root]}
        self._above_root = set(above)
        for control in above:
            self._turns.pop(control, None)
            del self._moves[control]
        nearest_first = sorted(above, key=lambda control: above[control].followed[list(above)].sum())
        self._controls[root] = Control("root", self._trunk[0])
        self._controls |= master(self._placer, nearest_first, self._candidates.places)

    def _choose_effector(self, limb: tuple[str, ...]) -> list[int]:
        """Returns the bones that it takes care of."""
        if not all(role in self._skeleton.bones for role in limb[:2]):
            return []
        joints = [self._skeleton.bones[role] for role in limb if role in self._skeleton.bones]
        tip = self._skeleton.joints[INDEX[limb[2]]]
        reachers = {control: move for control, move in self._moves.items() if self._reaches(control, move, limb)}
        if not reachers:
            return []
        effector = self._best(
            reachers, lambda control: (self._away(control, tip, _EFFECTOR_STEP), self._ranks[control])
        )
        self._controls[effector] = Control("effector", joints[-1])
        turns_end = effector in self._turns and self._turns[effector].followed[joints[-1]]
        segments = [bone for role in limb[:2] for bone in self._skeleton.chain(role)]
        return [bone for bone in segments if reachers[effector].stirred[bone]] + joints[2:] * bool(turns_end)

    def _reaches(self, control: int, move: Response, limb: tuple[str, ...]) -> bool:
        if not move.stirred[self._skeleton.bones[limb[1]]] or control in self._controls:
            return False
        if move.stirred[self._trunk].any():
            return False
        before, after = (limb_joints(self._placer.fit, limb, posture) for posture in (move.before, move.after))
        if limb[2] not in self._skeleton.bones:  # Its tip is a guess, and IK may hold it anywhere near.
            lower = self._skeleton.bones[limb[1]]
            held = move.before.heads[control] - before[1]
            if length(before[1] + held - before[2]) < length(held):
                before[2] = before[1] + held
                after[2] = after[1] + move.after.turns[lower] @ move.before.turns[lower].T @ held
        return reaches(before, after, move.nudge)

    def _choose_turner(self, bone: int, barred: Collection[int]) -> None:
        """The control whose influence starts at this bone. Along a spine it may run down as well as up."""
        tree = self._skeleton.tree
        in_torso = bone in self._torso
        in_finger = bone in self._placer.fingers
        before = [above for above in tree.above(tree.parents[bone]) if above in self._targets][:1]
        after = [below for below in tree.below(bone)[1:] if below in (self._torso if in_torso else self._targets)][:1]
        roles = self._skeleton.bones
        beyond = [roles[limb[2]] for limb in LIMBS if limb[2] in roles and bone in map(roles.get, limb[:2])]
        costs: dict[int, tuple] = {}
        for control, turn in self._turns.items():
            # In a rubber-hose limb the first piece of a segment lags, and only the next segment shows the whole turn.
            takes = turn.followed[bone] or (turn.share[bone] > _PARTLY and turn.followed[beyond].any())
            if not takes or control in barred or (control in self._controls and before):
                continue
            # What can only twist is a tweak, unless it is itself a bone that shares a segment's twist.
            if control in self._candidates.twisters and (control != bone or bone in self._skeleton.bones.values()):
                continue
            backward = turn.followed[before].any()
            onward = turn.followed[after].any()
            rank = self._ranks[control]
            if in_torso and not (backward and (onward or not after)):
                doubtful = rank if rank in (Rank.SECONDARY, Rank.TUCKED_TWEAK, Rank.HIDDEN) else 0
                costs[control] = (doubtful, turn.followed[self._torso].sum(), turn.stirred[self._torso].sum(), rank)
            elif not backward:
                joint = self._skeleton.armature.heads[bone]
                away = self._away(control, joint, _FINGER_STEP if in_finger else _TURNER_STEP)
                costs[control] = (bool(away), rank) if in_finger else (rank, away, not onward)
        if costs:
            control = self._best(
                {rival: self._turns[rival] for rival in costs}, costs.get, outermost=not (in_finger or in_torso)
            )
            self._controls.setdefault(control, Control(self._kind(control, bone, before), bone))

    def _kind(self, control: int, bone: int, before: list[int]) -> Kind:
        """A control that stays behind when the bone before it turns has to be carried."""
        leaders = [leader for leader, use in self._controls.items() if use.bone in before and leader in self._turns]
        left_behind = leaders and not any(self._turns[leader].stirred[control] for leader in leaders)
        if left_behind and bone in self._torso:  # The spine often grows beside the pelvis, from the same control.
            left_behind = not any(
                self._controls[each].kind == "root" and self._moves[each].followed[control] for each in self._controls
            )
        if left_behind and control in self._candidates.movable:
            return "carry"
        return "finger" if bone in self._placer.fingers else "turn"


def torso_bones(placer: Placer) -> list[int]:
    """From the hips to the head."""
    skeleton = placer.fit.skeleton
    return [
        bone for bone in skeleton.tree.order if bone in skeleton.lineage and 0 <= skeleton.owners[bone] < len(TORSO)
    ]


def spine_bones(placer: Placer) -> list[int]:
    """From the hips to the bone that carries the arms."""
    skeleton = placer.fit.skeleton
    return skeleton.tree.between(skeleton.bones["hips"], skeleton.top_of_chest)


def target_bones(placer: Placer) -> list[int]:
    """Every bone that a pose may turn by itself, parents first."""
    wanted = {*torso_bones(placer), *placer.bones, *placer.fingers}
    return [bone for bone in placer.fit.skeleton.tree.order if bone in wanted]
