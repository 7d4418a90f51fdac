"""The lifter: a network's first guess, moved onto the keypoints by the solver, and stood on the floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..body.body import CANONICAL
from ..body.keypoints import CARRIERS, KEYPOINTS, OPPOSITE, SITES, locate, normalise
from ..body.pose import Pose
from ..body.rotations import Array, dot, frame, inverse, length, shortest_arc, unit
from ..body.skeleton import ROLES, UP
from ..generated import Generated
from ..intent.goals import Goal, Offset
from ..intent.intent import Intent
from ..intent.places import Marker, Middle, SceneAxis
from ..intent.settle import settle
from ..jobs import Lift
from ..runtime import Runtime
from .camera import Camera

_MARKERS = [Marker(ROLES[joint], site - CANONICAL.rest[joint]) for joint, site in zip(CARRIERS, SITES, strict=True)]
_FLIP = np.array([-1.0, 1, 1])
_SOLVER_STEPS = 6
_NOISES = (0.002, 0.01, 0.035)
_SLACKS = (0.006, 0.06, 0.4)
"""Metres. Exact keypoints bind the solver; noisy ones say little that the network has not used already."""
TANGLED = 0.1
"""Keypoints that the guess misses by this many metres are hardly those of a person."""
_ASPECT_RATIOS = (9 / 16, 2 / 3, 3 / 4, 1, 4 / 3, 3 / 2, 16 / 9)
_SQUARE_BENEFIT = 0.8
"""Keypoints stay as they are unless another format leaves less than this share of their miss."""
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

    def upright(self) -> Pose:
        """The poses on the floor, facing forward."""
        return Pose(shortest_arc(self.up, UP)[:, None] @ self.pose.rotations, self.pose.root).centred().grounded()


class Lifter:
    def __init__(self, runtime: Runtime) -> None:
        self._network = runtime.network("lifter")

    def lift(self, lifts: Sequence[Lift]) -> list[Generated]:
        guess = self.guess(np.stack([self._in_proportion(lift) for lift in lifts]))
        poses = self.finish(guess)
        return [
            Generated(poses[i], lift.name, seed=0, engine="lift", warnings=_warnings(lift, guess.miss[i]))
            for i, lift in enumerate(lifts)
        ]

    def guess(self, keypoints: Array) -> Guess:
        """For keypoints (n, 17, 3): the mean of the network's answers for each picture and for its mirror image."""
        shown = normalise(keypoints)
        count = len(keypoints)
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
        """Poses that keep to their keypoints, to joint limits, to their own volume and to the floor."""
        upright = guess.upright()
        turn = upright.rotations[:, 0] @ inverse(guess.pose.rotations[:, 0])
        intents = [Intent(goals=goals) for goals in _on_rays(guess, turn)]
        return settle(upright, intents, steps=_SOLVER_STEPS).grounded().centred()

    def _in_proportion(self, lift: Lift) -> Array:
        """The keypoints, in the picture format in which they look most like a person if the file gives none."""
        if not lift.may_be_stretched:
            return lift.keypoints
        formats = np.stack([lift.keypoints * (ratio, 1, 1) for ratio in _ASPECT_RATIOS])
        misses = self.guess(formats).miss * np.where(np.equal(_ASPECT_RATIOS, 1), _SQUARE_BENEFIT, 1)
        return formats[misses.argmin()]


def _warnings(lift: Lift, miss: float) -> tuple[str, ...]:
    seen = lift.keypoints[:, 2] > 0
    warnings = []
    if parts := [part for part, end in _PARTS.items() if not seen[KEYPOINTS[end]]]:
        listed = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
        warnings.append(f"The keypoints do not show all of the {listed}, so the rest was made up.")
    if lift.may_be_stretched:
        warnings.append("The file does not give the picture's width and height, so its proportions were estimated.")
    if miss > TANGLED:
        warnings.append("No human pose fits these keypoints well: check their order, and that y grows downward.")
    return tuple(warnings)


def _mean(values: Array, seen: Array) -> Array:
    return np.einsum("nk...,nk->n...", values, seen / np.maximum(seen.sum(1, keepdims=True), 1))


def _laid_over(centred: Array, projected: Array, seen: Array) -> Array:
    """Normalised keypoints, with the centre and the size of the projection."""
    centre = _mean(projected, seen)[:, None]
    return centre + centred * np.sqrt(_mean(length(projected - centre) ** 2, seen))[:, None, None]


def _on_rays(guess: Guess, turn: Array) -> Iterator[list[Goal]]:
    """Each keypoint seen lies on two planes through the camera: one for its x in the picture, and one for its y.

    `turn` leads from the camera's space to the figure's. The camera moves along with the middle of the keypoints.
    """
    normals = np.zeros((*guess.picture.shape, 3))
    normals[..., 0, 0] = 1
    normals[..., 1, 2] = -1
    normals[..., 1] = -guess.picture * guess.nearness[:, None, None]
    middles = _mean(locate(guess.pose), guess.seen)[:, None, None]
    offsets = ((guess.picture - dot(normals, middles)) / length(normals)).tolist()
    axes = unit(normals) @ inverse(turn)[:, None]
    slacks = np.interp(guess.noise, _NOISES, _SLACKS).tolist()
    for pose, seen in enumerate(map(np.flatnonzero, guess.seen)):
        middle = Middle(tuple(_MARKERS[keypoint] for keypoint in seen))
        yield [
            Offset(_MARKERS[keypoint], middle, SceneAxis(axis), interval=(offset, offset), slack=slacks[pose])
            for keypoint in seen
            for axis, offset in zip(axes[pose, keypoint], offsets[pose][keypoint], strict=True)
        ]
