"""Find the controls of any rig by nudging each bone and watching the deforming ones, on a copy of it."""

from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, angle_between, cross, length, to_rotvec, unit
from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.rigs.armature import Posture
from ...core.rigs.controls import Control, Controls, Handling, direct_controls, merged
from ...core.rigs.fit import Fit
from ...core.rigs.placing import Placer
from ...core.rigs.responses import HIDDEN, Chooser, Response, limb_bone_at, swivels
from ...core.rigs.skeleton import LIMBS
from .channels import Snapshot, can_move, can_turn
from .mechanisms import Mechanisms, as_delivered, switched
from .objects import stand_in
from .reading import read_posture, rest_matrices

_TURN = 0.3
_MOVE = 0.07
"""Of the length of a leg."""
_REACHES = (1.03, 1.015, 1.007, 1.0, 0.99, 0.97, 0.92, 0.8, 0.6, 0.4, 0.2)
"""Distances of an IK target, as shares of its limb's length."""


def find_handling(armature: bpy.types.Object, fit: Fit) -> Gradual[Handling]:
    mechanisms, skeleton = Mechanisms(armature), fit.skeleton
    bones = mechanisms.bones
    if mechanisms.upstream(skeleton.lineage) & mechanisms.constrained:
        yield
        with stand_in(armature) as copy:
            as_delivered(copy)
            yield
            bpy.context.view_layer.update()
            yield
            handling = yield from _Probe(copy, fit).run()
    else:
        free = {bone for bone in skeleton.tree.order if bone not in mechanisms.constrained and can_turn(bones[bone])}
        movable, inherits = np.array([(can_move(bone), bone.bone.use_inherit_rotation) for bone in bones]).T
        handling = Handling(direct_controls(Placer(fit, free), movable, inherits))
    turners = {c.bone: bones[bone] for bone, c in handling.controls.items() if c.kind in ("turn", "carry")}
    for upper, lower, _ in LIMBS:
        turner = turners.get(skeleton.bones[upper])
        if lower not in handling.hinges and not (turner and can_turn(turner)):
            raise PosewrightError(f"none of its unlocked bones turns '{bones[skeleton.bones[upper]].name}'")
        if (elbow := turners.get(skeleton.bones.get(lower, -1))) and elbow.lock_rotation[0] != elbow.lock_rotation[2]:
            handling.hinges.setdefault(lower, np.array(elbow.bone.matrix_local)[:3, 2 if elbow.lock_rotation[0] else 0])
    return handling


class _Probe:
    def __init__(self, armature: bpy.types.Object, fit: Fit) -> None:
        mechanisms = Mechanisms(armature)
        self.armature, self.skeleton, self.mechanisms, self.placer = armature, fit.skeleton, mechanisms, Placer(fit)
        self.bones, self.rest, self.step = mechanisms.bones, rest_matrices(armature), _MOVE * fit.body.leg_length
        self.relevant = mechanisms.upstream([*self.placer.bones, *self.placer.fingers])
        ranks = {bone: mechanisms.rank(bone) for bone in sorted(self.relevant)}
        self.ranks = {bone: rank for bone, rank in ranks.items() if rank is not None}
        self.downstream = {bone: np.zeros(len(self.bones), dtype=bool) for bone in self.ranks}
        for bone in self.relevant:
            for source in mechanisms.upstream([bone]) & self.ranks.keys():
                self.downstream[source][bone] = True
        trunk = [self.skeleton.bones["hips"], self.skeleton.top_of_chest]
        self.in_limbs = [bone for bone in self.ranks if not self.downstream[bone][trunk].any()]
        self.handling = Handling({}, probed=True)

    def run(self) -> Gradual[Handling]:
        for bone, rank in self.ranks.items():
            if rank < HIDDEN:
                self.bones[bone].matrix_basis = Matrix()
        found, responses = [], dict[int, Response]()
        for values in self.mechanisms.settings(self.relevant):
            with switched(values):
                responses |= yield from self._responses(self.in_limbs if responses else list(self.ranks))
                controls = Chooser(self.placer, responses, self.ranks).choose()
                found.append(controls | (yield from self._study_ik(controls)))
        return replace(self.handling, controls=merged(found) | self._links())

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

    def _evaluated(self, nudges: dict[int, Matrix]) -> Gradual[Posture]:
        yield
        snapshot = Snapshot(self.bones[bone] for bone in nudges)
        for bone, nudge in nudges.items():
            self.bones[bone].matrix_basis @= nudge
        posture = read_posture(self.armature, self.rest)
        snapshot.restore()
        return posture

    def _moves(self, moves: dict[int, Array]) -> dict[int, Matrix]:
        """Local translations for displacements in the armature's space."""
        return {
            bone: Matrix.Translation(
                move @ self.rest[bone, :3, :3] if self.bones[bone].bone.use_local_location else move
            )
            for bone, move in moves.items()
            if can_move(self.bones[bone])
        }

    def _responses(self, bones: list[int]) -> Gradual[dict[int, Response]]:
        base, responses = (yield from self._evaluated({})), {}
        middle = base.heads[self.skeleton.bones["hips"]] - self.step * self.placer.fit.axes[2]
        for batch in self._batches(bones):
            moves = {bone: unit(middle - base.heads[bone]) * self.step for bone in batch}
            axes = {bone: self.bones[bone].lock_rotation for bone in batch if can_turn(self.bones[bone])}
            free = {bone: next(axis for axis in (0, 2, 1) if not locks[axis]) for bone, locks in axes.items()}
            turns = {bone: Matrix.Rotation(_TURN, 4, "XYZ"[axis]) for bone, axis in free.items()}
            turned = yield from self._evaluated(turns)
            moved = yield from self._evaluated(self._moves(moves))
            for bone in batch:
                turn = base.turns[bone] @ self.rest[bone, :3, free.get(bone, 0)] * _TURN
                response = Response.of(base, turned, turn, moved, moves[bone], self.downstream[bone])
                response.turned[:] &= free.get(bone) != 1  # What can only twist is a tweak.
                responses[bone] = response
        return responses

    def _study_ik(self, controls: Controls) -> Gradual[Controls]:
        """Bend every IK limb: note its hinge and its give, and see what swings its middle joint round."""
        rest = self.rest[:, :3, 3]
        effectors = {control.bone: bone for bone, control in controls.items() if control.kind == "effector"}
        limbs = {
            limb[1]: [self.skeleton.bones[role] for role in limb]
            for limb in LIMBS
            if self.skeleton.bones.get(limb[2]) in effectors
        }
        if not limbs:
            return {}
        spans = {
            end: length(np.diff(rest[[start, middle, end]], axis=0)).sum() for start, middle, end in limbs.values()
        }

        def reaching(share: float) -> dict[int, Matrix]:
            moves = {
                end: rest[start] + unit(rest[end] - rest[start]) * spans[end] * share - rest[end]
                for start, _, end in limbs.values()
            }
            return self._moves({effectors[end]: move for end, move in moves.items()})

        postures = []
        for share in (*_REACHES, 0.7, 0.7):
            postures.append((yield from self._evaluated(reaching(share))))
        samples, first, second = (
            np.array([each.heads for each in postures[:-2]]),
            postures[-2].turns,
            postures[-1].turns,
        )
        self.handling = replace(self.handling, drifts=self.handling.drifts or bool(np.abs(first - second).max() > 1e-3))
        resting = yield from self._evaluated({})
        base = yield from self._evaluated(reaching(0.75))
        moves: dict[int, tuple[Array, list[int]]] = {}
        for role, joints in limbs.items():
            segments = np.diff(samples[:, joints], axis=1)
            self.handling.give[role] = np.array(
                [angle_between(segments[:, 0], segments[:, 1]), length(segments).sum(1) / spans[joints[2]]]
            )
            self.handling.hinges[role] = unit(
                to_rotvec(base.turns[self.skeleton.tree.parents[joints[1]]].T @ base.turns[joints[1]])
            )
            self.handling.slants[role] = resting.turns[joints[2]]
            aside = unit(cross(*np.diff(base.heads[joints], axis=0))) * 2 * self.step
            spare = [bone for bone in self.in_limbs if bone not in controls or controls[bone].kind == "idle"]
            moves |= {
                bone: (aside, joints)
                for bone in spare
                if self.downstream[bone][joints[1]] and can_move(self.bones[bone])
            }
        claims: dict[int, list[int]] = {}
        for batch in self._batches(list(moves)):
            shifted = yield from self._evaluated(reaching(0.75) | self._moves({bone: moves[bone][0] for bone in batch}))
            for bone in batch:
                joints = moves[bone][1]
                if swivels(base.heads[joints], shifted.heads[joints]):
                    claims.setdefault(joints[1], []).append(bone)
        poles = {min(rivals, key=self.ranks.__getitem__): middle for middle, rivals in claims.items()}
        targets = self.mechanisms.ik_targets
        return {
            b: Control("magnet" if self.bones[b].name in targets else "pole", middle) for b, middle in poles.items()
        }

    def _links(self) -> Controls:
        """The links of IK chains that an animator can turn."""
        links = {}
        for link in sorted(self.mechanisms.ik_links & self.ranks.keys()):
            touchable = can_turn(self.bones[link]) and (self.ranks[link] < HIDDEN or link in self.skeleton.lineage)
            if touchable and (bone := limb_bone_at(self.skeleton, link)) is not None:
                upper = any(bone == self.skeleton.bones[limb[0]] for limb in LIMBS)
                twists_only = list(self.bones[link].lock_rotation) == [True, False, True]
                links[link] = Control("swivel" if upper and twists_only else "seed", bone)
                # Where constraints overrule a link, a rotation of its own would only mislead the solver.
                if any(constraint.type.startswith("COPY_") for constraint in self.bones[link].constraints):
                    links[link] = Control("idle", bone)
        return links
