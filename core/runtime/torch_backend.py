"""Exported weights back in torch: for CUDA, and for fine-tuning."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError

from ..body.rotations import Array
from ..errors import PosewrightError
from . import migration
from .digests import check, damaged
from .header import Header, mismatched

_GPU_FULL = ("out of memory", "ALLOC_FAILED")
"""A GPU that another program fills fails in the driver, cuBLAS or cuDNN, before torch's own allocator is asked."""


def has_cuda() -> bool:
    return torch.cuda.is_available()


def load(path: Path) -> Any:
    """The torch network that was exported to `path`, in fp32 and in eval mode."""
    return _rebuild(_parse(path), path)


def _parse(path: Path) -> onnx.ModelProto:
    check(path)
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError as error:
        raise damaged(path) from error
    if not model.opset_import:
        raise damaged(path)
    return model


def _header(model: onnx.ModelProto, path: Path) -> Header:
    return Header.read({entry.key: entry.value for entry in model.metadata_props}, path)


def _rebuild(model: onnx.ModelProto, path: Path) -> torch.nn.Module:
    header = _header(model, path)
    stored = {migration.weight_name(tensor.name): tensor for tensor in model.graph.initializer}
    try:
        module, name = header.architecture.split(".")
        architecture = getattr(import_module(f"...networks.{module}", __name__), name)
        if not issubclass(architecture, torch.nn.Module):
            raise mismatched(path)
        network = architecture(**header.settings)
        network.load_state_dict({k: torch.tensor(onnx.numpy_helper.to_array(stored[k])) for k in network.state_dict()})
    except (ImportError, AttributeError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise mismatched(path) from error
    return network.eval()


@contextmanager
def enough_memory() -> Iterator[None]:
    """Running out of it becomes a plain error, and the GPU gets back what the failed work held."""
    try:
        yield
    except RuntimeError as error:
        if "DefaultCPUAllocator" in str(error):
            raise MemoryError from error
        if not isinstance(error, torch.OutOfMemoryError) and not any(sign in str(error) for sign in _GPU_FULL):
            raise
        traceback.clear_frames(error.__traceback__)
        torch.cuda.empty_cache()
        raise PosewrightError("The GPU is out of memory: free some, ask for less at once, or use the CPU.") from error


class TorchBackend:
    def __init__(self, path: Path, device: str) -> None:
        model = _parse(path)
        self.header = _header(model, path)
        self._path = path
        self._device = device
        self._shapes = {
            value.name: [axis.dim_value for axis in value.type.tensor_type.shape.dim] for value in model.graph.input
        }
        torch.backends.cudnn.allow_tf32 = False  # results must agree with the CPU's
        with enough_memory():
            self._network = _rebuild(model, path).to(device)

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        for name, sizes in self._shapes.items():  # a size of zero is a free axis
            shape = inputs[name].shape
            if len(shape) != len(sizes) or any(size not in (0, got) for size, got in zip(sizes, shape, strict=True)):
                raise mismatched(self._path)
        with enough_memory(), torch.inference_mode():
            outputs = self._network(**{name: torch.tensor(a, device=self._device) for name, a in inputs.items()})
            return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else (outputs,))]
