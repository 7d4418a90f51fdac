"""From a request to its results: a generator makes each pose, and fitting puts it on the character.

This is where models load, on first use, so Blender's own process reaches it only through the worker.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ..body.body import CANONICAL, Body
from ..request import Request, Result
from ..runtime import Runtime
from .dispatch import Dispatch
from .models import Models

_AT_ONCE = 2
"""Batches under way, so that the networks of one run beside the solver of the other."""


class Pipeline:
    """Runs requests with the models of one folder on one device."""

    def __init__(self, runtime: Runtime) -> None:
        self._models = Models(runtime)
        self._threads = ThreadPoolExecutor(_AT_ONCE)
        self._last_body = CANONICAL

    def run(self, request: Request) -> Iterator[Result]:
        if request.scene:
            request = replace(request, scene=replace(request.scene, body=self._known(request.scene.body)))
        coming = map(self._threads.submit, Dispatch(self._models, request).batches())
        under_way = deque(islice(coming, _AT_ONCE))
        while under_way:
            results = under_way.popleft().result()
            under_way.extend(islice(coming, 1))
            yield from results

    def _known(self, body: Body) -> Body:
        """Each request brings its body anew, and what is worked out for a body is kept by its identity."""
        if not body.is_like(self._last_body):
            self._last_body = body
        return self._last_body


def run(request: Request) -> Iterator[Result]:
    """Results in the order of the jobs. The models stay loaded until another folder or device is asked for."""
    return _pipeline(request.model, request.device).run(request)


@lru_cache(maxsize=1)
def _pipeline(model: str, device: str) -> Pipeline:
    return Pipeline(Runtime(model, device))
