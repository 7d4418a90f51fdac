import bpy
import numpy as np
import pytest
from mathutils import Matrix

from posewright.benchmarks.rig_measures import errors
from posewright.blender_addon import keys
from posewright.blender_addon.rig import Character, study, writing
from posewright.blender_addon.rig.objects import meshes_of
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_quaternion, from_rotvec
from posewright.core.body.skeleton import HAND_SHAPES, INDEX
from posewright.core.errors import PosewrightError

from ...core.rigs import conventions
from ...core.rigs.conventions import CONVENTIONS, remodelled, renamed, reproportioned, warped
from .building import assert_takes_poses, build, channels, parent_to_empty, poses_for, sacred, world_heads

pytestmark = pytest.mark.usefixtures("empty_scene")
ON_ITS_BACK = from_rotvec([-np.pi / 2, 0, 0])
PLAIN = conventions.mixamo("")


@pytest.fixture
def hero(empty_scene):
    return build(PLAIN.armature())


def assert_joints_are_in_place(character, pose, space):
    roles = ["head", "hand.L", "hand.R", "foot.L", "foot.R"]
    wanted = pose.joints(character.body)[[INDEX[role] for role in roles]] @ space[:3, :3].T + space[:3, 3]
    heads = world_heads(character.armature, [character.bone_map[role] for role in roles])
    np.testing.assert_allclose(heads, wanted, atol=0.005 * character.body.leg_length)


@pytest.mark.parametrize("name", CONVENTIONS)
def test_names_rolls_rests_proportions_transforms_and_parents_give_the_same_pose(name):
    rig, rng = CONVENTIONS[name](), np.random.default_rng(list(CONVENTIONS).index(name))
    data = renamed(remodelled(reproportioned(rig.armature(), rng), rng), rng)
    armature = build(warped(data, lambda points: 100 * points @ ON_ITS_BACK.T), rng)
    armature.scale, armature.rotation_euler.x = (0.01,) * 3, np.pi / 2
    placement = np.eye(4)
    placement[:3] = np.column_stack([from_quaternion(rng.normal(size=4)), rng.normal(0, 5, 3)])
    parent_to_empty(armature, placement @ np.diag([*[rng.uniform(0.3, 3)] * 3, 1]))
    bpy.context.view_layer.update()
    before = sacred(armature)

    character = Character.of(armature)
    np.testing.assert_allclose(character.space[:3, :3], placement[:3, :3], atol=1e-3)
    true_map = {role: data.names[list(rig.bones).index(bone)] for role, bone in rig.roles.items()}
    assert_takes_poses(character, true_map)
    assert_joints_are_in_place(character, poses_for(character, 3)[-1], character.space)
    assert sacred(armature) == before


def test_a_floor_pose_lands_where_a_moved_turned_and_scaled_character_stands(hero):
    hero.location, hero.rotation_euler.z, hero.scale = (3, -2, 1), 2, (2, 2, 2)
    character = Character.of(hero)
    lying = Pose(ON_ITS_BACK @ Pose.rest().rotations, np.array([0.3, 0.5, 0.2]))
    character.write_pose(lying)
    turn = np.array(Matrix.Rotation(2, 3, "Z"))
    np.testing.assert_allclose(world_heads(hero, ["Hips"])[0], turn @ lying.root + (3, -2, 1), atol=0.01)
    np.testing.assert_allclose(character.read_pose().root, lying.root, atol=1e-4)


def test_the_root_bone_places_the_character_and_stays_as_it_is():
    armature = build(conventions.unreal5().armature())
    root = armature.pose.bones["root"]
    root.matrix = (placement := Matrix.Translation((2, 1, 0)) @ Matrix.Rotation(1, 4, "Z")) @ root.bone.matrix_local
    character = Character.of(armature)
    written = character.write_pose(pose := poses_for(character, 2)[1])
    assert "root" not in {bone for bone, _ in written}
    assert_joints_are_in_place(character, pose, np.array(placement))


def test_a_rig_that_rests_on_its_back_but_is_posed_upright_stays_upright():
    armature = build(warped(PLAIN.armature(), lambda points: points @ ON_ITS_BACK.T))
    hips = armature.pose.bones["Hips"]
    hips.matrix = Matrix(ON_ITS_BACK.T).to_4x4() @ hips.bone.matrix_local
    for pose in poses_for(Character.of(armature), 3)[::-1]:
        study.forget()
        (character := Character.of(armature)).write_pose(pose)
        assert_joints_are_in_place(character, pose, np.eye(4))


def test_uneven_scale_keeps_limb_directions(hero):
    hero.scale = (1.3, 0.8, 1)
    character = Character.of(hero)
    character.write_pose(pose := poses_for(character, 2)[1])
    assert errors(character, PLAIN.roles, pose)[0] < 0.1


def test_only_the_selected_bones_change(hero):
    hero.pose.bones["LeftUpLeg"].rotation_quaternion = (0.9, 0.3, 0, 0)
    before, character, arm = channels(hero), Character.of(hero), {"LeftArm", "LeftForeArm"}
    written = character.write_pose(poses_for(character, 2)[1], only=arm)
    changed = {channel for channel, value in channels(hero).items() if value != before[channel]}
    assert changed == set(written) == {(bone, "rotation_quaternion") for bone in arm}
    assert character.roles_of([*arm, "LeftHandIndex1"]) == {"upper_arm.L", "forearm.L"}


def test_every_change_is_among_the_returned_channels(hero):
    hero.pose.bones["LeftArm"].location = (0.1, 0, 0)
    before, character = channels(hero), Character.of(hero)
    foreseen = character.channels()
    written = character.write_pose(poses_for(character, 2)[1])
    assert {channel for channel, value in channels(hero).items() if value != before[channel]} <= set(written)
    assert set(written) == set(foreseen)


def test_hands_are_relaxed_by_default_and_take_every_shape(hero):
    character = Character.of(hero)
    character.write_pose(poses_for(character, 2)[1])
    wrist = world_heads(hero, ["LeftHand"])
    for shape in HAND_SHAPES:
        character.write_hands((shape, None))
        assert character.read_hands() == (shape, "relaxed")
    np.testing.assert_array_equal(world_heads(hero, ["LeftHand"]), wrist)


def test_locked_axes_stay_and_the_elbow_uses_the_free_one(hero):
    for side in ("Left", "Right"):
        bone = hero.pose.bones[f"{side}ForeArm"]
        bone.rotation_mode, bone.lock_rotation = "XYZ", (True, True, False)
    assert_takes_poses(Character.of(hero), PLAIN.roles, 6)
    assert tuple(hero.pose.bones["LeftForeArm"].rotation_euler)[:2] == (0, 0)


def test_a_mesh_stands_for_its_armature_and_other_characters_stay(hero):
    other = build(conventions.daz().armature(), name="Other")
    before = channels(hero)
    character = Character.of(bpy.data.objects["Other skin"])
    assert character.armature == other
    character.write_pose(poses_for(character, 2)[1])
    assert channels(hero) == before


def test_a_skeleton_that_copies_another_is_posed_through_it(hero):
    leader = build(PLAIN.armature(), name="Controls", mesh=False)
    for bone in hero.pose.bones:
        constraint = bone.constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = leader, bone.name
    character = Character.of(bpy.data.objects["Hero skin"])
    character.write_pose(pose := poses_for(character, 2)[1])
    assert_joints_are_in_place(character, pose, character.space)
    assert [mesh.name for mesh in meshes_of(leader)] == ["Hero skin"]
    np.testing.assert_allclose(world_heads(hero, ["LeftHand"]), world_heads(leader, ["LeftHand"]), atol=1e-5)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_rig_in_rest_position_or_hidden_shows_its_pose(hero, hidden):
    hero.data.pose_position, hero.hide_viewport = "REST", hidden
    assert_takes_poses(Character.of(hero), PLAIN.roles)


def test_editing_the_rig_or_the_mesh_is_noticed(hero):
    character = Character.of(hero)
    character.write_pose(Pose.rest(character.body))
    hero.data.bones["LeftForeArm"].name = "elbow"
    assert Character.of(hero).bone_map["forearm.L"] == "elbow"
    bpy.data.objects["Hero skin"].data.transform(Matrix.Translation((0, 0, -0.05)))
    assert Character.of(hero).body.leg_length == pytest.approx(character.body.leg_length + 0.05, abs=1e-4)


def test_a_mesh_in_edit_mode_still_gives_the_floor(hero):
    skin = bpy.context.view_layer.objects.active = bpy.data.objects["Hero skin"]
    skin.data.transform(Matrix.Translation((0, 0, -0.05)))
    bpy.ops.object.mode_set(mode="EDIT")
    assert Character.of(skin).space[2, 3] == pytest.approx(-0.05)


def test_a_robot_of_parts_that_hang_from_bones_has_a_skin():
    robot = build(data := conventions.low_poly().armature(), mesh=False)
    for bone, name in enumerate(data.names):
        part = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        part.data.from_pydata((data.skin.points[data.skin.bones[:, 0] == bone] - (0, 0, 0.03)).tolist(), [], [])
        bpy.context.scene.collection.objects.link(part)
        part.parent, part.parent_type, part.parent_bone = robot, "BONE", name
        bpy.context.view_layer.update()
        part.matrix_world = Matrix()
    assert Character.of(part).space[2, 3] == pytest.approx(-0.03, abs=1e-5)


def test_a_failure_in_mid_write_restores_everything(hero, monkeypatch):
    character, before = Character.of(hero), channels(hero)

    def fail(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(writing, "_convert", fail)
    with pytest.raises(KeyboardInterrupt):
        character.write_pose(poses_for(character, 2)[1])
    assert channels(hero) == before
    assert not hero.keys()


@pytest.mark.parametrize(("scale", "reason"), [((1, 1, 0), "scale is zero"), ((-1, 1, 1), "scale is negative")])
def test_impossible_scales_are_refused(hero, scale, reason):
    hero.scale = scale
    with pytest.raises(PosewrightError, match=reason):
        Character.of(hero)


def test_no_armature_and_an_empty_one_are_refused():
    with pytest.raises(PosewrightError, match="Select a character"):
        Character.of(bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "SUN")))
    empty = bpy.data.objects.new("Empty", bpy.data.armatures.new("Empty"))
    bpy.context.scene.collection.objects.link(empty)
    with pytest.raises(PosewrightError, match="too few bones"):
        Character.of(empty)


def test_a_linked_character_is_overridden_posed_keyed_saved_and_reopened(hero, tmp_path):
    collection = bpy.data.collections.new("Cast")
    for obj in bpy.data.objects:
        collection.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.collections = ["Cast"]
    with pytest.raises(PosewrightError, match="library override"):
        Character.of(linked.collections[0].objects["Hero"])

    override = linked.collections[0].override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    character = Character.of(override.objects["Hero"])
    keys.key(character.armature, character.write_pose(pose := poses_for(character, 2)[1]), 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    reopened = bpy.context.scene.objects["Hero"]
    reopened.name = "Hero, renamed"
    assert study.Record.of(reopened).bones["hand.L"] == "LeftHand"
    assert_joints_are_in_place(Character.of(reopened), pose, np.eye(4))
