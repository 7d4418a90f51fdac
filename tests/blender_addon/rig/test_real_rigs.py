"""The characters of ../shared/rigs, with the faults that each is known to bring out in other tools."""

import bpy
import numpy as np
import pytest

from posewright.benchmarks.rig_measures import entries, errors, joint_places, listed, load, set_modes
from posewright.blender_addon import keys
from posewright.blender_addon.rig import Character
from posewright.blender_addon.rig.objects import meshes_of
from posewright.blender_addon.rig.vrm import humanoid_table
from posewright.core.body.pose import Pose
from posewright.core.body.skeleton import FORWARD, INDEX
from posewright.core.errors import PosewrightError
from posewright.core.rigs.checking import trial_poses
from posewright.core.rigs.roles import LIMBS

from .building import assert_takes_poses, channels, poses_for, sacred, world_heads

HUMANOIDS = [
    "biped_rocketbox.fbx",  # rests in an A-pose, at a scale of 0.01, with its origin at the hips
    "chibi_kaykit_mage.glb",
    "chibi_kenney_7bones.glb",
    "control_m2m.blend",  # IK through a second skeleton
    "ik_sintel_puppet.blend",  # IK on the deforming bones
    "khronos_cesiumman.glb",  # misleading tails, a rest far from its loaded pose, a rotated parent
    "mpfb_default.blend",  # split segments whose skin can twist
    "rigify_control_openbot.blend",
    "rigify_def_quaternius.glb",
    "ue_mannequin_m2m.glb",
    "vrm0_cryptovoxels.vrm",
    "vrm0_godette.vrm",  # misleading tails, faces +Y
]
NEED_BLENDER_5 = ("cloudrig_poses.blend",)


def lowest_vertex(armature):
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(graph) for obj in meshes_of(armature) if obj.parent_type != "BONE"]
    return min((obj.matrix_world @ vertex.co).z for obj in meshes for vertex in obj.data.vertices)


@pytest.mark.parametrize("name", HUMANOIDS)
def test_a_real_rig_is_mapped_and_posed_and_nothing_else_changes(shared, name):
    if name == "control_m2m.blend" and bpy.app.version < (4, 5):
        pytest.skip("this Blender cannot open a file saved by Blender 5")
    facts, armature = listed(shared / "rigs")[name], load(shared / "rigs" / name)
    bpy.context.view_layer.update()
    before, loaded = sacred(armature), channels(armature)
    character = Character.of(armature)
    assert channels(armature) == loaded
    for role, bone in facts["map"].items():
        if role != "spine":
            assert character.bone_map.get(role) in (bone, *facts["also_accept"].get(role, ()))
    assert character.bone_map["chest"] in facts["map"]["spine"]
    assert character.space[:3, :3] @ FORWARD == pytest.approx(
        FORWARD * (1 if facts["rest_faces"] == "-Y" else -1), abs=0.02
    )

    character.write_pose(Pose.rest(character.body))
    assert lowest_vertex(armature) == pytest.approx(character.space[2, 3], abs=0.01 * facts["rest_height_m"])
    assert_takes_poses(character, facts["map"], 5)
    assert sacred(armature) == before


@pytest.mark.parametrize("number", range(8))
def test_a_production_rig_is_mapped_and_posed_in_both_modes(shared, number):
    facts = entries(folder := shared / "rigs" / "production")[number]
    if facts["file"] in NEED_BLENDER_5 and bpy.app.version < (4, 5):
        pytest.skip("this Blender cannot open a file saved by Blender 5")
    armature = load(folder / facts["file"], facts["armature"])
    character = Character.of(armature)
    limbs = {role: facts["map"][role] for limb in LIMBS for role in limb if role in facts["map"]}
    assert limbs.items() <= character.bone_map.items()
    before = sacred(armature)
    for pose in (trial_poses(character.body)[0], Pose.rest(character.body)):  # BlenRig's IK cannot straighten an arm.
        character.write_pose(pose)
        assert character.warnings() == []
        assert (errors(character, facts["map"], pose) < (3, 10, 10, 2)).all()
    assert sacred(armature) == before
    places = joint_places(armature, limbs)
    for mode in (0, 1):
        set_modes(armature, mode)
        assert np.abs(joint_places(armature, limbs) - places).max() < 0.01


@pytest.mark.parametrize("frame", [0, 1, 8])
def test_a_tilted_bind_pose_stands_on_the_floor_whatever_its_clip_is_doing(shared, frame):
    armature = load(shared / "rigs" / "production" / "mannequiny.glb")
    bpy.context.scene.frame_set(frame)
    character = Character.of(armature)
    character.write_pose(Pose.rest(character.body))
    assert lowest_vertex(armature) == pytest.approx(0, abs=0.01)


def test_a_vrm_files_own_table_is_followed(shared):
    armature = load(shared / "rigs" / "production" / "vrm1.vrm")
    table = humanoid_table(armature)
    assert {"hips", "head", "upper_arm.L", "foot.R"} <= table.keys()
    assert table.items() <= Character.of(armature).bone_map.items()


@pytest.mark.parametrize("name", ["refuse_fox.glb", "refuse_eagle.glb"])
def test_an_animal_is_refused_with_the_reason_and_nothing_changes(shared, name):
    armature = load(shared / "rigs" / name)
    before = sacred(armature), channels(armature), list(armature.keys()), armature.data.pose_position
    with pytest.raises(PosewrightError, match="as an animal"):
        Character.of(armature)
    assert (sacred(armature), channels(armature), list(armature.keys()), armature.data.pose_position) == before


@pytest.mark.parametrize("animal", ["bird", "cat", "horse", "shark", "wolf"])
def test_the_animals_of_rigify_are_refused(empty_scene, animal):
    bpy.ops.preferences.addon_enable(module="rigify")
    getattr(bpy.ops.object, f"armature_{animal}_metarig_add")()
    with pytest.raises(PosewrightError, match="as an animal"):
        Character.of(bpy.context.object)


def test_palms_face_down_in_the_t_pose_on_a_rig_that_rests_with_bent_arms(shared):
    armature = load(shared / "rigs" / "mpfb_default.blend")
    character = Character.of(armature)
    character.write_pose(Pose.rest(character.body), hands=("fist", "fist"))
    wrist, thumb, little, curled = world_heads(armature, ["wrist.L", "finger1-2.L", "finger5-1.L", "finger3-2.L"])
    assert thumb[1] < wrist[1] < little[1]
    assert curled[2] < wrist[2] - 0.015


def test_unmapped_bones_of_the_body_do_not_keep_the_loaded_pose(shared):
    armature = load(shared / "rigs" / "chibi_kaykit_mage.glb")
    character = Character.of(armature)
    character.write_pose(Pose.rest(character.body))
    np.testing.assert_allclose(armature.pose.bones["hand.r"].matrix_basis, np.eye(4), atol=1e-6)


def test_two_keys_play_back_in_a_file_with_76_actions(shared):
    armature = load(shared / "rigs" / "chibi_kaykit_mage.glb")
    character = Character.of(armature)
    poses = dict(zip((5, 15), poses_for(character, 3)[1:], strict=True))
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        keys.key(armature, character.write_pose(pose), frame)
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        ends = [INDEX[role] for role in ("head", "hand.L", "foot.R")]
        np.testing.assert_allclose(
            character.read_pose().joints(character.body)[ends], pose.joints(character.body)[ends], atol=0.005
        )
