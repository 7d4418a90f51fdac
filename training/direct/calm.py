"""What the parts of a pose do when its facts leave them open."""

import tomllib
from functools import cache

import numpy as np

from ...core.facts.vocabulary import ON_FEET, Facts, mirrored, slot_of
from .book import FOLDER, parse_facts

_EVERYWHERE = "spine=straight twist=square neck=straight head_turn=ahead head_tilt=level"
_FAR = ("floor", "knee", "shin", "ankle", "foot", "table", "counter")
_STEEP = ("horizontal", "folded", "upside_down", "far_back", "flat_back", "head_down_back")
_ARM = "upper_arm.X forearm.X elbow.X elbow_at.X hand.X hands"
_LEG = "thigh.X shin.X knee.X knee_at.X foot.X"
_FREE_LEGS = "thigh.L thigh.R shin.L shin.R knee_at.L knee_at.R"
# A preference for the part on the left lapses when a fact fills a slot on the right. `.X` is its own side.
_OVERRULED_BY = {
    **dict.fromkeys(("upper_arm", "forearm", "elbow", "elbow_at", "hand", "palm"), _ARM),
    **dict.fromkeys(("thigh", "shin", "knee"), f"{_LEG} knees feet step"),
    "foot": "thigh.X shin.X knee_at.X",
    "toes": "foot.X",
    "height": f"{_FREE_LEGS} knee.L knee.R step feet weight",
    "feet": f"{_FREE_LEGS} knees weight",
    "step": f"{_FREE_LEGS} feet weight",
    "knees": f"{_FREE_LEGS} feet",
    "lean": "spine",
    "spine": "lean",
    "gaze": "neck",
    "neck": "gaze",
    "head_turn": "twist",
    "twist": "head_turn",
}


@cache
def _preferences() -> dict[Facts, list[Facts]]:
    table = {
        parse_facts(heading): [parse_facts(f"{_EVERYWHERE} {calm['body']} {arms}") for arms in calm["arms"]]
        for heading, calm in tomllib.loads((FOLDER / "calm.toml").read_text("utf-8")).items()
    }
    return {mirrored(heading): list(map(mirrored, options)) for heading, options in table.items()} | table


def is_far_reach(fact: str) -> bool:
    """Whether a hand or an elbow goes where the whole body has to follow."""
    return fact.startswith(("hand.", "elbow_at.")) and any(place in fact for place in _FAR)


def preferences(facts: Facts, random: np.random.Generator) -> Facts:
    """Calm facts for what `facts`, which name a support, leave open."""
    stated = {slot_of(fact): fact for fact in facts}
    options = _preferences()[max((heading for heading in _preferences() if set(heading) <= set(facts)), key=len)]
    # Planted feet say nothing against the usual place of the legs.
    filled = {slot for slot, fact in stated.items() if not fact.endswith("=planted")}

    if any(map(is_far_reach, facts)) and stated["support"] in (*ON_FEET, "support=knees"):
        filled |= {"lean", "spine", "weight"}
    if "crossed" in stated.get("knees", ""):
        filled.add(f"thigh.{stated['knees'][-1]}")
    if stated.get("lean", "").endswith(_STEEP):
        filled.add("neck")

    def lapses(fact: str) -> bool:
        part, _, side = slot_of(fact).partition(".")
        return slot_of(fact) in stated or not filled.isdisjoint(_OVERRULED_BY.get(part, "").replace("X", side).split())

    return tuple(fact for fact in options[random.integers(len(options))] if not lapses(fact))
