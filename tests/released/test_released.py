"""What users stored with a release opens whole in every later one. Each folder here is a release's for good.

The model and the run hold tiny networks with random weights: they stand for the formats alone.
"""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

import posewright
from posewright.blender_addon.rig import Character
from posewright.blender_addon.rig.record import read_preset
from posewright.core.body.pose import Pose
from posewright.core.body.skeleton import ROLES
from posewright.core.engines import flow
from posewright.core.facts.vocabulary import as_flags, misses
from posewright.core.formats import pose_file
from posewright.core.runtime import Runtime
from posewright.training.cli import main

FIRST = Path(__file__).with_name("0.1.0")


def test_a_pose_file():
    (generated,) = pose_file.read(FIRST / "poses.json")
    (entry,) = json.loads((FIRST / "poses.json").read_text())["poses"]
    np.testing.assert_allclose(generated.pose.joints(), [entry["joints"][role] for role in ROLES], atol=1e-5)
    assert generated.hands == ("fist", "relaxed")
    assert misses(generated.pose, generated.facts).max() < 2


def test_a_preset():
    bones = read_preset(FIRST / "preset.json")
    assert (bones["chest"], bones["toe.L"], bones["index.R"]) == ("mixamorig:Spine1", "", "mixamorig:RightHandIndex1")


@pytest.fixture
def add_on():
    posewright.register()
    yield
    posewright.unregister()


def test_a_blend_file(add_on):
    bpy.ops.wm.open_mainfile(filepath=str(FIRST / "shot.blend"))
    settings, (armature,) = bpy.context.scene.posewright, bpy.data.objects
    assert (settings.engine, settings.left_hand, settings.source) == ("keypoints", "horns", "MARKERS")
    assert settings.pins == {"hand.R", "hips"}
    assert [(step.frame, step.prompt) for step in settings.steps] == [(12, "bowing")]
    assert [record.load().prompt for record in settings.variations] == ["waving"] * 2
    character = Character.of(armature)
    assert (character.bone_map["chest"], character.bone_map.get("toe.L")) == ("mixamorig:Spine1", None)

    saved = character.read_pose().joints(character.body)
    bpy.ops.posewright.generate(prompt="jumping")
    bpy.ops.posewright.recall(index=1)
    assert np.abs(character.read_pose().joints(character.body) - saved).max() < 0.05


@pytest.mark.parametrize("device", ["cpu", "eager"])
def test_a_trained_model_is_given_the_conditions_that_it_learned(device):
    flags = as_flags(["support=knees", "upper_arm.L=up_out", "hand.R=on_hip", "fingers.R=horns"])
    condition = flow.conditions(
        1, flags, np.linspace(-0.1, 0.1, 384), np.ones((1, 17, 3)), (Pose.rest(), np.ones((1, 21)))
    )
    clean = Runtime(FIRST / "model", device).network("flow")(
        state=np.ones((1, 127)), time=np.ones(1), condition=condition
    )
    np.testing.assert_allclose(clean[0, :4], [0.37164, -0.80567, 0.40471, 0.17926], atol=1e-4)


def test_a_run_is_exported(tmp_path):
    assert main(["export", "lifter", f"--run={FIRST / 'run'}", f"--out={tmp_path}"]) == 0
    assert Runtime(tmp_path).network("lifter").settings == {"width": 2, "stages": 1, "blocks": 1}
