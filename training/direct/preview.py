"""Check a file of the phrase book by solving and drawing its entries."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.errors import PosewrightError
from ...core.formats.files import replacing
from ...core.formats.sketch import sheet, sketch
from ...core.intent.facts.measuring import misses
from ...core.intent.facts.table import names_of
from ..data.mocap import Mocap
from ..foundation import option
from .book import read_entries
from .examples import FEWEST_FRAMES
from .synthesis import Sculptor

_PER_SHEET = 30


@dataclass(frozen=True, kw_only=True)
class PreviewConfig:
    file: Path = option(about="a file of named poses or wordings")
    out: Path = option(about="folder for the sheets of pictures")
    mocap: Path = option(about="from `prepare mocap`")
    only: tuple[str, ...] = option((), "just the entries whose name, or facts if they have none, contain one of these")


def preview(config: PreviewConfig) -> None:
    """Solve each entry of a phrase book file, list the facts that are not met, and draw the poses."""
    entries = {entry.name or " ".join(names_of(entry.facts)): entry.facts for entry in read_entries(config.file)}
    entries = {name: facts for name, facts in entries.items() if any(part in name for part in config.only or ("",))}
    if not entries:
        raise PosewrightError(f"{config.file} has no entry{' that fits --only' if config.only else ''}.")
    sculptor = Sculptor(Mocap.load(config.mocap, train=FEWEST_FRAMES))
    random = np.random.default_rng(0)
    poses, worst = sculptor.make(list(entries.values()), random)
    pictures = []
    for index, (name, facts) in enumerate(entries.items()):
        pictures.append(sketch(poses[index], 250))
        if worst[index] > 1:
            unmet = [
                f"{fact} ({miss:.1f})"
                for fact, miss in zip(facts, misses(poses[index], facts), strict=True)
                if miss > 1
            ]
            print(f"{name}: {', '.join(unmet) or f'off balance or through itself ({worst[index]:.1f})'}")
    for page, start in enumerate(range(0, len(pictures), _PER_SHEET)):
        shown = slice(start, start + _PER_SHEET)
        with replacing(config.out / f"{config.file.stem}-{page:02}.png") as draft:
            sheet(pictures[shown], list(entries)[shown], 6).save(draft)
