"""The floor, and the sites of the body that can rest on it or on a seat."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.body import Body
from ..body.parts import PART_JOINTS, PARTS, POINTS
from ..body.rotations import Array
from ..body.skeleton import RELAXED, SIDES, sided
from ..solver.expressions import VERTICAL
from ..solver.rules import Rules
from .surface import Surface
from .volume import Volume

_LIMB_SITES = {"foot": ("foot", "toe"), "knee": ("thigh", "shin"), "elbow": ("upper_arm", "forearm"), "hand": ("hand",)}
_SITE_PARTS = {
    "seat": ["pelvis", *sided("haunch")],
    "back": ["belly", "ribs", "chest", *sided("shoulder")],
    "head": ["head"],
    **{f"{site}.{side}": [f"{part}.{side}" for part in parts] for site, parts in _LIMB_SITES.items() for side in SIDES},
}
SITES = {name: index for index, name in enumerate(_SITE_PARTS)}
_NEAR_END = {"haunch": 0.15, "shin": 0.4, "forearm": 0.4}
"""Only this share of the bone belongs to the seat, the knee or the elbow."""
_GRAZING = 1e-5
"""Metres on the canonical body. A part that lies exactly on the floor is held by it, however it is rounded."""


@dataclass(frozen=True, eq=False)
class Floor:
    """The solver term that keeps every part above z = 0."""

    volume: Volume
    levels: Array
    """(poses, parts) how low each part may go. One row serves every pose."""
    slack: float

    @classmethod
    def under(cls, volume: Volume, tolerated: Array | None = None) -> "Floor":
        """A part that is below it in the frames `tolerated` may stay as low."""
        levels = np.zeros((1, len(PARTS)))
        if tolerated is not None:
            levels = np.minimum(levels, volume.heights(tolerated))
        return cls(volume, levels, volume.softness.floor_slack)

    def __call__(self, frames: Array) -> Rules:
        size = self.volume.body.size
        low = self.volume.undersides(frames, self.levels + _GRAZING * size)
        levels = self.levels[low.poses % len(self.levels), low.parts]
        rules = Rules.of(low.points, VERTICAL, levels, np.inf, self.slack * size, self.volume.softness.max_pull)
        return rules.dealt(low.poses, len(frames))


def site_heights(surface: Surface, frames: Array) -> Array:
    """(poses, sites) of each site's lowest point."""
    heights = surface.placed(frames)[..., 2].reshape(len(frames), -1)
    return heights.take(_site_points(surface.body), 1).min(-1).astype(float)


def lowest_points(surface: Surface, frames: Array, poses: Array, sites: Array) -> Array:
    """(n, TERMS) the lowest point of each of these sites in these poses."""
    heights = surface.placed(frames)[..., 2].reshape(len(frames), -1)
    candidates = _site_points(surface.body)[sites]
    lowest = candidates[np.arange(len(sites)), heights[poses[:, None], candidates].argmin(1)]
    return surface.expressions(poses, *np.divmod(lowest, POINTS))


@lru_cache(maxsize=4)
def _site_points(body: Body) -> Array:
    """(sites, n) each site's points, counted through all the parts and repeated to fill its row."""
    rest = Surface(body, [RELAXED]).rest_points(np.zeros(1, int), np.arange(len(PARTS)))
    sites = [np.concatenate([_points_of(name, rest, body) for name in names]) for names in _SITE_PARTS.values()]
    return np.array([np.resize(points, max(map(len, sites))) for points in sites])


def _points_of(name: str, rest: Array, body: Body) -> Array:
    part = PARTS[name]
    points = part * POINTS + np.arange(POINTS)
    share = _NEAR_END.get(name.partition(".")[0])
    if share is None:
        return points
    start, end = body.rest[PART_JOINTS[part] : PART_JOINTS[part] + 2]
    cut = start + share * (end - start)
    return points[(rest[part] - cut) @ (end - start) <= 0]
