"""Where each control must go for a posture, refined by what the rig turns out to do."""

from dataclasses import dataclass, field

import numpy as np

from ..body.rotations import Array, angle_between, cross, frame, from_rotvec, length, shortest_arc, to_rotvec, unit
from ..body.skeleton import INDEX, UP
from ..solver.angles import ALONG, BENDS_TO
from .armature import Posture
from .controls import Control, Controls, Handling
from .fit import Fit
from .rest import angle_about
from .skeleton import LIMBS

_CLEAR_BEND = np.radians(4)
_MOST_TWIST = np.radians(45)
_WORTH_A_PASS = np.radians(0.5)


@dataclass
class _Limb:
    joints: list[int]
    plane: Array
    """How the plane through the three joints turns from its rest."""
    bend: float
    scale: float
    """At which its IK chain must start, to end at its true length."""
    slant: Array
    normal: Array
    """Of the palm or sole, at rest."""
    shift: Array = field(default_factory=lambda: np.zeros(3))
    """How far from the plan the limb really starts."""
    swivel: float = 0.0
    twist: float = 0.0
    """Of the lower segment, for a hand or foot that cannot roll by itself."""


class Aim:
    def __init__(self, fit: Fit, handling: Handling, controls: Controls, posture: Posture) -> None:
        self._controls, self._posture, self._skeleton = controls, posture, fit.skeleton
        self._rest = fit.skeleton.armature.heads @ fit.axes + fit.origin
        self._shift = np.zeros(3)
        self._limbs: dict[tuple[str, ...], _Limb] = {}
        for roles, axis in zip(LIMBS, cross(ALONG, BENDS_TO), strict=True):
            if handling.probed and all(role in fit.skeleton.bones for role in roles):
                joints = [fit.skeleton.bones[role] for role in roles]
                hinge = fit.rest[INDEX[roles[0]]] @ axis @ fit.axes
                (start, middle, end), rest = posture.heads[joints], self._rest[joints]
                turned = posture.turns[fit.skeleton.tree.parents[joints[1]]] @ hinge
                # IK bends only about its hinge: roll a limb that bends sideways, and leave a backward one straight.
                normal = cross(unit(middle - start), unit(end - middle))
                if length(normal) > _CLEAR_BEND and angle_between(normal, turned) < np.radians(110):
                    turned = unit(normal)
                plane = frame(end - start, turned) @ frame(rest[2] - rest[0], hinge).T
                bend = float(angle_about(turned, middle - start, end - middle))
                give = float(np.interp(bend, *handling.give.get(roles[1], ([0], [1]))))
                self._limbs[roles] = _Limb(
                    joints,
                    plane,
                    bend,
                    1 / give,
                    handling.slants.get(roles[1], np.eye(3)),
                    fit.rest[INDEX[roles[2]]] @ UP @ fit.axes,
                )
        self._limb_of = {INDEX[role]: limb for roles, limb in self._limbs.items() for role in roles}

    def motions(self, rests: Array) -> Array:
        """(controls, 4, 4) where the controls go, from their rest matrices."""
        bones = [control.bone for control in self._controls.values()]
        turns, heads = self._posture.turns[bones], self._posture.heads[bones]
        offsets = rests[:, :3, 3] - self._rest[bones]
        for row, control in enumerate(self._controls.values()):
            limb = self._limb_of.get(self._skeleton.owners[control.bone])
            if control.kind == "root":
                heads[row] += self._shift
            elif limb and control.kind == "effector":
                heads[row] += limb.shift
                turns[row] = turns[row] @ limb.slant.T
            elif limb and control.kind in ("pole", "magnet", "swivel", "seed") and control.bone != limb.joints[2]:
                start, middle, end = self._posture.heads[limb.joints]
                if control.kind == "seed" and control.bone == limb.joints[1]:
                    turns[row] = from_rotvec(unit(end - middle) * limb.twist) @ turns[row]
                offsets[row] *= 4 if control.kind == "magnet" else 1
                swivel = from_rotvec(unit(end - start) * limb.swivel)
                turns[row] = swivel @ (turns[row] if control.kind == "seed" else limb.plane)
                turns[row] *= limb.scale if control.kind == "swivel" else 1
                heads[row] = start + limb.shift + swivel @ (heads[row] - start)
        matrices = rests.copy()
        matrices[:, :3, :3] = turns @ rests[:, :3, :3]
        matrices[:, :3, 3] = heads + (turns @ offsets[..., None])[..., 0]
        return matrices

    def follow(self, actual: Posture) -> None:
        """Learn where the evaluated rig puts the hips and the start of each limb."""
        planned, miss = self._posture.heads, np.zeros(3)
        if any(control.kind == "root" for control in self._controls.values()):
            thighs = [self._skeleton.bones[role] for role in ("thigh.L", "thigh.R")]
            miss = (planned[thighs] - actual.heads[thighs]).mean(0)
            self._shift += miss
        for limb in self._limbs.values():
            limb.shift = actual.heads[limb.joints[0]] + miss - planned[limb.joints[0]]

    def refine(self, actual: Posture) -> float:
        """Learn what IK does amiss once its controls are in place. Returns the worst angle in any limb."""
        worst = 0.0
        for limb in self._limbs.values():
            wanted, found = (np.diff(posture.heads[limb.joints], axis=0) for posture in (self._posture, actual))
            errors, span, end = angle_between(found, wanted), length(wanted[0]), limb.joints[2]
            if length((found - wanted).sum(0)) < 0.01 * span and errors[0] > _WORTH_A_PASS:
                if limb.bend > _CLEAR_BEND:
                    limb.swivel += float(angle_about(unit(wanted.sum(0)), found[0], wanted[0]))
                limb.scale *= float(np.clip(span / length(found[0]), 0.98, 1.02))
            roll = to_rotvec(self._posture.turns[end] @ actual.turns[end].T)
            if Control("seed", end) in self._controls.values() and errors.max() < 4 * _WORTH_A_PASS < length(roll):
                self._roll_end(limb, roll, unit(wanted[1]), actual.turns[end])
            worst = max(worst, *errors, float(length(roll)) / 3)
        return worst

    def _roll_end(self, limb: _Limb, roll: Array, lower: Array, actual: Array) -> None:
        """IK cannot roll the last link. Twist the lower segment as far as it bears, then give up the toes' heading."""
        lean = float(unit(roll) @ lower)
        if abs(lean) > 0.3 and abs(limb.twist) < _MOST_TWIST:
            limb.twist = float(np.clip(limb.twist + length(roll) / lean, -_MOST_TWIST, _MOST_TWIST))
        else:
            wanted = self._posture.turns[limb.joints[2]]
            tilt = shortest_arc(wanted.T @ actual @ limb.normal, limb.normal)
            limb.slant = limb.slant @ tilt.T
