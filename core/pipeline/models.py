"""The generators of one runtime. Each is imported and loaded when it is first needed, for a short cold start."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..generators.tasks import Engine
from ..runtime import Runtime

if TYPE_CHECKING:
    from ..papers.lifter import Lifter


class Models:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._models: dict[str, Any] = {}
        self._loading = threading.Lock()

    def engine(self, name: str) -> Engine:
        return self._model(name)

    def lifter(self) -> "Lifter":
        return self._model("lifter")

    def _model(self, name: str) -> Any:
        with self._loading:
            if name not in self._models:
                self._models[name] = _model_class(name)(self.runtime)
        return self._models[name]


def _model_class(name: str) -> Callable[[Runtime], Any]:
    if name == "direct":
        from ..generators.direct import DirectEngine

        return DirectEngine
    if name == "keypoints":
        from ..generators.keypoints import KeypointsEngine

        return KeypointsEngine
    from ..papers.lifter import Lifter

    return Lifter
