"""Facts as they are typed, in the phrase book and in prompts."""

from itertools import product

from ...errors import PosewrightError
from .limbs import DIRECTIONS
from .table import BY_NAME, Fact, Facts

WHOLE_LIMBS = {"arm": ("upper_arm", "forearm", "elbow"), "leg": ("thigh", "shin", "knee")}
_SPELLINGS = {tuple(sorted(name.split("_"))): name for name in DIRECTIONS}


def parse_facts(text: str) -> Facts:
    """Facts from shorthand: `.B` for both sides, `arm` and `leg` for a straight limb."""
    facts: dict[str, Fact] = {}
    for word in text.replace(".X", ".R").split():
        slot, _, value = word.partition("=")
        part, dot, sides = slot.partition(".")
        value = _SPELLINGS.get(tuple(sorted(value.split("_"))), value)
        stated = (
            zip(WHOLE_LIMBS[part], (value, value, "straight"), strict=True) if part in WHOLE_LIMBS else [(part, value)]
        )
        for (part, value), side in product(stated, "LR" if sides == "B" else [sides]):
            fact = BY_NAME.get(f"{part}{dot}{side}={value}")
            if fact is None:
                raise PosewrightError(f"{word!r} in {text!r} is not a pose fact.")
            facts[fact.slot.name] = fact
    return tuple(facts.values())
