"""Batches of keypoints and sentence vectors. Heatmaps are 1,400 times larger, so they are drawn on the device."""

import numpy as np
import torch

from ...core.body.keypoints import OPPOSITE
from ...core.body.rotations import Array
from ...core.papers.sentences import SentenceVectors
from ...core.papers.wgan import SIDE
from ..data.coco import People

_TILT = np.radians(10)
_SPREAD = 4


class Batches:
    """Without `captioned` every person is drawn, and all sentence vectors are zero."""

    def __init__(self, people: People, vectors: SentenceVectors, size: int, *, captioned: bool) -> None:
        people = people.captioned() if captioned else people
        captions = people.captions if captioned else [[""]]
        self._keypoints, self._size = people.keypoints, size
        self._sentences = vectors(caption for group in captions for caption in group)
        self._counts = np.array([len(group) for group in captions])
        self._firsts = self._counts.cumsum() - self._counts

    def __call__(self, random: np.random.Generator) -> dict[str, Array]:
        own, other = random.integers(len(self._keypoints), size=(2, self._size))
        return {
            "keypoints": augment(self._keypoints[own], random),
            "sentence": self._sentence(own, random),
            "other_sentence": self._sentence(other, random),
        }

    def _sentence(self, people: Array, random: np.random.Generator) -> Array:
        groups = people % len(self._counts)
        return self._sentences[self._firsts[groups] + random.integers(self._counts[groups])]


def augment(keypoints: Array, random: np.random.Generator) -> Array:
    """Half flipped, with left and right exchanged, and all turned about the centre by up to 10 degrees."""
    flipped = random.random((len(keypoints), 1)) < 0.5
    x, y, seen = np.where(flipped[..., None], keypoints[:, OPPOSITE], keypoints).transpose(2, 0, 1)
    tilt = np.exp(1j * random.uniform(-_TILT, _TILT, flipped.shape))
    points = (np.where(flipped, -1, 1) * (x - SIDE / 2) + 1j * (y - SIDE / 2)) * tilt
    return np.stack([(points.real + SIDE / 2) * seen, (points.imag + SIDE / 2) * seen, seen], -1)


def heatmaps(keypoints: torch.Tensor) -> torch.Tensor:
    """(n, 17, 64, 64) in [-1, 1], channels last. A Gaussian is the product of its row and its column."""
    x, y, seen = keypoints[:, None].unbind(-1)
    pixels = torch.arange(SIDE, device=keypoints.device)[:, None]
    across, down = (torch.exp(-(pixels - centre).square() / _SPREAD) for centre in (x, y))
    return ((2 * seen * down)[:, :, None] * across[:, None] - 1).permute(0, 3, 1, 2)
