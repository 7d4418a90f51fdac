"""Detects what carries a pose: the sites on the floor, flat soles and palms, a seat, and whether it balances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import FORWARD, INDEX, sided
from .balance import FOOTHOLD, mass_of
from .floor import SITES, site_heights
from .surface import Surface
from .touching import fade, touching

SOLES = sided("foot", "toe", "hand")
"""The bones that can lie flat on something."""
SOLE_SITES = [SITES[name] for name in sided("foot", "foot", "hand")]
FEET = [SITES[name] for name in sided("foot")]
PALMS = slice(-2, None)
"""Among the soles."""

_SOLE_JOINTS = [INDEX[role] for role in SOLES]
_FOOT_SOLES = [SOLES.index(role) for role in sided("foot")]
_ELBOWS = [SITES[name] for name in sided("elbow")]
_ELBOW_JOINTS = [INDEX[role] for role in sided("forearm")]
_THIGHS = [INDEX[role] for role in sided("thigh")]
_SHOULDERS = [INDEX[role] for role in sided("upper_arm")]

# Each pair is for `fade`: where a judgement fully holds, and where it is gone. Metres are the canonical body's.
_FLAT_SOLE_DEGREES = (8, 20)
_FLAT_PALM_DEGREES = (25, 45)
_ON_A_LEDGE_DEGREES = (5, 10)
_PALM_BELOW_SHOULDER_METRES = (0.2, 0.1)
_FOOT_ABOVE_SEAT_METRES = (0.1, 0.05)
_ELBOW_AHEAD_METRES = (0.25, 0.18)
_OFF_THE_DESK_METRES = (0.06, 0.1)
_GROUNDED_METRES = (0.04, 0.08)
_BALANCED_METRES = (0.01, 0.04)

_DESK_ABOVE_SEAT_METRES = 0.3
_PROPPED_UP_METRES = (0.05, 0.12)
"""A centre of mass this far beyond the feet needs something under it: with level thighs, and in a half crouch."""
_LEVEL_THIGH = np.cos(np.radians(70))
_SEATED_THIGH = np.cos(np.radians(53))
_SEATED_HIPS = np.cos(np.radians(66))
"""On a seat the thighs are at least so far from upright, and the hips at most."""
_SURE = 0.5
"""The weight above which a judgement counts as a yes."""


@dataclass(frozen=True)
class Hints:
    """What is known of a pose beyond its shape. None leaves it to be seen from the shape."""

    grounded: bool | None = None
    seated: bool | None = None
    placed_hands: tuple[bool, bool] = (False, False)
    """The hands that were put where they are on purpose."""


@dataclass(frozen=True, eq=False)
class Support:
    """Of one pose. Lengths are metres on the canonical body, and weights run from 0 to 1."""

    lowest: float
    """The height of the body's lowest point."""
    flight: float
    """That height if the body is in the air, and zero if it is meant to be on the floor."""
    heights: Array
    """(sites,) above the floor."""
    weights: Array
    """(sites,) how surely each carries the body."""
    flat: Array
    """(SOLES,) how surely each lies flat on the floor."""
    on_ledge: Array
    """(sites,) how surely each lies on something unseen above the floor, such as a step or a table."""
    seated: bool
    balanced: float

    @property
    def standing(self) -> Array:
        """(sides,) the feet that bear weight."""
        return self.weights[FEET] > _SURE

    @property
    def palms(self) -> Array:
        """(sides,) the palms that lie on the floor."""
        return self.flat[PALMS] > _SURE


def find_support(poses: Pose, frames: Array, surface: Surface, hints: Sequence[Hints]) -> list[Support]:
    size = surface.body.size
    heights = site_heights(surface, frames) / size
    lowest = surface.heights(frames).min(1).astype(float) / size
    grounded = _as_hinted([hint.grounded for hint in hints], fade(lowest, *_GROUNDED_METRES))
    # A hem or a finger that dips through the floor does not take the feet off it.
    weights = np.maximum(touching(heights - lowest[:, None]), touching(np.abs(heights))) * grounded[:, None]

    on_feet = weights[:, FEET].max(1) * (1 - np.delete(weights, FEET, axis=1).max(1))
    _, _, overhang = mass_of(surface.body).overhang(frames, weights[:, FEET] > _SURE)
    sway = overhang / size - FOOTHOLD
    has_level_thighs = poses.rotations[:, _THIGHS, 2, 2].max(1) < _LEVEL_THIGH
    propped_up = (on_feet > _SURE) & (sway > np.where(has_level_thighs, *_PROPPED_UP_METRES))
    dangling = grounded < _SURE
    seated = _as_hinted([hint.seated for hint in hints], _is_sitting(poses) & (propped_up | dangling)) > _SURE
    balanced = on_feet * fade(sway, *_BALANCED_METRES) * ~seated

    flight = np.maximum(lowest, 0) * (1 - grounded)
    flat = flatness(poses) * weights[:, SOLE_SITES]
    on_ledge = np.maximum(_level_soles(poses, surface), _on_a_desk(poses, heights, surface) * seated[:, None])
    on_ledge *= (1 - weights) * np.maximum(grounded, seated)[:, None]
    columns = lowest, flight, heights, weights, flat, on_ledge, seated.tolist(), balanced
    return [Support(*row) for row in zip(*columns, strict=True)]


def flatness(poses: Pose) -> Array:
    """(poses, SOLES) how nearly each is level, with its underside down."""
    tilts = _tilts(poses)
    flat = fade(tilts, *_FLAT_SOLE_DEGREES)
    flat[:, PALMS] = fade(tilts[:, PALMS], *_FLAT_PALM_DEGREES)
    return flat


def _tilts(poses: Pose) -> Array:
    return np.degrees(np.arccos(poses.rotations[:, _SOLE_JOINTS, 2, 2].clip(-1, 1)))


def _level_soles(poses: Pose, surface: Surface) -> Array:
    """(poses, sites). A sole in the air is hardly ever quite level. Nor is a palm, unless the arm is held out."""
    level = fade(_tilts(poses), *_ON_A_LEDGE_DEGREES)
    heights = poses.joints(surface.body)[..., 2] / surface.body.size
    level[:, PALMS] *= fade(heights[:, _SHOULDERS] - heights[:, _SOLE_JOINTS[PALMS]], *_PALM_BELOW_SHOULDER_METRES)
    sites = np.zeros((len(poses), len(SITES)))
    sites[:, FEET] = level[:, _FOOT_SOLES]
    sites[:, SOLE_SITES[PALMS]] = level[:, PALMS]
    return sites


def _on_a_desk(poses: Pose, heights: Array, surface: Surface) -> Array:
    """(poses, sites) of someone seated: feet above the seat, and elbows well before it at a desk's height."""
    above_seat = heights - heights[:, [SITES["seat"]]]
    joints = poses.centred().joints(surface.body) / surface.body.size
    ahead = (joints[:, _ELBOW_JOINTS] - joints[:, :1]) @ FORWARD
    off_the_desk = np.abs(above_seat[:, _ELBOWS] - _DESK_ABOVE_SEAT_METRES)
    sites = np.zeros_like(heights)
    sites[:, FEET] = fade(above_seat[:, FEET], *_FOOT_ABOVE_SEAT_METRES)
    sites[:, _ELBOWS] = fade(ahead, *_ELBOW_AHEAD_METRES) * fade(off_the_desk, *_OFF_THE_DESK_METRES)
    return sites


def _is_sitting(poses: Pose) -> Array:
    uprightness = poses.rotations[..., 2, 2]
    return (uprightness[:, _THIGHS].max(1) < _SEATED_THIGH) & (uprightness[:, 0] > _SEATED_HIPS)


def _as_hinted(hints: list[bool | None], seen: Array) -> Array:
    return np.array([judgement if hint is None else hint for hint, judgement in zip(hints, seen, strict=True)], float)
