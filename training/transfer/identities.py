"""Identities: motion capture on random proportions, from chibi to long-limbed."""

from dataclasses import replace

import numpy as np

from ...core.body.body import CANONICAL, CAPSULES, Body
from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_rotvec, rotate
from ...core.body.skeleton import INDEX, MOVED_BY, PARENTS, ROLES, UP
from ...core.papers.sticks import sticks_of

# The offset of each joint from its parent, as a multiple of the canonical body's: on a long-limbed figure, on a
# chibi, and the spread of its logarithm around the line between the two. The trunk's height is the unit.
_FACTORS = {
    "hips": (1, 1, 0),
    "spine": (1, 1, 0.1),
    "chest": (1, 1, 0.1),
    "neck": (1, 1, 0.1),
    "head": (1, 0.7, 0.3),
    "shoulder": (1, 1, 0.15),
    "upper_arm": (0.9, 1.3, 0.25),
    "forearm": (1.2, 0.6, 0.13),
    "hand": (1.2, 0.6, 0.13),
    "thigh": (0.95, 1.6, 0.25),
    "shin": (1.25, 0.35, 0.13),
    "foot": (1.25, 0.35, 0.13),
    "toe": (1, 1, 0),
    "skull": (0.8, 5, 0.3),
}
_FRAMES = 400
"""Of each training identity."""


def random_body(random: np.random.Generator) -> Body:
    """Only the joints and the head's place are meaningful: they are all that a stick figure needs."""
    chibi = random.random() ** 1.5
    factors = {
        part: tall ** (1 - chibi) * short**chibi * np.exp(spread * random.normal())
        for part, (tall, short, spread) in _FACTORS.items()
    }
    offsets = (CANONICAL.rest - CANONICAL.rest[PARENTS]) * [[factors[role.split(".")[0]]] for role in ROLES]
    rest = MOVED_BY[:, 1:] @ offsets[1:]
    ends, head = CANONICAL.ends.copy(), CAPSULES["head"]
    ends[head] = rest[INDEX["head"]] + (ends[head] - CANONICAL.rest[INDEX["head"]]) * factors["skull"]
    return replace(CANONICAL, rest=rest, ends=ends)


def seen(sticks: Array, axes: int, turn: Array | float = 0.0) -> Array:
    """Figures as they are for three axes; for two, turned about the vertical and seen from the front."""
    if axes == 3:
        return sticks
    return rotate(from_rotvec(np.asarray(turn)[..., None, None] * UP), sticks)[..., [0, 2]]


def random_turns(random: np.random.Generator, shape: int | tuple[int, ...]) -> Array:
    return random.uniform(-np.pi / 2, np.pi / 2, shape)


class Identities:
    """Unpaired training data: every identity performs frames of its own."""

    def __init__(self, poses: Pose, count: int, axes: int, random: np.random.Generator) -> None:
        bodies = [random_body(random) for _ in range(count)]
        self.rest = seen(np.stack([sticks_of(Pose.rest(body), body) for body in bodies]), axes)
        """(identities, 15, axes) in the T-pose."""
        frames = []
        for body in bodies:
            own = poses[random.integers(len(poses), size=_FRAMES // 2)].centred()
            sticks = sticks_of(Pose.concatenate([own, own.mirrored()]), body)
            frames.append(seen(sticks, axes, random_turns(random, _FRAMES)).astype(np.float32))
        self.frames = np.stack(frames)

    def batch(self, random: np.random.Generator, size: int, posed_ids: float, own: int) -> dict[str, Array]:
        """Poses, and identities to give them: the first `own` keep theirs."""
        source, label = random.integers(len(self.frames), size=(2, size))
        label[:own] = source[:own]
        pose, example = (self.frames[who, random.integers(_FRAMES, size=size)] for who in (source, label))
        identity = np.where(random.random((size, 1, 1)) < posed_ids, example, self.rest[label])
        return {"pose": pose, "identity": identity, "example": example, "label": label}
