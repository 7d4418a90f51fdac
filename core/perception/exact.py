"""Terms in a prompt that are taken to the letter: `hand.R=on_hip`, `pose=wave`, `-pose=wave` and `pose!=wave`."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum

from ..errors import PosewrightError
from ..intent.facts.shorthand import WHOLE_LIMBS, parse_facts
from ..intent.facts.slots import SLOTS
from ..intent.facts.table import FACTS, Facts

POSE = "pose"
_TERM = re.compile(r"(?<![\w.])(-?)([a-z_]+)(?:\.([a-z]))?(!?=)([\w'\u2019-]+)(?:\.([lr])\b)?", re.IGNORECASE)
_PARTS = {POSE, *WHOLE_LIMBS, *(slot.part for slot in SLOTS.values())}


class Wish(Enum):
    """Its value spells a term, from the subject and the value."""

    TAKE = "{}={}"
    DROP = "-{}={}"
    AVOID = "{}!={}"
    """The next likeliest takes its place."""

    def of_pose(self, name: str) -> str:
        return self.value.format(POSE, key(name))

    def of_facts(self, facts: Facts) -> str:
        return " ".join(self.value.format(*fact.name.split("=")) for fact in facts)


@dataclass(frozen=True)
class Term:
    words: str
    wish: Wish
    facts: Facts = ()
    pose: str = ""
    """The `key` of a named pose."""
    left_handed: bool = False


@dataclass(frozen=True)
class Exact:
    text: str
    """The prompt without its terms."""
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, prompt: str) -> "Exact":
        terms = []

        def take(match: re.Match[str]) -> str:
            if match[2].lower() not in _PARTS and not match[3]:  # such as "take=2"
                return match[0]
            terms.append(_term(match))
            return ""

        rest = _TERM.sub(take, prompt)
        return cls(" ".join(rest.split()).strip(" ,;") if terms else prompt, tuple(terms))

    def facts(self, wish: Wish) -> Facts:
        return tuple(fact for term in self.terms if term.wish is wish for fact in term.facts)

    def poses(self, wish: Wish) -> list[str]:
        return [term.pose for term in self.terms if term.wish is wish and term.pose]


def key(name: str) -> str:
    """A pose's name as one word."""
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[a-z0-9]+", plain.replace("'", "")))


def _term(match: re.Match[str]) -> Term:
    minus, part, side, sign, value, towards = (group.lower() for group in match.groups(""))
    wish = Wish.AVOID if sign == "!=" else Wish.DROP if minus else Wish.TAKE
    if part == POSE:
        return Term(match[0], wish, pose=key(value), left_handed="l" in (side, towards))
    subject, value = (f"{word}.{end.upper()}" if end else word for word, end in ((part, side), (value, towards)))
    try:
        return Term(match[0], wish, parse_facts(f"{subject}={value}"))
    except PosewrightError:
        raise PosewrightError(f"{match[0]!r} is not a pose fact. {_hint(part)}") from None


def _hint(part: str) -> str:
    if part not in _PARTS:
        return f"Facts are about: {', '.join(sorted(_PARTS))}."
    facts = [fact for fact in FACTS if fact.slot.part == WHOLE_LIMBS.get(part, [part])[0]]
    values = ", ".join(dict.fromkeys(fact.name.partition("=")[2] for fact in facts))
    subjects = f"{part}.L, {part}.R and {part}.B take" if facts[0].slot.side else f"{part} takes"
    return f"{subjects} one of: {values}."
