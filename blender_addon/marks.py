"""Which keys are ours. The record is kept with the action, so it follows it into strips, copies and other files.

A key is ours for as long as it has the time, value and type that it was given. Once the animator changes one of
those, the key is theirs for good. Interpolation and handles may change freely.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..core.body.rotations import Array
from .compat import slot_of, slots_in
from .curves import SAME_TIME, Curves, Part, default_interpolation, is_locked

FORMAT = 1
_KEY = "posewright_keys"
_NO_SLOT = "0"
_REMADE = 0.25
"""A pose with more than this share of its channels changed is the animator's as a whole."""


@dataclass(eq=False)
class Mark:
    """The keys that were set at one time, which is the action's own."""

    time: float
    maker: str
    """The feature that set them, such as `sequence`."""
    run: int
    """The same for all that one operation set."""
    prompt: str = ""
    between: list[float] | None = None
    """The times of the two key poses that these keys lead from and to, if they are not a key pose themselves."""
    interpolation: str = field(default_factory=default_interpolation)
    """The animator's default at the time."""
    checks: dict[str, int] = field(default_factory=dict)
    """A checksum of the keys at each data path."""


class Marks:
    """The record of an object's active action. Changes are kept by `store`."""

    def __init__(self, curves: Curves) -> None:
        self._curves = curves
        self._record = _read(curves.owner)
        self.all: list[Mark] = []
        with suppress(ValueError, TypeError, KeyError, IndexError):  # if it is damaged, no key is ours
            if self._record["format"] == FORMAT:
                self.all = _decoded(self._record["slots"][self._stored_slot()])

    def add(self, marks: dict[Mark, Collection[str]]) -> None:
        """Claim the keys that are now at each mark's time, on its data paths."""
        keys = _Keys(self._curves)
        for mark, paths in marks.items():
            mark.checks = {path: keys.check(path, mark.time) for path in paths}
        self.all += marks

    def release(self, times: dict[float, Collection[str]]) -> None:
        """Leave the keys at these times and data paths to the animator."""
        released = {round(time / SAME_TIME): paths for time, paths in times.items()}
        for mark in self.all:
            for path in released.get(round(mark.time / SAME_TIME), ()):
                mark.checks.pop(path, None)

    def remove(self, marks: Iterable[Mark], paths: Collection[str] | None = None) -> list[Mark]:
        """Delete those of the marks' keys that are still ours, at `paths` or else everywhere.

        Returns the marks that lost keys. An interpolation that the animator gave to all the keys that a curve loses
        passes to its next ones.
        """
        keys = _Keys(self._curves)
        doomed: dict[Part, dict[int, Mark]] = defaultdict(dict)
        for mark in marks:
            for path in keys.unchanged(mark):
                if paths is None or path in paths:
                    del mark.checks[path]
                    for part, index in keys.at(path, mark.time).items():
                        doomed[part][index] = mark
        doomed = {part: found for part, found in doomed.items() if not is_locked(self._curves.of[part])}
        for part, found in doomed.items():
            points = self._curves.of[part].keyframe_points
            styles = {points[index].interpolation for index in found}
            if len(styles) == 1 and styles.isdisjoint(mark.interpolation for mark in found.values()):
                self._curves.interpolations[part] = styles.pop()
            self._curves.remove(part, found)
        return list({mark: None for found in doomed.values() for mark in found.values()})

    def has_keys(self, marks: Iterable[Mark]) -> list[Mark]:
        """Those at whose time some key is left, whoever's it is."""
        keys = _Keys(self._curves)
        return [mark for mark in marks if any(keys.at(path, mark.time) for path in mark.checks)]

    def store(self) -> None:
        animation = self._curves.owner.animation_data
        if not (animation and animation.action) or self._record["format"] > FORMAT:
            return
        slots = self._record["slots"]
        slots.pop(self._stored_slot(), None)
        if marks := [mark for mark in self.all if mark.checks]:
            slots[_slot_name(animation)] = _encoded(marks)
        if slots:
            animation.action[_KEY] = json.dumps(self._record, separators=(",", ":"))
        else:
            animation.action.pop(_KEY, None)

    def _stored_slot(self) -> str:
        """An action from before Blender 4.4 has gained one slot since its record was written."""
        animation = self._curves.owner.animation_data
        if not (animation and animation.action):
            return _NO_SLOT
        was_slotless = _NO_SLOT in self._record["slots"] and slot_of(animation) in slots_in(animation.action)[:1]
        return _NO_SLOT if was_slotless else _slot_name(animation)


class _Keys:
    """The keys as they are now, read a whole curve at a time."""

    def __init__(self, curves: Curves) -> None:
        self._curves = curves
        self._tables: dict[Part, Array] = {}
        self._parts: dict[str, list[Part]] = defaultdict(list)
        for part in sorted(curves.of):
            self._parts[part[0]].append(part)

    def at(self, path: str, time: float) -> dict[Part, int]:
        """The index of each curve's key."""
        found = {}
        for part in self._parts[path]:
            times = self._table(part)[0]
            index = int(times.searchsorted(np.float32(time - SAME_TIME)))
            if index < len(times) and times[index] < time + SAME_TIME:
                found[part] = index
        return found

    def check(self, path: str, time: float) -> int:
        return zlib.crc32(b"".join(self._table(part)[1:, i].tobytes() for part, i in self.at(path, time).items()))

    def unchanged(self, mark: Mark) -> list[str]:
        """The data paths at which the mark's keys are still ours."""
        present = [path for path in mark.checks if self.at(path, mark.time)]
        same = [path for path in present if self.check(path, mark.time) == mark.checks[path]]
        return same if len(same) >= (1 - _REMADE) * len(present) else []

    def _table(self, part: Part) -> Array:
        """Rows of times, values and keyframe types."""
        if part not in self._tables:
            points = self._curves.of[part].keyframe_points
            places = np.empty((len(points), 2), np.float32)
            kinds = np.empty(len(points), np.int32)
            points.foreach_get("co", places.ravel())
            points.foreach_get("type", kinds)
            self._tables[part] = np.array([*places.T, kinds], "<f4")
        return self._tables[part]


def _slot_name(animation: bpy.types.AnimData) -> str:
    """A slot's handle outlasts renaming."""
    slot = slot_of(animation)
    return str(slot.handle) if slot else _NO_SLOT


def _read(owner: bpy.types.ID) -> dict:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        record = json.loads(owner.animation_data.action[_KEY])
        if record["format"] > FORMAT:
            return {"format": record["format"], "slots": {}}
        return {"format": FORMAT, "slots": dict(record["slots"])}
    return {"format": FORMAT, "slots": {}}


def _encoded(marks: list[Mark]) -> dict:
    paths = sorted({path for mark in marks for path in mark.checks})
    entries = [vars(mark) | {"checks": [mark.checks.get(path) for path in paths]} for mark in marks]
    return {"paths": paths, "marks": entries}


def _decoded(slot: dict) -> list[Mark]:
    marks = []
    for entry in slot["marks"]:
        checks = {path: check for path, check in zip(slot["paths"], entry["checks"], strict=True) if check is not None}
        marks.append(Mark(**entry | {"checks": checks}))
    return marks
