"""What "touching" means, for the floor and for the body itself."""

import numpy as np
from numpy.typing import ArrayLike

from ..body.rotations import Array

IN_CONTACT = 0.025
APART = 0.06
"""Gaps in metres on the canonical body: up to the first two things touch, and from the second they do not."""
NEGLIGIBLE = 1e-3
"""A contact with less weight than this is left out."""


def fade(value: ArrayLike, full: float, gone: float) -> Array:
    """One at `full` and zero at `gone`. Every judgement fades, so that a range of frames does not pop."""
    return np.clip((np.asarray(value) - gone) / (full - gone), 0, 1)


def touching(gap: ArrayLike) -> Array:
    """How surely two things touch across a gap, from 0 to 1."""
    return fade(gap, IN_CONTACT, APART)


def closed(gap: Array) -> Array:
    """The gap as it is meant: none between things that touch."""
    return gap * (1 - touching(gap))
