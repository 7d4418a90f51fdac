"""The anatomical tree: which deforming bone grows from which.

In a game skeleton that is the hierarchy. In control rigs and their exports the deforming bones hang from
mechanisms or from nothing, and the tree has to be put together from their positions.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..body.rotations import Array, dot, length
from .armature import Armature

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


@lru_cache(maxsize=1)
def anatomy(armature: Armature) -> Tree:
    forest = _pieces(armature)
    parents, roots = dict(forest.parents), forest.children[-1]
    if len(roots) < 2:
        return forest
    piece = np.full(len(armature.names), -1)
    for root in roots:
        piece[forest.below(root)] = root
    for root in roots:
        if (parent := _evident_parent(armature, root, (piece >= 0) & (piece != root))) is not None:
            parents[root] = parent
            piece[piece == root] = piece[parent]

    # The trunk is the piece that is near all the others. The rest grow outwards from it, each from the nearest bone.
    loose = np.array([root for root in roots if parents[root] < 0])
    along, gaps = along_segments(armature.heads[loose, None], armature.heads, armature.tails)
    trunk = min(loose, key=lambda root: np.sort(gaps[:, piece == root].min(1))[-6:].sum())
    remoteness = np.where(piece == trunk, -np.inf, np.inf)
    for root, gap in zip(loose, gaps[:, piece == trunk].min(1), strict=True):
        remoteness[(piece == root) & (piece != trunk)] = gap
    costs = gaps / armature.size + 0.02 * (along < 0.05)  # Bones that start side by side are siblings.
    for root, cost in zip(loose.tolist(), costs, strict=True):
        if root != trunk:
            inward = remoteness < remoteness[root] - 0.01 * armature.size
            parents[root] = int(np.where(inward, cost, np.inf).argmin())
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
            members[bone] = any(skinned[above] for above in rig.above(bone))  # An end bone, or an idle finger.
            continue
        twins = np.flatnonzero(skinned & (length(heads - heads[bone]) < _SAME_PLACE * armature.size)).tolist()
        shadow = any(rig.fork(bone, twin) not in (bone, twin) and len(rig.below(twin)) > 3 for twin in twins)
        aside = length(heads[bone] - (heads[carries].min(0) + heads[carries].max(0)) / 2) > 0.25 * armature.size
        holder = aside and (parent < 0 or not members[parent]) and carries[rig.children[bone]].sum() > 3
        if holder:  # Unless one child is a whole body already.
            holder = all(
                length(np.ptp(heads[rig.below(child)], axis=0)) < 0.8 * armature.size for child in rig.children[bone]
            )
        members[bone] = not (shadow or holder)
    return members | skinned


def _stray_ends(armature: Armature, tree: Tree) -> dict[int, int]:
    """New parents for feet and hands that hang from the root because they double as IK targets."""
    skinned = armature.skinned
    leaves = [bone for bone in tree.order if skinned[bone] and not skinned[tree.children[bone]].any()]
    found = {}
    for bone in tree.order:
        if skinned[bone] and not skinned[list(tree.above(tree.parents[bone]))].any():
            below = tree.below(bone)
            if skinned[below].sum() <= 3 and (others := [leaf for leaf in leaves if leaf not in below]):
                along, gaps = along_segments(armature.heads[bone], armature.heads[others], armature.tips[others])
                if (
                    gaps.min() < 0.06 * armature.size
                    and along[gaps.argmin()] > 0.7
                    and others[gaps.argmin()] not in found
                ):
                    found[bone] = others[gaps.argmin()]
    return found


def _pieces(armature: Armature) -> Tree:
    """The members as the rig parents them. Where there is a skin, pieces that move none of it are left out."""
    members = _members(armature)
    parents = {
        int(bone): int(parent) if (parent := armature.parents[bone]) >= 0 and members[parent] else -1
        for bone in np.flatnonzero(members)
    }
    forest = Tree(parents | _stray_ends(armature, Tree(parents)))
    pieces = (forest.below(root) for root in forest.children[-1])
    kept = (piece for piece in pieces if armature.skinned[piece].any() or not armature.skinned.any())
    return Tree({bone: forest.parents[bone] for piece in kept for bone in piece})


def _evident_parent(armature: Armature, root: int, others: Array) -> int | None:
    """The bone that ends where this one starts, or else the one in the place of a mechanism that carries it."""
    heads, tails, near = armature.heads, armature.tails, _SAME_PLACE * armature.size
    touching = others & (length(tails - heads[root]) < near) & (length(heads - heads[root]) > near)
    if touching.any():
        return int(touching.argmax())
    ancestor = armature.parents[root]
    while ancestor >= 0:
        twins = np.flatnonzero(others & (length(heads - heads[ancestor]) < near))
        if len(twins) and length(heads[ancestor] - heads[root]) > near:
            return int(twins[length(tails[twins] - tails[ancestor]).argmin()])
        ancestor = armature.parents[ancestor]
    return None
