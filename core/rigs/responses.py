"""How a rig answers when one control is nudged."""

from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array, dot, inverse, length, to_rotvec
from .armature import Posture

# Shares of the nudge.
_SAME_TURN = 0.25
_SAME_MOVE = 0.15
_STIR = 0.02
_HALF = 0.5
_CLEAR_SWING = 0.015
"""Of a limb's length."""
_STRETCH_NOISE = 0.001
"""Likewise."""
_STILL_BESIDE = 0.3
"""Of the middle joint's swing, the most that the others may move."""
_STRETCH_IN_A_SWING = 0.02
"""Likewise, the most that a segment may grow."""


@dataclass(frozen=True, eq=False)
class Response:
    before: Posture
    after: Posture
    """Other controls may have been nudged too, where they reach other bones."""
    nudge: Array
    followed: Array
    """(bones,) whether it turned or moved as the control did."""
    share: Array
    """(bones,) how much of the nudge it took."""
    stirred: Array
    """(bones,) whether it changed at all."""

    @classmethod
    def to_turn(cls, before: Posture, after: Posture, turn: Array, reach: Array, size: float) -> "Response":
        """`turn` is a rotation vector. Only the bones in the mask `reach` can answer, and `size` is a limb's."""
        turns, moves = _changes(before, after, reach)
        stirred = np.maximum(length(turns), length(moves) / size) > _STIR * length(turn)
        followed = length(turns - turn) < _SAME_TURN * length(turn)
        return cls(before, after, turn, followed, dot(turns, turn) / dot(turn, turn), stirred)

    @classmethod
    def to_move(cls, before: Posture, after: Posture, move: Array, reach: Array, size: float) -> "Response":
        turns, moves = _changes(before, after, reach)
        stirred = np.maximum(length(turns) * size, length(moves)) > _STIR * length(move)
        followed = length(moves - move) < _SAME_MOVE * length(move)
        return cls(before, after, move, followed, dot(moves, move) / dot(move, move), stirred)


def _changes(before: Posture, after: Posture, reach: Array) -> tuple[Array, Array]:
    """Rotation vectors and displacements."""
    turns = np.zeros_like(before.heads)
    turns[reach] = to_rotvec(after.turns[reach] @ inverse(before.turns[reach]))
    return turns, (after.heads - before.heads) * reach[:, None]


def reaches(before: Array, after: Array, move: Array) -> bool:
    """Whether a limb's three joints follow a move with their last alone, as they do for an IK target."""
    start, _, end = dot(after - before, move) / dot(move, move)
    return bool(start < _HALF < end)


def swivels(before: Array, after: Array) -> bool:
    """Whether the middle one of a bent limb's three joints has swung round, as it does when its pole moves."""
    start, middle, end = length(after - before) / length(np.diff(before, axis=0)).sum()
    is_alone = max(start, end) < _STILL_BESIDE * middle
    is_rigid = _stretch(before, after) < _STRETCH_IN_A_SWING * middle + _STRETCH_NOISE
    return bool(middle > _CLEAR_SWING and is_alone and is_rigid)


def _stretch(before: Array, after: Array) -> float:
    old, new = (length(np.diff(joints, axis=0)) for joints in (before, after))
    return float(np.abs(new - old).max() / old.sum())
