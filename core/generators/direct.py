"""The direct engine: read the prompt's facts, sample poses for them, keep the best and settle it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.skeleton import SIDES
from ..body.stance import Stance
from ..contacts.capsules import capsules_of
from ..contacts.collisions import Collisions
from ..generated import Generated, Use
from ..intent.facts.describe import described
from ..intent.facts.measuring import misses, rules_for
from ..intent.facts.sets import by_slot
from ..intent.facts.table import Facts, Trait, names_of
from ..intent.intent import Intent
from ..intent.settle import flaws, put_on_floor, settle
from ..perception import taught
from ..perception.cautions import NOT_ENGLISH
from ..perception.reader import load_reader
from ..perception.reading import Reading
from ..perception.taught import as_taught
from ..runtime import Runtime
from ..runtime.header import mismatched
from ..solver.angles import within_limits
from ..solver.expressions import frames_of
from ..solver.rules import Rules
from ..solver.unknowns import Freedom
from . import conditions, flow
from .plans import Choice, Plan, interpolated, plan_for
from .scope import with_kept
from .tasks import Amendment, Completion, Interpolation, Task

_SOLVER_STEPS = 10
_ATTEMPTS = 3
"""How many of the best candidates are settled before a fact is given up."""
_GOOD_ENOUGH = 0.6
"""Errors below so many slacks do not rank candidates, or every seed would keep the most average one."""
_COLLISION_SHARE = 0.5
"""How much a collision counts in the ranking, against a fact."""
_UNMET = 2.0
"""A fact that is missed by this many slacks is reported."""
_IGNORED = 5.0
"""Likewise for a clause that did not get into the facts."""


class DirectEngine:
    def __init__(self, runtime: Runtime) -> None:
        self._reader = load_reader(runtime)
        self._flow = runtime.network("flow")
        if conditions.NOTE not in self._flow.notes:
            raise mismatched(self._flow.path)
        self._conditioner = conditions.Conditioner(self._flow.notes[conditions.NOTE])
        self._acts = taught.NOTE not in self._flow.notes  # a studio's model has a way of acting of its own

    def generate(self, tasks: Sequence[Task]) -> list[Generated]:
        readings = self._read(sorted({prompt for task in tasks for prompt in _prompts(task)}))
        plans = [self._plan(task, readings) for task in tasks]
        return list(map(_generated, tasks, plans, self._choose(plans)))

    def _read(self, prompts: list[str]) -> dict[str, Reading]:
        readings = zip(prompts, self._reader.read(prompts), strict=True)
        return {prompt: as_taught(reading, prompt, self._flow.notes) for prompt, reading in readings}

    def _plan(self, task: Task, readings: dict[str, Reading]) -> Plan:
        if not isinstance(task, Interpolation):
            return plan_for(task, readings, self._acts)
        first = plan_for(task.first, readings, self._acts)
        last = plan_for(task.last, readings, self._acts)
        start, end = self._choose([first, last])
        return interpolated(first, last, start, end, task.progress)

    def _choose(self, plans: list[Plan]) -> list[Choice]:
        """Settle each plan's candidates, from its likeliest, until one is sound and meets its facts."""
        ranked = list(map(_acted, map(_ranked, self._sample(plans), plans), plans))
        chosen = [candidates[0] for candidates in ranked]
        worst = [np.inf if plan.settles else 0 for plan in plans]
        for attempt in range(_ATTEMPTS):
            pending = [n for n, candidates in enumerate(ranked) if worst[n] > 1 and attempt < len(candidates)]
            if not pending:
                break
            settled, missed = _settled([ranked[n][attempt].pose for n in pending], [plans[n] for n in pending])
            for row, n in enumerate(pending):
                if missed[row] < worst[n]:
                    worst[n] = missed[row]
                    chosen[n] = Choice(settled[row], ranked[n][attempt].noise)
        return chosen

    def _sample(self, plans: list[Plan]) -> list[Pose]:
        """A batch of candidates for each plan."""
        counts = [len(plan.noise) for plan in plans]
        owners = np.repeat(np.arange(len(plans)), counts)
        starts = Pose.stack([plan.start for plan in plans])
        kept = np.array([plan.kept for plan in plans])
        flags = np.array([plan.flags for plan in plans])
        mean_embeddings = np.array([plan.mean_embedding for plan in plans])
        states = flow.sample(
            self._flow,
            noise=np.concatenate([plan.noise for plan in plans]),
            condition=self._conditioner(flags, mean_embeddings, starts, kept)[owners],
            start=flow.to_state(starts)[owners],
            begin=np.array([plan.begin for plan in plans])[owners],
        )
        poses = with_kept(within_limits(flow.to_pose(states)), starts[owners], kept[owners])
        poses = _put_in_place(poses, [plans[owner] for owner in owners])
        return [poses[first:last] for first, last in pairwise(accumulate(counts, initial=0))]


def _prompts(task: Task) -> list[str]:
    return [task.first.draw.prompt, task.last.draw.prompt] if isinstance(task, Interpolation) else [task.draw.prompt]


def _put_in_place(poses: Pose, plans: list[Plan]) -> Pose:
    poses = put_on_floor(poses, [plan.facts for plan in plans])
    for row, plan in enumerate(plans):
        if plan.clearance is not None:
            poses.root[row, 2] += plan.clearance - poses[row].clearance()
    return poses


def _ranked(candidates: Pose, plan: Plan) -> list[Choice]:
    """The few candidates that leave the solver least to do, from the best."""
    if len(candidates) == 1:
        return [Choice(candidates[0], plan.noise[0])]
    frames = frames_of(candidates, CANONICAL)
    collisions = Collisions.within(capsules_of(CANONICAL))(frames)
    errors = np.hstack([rules_for(plan.facts).errors(frames), _COLLISION_SHARE * collisions.errors(frames)])
    order = np.argsort(length(np.maximum(errors - _GOOD_ENOUGH, 0)), kind="stable")
    return [Choice(candidates[n], plan.noise[n]) for n in order[:_ATTEMPTS]]


def _acted(ranked: list[Choice], plan: Plan) -> list[Choice]:
    """Takes of the best candidate come before it, and it remains as the last resort."""
    if plan.performance is None:
        return ranked
    best = ranked[0]
    return [*(Choice(take, best.noise) for take in plan.performance.takes(best.pose, plan.facts, plan.leeway)), best]


def _settled(candidates: list[Pose], plans: list[Plan]) -> tuple[Pose, Array]:
    """The settled poses, and the worst of each one's misses and flaws."""
    freedom = Freedom(locked=np.array([plan.kept for plan in plans]))
    exact = [tuple(fact for fact in plan.facts if fact not in plan.leeway.facts) for plan in plans]
    loose = Rules.stack([plan.leeway.rules(plan.leeway.facts) for plan in plans])
    poses = settle(Pose.stack(candidates), list(map(Intent, exact)), freedom, _SOLVER_STEPS, [loose])
    poses = _put_in_place(poses, plans)
    missed = [plan.leeway.misses(poses[row], plan.facts).max(initial=0) for row, plan in enumerate(plans)]
    return poses, np.maximum(missed, flaws(poses, [plan.facts for plan in plans]))


def _generated(task: Task, plan: Plan, choice: Choice) -> Generated:
    reading = plan.reading
    left, right = (_hand_shape(reading.facts, side) for side in SIDES)
    understood = ", ".join([*reading.names, *described(reading.details)])
    # A follow-up has changed the pose that a mended one would have to start from.
    uses = tuple(finding.use(mendable=not isinstance(task, Amendment)) for finding in reading.findings)
    return Generated(
        pose=Stance.of(task.start).to_scene(choice.pose) if isinstance(task, Completion) else choice.pose,
        prompt=task.draw.prompt,
        seed=task.draw.seed,
        engine="direct",
        sample=task.draw.sample,
        hands=(left, right),
        facts=names_of(plan.facts),
        understood=understood,
        warnings=tuple(_warnings(plan, choice.pose)),
        uses=uses or (Use(task.draw.prompt, understood),),
    )


def _warnings(plan: Plan, pose: Pose) -> Iterator[str]:
    reading = plan.reading
    if not reading.facts and NOT_ENGLISH not in reading.cautions:
        yield "The prompt does not seem to describe a pose, so this one is a guess."
    yield from reading.cautions
    asked = [fact for fact in plan.facts if fact in reading.facts or not plan.kept.any()]
    if unmet := [fact for fact, miss in zip(asked, plan.leeway.misses(pose, asked), strict=True) if miss > _UNMET]:
        yield f"This could not be met: {', '.join(described(unmet))}."
    for clause, facts in reading.unheeded.items():
        if misses(pose, facts).min() > _IGNORED:
            yield f'"{clause}" was left out: it does not seem to go with the rest of the prompt.'


def _hand_shape(facts: Facts, side: str) -> str:
    if fingers := by_slot(facts).get(f"fingers.{side}"):
        return fingers.value
    flat = any(Trait.FLAT_HAND in fact.traits and fact.slot.side in (side, "") for fact in facts)
    return "flat" if flat else "relaxed"
