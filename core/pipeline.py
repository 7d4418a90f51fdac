"""From a request to its results: an engine makes each pose, and transfer fits it to the character.

This is where models load, on first use, so Blender's own process reaches it only through the worker.
"""

import importlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

from .body.body import CANONICAL
from .body.pose import Pose
from .body.rotations import from_rotvec, to_rotvec
from .engines.draw import Draw, Engine, Generated
from .request import Copy, Lift, Request, Result, Source, Target
from .runtime import Runtime

_MODELS = {
    "direct": (".engines.direct", "DirectEngine"),
    "keypoints": (".engines.keypoints", "KeypointsEngine"),
    "lift": (".lifting.lifter", "Lifter"),
}
BATCH = {"cpu": 24, "cuda": 2048}
"""Poses made together. Results, and so progress, come between batches."""
_AT_ONCE = 2


class Pipeline:
    """The engines of one model folder on one device."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._models: dict[str, Any] = {}
        self._threads = ThreadPoolExecutor(_AT_ONCE)

    def run(self, request: Request) -> Iterator[Result]:
        """Two batches are made at a time, so that the networks of one run beside the solver of the other."""
        batches = list(self._batches(request.sources))
        coming = (self._threads.submit(self._maker(batch[0], request.engine), batch) for batch in batches)
        under_way = deque(islice(coming, _AT_ONCE))
        for batch in batches:
            made = under_way.popleft().result()
            under_way.extend(islice(coming, 1))
            for source, generated in zip(batch, _snapped(made), strict=True):
                yield self._fit(source, generated, request.target)

    def _batches(self, sources: Sequence[Source]) -> Iterator[list[Source]]:
        """Each of one kind."""
        for kind, group in groupby(sources, type):
            while batch := list(islice(group, BATCH[self._runtime.device if kind in (Draw, Lift) else "cpu"])):
                yield batch

    def _maker(self, source: Source, engine: str) -> Callable[[Any], list[Generated]]:
        """What makes canonical poses from sources of this one's kind."""
        match source:
            case Draw():
                chosen: Engine = self._model(engine)
                return chosen.generate
            case Lift():
                return self._model("lift").lift
            case Copy():
                return lambda copies: [_canonical(copy) for copy in copies]
        return list

    def _fit(self, source: Source, generated: Generated, target: Target | None) -> Result:
        if target is None:
            return Result(generated, generated.pose)
        from .transfer.adaptation import adapt, bearing_hands

        pose, body = (source.pose, source.body) if isinstance(source, Copy) else (generated.pose, CANONICAL)
        if target.adapt:
            generated = replace(generated, hands=bearing_hands(pose, generated.hands, generated.facts, body))
        return Result(generated, adapt(pose, target, generated.facts, body, generated.hands, self._runtime))

    def _model(self, name: str) -> Any:
        if name not in self._models:
            module, kind = _MODELS[name]
            self._models[name] = getattr(importlib.import_module(module, __package__), kind)(self._runtime)
        return self._models[name]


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


def _canonical(copy: Copy) -> Generated:
    pose = Pose(copy.pose.rotations, copy.pose.root * CANONICAL.leg_length / copy.body.leg_length)
    return Generated(pose, prompt="", seed=0, engine="copy", hands=copy.hands)
