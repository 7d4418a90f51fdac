"""The training loop."""

import copy
import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
import torch
from torch import nn

from ...core.errors import PosewrightError
from ...core.runtime.torch_backend import enough_memory
from .checkpoint import FILENAME, Checkpoint, flatten, unflatten
from .config import TrainConfig, flag
from .hardware import Hardware, hardware_for
from .progress import Progress
from .update import Batch, Objective, Update

Model = TypeVar("Model", bound=nn.Module)

_MAY_CHANGE = {"run", "steps", "minutes", "cooldown", "device", "precision", "graphs", "log_every", "save_every"}


def fit(
    config: TrainConfig,
    build: Callable[[], Model],
    sample: Callable[[np.random.Generator], Mapping[str, Any]],
    objectives: Callable[[Model], list[Objective]],
    validate: Callable[[Model], Mapping[str, float]] | None = None,
    notes: Mapping[str, Any] | None = None,
) -> Model:
    """Train the model that `build` makes, or resume its run, and return its averaged weights on the CPU.

    `sample` draws a batch of named arrays, using no other source of chance than its argument.
    `validate` gets the averaged model, on the training device and in eval mode, at every checkpoint.
    `notes` are kept in the checkpoint for the export, and a resumed run must have the same.
    """
    with enough_memory(), _stop_requests(config.minutes) as should_stop:
        hardware = hardware_for(config)
        torch.manual_seed(config.seed)
        model = build().to(hardware.device).train()
        run = _Run(config, hardware, model, objectives(model), dict(notes or {}))
        with closing(Progress(config.run, run.step, config.steps, silent=hardware.rank > 0)) as progress:
            stopping = run.step >= config.steps
            while not stopping:
                run.advance(sample, progress)
                stopping = hardware.anyone(should_stop()) or run.step == config.steps
                saving = (stopping or run.step % config.save_every == 0) and hardware.rank == 0
                if saving:
                    run.save()
                if stopping or run.step % config.log_every == 0:
                    progress.log(run.step)
                if saving and validate:
                    with torch.no_grad():
                        progress.report(run.step, validate(run.average))
        if run.step < config.steps and hardware.rank == 0:
            print(f"Stopped at step {run.step} of {config.steps}. The same command goes on from here.")
        hardware.anyone(True)  # nobody goes on before the checkpoint is written
    return run.average.cpu()


def is_finished(config: TrainConfig) -> bool:
    """Whether `fit` made all of its steps, and was not stopped early."""
    return Checkpoint.load(config.run).step >= config.steps


def to_batch(arrays: Mapping[str, Any], device: torch.device) -> Batch:
    batch = {}
    for name, array in arrays.items():
        tensor = torch.as_tensor(array)
        tensor = tensor.float() if tensor.is_floating_point() else tensor
        # Any other copy to a GPU would wait until the step before has finished there.
        batch[name] = (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)
    return batch


class _Run:
    """Everything that a checkpoint holds."""

    def __init__(
        self, config: TrainConfig, hardware: Hardware, model: Any, objectives: list[Objective], notes: dict[str, Any]
    ) -> None:
        self.config, self.hardware, self.model, self._notes = config, hardware, model, notes
        self.average = copy.deepcopy(model).eval()
        self.updates = [Update(objective, config, hardware) for objective in objectives]
        self.step = 0
        self._settings = json.loads(json.dumps(asdict(config), default=os.path.abspath))
        pairs = list(zip(self.average.state_dict().values(), model.state_dict().values(), strict=True))
        self._averaged, self._live = zip(*(pair for pair in pairs if pair[0].is_floating_point()), strict=True)
        if (config.run / FILENAME).exists():
            self._resume(Checkpoint.load(config.run, config.subject))

    def advance(self, sample: Callable[[np.random.Generator], Mapping[str, Any]], progress: Progress) -> None:
        batch = to_batch(sample(self.hardware.seed(self.config.seed, self.step)), self.hardware.device)
        rate = self.config.learning_rate * self.config.rate_factor(self.step)
        self.step += 1
        for update in self.updates:
            if self.step % update.objective.every == 0:
                progress.add(update.objective.name, update(batch, rate))
        decay = min(self.config.average, self.step / (self.step + 9))  # forget the first weights quickly
        torch._foreach_lerp_(self._averaged, self._live, 1 - decay)
        progress.advance()

    def save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.model.parameters()):
            raise PosewrightError(f"Training diverged before step {self.step}: try a lower --learning-rate.")
        optimisers = {f"{update.objective.name}-adam": flatten(update.optimiser) for update in self.updates}
        parts = {"model": self.model.state_dict(), "average": self.average.state_dict(), **optimisers}
        Checkpoint(self.config.run, self.config.subject, self.step, self._settings, self._notes, parts).save()

    def _resume(self, checkpoint: Checkpoint) -> None:
        for name, value in self._settings.items():
            if name not in _MAY_CHANGE and (before := checkpoint.config.get(name, value)) != value:
                raise PosewrightError(
                    f"The run in {self.config.run} has {flag(name)} {before}, not {value}: "
                    "give the same to resume it, or choose another --run."
                )
        checkpoint.require(self._notes)
        checkpoint.restore(self.model, "model")
        checkpoint.restore(self.average)
        for update in self.updates:
            unflatten(update.optimiser, checkpoint.parts.get(f"{update.objective.name}-adam", {}))
        self.step = checkpoint.step


@contextmanager
def _stop_requests(minutes: float | None) -> Iterator[Callable[[], bool]]:
    """Gives a test of whether the time is up, or Ctrl+C or a scheduler has asked for the end."""
    deadline = time.monotonic() + 60 * (minutes or np.inf)

    def end_now(*_: object) -> None:
        nonlocal deadline
        deadline = 0

    handlers = {number: signal.signal(number, end_now) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: time.monotonic() >= deadline
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
