"""The Sequence sub-panel."""

from typing import Any

import bpy

from ..operators.sequence import marker_prompts
from .base import SubPanel, paragraph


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
        layout = self.layout
        settings = context.scene.posewright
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
            paragraph(layout, f"Markers with a prompt: {count}" if count else advice, "MARKER_HLT")
        layout.prop(settings, "inbetweens")
        layout.operator("posewright.sequence", icon="KEY_HLT")
