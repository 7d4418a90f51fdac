"""Find the controls of any rig by nudging each bone and watching the deforming ones. Nothing is left changed."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.body.rotations import Array, cross, length, to_rotvec, unit
from ...core.errors import PosewrightError
from ...core.rigs import controls as rules
from ...core.rigs.armature import Posture
from ...core.rigs.controls import Control, Controls, Response
from ...core.rigs.fit import Fit
from ...core.rigs.placing import Placer
from ...core.rigs.skeleton import LIMBS
from .channels import Snapshot, can_move, can_turn
from .mechanisms import Mechanisms, Switch
from .objects import meshes_of
from .reading import read_posture, rest_matrices, setting

_TURN = 0.3
_MOVE = 0.07
"""Of the length of a leg."""
_MODE = re.compile(r"ik.*fk|fk.*ik|(?<![a-z])[if]k(?![a-z])", re.IGNORECASE)
_NOT_MODE = re.compile(r"stretch|parent|follow|pole", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Handling:
    """How a rig is posed."""

    controls: Controls
    hinges: dict[str, Array] = field(default_factory=dict)
    """By lower role, the axis that IK or a lock makes an elbow or knee bend about."""
    probed: bool = False
    """Whether mechanisms lie between the controls and the deforming bones."""


def find_handling(armature: bpy.types.Object, fit: Fit) -> Handling:
    mechanisms, skeleton = Mechanisms(armature), fit.skeleton
    bones = mechanisms.bones
    body = {bone for role, first in skeleton.bones.items() for bone in skeleton.tree.above(first)}
    if mechanisms.upstream(body) & mechanisms.constrained:
        handling = _Probe(armature, fit, mechanisms).run()
    else:
        free = {bone for bone in skeleton.tree.order if bone not in mechanisms.constrained and can_turn(bones[bone])}
        handling = Handling(rules.direct_controls(Placer(fit, free), np.array([can_move(bone) for bone in bones])))
    for upper, lower, _ in LIMBS:
        kinds = {bone: control.kind for bone, control in handling.controls.items()}
        turners = {c.bone: bone for bone, c in handling.controls.items() if kinds[bone] in ("turn", "carry")}
        if lower not in handling.hinges and skeleton.bones[upper] not in turners:
            raise PosewrightError(f"none of its bones turns '{bones[skeleton.bones[upper]].name}'")
        if (elbow := turners.get(skeleton.bones.get(lower, -1))) is not None:
            locks = list(bones[elbow].lock_rotation)
            if locks[0] != locks[2]:
                handling.hinges.setdefault(lower, np.array(bones[elbow].bone.matrix_local)[:3, 2 if locks[0] else 0])
    return handling


class _Probe:
    def __init__(self, armature: bpy.types.Object, fit: Fit, mechanisms: Mechanisms) -> None:
        self.armature, self.fit, self.mechanisms, self.placer = armature, fit, mechanisms, Placer(fit)
        self.bones, self.rest, self.step = mechanisms.bones, rest_matrices(armature), _MOVE * fit.body.leg_length
        self.relevant = mechanisms.upstream(self.placer.bones.union(*(hand.bones for hand in self.placer.hands)))
        self.ranks = {
            bone: rank
            for bone in sorted(self.relevant)
            if (rank := mechanisms.rank(bone)) is not None
            and (can_move(self.bones[bone]) or can_turn(self.bones[bone]))
        }
        self.downstream = {bone: np.zeros(len(self.bones), dtype=bool) for bone in self.ranks}
        for bone in self.relevant:
            for source in mechanisms.upstream([bone]) & self.ranks.keys():
                self.downstream[source][bone] = True
        self.hinges: dict[str, Array] = {}

    def run(self) -> Handling:
        skeleton = self.fit.skeleton
        with ExitStack() as stack:
            stack.enter_context(setting(self.armature.data, "pose_position", "POSE"))
            for modifier in (modifier for mesh in meshes_of(self.armature) for modifier in mesh.modifiers):
                stack.enter_context(setting(modifier, "show_viewport", False))
            stack.callback(Snapshot(self.bones[bone] for bone in self.ranks).restore)
            for bone in self.ranks:
                self.bones[bone].matrix_basis = Matrix()

            found, responses = [], dict[int, Response]()
            trunk = [skeleton.bones["hips"], skeleton.top_of_chest]
            for values in self._settings():
                with self._switched(values):
                    responses |= self._responses(
                        [b for b in self.ranks if b not in responses or not self.downstream[b][trunk].any()]
                    )
                    controls = rules.choose_controls(self.placer, responses, self.ranks)
                    found.append(controls | self._poles(controls))
        controls = rules.merged(found)
        links = [link for link in sorted(self.mechanisms.ik_links & self.ranks.keys()) if can_turn(self.bones[link])]
        return Handling(controls | rules.seeds(skeleton, links), self.hinges, probed=True)

    def _settings(self) -> list[dict[Switch, int]]:
        """IK and FK, with any optional poles on. Where no name tells the IK switch, every switch is tried."""
        switches = self.mechanisms.switches(self.relevant)
        poles = {switch: 1 for switch in switches if re.search(r"pole(?!.?parent)", switch.name, re.IGNORECASE)}
        modes = [switch for switch in switches if _MODE.search(switch.name) and not _NOT_MODE.search(switch.name)]
        if not modes:
            modes = [switch for switch in switches if switch not in poles and not _NOT_MODE.search(switch.name)]
        return [poles | dict.fromkeys(modes, value) for value in ((0, 1) if modes else (0,))]

    @contextmanager
    def _switched(self, values: dict[Switch, int]) -> Iterator[None]:
        def apply(values: dict[Switch, float]) -> None:
            for switch, value in values.items():
                switch.owner[switch.name] = value
                switch.owner.id_data.update_tag()

        before = {switch: switch.owner[switch.name] for switch in values}
        try:
            apply({switch: type(before[switch])(value) for switch, value in values.items()})
            yield
        finally:
            apply(before)

    def _batches(self, bones: list[int]) -> Iterator[list[int]]:
        """Groups that can be nudged at once, because no two of a group affect the same bone."""
        while bones:
            batch, taken = [], np.zeros(len(self.bones), dtype=bool)
            for bone in bones:
                if not (taken & self.downstream[bone]).any():
                    batch.append(bone)
                    taken |= self.downstream[bone]
            yield batch
            bones = [bone for bone in bones if bone not in batch]

    def _evaluated(self, nudges: dict[int, Matrix]) -> Posture:
        for bone, nudge in nudges.items():
            self.bones[bone].matrix_basis = nudge
        posture = read_posture(self.armature, self.rest)
        for bone in nudges:
            self.bones[bone].matrix_basis = Matrix()
        return posture

    def _moves(self, moves: dict[int, Array]) -> dict[int, Matrix]:
        """Local translations for displacements in the armature's space."""
        return {
            bone: Matrix.Translation(
                Vector(move @ self.rest[bone, :3, :3] if self.bones[bone].bone.use_local_location else move)
            )
            for bone, move in moves.items()
            if can_move(self.bones[bone])
        }

    def _responses(self, bones: list[int]) -> dict[int, Response]:
        base, responses = self._evaluated({}), {}
        middle = base.heads[self.fit.skeleton.bones["hips"]] - self.step * self.fit.axes[2]
        for batch in self._batches(bones):
            moves = {bone: unit(middle - base.heads[bone]) * self.step for bone in batch}
            turned = self._evaluated(
                {bone: Matrix.Rotation(_TURN, 4, "X") for bone in batch if can_turn(self.bones[bone])}
            )
            moved = self._evaluated(self._moves(moves))
            for bone in batch:
                turn = base.turns[bone] @ self.rest[bone, :3, 0] * _TURN
                responses[bone] = Response.of(base, turned, turn, moved, moves[bone], self.downstream[bone])
        return responses

    def _poles(self, controls: Controls) -> Controls:
        """Bend every IK limb, note its hinge, and see what swings its middle joint round."""
        skeleton, rest = self.fit.skeleton, self.rest[:, :3, 3]
        effectors = {control.bone: bone for bone, control in controls.items() if control.kind == "effector"}
        limbs = {
            limb[1]: [skeleton.bones[role] for role in limb]
            for limb in LIMBS
            if skeleton.bones.get(limb[2]) in effectors
        }
        bending = self._moves({effectors[end]: 0.25 * (rest[start] - rest[end]) for start, _, end in limbs.values()})
        base, moves = self._evaluated(bending), {}
        for role, (start, middle, end) in limbs.items():
            upper = skeleton.tree.parents[middle]
            normal = unit(cross(base.heads[middle] - base.heads[start], base.heads[end] - base.heads[middle]))
            self.hinges[role] = unit(to_rotvec(base.turns[upper].T @ base.turns[middle]))
            for bone, control in controls.items():
                if (
                    control.kind == "idle"
                    and self.downstream[bone][middle]
                    and not self.downstream[bone][skeleton.top_of_chest]
                ):
                    moves[bone] = (normal * 2 * self.step, [start, middle, end])
        poles: dict[int, tuple[int, float, int]] = {}
        for batch in self._batches([bone for bone in moves if can_move(self.bones[bone])]):
            shifted = self._evaluated(bending | self._moves({bone: moves[bone][0] for bone in batch})).heads
            for bone in batch:
                if rules.swivels(base.heads, shifted, joints := moves[bone][1]):
                    claim = (self.ranks[bone], -float(length(rest[bone] - rest[joints[0]])), bone)
                    poles[joints[1]] = min(poles.get(joints[1], claim), claim)
        return {claim[-1]: Control("pole", middle) for middle, claim in poles.items()}
