import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec, length
from posewright.core.body.skeleton import MIRRORED, PARENTS, ROLES


@pytest.fixture
def poses():
    random = np.random.default_rng(0)
    return Pose.from_local(from_rotvec(random.normal(size=(40, len(ROLES), 3))), random.normal(size=(40, 3)))


def test_the_rest_pose_stands_on_the_floor():
    assert np.allclose(Pose.rest().joints(), CANONICAL.rest)
    assert Pose.rest().clearance() == pytest.approx(0)


def test_bones_keep_their_length(poses):
    joints, rest = poses.joints(), CANONICAL.rest
    assert np.allclose(length(joints - joints[:, PARENTS])[:, 1:], length(rest - rest[PARENTS])[1:])


def test_local_rotations_round_trip(poses):
    assert np.allclose(Pose.from_local(poses.local(), poses.root).rotations, poses.rotations)


def test_the_mirror_image_swaps_sides(poses):
    assert np.allclose(poses.mirrored().joints(), poses.joints()[:, MIRRORED] * (-1, 1, 1))


def test_centring_removes_the_heading_and_keeps_heights(poses):
    assert np.allclose(poses.centred().heading(), 0)
    assert np.allclose(poses.centred().joints()[..., 2], poses.joints()[..., 2])
