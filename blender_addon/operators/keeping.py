"""Operators that keep the present pose: as keys, or in the pose library."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ...core.errors import PosewrightError
from .. import assets, keys
from ..compat import selected_bones
from ..frames import now
from ..posing import selected_channels
from ..rig import Character
from ..settings.properties import FRESH
from ..tasks import Steps
from .base import OnCharacter

_THIS_FILE = "Current File"


class KeyPose(OnCharacter):
    """Key the character's present pose at the current frame"""

    bl_idname = "posewright.key"
    bl_label = "Key Pose"
    bl_options = {"UNDO"}

    def steps(self) -> Steps:
        character = yield from Character.studied(bpy.context.active_object)
        self.warn(*keys.key(character.armature, character.channels(), now()))


def _libraries(_operator: object, context: bpy.types.Context, _text: str) -> list[str]:
    return [_THIS_FILE, *context.preferences.filepaths.asset_libraries.keys()]


class SaveAsset(OnCharacter):
    """Save the character's present pose, with a preview, to the pose library"""

    bl_idname = "posewright.save_asset"
    bl_label = "Save as Pose Asset"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", default="Pose", options=FRESH)
    library: StringProperty(name="Library", default=_THIS_FILE, search=_libraries, search_options=set())
    only_selected: BoolProperty(name="Only Selected", description="Save only the selected bones", options=FRESH)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        settings = context.scene.posewright
        self.name, self.only_selected = settings.latest.name or self.name, settings.only_selected
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def steps(self) -> Steps:
        from ..render import render

        library = bpy.context.preferences.filepaths.asset_libraries.get(self.library)
        if self.library != _THIS_FILE and not (library and library.path):
            raise PosewrightError(f"There is no asset library '{self.library}' with a folder in the preferences.")
        character = yield from Character.studied(bpy.context.active_object)
        armature = character.armature
        channels = selected_channels(character, selected_bones(armature) if self.only_selected else None)
        preview = render(armature, assets.PREVIEW_SIZE, space=character.space)
        action = assets.create(armature, channels, self.name or "Pose", self.name, preview)
        name = action.name
        place = assets.move_to_library(action, Path(bpy.path.abspath(library.path))) if library else "this file"
        self.report({"INFO"}, f"Saved the pose asset '{name}' in {place}.")


CLASSES = (KeyPose, SaveAsset)
