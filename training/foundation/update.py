"""One optimiser's step on one loss."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .config import TrainConfig
from .hardware import Hardware

Batch = dict[str, Tensor]
Terms = dict[str, Tensor]

_EAGER_STEPS = 3  # cuDNN and Adam allocate on their first steps, which a graph must not record


@dataclass(frozen=True)
class Objective:
    """A loss and what it trains. A GAN has two."""

    loss: Callable[[Batch], Terms]
    """Named scalars: `loss` is minimised, and all are logged. It runs under autocast and may use torch's random."""
    trains: Mapping[nn.Module, float]
    """Modules, each with its multiple of the learning rate. A later one overrides an earlier one that contains it."""
    name: str = "train"
    every: int = 1
    """It takes its turn on the last of every so many steps."""


class Update:
    def __init__(self, objective: Objective, config: TrainConfig, hardware: Hardware) -> None:
        self.objective, self._config, self._hardware = objective, config, hardware
        self._graphed = config.graphs and hardware.cuda
        factors = {p: f for module, f in objective.trains.items() for p in module.parameters() if p.requires_grad}
        self._parameters = list(factors)
        self.optimiser = torch.optim.AdamW(self._groups(factors), betas=config.betas, fused=True)
        self._calls = 0
        self._graph: torch.cuda.CUDAGraph | None = None

    def _groups(self, factors: Mapping[nn.Parameter, float]) -> Iterable[dict[str, object]]:
        groups: dict[tuple[float, bool], list[nn.Parameter]] = {}
        for parameter, factor in factors.items():
            groups.setdefault((factor, parameter.ndim > 1), []).append(parameter)
        for (factor, matrices), parameters in groups.items():
            rate = torch.zeros((), device=self._hardware.device)  # a tensor, so that a graph sees it change
            decay = self._config.weight_decay * matrices
            yield {"params": parameters, "lr": rate, "factor": factor, "weight_decay": decay}

    def __call__(self, batch: Batch, rate: float) -> Terms:
        for group in self.optimiser.param_groups:
            group["lr"].fill_(rate * group["factor"])
        return self._replay(batch) if self._graphed else self._step(batch)

    def _step(self, batch: Batch) -> Terms:
        self.optimiser.zero_grad()
        with self._hardware.autocast():
            terms = self.objective.loss(batch)
        terms["loss"].backward(inputs=self._parameters)
        if self._hardware.processes > 1:
            for parameter in self._parameters:  # a batch may use a layer that another process's does not
                parameter.grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            self._hardware.average([p.grad for p in self._parameters if p.grad is not None])
        if self._config.clip:
            nn.utils.clip_grad_norm_(self._parameters, self._config.clip, foreach=True)
        self.optimiser.step()
        return {name: term.detach().float() for name, term in terms.items()}

    def _replay(self, batch: Batch) -> Terms:
        self._calls += 1
        if self._calls <= _EAGER_STEPS:
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                terms = self._step(batch)
            torch.cuda.synchronize()
            return terms
        if self._graph is None:
            for group in self.optimiser.param_groups:
                group["capturable"] = True  # a fused Adam always is, and would warn of the eager steps if told sooner
            self._graph = torch.cuda.CUDAGraph()
            self._inputs = {name: tensor.clone() for name, tensor in batch.items()}
            with torch.cuda.graph(self._graph):
                self._outputs = self._step(self._inputs)
        for name, tensor in batch.items():
            self._inputs[name].copy_(tensor)
        self._graph.replay()
        return {name: term.clone() for name, term in self._outputs.items()}
