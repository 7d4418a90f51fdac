"""Anatomy from behaviour: a bone grows from the one that carries its joint when the controls move.

In a control rig the deforming bones hang from mechanisms, so their hierarchy says little.
"""

import numpy as np

from ..body.rotations import Array, length
from ..gradual import Gradual
from .anatomy import AT_ITS_START, SIDE_BY_SIDE, body_pieces
from .armature import Armature
from .tree import along_segments, hierarchy

SHAKE = 0.25
"""Radians by which each control is turned, about a random axis, to see the rig move."""
_DISTANCE_WEIGHT = 0.5
"""Of the distance from a joint to a bone, beside that joint's slip. It decides between bones that move alike."""
_PARENT_DISCOUNT = 0.2
"""The share of that distance which counts against the rig's own parent."""
# Costs, as shares of the armature's size.
_STRANGER = 0.005
_WITHOUT_SKIN = 0.005
_LOOSE_END = 0.03
"""Of a foot that nothing carries, from the shin that it stands under."""
_ROOT = 100.0
_ROWS_AT_ONCE = 64


def observed_parents(armature: Armature, motions: Array, hips: int | None) -> Gradual[dict[int, int]]:
    """The parent of each bone of the body; -1 for the root, which is `hips` if they are known.

    `motions` is (shakes, bones, 4, 4), from the rest pose.
    """
    pieces = body_pieces(armature)
    bones = np.array(sorted(pieces.parents))
    costs = np.full((len(bones) + 1, len(bones) + 1), np.inf)
    costs[1:, 0] = np.where(bones == hips, -_ROOT, _ROOT)
    for start in range(0, len(bones), _ROWS_AT_ONCE):
        children = bones[start : start + _ROWS_AT_ONCE]
        costs[1 + start : 1 + start + len(children), 1:] = _costs(armature, motions, children, bones)
        yield
    rig = hierarchy(armature)
    for bone, parent in pieces.parents.items():
        if parent not in (-1, rig.parents[bone]) and not armature.skinned[list(rig.above(rig.parents[bone]))].any():
            row = costs[1 + np.searchsorted(bones, bone), 1:]
            row[~armature.skinned[bones]] += _LOOSE_END  # A root carries it, but it grows from none.
            row[bones == parent] = min(row[bones == parent][0], _LOOSE_END)
    parents = yield from cheapest_tree(costs)
    return dict(zip(bones.tolist(), np.append(-1, bones)[parents[1:]].tolist(), strict=True))


def _costs(armature: Armature, motions: Array, children: Array, parents: Array) -> Array:
    """(children, parents)"""
    joints = np.column_stack([armature.heads[children], np.ones(len(children))])
    carried = (motions[:, parents, :3] @ joints.T).transpose(0, 3, 1, 2)
    actual = (motions[:, children, :3] @ joints[..., None])[..., 0]
    slips = length(carried - actual[:, :, None]).mean(0) / SHAKE
    along, distances = along_segments(armature.heads[children, None], armature.heads[parents], armature.tails[parents])
    as_parent = _DISTANCE_WEIGHT * distances / armature.size + _WITHOUT_SKIN * ~armature.skinned[parents]
    as_stranger = as_parent + _STRANGER + SIDE_BY_SIDE * (along < AT_ITS_START)
    is_parent = armature.parents[children, None] == parents
    return slips / armature.size + np.where(is_parent, _PARENT_DISCOUNT * as_parent, as_stranger)


def cheapest_tree(costs: Array) -> Gradual[Array]:
    """Each node's parent in the cheapest tree that grows from node 0, by Chu, Liu and Edmonds' method.

    `costs` is (child, parent), with infinity in row 0.
    """
    costs = np.where(np.eye(len(costs), dtype=bool), np.inf, costs)
    parents = costs.argmin(1)
    groups = _cycles_merged(parents)
    if groups.max() + 1 == len(costs):
        return parents
    yield
    # Each cycle becomes one node, and entering it costs what that adds to the edge which it replaces.
    extra = costs.copy()
    extra[1:] -= costs[1:].min(1, keepdims=True)
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], np.arange(groups.max() + 1))
    merged = np.minimum.reduceat(np.minimum.reduceat(extra[order], starts)[:, order], starts, axis=1)
    outer = yield from cheapest_tree(merged)
    members = np.split(order, starts[1:])
    for group in np.flatnonzero((groups[parents[order[starts]]] != outer) | (np.bincount(groups) > 1)):
        inside = members[group]
        outside = members[outer[group]]
        child, parent = divmod(extra[inside][:, outside].argmin(), len(outside))
        parents[inside[child]] = outside[parent]
    return parents


def _cycles_merged(parents: Array) -> Array:
    """A number for each node, from 0 up, which the nodes of a cycle share."""
    labels = np.arange(len(parents))
    walked_from = {0: 0}
    for start in range(1, len(parents)):
        node = start
        while node not in walked_from:
            walked_from[node] = start
            node = int(parents[node])
        if walked_from[node] == start:
            member = parents[node]
            while member != node:
                labels[member] = node
                member = parents[member]
    return np.unique(labels, return_inverse=True)[1]
