"""A list of prompts and how to sample them: what the `generate` and `pose` commands have in common."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from . import limits
from .formats.prompt_list import Row
from .jobs import Generate, Revision
from .perception.direction.prompts import is_follow_up
from .request import DEVICES, ENGINES, Options, Request, draws
from .scene import Scene

if TYPE_CHECKING:
    from tqdm import tqdm

_T = TypeVar("_T")
_TERMINAL_REFRESH = 0.1
_LOG_REFRESH = 10
"""Seconds between two updates of the progress bar."""


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Row]
    count: int = 1
    seed: int = 0
    """For rows that have none of their own."""
    candidates: int = Generate.candidates
    engine: str = ENGINES[0]
    model: str = ""
    device: str = DEVICES[0]
    shard: tuple[int, int] = (1, 1)
    """Which part, counted from 1, of how many."""

    def __post_init__(self) -> None:
        draws("any prompt", self.seed, self.count, self.candidates)  # refuses numbers past their limits
        limits.within("number of poses", len(self.rows) * self.count, 1, limits.POSES)
        limits.within("number of shards", self.shard[1], 1, limits.POSES)
        limits.within("shard", self.shard[0], 1, self.shard[1])
        object.__setattr__(self, "rows", list(map(self._checked, self.rows)))

    def share(self, items: Sequence[_T]) -> Sequence[_T]:
        """This shard's run of the items. The shards, one after another, are the whole."""
        index, shards = self.shard
        return items[(index - 1) * len(items) // shards : index * len(items) // shards]

    def seed_of(self, row: Row) -> int:
        return self.seed if row.seed is None else row.seed

    def request(self, rows: Sequence[Row], scene: Scene | None = None, options: Options | None = None) -> Request:
        """`count` poses for each of the rows."""
        jobs = [job for row in rows for job in self._jobs(row)]
        return Request(jobs, self.engine, scene, options or Options(), self.model, self.device)

    def _jobs(self, row: Row) -> Sequence[Generate | Revision]:
        own = draws(row.prompt, self.seed_of(row), self.count, self.candidates)
        if row.number not in self._earlier:
            return own
        earlier = self._earlier[row.number]
        return list(map(Revision.of, self._jobs(earlier[-1]) if earlier else [None] * self.count, own))

    @cached_property
    def _earlier(self) -> dict[int, tuple[Row, ...]]:
        """For the number of each follow-up, the rows that lead to it: those before it for the same armature."""
        earlier: dict[int, tuple[Row, ...]] = {}
        chains: dict[str, tuple[Row, ...]] = {}
        for row in self.rows:
            if is_follow_up(row.prompt) if row.follow_up is None else row.follow_up:
                earlier[row.number] = chains.get(row.armature, ())
            chains[row.armature] = (*earlier.get(row.number, ())[: limits.FOLLOW_UPS], row)
        return earlier

    def _checked(self, row: Row) -> Row:
        earlier = self._earlier.get(row.number, ())
        if row.error or not earlier:
            return row
        if bad := next((each for each in earlier if each.error), None):
            return replace(row, error=f"It follows up row {bad.number}, which cannot be used.")
        if sum(each.number in self._earlier for each in earlier) >= limits.FOLLOW_UPS:
            return replace(row, error=f"More than {limits.FOLLOW_UPS} follow-ups in a row are past the limit.")
        return row


class Progress:
    """A progress bar on stderr, with what went wrong in a row printed above it. A single pose needs no bar."""

    def __init__(self, batch: Batch, poses: int) -> None:
        self._numbered = len(batch.rows) > 1
        if not batch.share(batch.rows):
            print(f"The list has fewer rows than shards, and shard {batch.shard[0]} has none.", file=sys.stderr)
        self._bar: tqdm | None = _bar(poses) if poses > 1 else None

    def advance(self, poses: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(poses)

    def tell(self, row: Row, message: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(f"Row {row.number}: {message}" if self._numbered else message, file=sys.stderr)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _bar(total: int) -> "tqdm":
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread in Blender
    return tqdm(total=total, unit="pose", mininterval=_TERMINAL_REFRESH if sys.stderr.isatty() else _LOG_REFRESH)
