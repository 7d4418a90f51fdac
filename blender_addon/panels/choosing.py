"""The sub-panels that offer poses to choose from."""

import bpy

from .. import thumbnails
from .base import SubPanel, button_with_next_seed, panel_width


class POSEWRIGHT_PT_variations(SubPanel, bpy.types.Panel):
    bl_label = "Variations"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.posewright
        split = self.layout.split(factor=0.72)
        button_with_next_seed(split, "posewright.variations", "Variations", settings)
        split.prop(settings, "count", text="")
        columns = max(2, int(panel_width() / 5.5))
        grid = self.layout.grid_flow(row_major=True, columns=columns, even_columns=True)
        for index, record in enumerate(settings.variations):
            cell = grid.column(align=True)
            cell.template_icon(thumbnails.icon(record), scale=panel_width() / columns - 0.3)
            _draw_choice(cell, index, variation=True, chosen=record.same_as(settings.latest))


class POSEWRIGHT_PT_history(SubPanel, bpy.types.Panel):
    bl_label = "History"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.posewright
        row = layout.row()
        row.template_list("UI_UL_list", "posewright_history", settings, "history", settings, "history_index", rows=3)
        row.operator("posewright.clear_history", text="", icon="TRASH")
        if 0 <= settings.history_index < len(settings.history):
            layout.template_icon(thumbnails.icon(settings.history[settings.history_index]), scale=6)
            _draw_choice(layout, settings.history_index, variation=False, chosen=False)


def _draw_choice(layout: bpy.types.UILayout, index: int, variation: bool, chosen: bool) -> None:
    row = layout.row(align=True)
    apply = row.operator("posewright.recall", text="Apply", depress=chosen)
    more = row.operator("posewright.more_like_this", text="", icon="DUPLICATE")
    for button in (apply, more):
        button.index = index
        button.variation = variation
