"""A prompt's facts, from the answers for the whole and for each clause."""

from collections.abc import Sequence

from ...errors import PosewrightError
from ...intent.facts.sets import combined
from ...intent.facts.table import facts_named
from ...runtime import Network
from .. import sides
from ..exact import Exact
from ..reading import Reading
from ..words import load_words, of_like_length
from . import clauses
from .answers import CONTESTED_BAR, DETAIL_BAR, Answer, Decoder, likely

_SURE = 0.6
"""The probability from which a named pose needs no help from faint details."""
_UNSURE = 0.2
"""A named pose that is less likely than this is reported as a guess."""
_FAINT_MENTION = -3
"""The log-odds from which the words might have been a named pose."""


class FirstReader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._notes = network.notes
        self._words = load_words()
        self._decoder = Decoder(facts_named(*self._notes["facts"]))

    def read(self, prompts: Sequence[str]) -> list[Reading]:
        """Each prompt is read whole, which binds sides and idioms, and clause by clause, which misses less."""
        if any(Exact.of(prompt).text != prompt for prompt in prompts):
            raise PosewrightError(f"{self._network.path} is from release 0.1.0, and cannot take exact terms.")
        texts = [self._words.respelled(prompt, self._notes["lexicon"]) for prompt in prompts]
        tokens = {span: self._words.tokens(span) for text in texts for span in (text, *clauses.split(text))}
        answers: dict[str, Answer] = {}
        for spans in of_like_length(tokens):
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

        layers = [sides.with_free_hand(whole.facts_of(mention), details) for mention in mentions]
        if layers:
            layers[-1] = sides.with_hands_asked(layers[-1], text)
        facts = combined(*layers, details)
        names = tuple(dict.fromkeys(self._notes["names"][whole.names[m]] for m in mentions))
        is_guess = bool(mentions) and whole.confidence[0] < _UNSURE
        return Reading(
            facts=facts,
            names=names,
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            cautions=(f'The prompt was unfamiliar; the nearest known pose is "{names[0]}".',) if is_guess else (),
            either_side=not sides.names_a_side(text) and sides.has_a_leading_leg(facts),
            mean_embedding=self._words.mean_embedding(text),
            unheeded=clauses.unheeded(facts, plain),
        )
