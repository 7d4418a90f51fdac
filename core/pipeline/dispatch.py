"""What is done for each type of job."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from ..body.body import CANONICAL
from ..errors import PosewrightError
from ..fitting import steadying
from ..fitting.fitter import Fit, Fitter
from ..fitting.originals import Original, seen_from_source
from ..fitting.situation import Situation, stance_for
from ..fitting.variations import least_alike
from ..generated import Generated
from ..generators.tasks import Fresh, Variation
from ..jobs import (
    Apply,
    Edit,
    FollowUp,
    Generate,
    Inbetween,
    Job,
    Lift,
    MoreLike,
    Retarget,
    Revision,
    Variations,
    count_of,
)
from ..perception.direction.prompts import has_notes
from ..request import ENGINES, Request, Result
from ..scene import Scene
from . import direction
from .direction import Directing
from .models import Models
from .rounding import rounded, snapped
from .tasks import task_for

BATCH = {"cpu": 24, "cuda": 2048}
"""Poses made together. Results, and so progress, come between batches."""
_FITTED_TOGETHER = 24
_FRAMES_TOGETHER = 48

_SURPLUS = 2
"""This many poses are made for each variation that is shown."""
_APART = 0.12
"""Metres at the joint that differs most: poses nearer than this look the same in a thumbnail."""
_NOVELTY = 0.5
"""Of More Like This."""

_Batch = Callable[[], list[Result]]


class Dispatch:
    """One request. Its methods take jobs of one type, and the index of their first result."""

    def __init__(self, models: Models, request: Request) -> None:
        self._models = models
        self._request = request
        self._options = request.options
        self._scene = request.scene or Scene(CANONICAL)
        self._fitter = Fitter(self._scene, request.options, models.runtime)
        self._directing = Directing(lambda: models.engine(request.engine), self._fitter)

    def batches(self) -> Iterator[_Batch]:
        index = 0
        for _, alike in groupby(self._request.jobs, _kind):
            jobs = list(alike)
            size = self._batch_size(jobs[0])
            for start in range(0, len(jobs), size):
                batch = jobs[start : start + size]
                yield from self._batches_for(batch, index)
                index += sum(map(count_of, batch))

    def _batch_size(self, job: Job) -> int:
        if isinstance(job, Retarget | Variations | MoreLike):
            return 1
        needs_a_model = isinstance(job, Generate | Inbetween | Lift)
        return BATCH[self._models.runtime.device if needs_a_model else "cpu"]

    def _batches_for(self, jobs: Sequence[Job], index: int) -> Iterator[_Batch]:
        match job := jobs[0]:
            case Retarget():
                job = seen_from_source(job, self._scene.floor, self._options.keeps_a_part)
                for first in range(0, len(job.poses), _FRAMES_TOGETHER):
                    yield partial(self._retarget, job, index, range(len(job.poses))[first : first + _FRAMES_TOGETHER])
            case Variations():
                yield partial(self._variations, job, index)
            case MoreLike():
                yield partial(self._more_like, job)
            case Edit():
                yield partial(self._edit, range(index, index + len(jobs)))
            case FollowUp(change=Generate()):
                yield partial(self._follow_up, jobs, index)
            case Revision() | Inbetween() if has_notes(job):
                yield partial(self._revise, jobs, index)
            case _:
                yield partial(self._pose, jobs, index)

    def _pose(self, jobs: Sequence[Job], index: int) -> list[Result]:
        follow_up = isinstance(jobs[0], FollowUp)
        situations = self._situations(range(index, index + len(jobs)), follow_up)
        made = snapped(self._make(jobs, situations))
        if self._request.scene is None:
            return list(map(_unfitted, made))
        originals = [Original.of(generated, follow_up) for generated in made]
        if follow_up:
            originals = [each.for_follow_up(now.canonical) for each, now in zip(originals, situations, strict=True)]
        fits: list[Fit] = []
        for first in range(0, len(made), _FITTED_TOGETHER):
            some = slice(first, first + _FITTED_TOGETHER)
            fits += self._fitter.transfer(originals[some], situations[some], follow_up=follow_up)
        return [self._result(generated, fit, sparing=follow_up) for generated, fit in zip(made, fits, strict=True)]

    def _make(self, jobs: Sequence[Any], situations: Sequence[Situation]) -> list[Generated]:
        match jobs[0]:
            case Apply():
                return [job.generated for job in jobs]
            case FollowUp(change=Apply()):
                return [job.change.generated for job in jobs]
            case Lift():
                return self._models.lifter().lift(jobs)
            case Generate():
                return self._directing.generate(jobs, situations)
        tasks = [task_for(job, now, self._options) for job, now in zip(jobs, situations, strict=True)]
        return self._models.engine(self._request.engine).generate(tasks)

    def _follow_up(self, jobs: Sequence[Any], index: int) -> list[Result]:
        situations = self._situations(range(index, index + len(jobs)), follow_up=True)
        done = map(self._directing.follow_up, jobs, situations)
        return [self._result(replace(made, pose=made.pose.centred()), fit, sparing=True) for made, fit in done]

    def _revise(self, jobs: Sequence[Any], index: int) -> list[Result]:
        done = map(self._directing.revised, jobs, self._situations(range(index, index + len(jobs))))
        return [self._result(made, fit) for made, fit in done]

    def _edit(self, indices: range) -> list[Result]:
        situations = self._situations(indices)
        return [
            self._result(Generated(situation.canonical, "", 0, "edit", hands=situation.hands), fit, sparing=True)
            for situation, fit in zip(situations, self._fitter.edit(situations), strict=True)
        ]

    def _retarget(self, job: Retarget, index: int, frames: range) -> list[Result]:
        """The frames beside these are solved too, since smoothing needs them."""
        poses = job.poses.rescaled(job.body, CANONICAL)
        made = [Generated(poses[frame], prompt="", seed=0, engine="copy", hands=job.hands[frame]) for frame in frames]
        if self._request.scene is None:
            return list(map(_unfitted, made))
        around = range(max(frames.start - steadying.REACH, 0), min(frames.stop + steadying.REACH, len(poses)))
        originals = [Original(job.poses[frame], job.hands[frame]) for frame in around]
        situations = self._situations(range(index + around.start, index + around.stop), placed_as=index)
        fits = self._fitter.transfer(originals, situations, job.body, consecutive=len(around) > 1)
        return list(map(self._result, made, fits[frames.start - around.start :]))

    def _variations(self, job: Variations, index: int) -> list[Result]:
        (situation,) = self._situations(range(index, index + 1), job.follow_up)
        draws = [replace(job.of, sample=sample) for sample in range(job.count * _SURPLUS)]
        if job.follow_up:
            made = self._directing.takes([FollowUp(draw, job.after) for draw in draws], situation)
        else:
            made = self._directing.generate(draws, [situation] * len(draws))
        is_whole = not job.follow_up and isinstance(task_for(job.of, situation, self._options), Fresh)
        may_push = is_whole and not made[0].notes  # a push would move what has to stay
        return list(map(_unfitted, least_alike(snapped(made), job.count, _APART if may_push else 0)))

    def _more_like(self, job: MoreLike) -> list[Result]:
        liked = job.liked
        if liked.engine not in ENGINES:
            raise PosewrightError("This pose did not come from a prompt, so there are no more like it.")
        samples = range(liked.sample + 1, liked.sample + 1 + job.count * _SURPLUS)
        draw = direction.for_reader(Generate(liked.prompt, liked.seed))
        tasks = [Variation(replace(draw, sample=sample), liked.pose, _NOVELTY) for sample in samples]
        made = self._models.engine(liked.engine).generate(tasks)
        made = snapped([direction.with_notes(each, liked.prompt) for each in made])
        return list(map(_unfitted, least_alike([liked, *made], job.count + 1, _APART / 2)[1:]))

    def _situations(self, indices: range, follow_up: bool = False, placed_as: int | None = None) -> list[Situation]:
        """With `placed_as`, travel counts from where the character is at that result, whatever its old keys do."""
        scene = self._scene
        keeps_a_part = follow_up or self._options.keeps_a_part

        def situation(index: int) -> Situation:
            placing = scene.moment(index if keeps_a_part or placed_as is None else placed_as)
            return Situation.of(scene, scene.moment(index), stance_for(placing.pose, scene.body, keeps_a_part))

        return list(map(situation, indices)) if len(scene.moments) > 1 else [situation(0)] * len(indices)

    def _result(self, generated: Generated, fit: Fit, sparing: bool = False) -> Result:
        moved = fit.moved if sparing or self._options.blend == 0 else None
        return Result(generated, rounded(fit.pose), fit.hands, moved, fit.warnings)


def _kind(job: Job) -> tuple[object, ...]:
    if isinstance(job, Inbetween):
        return Inbetween, has_notes(job)
    return (FollowUp, type(job.change)) if isinstance(job, FollowUp) else (type(job),)


def _unfitted(generated: Generated) -> Result:
    return Result(generated, generated.pose, generated.hands)
