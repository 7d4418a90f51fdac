"""How true facts are of a pose."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from ...body.body import CANONICAL, Body
from ...body.pose import Pose
from ...body.rotations import Array
from ...solver.expressions import frames_of
from ...solver.rules import Rules
from ..relations import rules_for_relations
from .table import Fact


@lru_cache(maxsize=4096)
def rules_of(fact: Fact, body: Body = CANONICAL) -> Rules:
    return rules_for_relations(fact.goals, body)


def rules_for(facts: Iterable[Fact], body: Body = CANONICAL) -> Rules:
    return Rules.join([rules_of(fact, body) for fact in facts])


def misses(poses: Pose, facts: Sequence[Fact], body: Body = CANONICAL) -> Array:
    """(..., facts) how far each fact is from true, in slacks: zero is ideal, and it holds up to one."""
    return worst_of_each(rules_for(facts, body).errors(frames_of(poses, body)), facts)


def worst_of_each(errors: Array, facts: Sequence[Fact]) -> Array:
    """(..., facts) from the errors of all their rules."""
    counts = np.array([len(fact.goals) for fact in facts], int)
    firsts = counts.cumsum() - counts
    worst = np.zeros((*errors.shape[:-1], len(facts)))
    worst[..., counts > 0] = np.maximum.reduceat(errors, firsts[counts > 0], axis=-1)
    return worst
