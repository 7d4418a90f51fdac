"""Groups of properties, drawn alike in the sidebar and in Adjust Last Operation."""

import bpy

from .properties import Editing, Range


def in_two_columns(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """With labels on the left, and without the dots for keying."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def draw_limits(layout: bpy.types.UILayout, owner: Editing) -> None:
    layout.prop(owner, "only_selected")
    split = layout.split(factor=0.4 if layout.use_property_split else 0.15)
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text="Pin")
    column = split.column(align=True)
    column.use_property_split = False
    for roles in (("hand.L", "hand.R"), ("hips",), ("foot.L", "foot.R")):
        row = column.row(align=True)
        for role in roles:
            row.prop_enum(owner, "pins", role)


def draw_acting(layout: bpy.types.UILayout, owner: Editing, context: bpy.types.Context) -> None:
    layout.prop(owner, "left_hand")
    layout.prop(owner, "right_hand")
    layout.prop_search(owner, "look_at", context.scene, "objects")


def draw_fitting(layout: bpy.types.UILayout, owner: Editing) -> None:
    layout.prop(owner, "adapt")
    layout.prop(owner, "floor")
    row = layout.row(heading="Seat Height", align=True)
    row.enabled = owner.adapt
    row.prop(owner, "use_seat", text="")
    value = row.row()
    value.active = owner.use_seat
    value.prop(owner, "seat", text="")


def draw_range(layout: bpy.types.UILayout, owner: Range) -> None:
    layout.prop(owner, "use_range")
    if owner.use_range:
        column = layout.column(align=True)
        for name in ("frame_start", "frame_end", "frame_step"):
            column.prop(owner, name)
