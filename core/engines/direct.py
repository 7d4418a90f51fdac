"""The direct engine: read the prompt's facts, sample poses for them, keep the best and settle it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.skeleton import SIDES
from ..edits import Stance
from ..facts.describe import described
from ..facts.settle import flaws, placed, settle
from ..facts.vocabulary import Facts, as_flags, misses, rules_for, supported
from ..language.reader import Reader, Reading
from ..runtime import Runtime
from ..solver.angles import within_limits
from ..solver.physics import physics_of
from ..solver.rules import frames_of
from . import flow
from .alternatives import embellished, rested, sided
from .draw import Draw, Generated
from .scope import changes, kept_joints, support_of, with_kept, within_reach
from .taught import as_taught

_ITERATIONS = 10
_ATTEMPTS = 3
"""How many of the best candidates are settled before a fact is given up."""
_GOOD_ENOUGH = 0.6
"""Errors below this do not rank candidates, or every seed would keep the most average one."""
_UNMET = 2.0
"""A fact that is missed by this many times its slack is reported."""
_IGNORED = 5.0
"""Likewise for a clause that did not get into the facts."""
_UNSURE = 0.2
_IN_BETWEEN = 0.75
"""How much of the plain blend of its two ends an in-between starts from."""
_REST = Pose.rest()


@dataclass(frozen=True, eq=False)
class _Job:
    """A draw, read and ready to sample."""

    draw: Draw
    reading: Reading
    facts: Facts
    start: Pose
    """Centred."""
    kept: Array
    noise: Array
    """(candidates, STATE)"""
    flags: Array
    gist: Array
    begin: float


class DirectEngine:
    def __init__(self, runtime: Runtime) -> None:
        self._reader, self._flow = Reader(runtime), runtime.network("flow")

    def generate(self, draws: Sequence[Draw]) -> list[Generated]:
        readings = self._read(sorted({end.prompt for draw in draws for end in (draw, draw.towards or draw)}))
        jobs = [self._in_between(draw, readings) if draw.towards else _job(draw, readings) for draw in draws]
        return [_result(job, pose) for job, (pose, _) in zip(jobs, self._best(jobs), strict=True)]

    def _read(self, prompts: list[str]) -> dict[str, Reading]:
        readings = zip(prompts, self._reader.read(prompts), strict=True)
        return {prompt: as_taught(reading, prompt, self._flow.notes) for prompt, reading in readings}

    def _best(self, jobs: list[_Job]) -> list[tuple[Pose, Array]]:
        """Each job's pose, and the noise that it came from. A lone candidate is the raw model's, and is not settled."""
        candidates = self._sample(jobs)
        ranks = [_ranking(poses, job.facts) for job, poses in zip(jobs, candidates, strict=True)]
        best = [(poses[rank[0]], job.noise[rank[0]]) for job, poses, rank in zip(jobs, candidates, ranks, strict=True)]
        worst = np.array([np.inf if job.draw.candidates > 1 else 0 for job in jobs])
        for attempt in range(_ATTEMPTS):
            pending = [i for i, rank in enumerate(ranks) if worst[i] > 1 and attempt < len(rank)]
            if not pending:
                break
            starts, facts = (
                Pose.stack([candidates[i][ranks[i][attempt]] for i in pending]),
                [jobs[i].facts for i in pending],
            )
            settled = settle(starts, facts, locked=np.array([jobs[i].kept for i in pending]), iterations=_ITERATIONS)
            settled = _placed(settled, [jobs[i] for i in pending])
            for row, (i, flaw) in enumerate(zip(pending, flaws(settled, facts), strict=True)):
                if (missed := misses(settled[row], facts[row]).max(initial=flaw)) < worst[i]:
                    worst[i], best[i] = missed, (settled[row], jobs[i].noise[ranks[i][attempt]])
        return best

    def _sample(self, jobs: list[_Job]) -> list[Pose]:
        counts, starts = [len(job.noise) for job in jobs], Pose.stack([job.start for job in jobs])
        flags, gist, kept, begin = map(np.array, zip(*((j.flags, j.gist, j.kept, j.begin) for j in jobs), strict=True))
        of = np.repeat(np.arange(len(jobs)), counts)
        states = flow.sample(
            self._flow,
            noise=np.concatenate([job.noise for job in jobs]),
            condition=flow.conditions(len(jobs), flags, gist, known=(starts, kept))[of],
            start=flow.to_state(starts)[of],
            begin=begin[of],
        )
        poses = _placed(with_kept(within_limits(flow.to_pose(states)), starts[of], kept[of]), [jobs[i] for i in of])
        return [poses[first:last] for first, last in pairwise(accumulate(counts, initial=0))]

    def _in_between(self, draw: Draw, readings: dict[str, Reading]) -> _Job:
        """The job whose text and noise lie between those of two poses."""
        assert draw.towards
        first, last = _job(replace(draw, towards=None), readings), _job(draw.towards, readings)
        (start, start_noise), (end, end_noise) = self._best([first, last])
        share = draw.progress
        noise = (1 - share) * start_noise + share * end_noise
        clearance = (1 - share) * start.clearance() + share * end.clearance()
        return replace(
            first if share < 0.5 else last,
            draw=draw,
            facts=tuple(fact for fact in first.facts if fact in last.facts),
            start=start.blended(end, share).grounded().raised(clearance),
            noise=noise[None] * length(start_noise) / length(noise),
            flags=(1 - share) * first.flags + share * last.flags,
            gist=(1 - share) * first.gist + share * last.gist,
            begin=_IN_BETWEEN,
        )


def _job(draw: Draw, readings: dict[str, Reading]) -> _Job:
    reading, start = sided(readings[draw.prompt], draw), _REST if draw.start is None else draw.start.centred()
    facts = changes(reading.facts, reading.details, start) if draw.follow_up else reading.facts
    kept = kept_joints(facts, draw.keep, draw.follow_up)
    if kept.any():
        facts = supported(within_reach(facts, kept), support_of(start))
    elif facts:
        facts = embellished(rested(supported(facts, support_of(start) if draw.novelty < 1 else "")), draw)
    noise = draw.random().standard_normal((draw.candidates, flow.STATE))
    begin = 0 if draw.start is None else 1 - draw.novelty
    return _Job(draw, reading, facts, start, kept, noise, as_flags(facts), reading.gist, begin)


def _placed(poses: Pose, jobs: list[_Job]) -> Pose:
    """A pose for each job. An in-between keeps the height above the floor that it started from."""
    poses = placed(poses, [job.facts for job in jobs])
    for row in (row for row, job in enumerate(jobs) if job.draw.towards):
        poses.root[row, 2] += jobs[row].start.clearance() - poses[row].clearance()
    return poses


def _ranking(poses: Pose, facts: Facts) -> Array:
    """The candidates' indices, from the one that leaves the solver least to do."""
    if len(poses) == 1:
        return np.zeros(1, int)
    frames = frames_of(poses, CANONICAL)
    errors = np.hstack([rules_for(facts).errors(frames), 0.5 * physics_of(CANONICAL).collisions(frames).errors(frames)])
    return np.argsort(length(np.maximum(errors - _GOOD_ENOUGH, 0)), kind="stable")


def _result(job: _Job, pose: Pose) -> Generated:
    draw, reading = job.draw, job.reading
    warnings = _warnings(job, pose)
    if draw.start is not None and job.kept.any():
        pose = Stance.of(draw.start).placed(pose)
    left, right = (_hand_shape(reading.facts, side) for side in SIDES)
    understood = ", ".join([*reading.names, *described(reading.details)])
    return Generated(
        pose, draw.prompt, draw.seed, "direct", draw.sample, (left, right), job.facts, understood, warnings
    )


def _warnings(job: _Job, pose: Pose) -> tuple[str, ...]:
    warnings = []
    if not job.reading.facts:
        warnings.append("The prompt does not seem to describe a pose, so this one is a guess.")
    elif job.reading.confidence < _UNSURE:
        warnings.append(f'The prompt was unfamiliar; the nearest known pose is "{job.reading.names[0]}".')
    asked = [fact for fact in job.facts if fact in job.reading.facts] if job.kept.any() else job.facts
    if unmet := [fact for fact, miss in zip(asked, misses(pose, asked), strict=True) if miss > _UNMET]:
        warnings.append(f"This could not be met: {', '.join(described(unmet))}.")
    for clause, facts in job.reading.unheeded.items():
        if misses(pose, facts).min() > _IGNORED:
            warnings.append(f'"{clause}" was left out: it does not seem to go with the rest of the prompt.')
    return tuple(warnings)


def _hand_shape(facts: Facts, side: str) -> str:
    stated = dict(fact.split("=") for fact in facts)
    flat = stated.get("hands") == "pressed_together" or stated.get(f"hand.{side}") == "at_brow"
    return stated.get(f"fingers.{side}", "flat" if flat else "relaxed")
