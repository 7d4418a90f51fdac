"""A VRM file's own table of which bone is which."""

from typing import Any

import bpy

from ...core.body.skeleton import SIDE_NAMES
from ...core.rigs.roles import BoneMap

_KEY = "posewright_humanoid"
_LIMB_PARTS = {
    "Shoulder": "shoulder",
    "UpperArm": "upper_arm",
    "LowerArm": "forearm",
    "Hand": "hand",
    "UpperLeg": "thigh",
    "LowerLeg": "shin",
    "Foot": "foot",
    "Toes": "toe",
}
_ROLES = {"hips": "hips", "neck": "neck", "head": "head"} | {
    word + name: f"{part}.{side}" for name, part in _LIMB_PARTS.items() for side, word in SIDE_NAMES.items()
}


def keep_humanoid_table(document: dict[str, Any]) -> None:
    """Put the table of a glTF that has just been imported on its armature, for Blender's importer drops it."""
    table = {
        bone: document["nodes"][node].get("name", "") for bone, node in _nodes(document.get("extensions", {})).items()
    }
    for armature in bpy.data.armatures:
        if table.get("hips", "") in armature.bones:
            armature[_KEY] = table


def humanoid_table(armature: bpy.types.Object) -> BoneMap:
    """As kept above, or by the VRM add-on. Empty if there is none."""
    table = armature.data.get(_KEY) or _of_add_on(armature.data)
    return {role: table[bone] for bone, role in _ROLES.items() if table.get(bone, "") in armature.data.bones}


def _nodes(extensions: dict[str, Any]) -> dict[str, int]:
    """VRM 1 has a table, and VRM 0 a list."""
    if "VRMC_vrm" in extensions:
        return {bone: entry["node"] for bone, entry in extensions["VRMC_vrm"]["humanoid"]["humanBones"].items()}
    return {
        entry["bone"]: entry["node"] for entry in extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", ())
    }


def _of_add_on(data: bpy.types.Armature) -> dict[str, str]:
    extension = getattr(data, "vrm_addon_extension", None)
    if extension is None:
        return {}
    if extension.is_vrm0():
        return {entry.bone: entry.node.bone_name for entry in extension.vrm0.humanoid.human_bones}
    entries = extension.vrm1.humanoid.human_bones.human_bone_name_to_human_bone()
    return {name.value: entry.node.bone_name for name, entry in entries.items()}
