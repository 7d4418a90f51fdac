"""The 3D pose model: from a noisy pose and its conditions to the clean pose."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_OCTAVES = 8


class Block(nn.Module):
    def __init__(self, width: int, context: int) -> None:
        super().__init__()
        self.modulate = nn.Linear(context, 2 * width)
        self.widen, self.narrow = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        nn.init.zeros_(self.narrow.weight)

    def forward(self, hidden: Tensor, context: Tensor) -> Tensor:
        scale, shift = self.modulate(context).chunk(2, -1)
        normal = functional.layer_norm(hidden, scale.shape[-1:])
        return hidden + self.narrow(functional.silu(self.widen(normal * (1 + scale) + shift)))


class Flow(nn.Module):
    """A residual MLP that is conditioned through adaptive layer norm. `core.engines.flow` has the encodings."""

    def __init__(self, state: int, condition: int, width: int = 512, context: int = 256, blocks: int = 4) -> None:
        super().__init__()
        self.settings = {"state": state, "condition": condition, "width": width, "context": context, "blocks": blocks}
        self.enter = nn.Linear(state + condition + 2 * _OCTAVES, width)
        self.summarise = nn.Linear(condition + 2 * _OCTAVES, context)
        self.blocks = nn.ModuleList(Block(width, context) for _ in range(blocks))
        self.leave = nn.Linear(width, state)

    def forward(self, state: Tensor, time: Tensor, condition: Tensor) -> Tensor:
        """`time` (batch,) runs from 0, pure noise, to 1."""
        phases = time[:, None] * torch.pow(1.7, torch.arange(_OCTAVES, device=time.device))
        known = torch.cat([condition, phases.sin(), phases.cos()], -1)
        context = functional.silu(self.summarise(known))
        hidden = self.enter(torch.cat([state, known], -1))
        for block in self.blocks:
            hidden = block(hidden, context)
        return self.leave(hidden)
