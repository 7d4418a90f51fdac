"""From a request to its results: an engine makes each pose, and transfer fits it to the character.

This is where models load, on first use, so Blender's own process reaches it only through the worker.
"""

import importlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from .body.body import CANONICAL
from .body.pose import Pose
from .engines.draw import Draw, Generated
from .request import Copy, Lift, Request, Result, Source, Target

_MAKERS = {
    "direct": (".engines.direct", "DirectEngine"),
    "keypoints": (".engines.keypoints", "KeypointsEngine"),
    "lift": (".lifting", "Lifter"),
}
_BATCH, _CUDA_BATCH = 32, 2048
"""Poses made together. Results, and so progress, come between batches."""


def run(request: Request) -> Iterator[Result]:
    size = _CUDA_BATCH if request.device == "cuda" else _BATCH
    for start in range(0, len(request.sources), size):
        for _, group in groupby(request.sources[start : start + size], type):
            sources = list(group)
            for source, generated in zip(sources, _made(sources, request), strict=True):
                yield Result(generated, _fitted(source, generated, request.target))


def _made(sources: list[Any], request: Request) -> list[Generated]:
    """Canonical poses for sources of one kind."""
    match sources[0]:
        case Draw():
            return _maker(request.engine, request.model, request.device).generate(sources)
        case Lift():
            return _maker("lift", request.model, request.device).lift(sources)
        case Copy():
            return [_canonical(copy) for copy in sources]
    return sources


@lru_cache(maxsize=len(_MAKERS))
def _maker(name: str, model: str, device: str) -> Any:
    module, kind = _MAKERS[name]
    return getattr(importlib.import_module(module, __package__), kind)(model, device)


def _canonical(copy: Copy) -> Generated:
    root = copy.pose.root * CANONICAL.leg_length / copy.body.leg_length
    return Generated(Pose(copy.pose.rotations, root), prompt="", seed=0, engine="copy")


def _fitted(source: Source, generated: Generated, target: Target | None) -> Pose:
    if target is None:
        return generated.pose
    from .transfer import adapt

    if isinstance(source, Copy):
        return adapt(source.pose, target, source=source.body)
    return adapt(generated.pose, target, facts=generated.facts)
