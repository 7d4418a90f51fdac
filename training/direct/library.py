"""Chooses the captured poses that the direct engine takes its bodies from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.body.rotations import Array, to_quaternion
from ...core.body.skeleton import INDEX, sided
from ...core.errors import PosewrightError
from ...core.generators.acting.library import Traits
from ...core.solver.angles import within_limits
from ..data.arrays import save_arrays
from ..data.mocap import Mocap
from ..foundation import option
from .arms import spread_out

FORMAT = 1
_STEPS = np.iinfo(np.int16).max
_STRIDE = 2
"""Every so many frames are looked at."""
_CHUNK = 10_000
_LANDMARKS = [INDEX[role] for role in ("head", *sided("hand", "foot"))]
_ANKLES = [INDEX[role] for role in sided("foot")]
_KNEES = [INDEX[role] for role in sided("shin")]
_CELL = 0.25
_LIFTED = 0.085
"""Metres by which a foot is clearly so."""
_SHUFFLE = 0.04
"""Metres by which the gap between planted feet may change in `_STRIDE` frames."""
_UNCROSSED = 0.14
_KNEE_CLEAR = 0.2
"""Metres that the left ankle is left of the right one, and that the knees are above the floor."""
_UPRIGHT = np.cos(np.radians(65))
_LEVEL_SOLE = np.cos(np.radians(25))
_AT_EASE = np.radians((35, 20))
"""The most `bend` and `crouch`."""
_BRACED = (0.45, np.radians(20))
"""The least `stance` and `crouch`."""
_SHARES = {"at ease": 0.2, "braced": 0.45, "planted": 0.2, "on one foot": 0.15}


@dataclass(frozen=True, kw_only=True)
class LibraryConfig:
    mocap: Path = option(about="from `prepare mocap`")
    out: Path = option(about="the .npz file to write")
    size: int = option(3000, "the most poses to keep")


def prepare(config: LibraryConfig) -> None:
    """Choose varied poses on their feet, from the performers that are not held out."""
    mocap = Mocap.load(config.mocap, train=2 * _STRIDE)
    frames = mocap.train[_STRIDE::_STRIDE]
    frames = frames[mocap.clip[frames] == mocap.clip[frames - _STRIDE]]
    chunks = [_sorted(mocap, frames[first : first + _CHUNK]) for first in range(0, len(frames), _CHUNK)]
    kinds, points = map(np.concatenate, zip(*chunks, strict=True))
    random = np.random.default_rng(0)
    chosen = [
        frames[kinds == kind][spread_out(points[kinds == kind], _CELL, round(share * config.size), random)[0]]
        for kind, share in _SHARES.items()
        if kind in kinds
    ]
    if not chosen:
        raise PosewrightError(f"Nobody stands in {config.mocap}.")
    poses = within_limits(mocap.poses(np.sort(np.concatenate(chosen)))).grounded()
    quaternions = np.round(to_quaternion(poses.rotations) * _STEPS).astype(np.int16)
    arrays = {"quaternions": quaternions, "height": poses.root[:, 2].astype(np.float32)}
    save_arrays(config.out, FORMAT, arrays, compressed=True)
    print(f"{len(poses):,} poses are in {config.out}.")


def _sorted(mocap: Mocap, frames: Array) -> tuple[Array, Array]:
    """The kind of each frame, which is empty if it is of no use, and its landmarks."""
    poses = mocap.poses(frames)
    joints = poses.joints()
    traits = Traits.of(poses)
    has_level_sole = ((poses.rotations[:, _ANKLES, 2, 2] > _LEVEL_SOLE) & (traits.soles == 0)).any(1)
    stands = has_level_sole & (joints[:, _KNEES, 2].min(1) > _KNEE_CLEAR) & (traits.trunk[:, 2] > _UPRIGHT)
    is_still = np.abs(traits.stance - Traits.of(mocap.poses(frames - _STRIDE)).stance) < _SHUFFLE
    is_uncrossed = joints[:, _ANKLES[0], 0] - joints[:, _ANKLES[1], 0] > _UNCROSSED
    planted = is_uncrossed & stands & (traits.soles.max(1) == 0) & is_still
    at_ease = planted & (traits.bend < _AT_EASE[0]) & (traits.crouch < _AT_EASE[1])
    braced = planted & (traits.stance > _BRACED[0]) & (traits.crouch > _BRACED[1])
    on_one_foot = stands & (traits.soles.max(1) > _LIFTED)
    return np.select([at_ease, braced, planted, on_one_foot], list(_SHARES), ""), joints[:, _LANDMARKS]
