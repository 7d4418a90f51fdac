"""The sidebar: one simple panel, and the rest in closed sub-panels."""

import textwrap
from typing import Any

import bpy

from ..core.errors import PosewrightError
from ..core.limits import SEED
from . import keys, thumbnails
from .operators.base import PosingOperator, draw_acting, draw_fitting, draw_limits
from .operators.sequence import marker_prompts
from .rig import armature_of
from .rig.objects import leader_of
from .tasks import Task

_UNIT = 20
"""Pixels in one row of the UI, before its scale."""


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Posewright"


class POSEWRIGHT_PT_main(Sidebar, bpy.types.Panel):
    bl_label = "Posewright"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.posewright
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
            _with_next_seed(column, "posewright.generate", "Generate", settings)
        row = layout.row(align=True)
        row.prop(settings, "engine", text="")
        row.prop(settings, "seed")

        if limits := _limits(settings):
            _paragraph(layout, limits, "LOCKED")
        frame = context.scene.frame_current
        if settings.latest.entry and settings.latest_frame == frame:
            _draw_latest(layout, settings)
        if armature and PosingOperator.last_frame == frame and (action := keys.overwriter(leader_of(armature))):
            box = layout.box()
            _paragraph(box, f"Not keyed: '{action}' will overwrite this pose when the frame changes.", "ERROR")
            box.operator("posewright.key", icon="KEY_HLT")


def _limits(settings: Any) -> str:
    """The options in closed sub-panels that hold part of the pose back, lest they be forgotten."""
    on = {"Follow-up": settings.follow_up, "Only Selected": settings.only_selected, "Pins": settings.pins}
    return ", ".join(name for name, value in on.items() if value)


def _draw_latest(layout: bpy.types.UILayout, settings: Any) -> None:
    try:
        latest = settings.latest.load()
    except PosewrightError as error:
        _paragraph(layout, str(error), "ERROR")
        return
    if latest.understood:
        _paragraph(layout.box(), latest.understood, "INFO")
    for warning in latest.warnings:
        box = layout.box()
        box.alert = True
        _paragraph(box, warning, "ERROR")
    if latest.keypoints is not None:
        layout.prop(settings, "show_keypoints")
        if settings.show_keypoints:
            layout.template_icon(thumbnails.icon(settings.latest, keypoints=True), scale=7)


class SubPanel(Sidebar):
    bl_parent_id = "POSEWRIGHT_PT_main"
    bl_options = {"DEFAULT_CLOSED"}


class POSEWRIGHT_PT_variations(SubPanel, bpy.types.Panel):
    bl_label = "Variations"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.posewright
        split = self.layout.split(factor=0.72)
        _with_next_seed(split, "posewright.variations", "Variations", settings)
        split.prop(settings, "count", text="")
        columns = max(2, int(_width() / 5.5))
        grid = self.layout.grid_flow(row_major=True, columns=columns, even_columns=True)
        for index, record in enumerate(settings.variations):
            cell = grid.column(align=True)
            cell.template_icon(thumbnails.icon(record), scale=_width() / columns - 0.3)
            _draw_choice(cell, index, variation=True, chosen=record.same_as(settings.latest))


class POSEWRIGHT_PT_edit(SubPanel, bpy.types.Panel):
    bl_label = "Edit"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.posewright
        row = layout.row(align=True)
        row.operator("posewright.adjust", text="Mirror").mirror = True
        row.operator("posewright.adjust", text="Soften").exaggeration = -0.4
        row.operator("posewright.adjust", text="Push").exaggeration = 0.4
        layout.prop(settings, "follow_up")
        draw_limits(layout, settings)


class POSEWRIGHT_PT_acting(SubPanel, bpy.types.Panel):
    bl_label = "Hands and Head"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = _split(self.layout), context.scene.posewright
        draw_acting(layout, settings, context)
        row = layout.row()
        row.enabled = bool(settings.look_at) or {settings.left_hand, settings.right_hand} != {"auto"}
        button = row.operator("posewright.adjust", text="Apply to Present Pose")
        button.left_hand, button.right_hand, button.look_at = settings.left_hand, settings.right_hand, settings.look_at


class POSEWRIGHT_PT_fitting(SubPanel, bpy.types.Panel):
    bl_label = "Body and Floor"

    def draw(self, context: bpy.types.Context) -> None:
        draw_fitting(_split(self.layout), context.scene.posewright)


class POSEWRIGHT_UL_steps(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: Any,
        step: Any,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        split = layout.split(factor=0.28)
        split.prop(step, "frame", text="", emboss=False)
        split.prop(step, "prompt", text="", placeholder="Prompt")


class POSEWRIGHT_PT_sequence(SubPanel, bpy.types.Panel):
    bl_label = "Sequence"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.posewright
        layout.row().prop(settings, "source", expand=True)
        if settings.source == "LIST":
            row = layout.row()
            row.template_list("POSEWRIGHT_UL_steps", "", settings, "steps", settings, "step_index", rows=3, maxrows=10)
            buttons = row.column(align=True)
            buttons.operator("posewright.add_step", text="", icon="ADD")
            buttons.operator("posewright.remove_step", text="", icon="REMOVE")
        else:
            count = len(marker_prompts(context.scene))
            advice = "In the timeline, add markers (M) and name each with a prompt (F2)."
            _paragraph(layout, f"Markers with a prompt: {count}" if count else advice, "MARKER_HLT")
        layout.prop(settings, "inbetweens")
        layout.operator("posewright.sequence", icon="KEY_HLT")


class POSEWRIGHT_PT_history(SubPanel, bpy.types.Panel):
    bl_label = "History"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.posewright
        row = layout.row()
        row.template_list("UI_UL_list", "posewright_history", settings, "history", settings, "history_index", rows=3)
        row.operator("posewright.clear_history", text="", icon="TRASH")
        if 0 <= settings.history_index < len(settings.history):
            layout.template_icon(thumbnails.icon(settings.history[settings.history_index]), scale=6)
            _draw_choice(layout, settings.history_index, variation=False, chosen=False)


class POSEWRIGHT_PT_library(SubPanel, bpy.types.Panel):
    bl_label = "Save and Import"

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator("posewright.key", icon="KEY_HLT")
        column.operator("posewright.save_asset", text="Save as Pose Asset...", icon="ASSET_MANAGER")
        column = self.layout.column(align=True)
        column.operator("posewright.apply", text="Apply Pose File...", icon="FILE")
        column.operator("posewright.lift", text="Import Keypoints...", icon="IMPORT")


def _with_next_seed(layout: bpy.types.UILayout, operator: str, text: str, settings: Any) -> None:
    row = layout.row(align=True)
    row.operator(operator, text=text)
    row.operator(operator, text="", icon="FILE_REFRESH").seed = (settings.seed + 1) % (SEED + 1)


def _draw_choice(layout: bpy.types.UILayout, index: int, variation: bool, chosen: bool) -> None:
    row = layout.row(align=True)
    apply = row.operator("posewright.recall", text="Apply", depress=chosen)
    more = row.operator("posewright.more_like_this", text="", icon="DUPLICATE")
    for button in (apply, more):
        button.index, button.variation = index, variation


def _split(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def _width() -> float:
    """The room inside a panel, in rows' heights."""
    return bpy.context.region.width / bpy.context.preferences.system.ui_scale / _UNIT - 2.6


def _paragraph(layout: bpy.types.UILayout, text: str, icon: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(12, int((_width() - 1.6) * 3.4)))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


CLASSES = (
    POSEWRIGHT_UL_steps,
    POSEWRIGHT_PT_main,
    POSEWRIGHT_PT_variations,
    POSEWRIGHT_PT_edit,
    POSEWRIGHT_PT_acting,
    POSEWRIGHT_PT_fitting,
    POSEWRIGHT_PT_sequence,
    POSEWRIGHT_PT_history,
    POSEWRIGHT_PT_library,
)
