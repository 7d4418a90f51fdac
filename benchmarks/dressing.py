"""Bind a real human mesh to a rig that came without one, since skin changes what the mapper finds."""

from pathlib import Path

import bpy
import numpy as np

from ..blender_addon.rig import Character, study
from ..blender_addon.rig.objects import meshes_of
from ..core.body.rotations import Array, length, unit
from ..core.body.skeleton import INDEX, ROLES
from ..core.rigs.fit import Fit
from ..core.rigs.roles import SEGMENTS, part_of
from ..core.rigs.tree import along_segments

_STRETCHED = (*SEGMENTS, "spine", "neck")
"""The parts whose flesh is drawn out to reach the rig's next joint."""


def dress(armature: bpy.types.Object, donor_file: Path) -> None:
    """With the largest mesh of the character in `donor_file`, bent and stretched onto the rig's rest pose."""
    fit = Character.of(armature).fit
    donor, points, faces, weights = _donor(donor_file)
    points = np.einsum("nr,rnk->nk", weights, [_carried(points, role, donor, fit) for role in range(len(ROLES))])
    points[:, 2] -= points[:, 2].min() * (1 - points[:, 2] / fit.skeleton.joints[INDEX["shin.L"], 2]).clip(0, 1)
    skin = bpy.data.objects.new("Human", bpy.data.meshes.new("Human"))
    skin.data.from_pydata((points @ fit.axes + fit.origin).tolist(), [], faces, shade_flat=False)
    for role, shares in zip(ROLES, weights.T, strict=True):
        vertices = np.flatnonzero(shares)
        for vertex, bone in zip(vertices.tolist(), _nearest_bones(points[vertices], role, fit), strict=True):
            group = skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)
            group.add([vertex], shares[vertex], "ADD")
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.scene.collection.objects.link(skin)
    study.forget()


def _donor(path: Path) -> tuple[Fit, Array, list[list[int]], Array]:
    """Its fit, and its mesh at rest in the figure's space: points, faces and (points, roles) weights."""
    with bpy.data.libraries.load(str(path.absolute())) as (stored, appended):
        appended.objects = stored.objects
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    armature = next(obj for obj in appended.objects if obj.pose)
    fit = Character.of(armature).fit
    armature.data.pose_position = "REST"
    body = max(meshes_of(armature), key=lambda obj: len(obj.data.vertices))
    mesh = body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    to_armature = armature.matrix_world.inverted() @ body.matrix_world
    points = fit.to_figure(np.array([to_armature @ vertex.co for vertex in mesh.vertices]))
    faces = [list(polygon.vertices) for polygon in mesh.polygons]
    index = fit.skeleton.armature.index
    roles = {group.index: fit.skeleton.owners[index[group.name]] for group in body.vertex_groups if group.name in index}
    weights = np.zeros((len(points), len(ROLES)))
    for vertex in mesh.vertices:
        for group in (group for group in vertex.groups if group.group in roles):
            weights[vertex.index, max(roles[group.group], 0)] += group.weight
    bpy.data.batch_remove(appended.objects)
    return fit, points, faces, weights / weights.sum(1, keepdims=True)


def _carried(points: Array, role: int, donor: Fit, fit: Fit) -> Array:
    """Where one part would take the points, from the donor's rest pose to the rig's."""
    offsets = (points - donor.skeleton.joints[role]) @ donor.rest[role] * fit.body.leg_length / donor.body.leg_length
    if part_of(ROLES[role]) in _STRETCHED:
        old, new = (each.body.rest[role + 1] - each.body.rest[role] for each in (donor, fit))
        old = old * fit.body.leg_length / donor.body.leg_length
        offsets += np.outer(offsets @ unit(old) / length(old), new - old)
    return offsets @ fit.rest[role].T + fit.skeleton.joints[role]


def _nearest_bones(points: Array, role: str, fit: Fit) -> list[str]:
    """Among the bones that share a part. One that the rig lacks goes to the part before it."""
    skeleton = fit.skeleton
    while role not in skeleton.bones:
        role = ROLES[INDEX[role] - 1]
    rig = skeleton.armature
    bones = [*skeleton.chain(role), *(skeleton.twist_bones(role) if part_of(role) in SEGMENTS else ())]
    _, gaps = along_segments(points[:, None], rig.heads[bones], rig.tails[bones])
    return [rig.names[bones[nearest]] for nearest in gaps.argmin(1)]
