"""The poses that corrections start from: plain standing poses, put together from parts. No model has a say in them.

They are kept in `starts.json`, which `python -m posewright.benchmarks.people.starts` writes.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, cross, frame, from_rotvec, length, rotate, unit
from ...core.body.skeleton import ARM, FORWARD, INDEX, LEFT, LEG, ROLES, UP, mask_of, sided
from ...core.formats import pose_file
from ...core.generated import Generated
from ..prompts import anatomy
from ..prompts.measures import Check
from .change import Change
from .corrections import CLAUSES

FILE = Path(__file__).with_suffix(".json")
_AXES = np.array([LEFT, FORWARD, UP])
_THIGH = _SHIN = 0.42
_ANKLE, _HEEL_LIFT = 0.08, 0.065
"""The ankle's height in metres, and what a foot that is tipped by `_TIPTOE` degrees adds to it."""
_TIPTOE = 33
_ATTEMPTS, _SWEEPS = 40, 2

# Each part has its choices in tiers, from the ordinary on. A later one is taken only where a correction needs it.
# Directions of the upper arm and the forearm: out, forward, up.
_ARMS = (
    [((0.18, 0, -1), (0.12, 0.25, -1)), ((0.25, 0, -1), (0, 1, -0.3)), ((0.5, 0.1, -1), (0.4, 0.5, -1)),
     ((0.4, 0.4, -1), (-0.2, 1, 0.5))],
    [((0.2, 1, -0.3), (0, 1, 0)), ((1, 0.2, -0.3), (1, 0.6, -0.1)), ((1, 0.3, 0), (0.1, 0.3, 1)),
     ((0.6, 0.3, 1), (0, 0.2, 1)), ((0.3, -0.5, -1), (0.2, -0.1, -1)), ((0.15, 0.6, -1), (-0.7, 0.7, 0.1)),
     ((0.1, 1, 0), (0.1, 1, 0.2)), ((0.35, 0, -1), (0.1, 1, -0.75)), ((0.8, 0.5, -0.3), (0.1, 0.8, 0.7))],
)  # fmt: skip
# Degrees forward, to the left and round to the left.
_SPINES = ([(0, 0, 0), (4, 2, 0), (3, -2, 0)], [(28, 0, 0), (0, 12, 0), (0, -12, 0)])
_HEADS = ([(0, 0, 0), (5, 0, 6), (3, 0, -6)], [(30, 0, 0), (-25, 0, 0), (0, 0, 28), (0, 0, -28)])
# The left ankle and the right: metres to the left, forward and above its height on the floor.
_FEET = (
    [((0.11, 0, 0), (-0.11, 0, 0)), ((0.14, 0.03, 0), (-0.14, -0.03, 0)), ((0.17, -0.03, 0), (-0.17, 0.03, 0))],
    [((0.23, 0, 0), (-0.23, 0, 0)), ((0.12, 0.17, 0), (-0.12, -0.17, 0)), ((0.18, 0.13, 0), (-0.18, -0.13, 0)),
     ((0.1, 0.22, 0), (-0.1, -0.22, 0))],
    [((0.18, 0.05, 0.2), (-0.02, 0, 0)), ((-0.03, 0.12, 0), (0.01, -0.12, 0)),
     ((0.13, 0, _HEEL_LIFT), (-0.13, 0, 0)), ((0.13, 0, _HEEL_LIFT), (-0.13, 0, _HEEL_LIFT))],
)  # fmt: skip
# Degrees that the straighter knee is bent and that the hips are tipped; metres that the hips are ahead of the ankles.
_CROUCHES = (
    [(8, 0, 0.03), (18, 2, 0.03)],
    [(40, 8, 0.01), (14, 28, -0.06)],
    [(40, 28, -0.06), (85, 28, -0.1), (119, 46, -0.14)],
)


@cache
def load() -> dict[int, Pose]:
    """By the id of the row, which is also the seed of its start."""
    return {start.seed: start.pose for start in pose_file.read(FILE)}


def start_for(rooms: Sequence[Check], seed: int) -> Pose:
    """A sound and balanced pose that passes all of `rooms`, and is otherwise ordinary."""
    random = np.random.default_rng(seed)
    wanted = [*rooms, anatomy.sound, anatomy.balanced]
    for attempt in range(_ATTEMPTS):
        parts = [(joints, poses[np.argsort(tiers + random.random(len(tiers)))]) for joints, poses, tiers in _parts()]
        pose = Pose.rest()
        for joints, poses in parts:
            pose = pose.merged(poses[random.integers(len(poses)) if attempt else 0], joints)
        for joints, poses in parts[::-1] * _SWEEPS:
            tried = Pose.stack([pose] * len(poses)).merged(poses, joints)
            figure = Change(tried, tried)
            met = np.sum([check.passes(figure) for check in wanted], axis=0)
            pose = tried[met.argmax()]
        if met.max() == len(wanted):
            return pose
    raise ValueError(f"No start has room for correction {seed}.")


@cache
def _parts() -> list[tuple[Array, Pose, Array]]:
    """For each part its joints, a pose for each choice, and the choices' tiers."""
    stances = product(_in_tiers(_FEET), _in_tiers(_CROUCHES))
    legs = [(2 * first + second, _legs(feet, crouch)) for (first, feet), (second, crouch) in stances]
    arms = [(tier, _arm(*directions)) for tier, directions in _in_tiers(_ARMS)]
    spine, head = ("spine", "chest"), ("neck", "head")
    parts = {
        ("hips", *sided(*LEG)): legs + [(tier, pose.mirrored()) for tier, pose in legs],
        spine: [(tier, _bent(spine, turn)) for tier, turn in _in_tiers(_SPINES)],
        head: [(tier, _bent(head, turn)) for tier, turn in _in_tiers(_HEADS)],
        tuple(f"{part}.L" for part in ARM): arms,
        tuple(f"{part}.R" for part in ARM): [(tier, pose.mirrored()) for tier, pose in arms],
    }
    return [
        (mask_of(roles), Pose.stack([pose for _, pose in choices]), np.array([tier for tier, _ in choices]))
        for roles, choices in parts.items()
    ]


def _in_tiers(tiers: Sequence[Sequence[Any]]) -> list[tuple[int, Any]]:
    return [(tier, choice) for tier, choices in enumerate(tiers) for choice in choices]


def _bent(roles: tuple[str, ...], degrees: tuple[float, ...]) -> Pose:
    turns = mask_of(roles)[:, None] * np.radians(degrees) / len(roles)
    return Pose.from_local(from_rotvec(turns), Pose.rest().root)


def _hinged(upper: Array, lower: Array, rest: Array, bend: Array) -> tuple[Array, Array]:
    """The rotations of a limb's two bones that point them along `upper` and `lower`."""
    axis, at_rest = cross(upper, lower), frame(rest, cross(rest, bend)).T
    return frame(upper, axis) @ at_rest, frame(lower, axis) @ at_rest


def _arm(upper: tuple[float, ...], lower: tuple[float, ...]) -> Pose:
    pose = Pose.rest()
    above, below = _hinged(unit(upper @ _AXES), unit(lower @ _AXES), LEFT, FORWARD)
    pose.rotations[[INDEX[role] for role in ("upper_arm.L", "forearm.L", "hand.L")]] = above, below, below
    return pose


def _legs(feet: tuple[tuple[float, ...], ...], crouch: tuple[float, ...]) -> Pose:
    bend, tip, ahead = crouch
    ankles = feet @ _AXES + _ANKLE * UP
    hips = from_rotvec(np.radians(tip) * LEFT)
    sockets = rotate(hips, CANONICAL.rest[[INDEX[role] for role in sided("thigh")]] - CANONICAL.rest[0])
    reach = (_THIGH + _SHIN) * np.cos(np.radians(bend) / 2)
    level = length((sockets + ahead * FORWARD - ankles)[:, :2])
    root = ahead * FORWARD + UP * np.min(ankles[:, 2] + np.sqrt(np.abs(reach**2 - level**2)) - sockets[:, 2])
    rotations = np.tile(hips, (len(ROLES), 1, 1))
    for side, (_, _, lift), span in zip("LR", feet, ankles - root - sockets, strict=True):
        outward = unit(cross(span, LEFT)) * np.sqrt(max(_THIGH**2 - span @ span / 4, 1e-4))
        thigh, shin = _hinged(unit(span / 2 + outward), unit(span / 2 - outward), -UP, -FORWARD)
        foot = from_rotvec(np.radians(_TIPTOE if lift else 0) * LEFT)
        rotations[[INDEX[f"{part}.{side}"] for part in LEG]] = thigh, shin, foot, np.eye(3)
    return Pose(rotations, root)


def main() -> None:
    poses = {row: start_for([clause.room for clause in clauses], row) for row, clauses in CLAUSES.items()}
    pose_file.write(FILE, [Generated(pose, f"start of correction {row}", row, "edit") for row, pose in poses.items()])


if __name__ == "__main__":
    main()
