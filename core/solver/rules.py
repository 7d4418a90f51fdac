"""The one kind of rule that the solver knows: a vector's extent along an axis lies in an interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..body.rotations import Array, dot, unit
from .expressions import TERMS

LENGTH = np.zeros(TERMS)
"""In place of an axis: the rule is on the vector's whole length."""


class Measured(NamedTuple):
    """Rules in a batch of poses."""

    vectors: Array
    axes: Array
    errors: Array
    """How far each extent is outside its interval, signed, in units of slack."""


@dataclass(frozen=True, eq=False)
class Rules:
    """Rules along the last of the leading dimensions; any dimension before it is the batch of poses."""

    vector: Array
    """(..., rules, TERMS)"""
    axis: Array
    """(..., rules, TERMS) a unit direction, or `LENGTH`."""
    low: Array
    high: Array
    slack: Array
    """How far outside the interval still counts as kept. The solver weighs errors by its inverse."""
    max_pull: Array
    """Past an error of this many slacks a rule pulls no harder, so what is out of reach distorts little."""

    @classmethod
    def of(
        cls,
        vectors: Array,
        axis: Array,
        low: ArrayLike,
        high: ArrayLike,
        slack: ArrayLike,
        max_pull: ArrayLike = np.inf,
    ) -> "Rules":
        """A rule for each of the expressions `vectors` (..., rules, TERMS). The other arguments may be shared."""
        numbers = (np.full(vectors.shape[:-1], number, float) for number in (low, high, slack, max_pull))
        return cls(vectors, np.full(vectors.shape, axis), *numbers)

    @classmethod
    def idle(cls, *shape: int) -> "Rules":
        """Rules that always hold, to pad a batch with."""
        return cls.of(np.zeros((*shape, TERMS)), LENGTH, -np.inf, np.inf, slack=1)

    @classmethod
    def join(cls, parts: Sequence["Rules"]) -> "Rules":
        """All the rules of `parts`, which have the same batch dimensions."""
        if not parts:
            return cls.idle(0)
        along = parts[0].low.ndim - 1
        return cls(*(np.concatenate(arrays, along) for arrays in zip(*(part.arrays for part in parts), strict=True)))

    @classmethod
    def stack(cls, per_pose: Sequence["Rules"]) -> "Rules":
        """A batch with different rules for each pose."""
        owners = np.repeat(np.arange(len(per_pose)), [len(rules.low) for rules in per_pose])
        return cls.join(per_pose).dealt(owners, len(per_pose))

    def dealt(self, owners: Array, count: int) -> "Rules":
        """A batch for `count` poses, in which each rule goes to one. `owners` (rules,) must be in rising order."""
        if count == 1:
            return Rules(*(array[None] for array in self.arrays))
        columns = np.arange(len(owners)) - np.searchsorted(owners, owners)
        batch = Rules.idle(count, columns.max(initial=-1) + 1)
        for padded, array in zip(batch.arrays, self.arrays, strict=True):
            padded[owners, columns] = array
        return batch

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.vector, self.axis, self.low, self.high, self.slack, self.max_pull

    @property
    def is_on_length(self) -> Array:
        """(..., rules)"""
        return ~self.axis.any(-1)

    def __getitem__(self, index: object) -> "Rules":
        return Rules(*(array[index] for array in self.arrays))  # type: ignore[call-overload]

    def for_batch(self, count: int) -> "Rules":
        """The same rules with a batch dimension, if they had none."""
        if self.low.ndim > 1:
            return self
        return Rules(*(array[None].repeat(count, axis=0) for array in self.arrays))

    def stricter(self, factor: float) -> "Rules":
        return replace(self, slack=self.slack / factor)

    def measure(self, frames: Array) -> Measured:
        vectors = self.vector @ frames
        axes = np.where(self.is_on_length[..., None], unit(vectors), self.axis @ frames)
        extents = dot(vectors, axes)
        nearest = np.minimum(np.maximum(extents, self.low), self.high)
        return Measured(vectors, axes, (extents - nearest) / self.slack)

    def errors(self, frames: Array) -> Array:
        """(..., rules) zero inside the interval; a rule is kept up to one."""
        return np.abs(self.measure(frames).errors)

    def cost(self, errors: Array) -> Array:
        """(...) Huber's loss: squares up to `max_pull`, and linear beyond it."""
        sizes = np.abs(errors)
        pulls = np.minimum(sizes, self.max_pull)
        return (pulls * (2 * sizes - pulls)).sum(-1)
