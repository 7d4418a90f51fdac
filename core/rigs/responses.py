"""Which control does what, worked out from how a rig answers when each control is nudged."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array, inverse, length, to_rotvec
from ..body.skeleton import ROLES, TORSO
from .armature import Posture
from .controls import Control, Controls, master
from .placing import Placer
from .skeleton import LIMBS, Skeleton

HIDDEN = 2
"""The rank of a bone that is probably a mechanism. It keeps its transform unless nothing else can do its job."""


@dataclass(frozen=True, eq=False)
class Response:
    """What happened to every bone when one control was nudged."""

    turned: Array
    """(bones,) whether it turned as the control did."""
    moved: Array
    """(bones,) whether it moved as the control did."""
    stirred: Array
    """(bones,) whether it changed at all."""
    shifted: Array
    """(bones, 3) the heads while the control was moved."""

    @classmethod
    def of(cls, base: Posture, turned: Posture, turn: Array, moved: Posture, move: Array, mask: Array) -> "Response":
        """`turn` is the nudge as a rotation vector and `move` as a displacement. Only bones in `mask` can answer."""
        turns, moves = to_rotvec(turned.turns[mask] @ inverse(base.turns[mask])), (moved.heads - base.heads)[mask]
        answers = np.zeros((3, len(mask)), dtype=bool)
        answers[0, mask] = length(turns - turn) < 0.25 * length(turn)
        answers[1, mask] = length(moves - move) < 0.15 * length(move)
        answers[2, mask] = (length(turns) > 0.02 * length(turn)) | (length(moves) > 0.02 * length(move))
        answers[2, mask] |= np.abs(moved.turns - base.turns)[mask].max((1, 2)) > 0.01
        return cls(answers[0], answers[1], answers[2], moved.heads)


class Chooser:
    """For one setting of a rig's switches. A lower rank looks more like an animator's control."""

    def __init__(self, placer: Placer, responses: dict[int, Response], ranks: dict[int, int]) -> None:
        self._placer, self._skeleton, self._responses, self._ranks = placer, placer.fit.skeleton, dict(responses), ranks
        skeleton = self._skeleton
        self._torso = [b for b in skeleton.tree.order if b in skeleton.lineage and skeleton.owners[b] < len(TORSO)]
        wanted = {*self._torso, *placer.bones, *placer.fingers}
        self._targets = [bone for bone in skeleton.tree.order if bone in wanted]
        self._trunk = [skeleton.bones["hips"], skeleton.top_of_chest]
        self._controls: Controls = {}

    def choose(self) -> Controls:
        self._choose_root()
        settled = {bone for limb in LIMBS for bone in self._choose_effector(limb)}
        for bone in self._targets:
            if bone not in settled:
                self._choose_turner(bone)
        for control, response in self._responses.items():
            ends = response.turned[self._trunk]
            if self._ranks[control] == 0 and ends.sum() == 1:  # Rigify has a broad and a fine control for each end.
                self._controls.setdefault(control, Control("turn", self._trunk[ends.argmax()]))
            elif self._ranks[control] < HIDDEN and (stirred := [b for b in self._targets if response.stirred[b]]):
                self._controls.setdefault(control, Control("idle", stirred[0]))
        return self._controls

    def _best(self, rivals: Collection[int], cost: Callable[[int], object], outermost: bool = True) -> int:
        """Ties go to the control that carries the others."""

        def carried(control: int) -> int:
            return int(self._responses[control].stirred[list(rivals)].sum())

        return min(rivals, key=lambda control: (cost(control), carried(control) * (-1 if outermost else 1)))

    def _away(self, control: int, point: Array, step: float) -> int:
        """A control's distance from a point, in coarse shares of a leg's length."""
        return int(length(self._skeleton.armature.heads[control] - point) / (step * self._placer.fit.body.leg_length))

    def _choose_root(self) -> None:
        movers = [control for control, response in self._responses.items() if response.moved[self._trunk].all()]
        if not movers:
            return
        root = self._best(movers, lambda c: (self._away(c, self._skeleton.joints[0], 0.4), self._ranks[c]))
        above = {c: self._responses.pop(c) for c in movers if c != root and self._responses[c].moved[root]}
        nearest_first = sorted(above, key=lambda control: above[control].moved[list(above)].sum())
        self._controls |= {root: Control("root", self._trunk[0])} | master(self._placer, nearest_first)

    def _choose_effector(self, limb: tuple[str, ...]) -> list[int]:
        """Returns the bones that it takes care of."""
        joints = [self._skeleton.bones[role] for role in limb if role in self._skeleton.bones]
        rest = self._skeleton.armature.heads[joints]
        reachers = [
            control
            for control, response in self._responses.items()
            if len(joints) == 3 and response.moved[joints[2]] and not response.moved[joints[0]]
            if _stretch(rest, response.shifted[joints]) < 0.04
        ]
        if not reachers:
            return []
        effector = self._best(reachers, lambda control: (self._away(control, rest[2], 0.35), self._ranks[control]))
        self._controls[effector] = Control("effector", joints[2])
        return joints if self._responses[effector].turned[joints[2]] else joints[:2]

    def _choose_turner(self, bone: int) -> None:
        """The control whose influence starts at this bone. Along a spine it may run down as well as up."""
        tree, torso, finger = self._skeleton.tree, bone in self._torso, bone in self._placer.fingers
        before = [above for above in tree.above(tree.parents[bone]) if above in self._targets][:1]
        after = [below for below in tree.below(bone)[1:] if below in (self._torso if torso else self._targets)][:1]
        costs: dict[int, object] = {}
        for control, response in self._responses.items():
            if not response.turned[bone] or (control in self._controls and before):
                continue
            backward, onward = response.turned[before].any(), response.turned[after].any()
            if torso and not (backward and (onward or not after)):
                costs[control] = (self._ranks[control], response.turned[self._torso].sum())
            elif not backward:
                away = self._away(control, self._skeleton.armature.heads[bone], 0.01 if finger else 0.1)
                costs[control] = (0 if finger and not away else 1 + self._ranks[control], away, not onward)
        if costs:
            self._controls.setdefault(
                self._best(costs, costs.get, not finger), Control("finger" if finger else "turn", bone)
            )


def limb_bone_at(skeleton: Skeleton, bone: int) -> int | None:
    """The deforming bone of an arm or leg that starts where this one does."""
    rig = skeleton.armature
    pieces = [
        piece for role in ROLES[len(TORSO) :] if not role.startswith("shoulder") for piece in skeleton.chain(role)
    ]
    gaps = length(rig.heads[pieces] - rig.heads[bone])
    return pieces[gaps.argmin()] if gaps.min() < 0.01 * rig.size else None


def swivels(before: Array, after: Array) -> bool:
    """Whether the middle one of a bent limb's three joints has swung round, as it does when its pole moves."""
    start, middle, end = length(after - before) / length(np.diff(before, axis=0)).sum()
    return bool(middle > 0.015 and max(start, end) < 0.3 * middle and _stretch(before, after) < 0.02 * middle + 0.001)


def _stretch(before: Array, after: Array) -> float:
    old, new = (length(np.diff(joints, axis=0)) for joints in (before, after))
    return float(np.abs(new - old).max() / old.sum())
