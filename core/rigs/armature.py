"""An armature at rest, with its skin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.rotations import Array, cross, inverse, length, rotate, shortest_arc, unit

FEWEST_BONES = 5
"""A torso, two arms and two legs."""


@dataclass(frozen=True, eq=False)
class Skin:
    """Vertices at rest, and what moves them."""

    points: Array
    """(vertices, 3)"""
    bones: Array
    """(vertices, influences) indices, strongest first."""
    weights: Array
    """(vertices, influences) each row sums to one."""

    def subset(self, keep: Array) -> "Skin":
        return Skin(self.points[keep], self.bones[keep], self.weights[keep])


NO_SKIN = Skin(np.zeros((0, 3)), np.zeros((0, 1), dtype=int), np.zeros((0, 1)))


@dataclass(frozen=True, eq=False)
class Armature:
    """Bones in any one frame and unit. Parents come before their children."""

    names: tuple[str, ...]
    parents: Array
    """(bones,) -1 for a root."""
    heads: Array
    """(bones, 3)"""
    tails: Array
    """(bones, 3) importers invent these, so they count only where nothing else is known."""
    deforms: Array
    """(bones,) False for controls and mechanisms."""
    skin: Skin = NO_SKIN
    observed_parents: dict[int, int] | None = None
    """The anatomy that a control rig showed in motion."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: bone for bone, name in enumerate(self.names)}

    @cached_property
    def size(self) -> float:
        """The diagonal of the box round the deforming joints."""
        return float(length(np.ptp(self.heads[self.deforms], axis=0)))

    @cached_property
    def mass(self) -> Array:
        """(bones,) the sum of each bone's skin weights."""
        return np.bincount(self.skin.bones.ravel(), self.skin.weights.ravel(), len(self.names))

    @cached_property
    def skinned(self) -> Array:
        return self.mass > 0.05

    @cached_property
    def centres(self) -> Array:
        """(bones, 3) the middle of each bone's skin, or of the bone where it has none."""
        sums = np.zeros_like(self.heads)
        np.add.at(sums, self.skin.bones, self.skin.weights[..., None] * self.skin.points[:, None])
        of_skin = sums / np.maximum(self.mass, 1e-9)[:, None]
        return np.where(self.skinned[:, None], of_skin, (self.heads + self.tails) / 2)

    @cached_property
    def tips(self) -> Array:
        """(bones, 3) where each bone's flesh ends."""
        bare = ~self.skinned[:, None] & self.skinned.any()
        return np.where(bare, self.heads, 2 * self.centres - self.heads)


@dataclass(frozen=True, eq=False)
class Posture:
    """Every bone of an armature, posed, in the armature's frame. Leading dimensions make it a batch."""

    turns: Array
    """(..., bones, 3, 3) each bone's rotation from its rest."""
    heads: Array
    """(..., bones, 3)"""


@dataclass(frozen=True, eq=False)
class Observation(Posture):
    """What a rig really did, with its scale and shear."""

    matrices: Array
    """(bones, 4, 4)"""
    rest: Array
    """(bones, 4, 4)"""

    @classmethod
    def of(cls, matrices: Array, rest: Array, rolls: dict[int, int]) -> "Observation":
        """`rolls` gives, for each bone whose skin does not roll with its own matrix, the bone that it rolls with."""
        y = unit(matrices[:, :3, 1])
        z = unit(cross(matrices[:, :3, 0], y))
        turns = np.stack([cross(y, z), y, z], axis=-1) @ inverse(rest[:, :3, :3])
        if bones := list(rolls):
            leaders = list(rolls.values())
            turns[bones] = shortest_arc(rotate(turns[leaders], rest[bones, :3, 1]), y[bones]) @ turns[leaders]
        return cls(turns, matrices[:, :3, 3], matrices, rest)

    def motions(self, bones: Array | list[int] | slice = slice(None)) -> Array:
        """(..., 4, 4) from the rest pose, as the skin follows them."""
        return self.matrices[bones] @ np.linalg.inv(self.rest[bones])
