import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import ROLES, UP
from posewright.core.generators import flow
from posewright.core.generators.conditions import CONDITIONS, Conditioner
from posewright.core.intent.facts.sets import as_flags
from posewright.core.intent.facts.table import facts_named
from posewright.core.perception.words import WIDTH


def test_a_pose_survives_its_encoding():
    random = np.random.default_rng(0)
    poses = Pose(from_rotvec(random.normal(size=(20, len(ROLES), 3))), random.random((20, 1)) * UP)
    decoded = flow.to_pose(flow.to_state(poses))
    assert np.allclose(decoded.rotations, poses.rotations)
    assert np.allclose(decoded.root, poses.root)


MEAN, SPREAD = 3.0, 0.5


def gaussian_denoiser(state, time, condition):
    """The exact answer for data that is normal about `condition`. Its flow takes noise z to MEAN + SPREAD * z."""
    time = time[:, None]
    gain = time * SPREAD**2 / ((time * SPREAD) ** 2 + (1 - time) ** 2)
    return condition + gain * (state - time * condition)


@pytest.mark.parametrize("begin", [0, 0.3, 0.8])
def test_sampling_follows_the_exact_flow_from_its_noise_start_and_time(begin, monkeypatch):
    monkeypatch.setattr(flow, "STEPS", 2000)
    noise, start = np.random.default_rng(0).normal(size=(2, 3, 5))
    first = (1 - begin) * noise + begin * start
    deviations = (first - begin * MEAN) / np.hypot(begin * SPREAD, 1 - begin)
    states = flow.sample(gaussian_denoiser, noise, np.full((3, 5), MEAN), start, np.full(3, begin))
    assert states == pytest.approx(MEAN + SPREAD * deviations, abs=0.01)


def test_each_sample_has_its_own_even_steps_in_time_and_ends_on_the_models_last_answer():
    times = []

    def denoise(state, time, condition):
        times.append(time)
        return condition * len(times)

    ones = np.ones((2, 4))
    assert flow.sample(denoise, ones, ones, ones, np.array([0, 0.4])) == pytest.approx(flow.STEPS * ones)
    assert np.array(times) == pytest.approx(np.linspace([0, 0.4], 1, flow.STEPS, endpoint=False))


def conditions_for(names, facts=(), known=False):
    flags = as_flags(facts_named(*facts))[None]
    return Conditioner(names)(flags, np.zeros((1, WIDTH)), Pose.rest()[None], np.full((1, len(ROLES)), known))[0]


def test_joints_that_are_not_known_leave_no_trace_in_the_condition():
    assert not conditions_for(CONDITIONS).any()
    assert conditions_for(CONDITIONS, known=True).any()


def test_a_model_is_given_the_conditions_that_it_names_whatever_else_there_is():
    names = ["forearm.R:up", "a condition of the past", "hand.L=on_hip", "known:height", "support=chair"]
    given = conditions_for(names, ["support=knees", "hand.L=on_hip", "forearm.R=down"], known=True)
    assert given == pytest.approx([-2, 0, 2, Pose.rest().root[2], 0])
