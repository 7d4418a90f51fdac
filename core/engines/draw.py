"""What an engine is asked for, and what it answers."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array


@dataclass(frozen=True, eq=False)
class Draw:
    """One pose to make. The result depends on these fields alone, never on the other draws of a batch."""

    prompt: str
    seed: int = 0
    sample: int = 0
    """Which of a prompt's `count` poses this is."""
    candidates: int = 8
    """The pose is the best of this many. One gives the raw model."""
    start: Pose | None = None
    """A pose on the canonical body that `keep`, `follow_up` and `novelty` refer to."""
    keep: tuple[str, ...] = ()
    """Roles that are known: they stay as in `start`, and the rest is made to suit them."""
    follow_up: bool = False
    """Also keep every part of `start` that the prompt does not name."""
    novelty: float = 1.0
    """Below one, the result resembles `start`."""
    towards: "Draw | None" = None
    """For an in-between: text and noise are interpolated by `progress` towards this draw's."""
    progress: float = 0.0

    def random(self) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(self.prompt.encode()), self.seed, self.sample])


@dataclass(frozen=True, eq=False)
class Generated:
    """A pose on the canonical body, with its origin: one entry of a pose file."""

    pose: Pose
    prompt: str
    seed: int
    engine: str
    sample: int = 0
    hands: tuple[str, str] = ("relaxed", "relaxed")
    """Left and right, from `skeleton.HAND_SHAPES`."""
    facts: tuple[str, ...] = ()
    """What the prompt asked for, in the vocabulary of `core.facts`."""
    understood: str = ""
    """The same in plain words."""
    warnings: tuple[str, ...] = ()
    keypoints: Array | None = None
    """(17, 3) x, y and confidence in the 64-pixel heatmap, from the keypoints engine only."""


class Engine(Protocol):
    def generate(self, draws: Sequence[Draw]) -> list[Generated]: ...
