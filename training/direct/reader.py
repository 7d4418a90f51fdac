"""Fine-tunes the reader on prompts composed from the phrase book."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.intent.facts.sets import as_flags
from ...core.intent.facts.slots import SLOTS
from ...core.intent.facts.table import FACTS, SLOT_OF, Fact, names_of
from ...core.networks.reader import LAYERS, MENTIONS, UNLIKELY, Reader
from ...core.perception import stock
from ...core.perception.words import load_words
from ...core.runtime.onnx_backend import OnnxBackend
from ...core.runtime.torch_backend import load
from ..foundation import Batch, Checkpoint, Objective, Terms, TrainConfig, fit, option, to_batch
from ..foundation.export import ExportConfig, export
from .book import FOLDER, Book, Entry, load_book
from .composer import Composer, Prompt
from .phrasing import Phrasing, chosen

_WORD_SIZE = 0.06
"""The standard deviation of the stock word vectors."""
_SHARPNESS = 24
"""The length of a prototype at the start: one over the temperature of the choice among named poses."""
_BY_NAME = ("prototypes", "name_facts")
_CPU = torch.device("cpu")
_STOCK_NAMES = {
    "merge": "attention.output.dense",
    "after_attention": "attention.output.LayerNorm",
    "up_projection": "intermediate.dense",
    "down_projection": "output.dense",
    "after_all": "output.LayerNorm",
}


@dataclass(frozen=True, kw_only=True)
class ReaderConfig(TrainConfig):
    subject = "reader"

    book: Path = option(FOLDER, "the phrase book")
    start: Path | None = option(None, "a reader.onnx to go on from, in place of the stock encoder")
    steps: int = 9200
    batch: int = 96
    learning_rate: float = 4e-4
    cooldown: float = 0.6
    weight_decay: float = 0
    average: float = 0.995
    save_every: int = 500
    word_noise: float = option(0.25, "added to the word vectors, as a share of their size")
    held_out: float = option(0.0, "share of the templates that are kept for validation")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_share("held_out")
        if self.graphs:
            raise PosewrightError("--graphs needs batches of one shape, and the reader's texts vary in length.")


def train(config: ReaderConfig) -> None:
    """Fine-tune the sentence encoder to read pose facts from a prompt."""
    whole = load_book(config.book)
    book = _part(whole, config.held_out, held=False)
    composer = Composer(book)
    names = {entry.name: number for number, entry in enumerate(book.poses)}
    try:
        checker = Composer(_part(whole, config.held_out, held=True)) if config.held_out else composer
    except PosewrightError as error:
        raise PosewrightError("--held-out leaves too few templates to validate on.") from error
    checks = _batch(_prompts(checker, 0, 600), names)

    def objectives(reader: Reader) -> list[Objective]:
        rates: dict[nn.Module, float] = {reader: 8, reader.values: 12, reader.positions: 0.5, reader.first_norm: 0.5}
        rates |= {layer: 0.85 ** (LAYERS - 1 - depth) for depth, layer in enumerate(reader.layers)}
        rates |= {reader.prototypes: 40, reader.name_facts: 125}
        return [Objective(_Loss(reader, book, config.word_noise), rates)]

    def validate(reader: Reader) -> dict[str, float]:
        terms = _Loss(reader, book, 0)(to_batch(checks, reader.slots.device))
        return {name: float(term) for name, term in terms.items()}

    fit(
        config,
        build=lambda: _later_reader(book, config.start) if config.start else _first_reader(book),
        sample=lambda random: _batch(_prompts(composer, int(random.integers(2**62)), config.batch), names),
        objectives=objectives,
        validate=validate,
        notes={"facts": names_of(FACTS), "names": list(names)},
    )


def export_run(config: ExportConfig) -> None:
    """Write a trained reader into a model folder."""
    checkpoint = Checkpoint.load(config.run, ReaderConfig.subject)
    checkpoint.require({"facts": names_of(FACTS)})
    reader = _untrained(len(checkpoint.notes["names"]))
    checkpoint.restore(reader)
    book = load_book(Path(checkpoint.config["book"]))
    if start := checkpoint.config.get("start"):
        checkpoint.require({"names": [entry.name for entry in book.poses]})
        _halfway_back(reader, Path(start), book)
    lexicon = Counter(re.findall("[a-z]{2,}", " ".join(t for e in book.poses + book.wordings for t in e.says).lower()))
    example = to_batch(load_words().packed([[101, 7, 102], [101, 7, 8, 9, 102]]), _CPU)
    axes = {"words": {0: "tokens"}, "rows": {0: "texts", 1: "longest"}, "places": {0: "tokens"}}
    export(reader, config.out / "reader.onnx", example, axes=axes, notes=checkpoint.notes | {"lexicon": dict(lexicon)})


def _part(book: Book, share: float, *, held: bool) -> Book:
    """The book with only a share of its templates, or with all the others. An entry's first is never held out."""

    def cut(entry: Entry) -> Entry:
        out = [index > 0 and zlib.crc32(says.encode()) < share * 2**32 for index, says in enumerate(entry.says)]
        return replace(entry, says=tuple(says for says, is_out in zip(entry.says, out, strict=True) if is_out == held))

    return replace(book, poses=tuple(map(cut, book.poses)), wordings=tuple(map(cut, book.wordings)))


def _prompts(composer: Composer, seed: int, count: int) -> list[Prompt]:
    random = Random(seed)
    return [composer.compose(random) for _ in range(count)]


def _batch(prompts: list[Prompt], names: dict[str, int]) -> dict[str, Array]:
    """A missing mention has the name -1. `clauses` marks the tokens that each filled slot and mention should read."""
    words = load_words()
    batch = words.packed([words.tokens(prompt.text) for prompt in prompts])
    batch["details"] = np.array([as_flags(prompt.details) for prompt in prompts])
    # A named pose's words often spell out some of its facts, so reading those as details is no mistake.
    batch["implied"] = np.array([as_flags(set(prompt.facts) - set(prompt.details)) for prompt in prompts])
    batch["names"], batch["left"] = np.full((2, len(prompts), MENTIONS), -1)
    batch["clauses"] = np.zeros((len(prompts), len(SLOTS) + MENTIONS, batch["rows"].shape[1]), bool)
    for row, prompt in enumerate(prompts):
        clauses = {list(SLOTS).index(slot): clause for slot, clause in prompt.sources.items()}
        for number, mention in enumerate(prompt.mentions):
            batch["names"][row, number] = names[mention.entry.name]
            batch["left"][row, number] = mention.left_handed
            clauses[len(SLOTS) + number] = mention.clause
        for head, clause in clauses.items():
            if (start := prompt.text.find(clause)) >= 0:  # a slip may have changed it
                first, last = (len(words.tokens(prompt.text[:end])) - 1 for end in (start, start + len(clause)))
                batch["clauses"][row, head, first:last] = True
    # Indices, because a GPU would have to finish its work to tell how many elements a mask selects.
    batch["mentioned"], batch["guided"] = np.flatnonzero(batch["names"] >= 0), np.flatnonzero(batch["clauses"].any(-1))
    return batch


class _Loss:
    """Its tables stay on the reader's device."""

    def __init__(self, reader: Reader, book: Book, word_noise: float) -> None:
        self._reader = reader
        self._noise = word_noise * _WORD_SIZE
        definitions = np.array([as_flags(entry.facts) for entry in book.poses])
        self._definitions = torch.from_numpy(definitions).to(reader.slots.device, torch.float32)
        self._in_slot = torch.eye(len(SLOTS), device=reader.slots.device)[reader.slots]

    def __call__(self, batch: Batch) -> Terms:
        words = batch["words"] + self._noise * torch.randn_like(batch["words"])
        logits = self._reader.logits(words, batch["rows"], batch["places"])
        facts, names, present, left, attention = (part.float() for part in logits)
        names, wanted, left, is_left = (
            part.flatten(0, 1)[batch["mentioned"]] for part in (names, batch["names"], left, batch["left"].float())
        )
        on_clause = (attention * batch["clauses"]).sum(-1).flatten()[batch["guided"]]
        of_name = self._reader.name_facts(functional.one_hot(wanted, names.shape[-1]).float()).float()
        implied = facts.masked_fill(~batch["implied"], -40)
        yes_or_no = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
        terms = {
            "facts": self._of_slots(facts, batch["details"].float()) - self._of_slots(implied, 0),
            "names": functional.cross_entropy(names, wanted, reduction="sum", label_smoothing=0.03),
            "present": yes_or_no(present, (batch["names"] >= 0).float()),
            "side": yes_or_no(left, is_left),
            "attention": -0.3 * (on_clause + 1e-4).log().sum(),
            "name_facts": 0.1 * self._of_slots(of_name, self._definitions[wanted]),
        }
        terms = {name: term / len(facts) for name, term in terms.items()}
        return terms | {
            "loss": torch.stack(list(terms.values())).sum(),
            "names_right": (names.argmax(-1) == wanted).float().mean(),
        }

    def _of_slots(self, logits: Tensor, flags: Tensor | int) -> Tensor:
        """The cross-entropy of each slot's choice among its values and being empty, which has the logit zero."""
        with torch.autocast(logits.device.type, enabled=False):
            logits = logits.clamp(max=40)
            return (logits.exp() @ self._in_slot).log1p().sum() - (logits * flags).sum()


def _untrained(names: int) -> Reader:
    rows: dict[str, int] = {}
    traits = [[rows.setdefault(trait, len(rows) + 1) for trait in _traits(fact)] for fact in FACTS]
    longest = max(map(len, traits))
    return Reader(SLOT_OF.tolist(), [row + [0] * (longest - len(row)) for row in traits], names)


def _traits(fact: Fact) -> list[str]:
    """What a fact has in common with others, so that what is learned of the left hand serves the right one too."""
    part = fact.slot.part
    side = fact.slot.side or fact.towards
    sided_part = f"{part}.{side}=" if side else f"{part}="
    words = (f"_{word}" for word in fact.value.split("_"))
    return [fact.name, f"{part}={fact.value}", part, sided_part, f"={fact.value}", *words]


@torch.no_grad()
def _first_reader(book: Book) -> Reader:
    """The stock encoder, with each prototype where it puts that pose's wordings."""
    reader = _untrained(len(book.poses))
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
    for head in (reader.attention, reader.values, reader.name_facts):
        head.weight.zero_()
    reader.name_facts.bias.fill_(UNLIKELY)

    phrasing = Phrasing(Random(0))
    reader.prototypes.weight.copy_(_SHARPNESS * torch.stack([_meaning(reader, e, phrasing) for e in book.poses]))
    return reader


@torch.no_grad()
def _later_reader(book: Book, path: Path) -> Reader:
    """A trained reader, with a prototype for each new named pose, and every named pose's facts as the book has them."""
    notes = OnnxBackend(path).header.notes
    earlier = load(path)
    if notes.get("facts") != list(names_of(FACTS)) or "names" not in notes:
        raise PosewrightError(f"{path} is not a reader for the facts of this version.")
    reader = _untrained(len(book.poses))
    phrasing = Phrasing(Random(0))
    reader.load_state_dict(
        {name: value for name, value in earlier.state_dict().items() if not name.startswith(_BY_NAME)}, strict=False
    )
    known = dict(zip(notes["names"], earlier.prototypes.weight, strict=True))
    size = earlier.prototypes.weight.norm(dim=1).mean()
    for prototype, entry in zip(reader.prototypes.weight, book.poses, strict=True):
        prototype.copy_(known[entry.name] if entry.name in known else size * _meaning(reader, entry, phrasing))
    reader.name_facts.bias.fill_(2 * UNLIKELY)
    reader.name_facts.weight.copy_(-3 * UNLIKELY * torch.tensor(np.array([as_flags(e.facts) for e in book.poses]).T))
    return reader


@torch.no_grad()
def _halfway_back(reader: Reader, start: Path, book: Book) -> None:
    """Further training forgets a little of what the start knew, and the mean of the two readers forgets less."""
    earlier = _later_reader(book, start).state_dict()
    known = OnnxBackend(start).header.notes["names"]
    new = [number for number, entry in enumerate(book.poses) if entry.name not in known]
    earlier["prototypes.weight"][new] = reader.prototypes.weight[new]
    for name, weights in reader.named_parameters():
        if not name.startswith("name_facts"):
            weights.lerp_(earlier[name], 0.5)


def _meaning(reader: Reader, entry: Entry, phrasing: Phrasing) -> Tensor:
    """The direction in which the encoder puts a named pose's wordings."""
    words = load_words()
    texts = [phrasing.render(chosen(template, phrasing.random)) for template in entry.says[:8]]
    batch = to_batch(words.packed([words.tokens(text) for text in texts]), _CPU)
    sentences = (reader.encode(**batch) * (batch["rows"] >= 0)[..., None]).sum(1)
    return functional.normalize(functional.normalize(sentences).mean(0), dim=0)
