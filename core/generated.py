"""A pose with its origin: what a pose file or a history keeps."""

from dataclasses import dataclass

from .body.pose import Pose
from .body.rotations import Array
from .body.skeleton import RELAXED, HandShapes
from .notes import Notes


@dataclass(frozen=True)
class Use:
    """Some words of a prompt, and what they were taken to mean."""

    words: str
    meaning: str = ""
    """Empty if they were not used."""
    drop: str = ""
    next: str = ""
    """What to add to the prompt to leave this reading out, or to take the next likeliest. Empty if that cannot be."""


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
    uses: tuple[Use, ...] = ()
    """In the prompt's order."""
    notes: Notes = ()
    """What the prompt asked for beyond facts, and what a follow-up such as "more" repeats."""
