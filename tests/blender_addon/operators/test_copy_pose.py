import bpy
import numpy as np
import pytest

from posewright.blender_addon import keys
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.mannequin import Proportions, add_mannequin
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between


@pytest.fixture
def pair(mannequin, measure, poses):
    """A waving mannequin, and a short-legged one beside it, which is active."""
    bpy.ops.posewright.apply(filepath=poses)
    add_mannequin(Proportions(height=1.2, head=1.5, legs=0.7)).location.x = 2
    return mannequin, measure()


def limb_error(first, second):
    roles = "upper_arm.L", "forearm.L", "hand.L"
    return np.degrees(angle_between(*(np.diff(figure.at(*roles), axis=0) for figure in (first, second)))).max()


def walk(source, poses):
    """Keys at frames 1 and 9: waving, then crouching two metres ahead."""
    for frame, index in ((1, 0), (9, 1)):
        with bpy.context.temp_override(active_object=source.armature):
            bpy.ops.posewright.apply(filepath=poses, index=index)
        pose = source.character.read_pose()
        moved = Pose(pose.rotations, pose.root + np.array([0, -2 * index, 0]))
        source.character.write_pose(moved, hands=(None, None))
        keys.key(source.armature, source.character.channels(), frame)


def keyed_frames(armature):
    return {point.co.x for curve in fcurves_of(armature) for point in curve.keyframe_points}


def test_the_present_pose_is_copied_from_the_other_selected_character(pair):
    source, target = pair
    before = source.values()
    source.armature.select_set(True)
    assert bpy.ops.posewright.copy_pose() == {"FINISHED"}
    assert limb_error(source, target) < 12
    assert target.character.read_hands() == ("point", "relaxed")
    assert target.at("hips")[0] == pytest.approx(2, abs=0.05)
    assert target.character.read_pose().clearance(target.character.body) == pytest.approx(0, abs=0.01)
    assert not source.changed_since(before)
    assert not keyed_frames(target.armature)


def test_a_range_is_keyed_with_its_travel_and_copying_again_changes_nothing(pair, poses):
    source, target = pair
    walk(source, poses)
    scale, scene, ends = target.character.body.leg_length / source.character.body.leg_length, bpy.context.scene, []
    scene.frame_set(4)
    for _ in range(2):
        bpy.ops.posewright.copy_pose(character=source.armature.name, use_range=True, frame_end=9, frame_step=4)
        assert scene.frame_current == 4
        assert keyed_frames(target.armature) == {1, 5, 9}
        scene.frame_set(9)
        ends.append(target.at())
        assert limb_error(source, target) < 15
        assert target.at("hips")[1] == pytest.approx(scale * source.at("hips")[1], abs=0.05)
        scene.frame_set(4)
    assert np.abs(ends[0] - ends[1]).max() < 1e-3


def test_only_selected_bones_take_a_range(pair, poses):
    source, target = pair
    walk(source, poses)
    target.select(arm := {"upper_arm.L", "forearm.L"})
    before = target.values()
    bpy.ops.posewright.copy_pose(character=source.armature.name, use_range=True, frame_end=2, only_selected=True)
    assert target.changed_since(before) == arm


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda source, target: {}, "Choose the character to copy from"),
        (lambda source, target: {"character": "Nobody"}, "no character 'Nobody'"),
        (lambda source, target: {"character": target}, "is the active character"),
        (lambda source, target: {"character": source, "use_range": True, "frame_start": 30}, "after its end"),
    ],
)
def test_a_bad_choice_is_named_and_changes_nothing(pair, options, message):
    source, target = pair
    before = target.values()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.posewright.copy_pose(**options(source.armature.name, target.armature.name))
    assert not target.changed_since(before)
