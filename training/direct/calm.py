"""What the parts of a pose do when its facts leave them open."""

import tomllib
from functools import cache

import numpy as np

from ...core.facts.vocabulary import Facts, combined, mirrored, part_and_side, slot_of
from .book import FOLDER, parse_facts, spelled_out

_STEEP = ("horizontal", "folded", "upside_down", "far_back", "flat_back", "head_down_back")
_UNDEMANDING = ("=planted", "=on_toes", "=straight", "=on_floor", "=on_floor_ahead", "=hip_width", "=level")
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
def _lines() -> list[tuple[frozenset[str], list[Facts]]]:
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
    stated = {slot_of(fact): fact for fact in facts}
    filled = {slot for slot, fact in stated.items() if not fact.endswith(_UNDEMANDING)}
    if "crossed" in stated.get("knees", ""):
        filled.add(f"thigh.{stated['knees'][-1]}")
    if stated.get("lean", "").endswith(_STEEP):
        filled.add("neck")

    def lapses(fact: str) -> bool:
        part, side = part_and_side(fact)
        if fact.startswith(("weight", "step=short")) and not stated.keys().isdisjoint(_POSTURE):
            return True  # an easy stance is for someone of whose posture nothing is said
        return slot_of(fact) in stated or not filled.isdisjoint(_OVERRULED_BY.get(part, "").replace("X", side).split())

    layers = [options[random.integers(len(options))] for heading, options in _lines() if heading.issubset(facts)]
    return combined(*([fact for fact in layer if not lapses(fact)] for layer in layers))
