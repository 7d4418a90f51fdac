"""The one panel that is always open: the character, the prompt and what was understood."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...core.errors import PosewrightError
from ...core.generated import Use
from .. import keys, thumbnails
from ..operators.base import PosingOperator
from ..rig import armature_of
from ..rig.objects import leader_of
from ..tasks import Task
from .base import Sidebar, button_with_next_seed, paragraph

_BUTTONS = 2
"""Beside a reading."""


class POSEWRIGHT_PT_main(Sidebar, bpy.types.Panel):
    bl_label = "Posewright"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.posewright
        armature = armature_of(context.active_object)
        row = layout.row()
        if armature:
            row.label(text=armature.name, icon="OUTLINER_OB_ARMATURE", translate=False)
            row.operator("posewright.add_mannequin", text="", icon="ADD", emboss=False)
        else:
            row.label(text="Select a character, or:")
            layout.operator("posewright.add_mannequin", icon="OUTLINER_OB_ARMATURE")

        column = layout.column()
        column.scale_y = 1.3
        column.prop(settings, "prompt", text="", placeholder="kneeling, left hand on hip")
        if task := Task.running:
            column.progress(factor=task.progress, text="Working... (Esc cancels)")
        else:
            button_with_next_seed(column, "posewright.generate", "Generate", settings)
        row = layout.row(align=True)
        row.prop(settings, "engine", text="")
        row.prop(settings, "seed")

        if limits := _limits(settings):
            paragraph(layout, limits, "LOCKED")
        frame = context.scene.frame_current
        if settings.latest.entry and settings.latest_frame == frame:
            _draw_latest(layout, settings)
        if armature and PosingOperator.last_frame == frame and (action := keys.overwriter(leader_of(armature))):
            box = layout.box()
            paragraph(box, f"Not keyed: '{action}' will overwrite this pose when the frame changes.", "ERROR")
            box.operator("posewright.key", icon="KEY_HLT")


def _limits(settings: Any) -> str:
    """The options in closed sub-panels that hold part of the pose back, lest they be forgotten."""
    on = {"Follow-up": settings.follow_up, "Only Selected": settings.only_selected, "Pins": settings.pins}
    return ", ".join(name for name, value in on.items() if value)


def _draw_latest(layout: bpy.types.UILayout, settings: Any) -> None:
    try:
        latest = settings.latest.load()
    except PosewrightError as error:
        paragraph(layout, str(error), "ERROR")
        return
    if latest.uses:
        _draw_uses(layout.box(), latest.uses)
    elif latest.understood:
        paragraph(layout.box(), latest.understood, "INFO")
    for warning in latest.warnings:
        box = layout.box()
        box.alert = True
        paragraph(box, warning, "ERROR")
    if latest.keypoints is not None:
        layout.prop(settings, "show_keypoints")
        if settings.show_keypoints:
            layout.template_icon(thumbnails.icon(settings.latest, keypoints=True), scale=7)


def _draw_uses(box: bpy.types.UILayout, uses: Sequence[Use]) -> None:
    """Each reading under its words, and then all the words that were not used."""
    for index, use in enumerate(uses):
        if use.meaning:
            row = box.row(align=True)
            column = row.column(align=True)
            _quote(column, f'"{use.words}"', "BLANK1")
            paragraph(column, use.meaning, "FORWARD", beside=_BUTTONS)
            for terms, icon, drop in ((use.next, "FILE_REFRESH", False), (use.drop, "X", True)):
                if terms:
                    button = row.operator("posewright.mend", text="", icon=icon, emboss=False)
                    button.index, button.drop = index, drop
    if unused := [use.words for use in uses if not use.meaning]:
        _quote(box, f"Not used: {' ... '.join(unused)}", "INFO")


def _quote(layout: bpy.types.UILayout, text: str, icon: str) -> None:
    dimmed = layout.column()
    dimmed.active = False
    paragraph(dimmed, text, icon, beside=_BUTTONS)
