"""The progress bar and the TensorBoard log."""

import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from tqdm import tqdm

from ...core.formats.files import writing


class Progress:
    def __init__(self, run: Path, step: int, steps: int, silent: bool) -> None:
        self._log = None if silent else run / f"events.out.tfevents.{time.time_ns()}"
        # TensorBoard then drops the points that a killed run logged after its last checkpoint.
        start = Event(step=step + 1, session_log=SessionLog(status=SessionLog.START))
        self._append(Event(file_version="brain.Event:2"), start)
        self._bar = tqdm(initial=step, total=steps, unit="step", disable=silent, mininterval=1, dynamic_ncols=True)
        self._pending: dict[str, list[torch.Tensor]] = defaultdict(list)

    def add(self, prefix: str, terms: Mapping[str, torch.Tensor]) -> None:
        """Terms stay on their device until `log`, so that a step never waits for the GPU."""
        for name, term in terms.items():
            self._pending[f"{prefix}/{name}"].append(term)

    def advance(self) -> None:
        self._bar.update()

    def log(self, step: int) -> None:
        means = {name: float(torch.stack(terms).mean()) for name, terms in self._pending.items()}
        self._pending.clear()
        self._bar.set_postfix({name: mean for name, mean in means.items() if name.endswith("/loss")}, refresh=False)
        self._write(step, means)

    def report(self, step: int, figures: Mapping[str, float]) -> None:
        self._bar.write(f"step {step}: " + ", ".join(f"{name} {figure:.4g}" for name, figure in figures.items()))
        self._write(step, {f"validation/{name}": figure for name, figure in figures.items()})

    def _write(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=scalar) for name, scalar in scalars.items()]
        self._append(Event(step=step, summary=Summary(value=values)))

    def _append(self, *events: Event) -> None:
        """Not through a SummaryWriter, whose thread meets a full disk with a traceback."""
        if self._log:
            with writing(self._log):
                self._log.parent.mkdir(parents=True, exist_ok=True)
                with self._log.open("ab") as file:
                    for event in events:
                        event.wall_time = time.time()
                        RecordWriter(file).write(event.SerializeToString())

    def close(self) -> None:
        self._bar.close()
