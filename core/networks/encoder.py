"""The layers of MiniLM, over texts that lie end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 384
HEADS = 12
LAYERS = 6
POSITIONS = 512
MASKED = -1e4
"""Added to a score, it leaves no share for that token."""
_NORM_EPSILON = 1e-12
"""BERT's."""


class Group(NamedTuple):
    """Texts that are padded to one length for attention, as in `Words.packed`."""

    rows: Tensor
    places: Tensor

    def in_rows(self, tokens: Tensor) -> Tensor:
        return tokens.index_select(0, self.rows.clamp(min=0).flatten()).unflatten(0, self.rows.shape)

    def end_to_end(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)


class Layer(nn.Module):
    """BERT's encoder layer."""

    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.up_projection = nn.Linear(WIDTH, 4 * WIDTH)
        self.down_projection = nn.Linear(4 * WIDTH, WIDTH)
        self.after_attention = nn.LayerNorm(WIDTH, _NORM_EPSILON)
        self.after_all = nn.LayerNorm(WIDTH, _NORM_EPSILON)

    def forward(self, tokens: Tensor, groups: Sequence[Group]) -> Tensor:
        projected = self.attend(tokens)
        parts = projected.split([len(group.places) for group in groups]) if len(groups) > 1 else [projected]
        attended = torch.cat(list(map(_attended, parts, groups)))
        tokens = self.after_attention(tokens + self.merge(attended))
        return self.after_all(tokens + self.down_projection(functional.gelu(self.up_projection(tokens))))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Embedding(POSITIONS, WIDTH)
        self.first_norm = nn.LayerNorm(WIDTH, _NORM_EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))

    def encode(self, words: Tensor, groups: Sequence[Group]) -> Tensor:
        """(tokens, WIDTH) for the word vectors of the groups' texts, one group after another."""
        positions = torch.cat([group.end_to_end(torch.ones_like(group.rows).cumsum(1) - 1) for group in groups])
        tokens = self.first_norm(words + self.positions(positions))
        for layer in self.layers:
            tokens = layer(tokens, groups)
        return tokens


def _attended(projected: Tensor, group: Group) -> Tensor:
    query, key, value = group.in_rows(projected).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
    # On short texts this trains several times faster on a CPU than torch's fused attention.
    scores = (query @ key.transpose(-1, -2)) * (WIDTH / HEADS) ** -0.5 + MASKED * (group.rows < 0)[:, None, None]
    return group.end_to_end((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
