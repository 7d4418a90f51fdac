"""The one kind of rule that the solver knows: a vector's extent along an axis lies in an interval.

Points and directions are *expressions*: weights over the three axes and the origin of every bone, and of the
world. They add and scale like the vectors that they stand for, so a centre of mass is as simple as a wrist.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array, dot, inverse, unit
from ..body.skeleton import ROLES

WORLD = len(ROLES)
"""Stands for a joint in an expression that does not move."""
TERMS = 4 * (WORLD + 1)


def frames_of(pose: Pose, body: Body) -> Array:
    """(..., TERMS, 3) `expression @ frames` is the expression's value in this pose."""
    frames = np.zeros((*pose.root.shape[:-1], WORLD + 1, 4, 3), pose.rotations.dtype)
    frames[..., :WORLD, :3, :] = inverse(pose.rotations)
    frames[..., :WORLD, 3, :] = pose.joints(body)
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


@dataclass(frozen=True, eq=False)
class Rules:
    """Rules along the last of the leading dimensions; any dimension before it is the batch of poses."""

    vector: Array
    """(..., rules, TERMS)"""
    axis: Array
    """(..., rules, TERMS) a unit direction, or all zeros to measure the vector's length."""
    low: Array
    high: Array
    slack: Array
    """How far outside the interval still counts as kept. The solver weighs errors by its inverse."""

    @classmethod
    def one(cls, vector: Array, axis: Array | None, low: float, high: float, slack: float) -> "Rules":
        axis = np.zeros(TERMS) if axis is None else axis
        return cls(vector[None], axis[None], np.array([low]), np.array([high]), np.array([slack]))

    @classmethod
    def join(cls, parts: Sequence["Rules"]) -> "Rules":
        """All the rules of `parts`, which have the same batch dimensions."""
        if not parts:
            return cls(np.zeros((0, TERMS)), np.zeros((0, TERMS)), np.zeros(0), np.zeros(0), np.zeros(0))
        along = parts[0].low.ndim - 1
        return cls(*(np.concatenate(arrays, along) for arrays in zip(*(part.arrays for part in parts), strict=True)))

    @classmethod
    def stack(cls, per_pose: Sequence["Rules"]) -> "Rules":
        """A batch with different rules for each pose, padded with rules that always hold."""
        shape = len(per_pose), max(len(rules.low) for rules in per_pose)
        vector, axis = np.zeros((2, *shape, TERMS))
        batch = cls(vector, axis, low=np.full(shape, -np.inf), high=np.full(shape, np.inf), slack=np.ones(shape))
        for index, rules in enumerate(per_pose):
            for padded, array in zip(batch.arrays, rules.arrays, strict=True):
                padded[index, : len(array)] = array
        return batch

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.vector, self.axis, self.low, self.high, self.slack

    def for_batch(self, count: int) -> "Rules":
        """The same rules with a batch dimension, if they had none."""
        if self.low.ndim > 1:
            return self
        return Rules(*(array[None].repeat(count, axis=0) for array in self.arrays))

    def where(self, chosen: Array) -> "Rules":
        """The rules that a mask chooses. There must be no batch dimension."""
        return Rules(*(array[chosen] for array in self.arrays))

    def stricter(self, factor: float) -> "Rules":
        return replace(self, slack=self.slack / factor)

    def evaluate(self, frames: Array) -> tuple[Array, Array, Array]:
        """Each rule's vector, its axis and its signed error in units of slack."""
        vector = self.vector @ frames
        axis = np.where(self.axis.any(-1, keepdims=True), self.axis @ frames, unit(vector))
        value = dot(vector, axis)
        return vector, axis, (value - np.minimum(np.maximum(value, self.low), self.high)) / self.slack

    def errors(self, frames: Array) -> Array:
        """(..., rules) zero inside the interval; a rule is kept up to one."""
        return np.abs(self.evaluate(frames)[2])
