"""Tokens as clauses. People leave out punctuation, so a clause also ends where a new verb or subject begins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...notes import LARGEST, Unit
from .tokens import Measure, Token

_DETERMINERS = ("side", "pair", "other", "which")
_JOINS = ("and", "comma", "while", "with")
_FLAGS = (
    "comparative",
    "more",
    "less",
    "push",
    "reverse",
    "not",
    "posture",
    "shape",
    "named",
    "camera",
    "angle",
    "whole",
    "of_arm",
    "of_leg",
    "of_legs",
)
_DEFAULT_TARGETS = {"forward": "you", "back": "you"}
_MEASURED = ("forward", "back", "up", "down", "left", "right", "from")
"""The relations that a length may come before."""
_RUGS = ("rug", "carpet", "mat")
"""These are the floor, whatever their colour."""
_NEED_MORE = ("", "move", "turn", "twist", "lean", "point", "face")
"""The verbs that say nothing without a way."""
_WITHOUT_OBJECT = ("facing", "faces", "rise", "rises", "go", "goes", "come", "comes", "moves", "drops")
_ACTS = ("move", "raise", "lower")
_SHARED_VERBS = ("turn", "twist", "point")
"""In "turn the head left and the hips right" the verb serves twice."""


@dataclass(frozen=True)
class Thing:
    name: str
    """Empty for "it", or for "the left" where the part goes without saying."""
    side: str = ""
    """L, R, `pair`, `other`, `front`, `rear`, `active`, or empty."""


@dataclass(frozen=True)
class Target:
    relation: str
    thing: Thing | None
    """None for something that the vocabulary lacks, such as furniture."""
    start: int
    end: int
    measure: Measure | None = None
    is_slight: bool = False
    is_height: bool = False


@dataclass
class Clause:
    subjects: list[Thing] = field(default_factory=list)
    verb: str = ""
    ways: list[str] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    size: str = ""
    measure: Measure | None = None
    flags: set[str] = field(default_factory=set)
    """Some of `_FLAGS`; `keep`, `simile` and `unknown`; `to` before a number; `first` or after a `comma`."""
    tokens: list[Token] = field(default_factory=list)

    @property
    def says_where(self) -> bool:
        return bool(self.ways or self.states or self.targets)

    @property
    def is_of_width(self) -> bool:
        return self.goes("wider", "closer") or "together" in self.states or self.verb == "spread"

    @property
    def points_at_the_unseen(self) -> bool:
        return any(target.thing is None for target in self.targets)

    @property
    def is_past_the_limit(self) -> bool:
        measures = (self.measure, *(target.measure for target in self.targets))
        return any(measure and measure.amount > LARGEST[measure.unit] for measure in measures)

    def has(self, *flags: str) -> bool:
        """Whether it has any of these."""
        return not self.flags.isdisjoint(flags)

    def goes(self, *ways: str) -> bool:
        """Whether it names any of these."""
        return any(way in self.ways for way in ways)

    @property
    def span(self) -> tuple[int, int]:
        return min(token.start for token in self.tokens), max(token.end for token in self.tokens)


def clauses_of(tokens: Sequence[Token]) -> list[Clause]:
    return _Parser(tokens).parse()


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._next = 0
        self._clauses = [Clause(flags={"first"})]
        self._join = ""
        """The joining word since the last content, if any."""
        self._waiting: list[Token] = []
        """Amounts and such after that word. They go to whichever clause the next content belongs to."""
        self._open_list = False
        """Whether the last content was a subject, so that another may join it."""

    def parse(self) -> list[Clause]:
        while self._next < len(self._tokens):
            first = self._next
            is_content = self._take()
            if is_content:
                self._settle()
                self._clause.tokens += self._tokens[first : self._next]
        self._end_sentence()
        return [clause for clause in self._clauses if clause.tokens]

    @property
    def _clause(self) -> Clause:
        return self._clauses[-1]

    def _peek(self, ahead: int = 0) -> Token:
        index = self._next + ahead
        return self._tokens[index] if 0 <= index < len(self._tokens) else Token("stop", "", 0, 0)

    def _skip(self, *kinds: str) -> list[Token]:
        skipped = []
        while self._next < len(self._tokens) and self._peek().kind in kinds:
            skipped.append(self._peek())
            self._next += 1
        return skipped

    def _take(self) -> bool:
        """Read one token or phrase. Says whether it was content."""
        token = self._peek()
        if token.kind in (*_DETERMINERS, "part", "pronoun"):
            return self._noun_phrase()
        was_open, self._open_list = self._open_list, False
        self._next += 1
        match token.kind:
            case "stop":
                self._end_sentence()
            case kind if kind in _JOINS:
                self._join = "while" if self._join == "while" else kind
                self._open_list = was_open
            case "verb":
                self._verb(token)
                return True
            case "keep" | "simile" | "not" | "posture":
                self._opening(token)
                return True
            case "way" | "state":
                self._where(token)
                return True
            case "relation":
                return self._relation(token)
            case "unknown":
                if self._join and self._peek().kind != "verb":
                    self._begin()
                self._unknown(token)
                return True
            case "shape":
                if self._join or (self._clause.says_where and self._peek().kind in (*_DETERMINERS, "part")):
                    self._begin()
                self._clause.flags.add("shape")
                return True
            case "height":
                self._clause.states.append("level")
                return True
            case _:
                self._waiting.append(token)
                if not self._join:
                    self._settle()
        return False

    def _begin(self) -> None:
        if self._clause.tokens:
            self._clauses.append(Clause(flags={"comma"} if self._join == "comma" else set()))

    def _end_sentence(self) -> None:
        if self._waiting and self._join == "comma" and not self._clause.says_where and not self._clause.subjects:
            self._begin()
        self._settle()
        self._begin()
        self._clause.flags.add("first")

    def _settle(self) -> None:
        """Give the waiting tokens to the present clause."""
        clause = self._clause
        for token in self._waiting:
            if token.kind == "size":
                clause.size = clause.size or token.value
            elif token.kind == "number" or (token.kind == "count" and clause.verb in ("turn", "twist", "lean")):
                clause.measure = token.measure
            elif token.kind in _FLAGS:
                clause.flags.add(token.kind)
        clause.tokens += [token for token in self._waiting if token.kind not in ("is", "of", "just")]
        self._waiting = []
        self._join = ""

    def _unknown(self, token: Token) -> None:
        """After "face" or "point" it is something in the scene."""
        if self._peek(-2).kind == "verb" and self._clause.verb in ("face", "point") and token.after == "the":
            self._skip("unknown", "of")
            self._skip_whereabouts()
            self._clause.targets.append(Target("to", None, token.start, self._peek(-1).end))
        else:
            self._clause.flags.add("unknown")

    def _opening(self, token: Token) -> None:
        """A word that says how to take what follows."""
        clause = self._clause
        has_object = self._peek().kind in (*_DETERMINERS, "part", "pronoun")
        said_something = clause.says_where or clause.verb not in ("", "move") or clause.has("simile", "shape")
        if token.kind == "simile" or self._join or said_something or (clause.subjects and has_object):
            self._begin()
        self._clause.flags.add(token.kind)
        if token.kind == "simile":
            self._skip_simile()

    def _skip_simile(self) -> None:
        """It runs to a joining word, or to a verb with a part of the body as its object."""
        first = self._next
        while self._peek().kind not in ("stop", "and", "comma", "while") and not self._command_starts(first):
            self._next += 1

    def _command_starts(self, first: int) -> bool:
        if self._next == first:
            return False
        if self._peek().kind in ("side", "part") and self._peek(-1).kind != "side":
            return self._peek(2 if self._peek().kind == "side" else 1).kind == "is"
        following = self._peek(2 if self._peek(1).kind == "way" else 1)
        if self._peek().kind == "verb" and self._peek().value == "stand":
            return True
        return self._peek().kind in ("verb", "keep") and following.kind in (*_DETERMINERS, "part")

    def _verb(self, token: Token) -> None:
        clause = self._clause
        has_object = self._peek(1 if self._peek().start == token.start else 0).kind in (*_DETERMINERS, "part")
        has_object &= token.words not in _WITHOUT_OBJECT
        is_modifier = token.value in ("also", "match", "swap") and not self._join
        is_busy = clause.says_where or clause.verb not in ("", "move") or clause.has("simile", "shape")
        is_new = is_busy or (clause.subjects and has_object) or (self._join and not self._names_only())
        if is_new and not (is_modifier and not clause.says_where):
            self._begin()
        if token.value != "move" or not self._clause.verb:
            self._clause.verb = token.value

    def _names_only(self) -> bool:
        """As in "take the left arm and bring it in", or "left arm, raise"."""
        clause = self._clause
        return bool(clause.subjects) and not clause.has("keep", "unknown")

    def _where(self, token: Token) -> None:
        clause = self._clause
        has_own_amount = clause.measure or any(each.kind in ("number", "less") for each in self._waiting)
        is_aside = self._join and (token.value == "same" or (clause.ways and has_own_amount))
        if is_aside or clause.has("simile") or (self._join == "comma" and clause.has("unknown", "posture")):
            self._begin()
        (self._clause.ways if token.kind == "way" else self._clause.states).append(token.value)

    def _thing(self) -> Thing | None:
        """The noun phrase that starts here, if one does."""
        if self._skip("pronoun"):
            return Thing("")
        first = self._next
        marks = self._skip(*_DETERMINERS, "of")
        name = ""
        if self._peek().kind == "part":
            name = self._peek().value
            self._next += 1
            marks += self._skip("pair") if self._peek().start == self._peek(-1).start else []
        sides = {mark.kind: mark.value or mark.kind for mark in marks}
        side = next((sides[kind] for kind in ("side", "other", "which", "pair") if kind in sides), "")
        if not name and not side:
            self._next = first
            return None
        if name and self._peek().kind == "of" and self._peek(1).kind in ("side", "pair"):
            self._next += 1  # "the heel of your left foot"
            owner = self._thing()
            side = owner.side if owner else side
        return Thing(name, side)

    def _noun_phrase(self) -> bool:
        start = self._peek().start
        thing = self._thing()
        assert thing is not None
        if thing.name and self._skip("height"):
            return self._height_or_subject(thing, start)
        clause = self._clause
        is_faced = clause.verb == "face" and clause.subjects and not clause.says_where and not self._open_list
        if thing.name in ("floor", "you", "crown") or (is_faced and not self._join):
            clause.targets.append(Target("to", thing, start, self._peek(-1).end))
            return True
        if self._continues_a_target(thing):
            clause.targets.append(replace(clause.targets[-1], thing=thing, start=start, end=self._peek(-1).end))
            return True
        if clause.verb == "match" and (clause.subjects or not clause.targets):
            clause.targets.append(Target("like", thing, start, self._peek(-1).end))
            return True
        if not self._belongs(thing):
            shares = self._join in ("and", "comma") and self._peek().kind != "is"
            self._begin()
            if shares and self._clause is not clause:
                self._clause.verb = clause.verb if clause.verb in _SHARED_VERBS else ""
                self._clause.flags |= (
                    {"keep"} if clause.tokens[0].kind == "keep" and self._peek().value not in _ACTS else set()
                )
        self._clause.subjects.append(thing)
        self._open_list = True
        return True

    def _continues_a_target(self, thing: Thing) -> bool:
        """As the hand does in "weight on the left foot and right hand"."""
        clause = self._clause
        bears_weight = clause.subjects[-1:] == [Thing("weight")] and clause.targets and self._join == "and"
        return bool(bears_weight and thing.side) and self._peek().kind not in ("is", "way", "state", "size", "verb")

    def _height_or_subject(self, thing: Thing, start: int) -> bool:
        """ "Shoulder height" is a target, but in "hips level" and "foot level with" the part is a subject."""
        if self._clause.subjects or (self._clause.verb and thing.side != "pair" and thing.name not in ("head", "hips")):
            self._clause.targets.append(Target("level", thing, start, self._peek(-1).end, is_height=True))
        else:
            self._clause.subjects.append(thing)
            self._clause.states.append("level")
        return True

    def _belongs(self, thing: Thing) -> bool:
        """Whether a subject is the present clause's."""
        clause = self._clause
        has_own_verb = self._peek().kind in ("is", "keep")
        if clause.has("simile"):
            return False
        if clause.subjects:
            if not self._open_list or self._join in ("while", "with"):
                return False
            if self._join == "comma":
                return clause.verb in _NEED_MORE and not clause.says_where and not clause.has("keep")
            return not (clause.verb and has_own_verb)
        if self._join == "with":
            return clause.verb in ("step", "move", "raise", "point", "also", "") and not clause.has("posture")
        if self._join and (clause.verb or clause.says_where or clause.has("unknown", "posture")):
            return False
        if clause.verb in ("look", "face", "squat", "stand"):
            return not clause.says_where and thing.name in ("palm", "head", "body", "foot")
        if clause.verb in ("lean", "turn", "twist") and clause.goes("left", "right") and thing.side:
            return False
        return not (clause.says_where and self._peek().kind == "is" and clause.verb == "") and not clause.targets

    def _relation(self, token: Token) -> bool:
        if self._clause.has("simile"):
            self._begin()
        relation = token.value
        before = self._peek(-2)
        if relation in ("to", "towards", "on"):
            if self._peek().kind == "number":
                self._clause.flags.add("to")
            if self._peek().kind in ("way", "relation", "verb", "number", "count", "size", "just", "state"):
                return True
        target = self._target(relation, token)
        if target is None or relation == "than":
            return True
        if relation in _MEASURED and before.measure and before.measure.unit is Unit.METRES:
            target = replace(target, measure=before.measure)
            self._settle()
            self._clause.measure = None
        is_slight = before.kind == "just" or (before.kind == "size" and before.value in ("tiny", "little"))
        self._clause.targets.append(replace(target, is_slight=is_slight))
        return True

    def _target(self, relation: str, token: Token) -> Target | None:
        first = self._next
        thing = None if self._starts_a_clause(token) else self._thing()
        if not thing and self._peek().kind == "way" and self._peek().value in ("left", "right"):
            thing = Thing("", self._peek().value[0].upper())  # "in front of the left"
            self._next += 1
        if thing and self._peek().kind == "is" and relation in ("to", "on") and self._clause.says_where:
            self._next = first  # "to your elbow is at", for "so your elbow"
            return None
        if thing and not thing.name and thing.side == "pair" and relation in ("to", "forward"):
            return Target(relation, Thing("you"), token.start, token.end) if relation == "forward" else None
        if thing:
            is_height = bool(self._skip("height"))
            relation = "level" if is_height and relation not in ("up", "down") else relation
            return Target(relation, thing, token.start, self._peek(-1).end, is_height=is_height)
        if self._skip("unknown", "posture"):
            self._skip("unknown", "of")
            if self._peek().words in _RUGS:
                return Target(relation, self._thing(), token.start, self._peek(-1).end)
            self._skip_whereabouts()
            return Target(relation, None, token.start, self._peek(-1).end)
        if relation in _DEFAULT_TARGETS:
            return Target(relation, Thing(_DEFAULT_TARGETS[relation]), token.start, token.end)
        return None

    def _skip_whereabouts(self) -> None:
        """Those of a thing: "the box on the floor", "the lamp behind you"."""
        while self._peek().kind == "relation" and self._peek().value in ("on", "back", "forward", "beside", "from"):
            if self._peek(1).kind != "unknown" and self._peek(1).value not in ("floor", "you", "left", "right"):
                return
            self._next += 2
            self._skip("unknown")

    def _starts_a_clause(self, relation: Token) -> bool:
        """As the foot does in "hands in front your left foot should"."""
        return relation.words.endswith(("front", " you")) and self._peek().kind in (*_DETERMINERS, "part")
