import bpy
import numpy as np
import pytest

from posewright.benchmarks.rig_measures import load
from posewright.benchmarks.transfer.mesh import Skin, Snapshot
from posewright.blender_addon.mannequin import Proportions, add_mannequin
from posewright.blender_addon.rig import Character
from posewright.core.body.body import CANONICAL, CAPSULES
from posewright.core.body.parts import PARTS
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import HAND_SHAPES, ROLES

from ..fitting.fitting import fitted

ARMS_DOWN = {"upper_arm.L": (0, 80, 0), "upper_arm.R": (0, -80, 0)}
POSES = {
    "standing": ARMS_DOWN,
    "kneeling": ARMS_DOWN | {"shin": (95, 0, 0), "foot": (60, 0, 0)},
    "sitting": {"thigh": (-90, 0, 0)},
    "lying": ARMS_DOWN | {"hips": (-90, 0, 0)},
}


def extent(body, part):
    return np.ptp(body.flesh.points[PARTS[part]], axis=0)


def test_the_mannequin_has_about_the_canonical_volume(empty_scene):
    body = Character.of(add_mannequin()).body
    assert np.abs(body.radii - CANONICAL.radii).max() < 0.025
    assert body.height == pytest.approx(CANONICAL.height, abs=0.01)
    assert Pose.rest(body).clearance(body) == pytest.approx(0, abs=1e-3)
    fist, flat = (np.ptp(body.flesh.hands[HAND_SHAPES.index(shape), 0, :, 0]) for shape in ("fist", "flat"))
    assert fist < 0.75 * flat


def test_the_volume_follows_the_mesh(empty_scene):
    plain, odd = (Character.of(add_mannequin(each)).body for each in (None, Proportions(head=2, build=1.5)))
    scale = odd.leg_length / plain.leg_length
    assert extent(odd, "head") == pytest.approx(2 * scale * extent(plain, "head"), rel=0.03)
    assert extent(odd, "belly")[1] == pytest.approx(1.5 * scale * extent(plain, "belly")[1], rel=0.03)
    assert odd.radii[CAPSULES["head"]] == pytest.approx(2 * scale * plain.radii[CAPSULES["head"]], rel=0.03)


def test_a_rig_without_a_mesh_keeps_the_default_volume(empty_scene):
    armature = add_mannequin()
    for mesh in armature.children:
        bpy.data.objects.remove(mesh)
    body = Character.of(armature).body
    assert body.flesh is None
    assert body.radii == pytest.approx(CANONICAL.radii, rel=0.05)


def test_hair_and_a_backpack_are_left_out(shared):
    character = Character.of(load(shared / "rigs" / "vrm0_godette.vrm"))
    skin, points = Skin(character), character.body.flesh.points
    everything, body = skin.vertices(), Snapshot(skin).points
    assert points[..., 2].max() == pytest.approx(body[:, 2].max(), abs=0.005)
    assert points[..., 2].max() < everything[:, 2].max() - 0.05
    trunk = body[skin.regions["trunk"]]
    assert points[: PARTS["neck"], :, 1].max() == pytest.approx(trunk[:, 1].max(), abs=0.005)


@pytest.mark.parametrize(
    "file", ["biped_rocketbox.fbx", "chibi_kaykit_mage.glb", "chibi_kenney_7bones.glb", "ue_mannequin_m2m.glb"]
)
def test_the_evaluated_mesh_rests_on_the_floor_and_limbs_stay_out_of_it(shared, file):
    character = Character.of(load(shared / "rigs" / file))
    skin = Skin(character)
    for name, turns in POSES.items():
        degrees = [turns.get(role, turns.get(role.split(".")[0], (0, 0, 0))) for role in ROLES]
        pose = Pose.from_local(from_rotvec(np.radians(degrees)), np.zeros(3)).grounded()
        character.write_pose(fitted(pose, character.body))
        snapshot = Snapshot(skin)
        assert abs(snapshot.lowest()) < 0.01 * skin.height, name
        assert snapshot.overlaps()["hand.L", "trunk"] < 0.01 * skin.height, name
