"""The reader: MiniLM's layers, fine-tuned to say which pose facts a text asks for."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 384
HEADS = 12
LAYERS = 6
POSITIONS = 512
UNLIKELY = -6
"""The logit that every fact starts from."""
MENTIONS = 2
"""A text can name this many whole poses or gestures, as in "meditating and waving"."""


class Layer(nn.Module):
    """BERT's encoder layer."""

    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.up_projection = nn.Linear(WIDTH, 4 * WIDTH)
        self.down_projection = nn.Linear(4 * WIDTH, WIDTH)
        self.after_attention = nn.LayerNorm(WIDTH, 1e-12)
        self.after_all = nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, tokens: Tensor, rows: Tensor, places: Tensor) -> Tensor:
        query, key, value = _in_rows(self.attend(tokens), rows).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        # On short texts this trains several times faster on a CPU than torch's fused attention.
        scores = (query @ key.transpose(-1, -2)) * (WIDTH / HEADS) ** -0.5 - 1e4 * (rows < 0)[:, None, None]
        attended = (scores.softmax(-1) @ value).transpose(1, 2).reshape(-1, WIDTH).index_select(0, places)
        tokens = self.after_attention(tokens + self.merge(attended))
        return self.after_all(tokens + self.down_projection(functional.gelu(self.up_projection(tokens))))


class Logits(NamedTuple):
    facts: Tensor
    """(texts, facts) of what is spelled out"""
    names: Tensor
    """(texts, MENTIONS, names)"""
    present: Tensor
    """(texts, MENTIONS)"""
    left_handed: Tensor
    """(texts, MENTIONS)"""
    attention: Tensor
    """(texts, slots + MENTIONS, longest) where each looked, as shares"""


class Reader(nn.Module):
    """Spelled-out facts come from one attention over the tokens per slot, which is what binds a side to its limb.

    Named poses pass through a choice among `names` learned prototypes. That keeps an unfamiliar wording
    to the facts of one coherent pose, instead of an average of several.
    """

    def __init__(self, slots: list[int], traits: list[list[int]], names: int) -> None:
        """`slots` has each fact's slot, and `traits` the rows whose sum is its weight; row 0 pads."""
        super().__init__()
        self.settings = {"slots": slots, "traits": traits, "names": names}
        self.slots = nn.Buffer(torch.tensor(slots))
        self.traits = nn.Buffer(torch.tensor(traits))
        self.positions = nn.Embedding(POSITIONS, WIDTH)
        self.first_norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.attention = nn.Linear(WIDTH, max(slots) + 1 + MENTIONS)
        self.values = nn.Embedding(max(map(max, traits)) + 1, WIDTH + 1, padding_idx=0)
        self.prototypes = nn.Linear(WIDTH, names, bias=False)
        self.mentioned = nn.Linear(WIDTH, MENTIONS)
        self.left_handed = nn.Linear(WIDTH, 1)
        self.name_facts = nn.Linear(names, len(slots))

    def encode(self, words: Tensor, rows: Tensor, places: Tensor) -> Tensor:
        """(texts, longest, WIDTH) from the arrays of `Words.packed`."""
        positions = (torch.ones_like(rows).cumsum(1) - 1).flatten().index_select(0, places)
        tokens = self.first_norm(words + self.positions(positions))
        for layer in self.layers:
            tokens = layer(tokens, rows, places)
        return _in_rows(tokens, rows)

    def logits(self, words: Tensor, rows: Tensor, places: Tensor) -> Logits:
        tokens = self.encode(words, rows, places)
        attention = (self.attention(tokens).transpose(1, 2) - 1e4 * (rows < 0)[:, None]).softmax(-1)
        weights = self.values(self.traits).sum(1)
        values = functional.linear(tokens, weights[:, :-1], weights[:, -1] + UNLIKELY)
        facts = (attention @ values).gather(1, self.slots.expand(rows.shape[0], 1, -1))[:, 0]
        mentions = attention[:, -MENTIONS:] @ tokens
        names = self.prototypes(functional.normalize(mentions, dim=-1))
        present = (mentions * self.mentioned.weight).sum(-1) + self.mentioned.bias
        return Logits(facts, names, present, self.left_handed(mentions)[..., 0], attention)

    def forward(self, words: Tensor, rows: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        """The first four `Logits`, and then those of each mention's right-handed facts (texts, MENTIONS, facts)."""
        logits = self.logits(words, rows, places)
        return *logits[:4], self.name_facts.weight.T[logits.names.argmax(-1)] + self.name_facts.bias


def _in_rows(tokens: Tensor, rows: Tensor) -> Tensor:
    return tokens.index_select(0, rows.clamp(min=0).flatten()).unflatten(0, rows.shape)
