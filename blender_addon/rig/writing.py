"""Set a rig's controls so that its deforming bones take a posture.

Every control is fixed to one deforming bone and goes where that bone's motion takes it, in IK and in FK alike.
What constraints do to a control's space is only known once Blender has evaluated them, so a rig with mechanisms
is aimed, evaluated and aimed again until nothing is left to correct.
"""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.body.rotations import Array
from ...core.body.skeleton import ROLES
from ...core.gradual import Gradual
from ...core.rigs.aiming import Aim
from ...core.rigs.armature import Observation, Posture
from ...core.rigs.controls import PLACED, SCALED, SEEDS, UNTURNED, Control, Controls, Handling, side_of_finger
from ...core.rigs.fit import Fit
from ...core.rigs.ik_limb import slide
from ...core.rigs.roles import SEGMENTS, limb_bending_at, part_of
from .channels import Handle, Snapshot, is_connected, is_object, rotation_name, set_location, set_rotation, set_scale
from .handles import Handles
from .mechanisms import local_copy, replaces_rotation

_MOST_PASSES = 16
_PATIENCE = 5
"""Passes for which corrections wait until the controls have stopped moving."""
_PROGRESS = 0.95
_FRUITLESS = 3
"""Passes without progress after which the best so far is kept."""
_SETTLING = 3
"""Extra evaluations of a rig that drifts."""
_TURNING = {"COPY_ROTATION", "COPY_SCALE", "DAMPED_TRACK", "LOCKED_TRACK", "TRACK_TO", "LIMIT_ROTATION", "LIMIT_SCALE"}
_SEATED = 0.003
"""Of a leg's length."""
_NOTICEABLE = 0.02
"""Of a leg's length, or half an angle in radians."""
_GOOD = np.radians(0.5)
"""The worst angle in any limb at which only clear faults are still mended."""


@dataclass(frozen=True)
class _Tolerance:
    """What a control may be off before it is set again."""

    radians: float
    leg_lengths: float
    scale: float


_EXACT = _Tolerance(0, 0, 0)
_FINE = _Tolerance(0.003, 1e-4, 1e-4)
"""A nearly straight IK limb magnifies every error in its target."""
_COARSE = _Tolerance(0.006, 2e-3, 2e-3)


def write_fingers(handles: Handles, fit: Fit, controls: Controls, posture: Posture) -> None:
    """Fingers are set relative to their hand, wherever that is."""
    skeleton = fit.skeleton
    for index, control in controls.items():
        bone = handles[index]
        if control.kind == "finger":
            rest = bone.bone.matrix_local.to_3x3()
            turn = Matrix(posture.turns[skeleton.tree.parents[control.bone]].T @ posture.turns[control.bone])
            _rest(bone, (rest.transposed() @ turn @ rest).to_quaternion())
        elif control.kind == "idle" and side_of_finger(skeleton, control.bone) is not None:
            _rest(bone, Quaternion())
            if index != control.bone:  # Finger controls often curl by scale.
                set_scale(bone, Vector((1, 1, 1)), _FINE.scale)


class BodyWriter:
    """`base` is how the rig's master controls have moved it, as a 4x4 matrix in the armature's space."""

    def __init__(self, handles: Handles, fit: Fit, handling: Handling, controls: Controls, base: Array) -> None:
        self._handles = handles
        self._fit = fit
        self._handling = _as_stretchy_as_now(handling, handles)
        self._base = base
        self._controls = {bone: use for bone, use in controls.items() if use.kind not in ("finger", "idle", "joint")}
        self._joints = {bone: use for bone, use in controls.items() if use.kind == "joint"}
        self._relays = {bone: control for control, bone in handling.relays.items() if control in controls}
        self._controls |= {bone: Control("turn", bone) for bone in self._relays}
        self._idle = [bone for bone, use in controls.items() if use.kind == "idle"]
        self._parents = dict(enumerate(fit.skeleton.armature.parents.tolist()))
        self.locked: dict[int, str] = {}
        """The controls that a lock has kept from their place, each with the property."""
        self._order: dict[int, Handle] = {}
        """The controls and what carries them, each after what it depends on."""
        for control in self._controls:
            self._add(control, ())
        self._only_turned = {
            index
            for index in self._order.keys() & handling.anchors.keys()
            if not is_object(bone := handles[index]) and all(each.type in _TURNING for each in bone.constraints)
        }

    def write(self, posture: Posture, reaches: dict[str, float], enough: float = 0.0) -> Gradual[None]:
        """The rig must have been evaluated. It offers a pause before each further evaluation.

        It stops early once no limb is off by more than `enough` radians.
        """
        handling = self._handling
        if not self._controls:
            return
        aim = Aim(self._fit, handling, self._controls, posture, self._handles.rest, reaches)
        seen = self._seen()
        for bone in self._idle:
            _rest(self._handles[bone], Quaternion())
        for bone in self._joints:
            set_location(self._handles[bone], Vector())
        self._set(aim, seen, _EXACT)
        if handling.probed:
            yield from self._corrected(aim, enough)

    def move_joints(self, shifts: dict[int, Array]) -> None:
        """Shift the elbows and knees that have a tweak, by their deforming bone."""
        now = self._handles.observe(self._base)
        for tweak, use in self._joints.items():
            self._move(tweak, shifts[use.bone], now)

    def _corrected(self, aim: Aim, enough: float) -> Gradual[None]:
        errors: list[float] = []
        best = None
        best_pass = 0
        for passes in range(_MOST_PASSES):
            yield
            actual = self._settled()
            errors.append(aim.limb_error(actual))
            if passes and errors[-1] < enough:
                return
            if passes and errors[-1] < _PROGRESS * min(errors[1:-1], default=np.inf):
                best = Snapshot(
                    self._handles[bone] for bone in (*self._controls, *self._joints, *self._relays.values())
                )
                best_pass = passes
            elif passes > _PATIENCE and passes - best_pass > _FRUITLESS:
                break
            if not self._correct(aim, actual, errors[-1] < _GOOD * (1 + passes / 4), passes < _PATIENCE):
                if errors[-1] < min(errors) + _GOOD:
                    return
                break
        if best:
            best.restore()

    def _correct(self, aim: Aim, actual: Observation, is_good: bool, patient: bool) -> bool:
        """Says whether any control had to change."""
        seen = self._seen()
        tolerance = _COARSE if is_good else _FINE
        moving = self._set(aim, seen, tolerance)
        if aim.follow(actual, moving if patient else ()):
            moving |= self._set(aim, seen, tolerance)
            aim.refine(actual, moving if patient else (), limbs=not is_good)
            moving |= self._set(aim, seen, tolerance)
        return bool(moving | self._seat_joints(actual))

    def _add(self, bone: int, waiting: tuple[int, ...]) -> None:
        if bone < 0 or bone in self._order or bone in waiting:
            return
        self._add(self._parents.get(bone, -1), (*waiting, bone))
        self._add(self._handling.anchors.get(bone, -1), (*waiting, bone))
        self._order[bone] = self._handles[bone]

    def _seat_joints(self, actual: Observation) -> set[int]:
        """Returns the tweaks that had to move."""
        limbs = {tweak: limb_bending_at(self._fit.skeleton.bones, use.bone) for tweak, use in self._joints.items()}
        return {tweak for tweak, limb in limbs.items() if self._move(tweak, -slide(self._fit, limb, actual), actual)}

    def _move(self, tweak: int, shift: Array, now: Observation) -> bool:
        bone = self._handles[tweak]
        place = bone.matrix_basis @ self._handles.move_by(tweak, shift, now)
        return set_location(bone, place.translation, _SEATED * self._fit.body.leg_length)

    def _settled(self) -> Observation:
        for _ in range(_SETTLING if self._handling.drifts else 0):
            bpy.context.view_layer.update()
            self._handles.armature.update_tag()
        return self._handles.observe(self._base)

    def _seen(self) -> dict[int, tuple[Matrix, Matrix]]:
        """Where each bone is now, in the armature's space, and the inverse of its own transform."""
        to_armature = self._handles.armature.matrix_world.inverted_safe()
        return {
            index: (
                to_armature @ bone.matrix_world if is_object(bone) else bone.matrix.copy(),
                bone.matrix_basis.inverted_safe(),
            )
            for index, bone in self._order.items()
        }

    def _set(self, aim: Aim, seen: dict[int, tuple[Matrix, Matrix]], tolerance: _Tolerance) -> set[int]:
        """Walk down the hierarchy, foreseeing where each bone will be. Returns the controls that had to change."""
        wanted = dict(zip(self._controls, (self._base @ aim.targets()).tolist(), strict=True))
        foreseen: dict[int, Matrix] = {}
        changed = set()
        for index, bone in self._order.items():
            parent = foreseen.get(self._parents.get(index, -1))
            effect = self._effect(index, parent, seen, foreseen)
            if control := self._controls.get(index):
                local = _convert(bone, Matrix(wanted[index]), parent, invert=True)
                if self._set_control(index, control, self._affected(index, effect.inverted_safe(), local), tolerance):
                    changed.add(index)
            own = local if index in self._relays else self._affected(index, effect, bone.matrix_basis)
            foreseen[index] = _convert(bone, own, parent)
        return changed

    def _effect(
        self, index: int, parent: Matrix | None, seen: dict[int, tuple[Matrix, Matrix]], foreseen: dict[int, Matrix]
    ) -> Matrix:
        """What constraints will add to a bone's own transform, once the control that it goes with is in place."""
        bone = self._order[index]
        anchor = self._handling.anchors.get(index)
        control = self._controls.get(index)
        if anchor is None or (control and (control.kind in (*SEEDS, "swivel") or _is_overruled(bone))):
            return Matrix()
        place, own_inverse = seen[index]
        if anchor in foreseen:
            place = foreseen[anchor].normalized() @ seen[anchor][0].normalized().inverted_safe() @ place
        return _convert(bone, place, parent, invert=True) @ own_inverse

    def _affected(self, index: int, effect: Matrix, local: Matrix) -> Matrix:
        """Constraints that only turn a bone leave its location in its parent's space."""
        result = effect @ local
        if index in self._only_turned:
            result.translation = local.translation
        return result

    def _set_control(self, index: int, control: Control, basis: Matrix, tolerance: _Tolerance) -> bool:
        bone = self._order[index]
        location, rotation, scale = basis.decompose()
        if index in self._relays:
            return set_rotation(self._handles[self._relays[index]], _relayed(bone, rotation), tolerance.radians)
        changed = False
        if not is_connected(bone):
            distance = tolerance.leg_lengths * self._fit.body.leg_length
            changed |= set_location(bone, location if control.kind in PLACED else Vector(), distance)
        if control.kind in SCALED:
            changed |= set_scale(bone, scale, tolerance.scale)
        if control.kind not in UNTURNED and index not in self._handling.relays:
            changed |= set_rotation(bone, rotation, tolerance.radians)
        self._note_locks(index, control, location, rotation)
        return changed

    def _note_locks(self, index: int, control: Control, location: Vector, rotation: Quaternion) -> None:
        """A twist that is locked out of an elbow or a swivel's swing costs nothing."""
        bone = self._order[index]
        self.locked.pop(index, None)
        is_short = (bone.location - location).length > _NOTICEABLE * self._fit.body.leg_length
        if is_short and control.kind in PLACED and any(bone.lock_location):
            self.locked[index] = "location"
        if control.kind not in (*UNTURNED, "swivel") and any(bone.lock_rotation):
            lost = bone.matrix_basis.to_quaternion().rotation_difference(rotation)
            is_end = part_of(ROLES[self._fit.skeleton.owners[control.bone]]) not in SEGMENTS
            if abs((lost if is_end else lost.to_swing_twist("Y")[0]).w) < np.cos(_NOTICEABLE):
                self.locked[index] = "rotation"


def _as_stretchy_as_now(handling: Handling, handles: Handles) -> Handling:
    """IK was studied with its stretch on. A limb whose stretch is off does not give."""
    rigid = {role for role, links in handling.witnesses.items() if not any(handles[link].ik_stretch for link in links)}
    return replace(handling, give={role: give for role, give in handling.give.items() if role not in rigid})


def _is_overruled(bone: Handle) -> bool:
    """Whether its rotation is replaced, as an FK control's may be in IK. It is set for when it no longer is."""
    return any(map(replaces_rotation, bone.constraints))


def _relayed(bone: bpy.types.PoseBone, rotation: Quaternion) -> Quaternion:
    """What the bone that this one copies must have, for this one to get `rotation`."""
    copy = local_copy(bone)
    angles = rotation.to_euler(bone.rotation_mode if rotation_name(bone) == "rotation_euler" else "XYZ")
    for axis in (axis for axis in "xyz" if copy and getattr(copy, f"invert_{axis}")):
        setattr(angles, axis, -getattr(angles, axis))
    return angles.to_quaternion()


def _rest(bone: Handle, rotation: Quaternion) -> None:
    set_location(bone, Vector())
    set_rotation(bone, rotation)


def _convert(bone: Handle, matrix: Matrix, parent: Matrix | None, invert: bool = False) -> Matrix:
    """From a bone's local transform to the armature's space or back, by its own rules of inheritance."""
    if is_object(bone):
        return matrix
    rest = bone.bone
    above = {"parent_matrix": parent, "parent_matrix_local": rest.parent.matrix_local} if parent else {}
    return rest.convert_local_to_pose(matrix, rest.matrix_local, invert=invert, **above)
