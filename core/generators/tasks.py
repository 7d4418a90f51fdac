"""What an engine can be asked to make. Every pose here is on the canonical body."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array
from ..generated import Generated
from ..jobs import Generate


@dataclass(frozen=True, eq=False)
class Fresh:
    """A whole pose, from the prompt alone."""

    draw: Generate


@dataclass(frozen=True, eq=False)
class Completion:
    """Some joints stay as in `start`, and the rest is made to suit them."""

    draw: Generate
    start: Pose
    kept: Array
    """(joints,)"""


@dataclass(frozen=True, eq=False)
class Amendment(Completion):
    """Every other part that the prompt does not name stays too."""


@dataclass(frozen=True, eq=False)
class Variation:
    """A pose that resembles `start`."""

    draw: Generate
    start: Pose
    novelty: float
    """From 0, the start itself, to 1, which owes it nothing."""


@dataclass(frozen=True, eq=False)
class Interpolation:
    """A pose whose text and noise lie between those of two others."""

    first: Fresh | Completion
    last: Fresh | Completion
    progress: float

    @property
    def draw(self) -> Generate:
        return self.first.draw


Task = Fresh | Completion | Variation | Interpolation


class Engine(Protocol):
    def generate(self, tasks: Sequence[Task]) -> list[Generated]:
        """A pose for each task, which does not depend on the others."""


def random_for(draw: Generate) -> np.random.Generator:
    """The one source of a pose's chance."""
    return np.random.default_rng([zlib.crc32(draw.prompt.encode()), draw.seed, draw.sample])
