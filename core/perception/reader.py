"""What a prompt asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from ..body.rotations import Array
from ..intent.facts.sets import combined, in_region, mirrored
from ..intent.facts.slots import Region
from ..intent.facts.table import BY_NAME, Facts, facts_named
from ..runtime import Runtime
from ..runtime.header import mismatched
from . import clauses
from .answers import CONTESTED_BAR, DETAIL_BAR, Answer, Decoder, likely
from .words import load_words

_SURE = 0.6
"""The probability from which a named pose needs no help from faint details."""
_FAINT_MENTION = -3
"""The log-odds from which the words might have been a named pose."""
_SHORT = 31
"""Up to this many tokens, padding costs less than another call of the network."""
_ATTENDED = 2**18
"""The most pairs of tokens in one call."""
_GRIPS = facts_named("fingers.L=grip", "fingers.R=grip")


@dataclass(frozen=True, eq=False)
class Reading:
    facts: Facts
    names: tuple[str, ...]
    """The named poses that the prompt comes nearest to."""
    details: Facts
    """The facts that it spells out beyond those."""
    confidence: float
    """The probability of the first named pose; 1 when there is none."""
    either_side: bool
    """Whether the mirror image answers the prompt just as well."""
    mean_embedding: Array
    unheeded: dict[str, Facts]
    """Clauses that the facts leave out, and what each asks for when it is read alone."""

    def mirrored(self) -> "Reading":
        return replace(self, facts=mirrored(self.facts), details=mirrored(self.details))


class Reader:
    """Its network names the facts that it reads, so one that was trained on fewer goes on working."""

    def __init__(self, runtime: Runtime) -> None:
        self._network = runtime.network("reader")
        self._words = load_words()
        names = self._network.notes.get("facts")
        if not names or not set(names) <= BY_NAME.keys():
            raise mismatched(self._network.path)
        self._decoder = Decoder(facts_named(*names))

    def read(self, prompts: Sequence[str]) -> list[Reading]:
        """Each prompt is read whole, which binds sides and idioms, and clause by clause, which misses less."""
        texts = [self._words.respelled(prompt, self._network.notes["lexicon"]) for prompt in prompts]
        tokens = {span: self._words.tokens(span) for text in texts for span in (text, *clauses.split(text))}
        answers: dict[str, Answer] = {}
        for spans in _of_like_length(tokens):
            outputs = self._network(**self._words.packed([tokens[span] for span in spans]))
            answers |= zip(spans, self._decoder.answers(*outputs), strict=True)
        return [self._reading(text, answers) for text in texts]

    def _reading(self, text: str, answers: dict[str, Answer]) -> Reading:
        whole = answers[text]
        parts = clauses.split(text)
        literal = {part: answers[part].details() for part in parts if answers[part].present[0] < 0}
        all_literal = len(literal) == len(parts) > 1 and all(literal.values())
        mentions = [] if all_literal else whole.mentions()

        is_sure = bool(mentions) and whole.confidence[0] > _SURE
        is_contested = whole.present[0] > _FAINT_MENTION and not is_sure
        details = likely(whole.spelled, CONTESTED_BAR if is_contested else DETAIL_BAR)
        # "Hands over the face" spells its facts out, though it also resembles a named pose.
        plain_parts = [part for part in parts if part in literal or clauses.is_about_arms(part)]
        plain = {part: likely(answers[part].spelled) for part in plain_parts}
        details = clauses.restore_details(details, plain | literal, bool(mentions))

        layers = [clauses.with_free_hand(whole.facts_of(mention), details) for mention in mentions]
        if layers:
            layers[-1] = clauses.with_hands_asked(layers[-1], text)
        facts = combined(*layers, details)
        return Reading(
            facts=facts,
            names=tuple(dict.fromkeys(self._network.notes["names"][whole.names[m]] for m in mentions)),
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            confidence=whole.confidence[0] if mentions else 1.0,
            either_side=not clauses.names_a_side(text) and _has_a_leading_leg(facts),
            mean_embedding=self._words.mean_embedding(text),
            unheeded=clauses.unheeded(facts, plain),
        )


def _of_like_length(tokens: dict[str, list[int]]) -> Iterator[list[str]]:
    """Groups of texts to read at once. Attention pads each to the longest, and its memory grows with that squared."""
    ordered = sorted(tokens, key=lambda text: len(tokens[text]))
    for bits, texts in groupby(ordered, lambda text: max(len(tokens[text]), _SHORT).bit_length()):
        longest = 2**bits
        while group := list(islice(texts, max(_ATTENDED // longest**2, 1))):
            yield group


def _has_a_leading_leg(facts: Facts) -> bool:
    """And no tool in hand, which would make the mirror image left-handed."""
    of_legs = in_region(facts, Region.LEGS)
    return set(of_legs) != set(mirrored(of_legs)) and not any(grip in facts for grip in _GRIPS)
