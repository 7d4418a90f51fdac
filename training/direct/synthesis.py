"""Poses made from facts: the nearest captured body, grafted arms, then the solver."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_rotvec
from ...core.body.skeleton import INDEX, SIDES
from ...core.intent.facts.figure import Figure
from ...core.intent.facts.measuring import misses, rules_for, rules_of
from ...core.intent.facts.sets import add_default_support, any_has, in_region
from ...core.intent.facts.slots import Region
from ...core.intent.facts.table import AIRBORNE, FACT_INDEX, FACTS, Fact, Facts, Trait
from ...core.intent.intent import Intent
from ...core.intent.relations import rules_for_relations
from ...core.intent.settle import flaws, put_on_floor, settle
from ...core.solver.angles import within_limits
from ...core.solver.expressions import frames_of
from ...core.solver.rules import Rules
from ...core.solver.unknowns import STIFFNESS, Freedom
from ..data.mocap import Mocap
from .arms import ArmLibrary, spread_out
from .calm import preferences

_FRAMES = 60_000
_BODIES = 9000
_LANDMARKS = [INDEX[role] for role in ("head", "shin.L", "foot.L", "shin.R", "foot.R")]
_TUMBLES = np.radians([(-90, 0, 0), (90, 0, 0), (0, 90, 0), (180, 0, 0)])
_SOFT = 0.55
"""The strictness of a preference, against a fact's."""
_LOOSE = ("head", "upper_arm", "hand", "shin")
_NEAR_THE_FLOOR = 3.5
"""Slacks."""
_BATCH = 24
_TRIES = 3


class Sculptor:
    def __init__(self, mocap: Mocap, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        captured = mocap.poses(random.permutation(mocap.train)[:_FRAMES])
        self._arms = ArmLibrary(Pose.concatenate([captured[::4], captured[1::4].mirrored()]), random)
        bodies = within_limits(captured[spread_out(captured.joints()[:, _LANDMARKS], 0.3, _BODIES, random)[0]])
        # Little of the capture lies down or stands on its hands, so tip some of it over.
        some = bodies[::6]
        turns = from_rotvec(_TUMBLES[random.integers(len(_TUMBLES), size=len(some))])
        bodies = Pose.concatenate([bodies, Pose(turns[:, None] @ some.rotations, some.root).centred().grounded()])
        self._bodies = Pose.concatenate([bodies, bodies.mirrored()])
        table = np.concatenate([misses(self._bodies[i : i + 500], FACTS) for i in range(0, len(self._bodies), 500)])
        self._misses = np.ascontiguousarray(np.minimum(table, 12).T ** 1.3, np.float32)

    def make(self, wanted: Sequence[Facts], random: np.random.Generator) -> tuple[Pose, Array]:
        """A pose for each set of facts, and its worst miss: up to one, every fact holds and the body is sound."""
        poses = Pose.stack([Pose.rest()] * len(wanted))
        worst = np.full(len(wanted), np.inf)
        for _ in range(_TRIES):
            pending = np.flatnonzero(worst > 1)
            for start in range(0, len(pending), _BATCH):
                rows = pending[start : start + _BATCH]
                made, missed = self._make([wanted[row] for row in rows], random)
                better = missed < worst[rows]
                rows = rows[better]
                poses.rotations[rows] = made.rotations[better]
                poses.root[rows] = made.root[better]
                worst[rows] = missed[better]
        return poses, worst

    def _make(self, wanted: Sequence[Facts], random: np.random.Generator) -> tuple[Pose, Array]:
        asked = [add_default_support(facts) for facts in wanted]
        calm = [preferences(facts, random) for facts in asked]
        firm = [facts + tuple(filter(_is_on_floor, more)) for facts, more in zip(asked, calm, strict=True)]
        aims = [{fact: random.uniform(0.15, 0.85) for fact in facts} for facts in firm]
        poses = Pose.stack([self._nearest_body(*pair, random) for pair in zip(asked, calm, strict=True)])
        # The body first, while it is still supple, so that the arms are chosen for where it ends up.
        poses = _solved(poses, [_of_body(facts) for facts in firm], [_of_body(facts) for facts in calm], aims, 0.3, 10)
        of_arms = [in_region(facts + more, Region.ARMS) for facts, more in zip(asked, calm, strict=True)]
        poses = Pose.stack([self._arms.graft(poses[i], facts, random) for i, facts in enumerate(of_arms)])
        poses = _solved(poses, firm, calm, aims, 1, 14)
        poses = put_on_floor(poses, asked)
        worst = np.array([misses(poses[i], facts).max() for i, facts in enumerate(firm)])
        return poses, np.maximum(worst, flaws(poses, asked))

    def _nearest_body(self, facts: Facts, calm: Facts, random: np.random.Generator) -> Pose:
        weights = dict.fromkeys(calm, 0.35) | {fact: 1.0 for fact in facts if fact != AIRBORNE}
        for fact in in_region(weights, Region.ARMS):
            weights[fact] *= 0.4 if _is_far_reach(fact) else 0.02
        cost = np.array(list(weights.values()), np.float32) @ self._misses[[FACT_INDEX[fact] for fact in weights]]
        nearest = np.argpartition(cost, 24)[:24]
        body = self._bodies[nearest[(cost[nearest] - 0.7 * random.gumbel(size=24)).argmin()]].grounded()
        return body.raised(random.uniform(0.3, 0.5)) if AIRBORNE in facts else body


def _is_far_reach(fact: Fact) -> bool:
    """Whether a hand or an elbow goes where the whole body has to follow."""
    return any(place in fact.value for place in ("floor", "knee", "shin", "ankle", "foot", "table", "counter"))


def _resting(pose: Pose, facts: Facts) -> Rules:
    """Whatever is near the floor lies on it, when the body does."""
    if not any_has(facts, Trait.LYING):
        return Rules.join([])
    goals = [Figure(side).above_floor(part, 1, (0, 0)) for part in _LOOSE for side in SIDES]
    rules = rules_for_relations(goals, CANONICAL)
    return rules[rules.errors(frames_of(pose, CANONICAL)) < _NEAR_THE_FLOOR]


def _is_on_floor(fact: Fact) -> bool:
    """Such a preference is kept as firmly as a fact, or the part would hover."""
    return fact.value == "planted" or fact.value.startswith("on_floor")


def _of_body(facts: Facts) -> Facts:
    return tuple(fact for fact in facts if fact.slot.region is not Region.ARMS or "floor" in fact.value)


def _committed(fact: Fact, aim: float) -> Rules:
    """The place `aim`, from 0 to 1, of a fact's ranges. Left to itself, the solver stops at the timid end."""
    rules = rules_of(fact)
    ranged = (np.abs(rules.low) < 0.999) & (np.abs(rules.high) < np.inf) & (rules.high != 1)
    rules = rules[ranged & (~rules.is_on_length | (rules.low > 0))]
    target = rules.low + aim * (rules.high - rules.low)
    return replace(rules, low=target, high=target)


def _solved(
    poses: Pose, facts: list[Facts], calm: list[Facts], aims: list[dict[Fact, float]], stiffness: float, steps: int
) -> Pose:
    preferred = [
        Rules.join(
            [
                rules_for(calm[i]).stricter(_SOFT),
                *(_committed(fact, aims[i][fact]) for fact in facts[i]),
                _resting(poses[i], facts[i]),
            ]
        )
        for i in range(len(poses))
    ]
    return settle(poses, list(map(Intent, facts)), Freedom(STIFFNESS * stiffness), steps, [Rules.stack(preferred)])
