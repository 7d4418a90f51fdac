"""What the reader is asked for, as arrays, and how far it is from that."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...core.body.rotations import Array
from ...core.intent.facts.sets import add_default_support, as_flags, support_in
from ...core.intent.facts.slots import SLOTS
from ...core.intent.facts.table import FACTS
from ...core.networks.encoder import Group
from ...core.networks.reader import MENTIONS, EvidenceReader, Logits
from ...core.perception.roles import Role
from ...core.perception.words import MOST_TOKENS, load_words
from ..foundation import Batch, Terms
from .sentences import Sentence

SUPPORTS = tuple(fact for fact in FACTS if fact.is_support)
_HEAD_OF = {slot: head for head, slot in enumerate(SLOTS.values())}
_UNKNOWN = -100
"""The class that a cross-entropy ignores."""
_SHORT = 15
"""Texts up to this many tokens are padded together; longer ones with those of up to twice their length."""
_WORD_SIZE = 0.06
"""The standard deviation of the stock word vectors."""
_WEIGHTS = {
    "facts": 1,
    "names": 1,
    "present": 1,
    "side": 1,
    "posture": 0.5,
    "evidence": 0.3,
    "roles": 0.1,
    "spread_of_facts": 0.3,
    "spread_of_names": 1,
}
_LEAST_SHARE = 1e-4
_NO_SHARE = 1e-6
_NAME_SMOOTHING = 0.03


def batch_of(sentences: Sequence[Sentence], names: Mapping[str, int]) -> dict[str, Array]:
    """From the shortest text to the longest."""
    words = load_words()
    texts = sorted((_labelled(sentence, names) for sentence in sentences), key=lambda text: len(text["tokens"]))
    batch = {name: np.concatenate([text[name] for text in texts]) for name in texts[0]}
    lengths = [len(text["tokens"]) for text in texts]
    batch["owners"] = np.eye(len(texts), dtype=np.float32).repeat(lengths, 1)
    groups = groupby(texts, lambda text: max(len(text["tokens"]), _SHORT).bit_length())
    packed = [words.packed([text["tokens"].tolist() for text in group]) for _, group in groups]
    batch["words"] = np.concatenate([group["words"] for group in packed])
    return batch | {f"{name}{n}": group[name] for n, group in enumerate(packed) for name in ("rows", "places")}


def _labelled(sentence: Sentence, names: Mapping[str, int]) -> dict[str, Array]:
    """Arrays with a row for each token, or with one for the text. `sources` marks the tokens for each head."""
    words = load_words()
    first, last = words.tokens("")
    pieces = [words.tokens(stretch.words.replace("\\", ""))[1:-1] for stretch in sentence.stretches]
    tokens = np.array([first, *(token for piece in pieces for token in piece), last])
    ends = 1 + np.cumsum([0, *map(len, pieces)])
    roles = np.full(len(tokens), Role.UNUSED.value)
    sources = np.zeros((len(tokens), len(SLOTS) + MENTIONS), np.float32)
    mentions, details = sentence.mentions[:MENTIONS], sentence.details
    for stretch, start, end in zip(sentence.stretches, ends, ends[1:], strict=False):
        heads = [_HEAD_OF[fact.slot] for fact in stretch.details if fact in details]
        heads += [len(SLOTS) + n for n, mention in enumerate(mentions) if mention.pose is stretch.pose]
        sources[slice(start, end) if end > start else slice(None), heads] = 1
        if not stretch.says_something:
            roles[start:end] = stretch.role
        elif end > start:
            roles[start:end] = [Role.BEGINS, *[Role.GOES_ON] * (end - start - 1)]
        elif Role.BEGINS not in roles:
            roles[roles == Role.UNUSED] = _UNKNOWN
    missing = [_UNKNOWN] * (MENTIONS - len(mentions))
    facts = sentence.facts
    return {
        "tokens": tokens[:MOST_TOKENS],
        "roles": roles[:MOST_TOKENS],
        "sources": sources[:MOST_TOKENS],
        "details": as_flags(details)[None],
        # A named pose's words often spell out some of its facts, so reading those as details is no mistake.
        "implied": as_flags(set(facts) - set(details))[None],
        "names": np.array([[names[mention.pose.name] for mention in mentions if mention.pose] + missing]),
        "left": np.array([[mention.left_handed for mention in mentions] + [False] * len(missing)]),
        "posture": np.array([SUPPORTS.index(support_in(add_default_support(facts)))]),
    }


def logits_for(reader: EvidenceReader, batch: Batch, word_noise: float = 0) -> Logits:
    words = batch["words"] + word_noise * _WORD_SIZE * torch.randn_like(batch["words"])
    groups = [Group(batch[name], batch[name.replace("rows", "places")]) for name in batch if name.startswith("rows")]
    return reader.logits(words, groups, batch["owners"])


def loss(reader: EvidenceReader, word_noise: float, batch: Batch) -> Terms:
    logits = logits_for(reader, batch, word_noise)
    with torch.autocast(logits.facts.device.type, enabled=False):
        terms = _terms(logits, batch, reader.in_slot)
    terms = {name: term / len(logits.facts) for name, term in terms.items()}
    named = batch["names"] != _UNKNOWN
    return terms | {
        "loss": torch.stack([_WEIGHTS[name] * term for name, term in terms.items()]).sum(),
        "names_right": (logits.names.argmax(-1) == batch["names"]).sum() / named.sum().clamp(min=1),
        "postures_right": (logits.postures.argmax(-1) == batch["posture"]).float().mean(),
    }


def _terms(logits: Logits, batch: Batch, in_slot: Tensor) -> Terms:
    choice = partial(functional.cross_entropy, reduction="sum")
    yes_or_no = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
    named = (batch["names"] != _UNKNOWN).float()
    odds = logits.facts.exp()
    # Each slot chooses among its values and being empty.
    every, harmless = ((each @ in_slot).log1p().sum() for each in (odds, odds * batch["implied"]))
    on_source = batch["owners"] @ (logits.evidence * batch["sources"])
    has_source = batch["owners"] @ batch["sources"] > 0
    # Evidence that is spread over its stretch teaches every word of it, and keeps the stock encoder's mean pooling.
    even = batch["sources"] / (batch["owners"].T @ (batch["owners"] @ batch["sources"])).clamp(min=1)
    uneven = even * ((even + _NO_SHARE).log() - (logits.evidence + _NO_SHARE).log())
    return {
        "facts": every - harmless - (logits.facts * batch["details"]).sum(),
        "names": choice(logits.names.flatten(0, 1), batch["names"].flatten(), label_smoothing=_NAME_SMOOTHING),
        "present": yes_or_no(logits.present, named),
        "side": yes_or_no(logits.left_handed, batch["left"].float(), named),
        "posture": choice(logits.postures, batch["posture"]),
        "evidence": -((on_source + _LEAST_SHARE).log() * has_source).sum(),
        "spread_of_facts": uneven[:, :-MENTIONS].sum(),
        "spread_of_names": uneven[:, -MENTIONS:].sum(),
        "roles": choice(logits.roles, batch["roles"]),
    }
