"""Poses kept in the .blend, each as an entry of a pose file."""

import json
from contextlib import suppress

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty

from ..core.errors import PosewrightError
from ..core.formats import pose_file
from ..core.generated import Generated

LENGTH = 200
"""The history forgets its oldest poses beyond this many."""


class Record(bpy.types.PropertyGroup):
    """Its name is the prompt."""

    format: IntProperty()
    entry: StringProperty()

    def store(self, generated: Generated) -> None:
        entry = pose_file.to_entry(generated)
        entry["joints"] = {"hips": entry["joints"]["hips"]}  # the rest follow from the rotations
        self.name, self.format, self.entry = generated.prompt, pose_file.FORMAT, json.dumps(entry)

    def same_as(self, other: "Record") -> bool:
        """Whether both hold one pose, but for rounding."""
        with suppress(PosewrightError):
            if self.name == other.name:
                return np.allclose(self.load().pose.joints(), other.load().pose.joints(), atol=1e-4)
        return False

    def load(self) -> Generated:
        if self.format != pose_file.FORMAT:
            raise PosewrightError(f"This pose has format {self.format}, and this version reads {pose_file.FORMAT}.")
        try:
            return pose_file.from_entry(json.loads(self.entry))
        except (ValueError, PosewrightError) as error:
            raise PosewrightError(f"This stored pose is damaged: {error}.") from error


def remember(settings: bpy.types.PropertyGroup, generated: Generated, frame: int) -> None:
    """Make a pose the latest, and put it at the top of the history unless it is there already."""
    settings.latest.store(generated)
    settings.latest_frame, history = frame, settings.history
    index = next((index for index, record in enumerate(history) if record.same_as(settings.latest)), None)
    if index is None:
        history.add().store(generated)
        history.move(len(history) - 1, 0)
        while len(history) > LENGTH:
            history.remove(LENGTH)
    settings.history_index = index or 0


def latest(settings: bpy.types.PropertyGroup) -> Generated | None:
    """The pose that a follow-up comes after, unless there is none that can be read."""
    with suppress(PosewrightError):
        return settings.latest.load()
    return None


def stored(settings: bpy.types.PropertyGroup, index: int, variation: bool) -> Generated:
    records, name = (settings.variations, "variations") if variation else (settings.history, "history")
    if index >= len(records):
        raise PosewrightError(f"There is no pose {index} in the {name}: it holds {len(records)}, counted from 0.")
    return records[index].load()
