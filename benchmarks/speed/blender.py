"""The operators on the bpy wheel, on the mannequin and on a generated Rigify human."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest.mock import patch

import bpy

from ... import register, unregister
from ...blender_addon import preferences, tasks
from ...blender_addon.mannequin import add_mannequin
from ...blender_addon.posing import Choices, Posing
from ...blender_addon.rig import Character
from ...core.formats import pose_file
from ...core.jobs import Apply
from ...core.request import Result
from ..rig_measures import counting_updates, generate_rigify
from . import inputs
from .measuring import Figure, each, python, quietly, scaling, shown, timed, typical

_OPS = bpy.ops.posewright
_ENABLING = """
import sys, time, bpy, numpy
start = time.perf_counter()
import posewright
posewright.register()
seconds, started = time.perf_counter() - start, posewright.blender_addon.preferences.worker().pid
loaded = sys.modules.keys() & {"onnxruntime", "torch", "tokenizers", "fasttext"}
print(seconds, not (started or loaded), file=sys.stderr)
"""


def figures(folder: Path) -> Iterator[Figure]:
    seconds, idle = python("-c", _ENABLING).split()
    yield Figure("Enabling the add-on", shown(float(seconds)), "no model import, no process", idle == "True")
    register()
    _new_file()
    yield Figure("Add Mannequin", shown(timed(_OPS.add_mannequin)))
    yield from _clicks("mannequin")
    yield from _other_operators(folder, "mannequin")
    rig = generate_rigify()
    yield from _clicks("Rigify")
    yield from _writing(rig)
    yield from _other_operators(folder, "Rigify")
    yield from _long_jobs()
    yield from _sizes()
    unregister()


def _new_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def _click(prompt: str) -> None:
    with quietly():
        _OPS.generate(prompt=prompt)
    bpy.context.view_layer.update()


def _clicks(name: str) -> Iterator[Figure]:
    preferences.close_worker()
    with _stalls() as first:
        cold = timed(lambda: _click("standing at ease"))
    yield Figure(f"First click, which starts the worker and maps the rig, {name}", shown(cold))
    yield Figure(f"Longest UI stall in that click, {name}", shown(max(first)), "under 50 ms", max(first) < 0.05)
    warm = typical(_click, inputs.prompts(30))
    yield Figure(f"Click to posed rig, warm and adapted, {name}", shown(warm), "about 100 ms", warm < 0.12)
    with _stalls() as later:
        each(_click, inputs.prompts(20, first=30))
    yield Figure(f"Longest UI stall in 20 more, {name}", shown(max(later)), "under 50 ms", max(later) < 0.05)


@contextmanager
def _stalls() -> Iterator[list[float]]:
    """Step the operators as the UI's timer does, and collect how long each step and its update hold Blender."""
    stalls: list[float] = []
    advance = tasks.Task.advance

    def tick(task: tasks.Task, wait: float = 0.0) -> bool:
        time.sleep(0.005)
        start = time.perf_counter()
        try:
            return advance(task)
        finally:
            bpy.context.view_layer.update()
            stalls.append(time.perf_counter() - start)

    with patch.object(tasks.Task, "advance", tick):
        yield stalls


def _other_operators(folder: Path, rig: str) -> Iterator[Figure]:
    poses, keypoints, prompts = folder / "poses.json", inputs.keypoint_file(folder, 5), inputs.prompts(5, first=50)
    pose_file.write(poses, inputs.poses(5))
    _mark(10)
    other = _second_character()
    actions: dict[str, Callable[[int], Any]] = {
        "Generate with the keypoints engine": lambda i: _OPS.generate(prompt=prompts[i], engine="keypoints"),
        "A follow-up with pinned feet": lambda i: _OPS.generate(
            prompt="raise the left arm", seed=i, follow_up=True, pins={"foot.L", "foot.R"}
        ),
        "Apply a pose file": lambda i: _OPS.apply(filepath=str(poses), index=i),
        "Import keypoints": lambda i: _OPS.lift(filepath=str(keypoints), index=i),
        "Mirror": lambda _: _OPS.adjust(mirror=True),
        "Variations": lambda i: _OPS.variations(prompt=prompts[i]),
        "Copy Pose": lambda _: _OPS.copy_pose(character=other),
        "Key Pose": lambda _: _OPS.key(),
        "Key a sequence of 10": lambda i: _OPS.sequence(source="MARKERS", seed=i),
    }
    for name, action in actions.items():
        with quietly():
            seconds = typical(action, range(3))
            with _stalls() as stalls:
                each(action, range(3, 5))
        measured = f"{shown(seconds)}, longest stall {shown(max(stalls))}"
        yield Figure(f"{name}, {rig}", measured, "stall under 50 ms", max(stalls) < 0.05)
    with quietly():
        seconds = timed(_OPS.save_asset)
    yield Figure(f"Save as Pose Asset, with its render, {rig}", shown(seconds))


def _mark(count: int, first: int = 0) -> None:
    markers = bpy.context.scene.timeline_markers
    markers.clear()
    for number, prompt in enumerate(inputs.prompts(count, 60 + first)):
        markers.new(prompt, frame=1 + 12 * number)


def _second_character() -> str:
    """The name of a posed, stocky mannequin. The active character stays so."""
    objects, active = bpy.context.view_layer.objects, bpy.context.active_object
    _OPS.add_mannequin(height=1.2, legs=0.7, build=1.4)
    _click("kneeling, hands on the head")
    other, objects.active = objects.active, active
    return other.name


def _long_jobs() -> Iterator[Figure]:
    """Poses differ in cost, so the small job is the mean of ten that together make the large one."""

    def sequence(first: int, count: int) -> float:
        _mark(count, first)
        return timed(lambda: _OPS.sequence(source="MARKERS"))

    def copy(first: int, count: int) -> float:
        frames = {"use_range": True, "frame_start": first + 1, "frame_end": first + count}
        return timed(lambda: _OPS.copy_pose(character=keyed, **frames))

    _new_file()
    keyed = add_mannequin().name
    for what, job in ("Key a sequence of 30 and of 300", sequence), ("Copy Pose over 30 and 300 frames", copy):
        _click("standing at ease")
        with quietly():
            small, large = mean(job(first, 30) for first in range(0, 300, 30)), job(0, 300)
        yield scaling(what, small, large)
        _OPS.add_mannequin(height=1.2, legs=0.7, build=1.4)


def _writing(rig: bpy.types.Object) -> Iterator[Figure]:
    def update(_: int) -> None:
        rig.update_tag()
        bpy.context.view_layer.update()

    def write(result: Result) -> None:
        with counting_updates() as updates:
            posing.write(result)
            bpy.context.view_layer.update()
        counts.append(len(updates))

    posing, counts = Posing(Character.of(rig), Choices()), []
    results = preferences.worker().run(posing.request(list(map(Apply, inputs.poses(20)))))
    one, seconds, most = typical(update, range(20)), median(each(write, results)), max(counts)
    yield Figure("Dependency-graph updates in writing a pose to Rigify", f"at most {most}", "at most 5", most <= 5)
    measured = f"{shown(seconds)}: {seconds / one:.1f} updates of {shown(one)}"
    yield Figure("The time of that write", measured, "that of 5 updates", seconds <= 5 * one)


def _sizes() -> Iterator[Figure]:
    plain = _on_mannequin(lambda _: None)
    for what, grow in ("bones", _multiply_bones), ("vertices", _multiply_vertices):
        grown = _on_mannequin(grow)
        yield scaling(f"Mapping a rig, and with 10 times the {what}", plain[0], grown[0])
        yield scaling(f"A click, and with 10 times the {what}", plain[1], grown[1])


def _on_mannequin(change: Callable[[bpy.types.Object], None]) -> tuple[float, float]:
    _new_file()
    change(rig := add_mannequin())
    bpy.context.view_layer.update()
    return timed(lambda: Character.of(rig).body), typical(_click, inputs.prompts(7))


def _multiply_bones(rig: bpy.types.Object) -> None:
    """Strands of hair, nine bones for each that the rig has."""
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for strand in range(len(bones)):
        parent = bones["head"]
        for link in range(9):
            bone = bones.new(f"strand {strand} {link}")
            bone.parent, bone.head = parent, parent.tail
            bone.tail = (strand / 500 - 0.05, bone.head.y + 0.02, bone.head.z - 0.02)
            parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")


def _multiply_vertices(rig: bpy.types.Object) -> None:
    import bmesh  # it exists only once bpy is imported

    for child in rig.children:
        mesh = bmesh.new()
        for _ in range(10):
            mesh.from_mesh(child.data)
        mesh.to_mesh(child.data)
        mesh.free()
