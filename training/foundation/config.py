"""Typed configuration: each field of a dataclass is a command-line flag."""

import argparse
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, TypeVar, get_args, get_origin, get_type_hints

from ...core.errors import PosewrightError

Config = TypeVar("Config")
Device = Literal["auto", "cpu", "cuda"]

_LARGEST = 2**31 - 1


def option(default: Any = MISSING, about: str = "") -> Any:
    """A field with its line of help. Without a default the flag is required."""
    return field(default=default, metadata={"about": about})


@dataclass(frozen=True, kw_only=True)
class Flags:
    """The flags of a command. No number among them may be negative or absurd."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            for number in value if isinstance(value, tuple) else (value,):
                if isinstance(number, int | float) and not 0 <= number <= _LARGEST:
                    raise PosewrightError(f"{flag(name)} cannot be {number}.")

    def require_positive(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) == 0:
                raise PosewrightError(f"{flag(name)} must be above zero.")

    def require_counts(self, **most: int) -> None:
        """From one up to a limit above real use. Past it, the system would end the process for its memory."""
        for name, limit in most.items():
            if not 1 <= getattr(self, name) <= limit:
                raise PosewrightError(f"{flag(name)} must lie between 1 and {limit:,}.")

    def require_share(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) > 1:
                raise PosewrightError(f"{flag(name)} must lie between 0 and 1.")


@dataclass(frozen=True, kw_only=True)
class TrainConfig(Flags):
    """What every trainer takes. A subclass adds fields and changes defaults."""

    subject: ClassVar[str] = ""
    """Its name after `posewright-train train`, which marks its checkpoints."""

    run: Path = option(about="folder for the checkpoint and the logs; a run found there is resumed")
    steps: int = option(10_000, "steps in all, counting those already made")
    minutes: float | None = option(None, "stop with a checkpoint after this long; the same command goes on from it")
    batch: int = option(256, "samples a step, for each process")
    seed: int = option(0, "of the first weights, the batches and the noise")
    learning_rate: float = option(1e-3, "at its peak")
    warmup: int = option(100, "steps over which the rate rises")
    cooldown: float = option(0.4, "last share of the steps, over which the rate falls to zero")
    betas: tuple[float, float] = option((0.9, 0.99), "of AdamW")
    weight_decay: float = option(0.01, "on matrices only")
    clip: float = option(1.0, "largest gradient norm; 0 for no limit")
    average: float = option(0.999, "decay of the average of the weights, which is what gets exported; 0 for none")
    device: Device = option("auto", "where to train")
    precision: Literal["auto", "bf16", "fp32"] = option("auto", "auto is mixed bf16 where the hardware has it")
    graphs: bool = option(False, "on a GPU, replay each step as a CUDA graph")
    log_every: int = option(50, "steps between TensorBoard points")
    save_every: int = option(1000, "steps between checkpoints, each with a validation")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("steps", "minutes", "learning_rate", "log_every", "save_every")
        self.require_counts(batch=16_384)
        self.require_share("cooldown")
        if max(self.average, *self.betas) >= 1:
            raise PosewrightError("--average and --betas must be below 1.")

    def rate_factor(self, step: int) -> float:
        """The share of the peak learning rate. It is flat in the middle, so a resumed run may change its length."""
        return min(1.0, (step + 1) / max(self.warmup, 1), (self.steps - step) / max(self.cooldown * self.steps, 1))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, config: type) -> None:
    hints = get_type_hints(config)
    for entry in fields(config):
        required = entry.default is MISSING
        shown = " ".join(map(str, entry.default)) if isinstance(entry.default, tuple) else str(entry.default)
        about = _about(config, entry) + ("" if required or shown in ("", "None") else f" (default: {shown})")
        parser.add_argument(
            flag(entry.name), default=entry.default, required=required, help=about, **_reader(hints[entry.name])
        )


def from_flags(config: type[Config], flags: Mapping[str, Any]) -> Config:
    return config(**{name: tuple(value) if isinstance(value, list) else value for name, value in flags.items()})


def _about(config: type, entry: Field[Any]) -> str:
    """A field that only changes a default keeps its parent's help."""
    versions = (getattr(base, "__dataclass_fields__", {}).get(entry.name) for base in config.__mro__)
    return next((v.metadata["about"].replace("%", "%%") for v in versions if v and v.metadata.get("about")), "")


def _reader(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return _reader(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return {"choices": arguments}
    if origin is tuple:
        return {"nargs": "+" if ... in arguments else len(arguments), **_reader(arguments[0])}
    return {"action": argparse.BooleanOptionalAction} if hint is bool else {"type": hint}
