import numpy as np
import pytest

from posewright.core.body import rotations as r


@pytest.fixture
def matrices():
    half_turns = r.from_rotvec(np.pi * np.eye(3))
    return np.concatenate([r.from_quaternion(np.random.default_rng(0).normal(size=(500, 4))), half_turns, [np.eye(3)]])


def test_a_quarter_turn_about_z_takes_x_to_y():
    assert r.rotate(r.from_rotvec([0, 0, np.pi / 2]), np.array([1.0, 0, 0])) == pytest.approx([0, 1, 0])


def test_conversions_round_trip(matrices):
    assert np.allclose(r.from_quaternion(r.to_quaternion(matrices)), matrices)
    assert np.allclose(r.from_rotvec(r.to_rotvec(matrices)), matrices)


def test_swing_and_twist_recompose(matrices):
    axis = r.unit([1, 2, 3])
    swing, twist = r.swing_twist(matrices, axis)
    assert np.allclose(swing @ axis, 0, atol=1e-7)
    assert np.allclose(r.from_rotvec(swing) @ r.from_rotvec(twist[:, None] * axis), matrices)


def test_shortest_arc_reaches_the_target_even_when_opposite():
    source = r.unit(np.random.default_rng(1).normal(size=(50, 3)))
    for target in (source[::-1], source, -source):
        assert np.allclose(r.rotate(r.shortest_arc(source, target), source), target)


def test_slerp_meets_both_ends(matrices):
    assert np.allclose(r.slerp(matrices, matrices[::-1], 0), matrices)
    assert np.allclose(r.slerp(matrices, matrices[::-1], 1), matrices[::-1])
