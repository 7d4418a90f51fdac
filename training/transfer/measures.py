"""The paper's measures, on identities and clips that training never saw."""

from collections.abc import Callable

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import Array, dot, length, unit
from ...core.papers.sticks import NAMES, bones_of, sticks_of
from .identities import random_body, random_turns, seen

_SEED = 2021, 1
"""Of the test identities. Training draws its own from a plain number, so they never coincide."""
_FRAMES = 20
"""For each pair of identities."""
# COCO's spread of each keypoint; the neck takes the shoulders', and the hips' middle the hips'.
_SIGMAS = {"head": 0.026, "neck": 0.079, "upper_arm": 0.079, "forearm": 0.072, "hand": 0.062}
_SIGMAS |= {"hips": 0.107, "thigh": 0.107, "shin": 0.087, "foot": 0.089}
_FALLOFF = 2 * np.array([_SIGMAS[name.split(".")[0]] for name in NAMES])


class Trials:
    """Each pose on one identity, to be given another. The truth is the same motion performed by that other."""

    def __init__(self, poses: Pose, axes: int, pairs: int) -> None:
        random = np.random.default_rng(_SEED)
        trials = []
        for _ in range(pairs):
            source, target = random_body(random), random_body(random)
            chosen, others = (poses[random.integers(len(poses), size=_FRAMES)].centred() for _ in range(2))
            turns = random_turns(random, _FRAMES)
            rest = Pose.stack([Pose.rest(target)] * _FRAMES)
            views = (chosen, source, turns), (chosen, target, turns), (others, target, turns[::-1]), (rest, target, 0.0)
            trials.append([seen(sticks_of(pose, body), axes, turn) for pose, body, turn in views])
        self.pose, self.truth, self.example, self.rest = map(np.concatenate, zip(*trials, strict=True))

    def score(self, network: Callable[..., Array], posed_ids: float = 0) -> dict[str, float]:
        """Identities are given as the network mostly saw them: `posed_ids` is the share that were not T-poses."""
        return measures(network(pose=self.pose, identity=self.example if posed_ids > 0.5 else self.rest), self.truth)


def measures(output: Array, truth: Array) -> dict[str, float]:
    made, wanted = bones_of(output), bones_of(truth)
    squares = (length(made) - length(wanted)) ** 2
    misses = ((output - truth) ** 2).sum(-1)
    area = np.sort(np.ptp(truth, axis=-2))[..., -2:].prod(-1, keepdims=True)
    return {
        "bone-length error": float(np.sqrt(squares.mean(-1)).mean()),
        "MSE of lengths": float(squares.mean()),
        "MSE of angles": float((np.arccos(np.clip(dot(unit(made), unit(wanted)), -1, 1)) ** 2).mean()),
        "MSE of joints": float(misses.mean()),
        "OKS": float(np.exp(-misses / (2 * area * _FALLOFF**2)).mean()),
    }
