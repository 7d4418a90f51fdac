"""The table of the benchmark: generated poses beside real ones."""

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import length
from ...core.body.skeleton import INDEX, sided
from ...training.data.mocap import Mocap
from ..prompts import anatomy
from ..prompts.measures import Figure
from . import measures

Column = dict[str, str]

_FRAMES = 20_000
_WRISTS = [INDEX[role] for role in sided("hand")]
_PACES = {"vigorous": (0.9, 1.0), "quiet": (0.0, 0.4)}
"""The quantiles of the wrists' speed between which real frames are of each kind."""
_BUSY_ARM = 0.7
"""Metres from hanging."""


def statistics(poses: Pose) -> Column:
    f = Figure(poses)
    standing = measures.on_feet(f)
    busy = standing & (measures.arm_reach(f) > _BUSY_ARM)
    angles = {
        "lean": measures.lean,
        "curve of the spine": measures.spine_curve,
        "hips against shoulders": measures.opposition,
        "bend of the knee": measures.knee_bend,
    }
    return {
        "idle body": f"{measures.idle(f).mean():.1%}",
        "idle legs": f"{measures.idle_legs(f).mean():.1%}",
        "idle legs under a raised arm": f"{measures.idle_legs(f)[busy].mean():.1%}" if busy.any() else "-",
        "twinned arms": f"{measures.twinned(f).mean():.1%}",
        "weight on one leg": f"{measures.on_one_leg(f)[standing].mean():.1%}",
        **{f"{name}, median": f"{np.median(of(f)[standing]):.1f}°" for name, of in angles.items()},
        "effort, median": f"{np.median(measures.effort(f)[standing]):.1f}°",
        "effort, 90th percentile": f"{np.percentile(measures.effort(f)[standing], 90):.1f}°",
    }


def generated(seeds: list[Pose]) -> Column:
    """From a batch for each seed, with a row for each prompt."""
    poses = Pose.concatenate(seeds)
    return statistics(poses) | {
        "seeds apart": f"{100 * measures.seed_distance(seeds).mean():.1f} cm",
        "sound anatomy": f"{anatomy.sound.passes(Figure(poses)).mean():.1%}",
    }


def real(mocap: Mocap, kind: str) -> Column:
    """The frames on their feet whose wrists move fastest, or slowest. Only held-out ones, if there are any."""
    frames = mocap.held_out if len(mocap.held_out) else mocap.train
    frames = np.random.default_rng(0).permutation(frames[frames > 0])[:_FRAMES]
    frames = frames[mocap.clip[frames] == mocap.clip[frames - 1]]
    frames = frames[measures.on_feet(Figure(mocap.poses(frames)))]
    poses = mocap.poses(frames)
    pace = length(poses.joints() - mocap.poses(frames - 1).joints())[:, _WRISTS].max(1)
    low, high = np.quantile(pace, _PACES[kind])
    return statistics(poses[(low <= pace) & (pace <= high)])
