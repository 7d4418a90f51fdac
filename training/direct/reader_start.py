"""The weights that the reader's training starts from."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ...core.errors import PosewrightError
from ...core.intent.facts.table import FACTS, SLOT_OF, Fact, names_of
from ...core.networks.encoder import LAYERS, Group
from ...core.networks.reader import EvidenceReader, Reader
from ...core.perception import stock
from ...core.perception.roles import Role
from ...core.perception.words import load_words
from ...core.runtime.onnx_backend import OnnxBackend
from ...core.runtime.torch_backend import load
from ..foundation import to_batch
from .book import Entry
from .phrasing import Phrasing, chosen
from .reader_loss import SUPPORTS

_SHARPNESS = 24
"""The length of a prototype at the start: one over the temperature of the choice among named poses."""
_WORDINGS = 20
"""How many of a named pose's wordings place its prototype."""
_PROTOTYPES = "prototypes.weight"
_STOCK_NAMES = {
    "merge": "attention.output.dense",
    "after_attention": "attention.output.LayerNorm",
    "up_projection": "intermediate.dense",
    "down_projection": "output.dense",
    "after_all": "output.LayerNorm",
}


def untrained(names: int) -> EvidenceReader:
    return EvidenceReader(SLOT_OF.tolist(), trait_table(), names, len(SUPPORTS), len(Role))


def trait_table() -> list[list[int]]:
    rows: dict[str, int] = {}
    traits = [[rows.setdefault(trait, len(rows) + 1) for trait in _traits(fact)] for fact in FACTS]
    longest = max(map(len, traits))
    return [row + [0] * (longest - len(row)) for row in traits]


def _traits(fact: Fact) -> list[str]:
    """What a fact has in common with others, so that what is learned of the left hand serves the right one too."""
    part = fact.slot.part
    side = fact.slot.side or fact.towards
    sided_part = f"{part}.{side}=" if side else f"{part}="
    words = (f"_{word}" for word in fact.value.split("_"))
    return [fact.name, f"{part}={fact.value}", part, sided_part, f"={fact.value}", *words]


@torch.no_grad()
def from_stock(poses: Sequence[Entry]) -> EvidenceReader:
    """The stock encoder, with each prototype where it puts that pose's wordings."""
    reader = _with_blank_heads(len(poses))
    weights = load_file(stock.fetch(stock.WEIGHTS))
    positions = weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    state = {"positions.weight": positions}
    for kind in ("weight", "bias"):
        state[f"first_norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for depth in range(LAYERS):
            ours = f"layers.{depth}"
            theirs = f"encoder.layer.{depth}"
            state |= {f"{ours}.{a}.{kind}": weights[f"{theirs}.{b}.{kind}"] for a, b in _STOCK_NAMES.items()}
            parts = [weights[f"{theirs}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            state[f"{ours}.attend.{kind}"] = torch.cat(parts)
    reader.load_state_dict(state, strict=False)
    reader.prototypes.weight.copy_(_SHARPNESS * torch.stack([_meaning(reader, entry) for entry in poses]))
    return reader


@torch.no_grad()
def from_trained(poses: Sequence[Entry], path: Path) -> EvidenceReader:
    """A trained reader, with a prototype for each new named pose."""
    notes = OnnxBackend(path).header.notes
    if notes.get("facts") != list(names_of(FACTS)) or "names" not in notes:
        raise PosewrightError(f"{path} is not a reader for the facts of this version.")
    state = load(path).state_dict()
    prototypes = state.pop(_PROTOTYPES)
    reader = _with_blank_heads(len(poses))
    reader.load_state_dict(state, strict=False)
    known = dict(zip(notes["names"], prototypes, strict=True))
    size = prototypes.norm(dim=1).mean()
    for prototype, entry in zip(reader.prototypes.weight, poses, strict=True):
        prototype.copy_(known[entry.name] if entry.name in known else size * _meaning(reader, entry))
    return reader


@torch.no_grad()
def go_halfway_back(reader: EvidenceReader | Reader, names: Sequence[str], path: Path) -> None:
    """Further training forgets a little of what the start knew, and the mean of the two readers forgets less."""
    start = load(path)
    if type(start) is not type(reader):
        return
    earlier = start.state_dict()
    known = dict(zip(OnnxBackend(path).header.notes["names"], earlier[_PROTOTYPES], strict=True))
    prototypes = zip(names, reader.prototypes.weight, strict=True)
    earlier[_PROTOTYPES] = torch.stack([known.get(name, own) for name, own in prototypes])
    for name, weights in reader.named_parameters():
        if not name.startswith("name_facts"):
            weights.lerp_(earlier[name], 0.5)


def _with_blank_heads(names: int) -> EvidenceReader:
    reader = untrained(names)
    for head in (reader.pooling, reader.values, reader.postures, reader.roles):
        head.weight.zero_()
    return reader


def _meaning(reader: EvidenceReader, entry: Entry) -> Tensor:
    """The direction in which the encoder puts a named pose's wordings."""
    words = load_words()
    phrasing = Phrasing(Random(entry.name))
    texts = [phrasing.render(chosen(template, phrasing.random)) for template in entry.says[:_WORDINGS]]
    batch = to_batch(words.packed([words.tokens(text) for text in texts]), torch.device("cpu"))
    group = Group(batch["rows"], batch["places"])
    sentences = (group.in_rows(reader.encode(batch["words"], [group])) * (group.rows >= 0)[..., None]).sum(1)
    return functional.normalize(functional.normalize(sentences).mean(0), dim=0)
