import bpy
import numpy as np
import pytest
from mathutils import Vector

from posewright.benchmarks.rig_measures import errors, generate_rigify, joint_places, rigify_map, set_modes
from posewright.blender_addon import assets, keys
from posewright.blender_addon.rig import Character
from posewright.blender_addon.rig.record import Record
from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError

from . import traits
from .building import assert_takes_poses, channels, poses_for, sacred


@pytest.mark.parametrize("seed", range(16))
def test_hard_traits_combined_at_random(empty_scene, seed):
    rng = np.random.default_rng(seed)
    armature, bones = traits.built_with(traits.random_traits(rng), rng)
    before = sacred(armature)
    character = Character.of(armature)
    assert_takes_poses(character, bones)
    assert character.warnings() == []
    assert sacred(armature) == before
    assert all(bone.matrix_basis.is_identity for bone in armature.pose.bones if bone.name.startswith("Hidden"))


def random_limb_ends(rng):
    """Tails for a metarig's limbs: arms from a T to hanging, and legs that stand narrow or wide."""
    drop, bend, stance = np.radians(rng.uniform((0, 5, 0), (75, 45, 10)))
    out = np.array([np.cos(drop), 0, -np.sin(drop)])
    ahead = out * np.cos(bend) - (0, np.sin(bend), 0)
    down = np.array([np.sin(stance), 0, -np.cos(stance)])
    arm = np.cumsum([0.28 * out, 0.26 * ahead, 0.08 * ahead], axis=0)
    leg = np.cumsum([0.52 * down - (0, 0.04, 0), 0.46 * down + (0, 0.04, 0)], axis=0)
    return {
        "upper_arm": dict(zip(("upper_arm", "forearm", "hand"), arm.tolist(), strict=True)),
        "thigh": dict(zip(("thigh", "shin"), leg.tolist(), strict=True)),
    }


@pytest.mark.parametrize("seed", range(3))
def test_rigify_with_a_random_rest_pose(seed):
    rig = generate_rigify(random_limb_ends(np.random.default_rng(seed)))
    character = Character.of(rig)
    for number, pose in enumerate(poses_for(character, 4, seed)):
        set_modes(rig, number % 2)
        character.write_pose(pose)
        assert (errors(character, rigify_map(), pose) < (3, 10, 10, 2)).all()
        places = joint_places(rig, rigify_map())
        set_modes(rig, 1 - number % 2)
        assert np.abs(joint_places(rig, rigify_map()) - places).max() < 0.01


def test_targets_that_are_objects_are_keyed_with_the_bones(empty_scene):
    armature, bones = traits.built_with([traits.ik_targets_that_are_objects])
    character = Character.of(armature)
    poses = dict(zip((1, 9), poses_for(character, 3)[1:], strict=True))
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        keys.key(armature, written := character.write_pose(pose), frame)
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        assert errors(character, bones, pose)[0] < 3
    with pytest.raises(PosewrightError, match=r"needs the object 'Reach\."):
        assets.create(armature, written, "Pose")


def test_legs_without_feet_follow_their_ik(empty_scene):
    def no_feet(rig):
        for side in "LR":
            del rig.bones[rig.roles.pop(f"foot.{side}")]

    armature, bones = traits.built_with([no_feet, traits.ik_without_poles])
    assert_takes_poses(Character.of(armature), bones)


def test_legs_that_are_connected_to_roots_of_their_own_go_with_the_hips(empty_scene):
    def own_roots(rig):
        traits.reparent(rig, "Leg.*", rig.add("Half.*", None, (0, 0, 0.99), traits.THIGH, skin=False))

    armature, bones = traits.built_with([own_roots])
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        armature.data.edit_bones[f"Leg.{side}"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    character = Character.of(armature)
    assert_takes_poses(character, bones)
    assert character.warnings() == []


def test_a_twist_only_bone_takes_a_share_of_the_wrists_roll(empty_scene):
    armature, _ = traits.built_with([traits.ik_without_poles, traits.twist_only_bones])
    character = Character.of(armature)
    character.write_pose(max(poses_for(character, 6), key=lambda pose: -abs(pose.rotations[8, 2, 2])))
    assert max(armature.pose.bones[f"Roll.{side}"].matrix_basis.to_quaternion().angle for side in "LR") > 0.1


def test_a_boot_on_a_bone_stays_above_the_floor(empty_scene):
    armature, _ = traits.built_with([])
    armature.location.z = 0.05
    for side, x in (("L", 0.1), ("R", -0.1)):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(x, -0.06, 0.06), scale=(0.08, 0.26, 0.12))
        boot = bpy.context.object
        place = boot.matrix_world.copy()
        boot.parent = armature
        boot.parent_type = "BONE"
        boot.parent_bone = f"Ankle.{side}"
        bpy.context.view_layer.update()
        boot.matrix_world = place
    character = Character.of(armature)
    character.write_pose(Pose.rest(character.body))
    bpy.context.view_layer.update()
    assert character.space[2, 3] == pytest.approx(0, abs=0.002)
    assert min((boot.matrix_world @ Vector(corner)).z for corner in boot.bound_box) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("restrain", "cause"),
    [
        (lambda bone: setattr(bone, "lock_rotation", (True, True, True)), "'Elbow.L'"),
        (lambda bone: setattr(bone, "scale", (1.3, 1.3, 1.3)), "is stretched by 30%, because 'Elbow.L' is scaled"),
    ],
)
def test_a_limb_that_misses_is_named_with_the_real_cause(empty_scene, restrain, cause):
    armature, _ = traits.built_with([])
    restrain(armature.pose.bones["Elbow.L"])
    character = Character.of(armature)
    character.write_pose(poses_for(character, 2)[1])
    (warning,) = character.warnings()
    assert warning.startswith("The left arm")
    assert cause in warning


def test_a_limit_of_the_rig_is_named(empty_scene):
    armature, _ = traits.built_with([traits.ik_without_poles])
    limit = armature.pose.bones["Elbow.R"].constraints.new("LIMIT_ROTATION")
    limit.owner_space = "LOCAL"
    limit.use_limit_x = limit.use_limit_z = True
    character = Character.of(armature)
    character.write_pose(poses_for(character, 2)[1])
    (warning,) = character.warnings()
    assert "right arm" in warning
    assert "'Limit Rotation' on 'Elbow.R' limits it" in warning


@pytest.mark.parametrize(
    ("edits", "entry"), [({"forearm.L": "Tail2"}, "forearm.L"), ({"shin.L": "Ankle.L", "foot.L": "Knee.L"}, "shin.L")]
)
def test_a_map_that_fails_its_check_changes_nothing_and_names_the_entry(empty_scene, edits, entry):
    armature, _ = traits.built_with([traits.a_tail])
    Record(edits).store(armature)
    before = channels(armature), sacred(armature)
    with pytest.raises(PosewrightError, match=f"correct the entry {entry} in the Rig panel"):
        Character.of(armature)
    assert (channels(armature), sacred(armature)) == before
