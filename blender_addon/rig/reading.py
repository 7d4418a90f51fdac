"""A Blender armature as plain data, in the armature's own space."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.body.rotations import Array, inverse, unit
from ...core.rigs.armature import NO_SKIN, Armature, Posture, Skin
from .objects import meshes_of

_SAMPLE = 12_000
"""Vertices whose weights are read: Python reads them one by one."""
_INFLUENCES = 4
_Weights = list[tuple[float, int]]
"""Weight and bone, strongest first."""
_Vertex = tuple[Array, _Weights]


def read_armature(armature: bpy.types.Object) -> Armature:
    bones = armature.data.bones
    index = {name: bone for bone, name in enumerate(bones.keys())}
    deforms = np.array([bone.use_deform for bone in bones], dtype=bool)
    skin = _read_skin(armature, index, deforms)
    deforms[skin.bones[:, 0]] = True
    if deforms.sum() < 5 or not any(bone.constraints for bone in armature.pose.bones):
        deforms[:] = True
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], dtype=int)
    return Armature(
        tuple(index), parents, _floats(bones, "head_local", 3), _floats(bones, "tail_local", 3), deforms, skin
    )


def rest_matrices(armature: bpy.types.Object) -> Array:
    return inverse(_floats(armature.data.bones, "matrix_local", 4, 4))


def read_posture(armature: bpy.types.Object, rest: Array, base: Array | None = None) -> Posture:
    """The evaluated bones, with the 4x4 transform `base` taken out."""
    bpy.context.view_layer.update()
    bones = armature.pose.bones
    place = {name: number for number, name in enumerate(bones.keys())}
    matrices = inverse(_floats(bones, "matrix", 4, 4))[[place[name] for name in armature.data.bones.keys()]]  # noqa: SIM118
    if base is not None:
        matrices = np.linalg.solve(base, matrices)
    y = unit(matrices[:, :3, 1])  # Stretched bones can be sheared.
    z = unit(np.cross(matrices[:, :3, 0], y))
    return Posture(np.stack([np.cross(y, z), y, z], axis=-1) @ inverse(rest[:, :3, :3]), matrices[:, :3, 3])


def rig_signature(armature: bpy.types.Object) -> str:
    """Changes when the bones or their mechanisms are edited, and not when they are posed."""
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    facts: list[object] = []
    for bone in armature.pose.bones:
        rest = bone.bone
        facts += (
            bone.name,
            bone.parent and bone.parent.name,
            rest.use_deform,
            rest.use_connect,
            rest.use_inherit_rotation,
        )
        facts += (*bone.lock_location, *bone.lock_rotation)
        for constraint in bone.constraints:
            facts += (constraint.type, getattr(constraint, "subtarget", ""), getattr(constraint, "pole_subtarget", ""))
            if not (constraint.influence and constraint.enabled):
                paths = {constraint.path_from_id(name) for name in ("influence", "mute", "enabled")}
                facts += () if paths & driven else ("off",)
    rest_pose = np.round(rest_matrices(armature), 3) + 0.0
    return hashlib.sha256(repr(facts).encode() + rest_pose.tobytes()).hexdigest()[:16]


def skin_signature(armature: bpy.types.Object) -> tuple:
    """A cheap sample of the meshes: enough to notice remodelling, reweighting and morphing."""
    facts: list[object] = []
    for obj in meshes_of(armature):
        vertices, keys = obj.data.vertices, obj.data.shape_keys
        sample = (vertices[index] for index in range(0, len(vertices), len(vertices) // 16 + 1))
        facts += (len(vertices), *((*v.co, *(group.weight for group in v.groups)) for v in sample))
        facts += (*obj.vertex_groups.keys(), *((m.type, m.show_viewport) for m in obj.modifiers), obj.parent_bone)
        if keys and not keys.animation_data:
            facts += (key.value for key in keys.key_blocks)
        if obj.parent_type != "BONE":
            facts += np.round(armature.matrix_world.inverted_safe() @ obj.matrix_world, 3).ravel().tolist()
    return tuple(facts)


@contextmanager
def setting(owner: Any, name: str, value: object) -> Iterator[None]:
    """A property at another value for a while."""
    before = getattr(owner, name)
    if before != value:
        setattr(owner, name, value)
    try:
        yield
    finally:
        if before != value:
            setattr(owner, name, before)


def _floats(items: bpy.types.bpy_prop_collection, name: str, *shape: int) -> Array:
    values = np.empty((len(items), *shape), dtype=np.float32)
    items.foreach_get(name, values.reshape(-1))
    return values.astype(float)


def _read_skin(armature: bpy.types.Object, index: dict[str, int], deforms: Array) -> Skin:
    """From the meshes as they are seen in rest position: with shape keys, mirrors and masks."""
    if not (meshes := meshes_of(armature)):
        return NO_SKIN
    with ExitStack() as stack:
        stack.enter_context(setting(armature.data, "pose_position", "REST"))
        for modifier in (modifier for obj in meshes for modifier in obj.modifiers if modifier.type == "ARMATURE"):
            stack.enter_context(setting(modifier, "show_viewport", False))
        graph = bpy.context.evaluated_depsgraph_get()
        share = _SAMPLE / max(
            sum(len((obj if obj.mode == "EDIT" else obj.evaluated_get(graph)).data.vertices) for obj in meshes), 1
        )
        deforming = {name: bone for name, bone in index.items() if deforms[bone]}
        skinned: list[_Vertex] = []
        hanging: list[_Vertex] = []
        for obj in (obj.evaluated_get(graph) for obj in meshes):
            groups = {group.index: deforming[group.name] for group in obj.vertex_groups if group.name in deforming}
            matrix = np.array(armature.matrix_world.inverted_safe() @ obj.matrix_world)
            vertices = obj.to_mesh().vertices
            stack.callback(obj.to_mesh_clear)
            points = _floats(vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            if groups:
                weighed = ((points[vertex], _weights(vertices[vertex], groups)) for vertex in _sample(points, share))
                skinned += (vertex for vertex in weighed if vertex[1])
            elif obj.parent_bone in index:
                rigid = _padded([(1.0, index[obj.parent_bone])])
                hanging += ((point, rigid) for point in points[_sample(points, share)])
    # Things that hang from bones are props, unless they are all there is, as on a robot.
    kept = skinned if len({weights[0][1] for _, weights in skinned}) > 5 else skinned + hanging
    if not kept:
        return NO_SKIN
    table = np.array([weights for _, weights in kept])
    return Skin(
        np.array([point for point, _ in kept]), table[..., 1].astype(int), table[..., 0] / table[..., :1].sum(1)
    )


def _weights(vertex: bpy.types.MeshVertex, bones: dict[int, int]) -> _Weights:
    weights = [
        (group.weight, bones[group.group]) for group in vertex.groups if group.group in bones and group.weight > 0
    ]
    return weights and _padded(sorted(weights, reverse=True))


def _padded(weights: _Weights) -> _Weights:
    return (weights + [(0.0, weights[0][1])] * _INFLUENCES)[:_INFLUENCES]


def _sample(points: Array, share: float) -> list[int]:
    """A share of the vertices, with the outermost along each axis, since some of those are the soles."""
    if share >= 1 or len(points) < 100:
        return list(range(len(points)))
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(points)) < share)
    outermost = np.argpartition(np.concatenate([points, -points], axis=1), 16, axis=0)[:16]
    return np.union1d(chosen, outermost).tolist()
