"""The centre of mass, and how far it is from being over the feet."""

from functools import lru_cache

import numpy as np

from ..body.body import CAPSULE_JOINTS, CAPSULES, Body
from ..body.rotations import Array, length, unit
from ..body.skeleton import sided
from ..solver.expressions import VERTICAL, WORLD, direction, point
from .segments import along, nearest_points

FOOTHOLD = 0.02
"""Metres on the canonical body by which the centre of mass may miss the line between the feet."""

# After Winter's anthropometric table.
_MASS_PERCENT = {
    "pelvis": 14.2,
    "belly": 13.9,
    "ribs": 10.8,
    "chest": 10.8,
    "neck": 1.1,
    "head": 7,
    "upper_arm": 2.8,
    "forearm": 1.6,
    "hand": 0.6,
    "thigh": 10,
    "shin": 4.65,
    "foot": 1.25,
    "toe": 0.2,
}
_MASS_SHARES = np.array([_MASS_PERCENT[name.partition(".")[0]] for name in CAPSULES]) / 100
_FEET = [CAPSULES[name] for name in sided("foot")]
_HEEL_HEIGHTS = (0, 0.046)
_CENTRES_OF_PRESSURE = (0.5, 1.05)
"""As the heel rises by so many metres, the weight moves from the middle of the foot to its ball."""
_HORIZONTAL = np.array([1.0, 1, 0])


class Mass:
    def __init__(self, body: Body) -> None:
        ends = np.array([point(joint, ends, body) for joint, ends in zip(CAPSULE_JOINTS, body.ends, strict=True)])
        self._centre = _MASS_SHARES @ ends.mean(1)
        self._feet = ends[_FEET]
        self._heels = self._feet[:, 0] - body.radii[_FEET, None] * VERTICAL
        self._size = body.size

    def overhang(self, frames: Array, standing: Array) -> tuple[Array, Array, Array]:
        """From the line between the feet `standing` (poses, 2) to the centre of mass.

        Returns that vector and its horizontal direction, both as expressions, and its horizontal length.
        """
        heel_heights = (self._heels @ frames)[..., 2] / self._size
        pressure = along(self._feet, np.interp(heel_heights, _HEEL_HEIGHTS, _CENTRES_OF_PRESSURE))
        line = np.where(standing[..., None], pressure, pressure[:, ::-1])
        centre = (self._centre @ frames)[:, None].repeat(2, axis=1)
        _, share, gap = nearest_points(centre * _HORIZONTAL, line @ frames * _HORIZONTAL)
        return self._centre - along(line, share), direction(WORLD, unit(gap)), length(gap)


mass_of = lru_cache(maxsize=4)(Mass)
