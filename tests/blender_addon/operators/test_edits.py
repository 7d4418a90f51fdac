"""The options that every posing operator has, tried on poses from a file."""

import bpy
import numpy as np
import pytest

from posewright.core.body.rotations import angle_between, length
from posewright.core.body.skeleton import FORWARD, INDEX

ops = bpy.ops.posewright


@pytest.mark.parametrize("pins", [{"hand.L"}, {"foot.L", "foot.R"}, {"hips", "hand.R"}])
def test_pins_move_less_than_five_millimetres(figure, poses, pins):
    for edit in ({}, {"mirror": True}, {"adapt": False}, {"exaggeration": 1, "blend": 0.7}):
        ops.apply(filepath=poses)
        pinned, rest = figure.at(*pins), figure.at()
        ops.apply(filepath=poses, index=1, pins=pins, **edit)
        assert length(figure.at(*pins) - pinned).max() < 0.005, edit
        assert length(figure.at() - rest).max() > 0.1


def test_unselected_bones_do_not_change_at_all(figure, poses):
    ops.apply(filepath=poses)
    character = figure.character
    arm = {"upper_arm.L", "forearm.L", "hand.L"}
    selected = {bone for bone, _ in character.channels() if set() < character.roles_of([bone]) <= arm}
    figure.select(selected)
    before, hand = figure.values(), figure.at("hand.L")
    ops.apply(filepath=poses, index=1, only_selected=True, exaggeration=0.5)
    assert figure.changed_since(before) <= selected
    assert length(figure.at("hand.L") - hand) > 0.2


def test_an_empty_selection_is_refused(mannequin, poses):
    mannequin.select([])
    with pytest.raises(RuntimeError, match="None of the selected bones"):
        ops.apply(filepath=poses, only_selected=True)


def test_mirror_swaps_sides_and_fingers(mannequin, poses):
    ops.apply(filepath=poses, adapt=False)
    left = mannequin.at("hand.L")
    ops.apply(filepath=poses, adapt=False, mirror=True)
    assert mannequin.at("hand.R") == pytest.approx(left * (-1, 1, 1), abs=1e-3)
    assert mannequin.character.read_hands() == ("relaxed", "point")
    ops.adjust(mirror=True)
    assert mannequin.at("hand.L") == pytest.approx(left, abs=1e-3)
    assert mannequin.character.read_hands() == ("point", "relaxed")


def test_blend_goes_part_of_the_way(figure, poses):
    heights = []
    for blend in (0, 0.5, 1):
        ops.apply(filepath=poses)
        before = figure.at()
        ops.apply(filepath=poses, index=1, blend=blend)
        heights.append(figure.at("head")[2])
        assert blend or length(figure.at() - before).max() < 0.005
    assert heights[0] - 0.03 > heights[1] > heights[2] + 0.03


def test_pushing_deepens_a_crouch_and_keeps_the_feet_down(mannequin, poses):
    ops.apply(filepath=poses, index=1)
    hips, feet = mannequin.at("hips"), mannequin.at("foot.L", "toe.R")
    ops.adjust(exaggeration=0.5)
    assert mannequin.at("hips")[2] < hips[2] - 0.05
    assert mannequin.at("foot.L", "toe.R")[:, 2] == pytest.approx(feet[:, 2], abs=0.005)


def test_the_hand_menu_changes_that_hands_fingers_alone(mannequin, poses):
    ops.apply(filepath=poses)
    before = mannequin.values()
    ops.adjust(right_hand="fist")
    assert mannequin.character.read_hands() == ("point", "fist")
    assert all(".0" in name and name.endswith(".R") for name in mannequin.changed_since(before))


def test_a_turned_character_looks_at_an_object_and_its_legs_stay(mannequin, poses):
    mannequin.armature.location, mannequin.armature.rotation_euler.z = (3, 1, 0), 1.0
    target = bpy.data.objects.new("Ball", None)
    target.location = (7, 1, 2.5)
    bpy.context.collection.objects.link(target)
    ops.apply(filepath=poses)
    before = mannequin.values()
    ops.adjust(look_at="Ball")
    character = mannequin.character
    gaze = character.space[:3, :3] @ character.read_pose().rotations[INDEX["head"]] @ FORWARD
    assert np.degrees(angle_between(gaze, np.array(target.location) - mannequin.at("head"))) < 2
    assert not mannequin.changed_since(before) & {"hips", "thigh.L", "shin.R", "index.01.L"}
    with pytest.raises(RuntimeError, match="no object 'Bat'"):
        ops.adjust(look_at="Bat")


def test_the_floor_can_be_raised(mannequin, poses):
    ops.apply(filepath=poses)
    before = mannequin.at()
    ops.apply(filepath=poses, floor=0.4)
    assert mannequin.at() == pytest.approx(before + np.array([0, 0, 0.4]), abs=1e-3)


def test_a_character_that_has_walked_off_and_turned_stays_there(mannequin, poses):
    ops.apply(filepath=poses, index=1)
    home = mannequin.at()
    hips = mannequin.armature.pose.bones["hips"]
    hips.location.x, hips.rotation_quaternion = 3, (0, 0, 1, 0)
    place = mannequin.at("hips")
    ops.apply(filepath=poses, index=1)
    assert mannequin.at("hips") == pytest.approx(place, abs=0.08)
    assert (mannequin.at("shin.L") - place)[1] == pytest.approx(-(home[INDEX["shin.L"]] - home[0])[1], abs=0.08)
