"""What the panels have in common."""

import textwrap
from typing import Any

import bpy

from ...core.limits import SEED

_UNIT = 20
"""Pixels in one row of the UI, before its scale."""
_MARGINS = 2.6
_ICON = 1.6
"""Widths, in rows' heights."""
_LETTERS_A_ROW = 3.4
_SHORTEST_LINE = 12


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Posewright"


class SubPanel(Sidebar):
    bl_parent_id = "POSEWRIGHT_PT_main"
    bl_options = {"DEFAULT_CLOSED"}


def button_with_next_seed(layout: bpy.types.UILayout, operator: str, text: str, settings: Any) -> None:
    row = layout.row(align=True)
    row.operator(operator, text=text)
    row.operator(operator, text="", icon="FILE_REFRESH").seed = (settings.seed + 1) % (SEED + 1)


def panel_width() -> float:
    """The room inside a panel, in rows' heights."""
    return bpy.context.region.width / bpy.context.preferences.system.ui_scale / _UNIT - _MARGINS


def paragraph(layout: bpy.types.UILayout, text: str, icon: str, beside: int = 0) -> None:
    """`beside` is the number of icon buttons that share its rows."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    letters = max(_SHORTEST_LINE, int((panel_width() - _ICON - beside) * _LETTERS_A_ROW))
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
