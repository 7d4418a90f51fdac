"""Points and directions as *expressions*: weights over the three axes and the origin of every bone, and of the world.

They add and scale like the vectors that they stand for, so a centre of mass is as simple as a wrist.
"""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array, inverse, rotate
from ..body.skeleton import ROLES, UP

JOINTS = len(ROLES)
WORLD = JOINTS
"""Stands for a joint in an expression that does not move."""
TERMS = 4 * (JOINTS + 1)
"""The length of an expression: X, Y, Z and the origin, for each joint and then the world."""
ORIGINS = slice(3, 4 * JOINTS, 4)
"""The terms that weigh the joints' positions."""


def frames_of(pose: Pose, body: Body) -> Array:
    """(..., TERMS, 3) `expression @ frames` is the expression's value in this pose."""
    frames = np.zeros((*pose.root.shape[:-1], JOINTS + 1, 4, 3), pose.rotations.dtype)
    frames[..., :JOINTS, :3, :] = inverse(pose.rotations)
    frames[..., :JOINTS, 3, :] = pose.joints(body)
    frames[..., WORLD, :3, :] = np.eye(3)
    return frames.reshape(*frames.shape[:-3], TERMS, 3)


def direction(joint: int, vector: Array) -> Array:
    """A vector (..., 3) of the rest pose that turns with a joint."""
    expression = np.zeros((*vector.shape[:-1], TERMS))
    expression[..., 4 * joint : 4 * joint + 3] = vector
    return expression


def point(joint: int, position: Array, body: Body) -> Array:
    """A position (..., 3) of the rest pose that moves with a joint."""
    expression = direction(joint, position - body.rest[joint])
    expression[..., 4 * joint + 3] = 1
    return expression


def attached(joints: Array, offsets: Array) -> Array:
    """(n, TERMS) points at rest-pose offsets (n, 3) from as many joints."""
    rows = np.arange(len(joints))
    expressions = np.zeros((len(joints), JOINTS + 1, 4))
    expressions[rows, joints, :3] = offsets
    expressions[rows, joints, 3] = 1
    return expressions.reshape(len(joints), TERMS)


def rest_offsets(frames: Array, poses: Array, joints: Array, positions: Array) -> Array:
    """(n, 3) positions, each in one of the `poses` of a batch's frames, as rest-pose offsets from as many joints."""
    bones = frames.reshape(len(frames), JOINTS + 1, 4, 3)[poses, joints]
    return rotate(bones[:, :3], positions - bones[:, 3])


VERTICAL = direction(WORLD, UP)
