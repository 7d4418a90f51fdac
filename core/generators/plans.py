"""A task of the direct engine, read and ready to sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.skeleton import mask_of
from ..intent.facts.sets import add_default_support, as_flags
from ..intent.facts.table import Facts
from ..intent.intent import Intent
from ..jobs import Generate
from ..perception.reading import Reading
from . import agreement, defaults, flow, scope
from .acting.energy import QUIET, energy_of
from .acting.leeway import Leeway
from .acting.performance import Performance, is_acted, is_on_feet_alone
from .acting.strength import strength_of
from .tasks import Amendment, Completion, Fresh, Variation, random_for

_INTERPOLATED_BEGIN = 0.75
"""How much of the plain blend of its two ends an in-between starts from."""
_NOTHING_KEPT = mask_of(())
_REST = Pose.rest()
_NO_LEEWAY = Leeway()


@dataclass(frozen=True, eq=False)
class Plan:
    reading: Reading
    intent: Intent
    noise: Array
    """(candidates, STATE)"""
    flags: Array
    mean_embedding: Array
    """The facts and the text, as the model is told them."""
    start: Pose
    """Centred."""
    kept: Array
    """(joints,) those that stay as in the start."""
    begin: float
    """The time that sampling sets out from: 0 is pure noise, and 1 the start."""
    settles: bool
    """A lone candidate is the raw model's, and the solver leaves it alone."""
    clearance: float | None = None
    """A height above the floor to keep, whatever the facts say."""
    leeway: Leeway = _NO_LEEWAY
    performance: Performance | None = None

    @property
    def facts(self) -> Facts:
        return self.intent.facts


@dataclass(frozen=True, eq=False)
class Choice:
    """The candidate that a plan ends with."""

    pose: Pose
    noise: Array


def plan_for(task: Fresh | Completion | Variation, readings: Mapping[str, Reading], acts: bool) -> Plan:
    """Unless it `acts`, the pose is the model's own."""
    reading = readings[task.draw.prompt]
    energy = energy_of(reading) if acts and task.draw.candidates > 1 else None
    if isinstance(task, Fresh):
        reading = defaults.lead_by_seed(agreement.with_the_step(reading), task.draw)
        facts = reading.facts and defaults.rest_idle_hands(add_default_support(reading.facts))
        if energy is None or not is_acted(facts, energy):
            return _plan(task.draw, reading, defaults.add_easy_stance(facts, task.draw))
        if energy == QUIET:
            facts = defaults.place_idle_hand(facts, task.draw, random_for(task.draw))
        return _acted(_plan(task.draw, reading, facts), task.draw, energy)

    start = task.start.centred()
    support = scope.support_of(start)
    reading = defaults.lead_like(reading, start)
    if isinstance(task, Variation):
        facts = reading.facts and defaults.rest_idle_hands(add_default_support(reading.facts, support))
        leeway = Leeway.of(facts, reading.details, energy) if energy else _NO_LEEWAY
        return replace(_plan(task.draw, reading, facts), start=start, begin=1 - task.novelty, leeway=leeway)

    facts = reading.facts
    kept = task.kept
    if isinstance(task, Amendment):
        facts = scope.asked_changes(facts, reading.details, start)
        kept = kept | scope.unnamed_joints(facts)
    facts = add_default_support(scope.within_reach(facts, kept), support)
    return replace(_plan(task.draw, reading, facts), start=start, kept=kept)


def interpolated(first: Plan, last: Plan, start: Choice, end: Choice, share: float) -> Plan:
    """The plan whose text and noise lie between those of two poses."""

    def between(one: Array, other: Array) -> Array:
        return (1 - share) * one + share * other

    noise = between(start.noise, end.noise)
    clearance = float(between(start.pose.clearance(), end.pose.clearance()))
    nearer = first if share < 0.5 else last
    shared = tuple(fact for fact in first.facts if fact in last.facts)
    return replace(
        nearer,
        intent=Intent(shared),
        leeway=replace(nearer.leeway, facts=tuple(fact for fact in nearer.leeway.facts if fact in shared)),
        performance=None,
        noise=noise[None] * length(start.noise) / length(noise),
        flags=between(first.flags, last.flags),
        mean_embedding=between(first.mean_embedding, last.mean_embedding),
        start=start.pose.blended(end.pose, share).grounded().raised(clearance),
        begin=_INTERPOLATED_BEGIN,
        clearance=clearance,
    )


def _acted(plan: Plan, draw: Generate, energy: float) -> Plan:
    strength = strength_of(draw.prompt, plan.reading) if is_on_feet_alone(plan.facts) else 1
    energy = min(energy * strength, 1)
    leeway = Leeway.of(plan.facts, plan.reading.details, energy)
    if strength != 1:
        leeway = leeway.waiving_the_trunk()
    return replace(plan, leeway=leeway, performance=Performance(draw, energy, strength))


def _plan(draw: Generate, reading: Reading, facts: Facts) -> Plan:
    return Plan(
        reading=reading,
        intent=Intent(facts),
        noise=random_for(draw).standard_normal((draw.candidates, flow.STATE)),
        flags=as_flags(facts),
        mean_embedding=reading.mean_embedding,
        start=_REST,
        kept=_NOTHING_KEPT,
        begin=0,
        settles=draw.candidates > 1,
    )
