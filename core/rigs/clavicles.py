"""Shoulders that follow the arms, for poses from sources that have no clavicle motion."""

import numpy as np

from ..body.pose import Pose
from ..body.rotations import from_rotvec, inverse, rotate
from ..body.skeleton import FORWARD, INDEX, LEFT, SIDES, UP

_LIFT = (np.radians([60, 90, 180]), np.radians([0, 5, 28]))
"""The least rise of a clavicle, by the upper arm's angle from hanging."""
_REACH = ([0.4, 1.0, 1.5], np.radians([0, 8, 18]))
"""Its least swing forward, by how far the upper arm points ahead and across the chest."""


def follow_arms(pose: Pose) -> Pose:
    """Raise and advance each clavicle as far as its arm needs. Limb directions stay; a second call does nothing."""
    rotations = pose.rotations.copy()
    chest = rotations[..., INDEX["chest"], :, :]
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        joint = INDEX[f"shoulder.{side}"]
        clavicle, arm = (rotate(inverse(chest) @ rotations[..., j, :, :], outward) for j in (joint, joint + 1))
        lift = np.interp(np.arccos(np.clip(-arm @ UP, -1, 1)), *_LIFT)
        reach = np.interp(arm @ FORWARD + np.maximum(-arm @ outward, 0), *_REACH)
        rise = np.arcsin(np.clip(clavicle @ UP, -1, 1))
        swing = np.arctan2(clavicle @ FORWARD, clavicle @ outward)
        # What an arm needs is a floor that fades away as it comes down, so a slump survives.
        more_rise = np.maximum(lift - np.maximum(0.3 - 4 * lift, 0) - rise, 0) * (lift > 0)
        more_swing = np.maximum(reach - np.maximum(0.3 - 4 * reach, 0) - swing, 0) * (reach > 0)
        level_axis = np.cross(clavicle, UP) / np.maximum(np.cos(rise), 1e-6)[..., None]
        turn = from_rotvec(np.cross(outward, FORWARD) * more_swing[..., None]) @ from_rotvec(
            level_axis * more_rise[..., None]
        )
        rotations[..., joint, :, :] = chest @ turn @ inverse(chest) @ rotations[..., joint, :, :]
    return Pose(rotations, pose.root)
