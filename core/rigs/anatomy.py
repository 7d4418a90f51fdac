"""The anatomical tree: which deforming bone grows from which.

In a game skeleton that is the hierarchy. In a control rig it is what `articulation` observed. In the export of one
the deforming bones hang from nothing and nothing can be moved, so the tree is put together from their positions.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..body.rotations import Array, length, unit
from .armature import NO_SKIN, Armature
from .tree import Tree, along_segments, hierarchy

# Shares of the armature's size.
_SAME_PLACE = 1e-3
_NEARBY = 0.06
SIDE_BY_SIDE = 0.02
"""What a parent costs more if the child starts beside it, as siblings do."""
_FURTHER_IN = 0.01
_OFF_CENTRE = 0.25
_ALL_OF_IT = 0.8
_HAND_OR_FOOT = 0.25
"""The most that one spans."""
_WHOLE_BODY = 0.6
"""The least that the skinned bones span, unless the mesh covers only a part of the body."""
# Shares of a bone's length.
AT_ITS_START = 0.05
_NEAR_ITS_END = 0.7
_ONE_WRIST = 0.15
"""Palm bones start within this share of their forearm's length of each other, where there is no hand bone."""


@lru_cache(maxsize=1)
def anatomy(armature: Armature) -> Tree:
    observed = armature.observed_parents
    return _with_hands(armature, Tree(observed) if observed else _joined(armature, _pieces(armature)))


def body_pieces(armature: Armature) -> Tree:
    """The bones that belong in the tree, as far as the rig's own parenting and its loose hands and feet join them."""
    covered = armature.skinned.any() and _span(armature, armature.skinned) > _WHOLE_BODY
    return _pieces(armature if covered else replace(armature, skin=NO_SKIN))


def _joined(armature: Armature, forest: Tree) -> Tree:
    parents = dict(forest.parents)
    roots = forest.children[-1]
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
    costs = gaps / armature.size + SIDE_BY_SIDE * (along < AT_ITS_START)
    for root, cost in zip(loose.tolist(), costs, strict=True):
        if root != trunk:
            inward = remoteness < remoteness[root] - _FURTHER_IN * armature.size
            parents[root] = int(np.where(inward, cost, np.inf).argmin())
    return Tree(parents)


def _span(armature: Armature, bones: Array | list[int]) -> float:
    """Of their joints, as a share of the armature's size."""
    return float(length(np.ptp(armature.heads[bones], axis=0))) / armature.size


def _members(armature: Armature) -> Array:
    """The deforming bones, less those that only organise others."""
    members = armature.deforms.copy()
    skinned = armature.skinned
    heads = armature.heads
    rig = hierarchy(armature)
    carries = skinned.copy() if skinned.any() else members.copy()
    for bone in reversed(rig.order):
        if rig.parents[bone] >= 0:
            carries[rig.parents[bone]] |= carries[bone]
    middle = (heads[carries].min(0) + heads[carries].max(0)) / 2
    for bone in np.flatnonzero(members & ~skinned).tolist():
        parent = rig.parents[bone]
        if not carries[bone]:
            members[bone] = any(skinned[above] for above in rig.above(bone))  # An end bone, or an idle finger.
            continue
        twins = np.flatnonzero(skinned & (length(heads - heads[bone]) < _SAME_PLACE * armature.size)).tolist()
        shadow = any(rig.fork(bone, twin) not in (bone, twin) and len(rig.below(twin)) > 3 for twin in twins)
        holder = (
            (parent < 0 or not members[parent])
            and carries[rig.children[bone]].sum() > 3
            and length(heads[bone] - middle) > _OFF_CENTRE * armature.size
            and _span(armature, rig.below(bone)) > _HAND_OR_FOOT
            and all(_span(armature, rig.below(child)) < _ALL_OF_IT for child in rig.children[bone])
        )
        members[bone] = not (shadow or holder)
    return members | skinned


def _stray_ends(armature: Armature, tree: Tree) -> dict[int, int]:
    """New parents for feet and hands that hang from the root because they double as IK targets."""
    skinned = armature.skinned
    leaves = [bone for bone in tree.order if skinned[bone] and not skinned[tree.children[bone]].any()]
    found: dict[int, int] = {}
    for bone in tree.order:
        if not skinned[bone] or skinned[list(tree.above(tree.parents[bone]))].any():
            continue
        below = tree.below(bone)
        others = [leaf for leaf in leaves if leaf not in below and leaf not in found]
        if others and _span(armature, below) < _HAND_OR_FOOT:
            along, gaps = along_segments(armature.heads[bone], armature.heads[others], _likely_ends(armature, others))
            gaps = np.where(along > _NEAR_ITS_END, gaps, np.inf).min(0)
            if gaps.min() < _NEARBY * armature.size:
                found[bone] = others[gaps.argmin()]
    return found


def _likely_ends(armature: Armature, leaves: list[int]) -> Array:
    """(guesses, leaves, 3) where bones without a child end: by their flesh, or as long as the bone before."""
    heads = armature.heads[leaves]
    before = length(heads - armature.heads[armature.parents[leaves]]) * (armature.parents[leaves] >= 0)
    onwards = unit([armature.centres[leaves] - heads, armature.tails[leaves] - heads])
    return np.concatenate([[armature.tips[leaves]], heads + onwards * before[:, None]])


def _with_hands(armature: Armature, tree: Tree) -> Tree:
    """Where palm bones grow straight from a forearm, the middle one serves as the hand, and the others hang from it."""
    parents = dict(tree.parents)
    heads = armature.heads
    for bone in tree.order:
        rays = [child for child in tree.children[bone] if tree.children[child]]
        if not 3 <= len(rays) <= 5:
            continue
        forearm = length(heads[rays].mean(0) - heads[bone])
        tips = np.array([heads[tree.below(ray)[-1]] for ray in rays])
        together = length(np.ptp(heads[rays], axis=0)) < _ONE_WRIST * forearm
        if together and length(tips - heads[rays]).max() < forearm < _HAND_OR_FOOT * armature.size:
            hand = rays[length(tips - tips.mean(0)).argmin()]
            parents |= {ray: hand for ray in rays if ray != hand}
    return Tree(parents)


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
    heads = armature.heads
    tails = armature.tails
    near = _SAME_PLACE * armature.size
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
