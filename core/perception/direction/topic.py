"""What a follow-up is about when it does not say."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...notes import Notes

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Topic:
    notes: Notes = ()
    """The last ones, which "more" repeats."""
    subjects: tuple[Parts, ...] = ()
    """What "higher" may be about, from the likeliest."""
    spread: Parts = ()
    """What "wider" is about, if something was said to be apart or together."""
    sides: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The side of the `active`, `front` and `rear` `arm` and `leg`, by those two words."""

    def side(self, which: str, limb: str) -> str:
        return self.sides.get((which, limb), "R")
