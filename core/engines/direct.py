"""The direct engine: read the prompt's facts, sample poses for them, keep the best and settle it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, length
from ..body.skeleton import SIDES, UP
from ..facts.describe import described
from ..facts.settle import flaws, placed, settle
from ..facts.vocabulary import AIRBORNE, Facts, as_flags, misses, supported
from ..language.reader import Reader, Reading
from ..runtime import Runtime
from ..solver.angles import within_limits
from . import flow
from .draw import Draw, Generated
from .scope import kept_joints, support_of, within_reach
from .taught import as_taught

_ITERATIONS = 10
_ATTEMPTS = 3
"""How many of the best candidates are settled before a fact is given up."""
_UNMET = 2.0
"""A fact that is missed by this many times its slack is reported."""
_UNSURE = 0.12
_IN_BETWEEN = 0.75
"""How much of the plain blend of its two ends an in-between starts from."""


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
    condition: Array
    begin: float


class DirectEngine:
    def __init__(self, runtime: Runtime) -> None:
        self._reader, self._flow = Reader(runtime), runtime.network("flow")

    def generate(self, draws: Sequence[Draw]) -> list[Generated]:
        readings = self._read({end.prompt for draw in draws for end in (draw, draw.towards or draw)})
        jobs = [
            self._in_between(draw, readings) if draw.towards else _job(draw, readings[draw.prompt]) for draw in draws
        ]
        return [_result(job, pose) for job, (pose, _) in zip(jobs, self._best(jobs), strict=True)]

    def _read(self, prompts: set[str]) -> dict[str, Reading]:
        readings = zip(sorted(prompts), self._reader.read(sorted(prompts)), strict=True)
        return {prompt: as_taught(reading, prompt, self._flow.notes) for prompt, reading in readings}

    def _best(self, jobs: list[_Job]) -> list[tuple[Pose, Array]]:
        """Each job's pose, and the noise that it came from."""
        candidates = self._sample(jobs)
        ranks = [
            np.argsort(_cost(poses, job.facts)) if len(poses) > 1 else [0]
            for job, poses in zip(jobs, candidates, strict=True)
        ]
        best = [(poses[rank[0]], job.noise[rank[0]]) for job, poses, rank in zip(jobs, candidates, ranks, strict=True)]
        costs = np.full(len(jobs), np.inf)
        for attempt in range(_ATTEMPTS):
            pending = [i for i, job in enumerate(jobs) if costs[i] > 1 and len(job.noise) > max(attempt, 1)]
            if not pending:
                break
            starts = Pose.stack([candidates[i][ranks[i][attempt]] for i in pending])
            locked = np.array([jobs[i].kept for i in pending])
            settled = settle(starts, [jobs[i].facts for i in pending], locked=locked, iterations=_ITERATIONS)
            for place, i in enumerate(pending):
                pose = _placed(jobs[i], settled[place : place + 1])
                if (cost := _cost(pose, jobs[i].facts)[0]) < costs[i]:
                    costs[i], best[i] = cost, (pose[0], jobs[i].noise[ranks[i][attempt]])
        return best

    def _sample(self, jobs: list[_Job]) -> list[Pose]:
        counts = [len(job.noise) for job in jobs]
        states = flow.sample(
            self._flow,
            noise=np.concatenate([job.noise for job in jobs]),
            condition=np.repeat([job.condition for job in jobs], counts, axis=0),
            start=np.repeat([flow.to_state(job.start) for job in jobs], counts, axis=0),
            begin=np.repeat([job.begin for job in jobs], counts),
        )
        poses, ends = within_limits(flow.to_pose(states)), np.cumsum(counts)
        return [
            _placed(job, _with_kept(job, poses[end - len(job.noise) : end]))
            for job, end in zip(jobs, ends, strict=True)
        ]

    def _in_between(self, draw: Draw, readings: dict[str, Reading]) -> _Job:
        """The job whose text and noise lie between those of two poses."""
        assert draw.towards
        first, last = (_job(end, readings[end.prompt]) for end in (replace(draw, towards=None), draw.towards))
        (start, start_noise), (end, end_noise) = self._best([first, last])
        share = draw.progress
        noise = (1 - share) * start_noise + share * end_noise
        flying = [fact for fact in first.facts + last.facts if fact == AIRBORNE]
        return replace(
            first if share < 0.5 else last,
            facts=tuple(dict.fromkeys([*flying, *(fact for fact in first.facts if fact in last.facts)])),
            start=start.blended(end, share),
            noise=np.tile(noise * length(start_noise) / length(noise), (2, 1)),
            condition=(1 - share) * first.condition + share * last.condition,
            begin=_IN_BETWEEN,
        )


def _job(draw: Draw, reading: Reading) -> _Job:
    start = Pose.rest() if draw.start is None else draw.start.centred()
    facts, kept = reading.facts, kept_joints(reading.facts, draw.keep, draw.follow_up)
    if kept.any():
        facts = supported(within_reach(facts, kept), support_of(start))
    elif facts:
        facts = supported(facts)
    condition = flow.conditions(1, as_flags(facts), reading.gist, known=(start, kept[None]))[0]
    noise = draw.random().standard_normal((draw.candidates, flow.STATE))
    return _Job(draw, reading, facts, start, kept, noise, condition, 0 if draw.start is None else 1 - draw.novelty)


def _with_kept(job: _Job, poses: Pose) -> Pose:
    if not job.kept.any():
        return poses
    return Pose.from_local(np.where(job.kept[:, None, None], job.start.local(), poses.local()), poses.root)


def _placed(job: _Job, poses: Pose) -> Pose:
    return placed(poses, [job.facts] * len(poses))


def _cost(poses: Pose, facts: Facts) -> Array:
    """Up to one, every fact holds and the body is sound."""
    errors = np.column_stack([misses(poses, facts), flaws(poses, [facts] * len(poses))])
    return length(errors**2) ** 0.5 if len(poses) > 1 else errors.max(1)


def _result(job: _Job, pose: Pose) -> Generated:
    draw, reading = job.draw, job.reading
    warnings = []
    if not reading.facts:
        warnings.append("The prompt does not seem to describe a pose, so this one is a guess.")
    elif reading.confidence < _UNSURE:
        warnings.append(f'The prompt was unfamiliar; the nearest known pose is "{reading.names[0]}".')
    unmet = [fact for fact, miss in zip(job.facts, misses(pose, job.facts), strict=True) if miss > _UNMET]
    if unmet:
        warnings.append(f"This could not be met: {', '.join(described(unmet))}.")
    if draw.start is not None and job.kept.any():
        pose = Pose(from_rotvec(draw.start.heading() * UP) @ pose.rotations, pose.root + draw.start.root * (1, 1, 0))
    shapes = dict(fact.split("=") for fact in reading.facts)
    left, right = (
        shapes.get(f"fingers.{side}") or _resting_shape(shapes.get(f"hand.{side}", ""), shapes) for side in SIDES
    )
    understood = ", ".join([*reading.names, *described(reading.details)])
    return Generated(
        pose, draw.prompt, draw.seed, "direct", draw.sample, (left, right), job.facts, understood, tuple(warnings)
    )


def _resting_shape(place: str, slots: dict[str, str]) -> str:
    """Fingers that the prompt leaves open lie flat where curled ones would go through something."""
    flat = place.startswith(("on_floor", "on_table", "on_counter", "at_brow", "over_eyes", "over_mouth"))
    return (
        "flat"
        if flat or slots.get("hands") == "pressed_together" or slots.get("support") in ("all_fours", "plank", "hands")
        else "relaxed"
    )
