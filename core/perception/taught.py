"""Captions that a studio's own model was taught. They mean what its poses showed, whatever the reader makes of them."""

import re
from collections.abc import Mapping
from typing import Any

from ..intent.facts.table import known_facts
from .reading import Reading

NOTE = "taught"
"""The entry of the flow model's notes that maps each caption's `key` to the names of its facts."""
_FILLERS = {"a", "an", "the", "is", "in", "person", "someone", "character", "figure", "pose"}


def key(text: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W_]+", text.casefold()) if word not in _FILLERS)


def as_taught(reading: Reading, prompt: str, notes: Mapping[str, Any]) -> Reading:
    names = notes.get(NOTE, {}).get(key(prompt))
    if names is None:
        return reading
    return Reading(
        facts=known_facts(names),
        names=(key(prompt),),
        details=(),
        either_side=False,
        mean_embedding=reading.mean_embedding,
    )
