"""The Rig sub-panel: the bone map as found, an editor for it, and presets."""

import bpy

from ...core.body.skeleton import ARM, LEG, SIDES, TORSO
from ...core.rigs.names import FINGERS
from ...core.rigs.roles import MAP_ROLES, REQUIRED
from ..operators.rig import DetectRig, ExportRig, ImportRig, MapBone, ResetRig, mapped_armature, title_of
from ..rig import armature_of
from ..rig.record import Record
from .base import SubPanel

_SECTIONS = {"Torso": TORSO, "Arms": ARM, "Legs": LEG, "Fingers": FINGERS}


class POSEWRIGHT_PT_rig(SubPanel, bpy.types.Panel):
    bl_label = "Rig"
    bl_order = 80

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return armature_of(context.active_object) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        armature = mapped_armature(context)
        record = Record.of(armature)
        column = layout.column(align=True)
        for line, icon in status(armature):
            column.label(text=line, icon=icon)
        row = layout.row(align=True)
        row.operator(DetectRig.bl_idname, icon="FILE_REFRESH")
        row.operator(ImportRig.bl_idname, text="", icon="IMPORT")
        row.operator(ExportRig.bl_idname, text="", icon="EXPORT")
        if record.edits or record.newer:
            row.operator(ResetRig.bl_idname, text="", icon="LOOP_BACK")
        for section, parts in _SECTIONS.items():
            header, body = layout.panel(f"posewright_rig_{section}", default_closed=section != "Torso")
            header.label(text=section)
            if body:
                roles = parts if parts is TORSO else [f"{part}.{side}" for side in SIDES for part in parts]
                column = body.column(align=True)
                for role in roles:
                    _draw_entry(column, record, role)


def status(armature: bpy.types.Object) -> list[tuple[str, str]]:
    """Short lines with their icons."""
    record = Record.of(armature)
    if record.newer:
        return [("Mapped by a newer version", "ERROR")]
    if not record.handling:
        return [("The map is incomplete" if record.edits else "Found at the first pose", "INFO")]
    if not record.describes(armature):
        return [("The rig has been edited", "ERROR"), ("The next pose maps it again", "BLANK1")]
    kinds = [control.kind for control in record.handling.controls.values()]
    how = f"Control rig, {kinds.count('effector')} IK limbs" if record.handling.probed else "Bones are posed directly"
    parts = {role.split(".")[0] for role in MAP_ROLES if role not in record.bones}
    missing = [title_of(part) for part in (*TORSO, *ARM, *LEG) if part in parts] + ["Fingers"] * parts.issuperset(
        FINGERS
    )
    lines = [", ".join(missing[start : start + 2]) for start in range(0, len(missing), 2)]
    return [(how, "CHECKMARK"), *((line, "BLANK1") if n else (f"No {line}", "INFO") for n, line in enumerate(lines))]


def _draw_entry(layout: bpy.types.UILayout, record: Record, role: str) -> None:
    name = (record.bones | record.edits).get(role, "")
    split = layout.split(factor=0.42, align=True)
    split.label(text=title_of(role))
    split.alert = not name and role in REQUIRED and bool(record.edits)
    icon = "GREASEPENCIL" if role in record.edits else "NONE"
    split.operator(MapBone.bl_idname, text=name or "None", icon=icon, translate=False).role = role
