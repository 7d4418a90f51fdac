"""Add Mannequin."""

from dataclasses import fields
from typing import Any

import bpy
from bpy.props import FloatProperty

from ..mannequin import Proportions, add_mannequin


def _factor(name: str, description: str, most: float) -> Any:
    return FloatProperty(name=name, description=description, default=1, min=0.4, max=most, subtype="FACTOR")


class AddMannequin(bpy.types.Operator):
    """Add an artist's mannequin at the 3D cursor, ready to pose"""

    bl_idname = "posewright.add_mannequin"
    bl_label = "Add Mannequin"
    bl_options = {"REGISTER", "UNDO"}

    height: FloatProperty(name="Height", default=Proportions.height, min=0.05, soft_max=3, subtype="DISTANCE")
    head: _factor("Head", "The size of the head", 3)
    torso: _factor("Torso", "The length of the trunk", 1.6)
    arms: _factor("Arms", "The length of the arms", 1.6)
    legs: _factor("Legs", "The length of the legs", 1.6)
    shoulders: _factor("Shoulders", "The width of the shoulders", 1.6)
    hips: _factor("Hips", "The width of the hips", 1.6)
    build: _factor("Build", "How slight or heavy the body is", 1.8)

    def execute(self, context: bpy.types.Context) -> set[str]:
        armature = add_mannequin(
            Proportions(**{field.name: getattr(self, field.name) for field in fields(Proportions)})
        )
        armature.location = context.scene.cursor.location
        context.view_layer.update()
        return {"FINISHED"}


def draw_in_add_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(AddMannequin.bl_idname, text="Mannequin", icon="OUTLINER_OB_ARMATURE")


CLASSES = (AddMannequin,)
