"""A model folder, and the choice of back end."""

import ctypes
import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..body.rotations import Array
from ..errors import PosewrightError
from .digests import SHIPPED
from .header import Header, mismatched


class Backend(Protocol):
    header: Header

    def run(self, inputs: dict[str, Array]) -> list[Array]: ...


class Network:
    """Call it as you would the torch network, with named arrays. It returns an array, or a tuple of them."""

    def __init__(self, path: Path, backend: Backend) -> None:
        self.path = path
        self.settings = backend.header.settings
        self.notes = backend.header.notes
        self._backend = backend

    def __call__(self, **inputs: Array) -> Any:
        types = self._backend.header.inputs
        if inputs.keys() != types.keys():
            raise mismatched(self.path)
        outputs = self._backend.run({name: np.ascontiguousarray(inputs[name], types[name]) for name in types})
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


class Runtime:
    """Loads each network on first use, from `folder` if that has it and else from the shipped weights.

    `device` is auto, cpu, cuda, or eager: torch on the CPU, the baseline of the benchmarks.
    """

    def __init__(self, folder: Path | str | None = None, device: str = "auto") -> None:
        self.folder = Path(folder) if folder else SHIPPED
        if folder and not self.folder.is_dir():
            raise PosewrightError(f"The model folder {folder} does not exist.")
        if folder and not any((SHIPPED / file.name).exists() for file in self.folder.glob("*.onnx")):
            raise PosewrightError(f"The model folder {folder} holds no network from `posewright-train export`.")
        self._wanted = device
        self._networks: dict[str, Network] = {}

    @cached_property
    def device(self) -> str:
        """cpu or cuda."""
        if self._wanted in ("cpu", "eager"):
            return "cpu"
        obstacle = _cuda_obstacle()
        if obstacle and self._wanted == "cuda":
            raise PosewrightError(f"CUDA cannot be used, because {obstacle}.")
        return "cpu" if obstacle else "cuda"

    def path(self, filename: str) -> Path:
        for folder in (self.folder, SHIPPED):
            if (folder / filename).is_file():
                return folder / filename
        raise PosewrightError(f"The weights {self.folder / filename} are missing: install Posewright again.")

    def network(self, name: str) -> Network:
        if name not in self._networks:
            path = self.path(f"{name}.onnx")
            self._networks[name] = Network(path, self._open(path))
        return self._networks[name]

    def _open(self, path: Path) -> Backend:
        if self.device == "cuda" or self._wanted == "eager":
            from .torch_backend import TorchBackend

            return TorchBackend(path, self.device)
        from .onnx_backend import OnnxBackend

        return OnnxBackend(path)


def _cuda_obstacle() -> str:
    """Why CUDA is out of reach, if it is. Importing torch takes seconds, so the cheap checks come first."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "this computer has no NVIDIA driver"
    if missing := [package for package in ("torch", "onnx") if not find_spec(package)]:
        return f"{sys.executable} lacks {' and '.join(missing)}"
    from .torch_backend import has_cuda

    return "" if has_cuda() else f"the torch in {sys.executable} finds no GPU"
