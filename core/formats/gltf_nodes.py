"""From where a glTF's nodes are in the world to the translations, rotations and scales that put them there."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..body.rotations import Array, from_quaternion, to_quaternion

Transform = dict[str, Array]
"""A node's `translation`, `rotation` (x, y, z, w) and `scale`, relative to its parent."""

_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
"""From Blender's axes to glTF's."""
_IDENTITY = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_FLAT = 1e-12
"""An axis shorter than this is scaled to nothing."""


class NodeTree:
    """Nodes that follow things in Blender, whose axes may differ from theirs in any fixed way.

    `reference` has the world matrix, in Blender, that each followed thing has while the nodes are as the file has them.
    """

    def __init__(self, nodes: Sequence[dict[str, Any]], reference: dict[int, Array]) -> None:
        self._nodes = nodes
        self._parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
        self._order = [index for index in range(len(nodes)) if index not in self._parents]
        for index in self._order:
            self._order += nodes[index].get("children", ())
        self.stored = [_stored(node) for node in nodes]
        worlds: dict[int | None, Array] = {None: np.eye(4)}
        for index in self._order:
            worlds[index] = worlds[self._parents.get(index)] @ _composed(self.stored[index])
        self._offsets = {index: _offset(matrix, worlds[index]) for index, matrix in reference.items()}

    def transforms(self, matrices: dict[int, Array]) -> dict[int, Transform]:
        """For the followed things' world matrices over time, (frames, 4, 4).

        glTF has no shear. Each node makes up for what its parent loses by that, so that every joint is in its place.
        """
        worlds: dict[int | None, Array] = {None: np.eye(4)}
        transforms = {}
        for index in self._order:
            parent = worlds[self._parents.get(index)]
            transform = self.stored[index]
            if index in matrices:
                local = np.linalg.pinv(parent) @ _Y_UP @ matrices[index] @ self._offsets[index]
                transform = transforms[index] = _decomposed(local, np.where(transform["scale"] < 0, -1, 1))
            worlds[index] = parent @ _composed(transform)
        return transforms

    def make_animatable(self, index: int) -> None:
        """A node that is animated must not be given as a matrix."""
        if self._nodes[index].pop("matrix", None):
            self._nodes[index] |= {name: values.tolist() for name, values in self.stored[index].items()}


def _offset(reference: Array, world: Array) -> Array:
    """Something that is scaled to nothing shows no axes, and is taken to have the usual ones."""
    if np.linalg.matrix_rank(reference[:3, :3]) < 3:
        return _Y_UP.T
    return np.linalg.inv(_Y_UP @ reference) @ world


def _stored(node: dict[str, Any]) -> Transform:
    if "matrix" in node:
        matrices = np.array(node["matrix"], float).reshape(1, 4, 4).swapaxes(1, 2)
        return {name: values[0] for name, values in _decomposed(matrices, np.ones(3)).items()}
    return {name: np.array(node.get(name, identity), float) for name, identity in _IDENTITY.items()}


def _composed(transform: Transform) -> Array:
    rotation = from_quaternion(np.roll(transform["rotation"], 1, -1))
    matrices = np.zeros((*rotation.shape[:-2], 4, 4))
    matrices[..., :3, :3] = rotation * transform["scale"][..., None, :]
    matrices[..., :3, 3] = transform["translation"]
    matrices[..., 3, 3] = 1
    return matrices


def _decomposed(matrices: Array, signs: Array) -> Transform:
    """`signs` says which axes are mirrored, as far as the matrices agree. Rotations take the short way."""
    axes = matrices[:, :3, :3]
    scale = np.linalg.norm(axes, axis=1) * signs
    scale[np.linalg.det(axes) * signs.prod() < 0, 0] *= -1
    is_flat = np.abs(scale) < _FLAT
    directions = np.where(is_flat[:, None], np.eye(3), axes / np.where(is_flat, 1, scale)[:, None])
    rotation = np.roll(to_quaternion(directions), -1, -1)
    flips = np.where((rotation[1:] * rotation[:-1]).sum(-1) < 0, -1, 1)
    rotation[1:] *= np.cumprod(flips)[:, None]
    return {"translation": matrices[:, :3, 3], "rotation": rotation, "scale": scale}
