"""Joint angles and their human limits.

Each joint has three angles, about X, Y and Z. The one about the bone's own axis is a twist, and the other two are
one swing. Ball joints swing from the middle of their range, which keeps them far from the singularity.
"""

from collections.abc import Mapping

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, cross, cross_matrix, dot, from_rotvec, inverse, length, rotate, swing_twist
from ..body.skeleton import ARM, FORWARD, INDEX, LEFT, PARENTS, ROLES, SIDES, UP

# Degrees about X, Y and Z, for the left side.
_LIMITS = {
    "hips": ((-170, 170), (-170, 170), (-170, 170)),
    "spine": ((-25, 42), (-24, 24), (-24, 24)),
    "chest": ((-24, 34), (-22, 22), (-30, 30)),
    "neck": ((-30, 34), (-20, 20), (-38, 38)),
    "head": ((-33, 28), (-20, 20), (-40, 40)),
    "shoulder": ((-5, 5), (-35, 10), (-25, 20)),
    "upper_arm": ((-130, 85), (-110, 115), (-95, 102)),
    "forearm": ((-95, 90), (0, 0), (-150, -2)),
    "hand": ((-5, 5), (-82, 72), (-24, 34)),
    "thigh": ((-90, 87), (-85, 35), (-50, 80)),
    "shin": ((2, 156), (0, 0), (-15, 15)),
    "foot": ((-40, 62), (-28, 28), (-28, 28)),
    "toe": ((-70, 20), (0, 0), (0, 0)),
}
_MIDDLES = {"upper_arm": (0, 0, -45), "thigh": (-45, 0, 0)}

_PARTS = [role.split(".")[0] for role in ROLES]
_SIGNS = np.array([(1, -1, -1) if role.endswith(".R") else (1, 1, 1) for role in ROLES])
"""(joints, 3) what makes the left side's angles a joint's own."""
_BOUNDS = np.sort(np.radians([_LIMITS[part] for part in _PARTS]) * _SIGNS[..., None])
LOWER = _BOUNDS[..., 0]
UPPER = _BOUNDS[..., 1]
"""(joints, 3) radians."""


def on_both_sides(degrees: Mapping[str, tuple[float, float, float]]) -> Array:
    """(joints, 3, 3) rotations from the left side's rotation vectors, by part. Parts that have none are not turned."""
    return from_rotvec(np.radians([degrees.get(part, (0, 0, 0)) for part in _PARTS]) * _SIGNS)


_MIDDLE = on_both_sides(_MIDDLES)
_TWIST = np.array([LEFT if part in ARM else UP for part in _PARTS])
_SWING_AND_TWIST = np.stack([1 - _TWIST, _TWIST], axis=1)

_HINGES = np.array([INDEX[f"{part}.{side}"] for part in ("forearm", "shin") for side in SIDES])
ALONG = np.array([LEFT, -LEFT, -UP, -UP])
BENDS_TO = np.array([FORWARD, FORWARD, -FORWARD, -FORWARD])
"""For the two elbows and the two knees."""
_CLEAR_BEND = 0.2
"""The sine of the bend from which a limb fully shows its hinge. A straight one does not."""
_TINY_ANGLE = 1e-6


def to_angles(pose: Pose) -> Array:
    """(..., joints, 3) radians, not clipped. The hips' are zero: `from_angles` takes their rotation apart."""
    swing, twist = swing_twist(inverse(_MIDDLE) @ _aligned_hinges(pose).local(), _TWIST)
    angles = swing + twist[..., None] * _TWIST
    angles[..., 0, :] = 0
    return angles


def from_angles(angles: Array, hips: Array, root: Array) -> Pose:
    turns = from_rotvec(angles[..., None, :] * _SWING_AND_TWIST)
    local = _MIDDLE @ turns[..., 0, :, :] @ turns[..., 1, :, :]
    local[..., 0, :, :] = hips @ local[..., 0, :, :]
    return Pose.from_local(local, root)


def within_limits(pose: Pose) -> Pose:
    return from_angles(np.clip(to_angles(pose), LOWER, UPPER), pose.rotations[..., 0, :, :], pose.root)


def turning_axes(angles: Array, hips: Array, pose: Pose) -> Array:
    """(..., joints, 3, 3) column k is the angular velocity that angle k gives its bone, in the figure's space."""
    swing = angles * (1 - _TWIST)
    size = np.maximum(length(swing), _TINY_ANGLE)[..., None, None]
    k = cross_matrix(swing) / size
    exp_jacobian = np.eye(3) + (1 - np.cos(size)) / size * k + (1 - np.sin(size) / size) * (k @ k)
    parents = pose.rotations[..., PARENTS, :, :]
    parents[..., 0, :, :] = hips
    return np.where(_TWIST[:, None, :] > 0, pose.rotations, parents @ _MIDDLE @ exp_jacobian)


def _aligned_hinges(pose: Pose) -> Pose:
    """Roll upper arms and thighs so that elbows and knees bend about their hinges. No joint moves."""
    rotations = pose.rotations.copy()
    upper = rotations[..., _HINGES - 1, :, :]
    lower = rotate(inverse(upper) @ rotations[..., _HINGES, :, :], ALONG)
    sideways = dot(lower, cross(ALONG, BENDS_TO))
    ahead = dot(lower, BENDS_TO)
    bent = np.clip(ahead / _CLEAR_BEND, 0, 1)
    rotations[..., _HINGES - 1, :, :] = upper @ from_rotvec(ALONG * (np.arctan2(sideways, ahead) * bent)[..., None])
    return Pose(rotations, pose.root)
