"""The `keypoints` engine, which is the pipeline of the papers: fastText, the WGAN, heatmaps, keypoints, lifting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.keypoints import LIMBS, locate
from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.stance import Stance
from ..errors import PosewrightError
from ..generated import Generated
from ..jobs import Generate
from ..networks.sizes import WGAN_NOISE
from ..papers.lifter import Lifter
from ..papers.sentences import words
from ..papers.wgan import Wgan
from ..runtime import Runtime
from ..solver.angles import within_limits
from .scope import with_kept
from .tasks import Amendment, Completion, Interpolation, Task, Variation, random_for

_MISSING = 0.008
"""A limb joint out of the picture costs a sample as much as this many metres of reprojection error."""
_ODD = 0.1
"""The weight of a sample's distance from the others of its prompt."""
_INTERPOLATED_SHARE = 0.25
"""How far an in-between goes from the plain blend of its two ends to the sample between their texts and noises."""


@dataclass(frozen=True, eq=False)
class _Sample:
    pose: Pose
    keypoints: Array
    noise: Array
    sentence: Array


class KeypointsEngine:
    def __init__(self, runtime: Runtime) -> None:
        self._wgan = Wgan(runtime)
        self._lifter = Lifter(runtime)

    def generate(self, tasks: Sequence[Task]) -> list[Generated]:
        if any(isinstance(task, Amendment) for task in tasks):
            raise PosewrightError(
                "Follow-up prompts need the direct engine, which knows the parts that a prompt names."
            )
        return list(map(self._generated, tasks, self._sample([task.draw for task in tasks])))

    def _generated(self, task: Task, sample: _Sample) -> Generated:
        draw = task.draw
        if isinstance(task, Interpolation):
            sample = self._interpolated(sample, *self._sample([task.last.draw]), share=task.progress)
            task = task.first
        return Generated(
            pose=_from_start(task, sample.pose),
            prompt=draw.prompt,
            seed=draw.seed,
            engine="keypoints",
            sample=draw.sample,
            warnings=self._warnings(draw.prompt),
            keypoints=sample.keypoints,
        )

    def _sample(self, draws: Sequence[Generate]) -> list[_Sample]:
        noises = [random_for(draw).standard_normal((draw.candidates, WGAN_NOISE)) for draw in draws]
        return self._best(noises, self._wgan.vectors(draw.prompt for draw in draws))

    def _best(self, noises: list[Array], sentences: Array) -> list[_Sample]:
        """For each sentence, the one of its noises (candidates, 128) that a whole body explains best.

        A candidate that resembles the others is preferred.
        """
        counts = [len(candidates) for candidates in noises]
        noise = np.concatenate(noises)
        keypoints = self._wgan.keypoints(noise, sentences.repeat(counts, 0))
        guess = self._lifter.guess(keypoints)
        upright = guess.upright()
        points = locate(upright)
        mirrored_points = locate(upright.mirrored())
        costs = guess.miss + _MISSING * (~guess.seen[:, LIMBS]).sum(1)
        winners = []
        for group in np.split(np.arange(len(noise)), np.cumsum(counts)[:-1]):
            oddness = _oddness(points[group], mirrored_points[group])
            winners.append(group[(costs[group] + _ODD * oddness).argmin()])
        poses = self._lifter.finish(guess[np.array(winners)])
        return [_Sample(poses[i], keypoints[won], noise[won], sentences[i]) for i, won in enumerate(winners)]

    def _interpolated(self, first: _Sample, last: _Sample, *, share: float) -> _Sample:
        noise = first.noise + share * (last.noise - first.noise)
        sentence = first.sentence + share * (last.sentence - first.sentence)
        (between,) = self._best([noise[None]], sentence[None])
        pose = first.pose.blended(last.pose, share).blended(between.pose, _INTERPOLATED_SHARE)
        return replace(between, pose=within_limits(pose).grounded())

    def _warnings(self, prompt: str) -> tuple[str, ...]:
        unknown = self._wgan.vectors.unknown(prompt)
        if 2 * len(unknown) >= len(words(prompt)):
            return ("The keypoints engine knows few of these words, so the pose is a guess.",)
        if {"left", "right"} & set(words(prompt)):
            return ("The keypoints engine cannot tell left from right: the direct engine can.",)
        return ()


def _oddness(points: Array, mirrored_points: Array) -> Array:
    """Of the candidates for one prompt: the median of each one's distances from the others or their mirror images."""
    apart = np.minimum(*(length(points[:, None] - others).mean(-1) for others in (points, mirrored_points)))
    return np.median(apart, 1)


def _from_start(task: Task, pose: Pose) -> Pose:
    """The pose with what the task keeps of its start."""
    match task:
        case Variation():
            return within_limits(task.start.centred().blended(pose, task.novelty)).grounded()
        case Completion():
            return Stance.of(task.start).to_scene(with_kept(pose, task.start.centred(), task.kept).grounded())
    return pose
