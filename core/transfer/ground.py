"""What carries a pose: the parts on the floor, flat soles and palms, and a seat."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.parts import PART_JOINTS, PARTS, TRUNK
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import FORWARD, INDEX, LEFT, ROLES, SIDES, UP, sided
from ..facts.vocabulary import AIRBORNE, SEATS, Facts, slot_of
from ..solver.physics import physics_of
from ..solver.rules import TERMS, WORLD, Rules, direction, frames_of
from .links import TOUCHING
from .surface import Surface, fixed_to
from .terms import fade, rules, weighted, yielding

# The places that a body rests on: their parts, and how hard they pull towards the floor.
_SITES = {"seat": (("pelvis", *sided("haunch")), 0.6), "back": ((*TRUNK[1:], *sided("shoulder")), 0.3)}
_SITES |= {"head": (("head",), 0.1)} | {
    f"{site}.{side}": (tuple(f"{part}.{side}" for part in parts), pull)
    for site, parts, pull in (
        ("foot", ("foot", "toe"), 1.0),
        ("knee", ("thigh", "shin"), 0.6),
        ("elbow", ("upper_arm", "forearm"), 0.08),
        ("hand", ("hand",), 0.3),
    )
    for side in SIDES
}
SITES = {name: index for index, name in enumerate(_SITES)}
_PULL = np.array([pull for _, pull in _SITES.values()])
_NEAR_END = {"haunch": 0.15, "shin": 0.4, "forearm": 0.4}
"""Only this share of the bone belongs to the seat, the knee or the elbow."""
_FEET, _PALMS = ([SITES[name] for name in sided(site)] for site in ("foot", "hand"))
_FLAT = np.array([INDEX[role] for role in sided("foot", "toe", "hand")])
_FLAT_SITES = [*_FEET, *_FEET, *_PALMS]
_UPWARDS = direction(WORLD, UP)
_CORNERS = np.array([UP, *(UP + 0.06 * sign * axis for axis in (LEFT, FORWARD) for sign in (1, -1))], np.float32).T
"""A flat part has several lowest points, which these tilted verticals find."""


@dataclass(frozen=True, eq=False)
class Support:
    """Lengths are the canonical body's."""

    flight: float
    """The height of the whole body above the floor."""
    heights: Array
    """(sites,) above the body's lowest point."""
    weights: Array
    """(sites,) one for a site that is on the floor."""
    flat: Array
    """One for each foot, toe and hand that lies flat on the floor."""
    seated: bool
    balanced: float

    @classmethod
    def of(cls, pose: Pose, surface: Surface, facts: Facts) -> "Support":
        levels = surface.posed(pose)[..., 2] / surface.size
        lowest = float(levels.min())
        heights = (levels.ravel() + _outside(surface)).min(1) - lowest
        carried = any(slot_of(fact) == "support" and fact not in (AIRBORNE, *SEATS) for fact in facts)
        raised = any(fact.endswith(("=on_step", "=on_box")) for fact in facts)
        grounded = 0.0 if AIRBORNE in facts else 1.0 if carried and not raised else float(fade(lowest, 0.04, 0.08))
        weights = fade(heights, *TOUCHING) * grounded
        tilts = np.degrees(np.arccos(pose.rotations[_FLAT, 2, 2].clip(-1, 1)))
        flat = np.append(fade(tilts[:4], 8, 20), fade(tilts[4:], 25, 45)) * weights[_FLAT_SITES]

        on_feet = weights[_FEET].max() * (1 - np.delete(weights, _FEET).max())
        sway = _sway(pose, surface, weights[_FEET] > 0.5)
        thighs = pose.rotations[[INDEX[role] for role in sided("thigh")], 2, 2]
        propped_up = sway > 0.12 and thighs.max() < 0.6 and pose.rotations[0, 2, 2] > 0.4
        seated = any(fact in SEATS for fact in facts) or bool(propped_up and on_feet > 0.5 and not carried)
        balanced = 0.0 if seated else float(on_feet * fade(sway, 0.01, 0.04))
        flight = max(lowest, 0) * (1 - grounded)
        return cls(flight, heights * (1 - fade(heights, 0.02, 0.05)), weights, flat, seated, balanced)

    @property
    def standing(self) -> Array:
        """(sides,) the feet that bear weight."""
        return self.weights[_FEET] > 0.5

    @property
    def palms(self) -> Array:
        """(sides,) the palms that lie on the floor."""
        return self.flat[-2:] > 0.5

    def levelling(self, pose: Pose, unusable: tuple[str, ...]) -> Rules:
        """Rules that give feet and hands on the floor the slope that they have in `pose`, or none if that is slight."""
        weights = self.weights[_FLAT_SITES] * [ROLES[joint] not in unusable for joint in _FLAT]
        slack = weighted(1, weights) * np.repeat([0.3, 0.3, 0.6], 2) / (1 + np.repeat([6, 6, 2], 2) * self.flat)
        slopes = (1 - self.flat) * pose.rotations[_FLAT, 2, :2].T
        axes = np.concatenate([fixed_to(_FLAT, axis, False) for axis in np.eye(3)[:2]])
        return rules(axes, _UPWARDS, slopes.ravel(), slopes.ravel(), np.tile(slack, 2))


class Ground:
    """The solver term that keeps every part above the floor, and the supporting sites at their heights."""

    def __init__(self, surface: Surface, support: Support, pins: tuple[str, ...], seat: float | None) -> None:
        unusable = [*pins, *(f"knee.{side}" for side in SIDES if f"shin.{side}" in surface.body.missing)]
        self._surface, low, heights = surface, np.full(len(SITES), -np.inf), support.heights * surface.size
        weights = support.weights * [site not in unusable for site in SITES]
        if seat is not None:
            low[SITES["seat"]], heights[SITES["seat"]], weights[SITES["seat"]] = seat, seat, 4
        chosen = weights > 1e-3
        self._outside, self._low, self._high = _outside(surface)[chosen], low[chosen], heights[chosen]
        self._slack = weighted(0.012 * surface.size, weights[chosen])
        self._limit = _PULL[chosen] * np.sqrt(weights[chosen])

    def __call__(self, frames: Array, slack: float = 0.01) -> Rules:
        surface, frames = self._surface, frames[0]
        points = surface.placed(frames)
        parts = np.flatnonzero(points[..., 2].min(1) < 0)
        corners = surface.expressions[parts[:, None], (points[parts] @ _CORNERS).argmin(1)].reshape(-1, TERMS)
        lowest = surface.expressions.reshape(-1, TERMS)[(points[..., 2].ravel() + self._outside).argmin(1)]
        above = rules(corners, _UPWARDS, 0, np.inf, slack * surface.size)
        resting = rules(lowest, _UPWARDS, self._low, self._high, self._slack)
        return yielding(Rules.join([above, resting]), frames, np.append(np.ones(len(corners)), self._limit))


def seat_height(pose: Pose, surface: Surface) -> float:
    return float((surface.posed(pose)[..., 2].ravel() + _outside(surface)[SITES["seat"]]).min())


@lru_cache(maxsize=4)
def _outside(surface: Surface) -> Array:
    """(sites, points) zero for the points of each site, and infinite for the rest."""
    outside, rest = np.full((len(SITES), *surface.points.shape[:2]), np.inf, np.float32), surface.body.rest
    for index, (names, _) in enumerate(_SITES.values()):
        parts = [PARTS[name] for name in names]
        outside[index, parts] = 0
        for name, part in zip(names, parts, strict=True):
            if share := _NEAR_END.get(name[:-2]):
                start, end = rest[PART_JOINTS[part] : PART_JOINTS[part] + 2]
                beyond = (surface.points[part] - start - share * (end - start)) @ (end - start) > 0
                outside[index, part, beyond] = np.inf
    return outside.reshape(len(SITES), -1)


def _sway(pose: Pose, surface: Surface, standing: Array) -> float:
    """How far the centre of mass is from being over the feet."""
    frames = frames_of(pose, surface.body)[None]
    balance = physics_of(surface.body).balance(frames, standing[None])
    return float((balance.errors(frames) * balance.slack).max() / surface.size)
