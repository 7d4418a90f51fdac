"""Sampling poses by flow matching, and how a pose is written as the flow model's state."""

from collections.abc import Callable

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, frame
from ..body.skeleton import ARM, ROLES, UP

STATE = 6 * len(ROLES) + 1
STEPS = 6

# A bone is written as its X and Z axes. The one that runs along the bone matters more, so it is the longer.
_RUNS_ALONG_X = np.array([role.partition(".")[0] in ARM for role in ROLES])[:, None]
_ARM_AXIS_LENGTHS = (2.4, 1.2)
_OTHER_AXIS_LENGTHS = (1.4, 2.4)
_AXIS_LENGTHS = np.where(_RUNS_ALONG_X, _ARM_AXIS_LENGTHS, _OTHER_AXIS_LENGTHS)[:, None, :]
_REST_AXES = np.eye(3)[:, ::2]
_USUAL_HEIGHT = 0.8
"""Of the hips, in metres."""
_HEIGHT_SCALE = 5


def to_state(pose: Pose) -> Array:
    axes = (pose.rotations[..., ::2] - _REST_AXES) * _AXIS_LENGTHS
    height = (pose.root[..., 2:] - _USUAL_HEIGHT) * _HEIGHT_SCALE
    return np.concatenate([axes.reshape(*axes.shape[:-3], -1), height], -1)


def to_pose(state: Array) -> Pose:
    axes = state[..., :-1].reshape(*state.shape[:-1], -1, 3, 2) / _AXIS_LENGTHS + _REST_AXES
    x = axes[..., 0]
    z = axes[..., 1]
    exact_in_x = frame(x, z)[..., [0, 2, 1]] * (1, -1, 1)
    exact_in_z = frame(z, x)[..., [1, 2, 0]]
    height = state[..., -1:] / _HEIGHT_SCALE + _USUAL_HEIGHT
    return Pose(np.where(_RUNS_ALONG_X[..., None], exact_in_x, exact_in_z), height * UP)


def sample(denoise: Callable[..., Array], noise: Array, condition: Array, start: Array, begin: Array) -> Array:
    """States (n, STATE) by Euler steps. Each sets out at its time `begin` (n,), that far from its noise to `start`."""
    state = noise + begin[:, None] * (start - noise)
    for step in range(STEPS):
        clean = denoise(state=state, time=begin + (1 - begin) * step / STEPS, condition=condition)
        state = state + (clean - state) / (STEPS - step)
    return state
