from dataclasses import replace

import numpy as np
import pytest

from posewright.core.body.rotations import from_quaternion
from posewright.core.errors import PosewrightError
from posewright.core.rigs.mapper import map_bones
from posewright.core.rigs.names import read_name

from . import conventions
from .conventions import CONVENTIONS, Rig, bare, renamed, reproportioned, warped, with_random_tails

# Only the skin tells these apart from their twins, and only tails join these.
NEED_SKIN = ("MMD with D bones", "feet on IK bones")
NEED_TAILS = ("Rigify DEF only", "Rigify DEF under a root")


def found(rig, armature):
    """The map under the rig's original names. Which spine bone counts as the chest is a matter of taste."""
    names = list(rig.bones)
    return {role: names[armature.index[name]] for role, name in map_bones(armature).items() if role != "chest"}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_convention_is_mapped_with_and_without_its_mesh(name):
    rig = CONVENTIONS[name]()
    assert found(rig, rig.armature()) == rig.roles
    assert name in NEED_SKIN or found(rig, bare(rig.armature())) == rig.roles


@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize("seed", range(2))
def test_names_tails_proportions_scale_and_facing_do_not_matter(name, seed):
    rig, rng = CONVENTIONS[name](), np.random.default_rng(seed)
    armature = reproportioned(renamed(rig.armature(), rng, shuffle=seed % 2), rng)
    if name not in NEED_TAILS:
        armature = with_random_tails(armature, rng)
    matrix, offset = from_quaternion(rng.normal(size=4)) * 10 ** rng.uniform(-2, 2), rng.normal(size=3)
    assert found(rig, warped(armature, lambda points: (points + offset) @ matrix.T)) == rig.roles


def test_feet_overrule_names_that_swap_left_and_right():
    rig = conventions.mixamo()
    mirrored = warped(rig.armature(), lambda points: points * (-1, 1, 1))
    assert map_bones(mirrored)["hand.L"] == "mixamorig:RightHand"


def test_a_mesh_that_covers_only_the_head_is_no_obstacle():
    rig = conventions.ready_player_me()
    armature = rig.armature()
    assert found(rig, replace(armature, skin=armature.skin.subset(armature.skin.points[:, 2] > 1.55))) == rig.roles


def test_a_mesh_that_covers_only_the_arms_makes_no_body_of_fingers():
    rig = conventions.mixamo()
    armature = rig.armature()
    arms = armature.skin.subset(np.abs(armature.skin.points[:, 0]) > 0.2)
    assert found(rig, replace(armature, skin=arms)) == rig.roles


def test_a_quadruped_is_refused_whatever_its_names():
    with pytest.raises(PosewrightError, match="animal"):
        map_bones(warped(conventions.mixamo().armature(), conventions.on_all_fours))


@pytest.mark.parametrize(("count", "reason"), [(3, "too few bones"), (30, "no pair of arms")])
def test_a_snake_is_refused(count, reason):
    rig = Rig()
    rig.strand(None, "Spine", (0, 0, 0), (0, 0, 2), count)
    with pytest.raises(PosewrightError, match=reason):
        map_bones(rig.armature())


@pytest.mark.parametrize(
    ("name", "part", "side"),
    [
        ("mixamorig:LeftUpLeg", "thigh", 1),
        ("Bip01 R Calf", "shin", -1),
        ("lShldrBend", "upper_arm", 1),
        ("CC_Base_R_Forearm", "forearm", -1),
        ("J_Bip_L_Little2", "little", 1),
        ("LeftHandRing1", "ring", 1),
        ("右ひじ", "forearm", -1),
        ("lowerarm_twist_01_r", "twist", -1),
        ("ik_hand_l", "extra", 1),
        ("HeadTop_End", "tip", 0),
    ],
)
def test_names_are_read(name, part, side):
    hint = read_name(name)
    assert part in hint.parts
    assert hint.side == side
