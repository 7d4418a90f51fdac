"""Which armature and frames each row gets. The whole list is planned before it is sharded, so shards agree."""

from collections import defaultdict
from dataclasses import replace

from ...core import limits
from ...core.formats.prompt_list import Row


def with_frames(rows: list[Row], count: int, first: int, step: int) -> list[Row]:
    """Every row with its first frame; its `count` poses lie `step` frames apart.

    A row without a frame follows the row before it for the same armature, around the frames that other rows name.
    A bad row keeps its place, so that mending it moves nothing else.
    """
    owners: dict[str, dict[int, int]] = defaultdict(dict)

    def frames(start: int) -> range:
        return range(start, start + count * step, step)

    def owner(row: Row, start: int) -> int | None:
        return next((owners[row.armature][frame] for frame in frames(start) if frame in owners[row.armature]), None)

    def claimed(row: Row, start: int) -> Row:
        if other := owner(row, start):
            return replace(row, error=row.error or f"Frame {start} overlaps with row {other} on the same armature.")
        if frames(start)[-1] > limits.FRAME:
            return replace(row, error=row.error or f"The pose would lie past Blender's last frame, {limits.FRAME:,}.")
        owners[row.armature] |= dict.fromkeys(frames(start), row.number)
        return replace(row, frame=start)

    planned = [row if row.frame is None else claimed(row, row.frame) for row in rows]
    following: dict[str, int] = {}
    for index, row in enumerate(planned):
        start = following.get(row.armature, first) if row.frame is None else row.frame
        if row.frame is None:
            while owner(row, start):
                start += step
            planned[index] = claimed(row, start)
        following[row.armature] = start + count * step
    return planned
