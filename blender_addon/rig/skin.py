"""A character's meshes as points with their weights, in the armature's own space."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, length
from ...core.gradual import Gradual
from ...core.rigs.armature import FEWEST_BONES, Skin
from ...core.rigs.tree import along_segments
from .objects import armature_of, hanging_from, is_deformed, leader_of, meshes_of, shown_copy
from .reading import flags, floats

_SAMPLE = 12_000
"""Vertices whose weights are read: Python reads them one by one."""
_CHUNK = 500
_INFLUENCES = 4
_RIGID_PARTS = 6
"""So many bones whose only flesh hangs from them make a figure of rigid parts."""
_SNUG = 0.06
"""Of the skin's size."""
_TRIED = 50
_COMPARED = 2000
"""Points of a hanging object, and of the skin."""
_NO_ROWS = np.zeros((0, 3 + 2 * _INFLUENCES))
"""A row is a point, and then a weight and a bone for each influence, strongest first."""


def read_skin(armature: bpy.types.Object) -> Gradual[Skin]:
    """From the meshes as they are seen in rest position: with shape keys, mirrors and masks."""
    index = {name: bone for bone, name in enumerate(armature.data.bones.keys())}
    deforming = {bone.name: index[bone.name] for bone in armature.data.bones if bone.use_deform}
    skinned = [_NO_ROWS]
    hanging = []
    with _resting_meshes(armature) as meshes:
        share = _SAMPLE / max(sum(len(mesh.vertices) for _, mesh, _ in meshes), 1)
        for obj, mesh, matrix in meshes:
            groups = {group.index: deforming[group.name] for group in obj.vertex_groups if group.name in deforming}
            points = floats(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            sample = _sample(points, share)
            bone = index.get(hanging_from(obj)[1])
            if bone is not None and sample and not (groups and is_deformed(obj)):
                bone = _deformer_for(armature, bone, points)
                hanging.append(np.hstack([points[sample], [_strongest([(1, bone)])] * len(sample)]))
                continue
            for chunk in (sample[start : start + _CHUNK] for start in range(0, len(sample), _CHUNK) if groups):
                yield
                weights = [_weights(mesh.vertices[vertex], groups) for vertex in chunk]
                skinned.append(np.hstack([points[chunk], weights]))
    rows = np.concatenate(skinned)
    rows = rows[rows[:, 3] > 0]
    rows = np.concatenate([rows, *_worn(hanging, rows)])
    shares = rows[:, 3::2]
    return Skin(rows[:, :3], rows[:, 4::2].astype(int), shares / shares.sum(1, keepdims=True))


def _deformer_for(armature: bpy.types.Object, bone: int, points: Array) -> int:
    """What hangs from a control or a mechanism counts as the flesh of the nearest deforming bone."""
    bones = armature.data.bones
    deforming = np.flatnonzero(flags(bones, "use_deform"))
    if bone in deforming or len(deforming) < FEWEST_BONES:
        return bone
    heads, tails = (floats(bones, name, 3)[deforming] for name in ("head_local", "tail_local"))
    _, gaps = along_segments(points[:: len(points) // _TRIED + 1, None], heads, tails)
    return int(deforming[gaps.mean(0).argmin()])


def _worn(hanging: list[Array], skinned: Array) -> list[Array]:
    """Of the objects that hang from bones, those that are body and not props.

    On a figure of rigid parts that is all of them. Otherwise it is those that hug the skin, as gloves and boots do.
    """
    fleshed = set(skinned[:, 4])
    parts = [rows for rows in hanging if rows[0, 4] not in fleshed]
    if len({rows[0, 4] for rows in parts}) >= min(_RIGID_PARTS, len(fleshed)):
        return hanging
    flesh = skinned[:: len(skinned) // _COMPARED + 1, :3]
    size = length(np.ptp(flesh, axis=0))

    def hugs(rows: Array) -> bool:
        gaps = length(rows[:: len(rows) // _TRIED + 1, None, :3] - flesh).min(1)
        return bool(gaps.max() < _SNUG * size)

    return [rows for rows in hanging if hugs(rows)]


def skin_signature(armature: bpy.types.Object) -> tuple:
    """A cheap sample of the meshes: enough to notice remodelling, reweighting and morphing."""
    facts: list[object] = []
    for obj in meshes_of(armature):
        vertices = obj.data.vertices
        keys = obj.data.shape_keys
        sample = (vertices[index] for index in range(0, len(vertices), len(vertices) // 16 + 1))
        facts += (len(vertices), *((*v.co, *(group.weight for group in v.groups)) for v in sample))
        facts += (*obj.vertex_groups.keys(), *((m.type, m.show_viewport) for m in obj.modifiers), hanging_from(obj)[1])
        if keys and not keys.animation_data:
            facts += (key.value for key in keys.key_blocks)
        if not hanging_from(obj)[0]:
            facts += np.round(armature.matrix_world.inverted_safe() @ obj.matrix_world, 3).ravel().tolist()
    return tuple(facts)


@contextmanager
def _resting_meshes(armature: bpy.types.Object) -> Iterator[list[tuple[bpy.types.Object, bpy.types.Mesh, Array]]]:
    """Each object with a copy of its evaluated mesh, and the matrix from that to the armature."""
    objects = meshes_of(armature)
    meshes = []
    try:
        with ExitStack() as stack:
            stack.enter_context(_setting(armature.data, "pose_position", "REST"))
            for modifier in (modifier for obj in objects for modifier in obj.modifiers if modifier.type == "ARMATURE"):
                stack.enter_context(_setting(modifier, "show_viewport", False))
            shown = [obj if obj.visible_get() else stack.enter_context(shown_copy(obj)) for obj in objects]
            graph = bpy.context.evaluated_depsgraph_get()
            for obj, twin in zip(objects, shown, strict=True):
                resting = twin.evaluated_get(graph)
                matrix = np.array(armature.matrix_world.inverted_safe() @ _gap(armature, obj) @ resting.matrix_world)
                meshes.append((obj, bpy.data.meshes.new_from_object(resting), matrix))
        yield meshes
    finally:
        for _, mesh, _ in meshes:
            bpy.data.meshes.remove(mesh)


def _gap(armature: bpy.types.Object, obj: bpy.types.Object) -> Matrix:
    """From a skeleton that copies the armature's rotations, and may stand elsewhere, to the armature."""
    own = armature_of(obj) or armature
    if own == armature or leader_of(own) != armature:
        return Matrix()
    names = [group.name for group in obj.vertex_groups if all(group.name in rig.data.bones for rig in (own, armature))]
    if not names:
        return Matrix()
    start, end = (rig.matrix_world @ rig.data.bones[names[0]].head_local for rig in (own, armature))
    return Matrix.Translation(end - start)


@contextmanager
def _setting(owner: Any, name: str, value: object) -> Iterator[None]:
    """A property at another value for a while."""
    before = getattr(owner, name)
    if before != value:
        setattr(owner, name, value)
    try:
        yield
    finally:
        if before != value:
            setattr(owner, name, before)


def _weights(vertex: bpy.types.MeshVertex, bones: dict[int, int]) -> list[float]:
    pairs = [(group.weight, bones[group.group]) for group in vertex.groups if group.group in bones and group.weight > 0]
    return _strongest(sorted(pairs, reverse=True) or [(0, 0)])


def _strongest(pairs: list[tuple[float, int]]) -> list[float]:
    return [number for pair in (pairs + [(0, pairs[0][1])] * _INFLUENCES)[:_INFLUENCES] for number in pair]


def _sample(points: Array, share: float) -> list[int]:
    """A share of the vertices, with the outermost along each axis, since some of those are the soles."""
    if share >= 1 or len(points) < 100:
        return list(range(len(points)))
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(points)) < share)
    outermost = np.argpartition(np.concatenate([points, -points], axis=1), 16, axis=0)[:16]
    return np.union1d(chosen, outermost).tolist()
