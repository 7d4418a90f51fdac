"""Solver terms that make a pose physical: above the floor, not through itself, and in balance."""

from copy import copy
from functools import lru_cache
from itertools import product

import numpy as np

from ..body.body import CANONICAL, CAPSULE_JOINTS, CAPSULES, Body
from ..body.rotations import Array, dot, length, unit
from ..body.skeleton import UP, sided
from .rules import WORLD, Rules, direction, point

FLESH = 0.01
"""How far two parts of the canonical body may press into each other, in metres."""


_ARM, _LEG = ("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")
_COLLIDING = [
    *product(sided(*_ARM), ["pelvis", "belly", "ribs", "head", *sided("thigh", "shin")]),
    *product(sided("forearm", "hand"), ["chest", "neck"]),
    *product(sided("thigh", "shin"), ["ribs", "chest", "head"]),
    *product(sided("shin", "foot"), ["pelvis"]),
    *((f"{left}.L", f"{right}.R") for limb in (_ARM, _LEG) for left, right in product(limb, limb)),
]
PAIRS = np.array([(CAPSULES[a], CAPSULES[b]) for a, b in _COLLIDING])

# Shares of the body's mass, after Winter's anthropometric table.
_MASSES = {"pelvis": 14.2, "belly": 13.9, "ribs": 10.8, "chest": 10.8, "neck": 1.1, "head": 7, "upper_arm": 2.8}
_MASSES |= {"forearm": 1.6, "hand": 0.6, "thigh": 10, "shin": 4.65, "foot": 1.25, "toe": 0.2}
_MASS = np.array([_MASSES[name.split(".")[0]] for name in CAPSULES]) / 100
_FEET = [CAPSULES[name] for name in sided("foot")]
_WORST = 10
"""Each term hands the solver only this many rules, the worst ones."""


class Physics:
    """The terms for one body. Their methods take the frames of a batch of poses."""

    def __init__(self, body: Body) -> None:
        self.radii = body.radii
        self.size = body.leg_length / CANONICAL.leg_length
        self.ends = np.array([point(j, ends, body) for j, ends in zip(CAPSULE_JOINTS, body.ends, strict=True)])
        self.centre_of_mass = _MASS @ self.ends.mean(1)
        # Parts that overlap at rest, as on a plump character, may go on doing so.
        self.spacing = np.minimum(body.radii[PAIRS].sum(1), _distances(body.ends)) - FLESH * self.size
        self.heights = body.radii.repeat(2)
        """The least of each capsule's two ends."""

    def allowing(self, frames: Array) -> "Physics":
        """Loosened as far as one pose needs. A character's own mesh fits where its capsules do not."""
        loose, (ends,) = copy(self), self._placed(frames)
        loose.heights = np.minimum(self.heights, ends[..., 2].ravel())
        loose.spacing = np.minimum(self.spacing, _distances(ends))
        return loose

    def floor(self, frames: Array) -> Rules:
        ends, heights = self.ends.reshape(-1, self.ends.shape[-1]), self.heights
        lowest = np.argsort(frames[..., 2] @ ends.T - heights)[:, :_WORST]
        return self._at_least(ends[lowest], np.broadcast_to(UP, (*lowest.shape, 3)), heights[lowest], 0.006)

    def collisions(self, frames: Array) -> Rules:
        ends = self._placed(frames)
        first, second, gap = _nearest(ends[:, PAIRS[:, 0]], ends[:, PAIRS[:, 1]])
        worst = np.argsort(length(gap) - self.spacing)[:, :_WORST]
        chosen = np.arange(len(frames))[:, None], worst
        vector = _along(self.ends[PAIRS[worst, 0]], first[chosen]) - _along(self.ends[PAIRS[worst, 1]], second[chosen])
        return self._at_least(vector, unit(gap[chosen]), self.spacing[worst], 0.015)

    def balance(self, frames: Array, standing: Array) -> Rules:
        """The centre of mass over the line between the feet that bear weight.

        `standing` (poses, 2) says which feet do; a pose with neither is left alone.
        """
        ends = self._placed(frames)
        heel_height = (ends[:, _FEET, 0, 2] - self.radii[_FEET]) / self.size
        middles = _along(self.ends[_FEET], np.clip(0.5 + heel_height * 12, 0.5, 1.05))  # on tiptoe, the ball
        line = np.where(standing[..., None], middles, middles[:, ::-1])
        mass = np.broadcast_to(self.centre_of_mass, line.shape)
        _, share, gap = _nearest(mass @ frames * (1, 1, 0), line @ frames * (1, 1, 0))
        vector = self.centre_of_mass - _along(line, share)
        margin = np.where(standing.any(1, keepdims=True), 0.02 * self.size, np.inf)
        return self._at_least(vector[:, None], -unit(gap)[:, None], -margin, 0.02)

    def _placed(self, frames: Array) -> Array:
        return (self.ends.reshape(-1, frames.shape[1]) @ frames).reshape(len(frames), -1, 2, 3)

    def _at_least(self, vector: Array, axis: Array, low: Array, slack: float) -> Rules:
        return Rules(
            vector, direction(WORLD, axis), low, np.full_like(low, np.inf), np.full_like(low, slack * self.size)
        )


physics_of = lru_cache(maxsize=8)(Physics)


def _distances(ends: Array) -> Array:
    return length(_nearest(ends[PAIRS[:, 0]], ends[PAIRS[:, 1]])[2])


def _along(segments: Array, share: Array) -> Array:
    return segments[..., 0, :] + share[..., None] * (segments[..., 1, :] - segments[..., 0, :])


def _nearest(a: Array, b: Array) -> tuple[Array, Array, Array]:
    """Where segments (..., 2, 3) come nearest: the share along each, and the vector from b's point to a's."""
    u, v, w = a[..., 1, :] - a[..., 0, :], b[..., 1, :] - b[..., 0, :], a[..., 0, :] - b[..., 0, :]
    uu, uv, vv, uw, vw = dot(u, u) + 1e-9, dot(u, v), dot(v, v) + 1e-9, dot(u, w), dot(v, w)
    s = np.clip((uv * vw - vv * uw) / (uu * vv - uv**2), 0, 1)
    t = np.clip((uv * s + vw) / vv, 0, 1)
    s = np.clip((uv * t - uw) / uu, 0, 1)
    return s, t, w + s[..., None] * u - t[..., None] * v
