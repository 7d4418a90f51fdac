"""The reader: MiniLM's layers, fine-tuned to say which pose a text asks for, and with which of its words."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoder import MASKED, WIDTH, Encoder, Group

MENTIONS = 2
"""A text can name this many whole poses or gestures, as in "meditating and waving"."""
_UNLIKELY = -9
"""The logit that every token starts from, for every fact."""
_LARGEST_LOGIT = 35
"""Sums of exponentials up to this, and their quotients, stay finite in 32 bits."""


class Logits(NamedTuple):
    facts: Tensor
    """(texts, facts) of what is spelled out. An empty slot has the logit zero."""
    names: Tensor
    """(texts, MENTIONS, names)"""
    present: Tensor
    """(texts, MENTIONS)"""
    left_handed: Tensor
    """(texts, MENTIONS)"""
    postures: Tensor
    """(texts, supports) of what carries the body in the end, whether it is spelled out, named or implied"""
    evidence: Tensor
    """(tokens, slots + MENTIONS) each token's share in what its text says of each"""
    roles: Tensor
    """(tokens, roles) of what each token does in its text"""
    odds: Tensor
    """(tokens, facts) whose sums give `facts`"""


class EvidenceReader(Encoder):
    """Each token gives odds for each fact, and a text's odds are their sum, so long texts dilute nothing.

    Named poses pass through a choice among `names` learned prototypes. That keeps an unfamiliar wording
    to the facts of one coherent pose, instead of an average of several.
    """

    def __init__(self, slots: list[int], traits: list[list[int]], names: int, supports: int, roles: int) -> None:
        """`slots` has each fact's slot, and `traits` the rows whose sum is its weight; row 0 pads."""
        super().__init__()
        self.settings = {"slots": slots, "traits": traits, "names": names, "supports": supports, "roles": roles}
        self.in_slot = nn.Buffer(functional.one_hot(torch.tensor(slots)).float())
        self.traits = nn.Buffer(torch.tensor(traits))
        self.values = nn.Embedding(max(map(max, traits)) + 1, WIDTH + 1, padding_idx=0)
        self.pooling = nn.Linear(WIDTH, MENTIONS + 1)
        self.prototypes = nn.Linear(WIDTH, names, bias=False)
        self.mentioned = nn.Linear(WIDTH, MENTIONS)
        self.left_handed = nn.Linear(WIDTH, 1)
        self.postures = nn.Linear(WIDTH, supports)
        self.roles = nn.Linear(WIDTH, roles)

    def logits(self, words: Tensor, groups: Sequence[Group], owners: Tensor) -> Logits:
        """`owners` (texts, tokens) is one where a text has that token."""
        tokens = self.encode(words, groups)
        with torch.autocast(tokens.device.type, enabled=False):
            return self._read(tokens.float(), owners)

    def _read(self, tokens: Tensor, owners: Tensor) -> Logits:
        weights = self.values(self.traits).sum(1)
        odds = functional.linear(tokens, weights[:, :-1], weights[:, -1] + _UNLIKELY)
        odds = odds.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()
        facts = owners @ odds
        for_slots = (odds @ self.in_slot) / (owners.T @ (facts @ self.in_slot))

        attention = (self.pooling(tokens).T + MASKED * (1 - owners[:, None])).softmax(-1)
        pooled = attention @ tokens
        mentions = pooled[:, :MENTIONS]
        return Logits(
            facts=facts.log(),
            names=self.prototypes(functional.normalize(mentions, dim=-1)),
            present=(mentions * self.mentioned.weight).sum(-1) + self.mentioned.bias,
            left_handed=self.left_handed(mentions)[..., 0],
            postures=self.postures(pooled[:, MENTIONS]),
            evidence=torch.cat([for_slots, attention[:, :MENTIONS].sum(0).T], 1),
            roles=self.roles(tokens),
            odds=odds,
        )

    def forward(self, words: Tensor, rows: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        """For the arrays of `Words.packed`: what `perception.scores.Scores` holds."""
        group = Group(rows, places)
        texts = torch.ones_like(rows).cumsum(0)
        owners = (texts[:, :1] == group.end_to_end(texts)).float()
        found = self._read(self.encode(words, [group]), owners)
        attention = found.evidence[:, -MENTIONS:]
        return found.names, found.present, found.left_handed, found.postures, found.odds, attention, found.roles


class Reader(Encoder):
    """The reader of release 0.1.0, for the models that were trained with it: one attention over the tokens a slot."""

    UNLIKELY = -6

    def __init__(self, slots: list[int], traits: list[list[int]], names: int) -> None:
        super().__init__()
        self.settings = {"slots": slots, "traits": traits, "names": names}
        self.slots = nn.Buffer(torch.tensor(slots))
        self.traits = nn.Buffer(torch.tensor(traits))
        self.attention = nn.Linear(WIDTH, max(slots) + 1 + MENTIONS)
        self.values = nn.Embedding(max(map(max, traits)) + 1, WIDTH + 1, padding_idx=0)
        self.prototypes = nn.Linear(WIDTH, names, bias=False)
        self.mentioned = nn.Linear(WIDTH, MENTIONS)
        self.left_handed = nn.Linear(WIDTH, 1)
        self.name_facts = nn.Linear(names, len(slots))

    def forward(self, words: Tensor, rows: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        """The first four `Logits`, and then those of each mention's right-handed facts (texts, MENTIONS, facts)."""
        group = Group(rows, places)
        tokens = group.in_rows(self.encode(words, [group]))
        attention = (self.attention(tokens).transpose(1, 2) + MASKED * (rows < 0)[:, None]).softmax(-1)
        weights = self.values(self.traits).sum(1)
        values = functional.linear(tokens, weights[:, :-1], weights[:, -1] + self.UNLIKELY)
        facts = (attention @ values).gather(1, self.slots.expand(rows.shape[0], 1, -1))[:, 0]
        mentions = attention[:, -MENTIONS:] @ tokens
        names = self.prototypes(functional.normalize(mentions, dim=-1))
        present = (mentions * self.mentioned.weight).sum(-1) + self.mentioned.bias
        named = self.name_facts.weight.T[names.argmax(-1)] + self.name_facts.bias
        return facts, names, present, self.left_handed(mentions)[..., 0], named
