"""The figures of the benchmark, from results that are already made. Arrays are (rows, seeds)."""

from collections.abc import Sequence

import numpy as np

from ...core.body.pose import Pose
from ...core.body.rotations import Array, inverse
from ...core.request import Result
from ..prompts import anatomy
from ..prompts.measures import Figure
from ..prompts.score import neutral
from . import starts
from .change import Change, asked, staying
from .corrections import CLAUSES
from .descriptions import TESTS
from .rows import SOURCES, Row

LENGTHS = {"up to 5 words": range(6), "6 to 15 words": range(6, 16), "16 to 40 words": range(16, 41)}
_LONGER = "over 40 words"

Shares = dict[str, Array]
"""For each line of the report, whether each pose that it concerns counts."""


class _Scored:
    """Rows, each with a result for every seed. Those with nothing to judge are set apart."""

    passed: Array

    def __init__(self, rows: Sequence[Row], results: Sequence[Sequence[Result]], judged: Sequence[bool]) -> None:
        self.rows = [row for row, kept in zip(rows, judged, strict=True) if kept]
        self.results = [made for made, kept in zip(results, judged, strict=True) if kept]
        self._poses = [Pose.stack([result.pose for result in made]) for made in self.results]
        warned = np.array([[bool(warnings_of(result)) for result in made] for made in results])
        self._warned, self._warned_apart = warned[judged], warned[~np.array(judged)]

    def _by_length(self) -> Shares:
        lengths = np.array([_length_of(row.text) for row in self.rows])
        return {f"  {name}": self.passed[lengths == name] for name in (*LENGTHS, _LONGER)}

    def _soundness_and_warnings(self) -> Shares:
        return {
            "failures with a warning": self._warned[~self.passed],
            "passes with a warning": self._warned[self.passed],
            "sound anatomy": np.array([anatomy.sound.passes(Figure(poses)) for poses in self._poses]),
        }


class Descriptions(_Scored):
    def __init__(self, rows: Sequence[Row], results: Sequence[Sequence[Result]]) -> None:
        super().__init__(rows, results, [TESTS[row.id] is not None for row in rows])
        everything = Figure(Pose.concatenate(self._poses))
        count = len(self.rows)
        self._crossed = np.array([TESTS[row.id].passes(everything) for row in self.rows]).reshape(count, count, -1)
        self.passed = self._crossed[range(count), range(count)]

    def shares(self) -> Shares:
        sources = np.array([row.source for row in self.rows])
        idle = Figure(Pose.stack([neutral()]))
        return {
            "poses that pass": self.passed,
            **{f"  {source}": self.passed[sources == source] for source in SOURCES},
            **self._by_length(),
            **self._soundness_and_warnings(),
            "chance: another row's pose": self._crossed[~np.eye(len(self.rows), dtype=bool)],
            "chance: standing idle": np.array([TESTS[row.id].passes(idle) for row in self.rows]),
            "no pose described: with a warning": self._warned_apart,
        }

    def faults(self, row: int, seed: int) -> list[str]:
        return []


class FollowUps(_Scored):
    def __init__(self, rows: Sequence[Row], results: Sequence[Sequence[Result]]) -> None:
        super().__init__(rows, results, [bool(asked(CLAUSES[row.id])) for row in rows])
        self._starts = [Pose.stack([starts.load()[row.id]]) for row in self.rows]
        self._right, self._stayed = self._judged(self._poses)
        self._all_right = np.array([right.all(0) for right in self._right])
        self._all_stayed = np.array([np.all(list(stayed.values()), axis=0) for stayed in self._stayed])
        self.passed = self._all_right & self._all_stayed

    def _judged(self, poses: Sequence[Pose]) -> tuple[list[Array], list[Shares]]:
        """For each row, which of its clauses are right (clauses, seeds), and which parts stayed."""
        right, stayed = [], []
        for row, after, start in zip(self.rows, poses, self._starts, strict=True):
            change, clauses = Change(after, start), CLAUSES[row.id]
            right.append(np.array([check.passes(change) for check in asked(clauses)]))
            stayed.append({part: check.passes(change) for part, check in staying(clauses).items()})
        return right, stayed

    def shares(self) -> Shares:
        feet = [kept for stayed in self._stayed for part, kept in stayed.items() if "foot" in part]
        right, stayed = self._judged(self._borrowed())
        lucky = [np.all([*clauses, *parts.values()], axis=0) for clauses, parts in zip(right, stayed, strict=True)]
        return {
            "follow-ups that pass": self.passed,
            **self._by_length(),
            "every clause right": self._all_right,
            "nothing else moved": self._all_stayed,
            "clauses right": np.concatenate(self._right),
            "unnamed feet that stayed": np.array(feet),
            **self._soundness_and_warnings(),
            "chance: another row's change": np.array(lucky),
            "  clauses right": np.concatenate(right),
            "nothing to judge: with a warning": self._warned_apart,
        }

    def _borrowed(self) -> list[Pose]:
        """Each start with the changes that the other rows made to theirs, at the first seed."""
        before, after = Pose.concatenate(self._starts), Pose.stack([poses[0] for poses in self._poses])
        turns, shifts = inverse(before.local()) @ after.local(), after.root - before.root
        others = ~np.eye(len(before), dtype=bool)
        return [
            Pose.from_local(start.local() @ turns[rows], start.root + shifts[rows])
            for start, rows in zip(self._starts, others, strict=True)
        ]

    def faults(self, row: int, seed: int) -> list[str]:
        """Clauses are numbered among those that are judged, in the order of `CLAUSES`."""
        wrong = [
            f"clause {index + 1} of {len(self._right[row])}" for index in np.flatnonzero(~self._right[row][:, seed])
        ]
        moved = [part for part, stayed in self._stayed[row].items() if not stayed[seed]]
        return wrong + [f"{_SIDED.get(part, part)} changed" for part in moved]


_SIDED = {"arm": "left arm", "other arm": "right arm", "foot": "left foot", "other foot": "right foot"}


def warnings_of(result: Result) -> tuple[str, ...]:
    return (*result.generated.warnings, *result.warnings)


def _length_of(text: str) -> str:
    return next((name for name, words in LENGTHS.items() if len(text.split()) in words), _LONGER)
