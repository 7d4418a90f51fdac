"""The pose transfer network of Zheng et al. (2021), Table E1 of the supplement, after FUNIT (Liu et al. 2019).

Skeletons are (batch, 15, axes). `width` is the channels of the first layer: 64 in the paper.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEAK = 0.2
"""The slope of the discriminator's ReLUs below zero."""


class Transfer(nn.Module):
    """The pose of one skeleton on the proportions of another."""

    def __init__(self, axes: int = 3, width: int = 64) -> None:
        super().__init__()
        self.settings = {"axes": axes, "width": width}
        wide = 8 * width
        self.pose_encoder = nn.Sequential(
            *_normalised(axes, width, 7),
            *(layer for a, b in pairwise((width, 2 * width, 4 * width, wide)) for layer in _normalised(a, b, 5)),
            _Residual(wide),
            _Residual(wide),
        )
        self.id_encoder = nn.Sequential(
            _conv(axes, width, 7),
            nn.ReLU(),
            *(layer for a in (1, 2, 2) for layer in (nn.Conv1d(a * width, 2 * width, 4, 2, 1), nn.ReLU())),
            nn.AdaptiveAvgPool1d(1),
            _conv(2 * width, width, 1),
            nn.Flatten(),
        )
        self.styles = nn.Sequential(
            nn.Linear(width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, 8 * wide),
        )
        self.styled = nn.ModuleList(_StyledResidual(wide) for _ in range(2))
        self.decoder = nn.Sequential(
            *(layer for a, b in pairwise((wide, 4 * width, 2 * width, width)) for layer in _normalised(a, b, 5)),
            _conv(width, axes, 7),
            nn.Tanh(),
        )
        for layer in [*self.id_encoder, *self.styles][:-1]:
            if isinstance(layer, nn.Conv1d | nn.Linear):  # or the identity fades on its way through seven layers
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, pose: Tensor, identity: Tensor) -> Tensor:
        code = self.pose_encoder(pose.transpose(1, 2))
        styles = self.styles(self.id_encoder(identity.transpose(1, 2)))
        for block, style in zip(self.styled, styles[..., None].chunk(2, dim=1), strict=True):
            code = block(code, style)
        return self.decoder(code).transpose(1, 2)


class Discriminator(nn.Module):
    """For each training identity, whether a skeleton is a real pose of it."""

    def __init__(self, identities: int, axes: int = 3, width: int = 64) -> None:
        super().__init__()
        sizes = [width << doubling for doubling in range(5)]
        blocks = (block for a, b in pairwise(sizes) for block in (_LeakyResidual(a, a), _LeakyResidual(a, b)))
        self.features = nn.Sequential(_conv(axes, width, 7), *blocks)
        self.scores = nn.Embedding(identities, sizes[-1] + 1)
        """The last convolution's filter and bias for each identity: only one of its channels is ever needed."""
        nn.init.normal_(self.scores.weight, std=sizes[-1] ** -0.5)

    def forward(self, skeleton: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        """A score at each joint (batch, 15), and the pooled features."""
        features = self.features(skeleton.transpose(1, 2))
        row = self.scores(label)
        scores = (row[:, None, :-1] @ functional.leaky_relu(features, _LEAK))[:, 0] + row[:, -1:]
        return scores.float(), features.float().mean(-1)


def _conv(inputs: int, outputs: int, kernel: int, bias: bool = True) -> nn.Conv1d:
    return nn.Conv1d(inputs, outputs, kernel, padding=kernel // 2, bias=bias)


def _normalised(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    """A group for each channel is instance normalisation, and trains faster on a CPU."""
    return [_conv(inputs, outputs, kernel, bias=False), nn.GroupNorm(outputs, outputs), nn.ReLU()]


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(*_normalised(channels, channels, 3), *_normalised(channels, channels, 3)[:-1])

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class _StyledResidual(nn.Module):
    """Adaptive instance normalisation: the identity gives each channel its scale and its shift."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = (_conv(channels, channels, 3, bias=False) for _ in range(2))
        self.norm = nn.GroupNorm(channels, channels, affine=False)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift, last_scale, last_shift = style.chunk(4, dim=1)
        branch = torch.addcmul(shift, self.norm(self.first(x)), 1 + scale).relu()
        return x + torch.addcmul(last_shift, self.norm(self.second(branch)), 1 + last_scale)


class _LeakyResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            _conv(inputs, inputs, 3), nn.LeakyReLU(_LEAK), _conv(inputs, outputs, 3), nn.LeakyReLU(_LEAK)
        )
        self.shortcut = nn.Identity() if inputs == outputs else _conv(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.shortcut(x) + self.branch(x)
