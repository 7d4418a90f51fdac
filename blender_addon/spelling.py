"""One rotation can be written in several ways, and curves take the short way only between the right ones."""

import bpy
import numpy as np

from ..core.body.rotations import Array

ROTATIONS = ("rotation_quaternion", "rotation_axis_angle", "rotation_euler")


def nearest_spelling(owner: bpy.types.ID, path: str, values: Array, near: Array) -> Array:
    """The same rotation of a bone or an object, in the numbers that lie closest to `near`. Other values stay."""
    if not path.endswith(ROTATIONS):
        return values
    parent, _, name = path.rpartition(".")
    spellings = _spellings(owner.path_resolve(parent) if parent else owner, name, values, near)
    return min(spellings, key=lambda spelling: np.abs(spelling - near).sum())


def _spellings(turned: "bpy.types.PoseBone | bpy.types.Object", name: str, values: Array, near: Array) -> list[Array]:
    if name == "rotation_quaternion":
        return [values, -values]
    if name == "rotation_axis_angle":
        spellings = [values, -values]
        angles = np.array([1, 0, 0, 0])
    else:
        flipped = np.pi + values * [-1 if axis == turned.rotation_euler.order[1] else 1 for axis in "XYZ"]
        spellings = [values] if any(turned.lock_rotation) else [values, flipped]
        angles = np.ones(3)
    return [spelling + angles * 2 * np.pi * np.round((near - spelling) / (2 * np.pi)) for spelling in spellings]
