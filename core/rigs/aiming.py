"""Where each control must go for a posture, refined by what the rig turns out to do."""

from dataclasses import dataclass, field

import numpy as np

from ..body.rotations import Array, cross, frame, from_rotvec, length, unit
from ..body.skeleton import FORWARD, INDEX, LEFT, UP
from .armature import Posture
from .controls import Controls
from .fit import Fit
from .rest import angle_about
from .skeleton import LIMBS

_HINGE_AXES = (cross(LEFT, FORWARD), cross(-LEFT, FORWARD), cross(UP, FORWARD), cross(UP, FORWARD))


@dataclass
class _Limb:
    joints: list[int]
    hinge: Array
    """At rest."""
    shift: Array = field(default_factory=lambda: np.zeros(3))
    """How far from the plan the limb really starts."""
    swivel: float = 0.0


class Aim:
    def __init__(self, fit: Fit, controls: Controls, posture: Posture) -> None:
        self._controls, self._posture, self._skeleton = controls, posture, fit.skeleton
        self._rest = fit.skeleton.armature.heads @ fit.axes + fit.origin
        self._shift = np.zeros(3)
        self._limbs: dict[int, _Limb] = {}
        """By role."""
        for roles, axis in zip(LIMBS, _HINGE_AXES, strict=True):
            if all(role in fit.skeleton.bones for role in roles):
                limb = _Limb([fit.skeleton.bones[role] for role in roles], fit.rest[INDEX[roles[0]]] @ axis @ fit.axes)
                self._limbs |= {INDEX[role]: limb for role in roles}

    def motions(self) -> Array:
        """(controls, 4, 4) the rigid motion of each control from its rest."""
        bones = [control.bone for control in self._controls.values()]
        turns, heads = self._posture.turns[bones], self._posture.heads[bones]
        for row, control in enumerate(self._controls.values()):
            limb = self._limbs.get(self._skeleton.owners[control.bone])
            if control.kind == "root":
                heads[row] += self._shift
            elif limb and control.kind == "effector":
                heads[row] += limb.shift
            elif limb and control.kind in ("pole", "seed") and control.bone != limb.joints[2]:
                start, _, end = self._posture.heads[limb.joints]
                if control.kind == "pole":  # It stays in the plane of the bend, on the outside.
                    resting = frame(self._rest[limb.joints[2]] - self._rest[limb.joints[0]], limb.hinge)
                    upper = self._posture.turns[self._skeleton.tree.parents[limb.joints[1]]]
                    turns[row] = frame(end - start, upper @ limb.hinge) @ resting.T
                swivel = from_rotvec(unit(end - start) * limb.swivel)
                turns[row], heads[row] = swivel @ turns[row], start + limb.shift + swivel @ (heads[row] - start)
        motions = np.tile(np.eye(4), (len(bones), 1, 1))
        motions[:, :3, :3] = turns
        motions[:, :3, 3] = heads - (turns @ self._rest[bones, :, None])[..., 0]
        return motions

    def correct(self, actual: Posture) -> None:
        """Learn from the evaluated rig."""
        planned, miss = self._posture.heads, np.zeros(3)
        if any(control.kind == "root" for control in self._controls.values()):
            thighs = [self._skeleton.bones[role] for role in ("thigh.L", "thigh.R")]
            miss = (planned[thighs] - actual.heads[thighs]).mean(0)
            self._shift += miss
        for limb in {id(limb): limb for limb in self._limbs.values()}.values():
            wanted, found = (heads[limb.joints[1:]] - heads[limb.joints[0]] for heads in (planned, actual.heads))
            limb.shift = actual.heads[limb.joints[0]] + miss - planned[limb.joints[0]]
            axis, span = unit(wanted[1]), length(wanted[0])
            if length(found[1] - wanted[1]) < 0.01 * span and length(cross(wanted[0], axis)) > 0.03 * span:
                limb.swivel += float(angle_about(axis, found[0], wanted[0]))
