"""What the operators that pose a character have in common."""

from collections.abc import Sequence

import bpy
from bpy.props import IntProperty

from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.request import ENGINES, Request, Source, Target
from .. import keys, preferences
from ..posing import Change, Posing
from ..rig import Character, armature_of
from ..settings import FRESH, Editing
from ..tasks import Steps, Task, TaskOperator


def request(sources: Sequence[Source], engine: str = ENGINES[0], target: Target | None = None) -> Request:
    chosen = preferences.chosen()
    return Request(sources, engine, target, chosen.model, chosen.device)


def active_identity() -> int:
    """Names the active character in a way that is safe to keep while the scene changes."""
    active = bpy.context.active_object
    return (armature_of(active) or active).session_uid


class OnCharacter(TaskOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = armature_of(context.active_object)
        if armature is None:
            cls.poll_message_set("Select a character: its armature, or a mesh that the armature moves.")
        elif armature.mode == "EDIT":
            cls.poll_message_set("Leave Edit Mode to pose the character.")
        return armature is not None and armature.mode != "EDIT"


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
        if obj.mode == "EDIT":
            raise PosewrightError("The character went into Edit Mode before its pose was ready.")
        character = yield from Character.studied(obj)
        PosingOperator.last_frame = bpy.context.scene.frame_current
        if bpy.context.scene.tool_settings.use_keyframe_insert_auto:
            keys.check_keyable(character.armature)
        return Posing(character, self.chosen_options(character.armature))

    def write(self, posing: Posing, change: Change) -> Steps:
        yield 1.0
        scene, screen = bpy.context.scene, bpy.context.screen
        scrubbed = scene.frame_current != self.frame and not (screen and screen.is_animation_playing)
        if scrubbed and scene.tool_settings.use_keyframe_insert_auto:
            raise PosewrightError(f"The pose was for frame {self.frame}, and the frame changed before it was ready.")
        channels = posing.write(change)
        self.warn(*posing.warnings(change), *keys.auto_key(posing.character.armature, channels))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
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


def draw_limits(layout: bpy.types.UILayout, owner: Editing) -> None:
    layout.prop(owner, "only_selected")
    split = layout.split(factor=0.4 if layout.use_property_split else 0.15)
    label, column = split.row(), split.column(align=True)
    label.alignment, column.use_property_split = "RIGHT", False
    label.label(text="Pin")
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
