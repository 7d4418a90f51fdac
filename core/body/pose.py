"""A pose, or an array of poses, and its forward kinematics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .body import CANONICAL, CAPSULE_JOINTS, Body
from .rotations import Array, from_rotvec, inverse, rotate, slerp
from .skeleton import ARM, MIRRORED, MOVED_BY, PARENTS, ROLES, TORSO, UP

_FLIP_X = np.array([-1.0, 1, 1])
_FACING_SHARE = 0.6
"""In a heading, the weight of the way that the hips face against that of the line through them."""
_CHAIN = MOVED_BY[:, 1:].astype(float)
_LIMB_JOINTS = [slice(first, None, len(ARM)) for first in range(len(TORSO), len(TORSO) + len(ARM))]
_GENERATIONS: list[tuple[Any, Any]] = [
    *((joint, joint - 1) for joint in range(1, len(TORSO))),
    *zip(_LIMB_JOINTS, [PARENTS[_LIMB_JOINTS[0]], *_LIMB_JOINTS], strict=False),
]
"""Joints and their parents, in an order that does all four limbs at once."""


@dataclass(frozen=True, eq=False)
class Pose:
    """Leading dimensions make it a batch: index it and `stack` it like an array."""

    rotations: Array
    """(..., joints, 3, 3) how each bone is turned from the T-pose, in the figure's space (not its parent's)."""
    root: Array
    """(..., 3) the position of the hips, in the units of the body that the pose is for."""

    @classmethod
    def rest(cls, body: Body = CANONICAL) -> "Pose":
        return cls(np.tile(np.eye(3), (len(ROLES), 1, 1)), body.rest[0].copy())

    @classmethod
    def from_local(cls, local: Array, root: Array) -> "Pose":
        """From rotations relative to each joint's parent."""
        rotations = local.copy()
        for joints, parents in _GENERATIONS:
            rotations[..., joints, :, :] = rotations[..., parents, :, :] @ local[..., joints, :, :]
        return cls(rotations, root)

    @classmethod
    def stack(cls, poses: Sequence["Pose"]) -> "Pose":
        return cls(np.stack([pose.rotations for pose in poses]), np.stack([pose.root for pose in poses]))

    @classmethod
    def concatenate(cls, batches: Sequence["Pose"]) -> "Pose":
        return cls(np.concatenate([b.rotations for b in batches]), np.concatenate([b.root for b in batches]))

    def __len__(self) -> int:
        return len(self.root[..., 0])

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.rotations[index], self.root[index])

    def local(self) -> Array:
        """Rotations relative to each joint's parent; the hips' is unchanged."""
        local = inverse(self.rotations[..., PARENTS, :, :]) @ self.rotations
        local[..., 0, :, :] = self.rotations[..., 0, :, :]
        return local

    def joints(self, body: Body = CANONICAL) -> Array:
        """(..., joints, 3) joint positions."""
        bones = rotate(self.rotations[..., PARENTS[1:], :, :], body.rest[1:] - body.rest[PARENTS[1:]])
        return self.root[..., None, :] + _CHAIN @ bones

    def carry(self, points: Array, joints: Array, body: Body = CANONICAL) -> Array:
        """(..., n, 3) where rest-pose `points` (n, 3) go when each is fixed to one of `joints` (n,)."""
        return self.joints(body)[..., joints, :] + rotate(self.rotations[..., joints, :, :], points - body.rest[joints])

    def capsule_ends(self, body: Body = CANONICAL) -> Array:
        """(..., capsules, 2, 3)"""
        ends = self.carry(body.ends.reshape(-1, 3), CAPSULE_JOINTS.repeat(2), body)
        return ends.reshape(*ends.shape[:-2], -1, 2, 3)

    def clearance(self, body: Body = CANONICAL) -> Array:
        """The height of the body's lowest point above the floor."""
        return (self.capsule_ends(body)[..., 2].min(-1) - body.radii).min(-1)

    def raised(self, height: Array | float) -> "Pose":
        return Pose(self.rotations, self.root + np.asarray(height)[..., None] * UP)

    def grounded(self, body: Body = CANONICAL) -> "Pose":
        return self.raised(-self.clearance(body))

    def heading(self) -> Array:
        """The turn about Z, in radians, that the hips have made; also when they lie or are upside down."""
        hips = self.rotations[..., 0, :, :]
        sine = hips[..., 1, 0] - _FACING_SHARE * hips[..., 0, 1]
        cosine = hips[..., 0, 0] + _FACING_SHARE * hips[..., 1, 1]
        return np.arctan2(sine, cosine)

    def centred(self) -> "Pose":
        """Facing forward with the hips above the origin, as engines deliver poses."""
        turn = from_rotvec(-self.heading()[..., None] * UP)
        return Pose(turn[..., None, :, :] @ self.rotations, self.root * UP)

    def mirrored(self) -> "Pose":
        return Pose(self.rotations[..., MIRRORED, :, :] * np.outer(_FLIP_X, _FLIP_X), self.root * _FLIP_X)

    def merged(self, other: "Pose", taken: Array) -> "Pose":
        """With the joints `taken` (..., joints) turned in their parents as in `other`. The root goes with the hips."""
        if taken.all():
            return other
        if not taken.any():
            return self
        local = np.where(taken[..., None, None], other.local(), self.local())
        return Pose.from_local(local, np.where(taken[..., :1], other.root, self.root))

    def rescaled(self, source: Body, body: Body) -> "Pose":
        """The same rotations for another body, with the root's position in proportion to its legs."""
        return Pose(self.rotations, self.root * (body.leg_length / source.leg_length))

    def blended(self, other: "Pose", amount: float) -> "Pose":
        """Joint by joint, part of the way to `other`. Amounts above one go past it."""
        return Pose.from_local(
            slerp(self.local(), other.local(), amount), self.root + amount * (other.root - self.root)
        )
