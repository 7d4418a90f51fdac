import bpy
import numpy as np
import pytest
from mathutils import Matrix

from posewright.benchmarks.rig_measures import (
    counting_updates,
    errors,
    generate_rigify,
    rigify_map,
)
from posewright.blender_addon.rig import Character, study
from posewright.core.errors import PosewrightError
from posewright.core.rigs.roles import LIMBS

from ...core.rigs import conventions
from .building import assert_takes_poses, build, channels, poses_for, sacred, world_heads

RIGIFY_MODES = {"IK": (0, 0), "FK": (1, 1), "mixed": (1, 0)}
"""The IK_FK switch of the left limbs and of the right."""


def switch_rigify(rig, left, right, **others):
    for bone in rig.pose.bones:
        if "IK_FK" in bone:
            for name, value in {"IK_FK": float(left if bone.name.endswith("L") else right), **others}.items():
                bone[name] = value
    rig.update_tag()


@pytest.fixture(scope="module")
def rigify_file(tmp_path_factory):
    """A freshly generated human whose controls have been found."""
    path = str(tmp_path_factory.mktemp("rigify") / "human.blend")
    Character.of(generate_rigify()).remember()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def rigify(rigify_file, monkeypatch):
    bpy.ops.wm.open_mainfile(filepath=rigify_file)
    monkeypatch.delattr(study, "best_reading")  # What was found is kept in the file.
    return bpy.data.objects["rig"]


@pytest.mark.parametrize("poles", [False, True])
@pytest.mark.parametrize("mode", RIGIFY_MODES)
def test_rigify_takes_a_pose_in_five_updates_and_switching_does_not_pop(rigify, mode, poles):
    switch_rigify(rigify, *RIGIFY_MODES[mode], pole_vector=poles)
    character = Character.of(rigify)
    before = sacred(rigify)
    for pose in poses_for(character, 4):
        with counting_updates() as updates:
            written = character.write_pose(pose)
            bpy.context.view_layer.update()
        assert len(updates) <= 5
        assert (errors(character, rigify_map(), pose) < (3, 10, 10, 1)).all()
    assert sacred(rigify) == before
    assert all(rigify.pose.bones[bone].custom_shape for bone, _ in written)
    switch_rigify(rigify, *(1 - value for value in RIGIFY_MODES[mode]))
    assert (errors(character, rigify_map(), pose) < (3, 10, 10, 1)).all()


def test_rigify_keeps_its_root_and_clears_old_tweaks(rigify):
    bones = rigify.pose.bones
    bones["root"].matrix_basis = placement = (
        Matrix.Translation((1, 2, 0)) @ Matrix.Rotation(2, 4, "Z") @ Matrix.Scale(1.5, 4)
    )
    bones["forearm_tweak.L"].location.x = 0.1
    bones["foot_heel_ik.R"].rotation_euler.x = 0.6
    bones["f_index.01_master.L"].scale.y = 0.5
    character = Character.of(rigify)
    written = character.write_pose(pose := poses_for(character, 2)[1], hands=("point", "fist"))
    assert (errors(character, rigify_map(), pose)[:3] < 3).all()
    assert character.read_hands() == ("point", "fist")
    np.testing.assert_allclose(bones["root"].matrix_basis, placement, atol=1e-6)
    assert {("forearm_tweak.L", "location"), ("f_index.01_master.L", "scale")} <= set(written)


def test_a_selected_ik_hand_reaches_from_where_the_shoulder_is(rigify):
    character, before, arm = Character.of(rigify), channels(rigify), {"hand_ik.L", "upper_arm_ik.L"}
    pose = poses_for(character, 2)[1]
    character.write_pose(pose, only=arm)
    assert {bone for (bone, name), value in channels(rigify).items() if value != before[bone, name]} == arm
    assert character.roles_of(["hand_ik.L"]) == set(LIMBS[0])
    shoulder, wrist = world_heads(rigify, ["DEF-upper_arm.L", "DEF-hand.L"])
    joints = pose.joints(character.body)
    np.testing.assert_allclose(wrist - shoulder, joints[8] - joints[6], atol=0.003)


def test_the_metarig_is_posed_directly(rigify_file):
    bpy.ops.wm.open_mainfile(filepath=rigify_file)
    metarig = bpy.data.objects["metarig"]
    assert_takes_poses(Character.of(metarig), {role: role for role in rigify_map()})


def constrain(armature, owner, kind, target, **settings):
    constraint = armature.pose.bones[owner].constraints.new(kind)
    constraint.target, constraint.subtarget = armature, target
    for name, value in settings.items():
        setattr(constraint, name, value)
    return constraint


def home_made_rig(switch):
    """In the manner of Auto-Rig Pro: FK and IK chains beside the deforming one, with Child Of on the IK controls."""
    rig = conventions.low_poly()
    rig.bones = {"Master": (None, np.zeros(3), np.array([0, 0.4, 0]), False)} | rig.bones
    rig.bones["Body"] = ("Master", *rig.bones["Body"][1:])
    limbs = {"Arm": ("Torso", 0.4), "Leg": ("Body", -0.4)}
    for limb, (parent, behind) in limbs.items():
        points = [*(rig.bones[f"{limb}{n}.L"][1] for n in (1, 2, 3)), rig.bones[f"{limb}3.L"][2]]
        rig.chain(parent, f"a{limb}1.*|a{limb}2.*|a{limb}3.*", points, skin=False)
        rig.chain(parent, f"b{limb}1.*|b{limb}2.*", points, skin=False)
        rig.add(f"b{limb}3.*", None, *points[2:], skin=False)
        rig.add(f"p{limb}.*", "Master", points[1] + (0, behind, 0), skin=False)
    armature = build(rig.armature())
    for name, (*_, skinned) in rig.bones.items():
        armature.data.bones[name].use_deform = skinned
    for limb, side in ((limb, side) for limb in limbs for side in "LR"):
        control = armature.pose.bones[f"b{limb}3.{side}"]
        control[switch] = 0.0
        constrain(
            armature,
            control.name,
            "CHILD_OF",
            "Master",
            inverse_matrix=armature.data.bones["Master"].matrix_local.inverted(),
        )
        upper, pole = (
            armature.data.bones[f"b{limb}1.{side}"].matrix_local,
            armature.data.bones[f"p{limb}.{side}"].head_local,
        )
        towards = upper.inverted() @ pole
        angle = np.arctan2(towards.z, towards.x)
        constrain(
            armature,
            f"b{limb}2.{side}",
            "IK",
            control.name,
            chain_count=2,
            pole_target=armature,
            pole_subtarget=f"p{limb}.{side}",
            pole_angle=angle,
        )
        for n in (1, 2, 3):
            constrain(armature, f"{limb}{n}.{side}", "COPY_ROTATION", f"b{limb}{n}.{side}")
            driver = (
                constrain(armature, f"{limb}{n}.{side}", "COPY_ROTATION", f"a{limb}{n}.{side}")
                .driver_add("influence")
                .driver
            )
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id, target.data_path = armature, f'{control.path_from_id()}["{switch}"]'
    return armature, rig.roles


@pytest.mark.parametrize("switch", ["ik_fk_switch", "blend"])
def test_an_unknown_rig_is_probed_and_both_of_its_sets_match(empty_scene, switch):
    armature, bones = home_made_rig(switch)
    armature.pose.bones["Master"].matrix_basis = Matrix.Translation((1, 2, 0)) @ Matrix.Rotation(2, 4, "Z")
    mechanism = armature.pose.bones["bLeg2.L"]
    mechanism.bone.hide, mechanism.rotation_quaternion = True, (1, 0.0625, 0, 0)
    character = Character.of(armature)
    assert_takes_poses(character, bones, 5)
    assert tuple(mechanism.rotation_quaternion) == (1, 0.0625, 0, 0)
    for bone in armature.pose.bones:
        if switch in bone:
            bone[switch] = 1.0
    armature.update_tag()
    assert (errors(character, bones, poses_for(character, 5)[-1])[:3] < 3).all()


def test_mmd_legs_follow_their_ik_bones_through_the_d_bones(empty_scene):
    rig = conventions.mmd(d_bones=True)
    armature = build(rig.armature())
    for name, bone in armature.pose.bones.items():
        bone.lock_location = [name not in ("全ての親", "センター", "グルーブ") and "Ｋ" not in name] * 3
    for side in "左右":
        constrain(armature, f"{side}ひざ", "IK", f"{side}足ＩＫ", chain_count=2)
        constrain(armature, f"{side}足首", "IK", f"{side}つま先ＩＫ", chain_count=1)
        for part in ("足", "ひざ", "足首"):
            constrain(armature, f"{side}{part}D", "COPY_ROTATION", f"{side}{part}")
    assert_takes_poses(Character.of(armature), rig.roles, 5)


def test_a_limb_that_no_bone_moves_is_refused(empty_scene):
    armature = build(conventions.low_poly().armature())
    armature.pose.bones["Arm1.L"].constraints.new("COPY_ROTATION").target = bpy.data.objects.new("Empty", None)
    before = channels(armature)
    with pytest.raises(PosewrightError, match=r"turns 'Arm1\.L'"):
        Character.of(armature)
    assert channels(armature) == before


def everything(armature):
    return channels(armature), sacred(armature), [len(ids) for ids in (bpy.data.meshes, bpy.data.armatures)]


def test_no_pause_of_a_study_shows_the_rig_changed_and_a_cancelled_one_leaves_nothing(empty_scene):
    armature, _ = home_made_rig("ik_fk_switch")
    hand = armature.pose.bones["bArm3.L"]
    hand.keyframe_insert("location")
    bpy.context.view_layer.update()
    hand.location.x = 0.25  # not keyed
    before, pauses = everything(armature), 0
    for _ in Character.studied(armature):
        pauses += 1
        assert channels(armature) == before[0]
        assert hand["ik_fk_switch"] == 0
    assert pauses > 50
    assert everything(armature) == before
    for stop in range(1, pauses, 23):
        study.forget()
        work = Character.studied(armature)
        for _ in range(stop):
            next(work)
        work.close()
        assert everything(armature) == before


def test_a_switch_on_the_armatures_data_is_found(empty_scene):
    armature, bones = home_made_rig("ik_fk_switch")
    armature.data["ik_fk"] = 0.0
    for curve in armature.animation_data.drivers:
        target = curve.driver.variables[0].targets[0]
        target.id_type = "ARMATURE"
        target.id, target.data_path = armature.data, '["ik_fk"]'
    character = Character.of(armature)
    armature.data["ik_fk"] = 1.0
    armature.data.update_tag()
    assert_takes_poses(character, bones)
