"""A pose bone's location and rotation, set the way its animator would: in its own mode, and not where locked."""

import math
from collections.abc import Iterable

import bpy
from mathutils import Quaternion, Vector

Channel = tuple[str, str]
"""A bone's name and one of its properties, such as `location`."""

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Snapshot:
    """The transforms of some bones, exactly as they were."""

    def __init__(self, bones: Iterable[bpy.types.PoseBone]) -> None:
        self._values = [
            (bone, name, tuple(getattr(bone, name)))
            for bone in bones
            for name in ("location", rotation_name(bone), "scale")
        ]

    def changed(self) -> list[Channel]:
        return [(bone.name, name) for bone, name, value in self._values if tuple(getattr(bone, name)) != value]

    def restore(self) -> None:
        for bone, name, value in self._values:
            if tuple(getattr(bone, name)) != value:
                setattr(bone, name, value)


def rotation_name(bone: bpy.types.PoseBone) -> str:
    return _ROTATIONS.get(bone.rotation_mode, "rotation_euler")


def can_move(bone: bpy.types.PoseBone) -> bool:
    return not (bone.bone.use_connect or all(bone.lock_location))


def can_turn(bone: bpy.types.PoseBone) -> bool:
    return not all(bone.lock_rotation)


def set_location(bone: bpy.types.PoseBone, location: Vector, tolerance: float = 0.0) -> bool:
    """Says whether it had to change by more than `tolerance`; if not, it stays."""
    present = bone.location
    location = Vector(
        [old if locked else new for old, new, locked in zip(present, location, bone.lock_location, strict=True)]
    )
    if changes := (location - present).length > tolerance:
        bone.location = location
    return changes


def set_rotation(bone: bpy.types.PoseBone, rotation: Quaternion, tolerance: float = 0.0) -> bool:
    """Likewise, in radians."""
    present, name = bone.matrix_basis.to_quaternion(), rotation_name(bone)
    order = bone.rotation_mode if name == "rotation_euler" else "XYZ"
    angles = rotation.to_euler(order)
    if any(bone.lock_rotation):  # Of the two ways to spell a rotation, take the one that needs the locked axes less.
        held = bone.rotation_euler if name == "rotation_euler" else present.to_euler(order)
        other = angles.copy()
        other[:] = [
            math.pi + angle * (-1 if axis == order[1] else 1) for axis, angle in zip("XYZ", angles, strict=True)
        ]
        other.make_compatible(held)
        for spelling in (angles, other):
            spelling[:] = [
                old if lock else new for old, new, lock in zip(held, spelling, bone.lock_rotation, strict=True)
            ]
        angles = max((angles, other), key=lambda spelling: abs(spelling.to_quaternion().dot(rotation)))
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
