"""Which frames of a BVH file to learn from: ten a second of a motion, and every pose of a list of poses."""

import numpy as np

from ...core.body.rotations import Array
from ...core.formats.bvh import Motion

FRAME_TIME = 0.1
"""Seconds between the frames that are kept of a motion."""
_HELD = 0.1
"""Degrees. A frame whose bones all turn less than this repeats the one before."""
_JITTER = 5
"""Degrees a frame that the noise of a capture stays below."""
_LEAP = 25
_FEW = 12
"""So few poses, so many degrees apart, are a list even if they are in order. More of them may be a sprint."""
_ONWARD = 1.4
"""Two frames take a motion nearly twice as far as one does. They take unrelated poses no further."""


def evenly(motion: Motion) -> Array:
    return np.arange(0, len(motion), _stride(motion))


def single_poses(motion: Motion) -> Array | None:
    """The frame at which each pose starts, if the frames are no motion and `evenly` would miss some."""
    if _stride(motion) == 1:
        return None
    starts = np.flatnonzero([True, *(_largest_turns(motion.frames.turns, 1) > _HELD)])
    if len(starts) == 1:
        return None
    turns = motion.frames.turns[starts]
    step = np.median(_largest_turns(turns, 1))
    goes_on = len(starts) > 2 and np.median(_largest_turns(turns, 2)) > _ONWARD * step
    is_graded = step > _LEAP and len(starts) <= _FEW
    return starts if is_graded or (step > _JITTER and not goes_on) else None


def _stride(motion: Motion) -> int:
    return max(round(FRAME_TIME / motion.frame_time), 1)


def _largest_turns(turns: Array, frames: int) -> Array:
    """For each frame, the most degrees that any bone has turned so many frames later."""
    traces = np.einsum("fbij,fbij->fb", turns[:-frames], turns[frames:])
    return np.degrees(np.arccos(((traces.min(1) - 1) / 2).clip(-1, 1)))
