import bpy
import numpy as np
import pytest

from posewright.core.body.skeleton import sided

ops = bpy.ops.posewright
FEET = sided("foot", "toe")


def heading(figure):
    return np.degrees(figure.character.read_pose().heading())


def test_notes_build_on_each_other_and_leave_the_feet(figure):
    ops.generate(prompt="waving with the right hand")
    feet, heights = figure.at(*FEET), [figure.at("hand.R")[2]]
    for note in ("a bit lower", "by 10 cm"):
        ops.generate(prompt=note, follow_up=True)
        heights.append(figure.at("hand.R")[2])
    assert heights[1] < heights[0] - 0.03
    assert heights[2] == pytest.approx(heights[1] - 0.1, abs=0.006)
    head = figure.at("head")
    for note in ("lean forward a little", "hips lower"):
        ops.generate(prompt=note, follow_up=True)
    assert figure.at("head")[2] < head[2] - 0.04
    assert figure.at(*FEET) == pytest.approx(feet, abs=0.004)


def test_a_note_works_on_a_pose_made_by_hand_and_touches_only_its_limb(mannequin):
    for name, angles in (("upper_arm.L", (0.3, 0.2, 0.4)), ("head", (0.2, 0, 0.1))):
        bone = mannequin.armature.pose.bones[name]
        bone.rotation_mode, bone.rotation_euler = "XYZ", angles
    before, values = mannequin.at("hand.L"), mannequin.values()
    ops.generate(prompt="left hand 10 cm higher")
    assert mannequin.at("hand.L")[2] == pytest.approx(before[2] + 0.1, abs=0.005)
    assert mannequin.changed_since(values) <= {"shoulder.L", "upper_arm.L", "forearm.L", "hand.L"}


def test_a_turn_is_in_the_bones_and_not_in_the_object(figure):
    matrix = figure.armature.matrix_world.copy()
    ops.generate(prompt="standing, facing right")
    assert heading(figure) == pytest.approx(-90, abs=2)
    ops.generate(prompt="turn 30 degrees left", follow_up=True)
    assert heading(figure) == pytest.approx(-60, abs=2)
    assert figure.armature.matrix_world == matrix


def test_a_sequence_takes_notes_and_keying_it_again_gives_the_same(mannequin):
    scene = bpy.context.scene
    for frame, prompt in ((1, "waving with the right hand"), (11, "lower"), (21, "+ lean back"), (31, "+ turn left")):
        scene.timeline_markers.new(prompt, frame=frame)

    def played(frame, *roles):
        scene.frame_set(frame)
        return mannequin.at(*roles)

    for _ in range(2):
        ops.sequence(source="MARKERS", inbetweens=1)
        hand = [played(frame, "hand.R")[2] for frame in (1, 6, 11)]
        assert hand[0] > hand[1] + 0.03 > hand[2] + 0.06
        for frame in (6, 11, 16, 21):
            assert played(frame, *FEET) == pytest.approx(played(1, *FEET), abs=0.004)
        scene.frame_set(31)
        assert heading(mannequin) == pytest.approx(90, abs=5)
