"""Pose characters into glTF and FBX, open the results in Blender, and compare them with what went in.

python -m posewright.benchmarks.exports ../shared/rigs ../shared/rigs/production
"""

import contextlib
import io
import json
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np

from .. import cli
from ..blender_addon import preferences
from ..blender_addon.batch import cast, scene_file
from ..blender_addon.batch.clips import SETTLING
from ..blender_addon.compat import (
    Slot,
    assign,
    fcurves_in,
    imported_clip_names,
    is_made_for,
    leave_before_a_crash,
    slots_in,
)
from ..blender_addon.frames import Properties, go_to
from ..core.errors import PosewrightError
from ..core.formats.gltf import SUFFIXES

Joints = dict[str, np.ndarray]
Action = tuple[bpy.types.Action, Slot]

PROMPTS = ["kneeling", "both arms raised overhead"]
_BLENDER_RATE = 24
"""Frames a second, at which a glTF is keyed."""
MOMENTS = (0, 0.5, 1)
"""Shares of a clip's length at which joints are compared."""


@dataclass
class Contents:
    """A scene, read without the add-on's own ideas of what it holds."""

    objects: dict[str, str]
    """The types of the meshes, cameras and lamps that are rendered."""
    triangles: dict[str, int]
    shape_keys: dict[str, list[str]]
    materials: set[str]
    textures: int
    clips: dict[str, tuple[float, list[Joints]]] = field(default_factory=dict)
    """Seconds, and where the joints are at each moment."""


@dataclass
class Trip:
    before: Contents
    after: Contents
    said: list[str]
    pose_error: float
    clip_error: float
    """Both are the largest distance of a joint, as a share of the skeleton's size."""

    @property
    def differences(self) -> list[str]:
        found = [
            name
            for name in ("objects", "triangles", "shape_keys", "materials", "textures")
            if getattr(self.before, name) != getattr(self.after, name)
        ]
        lengths = {name: seconds for name, (seconds, _) in self.after.clips.items()}
        old = self.before.clips.items()
        return found + [f"clip {name}" for name, (seconds, _) in old if abs(lengths.get(name, -1) - seconds) > 0.01]


def round_trip(character: Path, suffix: str, folder: Path, armature: str = "") -> Trip:
    """The poses are compared with those that the same command keys into a .blend."""
    scene_file.load(character, keep_timing=True)
    name = armature or max(cast.armatures(), key=lambda rig: len(rig.pose.bones)).name
    bones = [bone.name for bone in bpy.data.objects[name].data.bones if bone.use_deform]
    rate = bpy.context.scene.render.fps
    before = contents(character, name, bones)
    wanted = _keyed_in_a_blend(character, name, bones, folder)

    said = _pose(character, name, out := folder / f"shot{suffix}")
    if suffix == ".fbx":
        scene_file.load(out, keep_timing=True)
        _disconnect(name)
    else:
        scene_file.import_gltf(out, out, rate)
    after = contents(out, name, bones)
    _, action = _clips(out, name)["Posewright"]
    _play(name, action)
    step = rate / _BLENDER_RATE if character.suffix in SUFFIXES and suffix in SUFFIXES else 1
    posed = [_joints(name, bones, frame * step) for frame in (1, 2)]
    kept = before.clips.keys() & after.clips.keys()
    moments = [pair for clip in kept for pair in zip(before.clips[clip][1], after.clips[clip][1], strict=True)]
    return Trip(before, after, said, _error(zip(wanted, posed, strict=True)), _error(moments))


def _keyed_in_a_blend(character: Path, armature: str, bones: list[str], folder: Path) -> list[Joints]:
    if character.suffix != ".blend":  # an export poses it without its first clip
        scene_file.load(character)
        rig = bpy.data.objects[armature]
        if rig.animation_data:
            _play(armature, (None, None))
        scene_file.save_blend(character := folder / "still.blend")
    _pose(character, armature, folder / "shot.blend")
    scene_file.load(folder / "shot.blend")
    return [_joints(armature, bones, frame) for frame in (1, 2)]


def _disconnect(armature: str) -> None:
    """Blender's FBX importers connect bones that touch, and then ignore the translations that the file has."""
    rig = bpy.context.view_layer.objects.active = bpy.data.objects[armature]
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")


def contents(path: Path, armature: str, bones: list[str]) -> Contents:
    shapes = {bone.custom_shape for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones}
    kinds = ("MESH", "CAMERA", "LIGHT")
    objects = [obj for obj in bpy.context.view_layer.objects if obj.type in kinds and obj not in shapes]
    objects = [obj for obj in objects if not (obj.hide_render or all(c.hide_render for c in obj.users_collection))]
    meshes = [obj for obj in objects if obj.type == "MESH"]
    depsgraph = bpy.context.evaluated_depsgraph_get()
    triangles = {obj.name: len(obj.evaluated_get(depsgraph).data.loop_triangles) for obj in meshes}
    materials = {
        obj.material_slots[face.material_index].material
        for obj in meshes
        if obj.material_slots
        for face in obj.data.polygons
    } - {None}
    nodes = [node for material in materials if material.node_tree for node in material.node_tree.nodes]
    found = Contents(
        {obj.name: obj.type for obj in objects if triangles.get(obj.name, 1)},
        {name: count for name, count in triangles.items() if count},
        {obj.name: obj.data.shape_keys.key_blocks.keys()[1:] for obj in meshes if obj.data.shape_keys},
        {material.name for material in materials},
        len({node.image for node in nodes if getattr(node, "image", None) and node.image.size[0] > 1}),
    )
    rate = bpy.context.scene.render.fps
    switches = Properties((rig, path) for rig in cast.armatures() for path in _switches(rig))
    for name, (span, action) in sorted(_clips(path, armature).items()):
        switches.restore()
        _play(armature, action)
        frames = [span[0] + round(moment * (span[1] - span[0]) - 0.01) for moment in MOMENTS]
        # A rig with dependency cycles may settle elsewhere after a jump, so a .blend's clip is played through.
        visited = np.arange(frames[0], frames[-1] + 1).tolist() if path.suffix == ".blend" else frames
        joints = {frame: _joints(armature, bones, frame) for frame in visited}
        found.clips[name] = (span[1] - span[0]) / rate, [joints[frame] for frame in frames]
    return found


def _clips(path: Path, armature: str) -> dict[str, tuple[tuple[float, float], Action]]:
    """The frames and the action of each clip that moves the armature, by the name that it has in the file."""
    names = {} if path.suffix == ".blend" else imported_clip_names(path.suffix == ".fbx")
    constraints = (constraint for rig in cast.armatures() for bone in rig.pose.bones for constraint in bone.constraints)
    mechanisms = {constraint.action for constraint in constraints if constraint.type == "ACTION"}
    active = {rig.name: rig.animation_data.action for rig in cast.armatures() if rig.animation_data}
    foreign = set(active.values()) - {active.get(armature)} if path.suffix == ".blend" else set()
    clips = {}
    for action in set(bpy.data.actions) - mechanisms - foreign:
        name = names.get(action, action.name)
        for slot in slots_in(action):
            moves_bones = any(curve.data_path.startswith("pose.") for curve in fcurves_in(action, slot))
            if is_made_for(action, slot, bpy.data.objects[armature]) or (moves_bones and name not in clips):
                clips[name] = action.curve_frame_range[:], (action, slot)
    return clips


def _switches(rig: bpy.types.Object) -> list[str]:
    """Custom properties, such as for IK or FK, which one clip must not leave set for the next."""
    properties = ((bone, name, value) for bone in rig.pose.bones for name, value in bone.items())
    return [f'{bone.path_from_id()}["{name}"]' for bone, name, value in properties if isinstance(value, int | float)]


def _play(armature: str, action: Action) -> None:
    rig = bpy.data.objects[armature]
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    animation = rig.animation_data or rig.animation_data_create()
    animation.use_nla = False
    assign(animation, *action)


def _joints(armature: str, bones: list[str], frame: float) -> Joints:
    for _ in range(SETTLING):
        go_to(frame)
    rig = bpy.data.objects[armature]
    return {name: np.array(rig.matrix_world @ rig.pose.bones[name].head) for name in bones if name in rig.pose.bones}


def _error(pairs: Iterable[tuple[Joints, Joints]]) -> float:
    errors = [0.0]
    for first, second in pairs:
        wanted, actual = (np.array([each[name] for name in second]) for each in (first, second))
        errors.append(np.linalg.norm(wanted - actual, axis=1).max() / np.ptp(wanted, axis=0).max())
    return max(errors)


def _pose(character: Path, armature: str, out: Path) -> list[str]:
    with contextlib.redirect_stderr(io.StringIO()) as said:
        code = cli.main(
            ["pose", *PROMPTS, f"--character={character}", f"--armature={armature}", "--frame=1", f"--out={out}"]
        )
    lines = [line for line in said.getvalue().splitlines() if line.strip() and "%|" not in line]
    if code:
        raise PosewrightError(" ".join(lines))
    return lines


def main(folders: list[Path]) -> None:
    print("| Character | To | Clips | Meshes | Pose error | Clip error | Differences | Said |")
    for folder in folders:
        for entry in json.loads((folder / "rigs.json").read_text())["rigs"]:
            for suffix in ".glb", ".fbx":
                print(f"| {entry['file']} | {suffix} | {_row(folder / entry['file'], suffix, entry.get('armature'))} |")
    preferences.close_worker()
    leave_before_a_crash(0)


def _row(character: Path, suffix: str, armature: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            trip = round_trip(character, suffix, Path(folder), armature)
        except PosewrightError as error:
            return f"not posed: {error}"
    return (
        f"{len(trip.before.clips)} to {len(trip.after.clips)} | {len(trip.before.triangles)} to "
        f"{len(trip.after.triangles)} | {trip.pose_error:.3%} | {trip.clip_error:.3%} | "
        f"{', '.join(trip.differences)} | {' '.join(trip.said)}"
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
