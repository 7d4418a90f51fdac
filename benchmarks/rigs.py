"""How exactly each rig takes a pose, measured on its evaluated deforming bones.

python -m posewright.benchmarks.rigs ../shared/rigs --mocap mocap.npz [--sheet sheet.png]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from ..blender_addon.batch import scene_file
from ..blender_addon.render import render
from ..blender_addon.rig import Character
from ..core import pipeline
from ..core.body.pose import Pose
from ..core.body.rotations import Array, angle_between, cross, length
from ..core.body.skeleton import HAND_SHAPES, INDEX, SIDES, UP
from ..core.errors import PosewrightError
from ..core.formats.sketch import sheet
from ..core.generated import Generated
from ..core.jobs import Apply
from ..core.request import Options, Request
from ..core.rigs.skeleton import LIMBS
from ..core.scene import Scene
from ..core.solver.angles import within_limits

RIGIFY_MODES = {"IK": (0, 0), "FK": (1, 1), "mixed": (1, 0)}
"""The IK_FK switch of the left limbs and of the right."""
_GENERATE_RIGIFY = """
import os, sys, bpy
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""


def load(path: Path) -> bpy.types.Object:
    """The armature of one of the rigs that `rigs.json` beside it lists."""
    scene_file.load(path)
    return bpy.data.objects[listed(path.parent)[path.name]["armature"]]


def listed(folder: Path) -> dict[str, dict]:
    return {rig["file"]: rig for rig in json.loads((folder / "rigs.json").read_text())["rigs"]}


def generate_rigify() -> bpy.types.Object:
    """A new human and its metarig, in an empty scene. Generating corrupts the bpy 4.x wheels, so a child does it."""
    scene_file.clear()
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "human.blend"))
        subprocess.run([sys.executable, "-c", _GENERATE_RIGIFY, path], check=True, capture_output=True)
        with bpy.data.libraries.load(path) as (_, appended):
            appended.objects = ["metarig", "rig"]
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def switch_rigify(rig: bpy.types.Object, left: float, right: float, **others: object) -> None:
    for bone in rig.pose.bones:
        if "IK_FK" in bone:
            for name, value in {"IK_FK": float(left if bone.name.endswith("L") else right), **others}.items():
                bone[name] = value
    rig.update_tag()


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
        turn = np.array((posed[role].matrix @ posed[role].bone.matrix_local.inverted()).to_3x3())
        return matrix[:3, :3] @ turn @ np.linalg.solve(matrix[:3, :3], direction)

    wanted, limbs, palms, soles, stretches = pose.joints(), [0.0], [0.0], [0.0], [0.0]
    for upper, lower, end in LIMBS:
        if lower not in at:
            skeleton = character.fit.skeleton
            whole = skeleton.joints[INDEX[end]] - skeleton.joints[INDEX[upper]]
            limbs.append(angle_between(carried(upper, whole), wanted[INDEX[end]] - wanted[INDEX[upper]]))
            continue
        for a, b in ((upper, lower), (lower, end)):
            limbs.append(angle_between(at[b] - at[a], wanted[INDEX[b]] - wanted[INDEX[a]]))
            resting = (posed[b].bone.head_local - posed[a].bone.head_local).length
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
            soles.append(angle_between(carried(foot, UP), pose.rotations[INDEX[foot]] @ UP))
    return np.array([*np.degrees([max(limbs), max(palms), max(soles)]), 100 * max(stretches)])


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


def varied_poses(path: Path, count: int) -> Pose:
    """Held-out frames, each as unlike the ones before it as can be."""
    from ..training.data.mocap import Mocap  # The tests borrow this module's measures where torch is absent.

    mocap = Mocap.load(path)
    poses = within_limits(mocap.poses(mocap.held_out[::20]))
    points = poses.joints().reshape(len(poses), -1)
    chosen, gaps = [0], np.full(len(poses), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, length(points - points[chosen[-1]]))
        chosen.append(int(gaps.argmax()))
    return poses[chosen]


def _rigs(folder: Path) -> Iterator[tuple[str, bpy.types.Object, dict[str, str]]]:
    for name, rig in listed(folder).items():
        yield Path(name).stem, load(folder / name), rig["map"] or {}
    rig = generate_rigify()
    for mode, switches in RIGIFY_MODES.items():
        switch_rigify(rig, *switches)
        yield f"Rigify, {mode}", rig, rigify_map()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path, help="folder with rigs.json")
    parser.add_argument("--mocap", type=Path, required=True, help="from `posewright-train prepare mocap`")
    parser.add_argument("--poses", type=int, default=50)
    parser.add_argument("--sheet", type=Path, help="also render six poses on every rig into this picture")
    options = parser.parse_args()
    poses = varied_poses(options.mocap, options.poses)
    lines = ["| Rig | Limb | Palm | Sole | Stretch % | Updates | First use, s | Write, ms |", "|---" * 8 + "|"]
    pictures, labels = [], []
    for name, armature, bones in _rigs(options.rigs):
        start = time.perf_counter()
        try:
            character = Character.of(armature)
        except PosewrightError as refusal:
            lines.append(f"| {name} | refused: {refusal} |")
            continue
        first, rows = time.perf_counter() - start, []
        for index in range(len(poses)):
            job = Apply(Generated(poses[index], "", 0, ""))
            pose = next(pipeline.run(Request([job], scene=Scene(character.body), options=Options(adapt=False)))).pose
            hands = ("relaxed", HAND_SHAPES[index % len(HAND_SHAPES)])
            bpy.context.view_layer.update()
            with counting_updates() as updates:
                start = time.perf_counter()
                character.write_pose(pose, hands)
                bpy.context.view_layer.update()
                seconds = time.perf_counter() - start
            rows.append([*errors(character, bones, poses[index]), len(updates), seconds])
            if options.sheet and index < 6 and not name.startswith("Rigify"):
                pictures.append(render(armature, 256, space=character.space, samples=8))
                labels.append(name)
        *worst, most, _ = np.max(rows, axis=0)
        cells = [
            *(f"{value:.1f}" for value in worst),
            f"{most:.0f}",
            f"{first:.2f}",
            f"{np.median(rows, 0)[-1] * 1e3:.0f}",
        ]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    print("\n".join(lines), flush=True)
    if options.sheet:
        sheet(pictures, labels, columns=6).save(options.sheet)


if __name__ == "__main__":
    main()
