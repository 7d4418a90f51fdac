"""Reads prompts: the network scores their words, a choice is made, and exact terms have the last word."""

from collections.abc import Sequence
from dataclasses import replace

from ..intent.facts.sets import combined, mirrored, support_in
from ..intent.facts.table import BY_NAME, Facts
from ..runtime import Network, Runtime
from ..runtime.header import mismatched
from . import sides
from .account import Account, account_for
from .cautions import NOT_ENGLISH, cautions_for
from .choosing import Choice, choose
from .exact import Exact, Term, Wish, key
from .first_reader.reader import FirstReader
from .language import is_english
from .pieces import Text
from .reading import Finding, Reading
from .scores import Columns, Scores
from .scoring import score
from .words import load_words


def load_reader(runtime: Runtime) -> "Reader | FirstReader":
    network = runtime.network("reader")
    facts = network.notes.get("facts")
    if not facts or not set(facts) <= BY_NAME.keys():
        raise mismatched(network.path)
    return Reader(network) if "definitions" in network.notes else FirstReader(network)


class Reader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._columns = Columns(network.notes)
        self._lexicon = network.notes["lexicon"]
        self._words = load_words()

    def read(self, prompts: Sequence[str]) -> list[Reading]:
        exact = list(map(Exact.of, prompts))
        texts = [Text(each.text, self._lexicon) for each in exact]
        return list(map(self._reading, exact, texts, score(self._network, texts)))

    def _reading(self, exact: Exact, text: Text, scores: Scores) -> Reading:
        pieces = text.pieces(scores.roles)
        chosen = choose(scores, self._columns, exact) if pieces else Choice([], {}, {})
        choice = self._without_dropped(chosen, exact)
        typed = self._typed(exact)
        typed_facts = tuple(fact for finding in typed if not finding.name for fact in finding.facts)
        details = combined(choice.details, typed_facts)

        layers = [sides.with_free_hand(mention.facts, details) for mention in choice.mentions]
        if layers:
            layers[-1] = sides.with_hands_asked(layers[-1], text.respelled)
        layers += [finding.facts for finding in typed if finding.name]
        layers.sort(key=lambda layer: support_in(layer) is None)
        facts = tuple(fact for fact in combined(*layers, details) if fact not in exact.facts(Wish.DROP))

        account = account_for(choice, facts, pieces, scores, self._columns) if pieces else Account()
        # Who types terms has seen the reading, and has left out words on purpose.
        is_mended = any(term.wish is not Wish.TAKE for term in exact.terms)
        cautions = [] if is_mended or not pieces else list(cautions_for(choice, account))
        names = [mention.name for mention in choice.mentions] + [each.name for each in typed if each.name]
        english = is_english(exact.text, self._lexicon)
        return Reading(
            facts=facts,
            names=tuple(dict.fromkeys(names)),
            details=tuple(fact for fact in details if not any(fact in layer for layer in layers)),
            either_side=not typed and not sides.names_a_side(text.respelled) and sides.has_a_leading_leg(facts),
            mean_embedding=self._words.mean_embedding(text.respelled or " ".join(each.name for each in typed)),
            findings=(*account.findings, *typed),
            cautions=tuple(cautions) if english else (NOT_ENGLISH,),
            unheeded={} if is_mended else account.unheeded,
        )

    def _without_dropped(self, choice: Choice, exact: Exact) -> Choice:
        names = {self._columns.names[self._columns.of_name(name)] for name in exact.poses(Wish.DROP)}
        mentions = [mention for mention in choice.mentions if mention.name not in names]
        details = {fact: chance for fact, chance in choice.details.items() if fact not in exact.facts(Wish.DROP)}
        return replace(choice, mentions=mentions, details=details)

    def _typed(self, exact: Exact) -> list[Finding]:
        """The terms that ask for something, but for those that another drops."""
        found = (self._finding(term) for term in exact.terms if term.wish is Wish.TAKE)
        poses, facts = exact.poses(Wish.DROP), set(exact.facts(Wish.DROP))
        return [each for each in found if (key(each.name) not in poses if each.name else set(each.facts) - facts)]

    def _finding(self, term: Term) -> Finding:
        if term.facts:
            return Finding(term.words, facts=term.facts, drop=Wish.DROP.of_facts(term.facts))
        column = self._columns.of_name(term.pose)
        name = self._columns.names[column]
        facts: Facts = self._columns.definition(column)
        return Finding(term.words, name, mirrored(facts) if term.left_handed else facts, Wish.DROP.of_pose(name))
