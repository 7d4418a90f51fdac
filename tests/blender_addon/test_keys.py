from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import Image

from posewright.blender_addon import assets, curves, keys
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.keyer import Keyer, Keyframe
from posewright.blender_addon.mannequin import add_mannequin
from posewright.core.errors import PosewrightError
from posewright.core.gradual import finished

HEAD = [("head", "rotation_quaternion"), ("head", "location")]


@pytest.fixture
def armature(empty_scene):
    return add_mannequin()


@pytest.fixture
def tools(empty_scene):
    empty_scene.tool_settings.use_keyframe_insert_auto = True
    return empty_scene.tool_settings


def keyed(armature):
    return {
        (curve.data_path.rpartition(".")[2], curve.array_index): [tuple(point.co) for point in curve.keyframe_points]
        for curve in fcurves_of(armature)
    }


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YZX"])
def test_keys_of_a_long_spin_never_jump(armature, mode):
    from mathutils import Matrix

    bone = armature.pose.bones["head"]
    bone.rotation_mode = mode
    name = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")
    for axis in "XYZ":
        armature.animation_data_clear()
        wanted = [Matrix.Rotation(0.2 + 0.5 * frame, 4, axis) for frame in range(20)]
        for frame, matrix in enumerate(wanted):
            bone.matrix_basis = matrix
            keys.key(armature, [("head", name)], frame)
            assert np.array(bone.matrix_basis) == pytest.approx(np.array(matrix), abs=1e-5)
        assert max(np.abs(np.diff(np.array(points)[:, 1])).max() for points in keyed(armature).values()) < 0.51


def test_a_key_before_the_first_is_continuous_with_it_and_leaves_it(armature):
    bone = armature.pose.bones["head"]
    bone.rotation_quaternion = (-1, 0, 0, 0)
    keys.key(armature, HEAD, 10)
    bone.rotation_quaternion = (1, 0, 0, 0)
    keys.key(armature, HEAD, 1)
    assert keyed(armature)["rotation_quaternion", 0] == [(1, -1), (10, -1)]


def test_auto_key_keys_only_when_it_is_on(armature, empty_scene):
    keys.auto_key(armature, HEAD)
    assert not armature.animation_data
    empty_scene.tool_settings.use_keyframe_insert_auto = True
    empty_scene.tool_settings.keyframe_type = "EXTREME"
    empty_scene.frame_set(7)
    keys.auto_key(armature, HEAD)
    assert {(p.co.x, p.type) for curve in fcurves_of(armature) for p in curve.keyframe_points} == {(7, "EXTREME")}
    assert len(keyed(armature)) == 7


def test_replace_mode_adds_no_keys(armature, tools, empty_scene):
    keys.key(armature, HEAD[1:], 1)
    tools.auto_keying_mode = "REPLACE_KEYS"
    for frame in (1, 5):
        empty_scene.frame_set(frame)
        armature.pose.bones["head"].location.x = frame
        keys.auto_key(armature, HEAD)
    assert keyed(armature) == {("location", 0): [(1, 1)], ("location", 1): [(1, 0)], ("location", 2): [(1, 0)]}


@pytest.mark.parametrize(
    ("label", "names"),
    [("Rotation", {"rotation_quaternion"}), ("Whole Character", {"location", "rotation_quaternion", "scale"})],
)
def test_a_built_in_keying_set_chooses_the_channels(armature, tools, empty_scene, label, names):
    tools.use_keyframe_insert_keyingset = True
    empty_scene.keying_sets_all.active = empty_scene.keying_sets_all[label]
    keys.auto_key(armature, HEAD)
    assert {name for name, _ in keyed(armature)} >= names
    assert (("location", 0) in keyed(armature)) == ("location" in names)


def test_an_animators_own_keying_set_chooses_the_channels(armature, tools, empty_scene):
    tools.use_keyframe_insert_keyingset = True
    own = empty_scene.keying_sets.new()
    own.paths.add(armature, 'pose.bones["hips"].location', index=2)
    own.paths.add(armature, 'pose.bones["gone"].location')
    keys.auto_key(armature, HEAD)
    assert list(keyed(armature)) == [("location", 2)]


def test_a_locked_curve_takes_no_key(armature):
    keys.key(armature, HEAD[1:], 1)
    fcurves_of(armature)[0].lock = True
    keys.key(armature, HEAD[1:], 2)
    assert [len(points) for points in keyed(armature).values()] == [1, 2, 2]


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
def test_two_characters_that_share_an_action_keep_their_own_slots(armature):
    keys.key(armature, HEAD, 1)
    other, before = add_mannequin(), keyed(armature)
    other.animation_data_create().action = armature.animation_data.action
    keys.key(other, HEAD, 5)
    assert keyed(armature) == before
    assert keyed(other)["location", 0] == [(5, 0)]


def test_a_linked_action_is_refused(armature, tmp_path):
    keys.key(armature, HEAD, 1)
    bpy.data.libraries.write(path := str(tmp_path / "actions.blend"), {armature.animation_data.action})
    with bpy.data.libraries.load(path, link=True) as (source, linked):
        linked.actions = source.actions
    armature.animation_data.action = linked.actions[0]
    with pytest.raises(PosewrightError, match="is linked"):
        keys.key(armature, HEAD, 2)


def test_the_action_that_will_overwrite_an_unkeyed_pose_is_named(armature):
    assert not keys.overwriter(armature)
    keys.key(armature, HEAD, 1)
    assert not keys.overwriter(armature)
    armature.pose.bones["head"].location.x = 1
    assert keys.overwriter(armature) == armature.animation_data.action.name


def test_a_pose_asset_brings_the_pose_back(armature, tmp_path):
    head = armature.pose.bones["head"]
    head.rotation_quaternion = (0.8, 0.6, 0, 0)
    picture = Image.new("RGB", (4, 4), "red")
    picture.putpixel((0, 3), (0, 0, 255))
    paths = [assets.move_to_library(assets.create(armature, HEAD, "../nod", "", picture), tmp_path) for _ in range(2)]
    assert not bpy.data.actions
    assert not armature.animation_data
    assert sorted(tmp_path.rglob("*.blend")) == sorted(set(paths))
    assert len(set(paths)) == 2

    head.rotation_quaternion = (1, 0, 0, 0)
    with bpy.data.libraries.load(str(paths[1]), assets_only=True) as (source, loaded):
        loaded.actions = source.actions
    armature.pose.apply_pose_from_action(loaded.actions[0], evaluation_time=1)
    assert tuple(head.rotation_quaternion) == pytest.approx((0.8, 0.6, 0, 0))
    assert loaded.actions[0].preview.image_pixels_float[:8] == (0, 0, 1, 1, 1, 0, 0, 1)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Blender edits pose assets from 4.4")
def test_blender_takes_a_saved_asset_for_one_that_it_may_modify_and_delete(armature, tmp_path):
    path = assets.move_to_library(assets.create(armature, HEAD, "Nod"), tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    with pytest.raises(RuntimeError, match="managed by the asset system"):
        bpy.ops.wm.save_mainfile()


def test_long_curves_get_the_keys_that_blender_would_give_them(empty_scene, monkeypatch):
    def curves_after_keying(long):
        monkeypatch.setattr(curves, "_LONG", long)
        armature, random, keyframes = add_mannequin(), np.random.default_rng(0), []
        for frame in (*range(0, 40, 4), 18, 8, -5):
            armature.pose.bones["hips"].location = random.normal(size=3)
            keyframe = Keyframe.of(armature, [("hips", "location")], frame)
            keyframes.append(replace(keyframe, between=(16, 20) if frame == 18 else None))
        finished(Keyer(armature).keying(keyframes))
        points = [point for curve in fcurves_of(armature) for point in curve.keyframe_points]
        styles = [(point.type, point.interpolation, point.handle_left_type) for point in points]
        return styles, [(*point.co, *point.handle_left, *point.handle_right) for point in points]

    (styles, places), (quick_styles, quick_places) = curves_after_keying(1000), curves_after_keying(2)
    assert quick_styles == styles
    np.testing.assert_allclose(quick_places, places, atol=1e-4)
