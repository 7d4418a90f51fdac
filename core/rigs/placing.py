"""From a pose to every bone of a rig, with bend and twist spread over the bones that share a part."""

from collections.abc import Collection

import numpy as np

from ..body.pose import Pose
from ..body.rotations import (
    Array,
    cross_matrix,
    from_rotvec,
    inverse,
    length,
    rotate,
    shortest_arc,
    slerp,
    swing_twist,
    unit,
)
from ..body.skeleton import INDEX, PARENTS, SIDES
from .armature import Posture
from .fit import Fit
from .hands import Hand, OwnShape
from .hinges import on_hinge
from .roles import LIMBS
from .tree import along_segments

Hands = tuple[str | OwnShape | None, str | OwnShape | None]
"""A shape, usually from `HAND_SHAPES`, for the left hand and the right; None leaves those fingers alone."""

_MOST_TWIST = np.radians(130)
_SLACK = 0.003
"""How far a smooth spine may end from the pose's joint, as a share of the length of a leg."""


class Placer:
    """`free` are the bones that can be turned on their own; by default all. The others go with their part."""

    def __init__(self, fit: Fit, free: Collection[int] | None = None) -> None:
        self.fit = fit
        skeleton = fit.skeleton
        self.free = set(skeleton.tree.order if free is None else free)
        self.hands = [Hand(skeleton, side, fit.rest[INDEX[f"hand.{side}"]]) for side in SIDES]
        self._bends = {role: chain for role in ("spine", "neck") if (chain := self._bending(role))}
        self._twists = {role: shares for limb in LIMBS for role in limb[:2] if (shares := self._twisting(role))}

        self.bones = {*(bone for role, bone in skeleton.bones.items() if role in INDEX)}
        """The bones, fingers apart, that get a turn of their own."""
        self.bones.update(*self._bends.values(), *self._twists.values())
        self.fingers = {bone for hand in self.hands for bone in hand.bones}
        own = self.bones | self.fingers
        self._parents = np.arange(len(skeleton.armature.names))
        self._leaders = self._parents.copy()
        depths = np.zeros_like(self._parents)
        for bone in skeleton.tree.below(skeleton.bones["hips"])[1:]:
            self._parents[bone] = parent = skeleton.tree.parents[bone]
            self._leaders[bone] = bone if bone in own else self._leaders[parent]
            depths[bone] = depths[parent] + 1
        self._levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]

    def place(self, pose: Pose, hands: Hands = (None, None), hinged: bool = True) -> Posture:
        """One pose for the fit's body. Unless `hinged`, limbs do not keep to the axes that the rig imposes."""
        fit = self.fit
        skeleton = self.fit.skeleton
        parts = self._parts(pose, self.fit.hinges if hinged else {})
        turns = parts[skeleton.owners.clip(0)]
        for role, chain in self._bends.items():
            turns[chain] = self._on_course(role, chain, self._bent(role, chain, parts), parts)
        for role, shares in self._twists.items():
            turns[list(shares)] = self._twisted(role, np.array(list(shares.values())), parts)
            if len(chain := skeleton.chain(role)) > 1:
                turns[chain] = self._on_course(role, chain, turns[chain], parts)
        for hand, shape in zip(self.hands, hands, strict=True):
            if shape:
                turns[hand.bones] = turns[hand.bones] @ hand.turns(shape)
        turns = turns[self._leaders]

        rest = skeleton.armature.heads
        heads = pose.root + (rest - skeleton.joints[0]) @ parts[0].T
        offsets = rotate(turns[self._parents], rest - rest[self._parents])
        for level in self._levels:
            heads[level] = heads[self._parents[level]] + offsets[level]
        return Posture(fit.axes.T @ turns @ fit.axes, heads @ fit.axes + fit.origin)

    def _parts(self, pose: Pose, hinges: dict[str, Array]) -> Array:
        """Each role's turn from the rig's rest. A limb without its middle joint points at its end."""
        skeleton = self.fit.skeleton
        parts = pose.rotations @ inverse(self.fit.rest)
        for upper, lower, _ in LIMBS:
            joint = INDEX[upper]
            segments = np.diff(skeleton.joints[joint : joint + 3], axis=0)
            if lower not in skeleton.bones:
                whole = rotate(parts[joint : joint + 2], segments).sum(0)
                parts[joint] = shortest_arc(parts[joint] @ segments.sum(0), whole) @ parts[joint]
            elif lower in hinges:
                parts[joint : joint + 2] = on_hinge(parts[joint : joint + 2], segments, hinges[lower])
            else:  # The lower segment starts untwisted, as on a hinge.
                axis = unit(segments[1])
                hinged = self.fit.rest[joint] @ inverse(self.fit.rest[joint + 1])
                _, twist = swing_twist(inverse(parts[joint] @ hinged) @ parts[joint + 1], axis)
                parts[joint + 1] = parts[joint + 1] @ from_rotvec(-axis * twist)
        return parts

    def _bending(self, role: str) -> list[int]:
        chain = self.fit.skeleton.chain(role)
        return chain if len(chain) > 1 and self.free.issuperset(chain) and self._links(role, chain).any() else []

    def _bent(self, role: str, chain: list[int], parts: Array) -> Array:
        """Turns that pass evenly from the part below, through this one, to the part above."""
        joint = INDEX[role]
        places = (np.arange(len(chain)) + 1) / (len(chain) + 1) * 2 - 1
        neighbours = parts[np.where(places < 0, joint - 1, joint + 1)]
        turns = slerp(parts[joint], neighbours, np.abs(places))
        # A curve is shorter or longer than the one bone that the pose has: bend it the least that makes up for that.
        links = self._links(role, chain)
        slack = _SLACK * self.fit.body.leg_length
        chord = rotate(turns, links).sum(0)
        wanted = length(links.sum(0))
        goal = unit(chord) * np.clip(length(chord), wanted - slack, wanted + slack)
        damping = (0.04 * length(links).sum()) ** 2 * np.eye(3)
        for _ in range(3):
            arms = rotate(turns, links)
            levers = cross_matrix(arms)
            pull = np.linalg.solve((levers @ inverse(levers)).sum(0) + damping, goal - arms.sum(0))
            turns = from_rotvec(levers @ pull) @ turns
        return turns

    def _twisting(self, role: str) -> dict[int, float]:
        """For each bone of a limb segment, its share of the twist between the segment's two ends."""
        skeleton = self.fit.skeleton
        joint = INDEX[role]
        chain = skeleton.chain(role)
        upper = role.startswith(("upper_arm", "thigh"))
        bones = [*chain, *skeleton.twist_bones(role)] if chain else []
        if not bones or not self.free.issuperset(bones):
            return {}
        if len(bones) == 1:  # A lone forearm halves what the elbow and the wrist have to bear.
            return {chain[0]: 0.5} if role.startswith("forearm") and f"hand.{role[-1]}" in skeleton.bones else {}
        along, _ = along_segments(skeleton.armature.centres[bones], *skeleton.joints[joint : joint + 2])
        shares = dict(zip(bones, np.clip(along + 0.15 * upper, 0, 1).tolist(), strict=True))
        return shares | ({chain[-1]: 1.0} if upper else {chain[0]: 0.0} if along[0] < along.max() else {})

    def _twisted(self, role: str, shares: Array, parts: Array) -> Array:
        joint = INDEX[role]
        joints = self.fit.skeleton.joints
        axis = unit(joints[joint + 1] - joints[joint])
        if role.startswith(("upper_arm", "thigh")):
            base = PARENTS[joint]
            tip = joint
            shares = shares - 1
        else:
            base = joint
            tip = joint + 1
        _, twist = swing_twist(inverse(parts[base]) @ parts[tip], axis)
        return parts[joint] @ from_rotvec(axis * (twist.clip(-_MOST_TWIST, _MOST_TWIST) * shares)[:, None])

    def _links(self, role: str, chain: list[int]) -> Array:
        skeleton = self.fit.skeleton
        return np.diff([*skeleton.armature.heads[chain], skeleton.joints[INDEX[role] + 1]], axis=0)

    def _on_course(self, role: str, chain: list[int], turns: Array, parts: Array) -> Array:
        """Swing a chain as a whole, so that it points where one straight bone would."""
        links = self._links(role, chain)
        return shortest_arc(rotate(turns, links).sum(0), parts[INDEX[role]] @ links.sum(0)) @ turns
