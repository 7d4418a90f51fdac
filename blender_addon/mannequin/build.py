"""Gives the figure its proportions and turns it into an armature and a skinned mesh."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.rotations import Array
from ...core.body.skeleton import ARM, FORWARD, LEG, TORSO, UP
from . import figure
from .surfaces import joined_faces

_WOODS = {"Mannequin Maple": (0.66, 0.39, 0.18, 1), "Mannequin Walnut": (0.17, 0.07, 0.032, 1)}
_ROUGHNESS = 0.42
_BENDS_TO = dict.fromkeys((*TORSO, *ARM[:3]), FORWARD) | dict.fromkeys(LEG[:2], -FORWARD)


@dataclass(frozen=True)
class Proportions:
    """The height is in metres. The rest are factors on the canonical body, before it is scaled to that height."""

    height: float = CANONICAL.height
    head: float = 1.0
    torso: float = 1.0
    arms: float = 1.0
    legs: float = 1.0
    shoulders: float = 1.0
    hips: float = 1.0
    build: float = 1.0

    def stretch(self, bone: str) -> Array:
        """How much the flesh of a bone is scaled along X, Y and Z."""
        girth = self.build
        stretches = {
            "head": (self.head,) * 3,
            "neck": (girth, girth, 1),
            "hips": (self.hips * girth, girth, self.torso),
            "spine": ((self.hips + self.shoulders) / 2 * girth, girth, self.torso),
            **dict.fromkeys(("chest", "shoulder"), (self.shoulders * girth, girth, self.torso)),
            **dict.fromkeys(("upper_arm", "forearm"), (self.arms, girth, girth)),
            **dict.fromkeys(("thigh", "shin"), (girth, girth, self.legs)),
        }
        return np.array(stretches.get(bone.split(".")[0], (girth**0.5,) * 3))


def add_mannequin(proportions: Proportions | None = None) -> bpy.types.Object:
    """Add a mannequin at the origin of the active collection. Returns its armature, active and alone selected."""
    parts = figure.parts()
    bones, points = _proportioned(proportions or Proportions(), figure.bones(), parts)
    armature = _armature(bones)
    skin = _skin(parts, points)
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.view_layer.update()
    return armature


def _proportioned(
    proportions: Proportions, bones: list[figure.Bone], parts: list[figure.Part]
) -> tuple[list[figure.Bone], Array]:
    """The bones and all the parts' points, stretched bone by bone and then stood on the floor at the wanted height."""
    old = {bone.name: bone.head for bone in bones}
    new: dict[str, Array] = {}

    def carried(points: Array, bone: str, round: bool = False) -> Array:
        return new[bone] + (points - old[bone]) * (proportions.build if round else proportions.stretch(bone))

    for bone in bones:
        new[bone.name] = carried(bone.head, bone.parent) if bone.parent else bone.head
    points = np.concatenate(
        [
            sum(np.reshape(w, (-1, 1)) * carried(part.surface.points, b, part.round) for b, w in part.weights.items())
            for part in parts
        ]
    )
    floor = points[:, 2].min() * UP
    scale = proportions.height / np.ptp(points[:, 2])
    stood = [
        figure.Bone(b.name, b.parent, (new[b.name] - floor) * scale, (carried(b.tail, b.name) - floor) * scale)
        for b in bones
    ]
    return stood, (points - floor) * scale


def _armature(bones: list[figure.Bone]) -> bpy.types.Object:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in bpy.context.selected_objects:
        other.select_set(False)
    armature = _linked("Mannequin", bpy.data.armatures.new("Mannequin"))
    armature.select_set(True)
    armature.show_in_front = True
    armature.data.display_type = "WIRE"
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    edit_bones = armature.data.edit_bones
    for bone in bones:
        made = edit_bones.new(bone.name)
        made.head = bone.head
        made.tail = bone.tail
        made.parent = edit_bones[bone.parent] if bone.parent else None
        # A positive turn about X bends every hinge the way that it goes.
        made.align_roll(_BENDS_TO.get(bone.name.split(".")[0], -UP))
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _skin(parts: list[figure.Part], points: Array) -> bpy.types.Object:
    starts = np.cumsum([0, *(len(part.surface.points) for part in parts)]).tolist()
    mesh = bpy.data.meshes.new("Mannequin")
    mesh.from_pydata(points.tolist(), [], joined_faces([part.surface for part in parts]), shade_flat=False)
    for name, colour in _WOODS.items():
        mesh.materials.append(bpy.data.materials.get(name) or _material(name, colour))
    mesh.polygons.foreach_set("material_index", [part.dark for part in parts for _ in part.surface.faces])

    skin = _linked("Mannequin Body", mesh)
    for start, stop, part in zip(starts, starts[1:], parts, strict=False):
        for bone, weights in part.weights.items():
            group = skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)
            shares = np.broadcast_to(weights, stop - start).round(3)
            for share in np.unique(shares[shares > 0]):
                group.add((start + np.flatnonzero(shares == share)).tolist(), float(share), "REPLACE")
    return skin


def _material(name: str, colour: tuple[float, ...]) -> bpy.types.Material:
    """One colour, the same in the viewport, in renders and in exports."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = colour
    material.roughness = _ROUGHNESS
    if material.node_tree is None:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = colour
    shader.inputs["Roughness"].default_value = _ROUGHNESS
    return material


def _linked(name: str, data: bpy.types.ID) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    return obj
