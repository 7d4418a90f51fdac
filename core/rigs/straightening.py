"""Some rigs keep IK from straightening a limb. Its controls then stay bent, and a tweak moves the joint into line."""

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array, angle_between, cross, from_rotvec, length, unit
from ..body.skeleton import INDEX
from ..solver.angles import ALONG, BENDS_TO
from .armature import Posture
from .controls import Controls, Handling
from .fit import Fit
from .ik_limb import limb_joints
from .rest import angle_about
from .roles import LIMBS, limb_bending_at

_ROOM = np.radians(1)
"""IK is erratic right at its limit."""


def least_bends(handling: Handling, controls: Controls, bones: dict[str, int]) -> dict[str, float]:
    """In radians by lower role, for the limbs that cannot straighten and have such a tweak among `controls`."""
    roles = (limb_bending_at(bones, control.bone)[1] for control in controls.values() if control.kind == "joint")
    return {role: float(handling.least_bends[role]) + _ROOM for role in roles if role in handling.least_bends}


def joint_shifts(fit: Fit, wanted: Posture, bent: Posture) -> dict[int, Array]:
    """By bone, what takes each middle joint from `bent` into line. Both segments share the loss of length."""
    shifts = {}
    for limb in (limb for limb in LIMBS if limb[1] in fit.skeleton.bones):
        true, actual = (joints - joints[0] for joints in (limb_joints(fit, limb, each) for each in (wanted, bent)))
        shifts[fit.skeleton.bones[limb[1]]] = true[1] * length(actual[2]) / length(true[2]) - actual[1]
    return shifts


def bent_at_least(pose: Pose, body: Body, bends: dict[str, float]) -> Pose:
    """Each limb still points from its start to its end as it did."""
    rotations = pose.rotations.copy()
    joints = pose.joints(body)
    for limb, hinge in zip(LIMBS, cross(ALONG, BENDS_TO), strict=True):
        first = INDEX[limb[0]]
        upper, lower = np.diff(joints[first : first + 3], axis=0)
        if angle_between(upper, lower) >= (wanted := bends.get(limb[1], 0)):
            continue
        normal = unit(rotations[first] @ hinge)
        chord = upper + lower
        opening = np.arctan2(length(lower) * np.sin(wanted), length(upper) + length(lower) * np.cos(wanted))
        for joint, segment, angle in ((first, upper, -opening), (first + 1, lower, wanted - opening)):
            turn = angle - angle_about(normal, chord, segment)
            rotations[joint] = from_rotvec(normal * turn) @ rotations[joint]
    return Pose(rotations, pose.root)
