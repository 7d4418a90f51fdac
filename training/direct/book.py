"""Reads the phrase book in training/phrasebook; docs/phrasebook.md describes its files."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from ...core import limits
from ...core.errors import PosewrightError
from ...core.formats.files import read_text
from ...core.intent.facts.shorthand import parse_facts
from ...core.intent.facts.table import Facts, names_of

FOLDER = Path(__file__).parents[1] / "phrasebook"
CHOICE = re.compile(r"\(([^()]*)\)")
PLACEHOLDER = re.compile(r"\{([a-z]+(?: [a-z]+)*)\}")

_FILLERS = ("characters", "scenes", "notes", "manners", "no_pose")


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


@dataclass(frozen=True)
class Book:
    poses: tuple[Entry, ...]
    wordings: tuple[Entry, ...]
    filler: dict[str, list[str]]
    """Words that say nothing about the pose, by kind."""


def read_entries(path: Path) -> list[Entry]:
    entries = []
    for key, value in _read_toml(path).items():
        try:
            entries.append(_named_pose(key, value) if isinstance(value, dict) else _wording(key, value))
        except PosewrightError as error:
            raise PosewrightError(f"{path.name}, under {key!r}: {error}") from error
    return entries


@cache
def load_book(folder: Path = FOLDER) -> Book:
    poses, literal = (
        tuple(entry for path in sorted((folder / kind).glob("[!.]*.toml")) for entry in read_entries(path))
        for kind in ("poses", "wordings")
    )
    if not (poses and literal):
        raise PosewrightError(f"{folder} is not a phrase book: it needs entries in poses/*.toml and wordings/*.toml.")
    if strays := [e for e in poses if not e.name] + [e for e in literal if e.name]:
        stray = strays[0].name or " ".join(names_of(strays[0].facts))
        raise PosewrightError(f"{stray!r} is misplaced: named poses belong in poses/, and wordings in wordings/.")
    if repeated := [name for name, count in Counter(entry.name for entry in poses).items() if count > 1]:
        raise PosewrightError(f"The phrase book names more than one pose {', '.join(map(repr, repeated))}.")
    filler = _read_toml(folder / "filler.toml")
    if lacking := [kind for kind in _FILLERS if not (_are_texts(filler.get(kind)) and filler[kind])]:
        raise PosewrightError(f"{folder / 'filler.toml'} needs a list of texts called {lacking[0]!r}.")
    return Book(poses, literal, filler)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, limits.PROMPT_FILE))
    except tomllib.TOMLDecodeError as error:
        raise PosewrightError(f"{path.name} is not valid TOML: {error}.") from error


def _wording(facts: str, says: Any) -> Entry:
    return Entry("", parse_facts(facts), _templates(says), pairs=".X" in facts)


def _named_pose(name: str, table: dict[str, Any]) -> Entry:
    if table.keys() - {"lead"} != {"facts", "says"} or not isinstance(table["facts"], str):
        raise PosewrightError("a named pose has a text `facts`, a list `says`, perhaps a `lead`, and nothing else.")
    if (lead := table.get("lead", "")) not in ("", "hand", "foot"):
        raise PosewrightError('`lead` must be "hand" or "foot".')
    return Entry(name, parse_facts(table["facts"]), _templates([name]) + _templates(table["says"]), lead)


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) and text.strip() for text in value)


def _templates(says: Any) -> tuple[str, ...]:
    if not _are_texts(says):
        raise PosewrightError("the templates must be a list of texts.")
    for template in says:
        plain = PLACEHOLDER.sub("", template)
        count = 1
        while count:
            plain, count = CHOICE.subn(lambda choice: choice[1].replace("|", ""), plain)
        if stray := re.search(r"[(){}|]", plain):
            raise PosewrightError(f"{template!r} has a {stray[0]} that is no part of a (choice|) or a {{placeholder}}.")
    return tuple(says)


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
    return sorted({PLACEHOLDER.sub(partial(_plainly, *pair), text) for text in texts for pair in sides})


def _plainly(own: str, opposite: str, placeholder: re.Match[str]) -> str:
    word = placeholder[1]
    if word in ("right", "left"):
        return own if word == "right" else opposite
    return word.replace("other", opposite) if word.startswith("other ") else f"{own} {word}"
