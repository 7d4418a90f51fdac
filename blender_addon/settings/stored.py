"""The panels' state, which is saved with the scene."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty

from ...core import limits
from ...core.errors import PosewrightError
from .. import preferences
from ..history import Record
from .properties import Count, Fitting, FollowUp, Range, Sampling, Sequencing, prompt_property


def _wake_worker(_settings: Any, _context: bpy.types.Context) -> None:
    """Start the process once a prompt is typed. If it cannot start, Generate will say why."""
    with suppress(PosewrightError):
        preferences.worker().start()


class Step(bpy.types.PropertyGroup):
    """One key pose of a sequence."""

    prompt: prompt_property()
    frame: IntProperty(name="Frame", min=-limits.FRAME, max=limits.FRAME, options=set())


class Settings(Sampling, Fitting, FollowUp, Count, Sequencing, bpy.types.PropertyGroup):
    """`scene.posewright`. An operator that is started from the UI takes its unset properties from here."""

    prompt: prompt_property(update=_wake_worker)
    latest: PointerProperty(type=Record)
    latest_frame: IntProperty()
    show_keypoints: BoolProperty(name="2D Keypoints", description="Show what this pose was lifted from", options=set())
    variations: CollectionProperty(type=Record)
    history: CollectionProperty(type=Record)
    history_index: IntProperty(name="Pose", options=set())
    steps: CollectionProperty(type=Step)
    step_index: IntProperty(name="Key Pose", options=set())


class CopySettings(Range, bpy.types.PropertyGroup):
    """`scene.posewright_copy`"""

    character: PointerProperty(
        name="From",
        description="The character to copy from; by default the other selected one",
        type=bpy.types.Object,
        poll=lambda _settings, obj: obj.type == "ARMATURE",
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.posewright_copy = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.posewright_copy


CLASSES = (Record, Step, Settings, CopySettings)
