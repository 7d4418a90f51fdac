"""Which shapes the fingers get."""

from collections.abc import Sequence

from ..body.body import Body
from ..body.rotations import Array
from ..body.skeleton import mask_of, sided
from ..contacts.surface import Surface
from ..request import HandChoices
from .brief import Brief

_HANDS = mask_of(sided("hand"))


def first_of(preferred: HandChoices, others: HandChoices) -> HandChoices:
    return preferred[0] or others[0], preferred[1] or others[1]


def surface_with(hands: Sequence[HandChoices], body: Body, brief: Brief) -> Surface:
    """A hand without a choice has the shape that the character's has now."""
    return Surface(body, [situation.hands_after(new) for new, situation in zip(hands, brief.situations, strict=True)])


def flat_where_resting(hands: HandChoices, resting: Array, brief: Brief, index: int) -> HandChoices:
    """Relaxed fingers lie flat under a palm that is put on something. `resting` says for each side whether it is."""
    is_put = brief.changing[index, _HANDS] | [shape is not None for shape in hands]
    is_relaxed = [shape == "relaxed" for shape in first_of(hands, brief.situations[index].hands)]
    left, right = ("flat" if flat else None for flat in resting & is_put & is_relaxed)
    return first_of((left, right), hands)
