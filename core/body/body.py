"""A body: where its joints are at rest, and the capsules that give it volume."""

from dataclasses import dataclass, replace

import numpy as np

from .rotations import Array
from .skeleton import INDEX, ROLES, SIDES

# Metres, for an adult of 1.76 m. Limbs are given for the left side.
_JOINTS = {
    "hips": (0, 0, 0.97),
    "spine": (0, 0.01, 1.08),
    "chest": (0, 0.01, 1.24),
    "neck": (0, 0.015, 1.48),
    "head": (0, 0, 1.58),
    "shoulder": (0.03, 0, 1.43),
    "upper_arm": (0.18, 0.01, 1.43),
    "forearm": (0.47, 0.01, 1.43),
    "hand": (0.73, 0.01, 1.43),
    "thigh": (0.09, 0, 0.92),
    "shin": (0.09, 0, 0.50),
    "foot": (0.09, 0, 0.08),
    "toe": (0.09, -0.135, 0.025),
}
# name: (joint, one end, other end, radius). Torso capsules run from right to left, the rest outwards.
_TORSO_CAPSULES = {
    "pelvis": ("hips", (-0.06, 0.01, 0.94), (0.06, 0.01, 0.94), 0.105),
    "belly": ("spine", (-0.04, 0, 1.11), (0.04, 0, 1.11), 0.1),
    "ribs": ("chest", (-0.04, 0, 1.25), (0.04, 0, 1.25), 0.105),
    "chest": ("chest", (-0.045, 0, 1.36), (0.045, 0, 1.36), 0.1),
    "neck": ("neck", (0, 0.015, 1.48), (0, 0.005, 1.56), 0.05),
    "head": ("head", (0, -0.025, 1.62), (0, -0.015, 1.67), 0.09),
}
_LIMB_CAPSULES = {
    "upper_arm": ("upper_arm", (0.18, 0.01, 1.43), (0.47, 0.01, 1.43), 0.043),
    "forearm": ("forearm", (0.47, 0.01, 1.43), (0.73, 0.01, 1.43), 0.034),
    "hand": ("hand", (0.75, 0.01, 1.43), (0.88, 0.01, 1.43), 0.022),
    "thigh": ("thigh", (0.09, 0, 0.90), (0.09, 0, 0.51), 0.068),
    "shin": ("shin", (0.09, 0, 0.49), (0.09, 0, 0.10), 0.048),
    "foot": ("foot", (0.09, 0.03, 0.035), (0.09, -0.125, 0.035), 0.035),
    "toe": ("toe", (0.09, -0.135, 0.022), (0.09, -0.18, 0.022), 0.022),
}
_CAPSULES = _TORSO_CAPSULES | {
    f"{name}.{side}": (f"{joint}.{side}", *shape) for side in SIDES for name, (joint, *shape) in _LIMB_CAPSULES.items()
}

CAPSULES = {name: index for index, name in enumerate(_CAPSULES)}
CAPSULE_JOINTS = np.array([INDEX[str(capsule[0])] for capsule in _CAPSULES.values()])
"""The joint that carries each capsule."""


@dataclass(frozen=True, eq=False)
class Flesh:
    """The outermost points of a character's own mesh in the T-pose, for each part in `parts`."""

    points: Array
    """(parts, n, 3)"""
    joints: Array
    """(parts, n, influences) the joints that move each point."""
    weights: Array
    """(parts, n, influences)"""
    hands: Array
    """(hand shapes, sides, n, 3) the points of the hands, with the fingers in each shape."""


@dataclass(frozen=True, eq=False)
class Body:
    """Proportions in the canonical T-pose (see `skeleton`), standing on z = 0."""

    rest: Array
    """(joints, 3) joint positions."""
    ends: Array
    """(capsules, 2, 3) the ends of each capsule's axis."""
    radii: Array
    """(capsules,)"""
    flesh: Flesh | None = None
    missing: tuple[str, ...] = ()
    """Roles of the limbs that the character's rig has no bone for, and so cannot bend."""

    @property
    def height(self) -> float:
        return float((self.ends[..., 2].max(-1) + self.radii).max())

    @property
    def leg_length(self) -> float:
        """The height of the hip joints above the floor."""
        return float(self.rest[INDEX["thigh.L"], 2] + self.rest[INDEX["thigh.R"], 2]) / 2

    @property
    def size(self) -> float:
        """What the canonical body's lengths, such as tolerances, are multiplied by on this one.

        It goes by the shoulders' height: a chibi's legs would make it too small, and its head too large.
        """
        return float(self.rest[INDEX["upper_arm.L"], 2]) / _JOINTS["upper_arm"][2]

    def is_like(self, other: "Body") -> bool:
        """Whether every number is the same."""
        ours = self._arrays()
        theirs = other._arrays()
        return self.missing == other.missing and len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))

    def _arrays(self) -> list[Array]:
        return [self.rest, self.ends, self.radii, *(vars(self.flesh).values() if self.flesh else ())]

    def scaled(self, factor: float) -> "Body":
        flesh = self.flesh and replace(self.flesh, points=self.flesh.points * factor, hands=self.flesh.hands * factor)
        return Body(self.rest * factor, self.ends * factor, self.radii * factor, flesh, self.missing)


def _on_side(name: str, points: object) -> Array:
    return np.array(points, dtype=float) * (-1 if name.endswith(".R") else 1, 1, 1)


CANONICAL = Body(
    rest=np.array([_on_side(role, _JOINTS[role.split(".")[0]]) for role in ROLES]),
    ends=np.array([_on_side(name, capsule[1:3]) for name, capsule in _CAPSULES.items()]),
    radii=np.array([capsule[3] for capsule in _CAPSULES.values()]),
)
