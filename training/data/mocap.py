"""Motion capture as poses on the canonical body: prepared once from BVH files, then loaded by every trainer.

A source folder holds .bvh files or .tar.xz archives of them, and optionally two tables:
`captions.csv` (clip, text, and optionally start_s and end_s) and `*clips.csv` (clip, floor_y_cm, duplicate_of).
"""

import lzma
import math
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_quaternion, to_quaternion
from ...core.body.skeleton import UP
from ...core.errors import PosewrightError
from ...core.formats import bvh
from ...core.rigs.retarget import Retargeter
from ..foundation import option
from . import cleanup
from .arrays import load_arrays, save_arrays
from .tables import Row, read_table

FORMAT = 1
FRAME_TIME = 0.1
_BAD_CLIPS = {"104_01", "104_18"}
"""CMU clips whose capture failed."""
_CMU_CLIP = re.compile(r"(\d+)_\d+")
_STEPS = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Caption:
    text: str
    frames: range
    """The frames of its window, as indices into the data set. Never empty."""
    held_out: bool


@dataclass(frozen=True, eq=False)
class Mocap:
    """Frames in clip and time order. The first three fields have a row for each."""

    quaternions: Array
    height: Array
    """Of the hips, in metres. The body rests on the floor unless it is in flight."""
    clip: Array
    clip_names: Array
    clip_held_out: Array
    caption_texts: Array
    caption_frames: Array

    @classmethod
    def load(cls, path: Path, *, train: int = 0, held_out: int = 0) -> "Mocap":
        """With at least so many frames of each kind."""
        mocap = cls(**load_arrays(path, FORMAT, [field.name for field in fields(cls)], "`prepare mocap`"))
        if len(mocap.train) < train:
            raise PosewrightError(f"{path} holds {len(mocap.train)} frames to train on, and {train} are needed.")
        if len(mocap.held_out) < held_out:
            raise PosewrightError(f"{path} holds no held-out clips, such as 05_01.bvh, to measure on.")
        return mocap

    def save(self, path: Path) -> None:
        save_arrays(path, FORMAT, {field.name: getattr(self, field.name) for field in fields(self)})

    def __len__(self) -> int:
        return len(self.height)

    def poses(self, frames: Array | slice | range | int) -> Pose:
        """Centred, on the canonical body."""
        return Pose(from_quaternion(self.quaternions[frames]), np.asarray(self.height[frames])[..., None] * UP)

    @cached_property
    def train(self) -> Array:
        """The indices of the frames that may be trained on."""
        return np.flatnonzero(~self.clip_held_out[self.clip])

    @cached_property
    def held_out(self) -> Array:
        """The frames of CMU subjects whose number is divisible by five."""
        return np.flatnonzero(self.clip_held_out[self.clip])

    @cached_property
    def captions(self) -> list[Caption]:
        return [
            Caption(text.decode(), range(*window), bool(self.clip_held_out[self.clip[window[0]]]))
            for text, window in zip(self.caption_texts.tolist(), self.caption_frames, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class PrepareConfig:
    source: Path = option(about="folder of .bvh files or .tar.xz archives, with an optional captions.csv")
    out: Path = option(about="the .npz file to write")


@dataclass(frozen=True, eq=False)
class _Clip:
    name: str
    collection: str
    poses: Pose
    times: Array
    clearance: Array
    """Metres above the floor, at the canonical body's scale."""

    @property
    def subject(self) -> int | None:
        match = _CMU_CLIP.fullmatch(self.name)
        return int(match[1]) if match else None


def prepare(config: PrepareConfig) -> None:
    """Turn BVH files into one file of canonical poses with their captions."""
    mocap = gather(config.source)
    mocap.save(config.out)
    print(
        f"{len(mocap):,} poses ({len(mocap.held_out):,} held out) from {len(mocap.clip_names):,} clips, "
        f"with {len(mocap.captions):,} captions, are in {config.out}."
    )


def gather(source: Path) -> Mocap:
    if not source.is_dir():
        raise PosewrightError(f"{source} is not a folder.")
    notes = [row for path in sorted(filter(_is_shown, source.glob("*clips.csv"))) for row in read_table(path, "clip")]
    originals = {row.clip(): row.clip("duplicate_of") for row in notes if row.text("duplicate_of")}
    floors = {row.clip(): row.number("floor_y_cm", 0) for row in notes}
    captions = read_table(source / "captions.csv", "clip", "text") if (source / "captions.csv").exists() else []
    performers: dict[object, list[_Clip]] = defaultdict(list)
    for clip in _clips(source, floors, originals):
        performers[clip.collection, clip.subject].append(clip)
    if not performers:
        raise PosewrightError(f"{source} holds no .bvh files and no .tar.xz archives of them.")

    clips: list[_Clip] = []
    rows = []
    for group in tqdm(performers.values(), "Cleaning", unit=" performers", disable=None):
        poses = cleanup.calibrated(Pose.concatenate([clip.poses for clip in group]))
        support = np.concatenate([cleanup.support_height(clip.clearance) for clip in group])
        keep = cleanup.sound(poses)
        poses = cleanup.placed(poses, np.concatenate([clip.clearance for clip in group]) - support)
        columns = (
            np.round(to_quaternion(poses.rotations) * _STEPS).astype(np.int16),
            poses.root[:, 2].astype(np.float32),
            np.repeat(np.arange(len(group), dtype=np.int32) + len(clips), [len(clip.times) for clip in group]),
            np.concatenate([clip.times for clip in group]).astype(np.float32),
        )
        rows.append([column[keep] for column in columns])
        clips += group
    quaternions, height, owners, times = (np.concatenate(column) for column in zip(*rows, strict=True))
    if not len(height):
        raise PosewrightError(f"Every frame in {source} is far outside the limits of a human body.")
    names = np.array([clip.name for clip in clips])
    held_out = np.array([clip.subject is not None and clip.subject % 5 == 0 for clip in clips])
    return Mocap(quaternions, height, owners, names, held_out, *_captions(captions, names, originals, owners, times))


def _is_shown(path: Path) -> bool:
    """macOS leaves a hidden `._` file beside each one that it copies to a shared drive or an archive."""
    return not path.name.startswith(".")


def _files(source: Path) -> Iterator[tuple[Path, bvh.Motion]]:
    for path in sorted(filter(_is_shown, source.rglob("*"))):
        if path.suffix.lower() == ".bvh":
            yield path, bvh.read(path)
        elif path.name.endswith(".tar.xz"):
            yield from _archived(path)


def _archived(path: Path) -> Iterator[tuple[Path, bvh.Motion]]:
    try:
        with tarfile.open(path, "r:xz") as archive:
            for member in archive:
                inner = Path(member.name)
                if inner.suffix.lower() == ".bvh" and _is_shown(inner) and (file := archive.extractfile(member)):
                    yield inner, bvh.parse(file.read().decode("utf-8-sig", "replace"), f"{inner} in {path.name}")
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise PosewrightError(f"The archive {path} is truncated or damaged.") from error


def _clips(source: Path, floors: dict[str, float], originals: dict[str, str]) -> Iterator[_Clip]:
    """Each motion once. Exact copies that `originals` does not list yet are added to it."""
    retargeter, seen = Retargeter(), dict[int, str]()
    for path, motion in tqdm(_files(source), "Reading", unit=" clips", disable=None):
        name = path.stem
        if name in _BAD_CLIPS or name in originals:
            continue
        if (
            first := seen.setdefault(hash(motion.frames.heads.tobytes() + motion.frames.turns.tobytes()), name)
        ) != name:
            originals[name] = first
            continue
        motion, start = motion.without_calibration_frame()
        motion = motion[:: max(round(FRAME_TIME / motion.frame_time), 1)]
        try:
            poses, body = retargeter.read(motion.armature, motion.frames)
        except PosewrightError as error:
            raise PosewrightError(f"{path.name} does not hold a humanoid: {error}.") from error
        clearance = (poses.clearance(body) - floors.get(name, 0)) * CANONICAL.leg_length / body.leg_length
        times = start + motion.frame_time * np.arange(len(motion))
        yield _Clip(name, path.parent.name, cleanup.mend_elbows(poses), times, clearance)


def _captions(rows: list[Row], names: Array, originals: dict[str, str], clip: Array, time: Array) -> list[Array]:
    """Texts and frame windows. A duplicate's captions go to its original."""
    index = {name: number for number, name in enumerate(names.tolist())}
    starts = np.searchsorted(clip, np.arange(len(names) + 1))
    found: dict[tuple[bytes, int, int], None] = {}
    unused = []
    for row in rows:
        window = row.number("start_s", 0) - 1e-3, row.number("end_s", math.inf) + 1e-3
        number, first, last = index.get(originals.get(row.clip(), row.clip())), 0, 0
        if number is not None:
            first, last = starts[number] + np.searchsorted(time[starts[number] : starts[number + 1]], window)
        if last <= first:
            unused.append(row.place)
        elif row.text("text"):
            found[row.text("text").encode(), first, last] = None
    if unused and not found:
        raise PosewrightError(f"No caption fits a clip: check the clip's name and the times in {unused[0]}.")
    if unused:
        print(f"Captions that fit no clip or no frame of it: {len(unused):,}, first in {unused[0]}.", file=sys.stderr)
    windows = np.array([key[1:] for key in found], np.int32).reshape(-1, 2)
    return [np.array([key[0] for key in found], bytes), windows]
