"""Reads the labelled sentences in training/text; docs/phrasebook.md describes their format."""

import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ...core import limits
from ...core.errors import PosewrightError
from ...core.formats.files import read_text
from ...core.intent.facts.sets import combined, mirrored, support_in
from ...core.intent.facts.shorthand import parse_facts
from ...core.intent.facts.table import Facts
from ...core.perception.roles import Role
from .book import Entry

FOLDER = Path(__file__).parents[1] / "text"
CAPTIONS = "captions.tsv"
_STRETCH = re.compile(r"\[([^][|]+)\|([^][|]*)\]")
_THING_MARKS = re.compile(r"[{}<>*]")
_SIDE_WORD = re.compile(r"(?<![\\a-z])(left|right)(?![a-z])", re.IGNORECASE)
_SIDE_LETTER = re.compile(r"(?<![a-z'\u2019])[lr][hf]?(?![a-z])", re.IGNORECASE)
_MARKS = {
    **dict.fromkeys(("-other", "-from", "-not"), Role.UNUSED),
    **dict.fromkeys(("-before", "-after"), Role.OTHER_MOMENT),
    "?": Role.UNSAYABLE,
}


@dataclass(frozen=True)
class Stretch:
    """Some words, and what they say of the pose."""

    words: str
    """Empty for a label of the whole sentence."""
    pose: Entry | None = None
    left_handed: bool = False
    details: Facts = ()
    role: Role = Role.UNUSED
    """If it says nothing."""

    @property
    def says_something(self) -> bool:
        return bool(self.pose or self.details)

    @property
    def named_facts(self) -> Facts:
        facts = self.pose.facts if self.pose else ()
        return mirrored(facts) if self.left_handed else facts

    def mirrored(self) -> "Stretch":
        words = _SIDE_WORD.sub(lambda side: "right" if side[0].lower() == "left" else "left", self.words)
        left_handed = bool(self.pose) and not self.left_handed
        return replace(self, words=words, left_handed=left_handed, details=mirrored(self.details))


@dataclass(frozen=True)
class Sentence:
    stretches: tuple[Stretch, ...]

    @property
    def text(self) -> str:
        return "".join(stretch.words for stretch in self.stretches).replace("\\", "")

    @property
    def mentions(self) -> list[Stretch]:
        """The first stretch for each named pose. A whole-body one comes first."""
        firsts = {stretch.pose.name: stretch for stretch in reversed(self.stretches) if stretch.pose}
        named = [stretch for stretch in self.stretches if stretch in firsts.values()]
        return sorted(dict.fromkeys(named), key=lambda stretch: support_in(stretch.named_facts) is None)

    @property
    def details(self) -> Facts:
        """The last that is said of each slot."""
        return tuple({fact.slot: fact for stretch in self.stretches for fact in stretch.details}.values())

    @property
    def facts(self) -> Facts:
        return combined(*(mention.named_facts for mention in self.mentions), self.details)

    @property
    def can_be_mirrored(self) -> bool:
        """Words that name no side mean the right, so only those that do have a mirror image."""
        used = (stretch.words for stretch in self.stretches if stretch.says_something)
        return any(map(_SIDE_WORD.search, used)) and not _SIDE_LETTER.search(self.text)

    def mirrored(self) -> "Sentence":
        return Sentence(tuple(stretch.mirrored() for stretch in self.stretches))

    def is_held_out(self, share: float) -> bool:
        return zlib.crc32(self.text.encode()) < share * 2**32


def load_sentences(folder: Path, poses: Iterable[Entry]) -> dict[str, list[Sentence]]:
    """By file. One that names a pose which is not among `poses` is left out, so that any phrase book will do."""
    by_name = {entry.name: entry for entry in poses}
    return {path.stem: list(_read(path, by_name)) for path in sorted(folder.glob("[!.]*.txt"))}


def load_captions(folder: Path, poses: Iterable[Entry], captions: Iterable[str]) -> list[Sentence]:
    """Those that have a label. The texts are not ours to keep, so the file knows each by its checksum."""
    by_name = {entry.name: entry for entry in poses}
    lines = read_text(folder / CAPTIONS, limits.PROMPT_FILE).splitlines() if (folder / CAPTIONS).exists() else []
    labels = {key: label for key, _, label in (line.partition("\t") for line in lines)}
    texts = {f"{zlib.crc32(text.encode()):08x}": re.sub(r"[][|=]", " ", text) for text in captions}
    parsed = (parse_sentence(f"{texts[key]} => {label}", by_name) for key, label in labels.items() if key in texts)
    return list(filter(None, parsed))


def _read(path: Path, poses: Mapping[str, Entry]) -> Iterator[Sentence]:
    for number, line in enumerate(read_text(path, limits.PROMPT_FILE).splitlines(), 1):
        try:
            if line.strip() and (sentence := parse_sentence(line, poses)):
                yield sentence
        except PosewrightError as error:
            raise PosewrightError(f"{path.name}, line {number}: {error}") from error


def parse_sentence(line: str, poses: Mapping[str, Entry]) -> Sentence | None:
    """None if it names an unknown pose."""
    body, *wholes = line.split(" => ")
    parts = _STRETCH.split(_THING_MARKS.sub("", body))
    if stray := re.search(r"[][|]", "".join(parts[::3])):
        raise PosewrightError(f"a {stray[0]} is no part of a [stretch|label].")
    labelled = [(parts[0], "")]
    for words, label, between in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        labelled += [(words, label), (between, "")]
    labelled += [("", label) for label in wholes]
    stretches = [_stretch(words, label, poses) for words, label in labelled if words or label]
    return Sentence(tuple(filter(None, stretches))) if all(stretches) else None


def _stretch(words: str, label: str, poses: Mapping[str, Entry]) -> Stretch | None:
    if label.strip() in _MARKS:
        return Stretch(words, role=_MARKS[label.strip()])
    name = " ".join(word for word in label.split() if "=" not in word)
    details = parse_facts(" ".join(word for word in label.split() if "=" in word and not _is_tag(word)))
    pose = poses.get(name.removesuffix("@L"))
    return Stretch(words, pose, name.endswith("@L"), details) if pose or not name else None


def _is_tag(word: str) -> bool:
    kind, _, value = word.partition("=")
    return value.rstrip("+-") in _tags().get(kind, "").split()


@cache
def _tags() -> dict[str, str]:
    return tomllib.loads((FOLDER / "tags.toml").read_text("utf-8"))
