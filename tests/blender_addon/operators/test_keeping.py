"""Keys, assets and the history, as they come back from a saved file."""

import bpy
import numpy as np
import pytest

from posewright.blender_addon import history, keys
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.rig import study

ops = bpy.ops.posewright


def reopened(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "shöt 1.blend")))
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.scene


def test_auto_keyed_poses_survive_saving_and_scrubbing(figure, poses, tmp_path, measure):
    scene, posed = bpy.context.scene, {}
    scene.tool_settings.use_keyframe_insert_auto = True
    for frame, options in {501: {}, 510: {"index": 1}, 520: {"mirror": True}}.items():
        scene.frame_set(frame)
        ops.apply(filepath=poses, **options)
        posed[frame] = figure.at()
    assert {p.co.x for curve in fcurves_of(figure.armature) for p in curve.keyframe_points if p.co.x > 500} == {*posed}
    scene = reopened(tmp_path)
    for frame in (510, 501, 520):
        scene.frame_set(frame)
        assert measure().at() == pytest.approx(posed[frame], abs=1e-4)


def test_an_unkeyed_pose_is_noticed_until_it_is_keyed(mannequin, poses):
    ops.apply(filepath=poses)
    assert not mannequin.armature.animation_data
    ops.key()
    bpy.context.scene.frame_set(10)
    ops.apply(filepath=poses, index=1)
    posed = mannequin.at()
    assert keys.overwriter(mannequin.armature)
    ops.key()
    assert not keys.overwriter(mannequin.armature)
    bpy.context.scene.frame_set(10)
    assert mannequin.at() == pytest.approx(posed, abs=1e-5)


def test_the_history_is_kept_in_the_file_without_repeats(mannequin, poses, tmp_path, measure, monkeypatch):
    for index in (0, 1, 0):
        ops.apply(filepath=poses, index=index)
    waving = mannequin.at()
    ops.recall(index=0)
    assert reopened(tmp_path).posewright.history.keys() == ["crouching", "waving"]
    ops.recall(index=1)
    assert measure().at() == pytest.approx(waving, abs=1e-3)

    monkeypatch.setattr(history, "LENGTH", 2)
    settings = bpy.context.scene.posewright
    history.remember(settings, history.Generated(settings.latest.load().pose, "third", 0, "direct"), 1)
    assert settings.history.keys() == ["third", "crouching"]


def test_a_saved_asset_has_the_pose_and_a_preview(mannequin, poses):
    ops.apply(filepath=poses)
    waving = mannequin.at()
    ops.save_asset(name="Wave")
    ops.apply(filepath=poses, index=1)
    asset = bpy.data.actions["Wave"]
    mannequin.select([])
    mannequin.armature.pose.apply_pose_from_action(asset, evaluation_time=1)
    assert asset.asset_data
    assert np.ptp(asset.preview.image_pixels_float[:]) > 0.5
    assert mannequin.at() == pytest.approx(waving, abs=1e-5)


def test_unkeyed_work_on_other_bones_survives_the_first_pose(figure, poses):
    ops.key()
    ops.apply(filepath=poses, index=1)
    figure.select([bone for bone, _ in figure.character.channels() if figure.character.roles_of([bone]) == {"head"}])
    legs = figure.at("shin.L", "foot.R")
    study.forget()
    ops.apply(filepath=poses, only_selected=True)
    ops.save_asset()
    assert figure.at("shin.L", "foot.R") == pytest.approx(legs, abs=1e-5)


@pytest.mark.parametrize("blending", ["REPLACE", "COMBINE"])
def test_a_sequence_plays_over_a_strip_and_leaves_nothing_of_its_earlier_take(figure, blending):
    scene = bpy.context.scene
    ops.generate(prompt="kneeling")
    wanted = figure.at()
    ops.generate(prompt="waving")
    ops.key()
    animation = figure.armature.animation_data
    animation.nla_tracks.new().strips.new("Base", 1, animation.action)
    animation.action, animation.action_blend_type = None, blending
    scene.timeline_markers.new("jumping", frame=5)
    last = scene.timeline_markers.new("kneeling")
    for last.frame, inbetweens in (10, 1), (20, 0):
        ops.sequence(source="MARKERS", inbetweens=inbetweens)
    assert {point.co.x for curve in fcurves_of(figure.armature) for point in curve.keyframe_points} == {5, 20}
    scene.frame_set(20)
    assert figure.at() == pytest.approx(wanted, abs=0.005)


def test_a_copy_at_another_step_replaces_the_earlier_one(mannequin, poses):
    ops.apply(filepath=poses)
    ops.add_mannequin()
    for step in 2, 3:
        ops.copy_pose(character=mannequin.armature.name, use_range=True, frame_start=1, frame_end=7, frame_step=step)
    curves = fcurves_of(bpy.context.active_object)
    assert {point.co.x for curve in curves for point in curve.keyframe_points} == {1, 4, 7}
