"""Experiments on a stand-in: nudge its bones and watch the others."""

from collections.abc import Collection, Iterator

import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, from_rotvec, unit
from ...core.gradual import Gradual
from ...core.rigs.armature import Observation
from ...core.rigs.articulation import SHAKE
from ...core.rigs.responses import Response
from .channels import Handle, Snapshot
from .handles import Handles
from .mechanisms import Mechanisms, is_on

TURN = 0.3
"""Radians."""
_SHAKES = 3
Nudges = dict[int, Matrix]
"""What each handle's own transform is multiplied by."""


def evaluated(handles: Handles, nudges: Nudges) -> Gradual[Observation]:
    yield
    snapshot = Snapshot(handles[bone] for bone in nudges)
    for bone, nudge in nudges.items():
        handles[bone].matrix_basis @= nudge
    observation = handles.observe()
    snapshot.restore()
    return observation


def shaken(handles: Handles, controls: Collection[int]) -> Gradual[Array]:
    """(shakes, bones, 4, 4) the motion of every bone while all these controls are turned at random."""
    random = np.random.default_rng(0)
    motions = []
    for _ in range(_SHAKES):
        axes = {bone: random.normal(size=3) * np.logical_not(handles[bone].lock_rotation) for bone in controls}
        nudges = {bone: Matrix(from_rotvec(SHAKE * unit(axis))).to_4x4() for bone, axis in axes.items()}
        motions.append((yield from evaluated(handles, nudges)).motions())
    return np.array(motions)


def _freest_turn(handle: Handle) -> tuple[int, float]:
    """The axis and the angle of a nudge that its locks and limits let through. A bend tells more than a twist."""
    limits = [each for each in handle.constraints if each.type == "LIMIT_ROTATION" and is_on(each)]

    def room(turn: tuple[int, float]) -> float:
        name = "xyz"[turn[0]]
        ends = (
            getattr(limit, f"{'max' if turn[1] > 0 else 'min'}_{name}")
            for limit in limits
            if getattr(limit, f"use_limit_{name}")
        )
        return min([1.0, *(end / turn[1] for end in ends)])

    return max(
        ((axis, angle) for axis in (0, 2, 1) if not handle.lock_rotation[axis] for angle in (TURN, -TURN)), key=room
    )


class Probe:
    """The rig in one setting of its switches. Each control is nudged once, however often its response is asked for."""

    def __init__(self, handles: Handles, mechanisms: Mechanisms, relevant: set[int], neutral: Observation) -> None:
        self.handles = handles
        self.mechanisms = mechanisms
        self.neutral = neutral
        self._inputs = mechanisms.live_inputs(relevant)
        self._outputs: dict[int, set[int]] = {bone: set() for bone in relevant}
        for bone, sources in self._inputs.items():
            for source in sources:
                self._outputs[source].add(bone)
        self._reaches: dict[int, Array] = {}
        self.turns: dict[int, Response] = {}
        self.moves: dict[int, Response] = {}

    def upstream(self, bones: Collection[int]) -> set[int]:
        return self.mechanisms.upstream([bone for bone in bones if bone in self._inputs], self._inputs)

    def reach(self, control: int) -> Array:
        """A mask of the bones that it may move."""
        if control not in self._reaches:
            self._reaches[control] = mask = np.zeros(len(self.handles), dtype=bool)
            mask[list(self.mechanisms.upstream([control], self._outputs))] = True
        return self._reaches[control]

    def batches(self, controls: Collection[int]) -> Iterator[list[int]]:
        """Groups that can be nudged at once, because no two of a group reach the same bone."""
        left = sorted(controls, key=lambda control: (-self.reach(control).sum(), control))
        while left:
            batch = []
            taken = np.zeros(len(self.handles), dtype=bool)
            for control in left:
                if not (taken & self.reach(control)).any():
                    batch.append(control)
                    taken |= self.reach(control)
            yield batch
            left = [control for control in left if control not in batch]

    def turn(self, controls: Collection[int], size: float) -> Gradual[None]:
        """`size` is the length of a leg."""
        for batch in self.batches(
            [each for each in controls if each not in self.turns and self.mechanisms.turns(each)]
        ):
            turns = {bone: _freest_turn(self.handles[bone]) for bone in batch}
            nudges = {bone: Matrix.Rotation(angle, 4, "XYZ"[axis]) for bone, (axis, angle) in turns.items()}
            after = yield from evaluated(self.handles, nudges)
            for bone, (axis, angle) in turns.items():
                turn = angle * unit(self.neutral.matrices[bone, :3, axis])
                self.turns[bone] = Response.to_turn(self.neutral, after, turn, self.reach(bone), size)

    def move(self, moves: dict[int, Array], size: float) -> Gradual[None]:
        """By these displacements in the armature's space."""
        for batch in self.batches([each for each in moves if each not in self.moves and self.mechanisms.moves(each)]):
            nudges = {bone: self.handles.move_by(bone, moves[bone], self.neutral) for bone in batch}
            after = yield from evaluated(self.handles, nudges)
            for bone in batch:
                self.moves[bone] = Response.to_move(self.neutral, after, moves[bone], self.reach(bone), size)
