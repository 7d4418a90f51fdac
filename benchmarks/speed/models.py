"""The warm pipeline in this process, against the same networks, sampling and solver on eager fp32 torch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, length
from ...core.jobs import Apply, Generate, Job
from ...core.pipeline import Pipeline
from ...core.pipeline.dispatch import BATCH
from ...core.request import ENGINES, Options, Request, Result
from ...core.runtime import Network, Runtime
from ...core.scene import Scene
from . import inputs
from .measuring import Figure, each, scaling, shown, timed

_SINGLES = 40


def figures(_folder: Path) -> Iterator[Figure]:
    shipped, eager = Pipeline(Runtime("", "cpu")), Pipeline(Runtime("", "eager"))
    draws = [Generate(prompt) for prompt in inputs.prompts(1100 + _SINGLES)]
    for engine in ENGINES:
        yield from _against_eager(shipped, eager, engine, draws)
    yield from _agreement(shipped, eager, "Torch on the CPU")
    yield from _transfer(shipped)
    yield from _cuda(shipped)


def _run(pipeline: Pipeline, jobs: Sequence[Job], engine: str = ENGINES[0]) -> list[Result]:
    return list(pipeline.run(Request(jobs, engine)))


def _against_eager(shipped: Pipeline, eager: Pipeline, engine: str, draws: list[Generate]) -> Iterator[Figure]:
    def singly(pipeline: Pipeline) -> list[float]:
        _run(pipeline, [Generate("a person warming up")], engine)
        return each(lambda draw: _run(pipeline, [draw], engine), draws[:_SINGLES])

    slow, fast = singly(eager), singly(shipped)
    yield Figure(
        f"Baseline: {engine} in eager torch, a prompt at a time", f"{shown(median(slow))} (mean {shown(mean(slow))})"
    )
    gain = median(slow) / median(fast)
    yield Figure(f"Warm prompt to pose, {engine}", f"{shown(median(fast))}: {gain:.1f} times faster", "2", gain >= 2)
    small, large = (timed(lambda s=some: _run(shipped, s, engine)) for some in (draws[-100:], draws[-1100:-100]))
    gain = 1000 * mean(slow) / large
    yield Figure(
        f"A batch of 1,000, {engine}", f"{shown(large)}: {gain:.1f} times faster than 1,000 means", "4", gain >= 4
    )
    yield scaling(f"100 and 1,000 prompts, {engine}", small, large)


def _transfer(pipeline: Pipeline) -> Iterator[Figure]:
    poses, stretch = inputs.poses(100), np.array([0.8, 1, 0.55])
    squat = replace(
        CANONICAL, rest=CANONICAL.rest * stretch, ends=CANONICAL.ends * stretch, radii=CANONICAL.radii * 1.1
    )
    for adapt in False, True:
        requests = [Request([Apply(pose)], scene=Scene(squat), options=Options(adapt)) for pose in poses]
        times = each(lambda request: list(pipeline.run(request)), requests)
        measured = f"{shown(median(times))} (95th percentile {shown(float(np.percentile(times, 95)))})"
        yield Figure(f"Transfer to a squat body, adapt={adapt}", measured)
    together = timed(lambda: list(pipeline.run(Request(list(map(Apply, poses)), scene=Scene(squat)))))
    yield Figure("The same 100 poses adapted in one request", f"{shown(together / len(poses))} each")


def _agreement(shipped: Pipeline, other: Pipeline, name: str) -> Iterator[Figure]:
    for candidates in 1, Generate.candidates:
        draws = [Generate(prompt, candidates=candidates) for prompt in inputs.prompts(200, first=2000)]
        ours, theirs = (Pose.stack([result.pose for result in _run(each, draws)]).joints() for each in (shipped, other))
        apart = 1000 * length(ours - theirs).max(1)
        measured = f"{(apart < 1).sum()} of 200 poses agree; the furthest joint is {apart.max():.2f} mm off"
        yield Figure(f"{name} against onnxruntime, best of {candidates}", measured, "within 1 mm", apart.max() < 1)


def _without_networks(pipeline: Pipeline, draws: list[Generate]) -> float:
    """Poses a second in the GPU's batches, with the networks' answers played back from a first run."""
    answers, call = [], Network.__call__

    def recording(network: Network, **arrays: Array) -> object:
        answers.append(call(network, **arrays))
        return answers[-1]

    with patch.dict(BATCH, cpu=BATCH["cuda"]):
        with patch.object(Network, "__call__", recording):
            _run(pipeline, draws)
        with patch.object(Network, "__call__", side_effect=answers):
            return len(draws) / timed(lambda: _run(pipeline, draws))


def _cuda(cpu: Pipeline) -> Iterator[Figure]:
    runtime, draws = Runtime("", "auto"), [Generate(prompt, candidates=1) for prompt in inputs.prompts(10_100)]
    yield Figure(
        "The most that any GPU could give one process", f"{_without_networks(cpu, draws[:2048]):,.0f} a second"
    )
    if runtime.device != "cuda":
        yield Figure("10,000 poses on a GPU", "not measured: no CUDA")
        return
    gpu = Pipeline(runtime)
    yield from _agreement(cpu, gpu, "The GPU")
    rate = 10_000 / timed(lambda: _run(gpu, draws[100:]))
    yield Figure("10,000 poses on a GPU, one candidate", f"{rate:,.0f} a second", "10,000", rate >= 10_000)
