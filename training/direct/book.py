"""Reads the phrase book in training/phrasebook; docs/phrasebook.md describes its files."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from ...core.errors import PosewrightError
from ...core.facts.limbs import DIRECTIONS
from ...core.facts.vocabulary import FACTS, Facts, slot_of

FOLDER = Path(__file__).parents[1] / "phrasebook"
CHOICE = re.compile(r"\(([^()]*)\)")

_WHOLE_LIMBS = {"arm": ("upper_arm", "forearm", "elbow"), "leg": ("thigh", "shin", "knee")}
_SPELLINGS = {tuple(sorted(name.split("_"))): name for name in DIRECTIONS}
_KNOWN = frozenset(FACTS)


@dataclass(frozen=True)
class Entry:
    """Some facts, written for the right side, and the templates that say them."""

    name: str
    """Empty for a literal wording."""
    facts: Facts
    says: tuple[str, ...]
    lead: str = ""
    """"hand" or "foot" if a named pose can be asked for with the left one."""
    pairs: bool = False
    """Whether the templates may also speak of both limbs."""
    source: str = ""


@dataclass(frozen=True)
class Book:
    poses: tuple[Entry, ...]
    wordings: tuple[Entry, ...]
    filler: dict[str, list[str]]
    """Words that say nothing about the pose, by kind."""


def parse_facts(text: str) -> Facts:
    """Facts from the book's shorthand: `.B` for both sides, `arm` and `leg` for a straight limb."""
    facts: dict[str, str] = {}
    for word in text.replace(".X", ".R").split():
        slot, _, value = word.partition("=")
        part, dot, sides = slot.partition(".")
        value = _SPELLINGS.get(tuple(sorted(value.split("_"))), value)
        stated = (
            zip(_WHOLE_LIMBS[part], (value, value, "straight"), strict=True)
            if part in _WHOLE_LIMBS
            else [(part, value)]
        )
        for (part, value), side in product(stated, "LR" if sides == "B" else [sides]):
            fact = f"{part}{dot}{side}={value}"
            if fact not in _KNOWN:
                raise PosewrightError(f"{word!r} in {text!r} is not a pose fact.")
            facts[slot_of(fact)] = fact
    return tuple(facts.values())


def read_entries(path: Path) -> list[Entry]:
    try:
        return [_entry(key, value, path.stem) for key, value in tomllib.loads(path.read_text("utf-8")).items()]
    except (tomllib.TOMLDecodeError, PosewrightError) as error:
        raise PosewrightError(f"{path.name}: {error}") from error


def _entry(key: str, value: Any, source: str) -> Entry:
    if isinstance(value, list):
        return Entry("", parse_facts(key), tuple(value), pairs=".X" in key, source=source)
    return Entry(key, parse_facts(value["facts"]), (key, *value["says"]), value.get("lead", ""), source=source)


@cache
def load_book(folder: Path = FOLDER) -> Book:
    poses, literal = (
        tuple(entry for path in sorted((folder / kind).glob("*.toml")) for entry in read_entries(path))
        for kind in ("poses", "wordings")
    )
    if repeated := [name for name, count in Counter(entry.name for entry in poses).items() if count > 1]:
        raise PosewrightError(f"The phrase book names more than one pose {', '.join(map(repr, repeated))}.")
    return Book(poses, literal, tomllib.loads((folder / "filler.toml").read_text("utf-8")))


def spelled_out(template: str) -> Iterator[str]:
    """Every way through a template's `(a|b)` choices."""
    choice = CHOICE.search(template)
    if not choice:
        yield " ".join(template.split())
        return
    for option in choice[1].split("|"):
        yield from spelled_out(template[: choice.start()] + option + template[choice.end() :])


def wordings() -> list[str]:
    """Every distinct wording in the book, with the plainest reading of each placeholder, for either side."""
    book = load_book()
    texts = {text for entry in book.poses + book.wordings for says in entry.says for text in spelled_out(says)}
    texts = {re.sub(r"\{his\} ?|\{s\}", "", text) for text in texts}
    sides = (("right", "left"), ("left", "right"))
    return sorted({re.sub(r"\{([^}]*)\}", partial(_plainly, *pair), text) for text in texts for pair in sides})


def _plainly(own: str, opposite: str, placeholder: re.Match[str]) -> str:
    word = placeholder[1]
    if word in ("right", "left"):
        return own if word == "right" else opposite
    return word.replace("other", opposite) if word.startswith("other ") else f"{own} {word}"
