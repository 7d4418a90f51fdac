"""The 3D pose model: from a noisy pose and its conditions to the clean pose."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_OCTAVES = 8
_FREQUENCY_RATIO = 1.7
"""Of the sinusoids that encode the time."""


class Block(nn.Module):
    def __init__(self, width: int, context: int) -> None:
        super().__init__()
        self.modulate = nn.Linear(context, 2 * width)
        self.up_projection = nn.Linear(width, 2 * width)
        self.down_projection = nn.Linear(2 * width, width)
        nn.init.zeros_(self.down_projection.weight)

    def forward(self, hidden: Tensor, context: Tensor) -> Tensor:
        scale, shift = self.modulate(context).chunk(2, -1)
        normal = functional.layer_norm(hidden, scale.shape[-1:])
        return hidden + self.down_projection(functional.silu(self.up_projection(normal * (1 + scale) + shift)))


class Flow(nn.Module):
    """A residual MLP that is conditioned through adaptive layer norm. `core.generators` has the encodings."""

    def __init__(self, state: int, condition: int, width: int = 512, context: int = 256, blocks: int = 4) -> None:
        super().__init__()
        self.settings = {"state": state, "condition": condition, "width": width, "context": context, "blocks": blocks}
        self.input_projection = nn.Linear(state + condition + 2 * _OCTAVES, width)
        self.context_projection = nn.Linear(condition + 2 * _OCTAVES, context)
        self.blocks = nn.ModuleList(Block(width, context) for _ in range(blocks))
        self.output_projection = nn.Linear(width, state)

    def forward(self, state: Tensor, time: Tensor, condition: Tensor) -> Tensor:
        """`time` (batch,) runs from 0, pure noise, to 1."""
        phases = time[:, None] * torch.pow(_FREQUENCY_RATIO, torch.arange(_OCTAVES, device=time.device))
        known = torch.cat([condition, phases.sin(), phases.cos()], -1)
        context = functional.silu(self.context_projection(known))
        hidden = self.input_projection(torch.cat([state, known], -1))
        for block in self.blocks:
            hidden = block(hidden, context)
        return self.output_projection(hidden)

    def with_conditions(self, columns: list[int]) -> "Flow":
        """A copy for other conditions. Each has the weights of that column here, or none if the column is -1."""
        flow = Flow(**self.settings | {"condition": len(columns)})
        weights = self.state_dict()
        for name, first in (("input_projection.weight", self.settings["state"]), ("context_projection.weight", 0)):
            before, conditions, after = weights[name].tensor_split([first, first + self.settings["condition"]], dim=1)
            weights[name] = torch.cat([before, functional.pad(conditions, (0, 1))[:, columns], after], dim=1)
        flow.load_state_dict(weights)
        return flow
