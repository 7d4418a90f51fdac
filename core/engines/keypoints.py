"""The `keypoints` engine, which is the pipeline of the papers: fastText, the WGAN, heatmaps, keypoints, lifting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, length
from ..edits import Stance
from ..errors import PosewrightError
from ..lifting.keypoints import LIMBS, locate
from ..lifting.lifter import Guess, Lifter
from ..runtime import Runtime
from ..solver.angles import within_limits
from .draw import Draw, Generated
from .scope import kept_joints, with_kept
from .sentences import words
from .wgan import NOISE, Wgan

_MISSING = 0.008
"""A limb joint out of the picture costs a sample as much as this many metres of reprojection error."""
_ODD = 0.1
"""The weight of a sample's distance from the others of its prompt."""
_IN_BETWEEN = 0.25
"""How far an in-between goes from the plain blend of its two ends to the sample between their texts and noises."""


@dataclass(frozen=True, eq=False)
class _Sample:
    pose: Pose
    keypoints: Array
    noise: Array
    sentence: Array


class KeypointsEngine:
    def __init__(self, runtime: Runtime) -> None:
        self._wgan, self._lifter = Wgan(runtime), Lifter(runtime)

    def generate(self, draws: Sequence[Draw]) -> list[Generated]:
        if any(draw.follow_up for draw in draws):
            raise PosewrightError(
                "Follow-up prompts need the direct engine, which knows the parts that a prompt names."
            )
        return [
            Generated(
                _from_start(draw, sample.pose),
                draw.prompt,
                draw.seed,
                "keypoints",
                draw.sample,
                warnings=self._warnings(draw.prompt),
                keypoints=sample.keypoints,
            )
            for draw, best in zip(draws, self._sample(draws), strict=True)
            for sample in [self._in_between(best, draw.towards, draw.progress) if draw.towards else best]
        ]

    def _sample(self, draws: Sequence[Draw]) -> list[_Sample]:
        noises = [draw.random().standard_normal((draw.candidates, NOISE)) for draw in draws]
        return self._best(noises, self._wgan.vectors(draw.prompt for draw in draws))

    def _best(self, noises: list[Array], sentences: Array) -> list[_Sample]:
        """For each sentence, the one of its noises (candidates, 128) whose keypoints lift best."""
        counts, noise = [len(candidates) for candidates in noises], np.concatenate(noises)
        keypoints = self._wgan.keypoints(noise, sentences.repeat(counts, 0))
        guess = self._lifter.guess(keypoints)
        groups = np.split(np.arange(len(noise)), np.cumsum(counts)[:-1])
        winners = np.array([group[_cost(guess[group]).argmin()] for group in groups])
        poses = self._lifter.finish(guess[winners])
        return [_Sample(poses[i], keypoints[won], noise[won], sentences[i]) for i, won in enumerate(winners)]

    def _in_between(self, first: _Sample, towards: Draw, share: float) -> _Sample:
        (last,) = self._sample([towards])
        noise = first.noise + share * (last.noise - first.noise)
        (between,) = self._best([noise[None]], (first.sentence + share * (last.sentence - first.sentence))[None])
        pose = first.pose.blended(last.pose, share).blended(between.pose, _IN_BETWEEN)
        return replace(between, pose=within_limits(pose).grounded())

    def _warnings(self, prompt: str) -> tuple[str, ...]:
        unknown = self._wgan.vectors.unknown(prompt)
        if 2 * len(unknown) >= len(words(prompt)):
            return ("The keypoints engine knows few of these words, so the pose is a guess.",)
        if {"left", "right"} & set(words(prompt)):
            return ("The keypoints engine cannot tell left from right: the direct engine can.",)
        return ()


def _cost(guess: Guess) -> Array:
    """Of the candidates for one prompt: low for those that a whole body explains, and that resemble the others."""
    pose = guess.upright()
    points, mirrored = locate(pose), locate(pose.mirrored())
    apart = np.minimum(*(length(points[:, None] - others).mean(-1) for others in (points, mirrored)))
    return guess.miss + _MISSING * (~guess.seen[:, LIMBS]).sum(1) + _ODD * np.median(apart, 1)


def _from_start(draw: Draw, pose: Pose) -> Pose:
    """The pose with what the draw keeps of its start."""
    if draw.start is None:
        return pose
    start, kept = draw.start.centred(), kept_joints((), draw.keep, False)
    if draw.novelty < 1:
        pose = within_limits(start.blended(pose, draw.novelty)).grounded()
    if not kept.any():
        return pose
    return Stance.of(draw.start).placed(with_kept(pose, start, kept).grounded())
