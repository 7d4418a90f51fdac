"""A control's location and rotation, set the way its animator would: in its own mode, and not where locked."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector

Handle: TypeAlias = bpy.types.PoseBone | bpy.types.Object
"""A bone, or an object that the rig's IK reaches for."""
Channel = tuple[str, str]
"""A control's name and one of its properties, such as `location`."""
OBJECT_PREFIX = "object:"
"""Stands before the name of a control that is an object."""

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_TWIST_ONLY = [True, False, True]


class Snapshot:
    """The transforms of some handles, exactly as they were. It holds no bone, since one of a removed object dangles."""

    def __init__(self, handles: Iterable[Handle]) -> None:
        self._values = [
            (
                handle.id_data,
                None if is_object(handle) else handle.name,
                {name: getattr(handle, name)[:] for name in ("location", rotation_name(handle), "scale")},
            )
            for handle in handles
        ]

    def __enter__(self) -> None:
        """It is restored on the way out."""

    def __exit__(self, *_error: object) -> None:
        self.restore()

    def changed(self) -> set[str]:
        return {name_of(handle) for handle, _, _ in self._differences()}

    def restore(self) -> None:
        for handle, name, value in self._differences():
            setattr(handle, name, value)

    def _differences(self) -> Iterator[tuple[Handle, str, tuple[float, ...]]]:
        for obj, bone, values in self._values:
            with suppress(ReferenceError, KeyError):
                handle = obj if bone is None else obj.pose.bones[bone]
                yield from ((handle, name, old) for name, old in values.items() if getattr(handle, name)[:] != old)


def is_object(handle: Handle) -> bool:
    return isinstance(handle, bpy.types.Object)


def name_of(handle: Handle) -> str:
    return OBJECT_PREFIX + handle.name if is_object(handle) else handle.name


def handle_named(armature: bpy.types.Object, name: str) -> Handle:
    return armature.pose.bones.get(name) or bpy.data.objects[name.removeprefix(OBJECT_PREFIX), None]


def rotation_name(handle: Handle) -> str:
    return _ROTATIONS.get(handle.rotation_mode, "rotation_euler")


def can_move(handle: Handle) -> bool:
    return not (is_connected(handle) or all(handle.lock_location))


def is_connected(handle: Handle) -> bool:
    return not is_object(handle) and handle.bone.use_connect


def can_turn(handle: Handle) -> bool:
    return not all(handle.lock_rotation)


def only_twists(handle: Handle) -> bool:
    return list(handle.lock_rotation) == _TWIST_ONLY


def set_location(handle: Handle, location: Vector, tolerance: float = 0.0) -> bool:
    """Says whether it had to change by more than `tolerance`; if not, it stays."""
    return _set_vector(handle, "location", location, tolerance)


def set_scale(handle: Handle, scale: Vector, tolerance: float = 0.0) -> bool:
    return _set_vector(handle, "scale", scale, tolerance)


def set_rotation(handle: Handle, rotation: Quaternion, tolerance: float = 0.0) -> bool:
    """Likewise, in radians."""
    present = handle.matrix_basis.to_quaternion()
    name = rotation_name(handle)
    locks = list(handle.lock_rotation)
    if locks.count(True) == 2:  # The free axis takes its whole part of the turn, whatever the order of the angles.
        axis = "XYZ"[locks.index(False)]
        rotation = Matrix.Rotation(rotation.to_swing_twist(axis)[1], 3, axis).to_quaternion()
    if name == "rotation_quaternion" and handle.lock_rotations_4d:
        if locks.count(True) == 1:
            rotation = rotation.to_swing_twist("XYZ"[locks.index(True)])[0]
        if any(locks):
            rotation = Quaternion(
                [abs(rotation.w), *_unless_locked(present[1:], (rotation * math.copysign(1, rotation.w))[1:], locks)]
            )
            rotation.normalize()
    elif name == "rotation_euler" or any(locks):
        angles = _angles(rotation, handle.rotation_euler if name == "rotation_euler" else present.to_euler(), locks)
        rotation = angles.to_quaternion()
    if 2 * min((rotation - present).magnitude, (rotation + present).magnitude) <= tolerance:
        return False
    if name == "rotation_euler":
        handle.rotation_euler = angles
    elif name == "rotation_quaternion":
        handle.rotation_quaternion = rotation if rotation.w >= 0 else -rotation
    else:
        axis, angle = rotation.to_axis_angle()
        handle.rotation_axis_angle = (angle, *axis)
    return True


def _angles(rotation: Quaternion, present: Euler, locks: list[bool]) -> Euler:
    """A locked twist is taken out first, so that the bone still points the right way."""
    order = "Y" + present.order.replace("Y", "") if locks[1] else present.order
    plain = rotation.to_euler(order)
    flipped = [
        math.pi - angle if axis == order[1] else math.pi + angle for axis, angle in zip("XYZ", plain, strict=True)
    ]
    spellings = [plain, [math.remainder(angle, math.tau) for angle in flipped]] if any(locks) else [plain]
    allowed = (Euler(_unless_locked(present, angles, locks), present.order) for angles in spellings)
    return max(allowed, key=lambda angles: abs(angles.to_quaternion().dot(rotation)))


def _set_vector(handle: Handle, name: str, value: Vector, tolerance: float) -> bool:
    present = getattr(handle, name)
    value = Vector(_unless_locked(present, value, getattr(handle, f"lock_{name}")))
    if changes := (value - present).length > tolerance:
        setattr(handle, name, value)
    return changes


def _unless_locked(present: Iterable[float], wanted: Iterable[float], locks: Iterable[bool]) -> list[float]:
    return [old if locked else new for old, new, locked in zip(present, wanted, locks, strict=True)]
