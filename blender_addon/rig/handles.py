"""All that can be moved on a rig, by number: its bones, then the objects that serve as its IK targets."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, inverse
from ...core.rigs.armature import Observation
from .channels import OBJECT_PREFIX, Handle, is_object
from .reading import floats, pose_matrices


class Handles:
    """`rest` has a 4x4 matrix for each, in the armature's space."""

    def __init__(self, armature: bpy.types.Object, objects: Sequence[bpy.types.Object], rest: Array) -> None:
        self.armature = armature
        self.objects = objects
        self.rest = rest
        self._bones = armature.data.bones.keys()
        self.names = [*self._bones, *(OBJECT_PREFIX + obj.name for obj in objects)]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        place = {name: number for number, name in enumerate(armature.pose.bones.keys())}
        self._order = [place[name] for name in self._bones]
        self._rolls = {self.numbers[bone]: self.numbers[handle] for bone, handle in _rolled_by_handles(armature)}

    def __getitem__(self, number: int) -> Handle:
        count = len(self._bones)
        return self.armature.pose.bones[self._bones[number]] if number < count else self.objects[number - count]

    def __len__(self) -> int:
        return len(self.names)

    def move_by(self, number: int, move: Array, now: Observation) -> Matrix:
        """What a handle's own transform is multiplied by, for a displacement in the armature's space."""
        handle = self[number]
        if is_object(handle) or handle.bone.use_local_location:
            return Matrix.Translation(np.linalg.lstsq(now.matrices[number, :3, :3], move, rcond=None)[0])
        return Matrix.Translation(inverse(now.turns[number]) @ move)

    def observe(self, base: Array | None = None) -> Observation:
        """As evaluated, with the 4x4 transform `base` taken out."""
        bpy.context.view_layer.update()
        matrices = pose_matrices(self.armature)[self._order]
        if self.objects:
            to_armature = self.armature.matrix_world.inverted_safe()
            matrices = np.concatenate([matrices, [to_armature @ obj.matrix_world for obj in self.objects]])
        return Observation.of(matrices if base is None else np.linalg.inv(base) @ matrices, self.rest, self._rolls)


def _rolled_by_handles(armature: bpy.types.Object) -> Iterator[tuple[str, str]]:
    """Bendy bones that only stretch from one to the next, as CloudRig's do. Their skin rolls with their end handle."""
    bones = armature.data.bones
    for number in np.flatnonzero(floats(bones, "bbone_segments") > 1).tolist():
        bone = bones[number]
        handle = bone.bbone_custom_handle_end
        is_link = handle and bone.parent and bone.parent.use_deform and bone.bbone_handle_type_end == "TANGENT"
        if is_link and [each.type for each in armature.pose.bones[bone.name].constraints] == ["STRETCH_TO"]:
            yield bone.name, handle.name
