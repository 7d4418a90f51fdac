"""What the parts of a pose do when its facts leave them open."""

import tomllib
from functools import cache

import numpy as np

from ...core.intent.facts.sets import by_slot, combined, mirrored
from ...core.intent.facts.shorthand import parse_facts
from ...core.intent.facts.slots import on_side
from ...core.intent.facts.table import Fact, Facts
from .book import FOLDER, spelled_out

_STEEP = ("horizontal", "folded", "upside_down", "far_back", "flat_back", "head_down_back")
_UNDEMANDING = ("planted", "on_toes", "straight", "on_floor", "on_floor_ahead", "hip_width", "level")
"""Such facts leave the usual place of the rest of their limb as it is."""
_ARM = "upper_arm.X forearm.X elbow.X elbow_at.X hand.X hands"
_LEG = "thigh.X shin.X knee.X knee_at.X foot.X"
_FREE_LEGS = "thigh.L thigh.R shin.L shin.R knee_at.L knee_at.R"
_POSTURE = f"{_FREE_LEGS} foot.L foot.R knee.L knee.R toes.L toes.R height feet knees step lean tilt spine".split()
# A preference for the part on the left lapses when a fact fills a slot on the right. `.X` is its own side.
_OVERRULED_BY = {
    **dict.fromkeys(("upper_arm", "forearm", "elbow", "elbow_at", "hand", "palm"), _ARM),
    **dict.fromkeys(("thigh", "shin"), f"{_LEG} knees feet"),
    "knee": f"{_LEG} height step weight",
    "foot": "thigh.X shin.X knee_at.X toes.X",
    "toes": "foot.X",
    "height": f"{_FREE_LEGS} knee.L knee.R",
    "feet": f"{_FREE_LEGS} knees weight",
    "step": f"{_FREE_LEGS} feet weight",
    "knees": f"{_FREE_LEGS} feet",
    "spine": "lean",
    "gaze": "neck",
    "neck": "gaze",
    "head_turn": "twist",
}


@cache
def _lines() -> list[tuple[frozenset[Fact], list[Facts]]]:
    """What a pose must have, and the alternatives that it then prefers."""
    lines = []
    for headings, preferred in tomllib.loads((FOLDER / "calm.toml").read_text("utf-8")).items():
        options = [parse_facts(option) for option in spelled_out(preferred)]
        for heading in map(parse_facts, spelled_out(headings)):
            lines.append((frozenset(heading), options))
            if mirrored(heading) != heading:
                lines.append((frozenset(mirrored(heading)), list(map(mirrored, options))))
    return lines


def preferences(facts: Facts, random: np.random.Generator) -> Facts:
    """Calm facts for what `facts`, which name a support, leave open."""
    stated = by_slot(facts)
    filled = {slot for slot, fact in stated.items() if fact.value not in _UNDEMANDING}
    if "knees" in stated and stated["knees"].value == "crossed":
        filled.add(f"thigh.{stated['knees'].towards}")
    if "lean" in stated and stated["lean"].value in _STEEP:
        filled.add("neck")

    def lapses(fact: Fact) -> bool:
        slot = fact.slot
        is_easy_stance = slot.name == "weight" or (slot.name == "step" and fact.value == "short")
        if is_easy_stance and not stated.keys().isdisjoint(_POSTURE):
            return True  # it is for someone of whose posture nothing is said
        overruling = on_side(_OVERRULED_BY.get(slot.part, ""), slot.side).split()
        return slot.name in stated or not filled.isdisjoint(overruling)

    layers = [options[random.integers(len(options))] for heading, options in _lines() if heading.issubset(facts)]
    return combined(*([fact for fact in layer if not lapses(fact)] for layer in layers))
