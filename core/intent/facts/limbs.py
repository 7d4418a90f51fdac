"""Facts that arms and legs share: where a segment points and how far a joint bends."""

from functools import partial
from itertools import permutations, product

import numpy as np

from ..goals import Interval, Relation
from .figure import COMPASS, Figure, Values, Vector, angle

_AXES = (("up", "down"), ("forward", "back"), ("out", "in"))


def _direction_names() -> list[str]:
    lattice = ["_".join(filter(None, words)) for words in product(*(("", *axis) for axis in _AXES))][1:]
    leaning = [f"{a}_{a}_{b}" for first, second in permutations(_AXES, 2) for a, b in product(first, second)]
    return lattice + leaning


DIRECTIONS: dict[str, Vector] = {
    name: tuple(np.sum([COMPASS[word] for word in name.split("_")], axis=0)) for name in _direction_names()
}
"""In the scene's frame, as sums of their words: `down_down_forward` is 27 degrees forward of straight down."""

_BENDS: dict[str, Interval] = {
    "straight": (0, 10),
    "slightly_bent": (25, 45),
    "bent": (70, 105),
    "folded": (125, 160),
}


def pointing(part: str) -> Values:
    def goals(vector: Vector, f: Figure) -> list[Relation]:
        return [angle(f.along(part), f.axis("scene", vector), (0, 8), slack=17)]

    return {name: partial(goals, vector) for name, vector in DIRECTIONS.items()}


def bending(upper: str, lower: str) -> Values:
    def goals(degrees: Interval, f: Figure) -> list[Relation]:
        return [angle(f.along(upper), f.along(lower), degrees)]

    return {name: partial(goals, degrees) for name, degrees in _BENDS.items()}
