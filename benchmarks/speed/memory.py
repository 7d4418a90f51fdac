"""The worker's memory over 10,000 separate requests. Reads /proc, so it needs Linux."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from ...core.body.body import CANONICAL
from ...core.jobs import Apply, Generate
from ...core.request import ENGINES, Options, Request
from ...core.scene import Scene
from ...core.worker.client import Worker
from . import inputs
from .measuring import Figure, megabytes, shown

_REQUESTS, _SETTLED = 10_000, 1_000
_FULL_EVERY, _RAW_EVERY = 50, 4
"""For a short run, one request in 50 ranks and adapts, one in 4 takes the raw model, and the rest apply a pose."""


def figures(_folder: Path) -> Iterator[Figure]:
    sizes, start = [], time.perf_counter()
    with Worker() as worker:
        for index, prompt in enumerate(inputs.prompts(_REQUESTS), start=1):
            body = CANONICAL.scaled(0.5 + index / _REQUESTS)
            if index % _FULL_EVERY == 0:
                worker.run(Request([Generate(prompt, index)], ENGINES[index // _FULL_EVERY % 2], Scene(body)))
            elif index % _RAW_EVERY == 1:
                (latest,) = worker.run(Request([Generate(prompt, index, candidates=1)]))
            else:
                worker.run(Request([Apply(latest.generated)], scene=Scene(body), options=Options(adapt=False)))
            if index in (_SETTLED, _REQUESTS):
                sizes.append((megabytes(worker.pid), megabytes(os.getpid())))
        seconds = time.perf_counter() - start
        for engine in ENGINES:
            worker.run(Request([Generate(prompt) for prompt in inputs.prompts(320)], engine, Scene(CANONICAL)))
        peak = megabytes(worker.pid, "VmHWM")
    yield Figure("10,000 requests through the worker", shown(seconds))
    for who, early, late in zip(("worker", "caller"), *sizes, strict=True):
        measured = f"{early:.0f} MB, {late:.0f} MB"
        yield Figure(f"The {who}'s memory after 1,000 and 10,000", measured, "flat", late < 1.05 * early)
    yield Figure("The worker's peak, with batches on both engines", f"{peak:.0f} MB", "under 350 MB", peak < 350)
