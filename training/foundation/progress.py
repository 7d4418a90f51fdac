"""The progress bar and the TensorBoard log."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm


class Progress:
    def __init__(self, run: Path, step: int, steps: int, silent: bool) -> None:
        self._bar = tqdm(initial=step, total=steps, unit="step", disable=silent, mininterval=1, dynamic_ncols=True)
        self._writer = None if silent else SummaryWriter(run, purge_step=step + 1)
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
        if self._writer:
            for name, scalar in scalars.items():
                self._writer.add_scalar(name, scalar, step)
            self._writer.flush()

    def close(self) -> None:
        self._bar.close()
        if self._writer:
            self._writer.close()
