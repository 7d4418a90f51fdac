"""An `Intent`, and the solver's terms for a batch of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array
from ..contacts.balance import mass_of
from ..contacts.collisions import Collisions, Touches
from ..contacts.floor import SITES, Floor, lowest_points
from ..contacts.surface import Surface
from ..contacts.volume import PAIR_INDEX, PAIRS, Volume
from ..solver.expressions import VERTICAL, frames_of
from ..solver.rules import Rules
from ..solver.solve import Term
from .facts.measuring import rules_of
from .facts.table import Facts
from .goals import Balance, Goal, Relation, Rest, Touch
from .relations import rules_for_relations

_Kind = TypeVar("_Kind", bound=Goal)


@dataclass(frozen=True, eq=False)
class Intent:
    """All that one pose is meant to do."""

    facts: Facts = ()
    """The goals that have names, which prompts are read into and models are trained on."""
    goals: Sequence[Goal] = ()

    def of_kind(self, kind: type[_Kind]) -> list[_Kind]:
        return [goal for each, goals in self._by_type.items() if issubclass(each, kind) for goal in goals]

    @cached_property
    def _by_type(self) -> dict[type, list[Any]]:
        groups = defaultdict(list)
        for goal in self.goals:
            groups[type(goal)].append(goal)
        return groups


@dataclass(frozen=True, eq=False)
class Terms:
    """What the solver is given for a batch of intents: their goals, and what holds for every pose."""

    goals: list[Term]
    floor: Floor
    collisions: Collisions

    @classmethod
    def of(
        cls, intents: Sequence[Intent], volume: Volume, present: Pose | None = None, tolerated: Pose | None = None
    ) -> "Terms":
        """Relative goals count from the batch `present`.

        Parts may be as far in the floor, or in each other, as they are in the batch `tolerated`.
        """
        body = volume.body
        goals: list[Term] = [_relations(intents, body, present)]
        if any(intent.of_kind(Rest) for intent in intents):
            if not isinstance(volume, Surface):
                raise TypeError("Only a surface has sites to rest on.")
            goals.append(_resting(intents, volume))
        if any(intent.of_kind(Balance) for intent in intents):
            goals.append(_balancing(intents, body))
        frames = None if tolerated is None else frames_of(tolerated, body)
        collisions = replace(Collisions.within(volume, frames), touches=_touches(intents, body))
        return cls(goals, Floor.under(volume, frames), collisions)

    @property
    def all(self) -> list[Term]:
        return [*self.goals, self.floor, self.collisions]


def _relations(intents: Sequence[Intent], body: Body, present: Pose | None) -> Rules:
    frames = None if present is None else frames_of(present, body)
    per_pose = []
    for index, intent in enumerate(intents):
        named = [rules_of(fact, body) for fact in intent.facts]
        others = rules_for_relations(intent.of_kind(Relation), body, None if frames is None else frames[index])
        per_pose.append(Rules.join([*named, others]))
    return Rules.stack(per_pose)


def _resting(intents: Sequence[Intent], surface: Surface) -> Term:
    poses, goals = _gathered(intents, Rest)
    sites = np.array([SITES[goal.place] for goal in goals])
    numbers = _numbers(goals, surface.body)

    def term(frames: Array) -> Rules:
        return Rules.of(lowest_points(surface, frames, poses, sites), VERTICAL, *numbers).dealt(poses, len(frames))

    return term


def _balancing(intents: Sequence[Intent], body: Body) -> Term:
    poses, goals = _gathered(intents, Balance)
    standing = np.array([goal.feet for goal in goals])
    _, high, slack, max_pull = _numbers(goals, body)

    def term(frames: Array) -> Rules:
        vectors, outwards, _ = mass_of(body).overhang(frames[poses], standing)
        return Rules.of(vectors, outwards, -np.inf, high, slack, max_pull).dealt(poses, len(frames))

    return term


def _touches(intents: Sequence[Intent], body: Body) -> Touches | None:
    poses, goals = _gathered(intents, Touch)
    if not goals:
        return None
    pairs = [PAIR_INDEX[frozenset((goal.place, goal.target))] for goal in goals]
    tables = np.full((3, len(intents), len(PAIRS)), np.inf)
    tables[:, poses, pairs] = _numbers(goals, body)[1:]
    return Touches(*tables)


def _gathered(intents: Sequence[Intent], kind: type[_Kind]) -> tuple[Array, list[_Kind]]:
    """Every goal of a kind, and the index of the pose that has it."""
    per_pose = [intent.of_kind(kind) for intent in intents]
    poses = np.repeat(np.arange(len(intents)), [len(goals) for goals in per_pose])
    return poses, [goal for goals in per_pose for goal in goals]


def _numbers(goals: Sequence[Goal], body: Body) -> tuple[Array, Array, Array, Array]:
    """The low, high, slack and max_pull of the rules for goals on lengths."""
    low, high, slack = body.size * np.array([(*goal.interval, goal.slack) for goal in goals]).T
    strictness = np.sqrt([goal.weight for goal in goals])
    return low, high, slack / strictness, strictness * [goal.max_pull for goal in goals]
