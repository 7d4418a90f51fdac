"""How well pins and Only Selected hold, on the evaluated bones of real rigs.

python -m posewright.benchmarks.edits CHARACTER_FILE ...
"""

import sys
from itertools import cycle, pairwise
from pathlib import Path

import bpy
import numpy as np

from .. import register
from ..blender_addon.batch import cast, scene_file
from ..blender_addon.rig import Character
from ..blender_addon.rig.channels import Snapshot
from ..core.errors import PosewrightError

PROMPTS = (
    "standing with hands on hips",
    "crouching low",
    "throwing a punch",
    "sitting on a chair",
    "reaching up high",
    "kneeling on one knee",
    "bowing",
    "running",
    "lying on the back",
)
PINS = ({"foot.L", "foot.R"}, {"hand.R"}, {"hand.L", "foot.R"}, {"hips", "hand.L"})
ARM = {"upper_arm.L", "forearm.L", "hand.L"}


def pin_drifts(character: Character) -> list[float]:
    """Millimetres, for each change of pose."""
    armature, drifts = character.armature, []

    def places(roles: set[str]) -> np.ndarray:
        bpy.context.view_layer.update()
        names = [character.bone_map[role] for role in sorted(roles) if role in character.bone_map]
        return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names]).reshape(-1, 3)

    for (first, second), pins in zip(pairwise(PROMPTS), cycle(PINS)):
        bpy.ops.posewright.generate(prompt=first)
        if len(before := places(pins)):
            bpy.ops.posewright.generate(prompt=second, pins=pins)
            drifts.append(1000 * np.linalg.norm(places(pins) - before, axis=1).max())
    return drifts


def strays(character: Character) -> int:
    """How many unselected bones change when the left arm alone is generated."""
    selected = {bone for bone, _ in character.channels() if character.roles_of([bone]) & ARM}
    bones = character.armature.pose.bones
    for bone in bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name in selected
    others = Snapshot(bone for bone in bones if bone.name not in selected)
    bpy.ops.posewright.generate(prompt="left arm raised", only_selected=True)
    return len(others.changed())


def main(files: list[str]) -> None:
    register()
    print("| Character | Median pin drift | Worst | Unselected bones changed |\n|---|---|---|---|")
    for path in map(Path, files):
        try:
            scene_file.load(path)
            character = cast.default()
        except PosewrightError as error:
            print(f"| {path.name} | {error} | | |")
            continue
        bpy.context.view_layer.objects.active = character.armature
        drifts = pin_drifts(character) or [np.nan]
        print(f"| {path.name} | {np.median(drifts):.1f} mm | {max(drifts):.1f} mm | {strays(character)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
