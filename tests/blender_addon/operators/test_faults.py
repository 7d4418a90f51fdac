"""Each fault gives one sentence, leaves the scene as it was, and the next request works."""

import os
import signal
from types import SimpleNamespace

import bpy
import pytest

import posewright
from posewright.blender_addon import preferences, tasks
from posewright.blender_addon.operators.base import PosingOperator
from posewright.blender_addon.rig import Character
from posewright.blender_addon.settings import stored
from posewright.core.errors import PosewrightError
from posewright.core.request import Request, draws

ops = bpy.ops.posewright


def state(figure):
    return figure.values(), bpy.data.objects.keys(), bpy.data.actions.keys(), len(bpy.context.scene.posewright.history)


@pytest.mark.parametrize(
    ("operator", "arguments", "message"),
    [
        ("generate", {"prompt": " "}, "The prompt is empty"),
        ("generate", {"prompt": "a" * 5000}, "the limit is 1,000"),
        ("apply", {"filepath": "missing.json"}, "Cannot read"),
        ("apply", {"filepath": __file__}, "not valid JSON"),
        ("apply", {}, "No file was chosen"),
        ("lift", {"filepath": __file__}, "not valid JSON"),
        ("recall", {"index": 3}, "no pose 3 in the history"),
        ("sequence", {}, "no prompts yet"),
        ("sequence", {"source": "MARKERS"}, "No timeline marker"),
        ("save_asset", {"library": "Nowhere"}, "no asset library 'Nowhere'"),
    ],
)
def test_bad_input(mannequin, operator, arguments, message):
    before = state(mannequin)
    with pytest.raises(RuntimeError, match=message) as raised:
        getattr(ops, operator)(**arguments)
    assert len(str(raised.value).strip().splitlines()) == 1
    assert state(mannequin) == before


def test_no_character(empty_scene):
    with pytest.raises(RuntimeError, match="Select a character"):
        ops.generate(prompt="kneeling")


def test_an_animal(empty_scene, shared, measure):
    bpy.ops.import_scene.gltf(filepath=str(shared / "rigs" / "refuse_fox.glb"))
    bpy.context.view_layer.objects.active = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    before = state(measure())
    with pytest.raises(RuntimeError, match="cannot be posed"):
        ops.generate(prompt="kneeling")
    assert state(measure()) == before


def test_a_worker_killed_in_mid_request(mannequin, poses, monkeypatch):
    worker, before = preferences.worker(), state(mannequin)
    worker.close()
    submit = worker.submit

    def submit_and_kill(asked):
        job = submit(asked)
        os.kill(worker.pid, signal.SIGKILL)
        return job

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="The worker"):
        patch.setattr(worker, "submit", submit_and_kill)
        ops.apply(filepath=poses)
    assert state(mannequin) == before
    assert ops.apply(filepath=poses) == {"FINISHED"}


def test_a_character_deleted_in_mid_request(mannequin):
    identity = mannequin.armature.session_uid
    bpy.data.objects.remove(mannequin.armature)
    ops.add_mannequin()  # takes its name
    with pytest.raises(PosewrightError, match="was removed"):
        next(PosingOperator.posing(SimpleNamespace(), identity))


def undo():
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def disable():
    posewright.unregister()
    posewright.register()


@pytest.mark.parametrize("interrupt", [undo, disable, lambda: bpy.ops.wm.read_homefile(use_empty=True)])
def test_an_interruption_ends_the_request(empty_scene, interrupt):
    def steps():
        yield Request(draws("kneeling"))
        pytest.fail("the result was used")

    task = tasks.Task(steps())
    assert not task.advance()
    interrupt()
    assert task.cancelled
    assert tasks.Task.running is None
    assert preferences.worker().pid is None


def paused_in_probing(armature):
    """A task that has been stepped as by the UI, up to the time when it has put its stand-in into the scene."""
    task, objects = tasks.Task(Character.studied(armature)), len(bpy.data.objects)
    while len(bpy.data.objects) == objects:
        assert not task.advance()
    return task


def test_saving_while_a_rig_is_studied_saves_nothing_of_ours(control_rig, tmp_path):
    before = state(control_rig)
    task = paused_in_probing(control_rig.armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert task.cancelled
    assert state(control_rig) == before
    bpy.ops.wm.revert_mainfile()
    assert bpy.data.objects.keys() == before[1]


@pytest.mark.parametrize("everything", [False, True])
def test_a_character_deleted_while_it_is_studied(control_rig, everything):
    task, left = paused_in_probing(control_rig.armature), 0 if everything else len(bpy.data.objects) - 2
    for _ in range(5):
        task.advance()
    bpy.data.batch_remove(bpy.data.objects if everything else [control_rig.armature])
    with pytest.raises(PosewrightError, match="was removed"):
        while not task.advance():
            pass
    assert len(bpy.data.objects) == left


def test_a_stored_pose_from_another_version_or_damaged(mannequin, poses):
    ops.apply(filepath=poses)
    record = bpy.context.scene.posewright.history[0]
    record.entry = record.entry[:50]
    with pytest.raises(RuntimeError, match="damaged"):
        ops.recall()
    record.format = 99
    with pytest.raises(RuntimeError, match="format 99"):
        ops.recall()


def test_a_python_beside_the_open_file_is_never_run():
    with pytest.raises(PosewrightError, match="depends on the open file"):
        preferences._path("//python")
    saved = {name for group in stored.CLASSES for name in group.bl_rna.properties.keys()}  # noqa: SIM118
    assert saved.isdisjoint(preferences.Preferences.__annotations__)
