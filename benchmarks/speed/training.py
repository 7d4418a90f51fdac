"""Data preparation and each trainer through `posewright-train`, on the mocap and COCO files of ../shared."""

import shutil
import tarfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...training.cli import main
from .measuring import Figure, quietly, scaling, shown, timed

_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def figures(folder: Path) -> Iterator[Figure]:
    if not _DATA.is_dir():
        yield Figure("Data preparation and training", "not measured: needs ../shared")
        return
    mocap, examples = folder / "mocap.npz", folder / "examples.npz"
    (few, small), (many, large) = (
        (size, _timed("prepare", "mocap", "--source", clips, "--out", mocap))
        for clips, size in (_clips(folder, count) for count in (12, 120))
    )
    yield Figure(
        "`prepare mocap`, 12 and 120 clips", f"{shown(small)} for {few:.1f} MB, {shown(large)} for {many:.1f} MB"
    )
    small, large = (_timed("prepare", "examples", "--mocap", mocap, "--out", examples, "--count", n) for n in (20, 200))
    yield scaling("`prepare examples`, 20 and 200", small, large)
    coco, out = _DATA / "coco", folder / "prepared"
    yield Figure("`prepare photographs`", shown(_timed("prepare", "photographs", "--coco", coco, "--out", out)))
    yield Figure(
        "`prepare vectors`, one epoch", shown(_timed("prepare", "vectors", "--coco", coco, "--epochs", 1, "--out", out))
    )
    trainers: dict[str, list[object]] = {
        "style": ["--source", folder / "clips12"],
        "lifter": ["--mocap", mocap],
        "martinez": ["--mocap", mocap],
        "transfer": ["--mocap", mocap],
        "flow": ["--mocap", mocap, "--examples", examples],
        "reader": [],
        "wgan": ["--coco", coco, "--pretrain-steps", 1, "--batch", 8, "--critic-steps", 1],
    }
    for name, flags in trainers.items():
        small, large = (_timed("train", name, *flags, "--steps", n, "--run", folder / f"{name}{n}") for n in (5, 50))
        yield scaling(f"`train {name}`, 5 and 50 steps with loading and validation", small, large)


def _clips(folder: Path, count: int) -> tuple[Path, float]:
    """A folder of the first CMU clips, and their megabytes."""
    clips = folder / f"clips{count}"
    with tarfile.open(_DATA / "mocap" / "cmu.tar.xz", "r|xz") as archive:
        archive.extractall(clips, islice((member for member in archive if member.isfile()), count), filter="data")
    shutil.copy(_DATA / "mocap" / "captions.csv", clips)
    return clips, sum(file.stat().st_size for file in clips.rglob("*.bvh")) / 1e6


def _timed(*arguments: object) -> float:
    def run() -> None:
        if main([str(argument) for argument in arguments]):
            raise RuntimeError(said.getvalue())

    with quietly() as said:
        return timed(run)
