"""Checkpoints: one safetensors file a run, replaced atomically."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from ...core.errors import PosewrightError
from ...core.formats.files import replacing
from ...core.runtime import migration

FORMAT = "2"
FILENAME = "checkpoint.safetensors"
_DESCRIPTION = ("subject", "step", "config", "notes")


@dataclass(frozen=True)
class Checkpoint:
    run: Path
    subject: str
    """The trainer that made it, as in `TrainConfig.subject`."""
    step: int
    config: dict[str, Any]
    """The fields of the run's configuration, as JSON gives them back."""
    notes: dict[str, Any]
    """What gives the weights their meaning, such as the names of a network's outputs."""
    parts: dict[str, dict[str, torch.Tensor]]
    """Named state dicts: `model`, `average` and one for each optimiser."""

    def save(self) -> None:
        tensors = {
            f"{part}/{name}": tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
            for part, state in self.parts.items()
            for name, tensor in state.items()
        }
        metadata = {"format": FORMAT, **{name: json.dumps(getattr(self, name)) for name in _DESCRIPTION}}
        metadata["crc32"] = _digest(tensors)
        with replacing(self.run / FILENAME) as draft, draft.open("wb") as file:
            file.write(safetensors.torch.save(tensors, metadata))
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name without its content

    @classmethod
    def load(cls, run: Path, subject: str | None = None) -> "Checkpoint":
        """Refuses the run of any trainer but `subject`, if that is given."""
        path = run / FILENAME
        if not path.is_file():
            raise PosewrightError(f"There is no checkpoint in {run}: train there first.")
        parts: dict[str, dict[str, torch.Tensor]] = {}
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("format") not in ("1", FORMAT) or not metadata.keys() >= set(_DESCRIPTION):
                    raise PosewrightError(f"{path} is not a checkpoint of this version of Posewright.")
                keys = file.keys()
                tensors = {key: file.get_tensor(key).clone() for key in keys}  # off the mapped file
            if metadata.get("crc32") not in (None, _digest(tensors)):  # release 0.1.0 stored none
                raise ValueError("another digest")
            for key, tensor in tensors.items():
                part, _, name = key.partition("/")
                parts.setdefault(part, {})[name] = tensor
            checkpoint = cls(run=run, parts=parts, **{name: json.loads(metadata[name]) for name in _DESCRIPTION})
        except (safetensors.SafetensorError, ValueError) as error:
            raise PosewrightError(f"The checkpoint {path} is truncated or damaged.") from error
        if subject not in (None, checkpoint.subject):
            raise PosewrightError(f"The run in {run} is one of `train {checkpoint.subject}`, not of `train {subject}`.")
        return checkpoint if metadata["format"] == FORMAT else checkpoint._from_first_format()

    def _from_first_format(self) -> "Checkpoint":
        parts = {
            part: {migration.weight_name(name): tensor for name, tensor in state.items()}
            for part, state in self.parts.items()
        }
        notes = migration.with_flow_conditions(self.notes) if self.subject in ("flow", "style") else self.notes
        return replace(self, parts=parts, notes=notes)

    def require(self, notes: Mapping[str, Any]) -> None:
        """Refuse to go on if a file behind the run's notes has been edited."""
        for name, value in json.loads(json.dumps(notes)).items():
            if self.notes.get(name) != value:
                raise PosewrightError(
                    f"The run in {self.run} was trained with other {name}: put those back, or start another --run."
                )

    def restore(self, model: torch.nn.Module, part: str = "average") -> None:
        """Give `model` the run's result, which is its averaged weights, or another part."""
        try:
            model.load_state_dict(self.parts[part])
        except (KeyError, RuntimeError) as error:
            raise PosewrightError(f"The checkpoint in {self.run} belongs to another network.") from error


def _digest(tensors: Mapping[str, torch.Tensor]) -> str:
    crc = 0
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, crc)
    return f"{crc:08x}"


def load_weights(network: torch.nn.Module, path: Path) -> None:
    """From a plain safetensors file of its state."""
    try:
        network.load_state_dict(safetensors.torch.load(path.read_bytes()))
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise PosewrightError(f"{path} is damaged, or holds the weights of another network.") from error


def flatten(optimiser: torch.optim.Optimizer) -> dict[str, torch.Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{index}.{name}": tensor for index, moments in state.items() for name, tensor in moments.items()}


def unflatten(optimiser: torch.optim.Optimizer, tensors: Mapping[str, torch.Tensor]) -> None:
    state: dict[int, dict[str, torch.Tensor]] = {}
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for key, tensor in tensors.items():
        index, name = key.split(".")
        parameter = parameters[int(index)]
        if tensor.shape == parameter.shape:  # the fused optimiser needs moments laid out like their parameter
            tensor = torch.empty_like(parameter).copy_(tensor)
        state.setdefault(int(index), {})[name] = tensor
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
