"""Copy Pose Between Characters: the transfer of a generated pose, from another armature instead."""

from dataclasses import replace

import bpy
from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty

from ..core import limits
from ..core.body.pose import Pose
from ..core.edits import Stance
from ..core.errors import PosewrightError
from ..core.gradual import Gradual
from ..core.request import Copy, Result
from ..core.transfer.steadying import steadied
from . import keys
from .frames import keeping_unkeyed
from .operators.base import active_identity, request
from .operators.sequence import Keying
from .panels import SubPanel
from .posing import Posing
from .rig import Character, armature_of
from .rig.objects import leader_of
from .settings import FRESH
from .tasks import Steps

_CHUNK = 16
"""Frames in one request."""
_FRAMES = {"min": -limits.FRAME, "max": limits.FRAME, "options": FRESH}


class Range:
    use_range: BoolProperty(
        name="Frame Range", description="Copy and key a range of frames instead of the present pose", options=FRESH
    )
    frame_start: IntProperty(name="Start", default=1, **_FRAMES)
    frame_end: IntProperty(name="End", default=24, **_FRAMES)
    frame_step: IntProperty(name="Step", description="Frames from key to key", default=1, min=1, options=FRESH)


class CopyPose(Range, Keying):
    """Give the active character the pose of another, adapted to its own proportions"""

    bl_idname = "posewright.copy_pose"
    bl_label = "Copy Pose Between Characters"

    character: StringProperty(
        name="From", description="The character to copy from; by default the other selected one", options=FRESH
    )

    def steps(self) -> Steps:
        self._place: Stance | None = None
        identity = active_identity()
        posing = yield from self.posing(identity)
        source = yield from self._source(posing.character)
        if self.use_range:
            yield from self._copy_range(source, posing, identity)
            return
        (result,) = yield request(_from_floor([_read(source, posing)[0]], self.floor), target=posing.target)
        posing = yield from self.posing(identity)
        yield from self.write(posing, posing.change_to(result))

    def _copy_range(self, source: Character, posing: Posing, identity: int) -> Steps:
        frames = range(self.frame_start, self.frame_end + 1, self.frame_step)
        if not frames:
            raise PosewrightError(f"The range starts at frame {self.frame_start}, after its end at {self.frame_end}.")
        limits.within("number of frames", len(frames), 1, limits.POSES)
        keys.check_keyable(posing.character.armature)
        copies, origin, scene = [], None, bpy.context.scene
        with keeping_unkeyed():
            for frame in frames:
                scene.frame_set(frame)
                copy, origin = _read(source, posing, origin)
                copies.append(copy)
                if len(copies) == 1 and not posing.builds_on_current:
                    self._place = (yield from self.posing(identity)).stance
                yield len(copies) / len(frames)

        copies = _from_floor(copies, self.floor)
        target = replace(posing.target, current=None, pins=())  # what stays differs by frame: `Posing` holds it
        results: list[Result] = []
        for start in range(0, len(copies), _CHUNK):
            results += yield request(copies[start : start + _CHUNK], target=target)
        if target.adapt:
            adapted, originals = (Pose.stack([each.pose for each in kind]) for kind in (results, copies))
            poses = steadied(adapted, originals, copies[0].body, target.body)
            results = [replace(result, pose=poses[index]) for index, result in enumerate(results)]
        yield from self.key_poses(identity, dict(zip(frames, results, strict=True)))

    def posing(self, identity: int) -> Gradual[Posing]:
        """Over a range, travel counts from where the character is at the first frame, whatever its old keys do."""
        posing = yield from super().posing(identity)
        if self._place is not None:
            posing.stance, posing.current = self._place, self._place.removed(posing.stance.placed(posing.current))
        return posing

    def _source(self, target: Character) -> Gradual[Character]:
        if self.character:
            chosen = bpy.context.view_layer.objects.get(self.character)
            if armature_of(chosen) is None:
                raise PosewrightError(f"There is no character '{self.character}' in this scene to copy from.")
        else:
            others = {leader_of(rig) for rig in map(armature_of, bpy.context.selected_objects) if rig} - {
                target.armature
            }
            if len(others) != 1:
                raise PosewrightError("Choose the character to copy from, or select it and then the one to pose.")
            chosen = others.pop()
        source = yield from Character.studied(chosen)
        if source.armature == target.armature:
            raise PosewrightError(f"'{source.armature.name}' is the active character: choose another to copy from.")
        self.character = source.armature.name
        return source

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        layout.prop_search(self, "character", bpy.context.scene, "objects")
        _draw_range(layout, self)


def _read(source: Character, posing: Posing, origin: Stance | None = None) -> tuple[Copy, Stance]:
    """The source's pose as seen from `origin`, which by default is where it has been placed; and that origin."""
    source = Character.of(source.armature)
    pose, (left, right) = source.read_pose(), source.read_hands()
    if posing.builds_on_current:
        origin = Stance.of(pose)
    origin = origin or Stance.of(pose).deliberate(source.body)
    return Copy(origin.removed(pose), source.body, (left or "relaxed", right or "relaxed")), origin


def _from_floor(copies: list[Copy], floor: float) -> list[Copy]:
    """A source that is on the chosen floor too is not in the air."""
    lowest = min(copy.pose.clearance(copy.body) for copy in copies)
    return (
        [replace(copy, pose=copy.pose.raised(-floor)) for copy in copies]
        if abs(lowest - floor) < abs(lowest)
        else copies
    )


def _draw_range(layout: bpy.types.UILayout, owner: Range) -> None:
    layout.prop(owner, "use_range")
    if owner.use_range:
        column = layout.column(align=True)
        for name in ("frame_start", "frame_end", "frame_step"):
            column.prop(owner, name)


class CopySettings(Range, bpy.types.PropertyGroup):
    """`scene.posewright_copy`"""

    character: PointerProperty(
        name="From",
        description="The character to copy from; by default the other selected one",
        type=bpy.types.Object,
        poll=lambda _settings, obj: obj.type == "ARMATURE",
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.posewright_copy = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.posewright_copy


class POSEWRIGHT_PT_copy(SubPanel, bpy.types.Panel):
    bl_label = "Copy Pose Between Characters"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.posewright_copy
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "character")
        _draw_range(layout, settings)
        text, icon = ("Copy and Key", "KEY_HLT") if settings.use_range else ("Copy Pose", "PASTEDOWN")
        button = layout.operator(CopyPose.bl_idname, text=text, icon=icon)
        button.character = settings.character.name if settings.character else ""
        for name in Range.__annotations__:
            setattr(button, name, getattr(settings, name))


CLASSES = (CopySettings, CopyPose, POSEWRIGHT_PT_copy)
