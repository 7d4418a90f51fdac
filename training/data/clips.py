"""The clips of a source folder, and an account of what is left out of it.

The folder holds .bvh files or .tar.xz archives of them, and optionally tables named `*clips.csv`
(clip, and any of floor_y_cm, duplicate_of and skip).
"""

import lzma
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.formats import bvh
from ...core.limits import one_line
from ...core.rigs.armature import Posture
from ...core.rigs.retarget import Retargeter
from . import cleanup, sampling
from .tables import read_table

CAPTIONS = "captions.csv"
_NUMBERED = re.compile(r"(\d+)_\d+")
"""PERFORMER_TAKE."""
_ROUNDING = 1e-3
"""Seconds that a typed time may be off."""
_NO = ("", "no", "false", "0")


@dataclass(frozen=True, eq=False)
class Clip:
    path: Path
    """Within the source folder. An archive counts as a folder."""
    poses: Pose
    times: Array
    ends: Array
    """The second until which each frame stands for the clip."""
    flight: Array
    """Metres above whatever the body has jumped from, at the canonical body's scale."""
    is_list: bool
    """Whether its frames are single poses, and no motion."""

    @property
    def name(self) -> str:
        return _name(self.path)

    @property
    def performer(self) -> int | None:
        match = _NUMBERED.fullmatch(self.name)
        return int(match[1]) if match else None

    def only(self, kept: Array) -> "Clip":
        return Clip(self.path, self.poses[kept], self.times[kept], self.ends[kept], self.flight[kept], self.is_list)

    def frames_between(self, start: float, end: float) -> range:
        """If no frame was kept between those seconds, the one that still stands for them."""
        first, last = np.searchsorted(self.times, (start - _ROUNDING, end + _ROUNDING))
        if first < last or not first or start > end:
            return range(first, last)
        return range(first - 1, first) if start < self.ends[first - 1] else range(0)


class Source:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise PosewrightError(f"{folder} is not a folder.")
        self.folder = folder
        self.originals: dict[str, str] = {}
        """For each clip that was left out as a duplicate, the clip that it repeats."""
        self._tables = sorted(filter(_is_shown, (path.relative_to(folder) for path in folder.glob("*clips.csv"))))
        rows = [row for table in self._tables for row in read_table(folder / table, "clip")]
        self._floors = {row.clip(): row.number("floor_y_cm", 0) for row in rows if row.text("floor_y_cm")}
        self._repeats = {row.clip(): row.clip("duplicate_of") for row in rows if row.text("duplicate_of")}
        self._skipped = {row.clip(): row.place for row in rows if row.text("skip").lower() not in _NO}
        self._retargeter = Retargeter()
        self._left_out: dict[str, list[Path | str]] = defaultdict(list)

    def clips(self) -> list[Clip]:
        """Each motion once."""
        clips, repeats = [], []
        first_with: dict[int, str] = {}
        for path, motion in tqdm(self._motions(), "Reading", unit=" clips", disable=None):
            content = hash(motion.frames.heads.tobytes() + motion.frames.turns.tobytes())
            if _name(path) in self._skipped:
                self.leave_out(path, f"{self._skipped[_name(path)]} says to skip it")
            elif _name(path) in self._repeats:
                repeats.append((path, motion))
            elif content in first_with:
                self._merge(path, first_with[content])
            else:
                first_with[content] = _name(path)
                clips.append(self._clip(path, motion))
        names = {clip.name for clip in clips}
        for path, motion in repeats:
            original = self.originals.get(self._repeats[_name(path)], self._repeats[_name(path)])
            if original in names:
                self._merge(path, original)
            else:  # the table names a clip that this folder lacks
                names.add(_name(path))
                clips.append(self._clip(path, motion))
        return clips

    def leave_out(self, what: Path | str, reason: str) -> None:
        self._left_out[reason].append(what)

    def report(self) -> None:
        for reason, things in self._left_out.items():
            print(f"Left out {', '.join(map(str, things))}: {reason}.", file=sys.stderr)

    def _merge(self, path: Path, original: str) -> None:
        self.originals[_name(path)] = original
        self.leave_out(path, f"it repeats {original}")

    def _clip(self, path: Path, motion: bvh.Motion) -> Clip:
        motion, start = motion.without_calibration_frame()
        stills = sampling.single_poses(motion)
        frames = sampling.evenly(motion) if stills is None else stills
        try:
            postures = Posture(motion.frames.turns[frames], motion.frames.heads[frames])
            poses, body = self._retargeter.read(motion.armature, postures)
        except PosewrightError as error:
            raise PosewrightError(f"{path.name} does not hold a humanoid: {error}.") from error
        clearance = (poses.clearance(body) - self._floors.get(_name(path), 0)) * CANONICAL.leg_length / body.leg_length
        support = cleanup.support_height(clearance) if stills is None else np.minimum(clearance, 0)
        times = start + motion.frame_time * frames
        ends = np.append(times[1:], start + motion.frame_time * len(motion))
        return Clip(path, cleanup.mend_elbows(poses), times, ends, clearance - support, is_list=stills is not None)

    def _motions(self) -> Iterator[tuple[Path, bvh.Motion]]:
        for file in sorted(self.folder.rglob("*")):
            path = file.relative_to(self.folder)
            if not _is_shown(path) or path in (*self._tables, Path(CAPTIONS)):
                continue
            if file.is_dir():
                if file.is_symlink():
                    self.leave_out(path, "links to folders are not followed")
            elif path.suffix.lower() == ".bvh":
                yield path, bvh.read(file)
            elif path.name.lower().endswith(".tar.xz"):
                yield from self._archived(path)
            else:
                self.leave_out(path, "only .bvh files and .tar.xz archives are read")

    def _archived(self, path: Path) -> Iterator[tuple[Path, bvh.Motion]]:
        try:
            with tarfile.open(self.folder / path, "r:xz") as archive:
                for member in archive:
                    inner = Path(member.name)
                    if member.isdir() or not _is_shown(inner):
                        continue
                    if inner.suffix.lower() == ".bvh" and (file := archive.extractfile(member)):
                        text = file.read().decode("utf-8-sig", "replace")
                        yield path / inner, bvh.parse(text, f"{inner} in {path.name}")
                    else:
                        self.leave_out(path / inner, "only the .bvh files of an archive are read")
        except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
            raise PosewrightError(f"The archive {self.folder / path} is truncated or damaged.") from error


def _name(path: Path) -> str:
    """As a table spells it: macOS stores a file name's accents apart from their letters."""
    return one_line(path.stem)


def _is_shown(path: Path) -> bool:
    """macOS leaves a hidden `._` file beside each one that it copies to a shared drive or an archive."""
    return not any(part.startswith(".") and part != ".." for part in path.parts)
