"""Motion capture as poses on the canonical body: prepared once from BVH files, then loaded by every trainer.

A source folder holds .bvh files or .tar.xz archives of them, and optionally two tables:
`captions.csv` (clip, text, and optionally start_s, end_s, source) and `*clips.csv` (clip, floor_y_cm, duplicate_of).
"""

import csv
import io
import math
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core import limits
from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_quaternion, to_quaternion
from ...core.body.skeleton import UP
from ...core.errors import PosewrightError
from ...core.formats import bvh
from ...core.formats.files import read_text, replacing
from ...core.rigs.retarget import Retargeter
from ..foundation.config import option
from . import cleanup

FORMAT = 1
FRAME_TIME = 0.1
_BAD_CLIPS = {"104_01", "104_18"}
"""CMU clips whose capture failed."""
_CMU_CLIP = re.compile(r"(\d+)_\d+")
_STEPS = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Caption:
    text: str
    source: str
    frames: range
    """The frames of its window, as indices into the data set. Never empty."""
    held_out: bool


@dataclass(frozen=True, eq=False)
class Mocap:
    """Frames in clip and time order. The first five fields have a row for each."""

    quaternions: Array
    height: Array
    """Of the hips, in metres. The body rests on the floor unless it is in flight."""
    support: Array
    """How far above the real floor the body was resting: on stairs, a ladder or a bar."""
    clip: Array
    time: Array
    clip_names: Array
    clip_sets: Array
    clip_held_out: Array
    caption_texts: Array
    caption_sources: Array
    caption_frames: Array

    @classmethod
    def load(cls, path: Path) -> "Mocap":
        with np.load(path) as file:
            if "format" not in file or file["format"] != FORMAT:
                raise PosewrightError(f"{path.name} is not prepared mocap: run `posewright-train prepare mocap`.")
            return cls(**{field.name: file[field.name] for field in fields(cls)})

    def save(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, format=FORMAT, **{field.name: getattr(self, field.name) for field in fields(self)})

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
        rows = zip(self.caption_texts.tolist(), self.caption_sources.tolist(), self.caption_frames, strict=True)
        return [
            Caption(text.decode(), source, range(*window), bool(self.clip_held_out[self.clip[window[0]]]))
            for text, source, window in rows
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
    notes = {row["clip"]: row for path in sorted(source.glob("*clips.csv")) for row in _table(path, "clip")}
    originals = {name: row["duplicate_of"] for name, row in notes.items() if row.get("duplicate_of")}
    performers: dict[object, list[_Clip]] = defaultdict(list)
    for clip in _clips(source, notes, originals):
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
            support.astype(np.float32),
            np.repeat(np.arange(len(group), dtype=np.int32) + len(clips), [len(clip.times) for clip in group]),
            np.concatenate([clip.times for clip in group]).astype(np.float32),
        )
        rows.append([column[keep] for column in columns])
        clips += group
    frames = [np.concatenate(column) for column in zip(*rows, strict=True)]
    names, sets = np.array([clip.name for clip in clips]), np.array([clip.collection for clip in clips])
    held_out = np.array([clip.subject is not None and clip.subject % 5 == 0 for clip in clips])
    return Mocap(*frames, names, sets, held_out, *_captions(source / "captions.csv", names, originals, *frames[3:]))  # type: ignore[call-arg]


def _files(source: Path) -> Iterator[tuple[Path, bvh.Motion]]:
    for path in sorted(source.rglob("*")):
        if path.suffix.lower() == ".bvh":
            yield path, bvh.read(path)
        elif path.name.endswith(".tar.xz"):
            with tarfile.open(path) as archive:
                for member in archive:
                    if member.name.lower().endswith(".bvh") and (file := archive.extractfile(member)):
                        yield Path(member.name), bvh.parse(file.read().decode(errors="replace"), member.name)


def _clips(source: Path, notes: dict[str, dict[str, str]], originals: dict[str, str]) -> Iterator[_Clip]:
    """Each motion once. Exact copies that `originals` does not list yet are added to it."""
    retargeter, seen = Retargeter(), dict[int, str]()
    for path, motion in tqdm(_files(source), "Reading", unit=" clips", disable=None):
        name = path.stem
        if name in _BAD_CLIPS or name in originals:
            continue
        if (first := seen.setdefault(hash(motion.frames.heads.tobytes()), name)) != name:
            originals[name] = first
            continue
        motion, start = motion.without_calibration_frame()
        motion = motion[:: max(round(FRAME_TIME / motion.frame_time), 1)]
        try:
            poses, body = retargeter.read(motion.armature, motion.frames)
        except PosewrightError as error:
            raise PosewrightError(f"{path.name} does not hold a humanoid: {error}.") from error
        floor = float(notes.get(name, {}).get("floor_y_cm") or 0)
        clearance = (poses.clearance(body) - floor) * CANONICAL.leg_length / body.leg_length
        times = start + motion.frame_time * np.arange(len(motion))
        yield _Clip(name, path.parent.name, cleanup.mend_elbows(poses), times, clearance)


def _table(path: Path, *required: str) -> list[dict[str, str]]:
    reader = csv.DictReader(io.StringIO(read_text(path, limits.PROMPT_FILE), newline=""), restval="")
    reader.fieldnames = [title.strip().lower() for title in reader.fieldnames or ()]
    if missing := [column for column in required if column not in reader.fieldnames]:
        raise PosewrightError(
            f"{path.name} needs a first row of comma-separated titles, with '{missing[0]}' among them."
        )
    return list(reader)


def _captions(path: Path, names: Array, originals: dict[str, str], clip: Array, time: Array) -> tuple[Array, ...]:
    """Texts, sources and frame windows. A duplicate's captions go to its original."""
    index = {name: number for number, name in enumerate(names.tolist())}
    starts = np.searchsorted(clip, np.arange(len(names) + 1))
    found = {}
    for row in _table(path, "clip", "text") if path.exists() else []:
        number = index.get(originals.get(row["clip"], row["clip"]))
        if number is None or not row["text"].strip():
            continue
        try:
            window = float(row.get("start_s") or 0) - 1e-3, float(row.get("end_s") or math.inf) + 1e-3
        except ValueError as error:
            raise PosewrightError(f"{path.name} has a time for {row['clip']} that is not a number: {error}.") from None
        first, last = starts[number] + np.searchsorted(time[starts[number] : starts[number + 1]], window)
        if last > first:
            found[row["text"].strip().encode(), first, last] = row.get("source", "")
    windows = np.array([key[1:] for key in found], dtype=np.int32).reshape(-1, 2)
    return np.array([key[0] for key in found], dtype=bytes), np.array(list(found.values()), dtype=str), windows
