"""The reader network's output for one text, and what its columns stand for."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..body.rotations import Array
from ..errors import PosewrightError
from ..intent.facts.sets import support_in
from ..intent.facts.table import Fact, Facts, Trait, facts_named
from .exact import key

_ALIKE = {"heels": "knees"}
"""Supports that the same words often mean."""


class Scores(NamedTuple):
    names: Array
    """(mentions, names) logits"""
    present: Array
    left_handed: Array
    """(mentions,) log-odds"""
    postures: Array
    """(supports,) logits"""
    odds: Array
    """(tokens, facts) against the fact's slot being empty"""
    attention: Array
    """(tokens, mentions) shares"""
    roles: Array
    """(tokens, roles) logits"""

    @classmethod
    def of_each(cls, outputs: Sequence[Array], lengths: Sequence[int]) -> list["Scores"]:
        by_text, by_token = outputs[:4], outputs[4:]
        return [
            cls(*(part[row] for part in by_text), *(part[start:end] for part in by_token))
            for row, (start, end) in enumerate(pairwise(accumulate(lengths, initial=0)))
        ]


class Columns:
    """From a network's notes. It names what it reads, so one that was trained on fewer facts goes on working."""

    def __init__(self, notes: Mapping[str, Any]) -> None:
        self.facts = facts_named(*notes["facts"])
        self.supports = facts_named(*notes["supports"])
        self.names: list[str] = notes["names"]
        self._definitions: list[list[int]] = notes["definitions"]
        self._entries = np.fromiter(chain.from_iterable(self._definitions), int)
        self._name_of_entry = np.repeat(np.arange(len(self.names)), list(map(len, self._definitions)))
        self.of_fact = {fact: column for column, fact in enumerate(self.facts)}
        sizes = [len(list(facts)) for _, facts in groupby(self.facts, lambda fact: fact.slot)]
        self.slots = list(accumulate(sizes, initial=0))
        """Where each slot's columns start, and where the last one's end."""
        kinds = np.array([posture_of(support) for support in self.supports])
        self.same_posture = kinds[:, None] == kinds

    def definition(self, name: int) -> Facts:
        """Right-handed."""
        return tuple(self.facts[column] for column in self._definitions[name])

    @cached_property
    def support_of_names(self) -> Array:
        """(names,) columns of `supports`; -1 for a gesture."""
        columns: dict[Fact | None, int] = {support: column for column, support in enumerate(self.supports)}
        return np.array([columns.get(support_in(self.definition(name)), -1) for name in range(len(self.names))])

    def summed_by_name(self, values: Array) -> Array:
        """(names,) the sum over each one's facts of `values` (facts,)."""
        return np.bincount(self._name_of_entry, values[self._entries], len(self.names))

    def of_name(self, name_key: str) -> int:
        if name_key not in self._keys:
            near = " or ".join(get_close_matches(name_key, self._keys))
            raise PosewrightError(f"No pose is named {name_key!r}." + (f" Did you mean {near}?" if near else ""))
        return self._keys[name_key]

    @cached_property
    def _keys(self) -> dict[str, int]:
        return {key(name): column for column, name in enumerate(self.names)}


def posture_of(support: Fact) -> str:
    """One word for the supports that look alike."""
    kinds = (trait.name for trait in (Trait.ON_FEET, Trait.SEAT) if trait in support.traits)
    return next(kinds, _ALIKE.get(support.value, support.value))


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
