"""Hand shapes on any fingers. Angles count from a flat hand, so it does not matter how the fingers rest."""

from dataclasses import dataclass

import numpy as np

from ..body.rotations import Array, angle_between, cross, frame, from_rotvec, length, rotate, shortest_arc, unit
from ..body.skeleton import FORWARD, LEFT, UP
from .fingers import digit
from .names import FINGERS
from .skeleton import Skeleton

# Degrees at the three joints of a finger.
_STRAIGHT = (0, 3, 2)
_CURLED = (85, 98, 55)
_HOOKED = (5, 65, 50)
_WRAPPED = (52, 68, 38)
# The thumb's three segments, each as (outwards, away from the fingers, out of the palm).
_EASY = ((0.72, 0.52, 0.45), (0.88, 0.3, 0.38), (0.93, 0.16, 0.33))
_WIDE = ((0.58, 0.78, 0.22), (0.6, 0.79, 0.1), (0.5, 0.86, 0))
_CLOSE = ((0.8, 0.54, 0.2), (0.97, 0.24, 0.05), (1, 0.1, 0))
_UPRIGHT = ((0.5, 0.83, 0.22), (0.25, 0.96, 0.08), (0, 1, -0.08))
_OPPOSED = ((0.6, 0.38, 0.7), (0.78, 0.05, 0.62), (0.9, -0.25, 0.3))
_FOLDED = ((0.62, 0.36, 0.7), (0.72, -0.2, 0.66), (0.35, -0.92, 0.15))
# shape: (index, middle, ring, little; each finger's spread towards the thumb; the thumb).
_SHAPES = {
    "relaxed": (((10, 18, 10), (16, 25, 12), (21, 30, 14), (25, 32, 16)), (3, 0, -2, -6), _EASY),
    "open": ((_STRAIGHT,) * 4, (13, 1, -11, -25), _WIDE),
    "flat": ((_STRAIGHT,) * 4, (-1, 0, 1, 2), _CLOSE),
    "fist": ((_CURLED,) * 4, (0, 0, 0, 0), _FOLDED),
    "grip": ((_WRAPPED,) * 4, (0, 0, 0, 0), _OPPOSED),
    "point": ((_STRAIGHT, _CURLED, _CURLED, _CURLED), (0, 0, 0, 0), _FOLDED),
    "thumbs_up": ((_CURLED,) * 4, (0, 0, 0, 0), _UPRIGHT),
    "peace": ((_STRAIGHT, _STRAIGHT, _CURLED, _CURLED), (14, -9, 0, 0), _FOLDED),
    "ok": (((42, 55, 32), (14, 16, 8), (5, 12, 6), (-3, 8, 5)), (2, 0, -8, -19), _OPPOSED),
    "pinch": (((48, 38, 18), (55, 72, 38), (62, 78, 42), (66, 78, 42)), (0, 0, 0, 0), _OPPOSED),
    "claw": ((_HOOKED,) * 4, (11, 1, -9, -20), (_WIDE[0], (0.72, 0.5, 0.48), (0.7, -0.1, 0.7))),
    "horns": ((_STRAIGHT, _CURLED, _CURLED, _STRAIGHT), (6, 0, 0, -12), _FOLDED),
}
_THUMB_MEETS_INDEX = ("ok", "pinch")


@dataclass(frozen=True, eq=False)
class OwnShape:
    """Fingers as an animator has posed them."""

    turns: Array
    """As `Hand.turns` gives them."""


class Hand:
    def __init__(self, skeleton: Skeleton, side: str, rest: Array) -> None:
        """`rest` is how the hand is turned from the T-pose."""
        self._skeleton = skeleton
        self._axes = np.array([LEFT if side == "L" else -LEFT, FORWARD, -UP]) @ rest.T
        firsts = {name: skeleton.bones.get(f"{name}.{side}") for name in FINGERS}
        self._chains = {name: self._chain(first) for name, first in firsts.items() if first is not None}
        self._segments = {name: self._segments_of(chain) for name, chain in self._chains.items()}
        self.bones = [bone for chain in self._chains.values() for bone in chain]
        self._shapes: dict[str, Array] = {}

    def turns(self, shape: str | OwnShape) -> Array:
        """(bones, 3, 3) each finger bone's turn while the hand stays at rest."""
        if isinstance(shape, OwnShape):
            return shape.turns
        if shape not in self._shapes:
            curls, spreads, thumb = _SHAPES[shape]
            turns = {
                name: self._finger(name, curl, spread)
                for name, curl, spread in zip(FINGERS[1:], curls, spreads, strict=True)
                if name in self._chains
            }
            if "thumb" in self._chains:
                turns["thumb"] = self._thumb(unit(thumb) @ self._axes)
                if shape in _THUMB_MEETS_INDEX and "index" in turns:
                    self._close(turns)
            self._shapes[shape] = np.concatenate([np.zeros((0, 3, 3)), *(turns[name] for name in self._chains)])
        return self._shapes[shape]

    def nearest_shape(self, turns: Array) -> str:
        segments = np.concatenate(list(self._segments.values()))
        present = rotate(turns, segments)
        return min(_SHAPES, key=lambda shape: angle_between(rotate(self.turns(shape), segments), present).sum())

    def mirrored_for(self, other: "Hand", turns: Array) -> str | OwnShape:
        """The shape that makes the other hand this one's mirror image, exactly if their fingers are alike."""
        own, others = ({name: len(chain) for name, chain in hand._chains.items()} for hand in (self, other))
        if own != others:
            return self.nearest_shape(turns)
        across = other._axes.T @ self._axes
        return OwnShape(across @ turns @ across.T)

    def _chain(self, first: int) -> list[int]:
        skinned = self._skeleton.armature.skinned
        chain = digit(self._skeleton.tree, first, skinned)[:3]
        return chain[:-1] if len(chain) == 3 and skinned[chain[1]] and not skinned[chain[2]] else chain

    def _segments_of(self, chain: list[int]) -> Array:
        """(bones, 3) from each joint to the next, or to the fingertip."""
        armature = self._skeleton.armature
        last = chain[-1]
        below = self._skeleton.tree.children[last]
        joints = armature.heads[[self._skeleton.tree.parents[chain[0]], *chain]]
        onward = joints[-1] - joints[-2]
        final = (armature.heads[below[0]] if below else armature.tips[last]) - joints[-1]
        if not length(final) > 0.2 * length(onward) or angle_between(onward, final) > 0.8:
            final = 0.8 * onward
        return np.concatenate([np.diff(joints[1:], axis=0), [final]])

    def _finger(self, name: str, curl: tuple[int, ...], spread: int) -> Array:
        segments = self._segments[name]
        (outward, thumbward, palm) = self._axes
        along = outward * np.cos(np.radians(spread)) + thumbward * np.sin(np.radians(spread))
        # Fewer joints share the curl of three.
        bends = np.radians(np.interp(np.linspace(0, 2, len(segments) + 2)[1:-1], (0.5, 1, 1.5), np.cumsum(curl)))
        if len(segments) < 3:
            bends *= 0.8
        wanted = np.cos(bends)[:, None] * along + np.sin(bends)[:, None] * palm
        hinge = cross(outward, palm)
        rest_hinge = shortest_arc(outward, segments[0]) @ hinge
        return frame(wanted, cross(along, palm)) @ frame(segments, rest_hinge).swapaxes(-1, -2)

    def _thumb(self, directions: Array) -> Array:
        turns = [np.eye(3)]
        segments = self._segments["thumb"]
        for segment, direction in zip(segments, directions[-len(segments) :], strict=True):
            turns.append(shortest_arc(turns[-1] @ segment, direction) @ turns[-1])
        return np.array(turns[1:])

    def _close(self, turns: dict[str, Array]) -> None:
        """Swing the thumb and the index finger from their bases until their tips meet."""
        heads = self._skeleton.armature.heads

        def reach(name: str) -> Array:
            return rotate(turns[name], self._segments[name]).sum(0)

        for _ in range(16):
            for name, other in (("thumb", "index"), ("index", "thumb")):
                goal = heads[self._chains[other][0]] + reach(other) - heads[self._chains[name][0]]
                swing = unit(cross(reach(name), goal)) * 0.5 * angle_between(reach(name), goal)
                if name == "index":  # It stays in its own plane.
                    hinge = cross(self._axes[0], self._axes[2])
                    swing = hinge * (swing @ hinge)
                turns[name] = from_rotvec(swing) @ turns[name]
