"""The phrase book's templates as sentences, with the variety and the noise of real typing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from .book import CHOICE, PLACEHOLDER

_SIDED = re.compile(r"\{(?!his\}|s\})")
_ONE_SIDE_ONLY = re.compile(r"\{(left|right|other [^}]*)\}")
_SIDE_WORD = re.compile(r"\{(left|right)\}")
_POSSESSIVES = ("", "", "", "", "his ", "her ", "their ", "the ", "your ", "his ", "her ", "my ", "its ")
_PLURALS = {"foot": "feet", "toes": "toes", "fingers": "fingers", "calf": "calves"}
# Forms, with the commoner ones repeated. `@` is the clause.
_LINKS = ", |" * 9 + " and | and | and | with | with | while |, and |, with |. |; | - | | | / | + | & | as "
_DENIALS = "not @|not @|but not @|no longer @|instead of @|without @|rather than @|no @|don't @|do not @"
_LEADS = {
    "hand": "@ with {hand}|@ with {hand}|@ with {hand}|@ with {arm}|@ using {hand}|@, {hand}|@ - {right} hand|"
    "{right}-handed @|{right} handed @|{hand} @|{hand} @|{arm} @|@, {right}-handed|@ in {hand}|"
    "@ with {his} {right}|{right} @|with {hand}, @",
    "foot": "@ with {leg}|@ with {leg}|@ with {foot}|@ with {foot}|@ using {leg}|@, {leg}|{right}-footed @|"
    "{leg} @|{foot} @|@ with {his} {right}|{right} @",
}


@dataclass(frozen=True)
class Phrasing:
    random: Random
    side: str = "R"
    """L, R or B for both. Words that name no side mean the right."""
    follows: bool = False
    """The clause before was about the opposite limb, so this one may be "the other"."""
    bare: bool = False
    """The clause before was about this limb, so its side goes without saying."""
    explicit: bool = False

    def render(self, wording: str) -> str:
        """Fill in the placeholders of a template whose choices are made."""
        his = self.random.choice(_POSSESSIVES)
        said = set[str]()
        # Beside another word for a side, "one hand" would not say which.
        phrasing = replace(self, explicit=bool(_SIDE_WORD.search(wording)))
        return " ".join(PLACEHOLDER.sub(lambda match: phrasing._fill(match[1], his, said), wording).split())

    def _fill(self, word: str, his: str, said: set[str]) -> str:
        own, opposite = ("left", "right") if self.side == "L" else ("right", "left")
        fixed = {"his": his, "s": "s" * (self.side == "B"), "right": own, "left": opposite}
        if word in fixed:
            return fixed[word]
        if word.startswith("other "):
            part = word.removeprefix("other ")
            which = self.random.choice([opposite, opposite, "other", "other", "opposite"]) if said else opposite
            return f"{his}{which} {part}"
        chance = self.random.random()
        repeated = bool(said)
        said.add(word)
        if self.side == "B":
            plural = _PLURALS.get(word, f"{word}s")
            return f"both {his * (chance < 0.1)}{plural}" if chance < 0.4 and not self.bare else his + plural
        if self.explicit and not repeated:
            return f"{his}{own} {word}"
        if self.bare or (repeated and chance < 0.7):
            return his + word
        if self.follows and chance < 0.55:
            return self.random.choice(
                [f"the other {word}", f"{his}other {word}", "the other", f"{his}free {word}", his + own]
            )
        if self.side == "R" and not self.follows and chance < 0.4:
            return self.random.choice(
                [f"one {word}", f"one {word}", f"{'an' if word[0] in 'aeiou' else 'a'} {word}", his + word]
            )
        return f"{own[0].upper()} {word}" if chance > 0.96 else f"{his}{own} {word}"


def chosen(template: str, random: Random) -> str:
    """The template with one option taken from each `(a|b)` choice."""
    count = 1
    while count:
        template, count = CHOICE.subn(lambda choice: random.choice(choice[1].split("|")), template)
    return template


def is_sided(wording: str) -> bool:
    return bool(_SIDED.search(wording))


def can_pair(wording: str) -> bool:
    return is_sided(wording) and not _ONE_SIDE_ONLY.search(wording)


def with_lead(template: str, lead: str, random: Random) -> str:
    """The template, saying which hand or foot acts."""
    return random.choice(_LEADS[lead].split("|")).replace("@", template)


def negated(clause: str, random: Random) -> str:
    return random.choice(_DENIALS.split("|")).replace("@", clause)


def joined(clauses: list[str], random: Random) -> str:
    return "".join(clause + random.choice(_LINKS.split("|")) for clause in clauses[:-1]) + clauses[-1]


def decorated(text: str, filler: Mapping[str, list[str]], random: Random) -> str:
    """With characters, scenes, notes and slips around it, none of which change the pose."""

    def sometimes(chance: float, kind: str, *forms: str) -> str:
        return random.choice(forms).format(text, random.choice(filler[kind])) if random.random() < chance else text

    text = sometimes(0.05, "manners", "{0} {1}", "{1} {0}")
    text = sometimes(
        0.3, "characters", "{1} {0}", "{1} {0}", "{1} {0}", "{1} is {0}", "{1}, {0}", "{1}: {0}", "{1} with {0}"
    )
    text = sometimes(0.22, "scenes", "{0} {1}", "{0} {1}", "{0}, {1}", "{1}, {0}")
    text = sometimes(0.07, "notes", "{0}, {1}", "{1}: {0}", "{1} - {0}", "{0} ({1})", "{1} {0}")
    text += random.choice([""] * 24 + [".", ".", "!", " pose"])
    if random.random() < 0.04 and len(text) > 12:
        slip = random.randrange(len(text) - 1)
        text = text[:slip] + text[slip + 1] + random.choice([text[slip], ""]) + text[slip + 2 :]
    return text
