"""The figures of the benchmark, from poses that are already made."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_rotvec, length
from ...core.body.skeleton import INDEX, ROLES
from ...core.generated import Generated
from . import anatomy
from .case import GROUPS, Case
from .measures import Figure

NEAR = 0.75
"""Two wordings are near when this share of all their words is common to both."""
_FILLERS = frozenset(("a", "an", "the", "his", "her", "their", "your", "he", "she", "is", "and", "with"))


def neutral() -> Pose:
    """Standing with the arms hanging."""
    turns = np.zeros((len(ROLES), 3))
    turns[INDEX["upper_arm.L"], 1], turns[INDEX["upper_arm.R"], 1] = 82, -82
    turns[INDEX["forearm.L"], 2], turns[INDEX["forearm.R"], 2] = -10, 10
    return Pose.from_local(from_rotvec(np.radians(turns)), Pose.rest().root)


class Score:
    """One engine's poses: for each case, one for every seed. Arrays are (cases, seeds)."""

    def __init__(self, cases: Sequence[Case], made: Sequence[Sequence[Generated]]) -> None:
        self.cases, self.made = cases, made
        self._figures = [Figure(Pose.stack([generated.pose for generated in row])) for row in made]
        pairs = list(zip(cases, self._figures, strict=True))
        self.passed = np.array([case.test.passes(figure) for case, figure in pairs])
        self._mirror_passed = np.array([case.test.passes(figure.mirror) for case, figure in pairs])
        self._must_balance = np.array([(anatomy.on_feet_alone & ~case.supported).passes(f) for case, f in pairs])

    def shares(self) -> dict[str, Array]:
        """For each line of the report, whether each pose that it concerns counts."""
        sided = np.array([[case.test.sided] for case in self.cases])
        everything = Figure(Pose.concatenate([figure.poses for figure in self._figures]))
        limits = {name: check.passes(everything) for name, check in anatomy.LIMITS.items()}
        solids = {name: check.passes(everything) for name, check in anatomy.SOLIDS.items()}
        return {
            **by_group(self.cases, self.passed),
            "mirror image rejected": ~self._mirror_passed[self.passed & sided],
            "prompts with a warning": np.array([any(generated.warnings for generated in row) for row in self.made]),
            "sound anatomy": anatomy.sound.passes(everything),
            **{f"  {name} past its limit": ~within for name, within in limits.items()},
            **{f"  {name}": ~clear for name, clear in solids.items()},
            "weight over the feet": anatomy.balanced.passes(everything)[self._must_balance.ravel()],
        }

    def variety(self) -> float:
        """The mean distance, in metres, between the same joint at two seeds."""
        joints = np.array([figure.poses.joints() for figure in self._figures]).swapaxes(0, 1)
        return float(np.mean([length(a - b) for a, b in combinations(joints, 2)]))


def by_group(cases: Sequence[Case], passed: Array) -> dict[str, Array]:
    groups = np.array([case.group for case in cases])
    return {"pass": passed} | {f"  {group}": passed[groups == group] for group in GROUPS}


def acceptance(cases: Sequence[Case], poses: Pose) -> Array:
    """For each case, the share of these poses that its test lets through."""
    figure = Figure(poses)
    return np.array([case.test.passes(figure).mean() for case in cases])


def overlap(prompts: Sequence[str], wordings: Iterable[str]) -> tuple[int, int]:
    """How many prompts are a wording exactly, case and punctuation aside, and how many more are near one."""
    known = {_words(wording) for wording in wordings}
    bags = {frozenset(words) - _FILLERS for words in known}
    fresh = [frozenset(words) - _FILLERS for words in map(_words, prompts) if words not in known]
    return len(prompts) - len(fresh), sum(any(len(a & b) >= NEAR * len(a | b) for b in bags) for a in fresh)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))
