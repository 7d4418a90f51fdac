"""The joints of the canonical humanoid.

Z is up, the floor is z = 0, the figure faces -Y and its own left is +X. At rest it stands in a T-pose:
arms exactly along X with the palms down and the elbows ready to bend forward, legs exactly along Z,
soles flat and toes forward. Every joint's frame is then the world's.
"""

from collections.abc import Collection

import numpy as np

LEFT = np.array([1.0, 0, 0])
FORWARD = np.array([0, -1.0, 0])
UP = np.array([0, 0, 1.0])
SIDES = ("L", "R")
SIDE_NAMES = {"L": "left", "R": "right"}
TORSO = ("hips", "spine", "chest", "neck", "head")
ARM = ("shoulder", "upper_arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot", "toe")

ROLES = (*TORSO, *(f"{part}.{side}" for limb in (ARM, LEG) for side in SIDES for part in limb))
"""Parents come before their children."""
INDEX = {role: index for index, role in enumerate(ROLES)}

_BRANCHES = {"shoulder": "chest", "thigh": "hips"}
PARENTS = np.array([INDEX.get(_BRANCHES.get(role.split(".")[0], ""), i - 1) for i, role in enumerate(ROLES)])
"""The index of each joint's parent; -1 for the hips."""


def sided(*parts: str) -> list[str]:
    """Each part's left name, then its right."""
    return [f"{part}.{side}" for part in parts for side in SIDES]


def other_side(name: str) -> str:
    """`hand.R` for `hand.L` and the reverse. A name without a side stays as it is."""
    part, _, side = name.rpartition(".")
    return f"{part}.{'R' if side == 'L' else 'L'}" if side in SIDES else name


def mask_of(roles: Collection[str]) -> np.ndarray:
    """(joints,) which of all the roles these are."""
    return np.array([role in roles for role in ROLES])


def roles_in(mask: np.ndarray) -> tuple[str, ...]:
    return tuple(role for role, chosen in zip(ROLES, mask, strict=True) if chosen)


MIRRORED = np.array([INDEX[other_side(role)] for role in ROLES])


def _ancestry() -> np.ndarray:
    moves = np.eye(len(ROLES), dtype=bool)
    for joint, parent in enumerate(PARENTS[1:], start=1):
        moves[joint] |= moves[parent]
    return moves


MOVED_BY = _ancestry()
"""MOVED_BY[a, b] says whether turning joint b turns the bone of joint a."""

HAND_SHAPES = ("relaxed", "open", "flat", "fist", "grip", "point", "thumbs_up", "peace", "ok", "pinch", "claw", "horns")
"""Fingers are presets outside the skeleton. `open` is spread; `flat` has the fingers together."""
HandShapes = tuple[str, str]
"""Left and right."""
RELAXED = ("relaxed", "relaxed")
