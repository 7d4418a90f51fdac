"""Operators that edit a rig's bone map, and save and load it as a preset."""

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.errors import PosewrightError
from ...core.rigs.roles import MAP_ROLES, BoneMap
from ..rig import study
from ..rig.character import Character
from ..rig.objects import armature_of, leader_of
from ..rig.record import Record, read_preset, write_preset


def mapped_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    armature = armature_of(context.active_object)
    return armature and leader_of(armature)


def title_of(role: str) -> str:
    return role.replace("_", " ").title()


class _RigOperator:
    bl_options = {"UNDO", "INTERNAL"}
    report: Callable[[set[str], str], None]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = armature_of(context.active_object)
        return armature is not None and armature.mode != "EDIT" and not armature.library

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.run(mapped_armature(context))
        except PosewrightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def run(self, armature: bpy.types.Object) -> None:
        raise NotImplementedError


class DetectRig(_RigOperator, bpy.types.Operator):
    """Find the bones and controls afresh. Entries that you have set stay"""

    bl_idname = "posewright.detect_rig"
    bl_label = "Detect"

    def run(self, armature: bpy.types.Object) -> None:
        _all_or_nothing(armature, Record.of(armature).edits)


class ResetRig(_RigOperator, bpy.types.Operator):
    """Forget the entries that you have set, and use the automatic map"""

    bl_idname = "posewright.reset_rig"
    bl_label = "Reset"

    def run(self, armature: bpy.types.Object) -> None:
        Record().store(armature)
        study.forget()
        _remember_if_usable(self, armature)


class MapBone(_RigOperator, bpy.types.Operator):
    """Choose the deforming bone at which this part starts"""

    bl_idname = "posewright.map_bone"
    bl_label = "Map Bone"

    role: EnumProperty(items=[(role, title_of(role), "") for role in MAP_ROLES], options={"HIDDEN"})
    bone: StringProperty(name="Bone", description="Leave empty if the rig has no such part")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        record = Record.of(mapped_armature(context))
        self.bone = (record.bones | record.edits).get(self.role, "")
        return context.window_manager.invoke_props_dialog(self, title=title_of(self.role))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "bone", mapped_armature(context).data, "bones", text="")  # type: ignore[union-attr]

    def run(self, armature: bpy.types.Object) -> None:
        if self.bone and self.bone not in armature.data.bones:
            raise PosewrightError(f"'{armature.name}' has no bone named '{self.bone}'.")
        record = _editable(armature)
        others = {role: name for role, name in record.edits.items() if not name or name != self.bone}
        record.edited(others | {self.role: self.bone}).store(armature)
        _remember_if_usable(self, armature)


class ExportRig(_RigOperator, bpy.types.Operator, ExportHelper):
    """Save the bone map as a preset for other characters with this kind of rig"""

    bl_idname = "posewright.export_rig"
    bl_label = "Export Map"
    bl_options = {"INTERNAL"}
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, armature: bpy.types.Object) -> None:
        write_preset(Path(bpy.path.abspath(self.filepath)), Character.of(armature).bone_map)


class ImportRig(_RigOperator, bpy.types.Operator, ImportHelper):
    """Use a saved bone map"""

    bl_idname = "posewright.import_rig"
    bl_label = "Import Map"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, armature: bpy.types.Object) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        bones = {name.rpartition(":")[2]: name for name in armature.data.bones.keys()}  # noqa: SIM118
        edits = read_preset(path)
        for role, name in edits.items():
            if name and name not in armature.data.bones:  # Mixamo's prefix differs from file to file.
                if (match := bones.get(name.rpartition(":")[2])) is None:
                    raise PosewrightError(f"{path.name} is for another rig: '{armature.name}' has no bone '{name}'.")
                edits[role] = match
        _all_or_nothing(armature, edits)


def _editable(armature: bpy.types.Object) -> Record:
    if (record := Record.of(armature)).newer:
        raise PosewrightError(f"'{armature.name}' was mapped by a newer Posewright: update, or press Reset.")
    return record


def _all_or_nothing(armature: bpy.types.Object, edits: BoneMap) -> None:
    study.forget()
    with _editable(armature).edited(edits).tried_on(armature):
        Character.of(armature).remember()


def _remember_if_usable(operator: _RigOperator, armature: bpy.types.Object) -> None:
    """A map is edited one entry at a time, so one that does not work yet is only a warning."""
    try:
        Character.of(armature).remember()
    except PosewrightError as error:
        operator.report({"WARNING"}, str(error))


CLASSES = (DetectRig, ResetRig, MapBone, ExportRig, ImportRig)
