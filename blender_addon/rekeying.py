"""Which of our earlier keys new ones make stale."""

from collections import defaultdict
from collections.abc import Sequence

from .curves import SAME_TIME
from .marks import Mark


def superseded(earlier: Sequence[Mark], new: Sequence[Mark]) -> list[Mark]:
    """What the same maker set among the new keys, and the whole of any run that they are another take of."""
    start, end = _span(new)
    runs: dict[int, list[Mark]] = defaultdict(list)
    for mark in earlier:
        if mark.maker == new[0].maker:
            runs[mark.run].append(mark)
    stale = []
    for run in runs.values():
        is_retaken = _is_another_take(run, new)
        stale += [mark for mark in run if is_retaken or start - SAME_TIME < mark.time < end + SAME_TIME]
    return stale


def leading_to(marks: Sequence[Mark], time: float) -> list[Mark]:
    """The in-betweens that no longer fit if the pose at this time changes."""
    return [mark for mark in marks if mark.between and mark.between[0] - SAME_TIME < time < mark.between[1] + SAME_TIME]


def _is_another_take(run: Sequence[Mark], new: Sequence[Mark]) -> bool:
    """It has most of the run's prompts, starts with it, or covers most of its time. Otherwise it is a further part."""
    prompts = {mark.prompt for mark in run if mark.prompt}
    if not prompts:
        return False
    start, end = _span(run)
    new_start, new_end = _span(new)
    return (
        len(prompts.intersection(mark.prompt for mark in new)) > len(prompts) / 2
        or abs(new_start - start) < SAME_TIME
        or min(end, new_end) - max(start, new_start) > (end - start) / 2
    )


def _span(marks: Sequence[Mark]) -> tuple[float, float]:
    times = [mark.time for mark in marks]
    return min(times), max(times)
