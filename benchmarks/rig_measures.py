"""Loading the test rigs, and measuring their evaluated deforming bones."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from ..blender_addon.batch import scene_file
from ..blender_addon.rig import Character
from ..core.body.pose import Pose
from ..core.body.rotations import Array, angle_between, cross, length
from ..core.body.skeleton import INDEX, SIDES, UP
from ..core.rigs.roles import LIMBS

_MODE_SWITCH = re.compile(r"IK_FK|ik_fk_switch|ik_(arm|leg)_[LR]|ik_(left|right)_(upper_?arm|thigh|arm|leg)")
"""Those of Rigify, Auto-Rig Pro, BlenRig and CloudRig."""
_GENERATE_RIGIFY = """
import json, os, sys, bpy, mathutils
bpy.ops.preferences.addon_enable(module="rigify")
limbs = json.loads(sys.argv[2])
(bpy.ops.object.armature_basic_human_metarig_add if limbs else bpy.ops.object.armature_human_metarig_add)()
bpy.ops.object.mode_set(mode="EDIT")
bones = bpy.context.object.data.edit_bones
for side, sign in (("L", 1), ("R", -1)):
    for first, tails in limbs.items():
        start = bones[f"{first}.{side}"].head.copy()
        for name, (x, y, z) in tails.items():
            bones[f"{name}.{side}"].tail = start + mathutils.Vector((sign * x, y, z))
bpy.ops.object.mode_set(mode="OBJECT")
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""


def load(path: Path, armature: str = "") -> bpy.types.Object:
    """The armature of one of the rigs that `rigs.json` beside it lists."""
    scene_file.load(path)
    return bpy.data.objects[armature or listed(path.parent)[path.name]["armature"]]


def entries(folder: Path) -> list[dict]:
    return json.loads((folder / "rigs.json").read_text())["rigs"]


def listed(folder: Path) -> dict[str, dict]:
    """The last rig of each file."""
    return {rig["file"]: rig for rig in entries(folder)}


def generate_rigify(limbs: dict[str, dict[str, list[float]]] | None = None) -> bpy.types.Object:
    """A new human and its metarig, in an empty scene. Generating corrupts the bpy 4.x wheels, so a child does it.

    `limbs` gives the basic human another rest pose: by a limb's first bone, the left tails from where that starts.
    """
    scene_file.clear()
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "human.blend"))
        subprocess.run(
            [sys.executable, "-c", _GENERATE_RIGIFY, path, json.dumps(limbs or {})], check=True, capture_output=True
        )
        with bpy.data.libraries.load(path) as (_, appended):
            appended.objects = ["metarig", "rig"]
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def set_modes(rig: bpy.types.Object, value: int) -> bool:
    """Throw all of a rig's switches between IK and FK one way. Says whether it has any."""
    switches = [(bone, name) for bone in rig.pose.bones for name in bone.keys() if _MODE_SWITCH.fullmatch(name)]  # noqa: SIM118
    for bone, name in switches:
        bone[name] = type(bone[name])(value)
    rig.update_tag()
    return bool(switches)


def joint_places(armature: bpy.types.Object, bones: dict[str, str]) -> Array:
    """In the world."""
    bpy.context.view_layer.update()
    names = [name for name in bones.values() if isinstance(name, str)]
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names])


def rigify_map() -> dict[str, str]:
    return {role: f"DEF-{role}" for limb in LIMBS for role in limb}


def errors(character: Character, bones: dict[str, str], pose: Pose) -> Array:
    """The worst limb, palm and sole in degrees, and the largest stretch in percent. `bones` is the true map."""
    bpy.context.view_layer.update()
    armature = character.armature
    matrix = np.linalg.inv(character.space) @ np.array(armature.matrix_world)
    bones = character.bone_map | {role: name for role, name in bones.items() if role in INDEX and isinstance(name, str)}
    posed = {role: armature.pose.bones[name] for role, name in bones.items()}
    at = {role: matrix[:3, :3] @ bone.head for role, bone in posed.items()}

    def carried(role: str, direction: Array) -> Array:
        """A direction of the rest pose, in the figure's space, as the skin has it now."""
        return matrix[:3, :3] @ _skin_turn(armature, bones[role]) @ character.fit.axes.T @ direction

    size = character.body.leg_length / character.fit.body.leg_length / length(matrix[:3, :3] @ character.fit.axes[2])
    wanted, limbs, palms, soles, stretches = pose.joints(), [0.0], [0.0], [0.0], [0.0]
    for upper, lower, end in LIMBS:
        if lower not in at:
            skeleton = character.fit.skeleton
            whole = skeleton.joints[INDEX[end]] - skeleton.joints[INDEX[upper]]
            limbs.append(angle_between(carried(upper, whole), wanted[INDEX[end]] - wanted[INDEX[upper]]))
            continue
        for a, b in ((upper, lower), (lower, end)):
            if b not in at:
                whole = np.diff(character.fit.skeleton.joints[[INDEX[a], INDEX[b]]], axis=0)[0]
                limbs.append(angle_between(carried(a, whole), wanted[INDEX[b]] - wanted[INDEX[a]]))
                continue
            limbs.append(angle_between(at[b] - at[a], wanted[INDEX[b]] - wanted[INDEX[a]]))
            resting = (posed[b].bone.head_local - posed[a].bone.head_local).length * size
            stretches.append(abs((posed[b].head - posed[a].head).length / resting - 1))
    for side, sign in zip(SIDES, (1, -1), strict=True):
        hand, foot = f"hand.{side}", f"foot.{side}"
        if (
            len(knuckles := [at[role] for f in ("index", "middle", "ring", "little") if (role := f"{f}.{side}") in at])
            > 1
        ):
            back = cross(knuckles[-1] - at[hand], knuckles[0] - at[hand]) * -sign
            palms.append(angle_between(back, pose.rotations[INDEX[hand]] @ UP))
        elif hand in at:
            back = carried(hand, character.fit.rest[INDEX[hand]] @ UP)
            palms.append(angle_between(back, pose.rotations[INDEX[hand]] @ UP))
        if foot in at:
            soles.append(
                angle_between(carried(foot, character.fit.rest[INDEX[foot]] @ UP), pose.rotations[INDEX[foot]] @ UP)
            )
    return np.array([*np.degrees([max(limbs), max(palms), max(soles)]), 100 * max(stretches)])


def _skin_turn(armature: bpy.types.Object, name: str) -> Array:
    """From the rest pose. That of a bendy bone is its last segment's, swung onto the bone."""
    bone = armature.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones[name]
    turn = bone.matrix.to_3x3()
    if (last := bone.bone.bbone_segments) > 1:
        segment = (bone.bbone_segment_matrix(last) @ bone.bbone_segment_matrix(last, rest=True).inverted()).to_3x3()
        turn @= segment.col[1].rotation_difference((0, 1, 0)).to_matrix() @ segment
    return np.array(turn.normalized() @ bone.bone.matrix_local.to_3x3().inverted())


@contextmanager
def counting_updates() -> Iterator[list[object]]:
    updates: list[object] = []

    def count(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
        updates.append(graph)

    bpy.app.handlers.depsgraph_update_post.append(count)
    try:
        yield updates
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(count)
