"""Cameras, and made-up photographs of poses to learn from."""

from dataclasses import dataclass

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, inverse
from ..body.skeleton import FORWARD, LEFT, UP
from .keypoints import FACE, FEWEST_LIMB_JOINTS, KEYPOINTS, LIMBS, locate, normalise

_TO_PICTURE = np.array([[1.0, 0], [0, 0], [0, -1]])
_NOISE = 0.035
"""The largest standard deviation of a keypoint's error, in metres."""
_BUILD = 0.06
"""The standard deviation of a body part's size, as a share."""
_ELBOWS, _WRISTS = slice(7, 9), slice(9, 11)
_CROP_LINES = np.array(
    [[KEYPOINTS[f"{name}.{side}"] for side in "LR"] for name in ("shoulder", "hip", "knee", "ankle")]
)


@dataclass(frozen=True, eq=False)
class Camera:
    """It looks at the origin. In its own space it stands on -Y, with X to the right of the picture and Z up."""

    turn: Array
    """(..., 3, 3) from the figure's space to the camera's."""
    nearness: Array
    """(...) one over its distance in metres: zero has no perspective."""

    @classmethod
    def random(cls, count: int, random: np.random.Generator) -> "Camera":
        """From any side, mostly near eye level, and nearly upright."""
        around = random.uniform(-np.pi, np.pi, (count, 1))
        above = np.radians(random.normal(7, 11, (count, 1)))
        roll = np.radians(random.normal(0, 3, (count, 1)))
        turn = from_rotvec(roll * FORWARD) @ from_rotvec(above * LEFT) @ from_rotvec(around * UP)
        return cls(turn, random.uniform(1 / 20, 1 / 3, count))

    def view(self, points: Array) -> Array:
        """(..., n, 3) points in the camera's space."""
        return points @ inverse(self.turn)

    def project(self, points: Array) -> Array:
        """(..., n, 2) points in the picture, in metres at the origin's distance."""
        viewed = self.view(points)
        return viewed @ _TO_PICTURE / (1 + viewed[..., 1:2] * self.nearness[..., None, None])


def observe(poses: Pose, random: np.random.Generator, flawed: float = 0.75) -> Array:
    """(n, 17, 3) a network's input for poses under random cameras. `keypoints.normalise` is its twin for real ones."""
    camera = Camera.random(len(poses), random)
    return normalise(photograph(locate(poses) - poses.root[:, None], camera, random, flawed))


def photograph(points: Array, camera: Camera, random: np.random.Generator, flawed: float) -> Array:
    """(n, 17, 3) the keypoints of `points` (n, 17, 3).

    A share `flawed` of them are as real ones: of another build, off their mark, hidden and cropped.
    """
    count = len(points)
    spoilt = random.random((count, 1)) < flawed
    picture = camera.project(_rebuilt(points, 1 + spoilt * random.normal(0, _BUILD, (count, 9))))
    seen = ~(_cropped(picture, random) | _hidden(camera.view(points), random))
    seen |= ~spoilt | (seen[:, LIMBS].sum(1, keepdims=True) < FEWEST_LIMB_JOINTS)
    error = random.normal(size=picture.shape) * (spoilt * random.uniform(0, _NOISE, (count, 1)))[..., None]
    error[:, FACE] = 0.8 * error[:, :1] + 0.2 * np.roll(error[:, FACE], 1, 1)  # a face is misplaced as a whole
    return np.concatenate([picture + error, seen[..., None]], -1)


def _rebuilt(points: Array, sizes: Array) -> Array:
    """The same poses on people whose nine parts have these `sizes` (n, 9), as multiples."""
    torso, neck, head, shoulders, upper_arm, forearm, hips, thigh, shin = sizes.T[..., None, None]
    face, limbs = points[:, FACE], points[:, LIMBS].reshape(-1, 6, 2, 3).swapaxes(0, 1)
    skull, top, bottom = (part.mean(1, keepdims=True) for part in (face, limbs[0], limbs[3]))
    new_top = bottom + torso * (top - bottom)
    parts = [new_top + neck * (skull - top) + head * (face - skull)]
    for start, centre, new_centre, lengths in (
        (0, top, new_top, (shoulders, upper_arm, forearm)),
        (3, bottom, bottom, (hips, thigh, shin)),
    ):
        for joint, length in enumerate(lengths, start):
            centre, new_centre = limbs[joint], new_centre + length * (limbs[joint] - centre)
            parts.append(new_centre)
    return np.concatenate(parts, 1)


def _cropped(picture: Array, random: np.random.Generator) -> Array:
    """Half of the pictures end somewhere between the waist and the ankles."""
    heights = picture[:, _CROP_LINES, 1].mean(-1)
    waist = (heights[:, 0] + 2 * heights[:, 1]) / 3
    edge = waist + random.random(len(picture)) * (heights[:, 1:].max(1) - waist)
    return (picture[..., 1] > edge[:, None]) & (random.random((len(picture), 1)) < 0.5)


def _hidden(viewed: Array, random: np.random.Generator) -> Array:
    """Any joint may be covered, the far side of the head usually is, and some formats have no face at all."""
    count = len(viewed)
    hidden = random.random(viewed.shape[:2]) < random.uniform(-0.1, 0.15, (count, 1))
    hidden[:, _WRISTS] |= hidden[:, _ELBOWS] & (random.random((count, 2)) < 0.7)
    depth = viewed[:, FACE, 1] - viewed[:, 3:5, 1].mean(1, keepdims=True)
    hidden[:, FACE] |= depth > random.uniform(-0.02, 0.1, (count, 1))
    hidden[:, FACE] |= random.random((count, 1)) < 0.1
    return hidden
