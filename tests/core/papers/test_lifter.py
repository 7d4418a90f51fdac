import numpy as np
import pytest

from posewright.core.body.keypoints import FEWEST_LIMB_JOINTS, KEYPOINTS, LIMBS, OPPOSITE, locate, normalise
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec, length
from posewright.core.body.skeleton import INDEX
from posewright.core.jobs import Lift
from posewright.core.papers.camera import Camera, photograph
from posewright.core.papers.lifter import Lifter
from posewright.core.runtime import Runtime

STRIDE = {"upper_arm.L": (0, -50, -20), "upper_arm.R": (0, -70, 0), "forearm.R": (0, 0, 60), "thigh.L": (-30, 0, 0)}
STRIDE |= {"shin.L": (30, 0, 0), "thigh.R": (15, 0, 0), "shin.R": (10, 0, 0)}


@pytest.fixture(scope="module")
def lifter():
    return Lifter(Runtime(device="cpu"))


@pytest.fixture(scope="module")
def pose():
    """A stride with the left arm up."""
    local = Pose.rest().rotations
    for role, degrees in STRIDE.items():
        local[INDEX[role]] = from_rotvec(np.radians(degrees))
    return Pose.from_local(local, np.zeros(3)).grounded()


def picture(pose, degrees=40):
    camera = Camera(from_rotvec([0, 0, np.radians(degrees)]), np.array(0.15))
    return np.column_stack([300 + 250 * camera.project(locate(pose) - pose.root), np.ones(17)])


def lifted(lifter, *pictures):
    return Pose.stack([generated.pose for generated in lifter.lift([Lift(keypoints) for keypoints in pictures])])


def test_a_picture_from_the_front_has_the_left_hand_on_its_right_and_the_head_on_top():
    keypoints = picture(Pose.rest(), 0)
    assert keypoints[KEYPOINTS["wrist.L"], 0] > 400 and keypoints[KEYPOINTS["nose"], 1] < 200


def test_normalising_forgets_framing_and_whatever_is_missing(pose):
    keypoints = picture(pose)
    keypoints[-2:, 2] = 0
    other = keypoints * (3, 3, 0.5) + (40, -70, 0)
    other[-2:, :2] = np.nan
    assert normalise(other) == pytest.approx(normalise(keypoints), abs=1e-5)
    assert not normalise(np.zeros((17, 3))).any()


def test_made_up_photographs_are_often_cropped_but_never_empty(pose):
    random = np.random.default_rng(0)
    points = np.stack([locate(pose) - pose.root] * 500)
    seen = photograph(points, Camera.random(500, random), random, flawed=0.75)[..., 2]
    assert seen[:, LIMBS].sum(1).min() >= FEWEST_LIMB_JOINTS
    assert 0.5 < seen[:, KEYPOINTS["ankle.L"]].mean() < 0.75


def test_a_pose_is_recovered_from_every_side_and_stands_on_the_floor(lifter, pose):
    poses = lifted(lifter, *(picture(pose, degrees) for degrees in range(20, 360, 60)))
    assert length(locate(poses) - poses.root[:, None] - locate(pose) + pose.root).mean(1).max() < 0.06
    assert poses.clearance() == pytest.approx(0, abs=1e-6)
    assert poses.heading() == pytest.approx(0, abs=1e-6)


def test_a_mirrored_picture_gives_the_mirrored_pose(lifter, pose):
    poses = lifted(lifter, picture(pose), picture(pose)[OPPOSITE] * (-1, 1, 1))
    assert poses[0].mirrored().joints() == pytest.approx(poses[1].joints(), abs=0.005)


def test_a_cropped_body_gets_legs_and_a_warning(lifter, pose):
    keypoints = picture(pose)
    keypoints[KEYPOINTS["knee.L"] :] = 0
    (generated,) = lifter.lift([Lift(keypoints)])
    heights = generated.pose.joints()[:, 2]
    assert heights[INDEX["hips"]] > 0.8 and heights[INDEX["hand.L"]] > heights[INDEX["head"]]
    assert "left leg and right leg" in generated.warnings[0]


def test_nonsense_gives_a_finite_pose_with_a_warning_and_spares_its_batch(lifter, pose):
    nonsense = np.random.default_rng(0).uniform((0, 0, -0.3), (99, 99, 1), (8, 17, 3))
    results = lifter.lift([Lift(keypoints) for keypoints in (picture(pose), *nonsense, np.zeros((17, 3)))])
    assert all(np.isfinite(result.pose.joints()).all() for result in results)
    assert [any("No human pose" in text for text in result.warnings) for result in results[:9]] == [False] + [True] * 8
    assert results[0].pose.joints() == pytest.approx(lifted(lifter, picture(pose))[0].joints(), abs=1e-3)


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (1000, 1000), (1500, 1000)])
def test_shares_of_a_picture_of_unknown_size_give_the_pose_of_its_pixels(lifter, pose, size):
    (generated,) = lifter.lift([Lift(picture(pose) / (*size, 1), may_be_stretched=True)])
    assert length(generated.pose.joints() - lifted(lifter, picture(pose))[0].joints()).max() < 0.001
    assert "proportions were estimated" in generated.warnings[0]
