"""Edits keep what an animator has added to a pose by hand."""

import bpy
import numpy as np
import pytest

from posewright.benchmarks.rig_measures import generate_rigify, joint_places, rigify_map

HANDWORK = {
    ("forearm_tweak.L", "location"): (0.05, 0.01, -0.02),
    ("shin_tweak.R", "location"): (0, 0, 0.04),
    ("tweak_spine.002", "location"): (0.03, 0, 0),
    ("foot_heel_ik.L", "rotation_euler"): (0.5, 0.1, 0),
    ("palm.R", "rotation_quaternion"): (0.995004, 0.0998334, 0, 0),
    ("upper_arm_fk.R", "scale"): (1, 1.2, 1),
}


@pytest.fixture(scope="module")
def posed_file(tmp_path_factory):
    return tmp_path_factory.mktemp("handwork") / "posed.blend"


@pytest.fixture
def rig(posed_file):
    if not posed_file.exists():
        generate_rigify()
        bpy.ops.posewright.generate(prompt="waving hello")
        bpy.ops.wm.save_as_mainfile(filepath=str(posed_file))
    bpy.ops.wm.open_mainfile(filepath=str(posed_file))
    rig = bpy.data.objects["rig"]
    for (bone, name), value in HANDWORK.items():
        setattr(rig.pose.bones[bone], name, value)
    return rig


def deforming(rig):
    bpy.context.view_layer.update()
    return {bone.name: np.array(bone.head) for bone in rig.pose.bones if bone.bone.use_deform}


def assert_kept(rig):
    for (bone, name), value in HANDWORK.items():
        assert getattr(rig.pose.bones[bone], name)[:] == pytest.approx(value, abs=1e-4), bone


def test_mirror_swaps_the_sides_of_handwork_and_twice_gives_it_back(rig):
    before = deforming(rig)
    bpy.ops.posewright.adjust(mirror=True)
    assert rig.pose.bones["forearm_tweak.L"].location.length == 0
    assert rig.pose.bones["foot_heel_ik.R"].rotation_euler[:] == pytest.approx((0.5, -0.1, 0), abs=1e-4)
    mirrored = deforming(rig)
    for name in ("DEF-forearm.L", "DEF-shin.R", "DEF-foot.L", "DEF-spine.002", "DEF-f_pinky.01.R"):
        twin = bpy.utils.flip_name(name)
        centred = (mirrored[twin] - mirrored["DEF-spine"]) * (-1, 1, 1)
        assert centred == pytest.approx(before[name] - before["DEF-spine"], abs=0.01), name
    bpy.ops.posewright.adjust(mirror=True)
    assert_kept(rig)
    after = deforming(rig)
    assert max(np.linalg.norm(after[name] - before[name]) for name in before) < 0.006


@pytest.mark.parametrize(
    "edit",
    [
        lambda: bpy.ops.posewright.adjust(exaggeration=0.5),
        lambda: bpy.ops.posewright.adjust(right_hand="fist"),
        lambda: bpy.ops.posewright.generate(prompt="left hand on the hip", follow_up=True),
    ],
)
def test_other_edits_leave_handwork_as_it_is(rig, edit):
    before = deforming(rig)
    edit()
    assert_kept(rig)
    assert max(np.linalg.norm(place - before[name]) for name, place in deforming(rig).items()) > 0.02


def test_a_limb_that_ik_has_stretched_stays_so_in_the_mirror(rig):
    def span(side):
        arm = joint_places(rig, {role: name for role, name in rigify_map().items() if role[-1] == side})[:3]
        return np.linalg.norm(np.diff(arm, axis=0), axis=1).sum()

    rig.pose.bones["forearm_tweak.L"].location = 0, 0, 0
    hand = rig.pose.bones["hand_ik.L"]
    bpy.context.view_layer.update()
    place = hand.matrix.copy()
    place.translation = (0.9, 0, 1.4)
    hand.matrix = place
    stretched = span("L")
    assert stretched > 1.2 * span("R")
    bpy.ops.posewright.adjust(mirror=True)
    assert span("R") == pytest.approx(stretched, rel=0.01)
