"""The anatomical tree: which deforming bone grows from which.

In a game skeleton that is the hierarchy. In control rigs and their exports the deforming bones hang from
mechanisms or from nothing, and the tree has to be put together from their positions.
"""

from collections.abc import Iterator

import numpy as np

from ..body.rotations import Array, dot, length
from .armature import Armature
from .names import read_name

_SAME_PLACE = 1e-3
"""As a share of the armature's size."""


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


def anatomy(armature: Armature) -> Tree:
    members = _members(armature)
    parents = {
        int(bone): int(parent) if (parent := armature.parents[bone]) >= 0 and members[parent] else -1
        for bone in np.flatnonzero(members)
    }
    forest = Tree(dict(parents))
    roots = forest.children[-1]
    if len(roots) == 1:
        return forest
    group = np.full(len(members), -1)
    for root in roots:
        group[forest.below(root)] = root
    # Join the pieces at their cheapest links first, as in a minimum spanning tree.
    links = sorted(link for root in roots for link in _links(armature, root, members & (group != root)))
    for _, root, parent in links:
        if parents[root] < 0 and group[parent] != root:
            parents[root] = parent
            group[group == root] = group[parent]
    return Tree(parents)


def along_segments(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """How far along a segment (0 at its start, 1 at its end) a point lies, and its distance from the segment."""
    axes = ends - starts
    along = dot(points - starts, axes) / np.maximum(dot(axes, axes), 1e-18)
    return along, length(starts + along.clip(0, 1)[..., None] * axes - points)


def _members(armature: Armature) -> Array:
    """The deforming bones, less those that only organise others."""
    members, skinned, heads, rig = armature.deforms.copy(), armature.skinned, armature.heads, hierarchy(armature)
    carries = skinned.copy() if skinned.any() else members.copy()
    for bone in reversed(rig.order):
        if rig.parents[bone] >= 0:
            carries[rig.parents[bone]] |= carries[bone]
    for bone in np.flatnonzero(members & ~skinned).tolist():
        parent = rig.parents[bone]
        if not carries[bone]:
            members[bone] = parent >= 0 and skinned[parent]  # An end bone shows where its parent stops.
            continue
        twins = np.flatnonzero(skinned & (length(heads - heads[bone]) < _SAME_PLACE * armature.size)).tolist()
        shadow = bool(twins) and all(rig.fork(bone, twin) not in (bone, twin) for twin in twins)
        aside = length(heads[bone] - (heads[carries].min(0) + heads[carries].max(0)) / 2) > 0.25 * armature.size
        holder = aside and (parent < 0 or not members[parent]) and carries[rig.children[bone]].sum() > 3
        members[bone] = not (shadow or holder)
    return members | skinned


def _links(armature: Armature, root: int, others: Array) -> list[tuple[float, int, int]]:
    """The likeliest parents of a loose bone, as (cost, bone, parent)."""
    heads, tails, size = armature.heads, armature.tails, armature.size
    along, distance = along_segments(heads[root], heads, tails)
    cost = 0.02 + distance / size + 0.1 * (along < 0.05)  # Bones that start side by side are siblings.
    cost += 0.2 * ("hips" in (hint := read_name(armature.names[root])).parts and not hint.side and len(hint.parts) < 3)
    cost -= 0.005 * length(tails - heads) / size
    ancestor = armature.parents[root]
    while ancestor >= 0:  # A mechanism stands for the deforming bone in the same place.
        gaps = np.where(others, length(heads - heads[ancestor]) + length(tails - tails[ancestor]), np.inf)
        if gaps.min() < _SAME_PLACE * size:
            cost[gaps.argmin()] = 0.01
            break
        ancestor = armature.parents[ancestor]
    cost[(length(tails - heads[root]) < _SAME_PLACE * size) & (along > 0.5)] = 0.0
    nearest = np.flatnonzero(others)[np.argsort(cost[others], kind="stable")[:32]]
    return [(float(cost[parent]), root, int(parent)) for parent in nearest]
