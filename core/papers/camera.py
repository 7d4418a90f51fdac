"""Cameras, and made-up photographs of poses to learn from."""

from dataclasses import dataclass

import numpy as np

from ..body.keypoints import FACE, FEWEST_LIMB_JOINTS, KEYPOINTS, LIMBS
from ..body.rotations import Array, from_rotvec, inverse
from ..body.skeleton import FORWARD, LEFT, UP

_TO_PICTURE = np.array([[1.0, 0], [0, 0], [0, -1]])
_NOISE = 0.035
"""The largest standard deviation of a keypoint's error, in metres."""
_BUILD = 0.06
"""The standard deviation of a body part's size, as a share."""
_ABOVE_DEGREES = (7, 11)
"""The mean and the standard deviation of a camera's elevation."""
_ROLL_DEGREES = 3
_NEAREST = 3
_FURTHEST = 20
"""Metres."""
_FACE_COHESION = 0.8
"""The share of a face's error that all its keypoints have in common."""
_CROPPED_SHARE = 0.5
_FACELESS_SHARE = 0.1
_COVERED_SHARE = (-0.1, 0.15)
"""The range of a picture's chance of covering each joint. Below zero it covers none."""
_WRIST_WITH_ELBOW = 0.7
"""The chance that a covered elbow's wrist is covered too."""
_HEAD_HIDES_METRES = (-0.02, 0.1)
"""The range of the depth behind the ears from which a point of the face is hidden."""
_EARS = slice(3, 5)
_ELBOWS = slice(7, 9)
_WRISTS = slice(9, 11)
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
        above = np.radians(random.normal(*_ABOVE_DEGREES, size=(count, 1)))
        roll = np.radians(random.normal(0, _ROLL_DEGREES, (count, 1)))
        turn = from_rotvec(roll * FORWARD) @ from_rotvec(above * LEFT) @ from_rotvec(around * UP)
        return cls(turn, random.uniform(1 / _FURTHEST, 1 / _NEAREST, count))

    def view(self, points: Array) -> Array:
        """(..., n, 3) points in the camera's space."""
        return points @ inverse(self.turn)

    def project(self, points: Array) -> Array:
        """(..., n, 2) points in the picture, in metres at the origin's distance."""
        viewed = self.view(points)
        return viewed @ _TO_PICTURE / (1 + viewed[..., 1:2] * self.nearness[..., None, None])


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
    error[:, FACE] = _FACE_COHESION * error[:, :1] + (1 - _FACE_COHESION) * np.roll(error[:, FACE], 1, 1)
    return np.concatenate([picture + error, seen[..., None]], -1)


def _rebuilt(points: Array, sizes: Array) -> Array:
    """The same poses on people whose nine parts have these `sizes` (n, 9), as multiples."""
    torso, neck, head, shoulders, upper_arm, forearm, hips, thigh, shin = sizes.T[..., None, None]
    face = points[:, FACE]
    limbs = points[:, LIMBS].reshape(-1, 6, 2, 3).swapaxes(0, 1)
    skull, top, bottom = (part.mean(1, keepdims=True) for part in (face, limbs[0], limbs[3]))
    new_top = bottom + torso * (top - bottom)
    parts = [new_top + neck * (skull - top) + head * (face - skull)]
    for start, centre, new_centre, lengths in (
        (0, top, new_top, (shoulders, upper_arm, forearm)),
        (3, bottom, bottom, (hips, thigh, shin)),
    ):
        for joint, length in enumerate(lengths, start):
            new_centre = new_centre + length * (limbs[joint] - centre)
            centre = limbs[joint]
            parts.append(new_centre)
    return np.concatenate(parts, 1)


def _cropped(picture: Array, random: np.random.Generator) -> Array:
    """Some pictures end somewhere between the waist and the ankles."""
    heights = picture[:, _CROP_LINES, 1].mean(-1)
    waist = (heights[:, 0] + 2 * heights[:, 1]) / 3
    edge = waist + random.random(len(picture)) * (heights[:, 1:].max(1) - waist)
    return (picture[..., 1] > edge[:, None]) & (random.random((len(picture), 1)) < _CROPPED_SHARE)


def _hidden(viewed: Array, random: np.random.Generator) -> Array:
    """Any joint may be covered, the far side of the head usually is, and some formats have no face at all."""
    count = len(viewed)
    hidden = random.random(viewed.shape[:2]) < random.uniform(*_COVERED_SHARE, (count, 1))
    hidden[:, _WRISTS] |= hidden[:, _ELBOWS] & (random.random((count, 2)) < _WRIST_WITH_ELBOW)
    depth = viewed[:, FACE, 1] - viewed[:, _EARS, 1].mean(1, keepdims=True)
    hidden[:, FACE] |= depth > random.uniform(*_HEAD_HIDES_METRES, (count, 1))
    hidden[:, FACE] |= random.random((count, 1)) < _FACELESS_SHARE
    return hidden
