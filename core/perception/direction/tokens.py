"""Text as tagged tokens, by the phrases of `vocabulary.toml`."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ...notes import SIDED_PARTS, Action, Unit

Speller = Callable[[str], str]
"""Mends a slip in a word."""

_WORD = re.compile(
    r"\d*\.\d+|\d+,\d{1,2}(?!\d)|3/4|\d+|[^\W\d_]+(?:['\u2019][a-z]+)?|(?<= )-(?= )|[.;!?:,&+/°\"]", re.I
)
_TERM = re.compile(r"(?<!\S)[^\s=]*=\S*")
_DIGITS = r"\d \d(?= f)|\d*[.,]?\d+"
_ALSO_THINGS = ("sink", "plant", "mirror", "step", "steps", "stand", "point", "switch", "lift", "set", "lock")
_OF_LIMBS = ("move", "raise", "lower", "bend", "straighten", "extend")
_SIDES = {"left": "L", "right": "R"}
_COMMONEST = ("your", "right", "left", "the", "and", "bring", "move", "hand", "foot", "down", "height", "straight")
"""Where a slip could be of several words, it is of the first of these."""


@dataclass(frozen=True)
class Measure:
    amount: float
    unit: Unit

    def suits(self, action: Action) -> bool:
        """A length says nothing of a turn or a bend."""
        return self.unit is Unit.DEGREES or action in (Action.MOVE, Action.NEAR)


@dataclass(frozen=True)
class Token:
    """The several tokens of one phrase share its span."""

    kind: str
    value: str
    start: int
    end: int
    """In the text as it was typed."""
    words: str = ""
    """With slips mended, in lower case."""
    measure: Measure | None = None
    after: str = ""
    """The word before it."""


def tokens_of(text: str, speller: Speller = str) -> list[Token]:
    """Without the filler."""
    words = list(_WORD.finditer(text))
    spelled = [speller(word[0].lower().replace("\u2019", "'")) for word in words]
    line = " ".join(spelled)
    tokens: list[Token] = []
    index = position = 0
    while index < len(words):
        phrase, tags, measure = max(_matches(line, position), key=lambda match: len(match[0]))
        count = phrase.count(" ") + 1
        start, end = words[index].start(), words[index + count - 1].end()
        for tag in tags.split():
            kind, _, value = tag.partition(":")
            tokens.append(Token(kind, value, start, end, phrase, measure, spelled[index - 1] if index else ""))
        index += count
        position += len(phrase) + 1
    return [token for token in _in_context(tokens) if token.kind != "filler"]


def has_tag(text: str, *tags: str) -> bool:
    """A quick test of whether some token might have one of these tags. Long lists are mostly spared the grammar."""
    return bool(_any_of(tags).search(" ".join(_WORD.findall(text)).lower()))


def terms_in(text: str) -> list[str]:
    """Such as `hand.R=on_hip`, which are the reader's."""
    return _TERM.findall(text)


def without_terms(text: str) -> str:
    """With a full stop in place of each, and every other word where it was."""
    return _TERM.sub(lambda term: ".".ljust(len(term[0])), text)


@cache
def _any_of(tags: tuple[str, ...]) -> re.Pattern[str]:
    tables = _vocabulary()
    patterns = [pattern for key, pattern in tables["phrases"].items() if {*tags} & {*key.split()}]
    units = [*tables["metres"], *tables["degrees"]] if "number" in tags else []
    return _whole_words(f"(?<![^ ])(?:{'|'.join(patterns + units)})")


@cache
def lexicon() -> dict[str, int]:
    """The words of the vocabulary, with a rank for each."""
    tables = _vocabulary()
    patterns = " ".join([*tables["phrases"].values(), *tables["numbers"], *tables["metres"], *tables["degrees"]])
    words = re.findall(r"[a-z]{3,}", patterns) + re.findall(r"([a-z]{3,})s\?", patterns)
    return dict.fromkeys(words, 0) | {word: len(_COMMONEST) - rank for rank, word in enumerate(_COMMONEST)}


def _matches(line: str, position: int) -> Iterator[tuple[str, str, Measure | None]]:
    """The phrases that start here, each with its tags. The last is the word alone."""
    for pattern, scale, unit in _measures():
        if found := pattern.match(line, position):
            count = _vocabulary()["numbers"].get(found[1]) or float(re.sub("[, ]", ".", found[1]))
            yield (
                found[0],
                "number angle" if re.search("angle|bend", found[0]) else "number",
                Measure(count * scale, unit),
            )
    for pattern, tags in _phrases():
        if found := pattern.match(line, position):
            yield found[0], tags, None
    word = line[position:].partition(" ")[0]
    if word.isdecimal():
        yield word, "count", Measure(float(word), Unit.DEGREES)
    yield word, "unknown", None


def _in_context(tokens: list[Token]) -> Iterator[Token]:
    """Words that depend on their neighbours."""
    nothing = Token("", "", 0, 0)
    padded = [nothing, nothing, *tokens, nothing]
    for leading, token, following in zip(padded, tokens, padded[3:], strict=False):
        is_side = token.kind == "way" and token.words in _SIDES
        before_limb = following.kind == "part" and following.value in (*SIDED_PARTS, "hip", "fingers")
        is_object = token.after == "your" and (leading.kind == "with" or leading.value in _OF_LIMBS)
        is_led_to = leading.words in ("to", "towards", "toward")
        is_object |= token.after == "the" and (leading.kind in ("keep", "with") or leading.value == "also")
        if is_side and (before_limb or is_object):
            yield replace(token, kind="side", value=_SIDES[token.value])  # "left hand", "raise your left"
        elif token.kind == "way" and token.after == "the" and following.kind == "unknown" and not is_led_to:
            yield replace(token, kind="unknown")  # "face the left wall"
        elif token.after == "the" and (token.words in _ALSO_THINGS or token.words.endswith("ing")):
            yield replace(token, kind="unknown")  # "the sink"
        elif not (token.words == "in" and following.kind in ("unknown", "number")):  # "in contact"
            yield token


@cache
def _vocabulary() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


@cache
def _phrases() -> list[tuple[re.Pattern[str], str]]:
    """An expression takes its first choice that fits, so those of most words are put first."""
    entries = _vocabulary()["phrases"].items()
    return [(_whole_words("|".join(_longest_first(pattern))), tags) for tags, pattern in entries]


def _longest_first(pattern: str) -> list[str]:
    choices, depth = [""], 0
    for character in pattern:
        depth += (character == "(") - (character == ")")
        if character == "|" and not depth:
            choices.append("")
        else:
            choices[-1] += character
    return sorted(choices, key=lambda choice: -choice.count(" "))


@cache
def _measures() -> list[tuple[re.Pattern[str], float, Unit]]:
    tables = _vocabulary()
    number = "|".join([_DIGITS, *tables["numbers"]])
    return [
        (_whole_words(f"({number}) (?:more )?(?:{name})"), scale, unit)
        for unit in (Unit.METRES, Unit.DEGREES)
        for name, scale in tables[unit].items()
    ]


def _whole_words(pattern: str) -> re.Pattern[str]:
    bounded = re.sub(r"\(\?<([=!])(?=[a-z])", r"(?<\1\\b", pattern)  # "further" does not end in the word "her"
    return re.compile(f"(?:{bounded})(?![^ ])")
