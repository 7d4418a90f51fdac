"""Operators that need the models."""

import json
from itertools import combinations

import bpy
import numpy as np
import pytest

from posewright import cli
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.operators.sequence import timeline
from posewright.core.body.keypoints import locate
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import length
from posewright.core.body.skeleton import INDEX
from posewright.core.errors import PosewrightError

ops = bpy.ops.posewright


@pytest.mark.parametrize("engine", ["direct", "keypoints"])
def test_panel_operator_and_command_give_the_same_pose(mannequin, tmp_path, engine):
    prompt, settings = "a tennis player hitting a ball", bpy.context.scene.posewright
    ops.generate(prompt=prompt, seed=3, engine=engine)
    scripted = mannequin.at()
    ops.generate(prompt=prompt, seed=4, engine=engine)
    assert length(mannequin.at() - scripted).max() > 0.02

    path = str(tmp_path / "pose.json")
    assert cli.main(["generate", prompt, "--seed=3", f"--engine={engine}", "--out", path]) == 0
    ops.apply(filepath=path)
    assert mannequin.at() == pytest.approx(scripted, abs=1e-3)
    assert settings.latest.load().seed == 3
    assert (settings.latest.load().keypoints is not None) == (engine == "keypoints")


def test_a_follow_up_changes_what_it_names_and_nothing_else(figure, poses):
    ops.apply(filepath=poses, index=1)
    others = [role for role in INDEX if role not in ("shoulder.R", "upper_arm.R", "forearm.R", "hand.R")]
    before, values = figure.at(*others), figure.values()
    ops.generate(prompt="right arm straight up", follow_up=True)
    assert figure.at("hand.R")[2] > figure.at("head")[2]
    assert figure.at(*others) == pytest.approx(before, abs=1e-4)
    assert not [name for name in figure.changed_since(values) if name.endswith(".L")]


def test_generating_for_the_selection_leaves_the_legs(mannequin, poses):
    ops.apply(filepath=poses, index=1)
    selected = {f"{part}.{side}" for part in ("shoulder", "upper_arm", "forearm", "hand") for side in "LR"}
    mannequin.select(selected)
    before = mannequin.values()
    ops.generate(prompt="both arms raised overhead", only_selected=True)
    assert mannequin.changed_since(before) <= selected
    assert (mannequin.at("hand.L", "hand.R")[:, 2] > mannequin.at("head")[2]).all()


def test_variations_differ_and_more_like_this_stays_near(mannequin):
    settings = bpy.context.scene.posewright

    def shown():
        return Pose.stack([record.load().pose for record in settings.variations]).joints()

    before = mannequin.values()
    ops.variations(prompt="dancing", count=4)
    first = shown()
    assert mannequin.values() == before
    assert len(first) == 4
    assert min(length(a - b).max() for a, b in combinations(first, 2)) > 0.1
    ops.recall(index=2, variation=True)
    assert [settings.history[0].same_as(record) for record in settings.variations] == [False, False, True, False]

    ops.more_like_this(index=2, variation=True, count=4)
    distances = length(shown() - first[2]).mean(-1)
    assert distances.min() > 0.005
    assert distances.mean() < length(first[[0, 1, 3]] - first[2]).mean()


def test_markers_become_key_poses_with_breakdowns(mannequin):
    scene = bpy.context.scene
    for frame, name in {1: "standing", 21: "sitting on the floor", 40: "F_40"}.items():
        scene.timeline_markers.new(name, frame=frame)
    ops.generate(prompt="sitting on the floor")
    sitting = mannequin.at()
    ops.sequence(source="MARKERS", inbetweens=1)
    for curve in fcurves_of(mannequin.armature):
        assert [(p.co.x, p.type) for p in curve.keyframe_points] == [
            (1, "KEYFRAME"),
            (11, "BREAKDOWN"),
            (21, "KEYFRAME"),
        ]
    assert scene.frame_current == 1
    heights = []
    for frame in (1, 11, 21):
        scene.frame_set(frame)
        heights.append(mannequin.at("hips")[2])
        assert abs(mannequin.character.read_pose().heading()) < 0.2
    assert heights[0] > heights[1] > heights[2]
    assert mannequin.at() == pytest.approx(sitting, abs=1e-3)


def test_a_sequence_leaves_another_characters_unkeyed_pose(mannequin, poses):
    ops.key()
    ops.apply(filepath=poses)
    unkeyed = mannequin.values()
    ops.add_mannequin()
    bpy.context.scene.timeline_markers.new("kneeling", frame=9)
    ops.sequence(source="MARKERS")
    assert not mannequin.changed_since(unkeyed)


def test_a_timeline_has_one_draw_a_frame():
    planned = timeline([(4, "b"), (1, "a")], seed=0, inbetweens=9)
    assert list(planned) == [1, 2, 3, 4]
    assert (planned[1].prompt, planned[2].progress, planned[3].progress, planned[4].prompt) == ("a", 1 / 3, 2 / 3, "b")
    with pytest.raises(PosewrightError, match="Frame 1 has two prompts"):
        timeline([(1, "a"), (1, "b")], 0, 0)
    with pytest.raises(PosewrightError, match="Frame 5: The prompt is empty"):
        timeline([(5, "")], 0, 0)


def test_imported_keypoints_pose_the_character(mannequin, poses, tmp_path):
    ops.apply(filepath=poses)
    seen = locate(Pose.stack([mannequin.character.read_pose()]))[0]
    keypoints = np.column_stack([300 + 200 * seen[:, 0], 500 - 200 * seen[:, 2], np.full(17, 2)])
    (path := tmp_path / "person.json").write_text(json.dumps([{"keypoints": keypoints.ravel().tolist()}]))
    ops.apply(filepath=poses, index=1)
    ops.lift(filepath=str(path))
    assert mannequin.at("hand.L")[2] > mannequin.at("neck")[2] > mannequin.at("hand.R")[2] + 0.3


def test_one_click_mends_a_reading(mannequin):
    settings = bpy.context.scene.posewright
    with pytest.raises(RuntimeError, match="no reading 0"):
        ops.mend()
    ops.generate(prompt="kneeling, right arm straight up", seed=2)
    assert mannequin.at("hand.R")[2] > mannequin.at("head")[2]
    hips = mannequin.at("hips")[2]
    ops.mend(index=next(n for n, use in enumerate(settings.latest.load().uses) if "arm" in use.words), drop=True)
    assert mannequin.at("hand.R")[2] < mannequin.at("chest")[2]
    assert mannequin.at("hips")[2] == pytest.approx(hips, abs=0.1)

    mended = mannequin.at()
    ops.generate(prompt=settings.prompt, seed=2)
    assert mannequin.at() == pytest.approx(mended, abs=1e-3)
    ops.generate(prompt="look to the left", follow_up=True)
    with pytest.raises(RuntimeError, match="no reading 0"):
        ops.mend(drop=True)
