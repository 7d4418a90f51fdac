"""The whole way from the data to the direct engine's two networks."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from ...core.errors import PosewrightError
from ..data import mocap, photographs
from ..foundation import is_finished, option
from ..foundation.export import ExportConfig
from . import examples, flow, reader
from .book import FOLDER, load_book


@dataclass(frozen=True, kw_only=True)
class RecipeConfig:
    mocap: Path = option(about="folder of .bvh files or .tar.xz archives, with an optional captions.csv")
    coco: Path | None = option(None, "COCO's annotations, for poses from photographs")
    book: Path = option(FOLDER, "the phrase book")
    run: Path = option(about="folder for prepared data and checkpoints; the same command goes on where it stopped")
    out: Path = option(about="the model folder to write into")
    effort: float = option(1.0, "multiplies the number of made poses and of training steps")

    def __post_init__(self) -> None:
        if not 0 < self.effort <= 30:
            raise PosewrightError("--effort must be above 0 and at most 30.")


def train(config: RecipeConfig) -> None:
    """Prepare the data, train the reader and the flow model, and export both."""
    load_book(config.book)  # its faults are named before the long work
    captured, made, lifted = (config.run / f"{name}.npz" for name in ("mocap", "examples", "photographs"))
    if not captured.exists():
        mocap.prepare(mocap.PrepareConfig(source=config.mocap, out=captured))
    if config.coco and not lifted.exists():
        photographs.prepare(photographs.PrepareConfig(coco=config.coco, out=lifted))
    if not made.exists():
        count = ceil(examples.PrepareConfig.count * config.effort)
        examples.prepare(examples.PrepareConfig(mocap=captured, book=config.book, out=made, count=count))

    flow_config = flow.FlowConfig(
        run=config.run / "flow",
        mocap=captured,
        examples=(made,),
        photographs=lifted if config.coco else None,
        steps=ceil(flow.FlowConfig.steps * config.effort),
    )
    reader_config = reader.ReaderConfig(
        run=config.run / "reader",
        book=config.book,
        mocap=captured,
        steps=ceil(reader.ReaderConfig.steps * config.effort),
    )
    flow.train(flow_config)
    if is_finished(flow_config):
        reader.train(reader_config)
        if is_finished(reader_config):
            flow.export_run(ExportConfig(run=flow_config.run, out=config.out))
            reader.export_run(ExportConfig(run=reader_config.run, out=config.out))
