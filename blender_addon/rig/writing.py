"""Set a rig's controls so that its deforming bones take a posture.

Every control is fixed to one deforming bone and goes where that bone's motion takes it, in IK and in FK alike.
What constraints do to a control's space is only known once Blender has evaluated them, so a rig with mechanisms
is aimed, evaluated and aimed again until nothing is left to correct.
"""

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.body.rotations import Array
from ...core.rigs.aiming import Aim
from ...core.rigs.armature import Posture
from ...core.rigs.controls import PLACED, UNTURNED, Controls, Handling, side_of_finger
from ...core.rigs.fit import Fit
from .channels import set_location, set_rotation, set_scale
from .reading import read_posture

_USUAL_PASSES, _MOST_PASSES = 4, 12
_SETTLING = 3
"""Extra evaluations of a rig that drifts."""
_SETTLED = 0.004
"""Radians that such a rig may be off, for each pass made."""
_GOOD_ENOUGH = 0.08
"""Radians. An error below this is mended without another look."""
_CLOSE_ANGLE = 0.003
_CLOSE_DISTANCE = 1e-4
"""Of a leg's length. A nearly straight IK limb magnifies every error in its target."""


def write_fingers(armature: bpy.types.Object, fit: Fit, controls: Controls, posture: Posture) -> None:
    """Fingers are set relative to their hand, wherever that is."""
    skeleton = fit.skeleton
    for index, control in controls.items():
        bone = armature.pose.bones[skeleton.armature.names[index]]
        if control.kind == "finger":
            rest = bone.bone.matrix_local.to_3x3()
            turn = Matrix(posture.turns[skeleton.tree.parents[control.bone]].T @ posture.turns[control.bone])
            _rest(bone, (rest.transposed() @ turn @ rest).to_quaternion())
        elif control.kind == "idle" and side_of_finger(skeleton, control.bone) is not None:
            _rest(bone, Quaternion())
            if index != control.bone:  # Finger controls often curl by scale.
                set_scale(bone, Vector((1, 1, 1)))


class BodyWriter:
    """`base` is how the rig's master controls have moved it, as a 4x4 matrix in the armature's space."""

    def __init__(self, armature: bpy.types.Object, fit: Fit, controls: Controls, rest: Array, base: Array) -> None:
        self.armature, self.fit, self.rest, self.base = armature, fit, rest, base
        rig = fit.skeleton.armature
        self.controls = {bone: control for bone, control in controls.items() if control.kind not in ("finger", "idle")}
        self.idle = [
            armature.pose.bones[rig.names[bone]] for bone, control in controls.items() if control.kind == "idle"
        ]
        needed = set()
        for bone in self.controls:
            while bone >= 0 and bone not in needed:
                needed.add(bone)
                bone = int(rig.parents[bone])
        self.bones = {bone: armature.pose.bones[rig.names[bone]] for bone in sorted(needed)}

    def write(self, posture: Posture, handling: Handling) -> None:
        aim = Aim(self.fit, handling, self.controls, posture)
        effects = self._constraint_effects() if handling.probed else {}
        for bone in self.idle:
            _rest(bone, Quaternion())
        self._set(aim, effects, exact=True)
        for passes in range(1, _MOST_PASSES if handling.probed else 0):
            for _ in range(_SETTLING if handling.drifts else 0):
                bpy.context.view_layer.update()
                self.armature.update_tag()
            actual, effects = read_posture(self.armature, self.rest, self.base), self._constraint_effects()
            aim.follow(actual)
            if passes < _USUAL_PASSES and self._set(aim, effects, exact=False):
                continue
            worst = aim.refine(actual)
            if handling.drifts and worst < passes * _SETTLED:  # Any further change would need settling again.
                break
            if not self._set(aim, effects, exact=False) or (worst < _GOOD_ENOUGH and not handling.drifts):
                break

    def _constraint_effects(self) -> dict[int, Matrix]:
        """What constraints now add to each bone's own transform."""
        effects = {}
        for index, bone in self.bones.items():
            seed = index in self.controls and self.controls[index].kind == "seed"
            if not seed and any(not constraint.type.startswith("LIMIT_") for constraint in bone.constraints):
                seen = _convert(bone, bone.matrix, bone.parent and bone.parent.matrix, invert=True)
                effects[index] = seen @ bone.matrix_basis.inverted_safe()
        return effects

    def _set(self, aim: Aim, effects: dict[int, Matrix], exact: bool) -> bool:
        """Walk down the hierarchy, foreseeing where each bone will be. Says whether any control had to change."""
        angle, distance = (0, 0) if exact else (_CLOSE_ANGLE, _CLOSE_DISTANCE * self.fit.body.leg_length)
        matrices = self.base @ aim.motions(self.rest[list(self.controls)])
        wanted = dict(zip(self.controls, matrices.tolist(), strict=True))
        parents, foreseen, changed = self.fit.skeleton.armature.parents, dict[int, Matrix](), False
        for index, bone in self.bones.items():
            parent, effect = foreseen.get(parents[index]), effects.get(index)
            if control := self.controls.get(index):
                basis = _convert(bone, Matrix(wanted[index]), parent, invert=True)
                location, rotation, scale = (effect.inverted_safe() @ basis if effect else basis).decompose()
                if not bone.bone.use_connect:
                    changed |= set_location(bone, location if control.kind in PLACED else Vector(), distance)
                if control.kind == "swivel":
                    changed |= set_scale(bone, scale, angle / 30)
                if control.kind not in UNTURNED:
                    changed |= set_rotation(bone, rotation, angle)
            foreseen[index] = _convert(bone, effect @ bone.matrix_basis if effect else bone.matrix_basis, parent)
        return changed


def _rest(bone: bpy.types.PoseBone, rotation: Quaternion) -> None:
    set_location(bone, Vector())
    set_rotation(bone, rotation)


def _convert(bone: bpy.types.PoseBone, matrix: Matrix, parent: Matrix | None, invert: bool = False) -> Matrix:
    """From a bone's local transform to the armature's space or back, by its own rules of inheritance."""
    rest = bone.bone
    above = {"parent_matrix": parent, "parent_matrix_local": rest.parent.matrix_local} if parent else {}
    return rest.convert_local_to_pose(matrix, rest.matrix_local, invert=invert, **above)
