"""How exactly and how fast each rig takes a pose, as saved and in each mode, and with a human mesh where it has none.

python -m posewright.benchmarks.rigs ../shared/rigs --mocap mocap.npz [--sheet sheet.png]
"""

import argparse
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np
from PIL.Image import Image

from ..blender_addon.render import render, world_at
from ..blender_addon.rig import Character
from ..core import pipeline
from ..core.body.pose import Pose
from ..core.body.rotations import length
from ..core.body.skeleton import HAND_SHAPES
from ..core.errors import PosewrightError
from ..core.formats.sketch import sheet
from ..core.generated import Generated
from ..core.jobs import Apply
from ..core.request import Options, Request
from ..core.scene import Scene
from ..core.solver.angles import within_limits
from ..training.data.mocap import Mocap
from .dressing import dress
from .rig_measures import counting_updates, entries, errors, generate_rigify, joint_places, load, rigify_map, set_modes

_DONOR = "mpfb_default.blend"
_PICTURES = 6
_PICTURE_SIZE = 256
_COLUMNS = ("Rig", "Limb", "Palm", "Sole", "Stretch %", "Pop, cm", "Updates", "First pose, s", "Later ones, ms")


@dataclass
class Sheet:
    pictures: list[Image] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def varied_poses(path: Path, count: int) -> Pose:
    """Held-out frames, each as unlike the ones before it as can be."""
    mocap = Mocap.load(path)
    poses = within_limits(mocap.poses(mocap.held_out[::20]))
    points = poses.joints().reshape(len(poses), -1)
    chosen, gaps = [0], np.full(len(poses), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, length(points - points[chosen[-1]]))
        chosen.append(int(gaps.argmax()))
    return poses[chosen]


def _rigs(folder: Path, wanted: str) -> Iterator[tuple[str, bpy.types.Object, dict[str, str]]]:
    """Each freshly loaded, with its name and its true map."""
    for place in (folder, folder / "production"):
        for rig in entries(place):
            name = Path(rig["file"]).stem + (f" {rig['armature']}" if rig["armature"].startswith("RIG-") else "")
            if re.search(wanted, name):
                yield name, load(place / rig["file"], rig["armature"]), rig["map"] or {}
            if re.search(wanted, name) and place != folder and "foot.L" in rig["map"] and _is_bare(rig["armature"]):
                dress(armature := load(place / rig["file"], rig["armature"]), folder / _DONOR)
                yield f"{name}, with a mesh", armature, rig["map"]
    if re.search(wanted, "Rigify"):
        yield "Rigify", generate_rigify(), rigify_map()
        dress(armature := generate_rigify(), folder / _DONOR)
        yield "Rigify, with a mesh", armature, rigify_map()


def _is_bare(name: str) -> bool:
    armature = bpy.data.objects[name]
    return not any(obj.visible_get() and obj.find_armature() == armature for obj in bpy.context.view_layer.objects)


def _measured(name: str, armature: bpy.types.Object, bones: dict[str, str], poses: Pose, drawn: Sheet | None) -> str:
    """The rig's row of the table. Poses are written as saved, in one mode and in the other, by turns."""
    start = time.process_time()
    character = Character.of(armature)
    studying = time.process_time() - start
    rows = []
    for index in range(len(poses)):
        job = Apply(Generated(poses[index], "", 0, ""))
        pose = next(pipeline.run(Request([job], scene=Scene(character.body), options=Options(adapt=False)))).pose
        is_as_saved = index < len(poses) // 3
        has_modes = not is_as_saved and set_modes(armature, index % 2)
        bpy.context.view_layer.update()
        with counting_updates() as updates:
            start = time.process_time()
            Character.of(armature).write_pose(pose, ("relaxed", HAND_SHAPES[index % len(HAND_SHAPES)]))
            bpy.context.view_layer.update()
            seconds = time.process_time() - start
        misses = errors(character, bones, poses[index])
        if drawn and index < _PICTURES:
            drawn.pictures.append(render(armature, _PICTURE_SIZE, space=world_at(character.space), samples=8))
            drawn.labels.append(name)
        places = joint_places(armature, bones)
        pop = 0.0
        if has_modes and set_modes(armature, 1 - index % 2):
            pop = 100 * length(joint_places(armature, bones) - places).max()
        rows.append([*misses, pop, len(updates), seconds])
    *worst, most_updates, _ = np.max(rows, axis=0)
    cells = [f"{value:.1f}" for value in worst]
    cells += [f"{most_updates:.0f}", f"{studying + rows[0][-1]:.2f}", f"{np.median(rows, 0)[-1] * 1e3:.0f}"]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path, help="folder with rigs.json, and a folder `production` with another")
    parser.add_argument("--mocap", type=Path, required=True, help="from `posewright-train prepare mocap`")
    parser.add_argument("--poses", type=int, default=50)
    parser.add_argument("--only", default="", help="a regular expression for the rigs' names")
    parser.add_argument("--sheet", type=Path, help="also render six poses on every rig into this picture")
    options = parser.parse_args()
    poses = varied_poses(options.mocap, options.poses)
    drawn = Sheet() if options.sheet else None
    print(f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|")
    for name, armature, bones in _rigs(options.rigs, options.only):
        try:
            print(_measured(name, armature, bones, poses, drawn), flush=True)
        except PosewrightError as refusal:
            print(f"| {name} | refused: {refusal} |", flush=True)
    if drawn:
        sheet(drawn.pictures, drawn.labels, columns=_PICTURES).save(options.sheet)


if __name__ == "__main__":
    main()
