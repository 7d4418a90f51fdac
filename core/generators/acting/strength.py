"""How strongly a named pose is played: "a bit sad" against "very sad". One is the pose as it is."""

import re

from ...perception.reading import Reading

_STRENGTHS = {
    r"slightly|mildly|faintly|somewhat|a (little )?bit(?! of)|half-?heartedly|not (very|too|so)": 0.45,
    r"very|really|deeply|terribly|extremely|utterly|wildly|furiously|frantically|desperately": 1.35,
}


def strength_of(prompt: str, reading: Reading) -> float:
    """Beside a spelled-out detail, such a word is taken to be about that."""
    said = (strength for words, strength in _STRENGTHS.items() if re.search(rf"\b({words})\b", prompt.casefold()))
    return 1 if reading.details else next(said, 1)
