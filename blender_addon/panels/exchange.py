"""The sub-panels that take poses out to libraries, and in from files and other characters."""

import bpy

from ..settings.layouts import draw_range, in_two_columns
from ..settings.properties import Range
from .base import SubPanel


class POSEWRIGHT_PT_library(SubPanel, bpy.types.Panel):
    bl_label = "Save and Import"

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator("posewright.key", icon="KEY_HLT")
        column.operator("posewright.save_asset", text="Save as Pose Asset...", icon="ASSET_MANAGER")
        column = self.layout.column(align=True)
        column.operator("posewright.apply", text="Apply Pose File...", icon="FILE")
        column.operator("posewright.lift", text="Import Keypoints...", icon="IMPORT")


class POSEWRIGHT_PT_copy(SubPanel, bpy.types.Panel):
    bl_label = "Copy Pose Between Characters"

    def draw(self, context: bpy.types.Context) -> None:
        layout = in_two_columns(self.layout)
        settings = context.scene.posewright_copy
        layout.prop(settings, "character")
        draw_range(layout, settings)
        text, icon = ("Copy and Key", "KEY_HLT") if settings.use_range else ("Copy Pose", "PASTEDOWN")
        button = layout.operator("posewright.copy_pose", text=text, icon=icon)
        button.character = settings.character.name if settings.character else ""
        for name in Range.__annotations__:
            setattr(button, name, getattr(settings, name))
