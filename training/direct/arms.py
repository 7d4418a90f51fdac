"""A library of comfortable arms, and the grafting of the best of them onto a body."""

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.pose import Pose
from ...core.body.rotations import Array, inverse
from ...core.body.skeleton import ARM, INDEX, SIDES
from ...core.contacts.capsules import capsules_of
from ...core.contacts.collisions import Collisions
from ...core.intent.facts.measuring import rules_for
from ...core.intent.facts.sets import mirrored
from ...core.intent.facts.table import Fact, Facts
from ...core.rigs.clavicles import follow_arms
from ...core.solver.angles import LOWER, UPPER, from_angles, to_angles
from ...core.solver.expressions import frames_of

_JOINTS = {side: slice(INDEX[f"{ARM[0]}.{side}"], INDEX[f"{ARM[-1]}.{side}"] + 1) for side in SIDES}
_CHEST = INDEX["chest"]
_UPPER_ARM, _FOREARM, _HAND = (INDEX[f"{part}.L"] for part in ARM[1:])
_OFFERED = 700
"""Each pose chooses among this many arms of the library."""


class ArmLibrary:
    """Captured arms, spread evenly over what an arm can reach. Common ones and low elbows cost less."""

    def __init__(self, captured: Pose, random: np.random.Generator, size: int = 5000) -> None:
        angles = np.zeros((len(captured), *LOWER.shape))
        angles[:, _UPPER_ARM:_HAND] = to_angles(captured)[:, _UPPER_ARM:_HAND]
        # Few takes have the hands at the head or behind the back, so add arms drawn from the joints' ranges.
        drawn = random.random(len(angles)) < 0.15
        angles[drawn, _UPPER_ARM:_HAND] = random.uniform(0.85 * LOWER, 0.85 * UPPER, angles[drawn].shape)[
            :, _UPPER_ARM:_HAND
        ]
        angles[:, _FOREARM, 0] = random.normal(0, 0.7, len(angles))
        angles[:, _FOREARM, 2] = np.minimum(angles[:, _FOREARM, 2], -np.radians(10))
        angles[:, _HAND, 1] = np.where(random.random(len(angles)) < 0.2, random.uniform(-1.4, -0.6, len(angles)), 0)
        angles = np.clip(angles, LOWER, UPPER)
        angles[:, _JOINTS["R"]] = 0
        angles[:, INDEX["thigh.L"], 0] = angles[:, INDEX["thigh.R"], 0] = np.radians(45)
        arms = follow_arms(from_angles(angles, np.eye(3), np.tile(CANONICAL.rest[0], (len(angles), 1))))

        kept, common = spread_out(arms.joints()[:, _FOREARM : _HAND + 1], 0.14, size, random)
        frames = frames_of(arms[kept], CANONICAL)
        kept = kept[Collisions.within(capsules_of(CANONICAL))(frames).errors(frames).max(1, initial=0) < 1.5]
        elbow_height = arms.rotations[kept, _UPPER_ARM, 2, 0]
        strain = 0.15 * angles[kept, _FOREARM, 0] ** 2 + np.abs(angles[kept, _HAND, 1])
        self._cost = 0.5 * elbow_height - 0.25 * np.log(common[kept]) + strain
        self._arms = {"L": arms[kept], "R": arms[kept].mirrored()}
        self._frames = {side: frames_of(poses, CANONICAL)[:, _terms(side)] for side, poses in self._arms.items()}
        for frames in self._frames.values():
            frames[:, 3::4] -= CANONICAL.rest[_CHEST]

    def graft(self, pose: Pose, facts: Facts, random: np.random.Generator) -> Pose:
        """The pose with the arms that come nearest to the facts."""
        offered = random.integers(len(self._cost), size=_OFFERED)
        frames = np.repeat(frames_of(pose, CANONICAL)[None], _OFFERED, axis=0)
        rotations = pose.rotations.copy()
        own = {side: [fact for fact in facts if fact.slot.side == side] for side in SIDES}
        joint = [fact for fact in facts if fact.slot.name == "hands"]

        def choose(sides: str, wanted: list[Fact]) -> None:
            for side in sides:
                arms = self._frames[side][offered].reshape(-1, 3) @ inverse(rotations[_CHEST])
                frames[:, _terms(side)] = arms.reshape(_OFFERED, -1, 3)
                frames[:, _terms(side)][:, 3::4] += frames[0, 4 * _CHEST + 3]
            best = ((rules_for(wanted).errors(frames) ** 1.5).sum(1) * 0.6 + self._cost[offered]).argmin()
            for side in sides:
                frames[:, _terms(side)] = frames[best, _terms(side)]
                rotations[_JOINTS[side]] = rotations[_CHEST] @ self._arms[side].rotations[offered[best], _JOINTS[side]]

        # An arm that holds the other comes second. Two that are asked for the same start as mirror images.
        order = sorted("RL", key=lambda side: any("other" in fact.value for fact in own[side]) or not own[side])
        alike = set(mirrored(own["L"])) == set(own["R"])
        if alike:
            choose("LR", own["L"] + own["R"] + joint)
        else:
            choose(order[0], own[order[0]])
            choose(order[1], own[order[1]] + joint)
        return Pose(rotations, pose.root)


def spread_out(points: Array, cell: float, size: int, random: np.random.Generator) -> tuple[Array, Array]:
    """The indices of a sample in which rare `points` (n, k, 3) count for more, and how many share each one's cell."""
    cells = np.floor(points.reshape(len(points), -1) / cell)
    _, which, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    common = counts[which.ravel()]
    chance = common**-0.7
    return random.choice(len(points), min(size, len(points)), replace=False, p=chance / chance.sum()), common


def _terms(side: str) -> slice:
    return slice(4 * _JOINTS[side].start, 4 * _JOINTS[side].stop)
