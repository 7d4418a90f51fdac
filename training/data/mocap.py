"""Motion capture as poses on the canonical body: prepared once from BVH files, then loaded by every trainer."""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_quaternion, to_quaternion
from ...core.body.skeleton import ROLES, UP
from ...core.errors import PosewrightError
from ...core.limits import one_line
from ..foundation import option
from . import cleanup
from .arrays import load_arrays, save_arrays
from .clips import CAPTIONS, Clip, Source
from .tables import Row, read_table

FORMAT = 1
_STEPS = np.iinfo(np.int16).max
_TOLERATED = 30
"""Degrees beyond a joint's limit."""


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
        """The frames of the performers that are kept for validation."""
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
    hold_out: int = option(5, "of clips named PERFORMER_TAKE in numbers, validate on every Nth performer; 0 for none")


def prepare(config: PrepareConfig) -> None:
    """Turn BVH files into one file of canonical poses with their captions."""
    mocap = gather(config.source, config.hold_out)
    mocap.save(config.out)
    print(
        f"{len(mocap):,} poses ({len(mocap.held_out):,} held out) from {len(mocap.clip_names):,} clips, "
        f"with {len(mocap.captions):,} captions, are in {config.out}."
    )


def gather(folder: Path, hold_out: int = 0) -> Mocap:
    """Names every file that contributes nothing. Performers whose number `hold_out` divides are held out."""
    source = Source(folder)
    captions = read_table(folder / CAPTIONS, "clip", "text") if (folder / CAPTIONS).exists() else []
    performers: dict[object, list[Clip]] = defaultdict(list)
    for clip in source.clips():
        performers[clip.path.parent, clip.performer].append(clip)
    groups = tqdm(performers.values(), "Cleaning", unit=" performers", disable=None)
    clips = [clip for group in groups for clip in _cleaned(group, source)]
    source.report()
    if not performers:
        raise PosewrightError(f"{folder} holds no .bvh files to learn from, and no .tar.xz archives of them.")
    if not clips:
        raise PosewrightError(f"Every frame in {folder} is far outside the limits of a human body.")
    return Mocap(
        np.concatenate([np.round(to_quaternion(clip.poses.rotations) * _STEPS).astype(np.int16) for clip in clips]),
        np.concatenate([clip.poses.root[:, 2] for clip in clips]).astype(np.float32),
        np.repeat(np.arange(len(clips), dtype=np.int32), [len(clip.times) for clip in clips]),
        np.array([clip.name for clip in clips]),
        np.array([hold_out > 0 and clip.performer is not None and clip.performer % hold_out == 0 for clip in clips]),
        *_captions(captions, clips, source.originals),
    )


def _cleaned(clips: list[Clip], source: Source) -> list[Clip]:
    """One performer's clips, with only the frames that a person could hold."""
    poses = cleanup.calibrated(Pose.concatenate([clip.poses for clip in clips]))
    excess = cleanup.degrees_past_limits(poses)
    poses = cleanup.placed(poses, np.concatenate([clip.flight for clip in clips]))
    ends = np.cumsum([len(clip.times) for clip in clips])
    cleaned = []
    for clip, frames in zip(clips, np.split(np.arange(len(poses)), ends[:-1]), strict=True):
        sound = excess[frames].max(1) < _TOLERATED
        worst = ROLES[(excess[frames] >= _TOLERATED).sum(0).argmax()]
        fault = f"over {_TOLERATED} degrees past a joint's limit, most often that of {worst}"
        if not sound.any():
            source.leave_out(clip.path, f"every frame is {fault}")
            continue
        if not sound.all() and (clip.is_list or sound.mean() < 0.5):
            source.leave_out(f"{(~sound).sum():,} of the {len(sound):,} poses of {clip.path}", f"they are {fault}")
        cleaned.append(replace(clip, poses=poses[frames]).only(sound))
    return cleaned


def _captions(rows: list[Row], clips: list[Clip], originals: dict[str, str]) -> list[Array]:
    """Texts and frame windows. A caption goes to every clip of its name, and a duplicate's to its original."""
    starts = np.cumsum([0, *(len(clip.times) for clip in clips)])
    named = defaultdict(list)
    for clip, start in zip(clips, starts, strict=False):
        named[clip.name].append((start, clip))
    found: dict[tuple[bytes, int, int], None] = {}
    unused = []
    for row in rows:
        seconds = row.number("start_s", 0), row.number("end_s", math.inf)
        names = {row.clip(), originals.get(row.clip(), "")}
        spans = [(start, clip.frames_between(*seconds)) for name in sorted(names) for start, clip in named[name]]
        keys = [
            (one_line(row.text("text")).encode(), start + span.start, start + span.stop)
            for start, span in spans
            if span
        ]
        if not keys:
            unused.append(row.place)
        elif row.text("text"):
            found |= dict.fromkeys(keys)
    if unused and not found:
        raise PosewrightError(f"No caption fits a clip: check the clip's name and the times in {unused[0]}.")
    if unused:
        print(f"Captions that fit no clip or no frame of it: {len(unused):,}, first in {unused[0]}.", file=sys.stderr)
    windows = np.array([key[1:] for key in found], np.int32).reshape(-1, 2)
    return [np.array([key[0] for key in found], bytes), windows]
