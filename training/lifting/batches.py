"""Made-up photographs of captured poses, with the answers."""

import numpy as np

from ...core.body.keypoints import locate, normalise
from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_rotvec, inverse, length
from ...core.body.skeleton import INDEX, MOVED_BY, SIDES
from ...core.papers.camera import Camera, photograph
from ..data.mocap import Mocap

_FLAWED = 0.7
_GRAFTED = 0.25
"""The share of arms that come from another pose."""
_ARMS = [np.flatnonzero(MOVED_BY[:, INDEX[f"shoulder.{side}"]]) for side in SIDES]


class Batches:
    """Training subjects only. Most capture stands or walks, so poses count more the further they are from that."""

    def __init__(self, mocap: Mocap, size: int) -> None:
        self._mocap, self._size = mocap, size
        chunks = np.array_split(mocap.train, len(mocap.train) // 4096 + 1)
        joints = np.concatenate([mocap.poses(frames).joints().astype(np.float32) for frames in chunks])
        unusual = length(joints - np.median(joints[::20], 0)).mean(1)
        self._chances = np.cumsum(0.05 + np.minimum(unusual, 0.4), dtype=float)

    def __call__(self, random: np.random.Generator) -> dict[str, Array]:
        frames = self._mocap.train[np.searchsorted(self._chances, random.random(self._size) * self._chances[-1])]
        half = self._size // 2
        poses = Pose.concatenate([self._mocap.poses(frames[:half]), self._mocap.poses(frames[half:]).mirrored()])
        return examples(_varied(poses, random), random, _FLAWED)


def examples(poses: Pose, random: np.random.Generator, flawed: float) -> dict[str, Array]:
    """The network's input for each pose under a random camera, and the truth in that camera's space."""
    camera = Camera.random(len(poses), random)
    points = locate(poses) - poses.root[:, None]
    keypoints = photograph(points, camera, random, flawed)
    return {
        "keypoints": normalise(keypoints),
        "points": camera.view(points),
        "rotations": camera.turn[:, None] @ poses.rotations,
        "up": camera.turn[..., 2],
        "nearness": camera.nearness,
        "noise": np.median(length(keypoints[..., :2] - camera.project(points)), 1),
    }


def _varied(poses: Pose, random: np.random.Generator) -> Pose:
    """Arms exchanged within the batch, and heads that look about as they do in photographs."""
    rotations, chest = poses.rotations.copy(), poses.rotations[:, INDEX["chest"], None]
    for arm in _ARMS:
        takers = np.flatnonzero(random.random(len(poses)) < _GRAFTED)
        givers = random.integers(len(poses), size=len(takers))
        rotations[takers[:, None], arm] = chest[takers] @ inverse(chest[givers]) @ poses.rotations[givers][:, arm]
    glance = random.normal(size=(len(poses), 3)) * (0.15, 0.08, 0.35) * (random.random((len(poses), 1)) < 0.4)
    for role, share in (("neck", 0.4), ("head", 1)):
        rotations[:, INDEX[role]] = rotations[:, INDEX[role]] @ from_rotvec(share * glance)
    return Pose(rotations, poses.root)
