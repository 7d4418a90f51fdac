"""A few thousand captured poses, and the search for one whose body suits a generated pose's arms and facts."""

import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...body.body import CANONICAL, CAPSULES
from ...body.pose import Pose
from ...body.rotations import Array, angle_between, from_quaternion, length, unit
from ...body.skeleton import FORWARD, INDEX, LEFT, SIDES, UP, sided
from ...errors import PosewrightError
from ...intent.facts.table import Fact
from ...solver.expressions import frames_of
from .leeway import widened

FILE = Path(__file__).with_suffix(".npz")
_DOWN = 0.035
"""Metres above the floor within which a captured foot stands."""
_FEET = np.array([[CAPSULES[f"{part}.{side}"] for part in ("foot", "toe")] for side in SIDES])
_SHOULDERS, _ELBOWS, _WRISTS, _HIPS, _KNEES, _ANKLES = (
    [INDEX[role] for role in sided(part)] for part in ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
)


class Traits(NamedTuple):
    """What poses are compared by. Leading dimensions are the batch; metres and radians."""

    arms: Array
    """(sides, 6) the elbow and the wrist, from their shoulder."""
    soles: Array
    """(sides,) how far the feet are lifted; zero for one that stands."""
    trunk: Array
    gaze: Array
    """Unit directions."""
    bend: Array
    """The lean, the spine's curve and the shoulders' turn against the hips, added up."""
    crouch: Array
    """The mean bend of the knees."""
    stance: Array
    """The gap between the ankles."""

    @classmethod
    def of(cls, poses: Pose) -> "Traits":
        joints = poses.joints()
        hips, chest, head = (poses.rotations[..., INDEX[role], :, :] for role in ("hips", "chest", "head"))
        trunk = unit(joints[..., INDEX["neck"], :] - poses.root)
        thighs = joints[..., _KNEES, :] - joints[..., _HIPS, :]
        heights = poses.capsule_ends()[..., 2].min(-1) - CANONICAL.radii
        return cls(
            arms=np.concatenate([joints[..., ends, :] - joints[..., _SHOULDERS, :] for ends in (_ELBOWS, _WRISTS)], -1),
            soles=np.maximum(heights[..., _FEET].min(-1) - _DOWN, 0),
            trunk=trunk,
            gaze=head @ FORWARD,
            bend=angle_between(trunk, UP) + sum(angle_between(hips @ axis, chest @ axis) for axis in (UP, LEFT)),
            crouch=angle_between(thighs, joints[..., _ANKLES, :] - joints[..., _KNEES, :]).mean(-1),
            stance=length(joints[..., _ANKLES[0], :] - joints[..., _ANKLES[1], :]),
        )


class Library:
    """The stored poses, and their mirror images."""

    def __init__(self, stored: Pose) -> None:
        self.poses = Pose.concatenate([stored, stored.mirrored()])
        self.traits = Traits(*(trait.astype(np.float32) for trait in Traits.of(self.poses)))
        self._frames = frames_of(self.poses, CANONICAL)
        self._misses: dict[tuple[Fact, float | None], Array] = {}

    def misses(self, fact: Fact, energy: float | None) -> Array:
        """(poses,) in slacks, past the leeway of that energy."""
        if (fact, energy) not in self._misses:
            self._misses[fact, energy] = length(widened(fact, energy).errors(self._frames)).astype(np.float32)
        return self._misses[fact, energy]


@cache
def load_library() -> Library:
    try:
        with np.load(FILE) as stored:
            return Library(Pose(from_quaternion(stored["quaternions"]), stored["height"][:, None] * UP))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise PosewrightError(f"{FILE} is missing or damaged: install Posewright again.") from error
