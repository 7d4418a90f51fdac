"""The fit between a mapped armature and the canonical skeleton."""

from dataclasses import replace

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import Array, angle_between, cross, from_rotvec, inverse, length, shortest_arc, slerp, swing_twist
from ..body.skeleton import INDEX, PARENTS, ROLES, SIDES, UP
from ..solver.angles import ALONG, BENDS_TO
from .armature import Armature, Posture
from .rest import carried, figure_axes, hinge_twist, rest_turns
from .roles import LIMBS, BoneMap
from .skeleton import Skeleton
from .volume import default_body

_MOST_OVERSTRETCH = np.radians(25)
"""An elbow or knee that seems to bend further backwards is on a limb that has rolled over."""


class Fit:
    """`hinges` holds, by the lower role and in the armature's frame, elbow and knee axes that the rig imposes."""

    def __init__(
        self, armature: Armature, bone_map: BoneMap, up_hint: Array = UP, hinges: dict[str, Array] | None = None
    ) -> None:
        raw = Skeleton(armature, bone_map)
        self.axes = figure_axes(raw, up_hint)
        """Turns the armature's frame into the figure's."""
        hips = self.axes @ raw.joints[0]
        self.origin = self.axes.T @ np.array([hips[0], hips[1], _floor(raw, self.axes[2])])
        """The point of the floor below the hips, in the armature's frame."""
        skin = replace(armature.skin, points=self.to_figure(armature.skin.points))
        heads = self.to_figure(armature.heads)
        tails = self.to_figure(armature.tails)
        self.skeleton = raw.moved(replace(armature, heads=heads, tails=tails, skin=skin))
        """In the figure's space."""
        self.hinges = {role: self.axes @ axis for role, axis in (hinges or {}).items()}
        """In the figure's space."""
        self.rest = rest_turns(self.skeleton, self.hinges)
        """(roles, 3, 3) the rotations of the rest pose."""
        self.body = default_body(self._t_pose())

    def to_figure(self, points: Array) -> Array:
        return (points - self.origin) @ self.axes.T

    def read(self, posture: Posture, by_hinges: bool = False) -> Pose:
        """The pose, for `body`. Directions come from the joints, and the forearm takes all of the wrist's twist.

        Mechanisms often take the twist out of an upper arm or thigh. `by_hinges` reads it off the elbow or knee.
        """
        skeleton = self.skeleton
        bones = self.skeleton.bones
        heads = self.to_figure(posture.heads)

        def turn(bone: int) -> Array:
            return self.axes @ posture.turns[..., bone, :, :] @ self.axes.T

        turns = np.empty((*heads.shape[:-2], len(ROLES), 3, 3))
        for joint, role in enumerate(ROLES):
            if role not in bones:
                turns[..., joint, :, :] = turns[..., PARENTS[joint], :, :]
                continue
            part = role.split(".")[0]
            after = ROLES[(joint + 1) % len(ROLES)]
            own = turn(bones[role])
            if part in ("spine", "neck", "upper_arm", "forearm", "thigh", "shin") and after in bones:
                chain = skeleton.chain(role)
                if part in ("upper_arm", "thigh"):
                    own = turn(bones[after] if by_hinges else chain[-1])
                elif part in ("spine", "neck") and len(chain) > 1:
                    own = slerp(own, turn(chain[-1]), 0.5)
                resting = skeleton.joints[joint + 1] - skeleton.joints[joint]
                if length(resting) > 1e-3 * self.body.leg_length:
                    own = shortest_arc(own @ resting, heads[..., bones[after], :] - heads[..., bones[role], :]) @ own
            elif part == "chest":
                own = turn(skeleton.top_of_chest)
            turns[..., joint, :, :] = own
        if "spine" not in bones:
            turns[..., 1, :, :] = slerp(turns[..., 0, :, :], turns[..., 2, :, :], 0.5)

        root = heads[..., bones["hips"], :] + turns[..., 0, :, :] @ (skeleton.joints[0] - skeleton.position("hips"))
        rotations = turns @ self.rest
        for (upper, lower, _), axis, bends in zip(LIMBS, ALONG, BENDS_TO, strict=True) if by_hinges else ():
            own = rotations[..., INDEX[upper], :, :]
            below = rotations[..., INDEX[lower], :, :]
            twist = hinge_twist(own @ axis, below @ axis, own @ cross(axis, bends))
            overstretched = (np.abs(twist) > np.pi / 2) & (angle_between(own @ axis, below @ axis) < _MOST_OVERSTRETCH)
            own[...] = own @ from_rotvec(axis * (twist * ~overstretched)[..., None])
        for side in SIDES:
            forearm, hand = (rotations[..., INDEX[f"{part}.{side}"], :, :] for part in ("forearm", "hand"))
            _, twist = swing_twist(inverse(forearm) @ hand, np.eye(3)[0])
            forearm[...] = forearm @ from_rotvec(np.eye(3)[0] * twist[..., None])
        return Pose(rotations, root)

    def _t_pose(self) -> Array:
        joints = carried(self.rest, self.skeleton.joints)
        feet = [INDEX[end] for *_, end in LIMBS[2:]]
        # Straightening the legs lifts the hips: the lower ankle keeps its height above its sole.
        joints[:, 2] += self.skeleton.joints[feet, 2].min() - joints[feet, 2].min()
        for side in SIDES:
            if f"toe.{side}" not in self.skeleton.bones:
                foot = INDEX[f"foot.{side}"]
                ball = (CANONICAL.rest[foot + 1] - CANONICAL.rest[foot]) * joints[0, 2] / CANONICAL.rest[0, 2]
                joints[foot + 1] = (joints[foot] + ball) * (1, 1, 0) + UP * joints[foot, 2] * 0.3
        return joints


def _floor(skeleton: Skeleton, up: Array) -> float:
    """The height of the soles: from the skin, else the armature's own zero where plausible, else from proportions."""
    soles = [skeleton.flesh(f"{part}.{side}") for part in ("foot", "toe") for side in SIDES]
    if not any(f"foot.{side}" in skeleton.bones for side in SIDES):
        soles = [skeleton.flesh(role) for limb in LIMBS[2:] for role in limb]
    if len(points := np.concatenate(soles)):
        return float((points @ up).min())
    heights = skeleton.joints @ up
    ankle = min(heights[INDEX[f"foot.{side}"]] for side in SIDES)
    toe = min(heights[INDEX[f"toe.{side}"]] for side in SIDES)
    leg = heights[INDEX["thigh.L"]] - ankle
    if toe > -0.01 * leg and 0.03 * leg < ankle < 0.45 * leg and toe < 0.15 * leg:
        return 0.0
    return float(min(ankle - 0.095 * leg, toe - 0.025 * leg))
