"""What the operators that pose a character have in common."""

import bpy
from bpy.props import IntProperty

from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.request import Result
from .. import keys, preferences
from ..posing import Posing
from ..rig import Character, armature_of
from ..settings.layouts import draw_acting, draw_fitting, draw_limits, in_two_columns
from ..settings.properties import FRESH, Editing
from ..tasks import Steps, Task, TaskOperator


def active_identity() -> int:
    """Names the active character in a way that is safe to keep while the scene changes."""
    active = bpy.context.active_object
    return (armature_of(active) or active).session_uid


def _is_being_edited(obj: bpy.types.Object) -> bool:
    """Without a window nobody is at work in Edit Mode: the file was only saved in it."""
    return obj.mode == "EDIT" and not bpy.app.background


class OnCharacter(TaskOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = armature_of(context.active_object)
        if armature is None:
            cls.poll_message_set("Select a character: its armature, or a mesh that the armature moves.")
        elif _is_being_edited(armature):
            cls.poll_message_set("Leave Edit Mode to pose the character.")
        return armature is not None and not _is_being_edited(armature)


class PosingOperator(Editing, OnCharacter):
    last_frame = 0
    """Only at this frame can a pose of ours be waiting for a key."""

    frame: IntProperty(options={"HIDDEN", *FRESH})
    """Of the click."""

    def begin(self) -> Task:
        scene = bpy.context.scene
        if not self.options.is_repeat:
            self.frame = scene.frame_current
        elif scene.frame_current != self.frame:  # Playback makes no undo step, so the undo before a repeat left it.
            scene.frame_set(self.frame)
        return super().begin()

    def posing(self, identity: int) -> Gradual[Posing]:
        """The character with this `session_uid`, as it is now."""
        obj = next((obj for obj in bpy.context.view_layer.objects if obj.session_uid == identity), None)
        if obj is None:
            raise PosewrightError("The character was removed before its pose was ready.")
        if _is_being_edited(obj):
            raise PosewrightError("The character went into Edit Mode before its pose was ready.")
        preferences.worker().start()  # the first time, it starts up while the rig is being studied
        character = yield from Character.studied(obj)
        PosingOperator.last_frame = bpy.context.scene.frame_current
        if bpy.context.scene.tool_settings.use_keyframe_insert_auto:
            keys.check_keyable(character.armature)
        return Posing(character, self.choices(character.armature))

    def write(self, identity: int, result: Result, mirroring: bool = False) -> Steps:
        posing = yield from self.posing(identity)
        yield 1.0
        scene = bpy.context.scene
        screen = bpy.context.screen
        scrubbed = scene.frame_current != self.frame and not (screen and screen.is_animation_playing)
        if scrubbed and scene.tool_settings.use_keyframe_insert_auto:
            raise PosewrightError(f"The pose was for frame {self.frame}, and the frame changed before it was ready.")
        channels = posing.write(result, mirroring)
        self.warn(*posing.warnings(result), *keys.auto_key(posing.character.armature, channels))

    def draw(self, context: bpy.types.Context) -> None:
        layout = in_two_columns(self.layout)
        self.draw_source(layout)
        layout.prop(self, "mirror")
        layout.prop(self, "exaggeration")
        layout.prop(self, "blend")
        draw_limits(layout, self)
        header, body = layout.panel("posewright_acting", default_closed=True)
        header.label(text="Hands and Head")
        if body:
            draw_acting(body, self, context)
        header, body = layout.panel("posewright_fitting", default_closed=True)
        header.label(text="Body and Floor")
        if body:
            draw_fitting(body, self)

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        """The properties that say which pose it is."""
