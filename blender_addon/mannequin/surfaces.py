"""Smooth closed surfaces, lofted through a few cross-sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from ...core.body.rotations import Array, frame, length

X = 0
Y = 1
Z = 2


@dataclass(frozen=True, eq=False)
class Surface:
    rings: Array
    """(rings, sides, 3) points. The first and the last ring are shrunk to a point."""

    @cached_property
    def points(self) -> Array:
        """The vertices, with each pole once."""
        return np.concatenate([self.rings[0, :1], *self.rings[1:-1], self.rings[-1, :1]])

    @cached_property
    def faces(self) -> list[list[int]]:
        """Indices into `points`, wound to face outwards."""
        count = len(self.rings) - 2
        sides = self.rings.shape[1]
        here = 1 + np.arange(count * sides).reshape(count, sides)
        beside = np.roll(here, -1, axis=1)
        first = np.zeros(sides, int)
        last = np.full(sides, 1 + count * sides)
        bands = [
            np.stack([first, beside[0], here[0]], -1),
            np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], -1).reshape(-1, 4),
            np.stack([last, here[-1], beside[-1]], -1),
        ]
        inside_out = np.linalg.det(self.points[bands[1][:, :3]] - self.points.mean(0)).sum() < 0
        return [face for band in bands for face in (band[:, ::-1] if inside_out else band).tolist()]

    def mirrored(self) -> "Surface":
        return Surface(self.rings * (-1, 1, 1))


def joined_faces(surfaces: Sequence[Surface]) -> list[list[int]]:
    """The faces of one mesh that has the points of all the surfaces, in order."""
    starts = accumulate((len(surface.points) for surface in surfaces), initial=0)
    pairs = zip(starts, surfaces, strict=False)
    return [[start + index for index in face] for start, surface in pairs for face in surface.faces]


def loft(axis: int, sections: ArrayLike, squareness: float = 2.0, sides: int = 24, steps: int = 4) -> Surface:
    """A rounded solid along `axis`.

    A section is its place on the axis, then its least and greatest extent on each of the other two axes. The first
    and the last are points. `squareness` is the exponent of the superellipse that fills each section.
    """
    table = np.asarray(sections, dtype=float)
    # A neighbour turned inside out beyond each pole makes the spline cross the axis squarely: a dome, not a spike.
    padded = np.vstack([table[1, [0, 2, 1, 4, 3]], table, table[-2, [0, 2, 1, 4, 3]]])
    table = _spline(padded, steps)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], -1)
    outline = circle / np.linalg.norm(circle, ord=squareness, axis=-1, keepdims=True)
    low = table[:, None, 1::2]
    high = table[:, None, 2::2]
    across = low + (high - low) * (outline + 1) / 2
    return Surface(np.insert(across, axis, table[:, None, 0], axis=-1))


def rod(start: ArrayLike, end: ArrayLike, radii: tuple[float, float], sides: int = 12) -> Surface:
    """A tapered capsule."""
    start = np.asarray(start, dtype=float)
    end = np.asarray(end, dtype=float)
    latitudes = np.linspace(0, np.pi / 2, sides // 4 + 1)
    along = np.concatenate([-radii[0] * np.cos(latitudes), length(end - start) + radii[1] * np.sin(latitudes)])
    radius = np.concatenate([radii[0] * np.sin(latitudes), radii[1] * np.cos(latitudes)])
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.outer(radius, np.cos(angles)), np.outer(radius, np.sin(angles))
    rings = np.stack(np.broadcast_arrays(along[:, None], *circle), -1)
    return Surface(start + rings @ frame(end - start, np.array([0.1, 0.2, 1.0])).T)


def ball(centre: ArrayLike, radius: float, sides: int = 24) -> Surface:
    nudge = np.array([1e-4, 0, 0])
    return rod(np.asarray(centre) - nudge, np.asarray(centre) + nudge, (radius, radius), sides)


def _spline(rows: Array, steps: int) -> Array:
    """A Catmull-Rom spline from the second row to the last but one, with tangents held back so as not to overshoot."""
    gaps = length(np.diff(rows, axis=0))[:, None]
    slopes = np.diff(rows, axis=0) / gaps
    tangents = (slopes[:-1] * gaps[1:] + slopes[1:] * gaps[:-1]) / (gaps[:-1] + gaps[1:])
    t = np.linspace(0, 1, steps, endpoint=False)[:, None]
    start = rows[1:-2, None]
    end = rows[2:-1, None]
    gap = gaps[1:-1, None]
    bend = (1 - t) * (tangents[:-1, None] * gap - (end - start)) - t * (tangents[1:, None] * gap - (end - start))
    curve = start + t * (end - start) + t * (1 - t) * bend
    return np.vstack([curve.reshape(-1, rows.shape[1]), rows[-2]])
