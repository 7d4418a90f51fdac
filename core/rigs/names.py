"""What bone names suggest. A name may suggest several parts: Mixamo's `Leg` is a shin, VRChat's a thigh."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from .armature import Armature

FINGERS = ("thumb", "index", "middle", "ring", "little")

# The first pattern that matches counts. Latin patterns are searched in lower-case words joined by spaces.
_PATTERNS = {
    r"hair|skirt|\bwings?\b|\btail|\bcape|cloak|\bcoat|cloth|breast|bust|pector|\bears?\b|\beye|\bjaw|tongue|teeth"
    r"|weapon|sword|\bprop|slot|socket|sleeve|ribbon|\bik\b|\bpole|target|\bheel"
    r"|髪|スカート|羽|翼|尻尾|胸|目|袖|ダミー": "extra",
    r"(head|hand|foot).*(\bend\b|leaf|\btip\b|nub|\btop\b)": "tip",
    r"twist|\broll\b|share|捩": "twist",
    r"thumb|親指": "thumb finger",
    r"index|pointer|人指|人差": "index finger",
    r"middle|\bmid \d|中指": "middle finger",
    r"\bring|薬指": "ring finger",
    r"pinky|little|小指": "little finger",
    r"\btoe|\bball\b|つま先|足先": "toe",
    r"finger|carpal|\bpalm|指": "finger",
    r"fore ?arm|low(er)? ?arm|arm lower|elbow|ひじ|肘": "forearm",
    r"up(per)? ?arm|arm upper|shldr|humerus": "upper_arm",
    r"\bhand|wrist|\bfist|手首": "hand",
    r"clavic|collar|肩": "shoulder",
    r"shoulder": "shoulder upper_arm",
    r"\barm\b|腕": "upper_arm forearm",
    r"thigh|up(per)? ?leg|leg upper|femur": "thigh",
    r"\bshin|\bcalf|low(er)? ?leg|leg lower|knee|tibia|ひざ|膝": "shin",
    r"\bfoot|ankle|足首": "foot",
    r"\bleg\b|足": "thigh shin foot",
    r"\bhip\b": "hips thigh",
    r"\bhips|pelvis|\broot\b|buttock|下半身|腰|センター": "hips",
    r"neck|首": "neck",
    r"\bhead\b|skull|頭": "head",
    r"spine|chest|abdomen|torso|waist|上半身": "spine neck head hips",
}
_RULES = [(re.compile(pattern), frozenset(parts.split())) for pattern, parts in _PATTERNS.items()]
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\x00-\x7f]+")
_SIDES = {1: re.compile(r"\bl\b|\bleft|左"), -1: re.compile(r"\br\b|\bright|右")}
_CHAINS = (
    ("hips", "spine", "neck", "head"),
    ("spine", "shoulder", "upper_arm", "forearm", "hand", "finger"),
    ("hips", "thigh", "shin", "foot", "toe"),
)
_FOLLOWS = {pair for chain in _CHAINS for pair in pairwise(chain)}


@dataclass(frozen=True)
class Hint:
    parts: frozenset[str] = frozenset()
    side: int = 0
    """One for left, minus one for right."""

    def support(self, part: str) -> float:
        """Positive where the name suggests `part`, negative where it suggests something else."""
        if not self.parts:
            return 0.0
        if part in self.parts:
            return 1.0 if len(self.parts) <= 2 else 0.5
        return -2.0 if "extra" in self.parts else -1.0


def read_name(name: str) -> Hint:
    words = " ".join(_WORDS.findall(unicodedata.normalize("NFKC", name).rpartition(":")[2])).lower()
    parts = next((parts for pattern, parts in _RULES if pattern.search(words)), frozenset[str]())
    return Hint(parts, sum(side for side, pattern in _SIDES.items() if pattern.search(words)))


def read_names(armature: Armature) -> list[Hint]:
    """A hint for each bone. All are empty where the names contradict the hierarchy."""
    hints = [read_name(name) for name in armature.names]
    agreements = [
        any(a == b or (a, b) in _FOLLOWS for a in hints[parent].parts for b in hint.parts)
        for hint, parent in zip(hints, armature.parents, strict=True)
        if parent >= 0 and all(h.parts - {"extra", "tip", "twist"} for h in (hint, hints[parent]))
    ]
    sides = [
        hint.side * hints[parent].side for hint, parent in zip(hints, armature.parents, strict=True) if parent >= 0
    ]
    if sum(agreements) < 0.4 * len(agreements) or sides.count(-1) > 0.25 * sides.count(1):
        return [Hint()] * len(hints)
    return hints
