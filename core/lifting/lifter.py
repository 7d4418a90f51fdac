"""The lifter: a network's first guess, moved onto the keypoints by the solver, and stood on the floor."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import Array, frame, length, shortest_arc, unit
from ..body.skeleton import UP
from ..engines.draw import Generated
from ..facts.settle import settle
from ..request import Lift
from ..runtime import Runtime
from ..solver.rules import WORLD, Rules, direction, point
from ..solver.solve import solve
from .camera import Camera
from .keypoints import CARRIERS, KEYPOINTS, OPPOSITE, SITES, locate, normalise

_POINTS = np.array([point(joint, site, CANONICAL) for joint, site in zip(CARRIERS, SITES, strict=True)])
_FLIP = np.array([-1.0, 1, 1])
_SLACK = 8.0
"""A keypoint's slack in the solver, as a multiple of the noise that the network sees in the picture."""
TANGLED = 0.1
"""Keypoints that the guess misses by this many metres are hardly those of a person."""
_PARTS = {"left arm": "wrist.L", "right arm": "wrist.R", "left leg": "ankle.L", "right leg": "ankle.R"}


@dataclass(frozen=True, eq=False)
class Guess:
    """A batch of poses in their cameras' space, with the hips at the origin, and the pictures that they explain."""

    pose: Pose
    up: Array
    nearness: Array
    noise: Array
    """How far the keypoints seem to be from where the joints really were, in metres."""
    picture: Array
    """(n, 17, 2) the keypoints, moved and scaled onto the pose's projection."""
    seen: Array
    miss: Array
    """The root mean square distance that remains between the two, in metres."""

    def __getitem__(self, index: Array) -> "Guess":
        return Guess(*(getattr(self, field.name)[index] for field in fields(self)))


class Lifter:
    def __init__(self, runtime: Runtime) -> None:
        self._network = runtime.network("lifter")

    def lift(self, lifts: Sequence[Lift]) -> list[Generated]:
        guess = self.guess(np.stack([lift.keypoints for lift in lifts]))
        poses = self.finish(guess)
        return [
            Generated(poses[i], lift.name, seed=0, engine="lift", warnings=_warnings(guess.seen[i], guess.miss[i]))
            for i, lift in enumerate(lifts)
        ]

    def guess(self, keypoints: Array) -> Guess:
        """For keypoints (n, 17, 3): the mean of the network's answers for each picture and for its mirror image."""
        shown, count = normalise(keypoints), len(keypoints)
        outputs = self._network(keypoints=np.concatenate([shown, shown[:, OPPOSITE] * _FLIP]))
        rotations, up, nearness, noise = (
            output.astype(float).reshape(2, count, *output.shape[1:]) for output in outputs
        )
        origin = np.zeros((count, 3))
        both = rotations[0] + Pose(rotations[1], origin).mirrored().rotations
        pose = Pose(frame(both[..., 0] + np.cross(both[..., 1], both[..., 2]) / 2, both[..., 1]), origin)
        projected = Camera(np.eye(3), nearness.mean(0)).project(locate(pose))
        seen = shown[..., 2] > 0
        picture = _laid_over(shown[..., :2], projected, seen)
        miss = np.sqrt(_mean(length(picture - projected) ** 2, seen))
        return Guess(pose, unit(up[0] + up[1] * _FLIP), nearness.mean(0), noise.mean(0), picture, seen, miss)

    def finish(self, guess: Guess) -> Pose:
        """Poses on their keypoints' rays and then on the floor, facing forward, within joint limits."""
        posed = solve(guess.pose, [_on_rays(guess)], iterations=4)
        upright = Pose(shortest_arc(guess.up, UP)[:, None] @ posed.rotations, posed.root).centred().grounded()
        return settle(upright, [()] * len(upright), iterations=5).grounded().centred()


def _warnings(seen: Array, miss: float) -> tuple[str, ...]:
    warnings = []
    if parts := [part for part, end in _PARTS.items() if not seen[KEYPOINTS[end]]]:
        listed = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
        warnings.append(f"The keypoints do not show all of the {listed}, so the rest was made up.")
    if miss > TANGLED:
        warnings.append("No human pose fits these keypoints well: check their order, and that y grows downward.")
    return tuple(warnings)


def _mean(values: Array, seen: Array) -> Array:
    return np.einsum("nk...,nk->n...", values, seen / np.maximum(seen.sum(1, keepdims=True), 1))


def _laid_over(centred: Array, projected: Array, seen: Array) -> Array:
    """Normalised keypoints, with the centre and the size of the projection."""
    centre = _mean(projected, seen)[:, None]
    return centre + centred * np.sqrt(_mean(length(projected - centre) ** 2, seen))[:, None, None]


def _on_rays(guess: Guess) -> Rules:
    """Each keypoint seen lies on two planes through the camera: one for its x in the picture, and one for its y."""
    count = len(guess.picture)
    normals = np.zeros((count, 17, 2, 3))
    normals[..., 0, 0], normals[..., 1, 2] = 1, -1
    normals[..., 1] = -guess.picture * guess.nearness[:, None, None]
    offsets = (guess.picture / length(normals)).reshape(count, -1)
    leeway = np.where(guess.seen, 0, np.inf).repeat(2, 1)
    slack = np.repeat(_SLACK * guess.noise[:, None], 34, 1)
    vectors = np.broadcast_to(_POINTS.repeat(2, 0), (count, 34, _POINTS.shape[1]))
    return Rules(
        vectors, direction(WORLD, unit(normals).reshape(count, -1, 3)), offsets - leeway, offsets + leeway, slack
    )
