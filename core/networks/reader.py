"""The reader: MiniLM's layers, fine-tuned to say which pose facts a text asks for."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, LAYERS, POSITIONS = 384, 12, 6, 512
MENTIONS = 2
"""A text can name this many whole poses or gestures, as in "meditating and waving"."""


class Layer(nn.Module):
    """BERT's encoder layer."""

    def __init__(self) -> None:
        super().__init__()
        self.attend, self.merge = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.after_attention, self.after_all = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, tokens: Tensor, padding: Tensor) -> Tensor:
        query, key, value = self.attend(tokens).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(-1, -2) * (WIDTH / HEADS) ** -0.5 + padding[:, None, None]
        tokens = self.after_attention(tokens + self.merge((scores.softmax(-1) @ value).transpose(1, 2).flatten(2)))
        return self.after_all(tokens + self.narrow(functional.gelu(self.widen(tokens))))


class Reader(nn.Module):
    """Spelled-out facts come from one attention over the tokens per slot, which is what binds a side to its limb.

    Named poses pass through a soft choice among `names` learned prototypes. That keeps an unfamiliar wording
    to the facts of one coherent pose, instead of an average of several.
    """

    def __init__(self, slots: list[int], twins: list[int], names: int) -> None:
        """`slots` has each fact's slot, and `twins` its mirror image."""
        super().__init__()
        self.settings = {"slots": slots, "twins": twins, "names": names}
        self.slots, self.twins = slots, twins
        self.positions, self.first_norm = nn.Embedding(POSITIONS, WIDTH), nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.slot_attention = nn.Linear(WIDTH, max(slots) + 1)
        self.values, self.shared_values = nn.Linear(WIDTH, len(slots)), nn.Linear(WIDTH, len(slots), bias=False)
        self.mention_attention = nn.Linear(WIDTH, MENTIONS)
        self.prototypes = nn.Linear(WIDTH, names, bias=False)
        self.mentioned, self.left_handed = nn.Linear(WIDTH, MENTIONS), nn.Linear(WIDTH, 1)
        self.name_facts = nn.Linear(names, len(slots))

    def encode(self, words: Tensor, padding: Tensor) -> Tensor:
        tokens = self.first_norm(words + self.positions.weight[: words.shape[1]])
        for layer in self.layers:
            tokens = layer(tokens, padding)
        return tokens

    def logits(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Of spelled-out facts (batch, facts) and, for each mention, of its name, its presence and its side."""
        padding = (mask - 1) * 1e4
        tokens = self.encode(words, padding)
        by_slot = (self.slot_attention(tokens) + padding[..., None]).softmax(1)
        shared = self.shared_values(tokens)  # what is learned of one side serves the other
        facts = ((self.values(tokens) + shared + shared[..., self.twins]) * by_slot[..., self.slots]).sum(1)
        mentions = (self.mention_attention(tokens) + padding[..., None]).softmax(1).transpose(1, 2) @ tokens
        names = self.prototypes(functional.normalize(mentions, dim=-1))
        present = (self.mentioned(mentions) * torch.eye(MENTIONS, device=words.device)).sum(-1)
        return facts, names, present, self.left_handed(mentions)[..., 0]

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """The logits above, and then those of each mention's right-handed facts (batch, MENTIONS, facts)."""
        facts, names, present, left_handed = self.logits(words, mask)
        return facts, names, present, left_handed, self.name_facts((4 * names).softmax(-1))
