"""Building blocks of the adaptation's solver terms."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..body.rotations import Array
from ..solver.rules import TERMS, Rules


def fade(value: ArrayLike, full: float, gone: float) -> Array:
    """One up to `full` and zero from `gone`. Every judgement fades, so that a range of frames does not pop."""
    return np.clip((np.asarray(value) - gone) / (full - gone), 0, 1)


def rules(vector: Array, axis: Array | None, low: ArrayLike, high: ArrayLike, slack: ArrayLike) -> Rules:
    """A rule for each of the expressions `vector` (n, TERMS). The other arguments may be shared."""
    axis = np.zeros(vector.shape) + (0 if axis is None else axis)
    return Rules(vector, axis, *(np.full(len(vector), number, float) for number in (low, high, slack)))


def weighted(slack: float, weights: Array) -> Array:
    return slack / np.sqrt(np.maximum(weights, 1e-9))


def yielding(strict: Rules, frames: Array, limit: ArrayLike) -> Rules:
    """Rules whose pull stops growing at an error of `limit` slacks, so that what is out of reach distorts little.

    This is Huber's loss by reweighting. The last rule, which nothing can change, makes up the rest of its cost.
    """
    errors = strict.errors(frames)
    excess = np.maximum(errors / limit, 1)
    remainder = np.sqrt((errors**2 / excess * (1 - 1 / excess)).sum())
    constant = rules(np.zeros((1, TERMS)), None, remainder, np.inf, 1)
    return Rules.join([replace(strict, slack=strict.slack * np.sqrt(excess)), constant])
