"""What users stored with a release opens whole in every later one. Each folder here is a release's for good.

The model and the run hold tiny networks with random weights: they stand for the formats alone.
"""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
import safetensors.torch
import torch

import posewright
from posewright.blender_addon.rig import Character
from posewright.blender_addon.rig.record import read_preset
from posewright.core import pipeline
from posewright.core.body.pose import Pose
from posewright.core.body.skeleton import ROLES
from posewright.core.errors import PosewrightError
from posewright.core.formats import pose_file
from posewright.core.generators.conditions import CONDITIONS, Conditioner
from posewright.core.generators.flow import STATE
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.sets import as_flags
from posewright.core.intent.facts.table import FACTS, SLOT_OF, facts_named, names_of
from posewright.core.networks.flow import Flow
from posewright.core.networks.reader import Reader
from posewright.core.request import Request, draws
from posewright.core.runtime import Runtime
from posewright.training.cli import main
from posewright.training.direct.book import FOLDER as BOOK
from posewright.training.direct.flow import export_flow, flow_of
from posewright.training.direct.reader_start import trait_table
from posewright.training.foundation import Checkpoint

FIRST = Path(__file__).with_name("0.1.0")


def test_a_pose_file():
    (generated,) = pose_file.read(FIRST / "poses.json")
    (entry,) = json.loads((FIRST / "poses.json").read_text())["poses"]
    np.testing.assert_allclose(generated.pose.joints(), [entry["joints"][role] for role in ROLES], atol=1e-5)
    assert generated.hands == ("fist", "relaxed")
    assert misses(generated.pose, facts_named(*generated.facts)).max() < 2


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


def test_a_run_of_the_reader(tmp_path):
    """Its weights are too large to keep, so these are set by hand to read one named pose from anything."""
    reader = Reader(SLOT_OF.tolist(), trait_table(), 1)
    state = reader.state_dict()
    for name, _ in reader.named_parameters():
        state[name].zero_()
    state["mentioned.bias"][:] = torch.tensor([9, -9])
    state["name_facts.bias"][:] = torch.tensor(np.where(as_flags(facts_named("support=knees", "hand.R=on_hip")), 9, -9))
    notes = {"facts": names_of(FACTS), "names": ["mine"]}
    Checkpoint(tmp_path, "reader", 1, {"book": str(BOOK), "start": None}, notes, {"average": state}).save()
    assert main(["export", "reader", f"--run={tmp_path}", f"--out={tmp_path}"]) == 0
    (result,) = pipeline.run(Request(draws("anything"), model=str(tmp_path)))
    assert result.generated.understood == "mine"
    assert {"support=knees", "hand.R=on_hip"} <= set(result.generated.facts)
    with pytest.raises(PosewrightError, match=r"0\.1\.0.*exact terms"):
        list(pipeline.run(Request(draws("gaze=up"), model=str(tmp_path))))


def answer(runtime):
    network = runtime.network("flow")
    flags = as_flags(facts_named("support=knees", "upper_arm.L=up_out", "hand.R=on_hip", "fingers.R=horns"))
    conditioner = Conditioner(network.notes["conditions"])
    condition = conditioner(flags[None], np.linspace(-0.1, 0.1, 384)[None], Pose.rest()[None], np.ones((1, 21)))
    return network(state=np.ones((1, 127)), time=np.ones(1), condition=condition)[0, :4]


ANSWER = [0.33794, -0.77542, 0.36552, 0.1595]
"""What 0.1.0 itself gets from its model for those conditions."""


@pytest.mark.parametrize("device", ["cpu", "eager"])
def test_a_trained_model_is_given_the_conditions_that_it_learned(device):
    np.testing.assert_allclose(answer(Runtime(FIRST / "model", device)), ANSWER, atol=1e-4)


def test_a_trained_model_takes_on_other_conditions_and_answers_as_it_did(tmp_path):
    names = ["tail=wagging", *reversed(CONDITIONS)]
    export_flow(flow_of(Runtime(FIRST / "model", "cpu"), names), names, tmp_path)
    np.testing.assert_allclose(answer(Runtime(tmp_path, "cpu")), ANSWER, atol=1e-4)


def test_a_flow_run_is_exported_with_the_conditions_that_it_learned(tmp_path):
    flow = Flow(STATE, 970)
    first_names = {"input_projection": "enter", "context_projection": "summarise", "output_projection": "leave"}
    first_names |= {"up_projection": "widen", "down_projection": "narrow"}
    tensors = {
        "average/" + ".".join(first_names.get(part, part) for part in name.split(".")): tensor
        for name, tensor in flow.state_dict().items()
    }
    metadata = {"format": "1", "subject": '"flow"', "step": "1", "config": "{}", "notes": "{}"}
    safetensors.torch.save_file(tensors, tmp_path / "checkpoint.safetensors", metadata)
    assert main(["export", "flow", f"--run={tmp_path}", f"--out={tmp_path / 'model'}"]) == 0
    exported, released = (Runtime(folder).network("flow") for folder in (tmp_path / "model", FIRST / "model"))
    assert exported.notes["conditions"] == released.notes["conditions"]


def test_a_style_model_gives_the_poses_that_it_gave(shared):
    folder = shared / "released" / "0.1.0"
    stored = pose_file.read(folder / "style_poses.json")
    jobs = [draws(each.prompt, each.seed, each.sample + 1)[-1] for each in stored]
    for before, result in zip(stored, pipeline.run(Request(jobs, model=str(folder / "style"))), strict=True):
        assert np.linalg.norm(result.pose.joints() - before.pose.joints(), axis=1).max() < 0.03, before.prompt


def test_a_run_is_exported(tmp_path):
    assert main(["export", "lifter", f"--run={FIRST / 'run'}", f"--out={tmp_path}"]) == 0
    assert Runtime(tmp_path).network("lifter").settings == {"width": 2, "stages": 1, "blocks": 1}
