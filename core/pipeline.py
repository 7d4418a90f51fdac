"""From a request to its results: an engine makes each pose, and transfer fits it to the character.

This is where models load, on first use, so Blender's own process reaches it only through the worker.
"""

import importlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any

from .body.body import CANONICAL
from .body.pose import Pose
from .body.rotations import from_rotvec, to_rotvec
from .engines.draw import Draw, Generated
from .request import Copy, Lift, Request, Result, Source, Target
from .runtime import Runtime

_MAKERS = {
    "direct": (".engines.direct", "DirectEngine"),
    "keypoints": (".engines.keypoints", "KeypointsEngine"),
    "lift": (".lifting.lifter", "Lifter"),
}
_BATCH = {"cpu": 32, "cuda": 2048}
"""Poses made together. Results, and so progress, come between batches."""


class Pipeline:
    """The engines of one model folder on one device."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._makers: dict[str, Any] = {}

    def run(self, request: Request) -> Iterator[Result]:
        for kind, group in groupby(request.sources, type):
            sources = list(group)
            size = _BATCH[self._runtime.device if kind in (Draw, Lift) else "cpu"]
            for start in range(0, len(sources), size):
                batch = sources[start : start + size]
                for source, generated in zip(batch, _snapped(self._make(batch, request.engine)), strict=True):
                    yield self._fit(source, generated, request.target)

    def _make(self, sources: list[Any], engine: str) -> list[Generated]:
        """Canonical poses for sources of one kind."""
        match sources[0]:
            case Draw():
                return self._maker(engine).generate(sources)
            case Lift():
                return self._maker("lift").lift(sources)
            case Copy():
                return [
                    Generated(_canonical(copy), prompt="", seed=0, engine="copy", hands=copy.hands) for copy in sources
                ]
        return sources

    def _fit(self, source: Source, generated: Generated, target: Target | None) -> Result:
        if target is None:
            return Result(generated, generated.pose)
        from .transfer.adaptation import adapt, bearing_hands

        pose, body = (source.pose, source.body) if isinstance(source, Copy) else (generated.pose, CANONICAL)
        if target.adapt:
            generated = replace(generated, hands=bearing_hands(pose, generated.hands, generated.facts, body))
        return Result(generated, adapt(pose, target, generated.facts, body, generated.hands, self._runtime))

    def _maker(self, name: str) -> Any:
        if name not in self._makers:
            module, kind = _MAKERS[name]
            self._makers[name] = getattr(importlib.import_module(module, __package__), kind)(self._runtime)
        return self._makers[name]


def run(request: Request) -> Iterator[Result]:
    """Results in the order of the sources. The models stay loaded until another folder or device is asked for."""
    return _pipeline(request.model, request.device).run(request)


@lru_cache(maxsize=1)
def _pipeline(model: str, device: str) -> Pipeline:
    return Pipeline(Runtime(model, device))


def _snapped(made: list[Generated]) -> list[Generated]:
    """On a grid of 0.01 mm and 0.00001 radians.

    Fitting makes discrete choices, so the last bits that a batch or a pose file changes could move a limb visibly.
    """
    poses = Pose.stack([generated.pose for generated in made])
    poses = Pose(
        from_rotvec(to_rotvec(poses.rotations.astype(float)).round(5) + 0.0), poses.root.astype(float).round(5) + 0.0
    )
    return [replace(generated, pose=poses[index]) for index, generated in enumerate(made)]


def _canonical(copy: Copy) -> Pose:
    return Pose(copy.pose.rotations, copy.pose.root * CANONICAL.leg_length / copy.body.leg_length)
