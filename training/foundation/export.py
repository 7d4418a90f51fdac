"""A torch network as one ONNX file, which onnxruntime runs and torch loads back."""

import logging
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from onnx import helper, numpy_helper

from ...core.errors import PosewrightError
from ...core.formats.files import replacing
from ...core.runtime.digests import sealed
from ...core.runtime.header import Header
from .config import option


@dataclass(frozen=True, kw_only=True)
class ExportConfig:
    run: Path = option(about="the folder of a training run")
    out: Path = option(about="the model folder to write into")


def export(
    network: torch.nn.Module,
    path: Path,
    example: Mapping[str, torch.Tensor],
    *,
    axes: Mapping[str, Mapping[int, str]] | None = None,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Write `network`, a class of `core.networks` whose `settings` attribute holds its constructor's arguments.

    `example` has the arguments of `forward` by name. Axis 0 of each is the free batch axis, unless `axes` names
    an input's free axes, as in `{"tokens": {0: "batch", 1: "length"}}`. Free axes need a size above one here.
    """
    network = network.cpu().eval()
    free = {name: dict((axes or {}).get(name, {0: "batch"})) for name in example}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network, kwargs=dict(example), dynamic_shapes=free, opset_version=20, optimize=False, verbose=False
        )
    assert program is not None
    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    model = _simplified(program.model_proto, set(state))
    _store_weights(model.graph, state)
    header = Header(
        architecture=f"{type(network).__module__.rpartition('.')[2]}.{type(network).__name__}",
        settings=getattr(network, "settings", {}),
        inputs={name: str(tensor.numpy().dtype) for name, tensor in example.items()},
        notes=dict(notes or {}),
    )
    helper.set_model_props(model, header.metadata())
    with replacing(path) as draft:
        draft.write_bytes(sealed(model.SerializeToString()))


def _simplified(model: onnx.ModelProto, weights: set[str]) -> onnx.ModelProto:
    """The graph optimised and without its weights. They pose as inputs meanwhile, or they would be folded away."""
    graph, inputs = model.graph, len(model.graph.input)
    for tensor in [tensor for tensor in graph.initializer if tensor.name in weights]:
        graph.input.append(helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
        graph.initializer.remove(tensor)
    model = onnxscript.optimizer.optimize(model)
    graph = model.graph
    del graph.input[inputs:], graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of the exporting machine
    model.ir_version = 9  # what onnxruntime 1.18 reads
    return model


def _store_weights(graph: onnx.GraphProto, state: dict[str, np.ndarray]) -> None:
    """Add the weights under torch's names: matrices in fp16, widened when a session starts, and vectors as they are."""
    halved = {name for name, array in state.items() if array.dtype == np.float32 and array.ndim > 1}
    for name, array in state.items():
        stored = array.astype(np.float16) if name in halved else array
        if np.isnan(stored).any() or (np.isinf(stored) & np.isfinite(array)).any():
            raise PosewrightError(f"The weights {name} have diverged, so the network cannot be exported.")
        graph.initializer.append(numpy_helper.from_array(stored, name))
    for node in graph.node:
        node.input[:] = [f"{name}/fp32" if name in halved else name for name in node.input]
    for name in sorted(halved):
        graph.node.insert(0, helper.make_node("Cast", [name], [f"{name}/fp32"], to=onnx.TensorProto.FLOAT))
