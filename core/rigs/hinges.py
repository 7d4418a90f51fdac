"""An elbow or knee that the rig lets bend about one axis only, which need not be square to its bones."""

import numpy as np

from ..body.rotations import Array, cross, dot, from_rotvec, rotate, unit
from .rest import angle_about, rotation_of

_ROLL_WEIGHT = 0.002
"""Of keeping the limb's roll, beside a segment's direction. It decides when the limb is nearly straight."""


def on_hinge(turns: Array, segments: Array, hinge: Array) -> Array:
    """(2, 3, 3) turns near `turns` that point both `segments` as those do, and differ by a bend about `hinge` alone."""
    resting = unit(segments)
    wanted = rotate(turns, resting)
    along = resting @ hinge
    across = np.sqrt(np.prod(1 - along**2))
    size = np.arccos(np.clip((dot(*wanted) - along.prod()) / max(across, 1e-9), -1, 1))
    side = np.sign(dot(cross(*wanted), turns[0] @ hinge))
    bend = from_rotvec(hinge * (side * size - angle_about(hinge, *resting)))
    pairs = np.outer(wanted[0], resting[0]) + np.outer(wanted[1], bend @ resting[1])
    upper = rotation_of(pairs + _ROLL_WEIGHT * np.outer(turns[0] @ hinge, hinge))
    return np.stack([upper, upper @ bend])
