"""From a performer's raw poses to ones worth learning: marker bias out, hinges true, heights above the floor."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.body.body import CANONICAL, CAPSULE_JOINTS, CAPSULES
from ...core.body.pose import Pose
from ...core.body.rotations import (
    Array,
    angle_between,
    cross,
    from_rotvec,
    inverse,
    length,
    rotate,
    shortest_arc,
    slerp,
    swing_twist,
    to_rotvec,
    unit,
)
from ...core.body.skeleton import FORWARD, INDEX, LEFT, SIDES, TORSO, UP
from ...core.rigs.clavicles import follow_arms
from ...core.rigs.rest import hinge_twist
from ...core.solver.angles import LOWER, UPPER, to_angles

# The upper segment, the way it lies in the T-pose, and the way the lower one bends.
_HINGES = [
    (INDEX["upper_arm.L"], LEFT, FORWARD),
    (INDEX["upper_arm.R"], -LEFT, FORWARD),
    (INDEX["thigh.L"], -UP, -FORWARD),
    (INDEX["thigh.R"], -UP, -FORWARD),
]
_LONGEST_FLIGHT = 11
"""Frames. Whoever stays up longer is standing on something."""
_SMALLEST_HOP = 0.04


def mend_elbows(clip: Pose) -> Pose:
    """In some converted clips an elbow's angle has the wrong sign throughout. Bend it the other way."""
    local = clip.local()
    for joint, along, bends in _HINGES[:2]:
        ahead = rotate(local[:, joint + 1], along) @ bends
        if len(clip) > 5 and ahead.max() < 0:
            flipped = local.copy()
            swing, twist = swing_twist(local[:, joint + 1], along)
            flipped[:, joint + 1] = from_rotvec(-swing) @ from_rotvec(along * twist[:, None])
            local = min(local, flipped, key=lambda one: _excess(_hinged(Pose.from_local(one, clip.root))).sum())
    return Pose.from_local(local, clip.root)


def calibrated(poses: Pose) -> Pose:
    """All of one performer's frames, without the constant offsets that marker placement leaves."""
    return follow_arms(_straightened(_evened(_levelled(_hinged(poses))))).centred()


def degrees_past_limits(poses: Pose) -> Array:
    """For each frame and joint."""
    return np.degrees(_excess(poses).max(2))


def support_height(clearance: Array) -> Array:
    """For each frame of a clip, the height of what the body rests on or has jumped from."""
    edge = _LONGEST_FLIGHT - 1
    padded = np.pad(clearance, edge, constant_values=min(clearance.min(), 0))
    lows = sliding_window_view(padded, _LONGEST_FLIGHT).min(1)
    return sliding_window_view(lows, _LONGEST_FLIGHT).max(1)


def placed(poses: Pose, flight: Array) -> Pose:
    """On the floor, or `flight` above it. Captured wrists are stiff, so a hand that reaches the floor is laid on it."""
    lowest = poses.capsule_ends()[..., 2].min(-1) - CANONICAL.radii
    hands = [CAPSULES[f"hand.{side}"] for side in SIDES]
    poses = poses.raised(np.where(flight > _SMALLEST_HOP, flight, 0) - np.delete(lowest, hands, axis=1).min(1))
    rotations, joints = poses.rotations.copy(), poses.joints()
    for capsule in hands:
        joint = CAPSULE_JOINTS[capsule]
        reach = CANONICAL.ends[capsule, 1] - CANONICAL.rest[joint]
        fingers = rotate(rotations[:, joint], unit(reach))
        steepest = np.clip((CANONICAL.radii[capsule] - joints[:, joint, 2]) / length(reach), -1, 0)
        lift = np.maximum(np.arcsin(steepest) - np.arcsin(fingers[:, 2].clip(-1, 1)), 0)
        away_from_palm = fingers + 0.5 * rotations[:, joint, :, 2]
        rotations[:, joint] = from_rotvec(unit(cross(away_from_palm, UP)) * lift[:, None]) @ rotations[:, joint]
    poses = Pose(rotations, poses.root)
    return poses.raised(np.maximum(-poses.clearance(), 0))


def _excess(poses: Pose) -> Array:
    angles = to_angles(poses)
    return np.maximum(np.maximum(LOWER - angles, angles - UPPER), 0)


def _hinged(poses: Pose) -> Pose:
    """Roll upper arms and thighs until elbows and knees bend about their hinges. No joint moves."""
    rotations = poses.rotations.copy()
    for joint, along, bends in _HINGES:
        lower = rotate(inverse(rotations[:, joint]) @ rotations[:, joint + 1], along)
        twist = hinge_twist(along, lower, cross(along, bends))
        overstretched = (lower @ bends < 0) & (angle_between(along, lower) < np.radians(25))
        rotations[:, joint] = rotations[:, joint] @ from_rotvec(along * (twist * ~overstretched)[:, None])
    return Pose(rotations, poses.root)


def _levelled(poses: Pose) -> Pose:
    """On average an upright person has a plumb spine, a level head and shoulders, and flat feet where they stand."""
    poses = poses.centred().grounded()
    rotations, joints, local = poses.rotations.copy(), poses.joints(), poses.local()
    upright = (joints[:, 0, 2] > 0.9) & (unit(joints[:, INDEX["neck"]] - joints[:, 0])[:, 2] > 0.96)

    def bias(rotvecs: Array, frames: Array, most: float) -> Array:
        """The median, trusted less where there are few frames."""
        median = np.median(rotvecs[frames], axis=0) if frames.any() else np.zeros(3)
        return from_rotvec(unit(median) * min(length(median), np.radians(most)) * frames.sum() / (frames.sum() + 30))

    for joint in range(len(TORSO)):
        rotations[:, joint] = rotations[:, joint] @ bias(to_rotvec(rotations[:, joint]) * LEFT, upright, 16).T
    for side in SIDES:
        clavicle, foot = INDEX[f"shoulder.{side}"], INDEX[f"foot.{side}"]
        hanging = upright & (joints[:, clavicle + 2, 2] < joints[:, clavicle + 1, 2] - 0.24)
        slump = bias(to_rotvec(local[:, clavicle]), hanging, 35)
        rotations[:, clavicle] = rotations[:, INDEX["chest"]] @ local[:, clavicle] @ slump.T
        planted = upright & (joints[:, foot, 2] < joints[:, [INDEX["foot.L"], INDEX["foot.R"]], 2].min(1) + 0.01)
        planted &= length((joints[:, foot] - joints[:, 0])[:, :2]) < 0.2
        tilt = bias(to_rotvec(shortest_arc(UP, rotations[:, foot, 2])), planted, 18)
        rotations[:, foot : foot + 2] = rotations[:, foot : foot + 2] @ tilt
    return Pose(rotations, poses.root)


def _evened(poses: Pose) -> Pose:
    """Markers pin down the hips, chest and head; the spine and neck between them zigzag."""
    rotations = poses.rotations.copy()
    for joint, amount in ((INDEX["spine"], 0.4), (INDEX["neck"], 0.6)):
        halfway = slerp(rotations[:, joint - 1], rotations[:, joint + 1], 0.5)
        rotations[:, joint] = slerp(rotations[:, joint], halfway, amount)
    return Pose(rotations, poses.root)


def _straightened(poses: Pose) -> Pose:
    """Markers beside a joint make a straight limb read as bent. Unbend it, keeping the line of the whole limb."""
    rotations = poses.rotations.copy()
    for joint, along, bends in _HINGES:
        upper, lower = (rotate(rotations[:, j], along) for j in (joint, joint + 1))
        bend = angle_between(upper, lower)
        bias = np.clip(np.percentile(bend, 2) - np.radians(2), 0, np.radians(20)) * len(bend) / (len(bend) + 30)
        less = np.minimum(np.interp(bend, [bias, np.radians(110)], [bias, 0]), bend)
        half = from_rotvec(rotate(rotations[:, joint], cross(along, bends)) * less[:, None] / 2)
        rotations[:, joint] = half @ rotations[:, joint]
        lower_parts = slice(joint + 1, joint + (3 if bends is FORWARD else 2))  # A hand goes along; a foot stays flat.
        rotations[:, lower_parts] = inverse(half)[:, None] @ rotations[:, lower_parts]
    return Pose(rotations, poses.root)
