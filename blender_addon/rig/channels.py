"""A pose bone's location and rotation, set the way its animator would: in its own mode, and not where locked."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

import bpy
from mathutils import Euler, Quaternion, Vector

Channel = tuple[str, str]
"""A bone's name and one of its properties, such as `location`."""

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Snapshot:
    """The transforms of some bones, exactly as they were. It holds no bone, since one of a removed object dangles."""

    def __init__(self, bones: Iterable[bpy.types.PoseBone]) -> None:
        self._values = [
            (
                bone.id_data,
                bone.name,
                {name: getattr(bone, name)[:] for name in ("location", rotation_name(bone), "scale")},
            )
            for bone in bones
        ]

    def changed(self) -> set[str]:
        return {bone.name for bone, _, _ in self._differences()}

    def restore(self) -> None:
        for bone, name, value in self._differences():
            setattr(bone, name, value)

    def _differences(self) -> Iterator[tuple[bpy.types.PoseBone, str, tuple[float, ...]]]:
        for armature, bone_name, values in self._values:
            with suppress(ReferenceError, KeyError):
                bone = armature.pose.bones[bone_name]
                yield from ((bone, name, value) for name, value in values.items() if getattr(bone, name)[:] != value)


def rotation_name(bone: bpy.types.PoseBone) -> str:
    return _ROTATIONS.get(bone.rotation_mode, "rotation_euler")


def can_move(bone: bpy.types.PoseBone) -> bool:
    return not (bone.bone.use_connect or all(bone.lock_location))


def can_turn(bone: bpy.types.PoseBone) -> bool:
    return not all(bone.lock_rotation)


def set_location(bone: bpy.types.PoseBone, location: Vector, tolerance: float = 0.0) -> bool:
    """Says whether it had to change by more than `tolerance`; if not, it stays."""
    return _set_vector(bone, "location", location, tolerance)


def set_scale(bone: bpy.types.PoseBone, scale: Vector, tolerance: float = 0.0) -> bool:
    return _set_vector(bone, "scale", scale, tolerance)


def set_rotation(bone: bpy.types.PoseBone, rotation: Quaternion, tolerance: float = 0.0) -> bool:
    """Likewise, in radians."""
    present, name = bone.matrix_basis.to_quaternion(), rotation_name(bone)
    locks = list(bone.lock_rotation)
    if name == "rotation_quaternion" and bone.lock_rotations_4d:
        if locks.count(True) == 1:
            rotation = rotation.to_swing_twist("XYZ"[locks.index(True)])[0]
        if any(locks):
            rotation = Quaternion(
                [abs(rotation.w), *_unless_locked(present[1:], (rotation * math.copysign(1, rotation.w))[1:], locks)]
            )
            rotation.normalize()
    elif name == "rotation_euler" or any(locks):
        angles = _angles(rotation, bone.rotation_euler if name == "rotation_euler" else present.to_euler(), locks)
        rotation = angles.to_quaternion()
    if 2 * min((rotation - present).magnitude, (rotation + present).magnitude) <= tolerance:
        return False
    if name == "rotation_euler":
        bone.rotation_euler = angles
    elif name == "rotation_quaternion":
        bone.rotation_quaternion = rotation if rotation.w >= 0 else -rotation
    else:
        axis, angle = rotation.to_axis_angle()
        bone.rotation_axis_angle = (angle, *axis)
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


def _set_vector(bone: bpy.types.PoseBone, name: str, value: Vector, tolerance: float) -> bool:
    present = getattr(bone, name)
    value = Vector(_unless_locked(present, value, getattr(bone, f"lock_{name}")))
    if changes := (value - present).length > tolerance:
        setattr(bone, name, value)
    return changes


def _unless_locked(present: Iterable[float], wanted: Iterable[float], locks: Iterable[bool]) -> list[float]:
    return [old if locked else new for old, new, locked in zip(present, wanted, locks, strict=True)]
