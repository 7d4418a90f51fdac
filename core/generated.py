"""A pose with its origin: what a pose file or a history keeps."""

from dataclasses import dataclass

from .body.pose import Pose
from .body.rotations import Array
from .body.skeleton import RELAXED, HandShapes


@dataclass(frozen=True, eq=False)
class Generated:
    pose: Pose
    """On the canonical body."""
    prompt: str
    seed: int
    engine: str
    sample: int = 0
    hands: HandShapes = RELAXED
    facts: tuple[str, ...] = ()
    """The names of the facts that the prompt asked for."""
    understood: str = ""
    """The same in plain words."""
    warnings: tuple[str, ...] = ()
    keypoints: Array | None = None
    """(17, 3) x, y and confidence in the 64-pixel heatmap, from the keypoints engine only."""
