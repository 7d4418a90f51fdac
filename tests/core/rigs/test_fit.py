import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, cross, from_rotvec, inverse, length, rotate, to_rotvec
from posewright.core.body.skeleton import FORWARD, HAND_SHAPES, INDEX, LEFT, ROLES, UP
from posewright.core.errors import PosewrightError
from posewright.core.rigs.clavicles import follow_arms
from posewright.core.rigs.fit import Fit
from posewright.core.rigs.placing import Placer
from posewright.core.rigs.roles import LIMBS

from . import conventions
from .conventions import CONVENTIONS, fitted, random_pose, remodelled, renamed, reproportioned, warped


def degrees(rotations):
    return np.degrees(length(to_rotvec(rotations)))


def turned(role, rotvec, body):
    local = Pose.rest().rotations
    local[INDEX[role]] = from_rotvec(np.radians(rotvec))
    return Pose.from_local(local, body.rest[0])


@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize("seed", range(2))
def test_any_rig_takes_the_pose_and_gives_it_back(name, seed):
    rig, rng = CONVENTIONS[name](), np.random.default_rng([seed, len(name)])
    armature = renamed(remodelled(reproportioned(rig.armature(), rng), rng), rng)
    matrix = from_rotvec(UP * rng.uniform(-3, 3)) @ from_rotvec(LEFT * np.pi / 2 * seed) * 10 ** rng.uniform(-2, 2)
    fit = Fit(
        warped(armature, lambda points: points @ matrix.T),
        conventions.map_bones(armature),
        matrix[:, 2] / length(matrix[:, 2]),
    )
    pose = random_pose(rng, fit.body)
    posture = Placer(fit).place(pose)

    heads = (posture.heads - fit.origin) @ matrix / length(matrix[:, 0])
    at = {role: heads[list(rig.bones).index(bone)] for role, bone in rig.roles.items()}
    wanted = pose.joints()
    for limb in LIMBS:
        errors = angle_between(
            np.diff([at[r] for r in limb], axis=0), np.diff(wanted[[INDEX[r] for r in limb]], axis=0)
        )
        assert np.degrees(errors).max() < 0.2
    joints = pose.joints(fit.body)
    assert max(length(at[r] - joints[INDEX[r]]) for r in at if r in INDEX and r != "hips") < 0.005 * fit.body.leg_length
    if "index.L" in at:
        back = cross(at["index.L"] - at["hand.L"], at["little.L"] - at["hand.L"])
        assert np.degrees(angle_between(back, pose.rotations[INDEX["hand.L"]] @ UP)) < 1
    foot = list(rig.bones).index(rig.roles["foot.L"])
    assert (
        np.degrees(angle_between(matrix.T @ posture.turns[foot] @ matrix @ UP, pose.rotations[INDEX["foot.L"]] @ UP))
        < 1
    )

    back = fit.read(posture)
    exact = [
        INDEX[role] for role in rig.roles if role in INDEX and not role.startswith(("spine", "neck", "shin", "forearm"))
    ]
    assert degrees(inverse(back.rotations) @ pose.rotations)[exact].max() < 1
    assert length(back.root - pose.root) < 1e-6 * fit.body.leg_length


@pytest.mark.parametrize("seed", range(5))
def test_the_skin_does_not_twist_with_the_rest_pose(seed):
    """The same pose turns the skin of the upper arms and thighs alike, however the character was modelled."""
    rng = np.random.default_rng(seed)
    armature = conventions.mixamo().armature()
    fit = fitted(armature)
    rest = Placer(fit).place(conventions.random_rest(rng))
    pose = random_pose(rng)
    direct = Placer(fit).place(pose).turns
    indirect = Placer(fitted(conventions.with_rest(armature, rest))).place(pose).turns @ rest.turns
    assert degrees(inverse(direct) @ indirect)[list(fit.skeleton.lineage)].max() < 4


def test_the_body_is_a_t_pose_on_the_floor():
    body = fitted(remodelled(conventions.daz().armature(), np.random.default_rng(1))).body
    for limb, along in zip(LIMBS, (LEFT, -LEFT, -UP, -UP), strict=True):
        assert angle_between(np.diff(body.rest[[INDEX[role] for role in limb]], axis=0), along).max() < 1e-6
    assert Pose.rest(body).clearance(body) == pytest.approx(0, abs=1e-9)
    assert body.rest[INDEX["foot.L"], 2] == pytest.approx(0.08, abs=0.015)


@pytest.mark.parametrize(
    ("name", "bones"),
    [
        ("Unreal 5", ["lowerarm_l", "lowerarm_twist_01_l", "lowerarm_twist_02_l", "hand_l"]),
        ("Daz", ["lForearmBend", "lForearmTwist", "lHand"]),
        ("Biped", ["Bip001 L Forearm", "Bip001 L ForeTwist", "Bip001 L ForeTwist1", "Bip001 L Hand"]),
        ("Mixamo", ["mixamorig:LeftArm", "mixamorig:LeftForeArm", "mixamorig:LeftHand"]),
    ],
)
def test_twist_grows_along_the_forearm(name, bones):
    fit = fitted(armature := CONVENTIONS[name]().armature())
    placer = Placer(fit)
    change = placer.place(turned("forearm.L", (80, 0, 0), fit.body)).turns @ inverse(
        placer.place(Pose.rest(fit.body)).turns
    )
    twists = degrees(change[[armature.index[bone] for bone in bones]])
    assert twists[0] < 1
    assert np.diff(twists).min() > 5
    assert twists[-1] == pytest.approx(80, abs=0.1)


def test_a_bend_is_shared_by_the_spine_bones():
    fit = fitted(armature := CONVENTIONS["six spine bones"]().armature())
    local = Pose.rest().rotations
    local[[INDEX["spine"], INDEX["chest"]]] = from_rotvec(np.radians([30, 0, 0]))
    turns = Placer(fit).place(Pose.from_local(local, fit.body.rest[0])).turns
    steps = np.diff(degrees(turns[[armature.index[name] for name in ("Hips", *(f"Spine{n}" for n in range(6)))]]))
    assert steps.sum() == pytest.approx(60)
    assert steps.min() > -1e-6
    assert steps.max() < 25


def test_a_limb_without_an_elbow_points_at_the_wrist():
    armature = conventions.low_poly().armature()
    bones = {role: name for role, name in conventions.map_bones(armature).items() if not role.startswith("forearm")}
    fit = Fit(armature, bones)
    pose = random_pose(np.random.default_rng(0))
    heads, joints = Placer(fit).place(pose).heads, pose.joints()
    arm = heads[armature.index["Arm3.L"]] - heads[armature.index["Arm1.L"]]
    assert angle_between(arm, joints[INDEX["hand.L"]] - joints[INDEX["upper_arm.L"]]) < 1e-6


@pytest.mark.parametrize("name", ["Mixamo", "Unreal 5", "MMD"])
def test_hand_shapes_are_told_apart_and_mirror_each_other(name):
    fit = fitted(remodelled(CONVENTIONS[name]().armature(), np.random.default_rng(3)))
    placer, tips = Placer(fit), {}
    left, right = placer.hands
    for shape in HAND_SHAPES:
        assert left.nearest_shape(left.turns(shape)) == shape
        heads = placer.place(Pose.rest(fit.body), (shape, shape)).heads
        np.testing.assert_allclose(heads[left.bones] * (-1, 1, 1), heads[right.bones], atol=1e-6)
        tips[shape] = heads[left.bones[2::3]] - heads[fit.skeleton.bones["hand.L"]]
    thumb, index, middle = range(3)
    assert tips["fist"][index] @ LEFT < 0.6 * tips["flat"][index] @ LEFT
    assert tips["fist"][index] @ UP < -0.02
    assert tips["point"][index] @ LEFT > 1.5 * tips["point"][middle] @ LEFT
    assert tips["thumbs_up"][thumb] @ FORWARD > tips["fist"][thumb] @ FORWARD + 0.03
    assert length(tips["ok"][thumb] - tips["ok"][index]) < 0.6 * length(tips["open"][thumb] - tips["open"][index])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"hips": None}, "no bone for hips"),
        ({"head": "Gone"}, "no such bone"),
        ({"head": "Neck"}, "both neck and head"),
    ],
)
def test_a_bad_map_is_refused(change, reason):
    armature = conventions.mixamo("").armature()
    with pytest.raises(PosewrightError, match=reason):
        Fit(armature, {role: name for role, name in (conventions.map_bones(armature) | change).items() if name})


def test_a_segment_of_no_length_is_refused():
    armature = conventions.low_poly().armature()
    bones = conventions.map_bones(armature)
    armature.heads[armature.index["Arm2.L"]] = armature.heads[armature.index["Arm1.L"]]
    with pytest.raises(PosewrightError, match="same place"):
        Fit(armature, bones)


def test_clavicles_follow_raised_arms_and_leave_the_limbs_alone():
    rng = np.random.default_rng(0)
    poses = Pose.stack([random_pose(rng) for _ in range(50)])
    once = follow_arms(poses)
    others = [joint for joint, role in enumerate(ROLES) if not role.startswith("shoulder")]
    np.testing.assert_array_equal(once.rotations[:, others], poses.rotations[:, others])
    np.testing.assert_allclose(follow_arms(once).rotations, once.rotations, atol=1e-6)
    np.testing.assert_allclose(follow_arms(poses.mirrored()).rotations, once.mirrored().rotations, atol=1e-6)

    body = conventions.CANONICAL
    raised, hanging = (follow_arms(turned("upper_arm.L", (0, angle, 0), body)) for angle in (-85, 85))
    assert np.degrees(np.arcsin(rotate(raised.rotations[INDEX["shoulder.L"]], LEFT) @ UP)) > 20
    assert degrees(hanging.rotations[INDEX["shoulder.L"]]) < 1e-6
