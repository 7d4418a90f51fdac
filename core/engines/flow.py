"""Sampling poses by flow matching, and how poses and conditions are written for the flow model."""

from collections.abc import Callable

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, frame, unit
from ..body.skeleton import ARM, ROLES, UP
from ..facts.limbs import DIRECTIONS
from ..facts.vocabulary import FACTS, slot_of
from ..language.words import WIDTH
from ..lifting.keypoints import KEYPOINTS

STATE = 6 * len(ROLES) + 1
STEPS = 6

# A bone is written as its X and Z axes. The one that runs along the bone matters more, so it is the longer.
_ALONG_X = np.array([role.partition(".")[0] in ARM for role in ROLES])[:, None]
_LENGTHS = np.where(_ALONG_X, (2.4, 1.2), (1.4, 2.4))[:, None, :]
_HEIGHT_SCALE = 5


def to_state(pose: Pose) -> Array:
    axes = (pose.rotations - np.eye(3))[..., ::2] * _LENGTHS
    return np.concatenate([axes.reshape(*axes.shape[:-3], -1), (pose.root[..., 2:] - 0.8) * _HEIGHT_SCALE], -1)


def to_pose(state: Array) -> Pose:
    axes = state[..., :-1].reshape(*state.shape[:-1], -1, 3, 2) / _LENGTHS + np.eye(3)[:, ::2]
    x, z = axes[..., 0], axes[..., 1]
    by_x, by_z = frame(x, z)[..., [0, 2, 1]] * (1, -1, 1), frame(z, x)[..., [1, 2, 0]]
    return Pose(np.where(_ALONG_X[..., None], by_x, by_z), (state[..., -1:] / _HEIGHT_SCALE + 0.8) * UP)


def _fact_features() -> Array:
    """(facts, features) a flag for each fact, but a vector for a limb's direction, so that near ones read alike."""
    columns: dict[tuple[str, int], int] = {}
    features = np.zeros((len(FACTS), len(FACTS)), np.float32)
    for row, fact in enumerate(FACTS):
        slot, value = slot_of(fact), fact.partition("=")[2]
        aimed = slot.startswith(("upper_arm", "forearm", "thigh", "shin"))
        for axis, amount in enumerate([1, *unit(DIRECTIONS[value])] if aimed else [1]):
            features[row, columns.setdefault((slot if aimed else fact, axis), len(columns))] = 2 * amount
    return features[:, : len(columns)]


_FEATURES = _fact_features()


def conditions(
    count: int,
    facts: Array | None = None,
    gist: Array | None = None,
    keypoints: Array | None = None,
    known: tuple[Pose, Array] | None = None,
) -> Array:
    """(count, n) any mix of the model's conditions. All zeros in one is the same as leaving it out.

    `facts` are flags (count, FACTS), and `gist` is `Words.gist` of the text. `keypoints` (count, 17, 3) are from
    `lifting.keypoints.normalise`. `known` is poses, and the mask (count, joints) of their joints that stay.
    """
    pose, mask = known or (Pose.rest(), np.zeros((count, len(ROLES))))
    joints = pose.local()[..., ::2].reshape(-1, len(ROLES), 6) * mask[..., None]
    parts = [
        np.zeros(_FEATURES.shape[1]) if facts is None else facts.astype(np.float32) @ _FEATURES,
        np.zeros(WIDTH) if gist is None else 3 * gist,
        np.zeros(3 * len(KEYPOINTS)) if keypoints is None else keypoints.reshape(count, -1),
        np.hstack([joints.reshape(count, -1), mask, mask[:, :1] * pose.root[..., 2:]]),
    ]
    return np.hstack([np.broadcast_to(part, (count, part.shape[-1])) for part in parts], dtype=np.float32)


def sample(denoise: Callable[..., Array], noise: Array, condition: Array, start: Array, begin: Array) -> Array:
    """States (n, STATE) by Euler steps. Each sets out at its time `begin` (n,), that far from its noise to `start`."""
    state = noise + begin[:, None] * (start - noise)
    for step in range(STEPS):
        clean = denoise(state=state, time=begin + (1 - begin) * step / STEPS, condition=condition)
        state = state + (clean - state) / (STEPS - step)
    return state
