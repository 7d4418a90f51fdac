"""Trees of bones."""

from collections.abc import Iterator

import numpy as np

from ..body.rotations import Array, dot, length
from .armature import Armature


class Tree:
    def __init__(self, parents: dict[int, int]) -> None:
        self.parents = parents
        """For each bone of the body; -1 for the root."""
        self.children: dict[int, list[int]] = {bone: [] for bone in (-1, *parents)}
        for bone, parent in parents.items():
            self.children[parent].append(bone)
        self.order = self.below(-1)[1:]
        """Parents first."""

    def below(self, bone: int) -> list[int]:
        """The bone and its descendants, parents first."""
        bones = [bone]
        for member in bones:
            bones.extend(self.children[member])
        return bones

    def above(self, bone: int) -> Iterator[int]:
        """The bone and its ancestors, upwards."""
        while bone >= 0:
            yield bone
            bone = self.parents[bone]

    def between(self, top: int, bottom: int) -> list[int]:
        """The bones from `top` down to `bottom`, with both; empty if one is not below the other."""
        path = list(self.above(bottom))
        return path[path.index(top) :: -1] if top in path else []

    def fork(self, a: int, b: int) -> int:
        """The lowest common ancestor."""
        shared = set(self.above(a))
        return next((bone for bone in self.above(b) if bone in shared), -1)


def hierarchy(armature: Armature) -> Tree:
    """Every bone, parented as in the rig."""
    return Tree(dict(enumerate(armature.parents.tolist())))


def along_segments(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """How far along a segment (0 at its start, 1 at its end) a point lies, and its distance from the segment."""
    axes = ends - starts
    along = dot(points - starts, axes) / np.maximum(dot(axes, axes), 1e-18)
    return along, length(starts + along.clip(0, 1)[..., None] * axes - points)
