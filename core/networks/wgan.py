"""The generator and critic of Zhang et al., Adversarial Synthesis of Human Pose from Text (2020)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, relu

from .sizes import WGAN_NOISE

TEXT = 128
KEYPOINTS = 17
_SLOPE = 0.2


class Generator(nn.Module):
    """Noise (n, 128) and sentence vectors to heatmaps (n, 17, 64, 64) in [-1, 1]."""

    def __init__(self, width: int = 32, sentence: int = 300) -> None:
        super().__init__()
        self.settings = {"width": width, "sentence": sentence}
        channels = (WGAN_NOISE + TEXT, 8 * width, 4 * width, 2 * width, width, KEYPOINTS)
        self.text = nn.Linear(sentence, TEXT)
        self.up = nn.ModuleList(
            nn.ConvTranspose2d(before, after, 4, stride=2 if layer else 1, padding=1 if layer else 0, bias=False)
            for layer, (before, after) in enumerate(pairwise(channels))
        )
        self.norm = nn.ModuleList(nn.BatchNorm2d(size) for size in channels[1:-1])

    def forward(self, noise: Tensor, sentence: Tensor) -> Tensor:
        features = torch.cat([noise, leaky_relu(self.text(sentence), _SLOPE)], 1)[..., None, None]
        for up, norm in zip(self.up, self.norm, strict=False):
            features = relu(norm(up(features)))
        return torch.tanh(self.up[-1](features))


class Critic(nn.Module):
    """Heatmaps and sentence vectors to scores (n,). Only the vanilla GAN's is normalised."""

    def __init__(self, width: int = 32, sentence: int = 300, normalised: bool = False) -> None:
        super().__init__()
        channels = (KEYPOINTS, width, 2 * width, 4 * width, 8 * width)
        self.text = nn.Linear(sentence, TEXT)
        self.down = nn.ModuleList(nn.Conv2d(before, after, 4, 2, 1, bias=False) for before, after in pairwise(channels))
        self.norm = nn.ModuleList(
            nn.BatchNorm2d(size) if normalised and layer else nn.Identity() for layer, size in enumerate(channels[1:])
        )
        self.join = nn.Conv2d(channels[-1] + TEXT, channels[-1], 1, bias=False)
        self.score = nn.Conv2d(channels[-1], 1, 4, bias=False)

    def forward(self, heatmaps: Tensor, sentence: Tensor) -> Tensor:
        return self.judge(self.see(heatmaps), sentence)

    def see(self, heatmaps: Tensor) -> Tensor:
        """The half that needs no text, and nearly all of the work."""
        for down, norm in zip(self.down, self.norm, strict=True):
            heatmaps = leaky_relu(norm(down(heatmaps)), _SLOPE)
        return heatmaps

    def judge(self, features: Tensor, sentence: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):  # bf16 would round the text's share of a score away
            text = leaky_relu(self.text(sentence), _SLOPE)[..., None, None].expand(-1, -1, 4, 4)
            return self.score(leaky_relu(self.join(torch.cat([features.float(), text], 1)), _SLOPE)).flatten()
