"""One arm or leg of a control rig: where its IK controls go, and what they must add to make up for the rig's ways."""

from collections.abc import Collection, Sequence

import numpy as np

from ..body.rotations import (
    Array,
    angle_between,
    cross,
    dot,
    frame,
    from_rotvec,
    length,
    rotate,
    shortest_arc,
    to_rotvec,
    unit,
)
from ..body.skeleton import INDEX, UP
from ..solver.angles import ALONG, BENDS_TO
from .armature import Observation, Posture
from .controls import Control, Handling
from .fit import Fit
from .rest import angle_about
from .roles import LIMBS

CLEAR_BEND = np.radians(4)
WORTH_A_PASS = np.radians(0.5)
_BACKWARD = np.radians(110)
"""From the hinge. A limb that bends about an axis further off than this is bent the wrong way."""
_MOST_TWIST = np.radians(45)
_USEFUL_LEAN = 0.3
"""The least share of a foot's missing roll that lies along the shin, for a twist of the shin to help."""
_END_WEIGHT = 1 / 3
"""Of the error of a hand or foot, beside that of a segment."""
_ARRIVED = 0.01
"""How near its end must be to its place, as a share of its upper segment, before the rest of a limb is judged."""
_PROGRESS = 0.8
_MOST_RESCALING = 0.08
"""In one pass."""
_SWIVEL_GAINS = (0.25, 4.0)
"""The bounds on how far an elbow or knee is believed to swing for each radian of its control."""
_UNIT = np.ones(3)


def natural_hinge(fit: Fit, roles: tuple[str, ...]) -> Array:
    """The axis about which the elbow or knee bends, at rest and in the armature's frame."""
    limb = LIMBS.index(roles)
    return fit.rest[INDEX[roles[0]]] @ cross(ALONG[limb], BENDS_TO[limb]) @ fit.axes


def rest_joints(fit: Fit, roles: tuple[str, ...]) -> Array:
    """(3, 3) in the armature's frame."""
    return fit.skeleton.joints[[INDEX[role] for role in roles]] @ fit.axes + fit.origin


def limb_joints(fit: Fit, roles: tuple[str, ...], posture: Posture) -> Array:
    """(3, 3) a limb without a hand or foot ends where its lower segment does."""
    upper, lower, end = (fit.skeleton.bones.get(role) for role in roles)
    _, middle, tip = rest_joints(fit, roles)
    last = posture.heads[lower] + posture.turns[lower] @ (tip - middle) if end is None else posture.heads[end]
    return np.array([posture.heads[upper], posture.heads[lower], last])


def chain_joints(fit: Fit, roles: tuple[str, ...], state: Observation, witnesses: Sequence[int]) -> Array:
    """(3, 3) those of the limb's IK chain, if it has `witnesses`."""
    joints = limb_joints(fit, roles, state)
    if len(witnesses):
        motions = state.motions(list(witnesses))
        joints[1:] = rotate(motions[:, :3, :3], rest_joints(fit, roles)[1:]) + motions[:, :3, 3]
    return joints


def slide(fit: Fit, roles: tuple[str, ...], state: Posture) -> Array:
    """How far the middle joint is from where bones of their true lengths would meet."""
    start, middle, end = limb_joints(fit, roles, state)
    upper, lower = length(np.diff(rest_joints(fit, roles), axis=0))
    distance = max(float(length(end - start)), 1e-9)
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    if distance > upper + lower:
        along = distance * upper / (upper + lower)
    axis = unit(end - start)
    aside = unit(middle - start - axis * dot(middle - start, axis))
    return middle - (start + axis * along + aside * np.sqrt(max(upper**2 - along**2, 0)))


def plane_of(joints: Array, normal: Array, rest: Array, hinge: Array) -> Array:
    """How the plane through a limb's joints is turned from its rest."""
    return frame(joints[2] - joints[0], normal) @ frame(rest[2] - rest[0], hinge).T


class IkLimb:
    """`reach` is its length as a share of that at rest, for a limb that the animator has stretched."""

    def __init__(self, fit: Fit, handling: Handling, roles: tuple[str, ...], posture: Posture, reach: float) -> None:
        skeleton = fit.skeleton
        self._fit = fit
        self._roles = roles
        self._posture = posture
        self._lower = skeleton.bones[roles[1]]
        self._end = skeleton.bones.get(roles[2])
        self._witnesses = list(handling.witnesses.get(roles[1], ()))
        self._rest = rest_joints(fit, roles)
        self._planned = limb_joints(fit, roles, posture)
        self._joints = self._planned[0] + reach * (self._planned - self._planned[0])
        upper, lower = unit(np.diff(self._joints, axis=0))

        # IK bends only about its hinge: roll a limb that bends sideways, and leave a backward one straight.
        hinge = handling.planes.get(roles[1], natural_hinge(fit, roles))
        normal = posture.turns[skeleton.tree.parents[self._lower]] @ hinge
        if angle_between(upper, lower) > CLEAR_BEND and angle_between(cross(upper, lower), normal) < _BACKWARD:
            normal = unit(cross(upper, lower))
        self._plane = plane_of(self._joints, normal, self._rest, hinge)
        self._bend = float(angle_about(normal, upper, lower))
        give = float(np.interp(self._bend, *handling.give.get(roles[1], ([0], [1]))))
        self._scale = (reach if self._bend > CLEAR_BEND else 1) / give
        """At which its IK chain must start, to end at its true length."""
        self._flex = 1.0
        """The scale of a flexor."""
        if roles[1] in handling.flex:
            bent = posture.turns[skeleton.bones[roles[0]]].T @ lower
            bend = angle_about(handling.hinges[roles[1]], self._rest[2] - self._rest[1], bent)
            self._flex += float(bend / handling.flex[roles[1]])

        self._shift = np.zeros(3)
        """How far from the plan the limb really starts."""
        self._overshoot = np.zeros(3)
        """How far beyond the limb's end its target has to be."""
        self._shortest = np.inf
        """How short of its place the end has fallen, at best."""
        self._swivel = 0.0
        self._last_swivel: tuple[float, float] | None = None
        """The one before, with the error that it left."""
        self._twist = 0.0
        """Of the lower segment, for a hand or foot that cannot roll by itself."""
        self._tilt = np.eye(3)
        """What the target adds to the turn of the hand or foot."""
        self._keeps_heading = True

    def aim(self, control: Control, turn: Array, head: Array, offset: Array) -> tuple[Array, Array, Array]:
        """The turn, place and scale of a control that would be at `turn` and `head` if it were fixed to its bone."""
        start, middle, end = self._joints
        axis = unit(end - start)
        swivel = from_rotvec(axis * self._swivel)
        match control.kind:
            case "effector":
                arm = head - self._planned[2]
                return self._tilt @ turn, end + self._tilt @ arm + self._shift + self._overshoot, _UNIT
            case "magnet":
                return swivel @ turn, start + self._shift + swivel @ (middle - start), _UNIT
            case "pole":
                level = start + axis * dot(middle - start, axis)
                aside = self._plane @ offset
                aside += unit(aside) * length(middle - level)
                return turn, level + self._shift + swivel @ aside, _UNIT
            case "swivel":
                return swivel @ self._plane, head, _UNIT * self._scale
            case "flexor":
                return turn, head, np.array([1, self._flex, 1])
            case "seed" | "base" if control.bone != self._end:
                twist = from_rotvec(unit(end - middle) * self._twist * (control.bone == self._lower))
                return swivel @ twist @ turn, head, _UNIT
        return turn, head, _UNIT

    def follow(self, actual: Observation, coming: Array) -> None:
        """`coming` is how far the whole body is about to move."""
        self._shift = limb_joints(self._fit, self._roles, actual)[0] + coming - self._joints[0]

    def error(self, actual: Observation) -> float:
        """In radians. A foot whose heading has been given up is judged by its sole alone."""
        found = np.diff([self._ik_joints(actual), limb_joints(self._fit, self._roles, actual)], axis=1)
        end = length(self._roll(actual)) if self._keeps_heading else angle_between(*self._soles(actual))
        return max(float(angle_between(found, np.diff(self._joints, axis=0)).max()), _END_WEIGHT * float(end))

    def refine(self, actual: Observation, controls: Collection[Control]) -> None:
        """Learn what IK does amiss, once its controls are in place."""
        if not any(control.kind == "effector" for control in controls):
            return
        wanted = np.diff(self._joints, axis=0)
        found = np.diff(self._ik_joints(actual), axis=0)
        errors = angle_between(found, wanted)
        span = float(length(wanted[0]))
        short = (wanted - found).sum(0)
        if errors.max() > WORTH_A_PASS:
            if length(short) < _ARRIVED * span:
                self._refine_swivel(wanted, found)
                shortfall = length(wanted).sum() / length(found).sum()
                self._scale *= float(np.clip(shortfall, 1 - _MOST_RESCALING, 1 + _MOST_RESCALING))
            else:
                self._refine_overshoot(short)
        roll = self._roll(actual)
        if Control("seed", self._end or -1) in controls and errors.max() < 4 * WORTH_A_PASS < length(roll):
            self._roll_end(roll, unit(wanted[1]), actual)

    def _ik_joints(self, actual: Observation) -> Array:
        return chain_joints(self._fit, self._roles, actual, self._witnesses)

    def _roll(self, actual: Observation) -> Array:
        """The rotation vector that the hand or foot lacks."""
        if self._end is None:
            return np.zeros(3)
        return to_rotvec(self._posture.turns[self._end] @ actual.turns[self._end].T)

    def _refine_overshoot(self, short: Array) -> None:
        """Only for as long as it helps: against a limit it would wind up."""
        if length(short) < _PROGRESS * self._shortest:
            self._overshoot += short
            self._shortest = float(length(short))
        else:
            self._overshoot = np.zeros(3)
            self._shortest = 0

    def _refine_swivel(self, wanted: Array, found: Array) -> None:
        """By the secant method: IK without a pole swings by more or less than its control does."""
        if self._bend < CLEAR_BEND:
            return
        error = float(angle_about(unit(wanted.sum(0)), found[0], wanted[0]))
        gain = 1.0
        if self._last_swivel and abs(step := self._swivel - self._last_swivel[0]) > WORTH_A_PASS:
            gain = np.angle(np.exp(1j * (self._last_swivel[1] - error))) / step
            gain = np.copysign(np.clip(abs(gain), *_SWIVEL_GAINS), gain if abs(gain) > _SWIVEL_GAINS[0] else 1)
        self._last_swivel = (self._swivel, error)
        self._swivel += error / gain

    def _roll_end(self, roll: Array, lower: Array, actual: Observation) -> None:
        """IK cannot roll the last link. Twist the lower segment as far as it bears, then give up the toes' heading."""
        lean = float(unit(roll) @ lower)
        if self._keeps_heading and abs(lean) > _USEFUL_LEAN and abs(self._twist) < _MOST_TWIST:
            self._twist = float(np.clip(self._twist + length(roll) / lean, -_MOST_TWIST, _MOST_TWIST))
        else:
            self._keeps_heading = False
            self._tilt = shortest_arc(*self._soles(actual)) @ self._tilt

    def _soles(self, actual: Observation) -> tuple[Array, Array]:
        """The way that the sole faces, and the way that it should."""
        sole = self._fit.rest[INDEX[self._roles[2]]] @ UP @ self._fit.axes
        return actual.turns[self._end] @ sole, self._posture.turns[self._end] @ sole
