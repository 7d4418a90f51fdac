"""Characters in the states that real shots leave them in."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from posewright.blender_addon import tasks
from posewright.blender_addon.batch import scene_file
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.rig import Character
from posewright.core.body.body import CAPSULES
from posewright.core.body.skeleton import INDEX
from posewright.core.errors import PosewrightError

ops = bpy.ops.posewright
KNEEL = "kneeling on the left knee, right hand on the head"


def apart(first, second):
    return np.linalg.norm(first - second, axis=-1).max()


def posed(figure, prompt=KNEEL, **options):
    ops.generate(prompt=prompt, **options)
    return figure.at()


def keyed_frames(obj):
    return sorted({point.co.x for curve in fcurves_of(obj) for point in curve.keyframe_points})


def sequence(**prompts):
    bpy.context.scene.timeline_markers.clear()
    for frame, prompt in prompts.items():
        bpy.context.scene.timeline_markers.new(prompt, frame=int(frame[1:]))
    ops.sequence(source="MARKERS")


def empty(location=(0, 0, 0)):
    obj = bpy.data.objects.new("Empty", None)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


@pytest.mark.parametrize(
    ("bone", "switch", "value"), [("upper_arm_parent.R", "IK_parent", 3), ("torso", "torso_parent", 0)]
)
def test_a_switched_parent_does_not_mislead_the_study(control_rig, bone, switch, value):
    wanted = posed(control_rig)
    control_rig.armature.pose.bones[bone][switch] = value
    control_rig.armature.update_tag()
    ops.detect_rig()
    assert apart(posed(control_rig), wanted) < 0.01
    assert control_rig.armature.pose.bones[bone][switch] == value


def test_a_constraint_that_overrules_a_control_is_reported(control_rig, capfd):
    control_rig.armature.pose.bones["hand_ik.R"].constraints.new("COPY_LOCATION").target = empty((-0.3, 0, 0.2))
    posed(control_rig)
    assert "the constraint 'Copy Location' on 'hand_ik.R' ties it to" in capfd.readouterr().out


def test_mirroring_twice_gives_the_pose_back_with_its_fingers(figure):
    before = posed(figure)
    finger = next(
        figure.armature.pose.bones[bone]
        for bone, _ in figure.character.channels()
        if "index" in bone.lower() and "master" not in bone
    )
    finger.rotation_mode, finger.rotation_euler = "XYZ", (0.4, 0, 0.3)
    ops.adjust(mirror=True)
    ops.adjust(mirror=True)
    assert apart(figure.at(), before) < 0.01
    np.testing.assert_allclose(finger.rotation_euler, (0.4, 0, 0.3), atol=0.08)


@pytest.mark.parametrize("prompt", [KNEEL, "praying on both knees"])
def test_a_slight_push_is_slight(figure, prompt):
    assert apart(posed(figure, prompt), posed(figure, prompt, exaggeration=0.01)) < 0.01


def test_a_follow_up_is_keyed_whole(mannequin):
    scene = bpy.context.scene
    scene.tool_settings.use_keyframe_insert_auto = True
    posed(mannequin)
    scene.frame_set(10)
    wanted = posed(mannequin, "look to the left", follow_up=True)
    scene.frame_set(20)
    posed(mannequin, "jumping for joy")
    scene.frame_set(10)
    assert apart(mannequin.at(), wanted) < 1e-4


def test_a_later_foot_roll_does_not_reach_back(control_rig):
    sequence(f1="waving")
    wanted = control_rig.at()
    bpy.context.scene.frame_set(40)
    control_rig.armature.pose.bones["foot_heel_ik.L"].rotation_euler.x = 0.8
    ops.key()
    bpy.context.scene.frame_set(1)
    assert apart(control_rig.at(), wanted) < 1e-4


def test_a_sequence_leaves_unkeyed_changes_and_the_subframe(mannequin):
    scene, prop, lamp = bpy.context.scene, empty(), bpy.data.lights.new("Lamp", "POINT")
    scene.collection.objects.link(bpy.data.objects.new("Lamp", lamp))
    prop['the "size"'] = 1.0
    for owner, path in (
        (prop, "location"),
        (prop, r'["the \"size\""]'),
        (lamp, "energy"),
        (mannequin.armature, "location"),
    ):
        owner.keyframe_insert(path)
    scene.frame_set(3, subframe=0.5)
    prop.location.x, prop['the "size"'], lamp.energy, mannequin.armature.location.y = 5, 2.0, 77, 3
    sequence(f1=KNEEL, f10="waving")
    bpy.context.view_layer.update()
    assert (prop.location.x, prop['the "size"'], lamp.energy, mannequin.armature.location.y) == (5, 2, 77, 3)
    assert scene.frame_current_final == 3.5


def test_locked_curves_are_reported_or_refused(mannequin, capfd):
    sequence(f1="waving")
    curves = list(fcurves_of(mannequin.armature))
    curves[0].lock = True
    sequence(f5=KNEEL)
    assert "Locked curves got no key" in capfd.readouterr().out
    for curve in curves:
        curve.lock = True
    with pytest.raises(RuntimeError, match="is locked"):
        sequence(f9=KNEEL)
    assert keyed_frames(mannequin.armature) == [1, 5]


def test_a_frame_change_in_mid_request_replaces_no_key(mannequin, monkeypatch):
    scene, advance = bpy.context.scene, tasks.Task.advance
    scene.tool_settings.use_keyframe_insert_auto = True
    monkeypatch.setattr(tasks.Task, "advance", lambda task, wait: advance(task, wait) or scene.frame_set(20))
    with pytest.raises(RuntimeError, match="was for frame 1"):
        posed(mannequin)
    assert keyed_frames(mannequin.armature) == []


def test_keying_that_has_begun_is_finished(mannequin, monkeypatch):
    advance = tasks.Task.advance
    monkeypatch.setattr(tasks, "_BEFORE_LONG", 0)

    def close_after_the_first_key(task, wait):
        if keyed_frames(mannequin.armature):
            task.end()
            return True
        return advance(task, wait)

    monkeypatch.setattr(tasks.Task, "advance", close_after_the_first_key)
    sequence(f1=KNEEL, f5="waving", f9="jumping")
    assert keyed_frames(mannequin.armature) == [1, 5, 9]


def test_a_hidden_mesh_still_counts(empty_scene, measure):
    ops.add_mannequin(head=2.5, build=1.6)
    wanted = posed(figure := measure())
    for child in figure.armature.children:
        child.hide_set(True)
    assert apart(posed(figure), wanted) < 1e-3


def test_a_staff_that_is_skinned_to_a_hand_is_not_the_hand(mannequin):
    wanted, hand = posed(mannequin, "crouching"), mannequin.armature.data.bones["hand.R"]
    mesh = bpy.data.meshes.new("Staff")
    mesh.from_pydata([np.add(hand.tail_local, (x, y, 0)) for x in (0, 0.03) for y in (-0.9, 0.9)], [], [(0, 1, 3, 2)])
    bpy.context.scene.collection.objects.link(staff := bpy.data.objects.new("Staff", mesh))
    staff.vertex_groups.new(name=hand.name).add(range(4), 1, "REPLACE")
    staff.modifiers.new("Armature", "ARMATURE").object = mannequin.armature
    assert apart(posed(mannequin, "crouching"), wanted) < 0.005


def test_a_rig_that_blender_does_not_evaluate_is_refused(mannequin):
    for obj in bpy.context.scene.objects:
        obj.hide_viewport = True
    with pytest.raises(PosewrightError, match="disabled in viewports"):
        Character.of(mannequin.armature)


@pytest.mark.parametrize("scale", [0, -1])
def test_hips_without_a_proper_scale_are_refused(mannequin, scale):
    mannequin.armature.pose.bones["hips"].scale = [scale] * 3
    with pytest.raises(RuntimeError, match="hips are scaled to nothing or mirrored"):
        posed(mannequin)


@pytest.mark.parametrize("influence", [0, 1])
def test_a_character_that_copies_a_skeleton_elsewhere(mannequin, influence):
    mocap = mannequin.armature
    bpy.data.batch_remove(mocap.children)
    ops.add_mannequin()
    (hero := bpy.context.active_object).location.x = 2
    for bone in hero.pose.bones:
        copy = bone.constraints.new("COPY_ROTATION")
        copy.target, copy.subtarget, copy.influence = mocap, bone.name, influence
    assert Character.of(hero).armature == (mocap if influence else hero)
    assert Character.of(hero).body.flesh


def test_a_character_that_was_once_laid_down_stands_again(mannequin):
    wanted, armature = posed(mannequin), mannequin.armature
    armature.rotation_euler.x, armature.pose.bones["hips"].rotation_quaternion = -1.57, (0.707, 0.707, 0, 0)
    posed(mannequin, "waving")
    armature.rotation_euler.x = 0
    again = posed(mannequin)
    assert apart(again - again[0] * (1, 1, 0), wanted) < 1e-3


def test_the_face_is_left_alone(shared):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "rigs" / "mpfb_default.blend"))
    character = Character.of(next(obj for obj in bpy.data.objects if obj.pose))
    head = character.armature.pose.bones[character.bone_map["head"]]
    assert {bone for bone, _ in character.channels()}.isdisjoint(bone.name for bone in head.children_recursive)


def opened(shared, name, measure):
    scene_file.load(shared / "rigs" / name)
    bpy.context.view_layer.objects.active = next(obj for obj in bpy.context.scene.objects if obj.pose)
    return measure()


@pytest.mark.parametrize("how", ["disabled", "excluded"])
def test_a_mesh_that_blender_does_not_evaluate_keeps_its_modifiers(shared, measure, how):
    wanted = posed(opened(shared, "mpfb_default.blend", measure), "sitting on the floor")
    figure, mesh = opened(shared, "mpfb_default.blend", measure), bpy.data.objects["Human"]
    mesh.users_collection[0].objects.unlink(mesh)
    (collection := bpy.data.collections.new("Meshes")).objects.link(mesh)
    bpy.context.scene.collection.children.link(collection)
    collection.hide_viewport = how == "disabled"
    bpy.context.view_layer.layer_collection.children["Meshes"].exclude = how == "excluded"
    assert apart(posed(figure, "sitting on the floor"), wanted) < 1e-3


def test_feet_on_stretched_legs_are_pinned_where_they_are(control_rig):
    torso = control_rig.armature.pose.bones["torso"]
    torso.matrix = Matrix.Translation((0, 0, 0.1)) @ torso.matrix
    before = control_rig.at("foot.L", "foot.R")
    posed(control_rig, "waving", pins={"foot.L", "foot.R"})
    assert apart(control_rig.at("foot.L", "foot.R"), before) < 0.003


@pytest.mark.parametrize("amount", [-1, 1])
def test_a_pushed_pose_stays_on_its_seat(mannequin, amount):
    plain, pushed = (posed(mannequin, "sitting on a chair", exaggeration=each) for each in (0, amount))
    assert apart(plain[0], pushed[0]) < 0.01
    assert apart(plain, pushed) > 0.02


def test_a_glance_leaves_arms_that_hang_from_the_neck(shared, measure):
    figure = opened(shared, "biped_rocketbox.fbx", measure)
    posed(figure, "hands on hips")
    before = figure.at("hand.L", "hand.R")
    posed(figure, "look to the left", follow_up=True)
    assert apart(figure.at("hand.L", "hand.R"), before) < 0.003


def test_a_hand_on_the_face_turns_with_it(mannequin):
    def on_the_head(**options):
        posed(mannequin, "facepalm", **options)
        pose, body = mannequin.character.read_pose(), mannequin.character.body
        palms = pose.capsule_ends(body)[[CAPSULES["hand.L"], CAPSULES["hand.R"]]].mean(1)
        return (palms[palms[:, 2].argmax()] - mannequin.at("head")) @ pose.rotations[INDEX["head"]]

    assert apart(on_the_head(), on_the_head(look_at=empty((3, -1, 0.3)).name)) < 0.03


def test_more_like_a_follow_up_keeps_its_support(mannequin):
    posed(mannequin, "kneeling")
    ops.variations(prompt="raise the left arm", follow_up=True, count=2)
    ops.more_like_this(index=1, variation=True, count=2)
    assert all(record.load().pose.root[2] < 0.7 for record in bpy.context.scene.posewright.variations)


def test_a_follow_up_relaxes_a_hand_and_says_nothing_of_the_rest(mannequin):
    posed(mannequin, "sitting on a chair, pointing with the right hand", use_seat=True, seat=0.65)
    posed(mannequin, "relax the right hand", follow_up=True)
    assert mannequin.character.read_hands()[1] == "relaxed"
    assert bpy.context.scene.posewright.latest.load().warnings == ()


def test_a_selection_that_is_forced_through_the_floor_is_reported(mannequin, poses, capfd):
    posed(mannequin, "kneeling")
    mannequin.select(["thigh.L", "shin.L", "thigh.R", "shin.R"])
    ops.apply(filepath=poses, only_selected=True, adapt=False)
    assert mannequin.at("toe.L")[2] < -0.03
    assert "through the floor" in capfd.readouterr().out


def test_a_copy_from_the_same_raised_floor_stays_on_it(mannequin, measure):
    wanted = posed(mannequin, "standing", floor=0.5)
    ops.add_mannequin()
    ops.copy_pose(character=mannequin.armature.name, floor=0.5)
    assert apart(measure().at(), wanted) < 0.02


def test_a_copy_keeps_what_an_animator_bent_past_human_limits(mannequin, measure):
    posed(mannequin, "arms out to the sides")
    mannequin.armature.pose.bones["neck"].rotation_quaternion = (0.85, 0.53, 0, 0)
    ops.add_mannequin()
    ops.copy_pose(character=mannequin.armature.name)
    assert apart(measure().at("head"), mannequin.at("head")) < 0.01
