import numpy as np

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import ROLES, UP
from posewright.core.engines import flow


def test_a_pose_survives_its_encoding():
    random = np.random.default_rng(0)
    poses = Pose(from_rotvec(random.normal(size=(20, len(ROLES), 3))), random.random((20, 1)) * UP)
    decoded = flow.to_pose(flow.to_state(poses))
    assert np.allclose(decoded.rotations, poses.rotations)
    assert np.allclose(decoded.root, poses.root)


def test_sampling_arrives_where_the_model_points_from_any_start():
    noise, goal = np.random.default_rng(0).normal(size=(2, 3, flow.STATE))
    states = flow.sample(lambda state, time, condition: condition, noise, goal, -goal, np.array([0, 0.5, 0.9]))
    assert np.allclose(states, goal)


def test_joints_that_are_not_known_leave_no_trace_in_the_condition():
    nothing = np.zeros((1, len(ROLES)), bool)
    assert not flow.conditions(1, known=(Pose.rest(), nothing)).any()
    assert flow.conditions(1, known=(Pose.rest(), ~nothing)).any()
