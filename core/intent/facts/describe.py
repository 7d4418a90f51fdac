"""Facts in plain words."""

from collections.abc import Iterable
from functools import cache

from ...body.skeleton import SIDE_NAMES
from .table import Fact

_SUPPORTS = {
    "moving": "in motion",
    "leaning": "leaning on something",
    "chair": "sitting on a chair",
    "stool": "sitting on a stool",
    "low_seat": "sitting on a low seat",
    "floor_seat": "sitting on the floor",
    "knees": "kneeling",
    "heels": "sitting on the heels",
    "knee": "down on the {side} knee",
    "all_fours": "on all fours",
    "plank": "in a plank",
    "back": "lying on the back",
    "front": "lying face down",
    "side": "lying on the {side} side",
    "hands": "in a handstand",
    "head": "in a headstand",
    "floor": "on the floor",
    "air": "in the air",
}
_SUBJECTS = {
    "height": "hips",
    "lean": "trunk",
    "gaze": "looking",
    "elbow_at": "elbow",
    "knee_at": "knee",
    "fingers": "hand:",
}
_NAME_THEIR_SUBJECT = ("arms_crossed", "wrists_crossed")
_DEGREES = {"slight": "slightly ", "far": "far ", "flat": "flat ", "over_shoulder": "over the shoulder "}
_SENTENCES = {
    "tilt": "leaning {degree}to the {side}",
    "twist": "twisted {degree}to the {side}",
    "head_turn": "head turned {degree}to the {side}",
    "head_tilt": "head tilted {degree}to the {side}",
    "step": "{side} foot ahead",
    "weight": "weight on the {side} leg",
    "knees": "{side} leg crossed over",
}


def described(facts: Iterable[Fact]) -> list[str]:
    """A phrase for each fact, or one for a fact and its mirror image."""
    facts = list(facts)
    return list(dict.fromkeys(_phrase(fact, both=fact.twin in facts) for fact in facts))


@cache
def _phrase(fact: Fact, both: bool) -> str:
    part = fact.slot.part
    if fact.is_support:
        return _SUPPORTS.get(fact.value, fact.value).format(side=SIDE_NAMES.get(fact.towards))
    if fact.towards:
        return _SENTENCES[part].format(side=SIDE_NAMES[fact.towards], degree=_DEGREES.get(fact.value, ""))
    side = "each" if fact.slot.side and both else SIDE_NAMES.get(fact.slot.side)
    subject = "" if fact.value in _NAME_THEIR_SUBJECT else _SUBJECTS.get(part, part).replace("_", " ")
    words = " ".join(dict.fromkeys(fact.value.split("_")))
    return " ".join(filter(None, [side, subject, words]))
