"""The sub-panels that change a pose, or how it goes onto the character."""

import bpy

from ..settings.layouts import draw_acting, draw_fitting, draw_limits, in_two_columns
from .base import SubPanel


class POSEWRIGHT_PT_edit(SubPanel, bpy.types.Panel):
    bl_label = "Edit"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.posewright
        row = layout.row(align=True)
        row.operator("posewright.adjust", text="Mirror").mirror = True
        row.operator("posewright.adjust", text="Soften").exaggeration = -0.4
        row.operator("posewright.adjust", text="Push").exaggeration = 0.4
        layout.prop(settings, "follow_up")
        draw_limits(layout, settings)


class POSEWRIGHT_PT_acting(SubPanel, bpy.types.Panel):
    bl_label = "Hands and Head"

    def draw(self, context: bpy.types.Context) -> None:
        layout = in_two_columns(self.layout)
        settings = context.scene.posewright
        draw_acting(layout, settings, context)
        row = layout.row()
        row.enabled = bool(settings.look_at) or {settings.left_hand, settings.right_hand} != {"auto"}
        button = row.operator("posewright.adjust", text="Apply to Present Pose")
        for name in ("left_hand", "right_hand", "look_at"):
            setattr(button, name, getattr(settings, name))


class POSEWRIGHT_PT_fitting(SubPanel, bpy.types.Panel):
    bl_label = "Body and Floor"

    def draw(self, context: bpy.types.Context) -> None:
        draw_fitting(in_two_columns(self.layout), context.scene.posewright)
