"""A result must not depend on its batch, not even in its last bits."""

from dataclasses import replace

from ..body.pose import Pose
from ..body.rotations import from_rotvec, to_rotvec
from ..generated import Generated


def snapped(made: list[Generated]) -> list[Generated]:
    """On a grid of 0.01 mm and 0.00001 radians.

    Fitting makes discrete choices, so the last bits that a batch or a pose file changes could move a limb visibly.
    """
    poses = Pose.stack([generated.pose for generated in made])
    rotations = from_rotvec(to_rotvec(poses.rotations.astype(float)).round(5) + 0.0)
    poses = Pose(rotations, poses.root.astype(float).round(5) + 0.0)
    return [replace(generated, pose=poses[index]) for index, generated in enumerate(made)]


def rounded(pose: Pose) -> Pose:
    """To what a rig can hold, which drops the last bits: those depend on the order of a batch's sums."""
    return Pose(pose.rotations.round(7) + 0.0, pose.root.round(7) + 0.0)
