"""Operators that put one pose on the character."""

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...core import limits
from ...core.engines.draw import Draw
from ...core.errors import PosewrightError
from ...core.formats import keypoint_file, pose_file
from ...core.request import ENGINES, Source, draws
from .. import history, preferences
from ..settings import FRESH, FollowUp, Prompted
from ..tasks import Steps
from .base import PosingOperator, active_identity, draw_acting, draw_limits, request


class OnePose(PosingOperator):
    def origin(self) -> Source:
        raise NotImplementedError

    def steps(self) -> Steps:
        source, identity = self.origin(), active_identity()
        preferences.worker().start()  # the first time, it starts up while the rig is being studied
        posing = yield from self.posing(identity)
        source = posing.conditioned(source) if isinstance(source, Draw) else source
        engine = getattr(self, "engine", ENGINES[0])
        if posing.options.follow_up:  # what it changes has to be known before it is fitted to the character
            (made,) = yield request([source], engine)
            source, posing = made.generated, (yield from self.posing(identity))
            posing.follow(source)
        (result,) = yield request([source], engine, posing.target)
        posing = yield from self.posing(identity)
        if posing.options.follow_up:
            posing.follow(result.generated)
        yield from self.write(posing, posing.change_to(result))

        history.remember(bpy.context.scene.posewright, result.generated, bpy.context.scene.frame_current)
        self.warn(*result.generated.warnings)


class Generate(Prompted, FollowUp, OnePose):
    """Pose the active character as the prompt says"""

    bl_idname = "posewright.generate"
    bl_label = "Generate Pose"

    candidates: IntProperty(
        name="Candidates",
        description="The pose is the best of this many. One gives the raw model",
        default=Draw.candidates,
        min=1,
        max=limits.CANDIDATES,
        options=FRESH,
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Generate another pose, with the next seed" if properties.is_property_set("seed") else cls.__doc__ or ""

    def origin(self) -> Source:
        return draws(self.prompt, self.seed, candidates=self.candidates)[0]

    def steps(self) -> Steps:
        yield from super().steps()
        if self.options.is_invoke or self.options.is_repeat:
            settings = bpy.context.scene.posewright
            settings.prompt, settings.seed = self.prompt, self.seed

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        for name in ("prompt", "seed", "engine", "follow_up"):
            layout.prop(self, name)


class FromFile(OnePose):
    filepath: StringProperty(name="File", subtype="FILE_PATH", options=FRESH)
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    index: IntProperty(name="Index", description="Which one in the file, counted from 0", options=FRESH, soft_min=0)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.take_settings(context)
        if self.filepath:
            return self.start(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def path(self) -> Path:
        if not self.filepath:
            raise PosewrightError("No file was chosen.")
        return Path(bpy.path.abspath(self.filepath))

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "index")


class Apply(FromFile):
    """Pose the active character from a pose file"""

    bl_idname = "posewright.apply"
    bl_label = "Apply Pose File"

    def origin(self) -> Source:
        return pose_file.read_one(self.path(), self.index)


class Lift(FromFile):
    """Pose the active character from the 2D keypoints that a pose detector or editor wrote"""

    bl_idname = "posewright.lift"
    bl_label = "Import Keypoints"

    filter_glob: StringProperty(default="*.json;*.txt", options={"HIDDEN"})

    def origin(self) -> Source:
        people = keypoint_file.read(path := self.path())
        if not 0 <= self.index < len(people):
            raise PosewrightError(f"{path.name} has no person {self.index}: it holds {len(people):,}, counted from 0.")
        return people[self.index]


class Recall(FollowUp, OnePose):
    """Put this pose on the active character"""

    bl_idname = "posewright.recall"
    bl_label = "Apply Pose"

    index: IntProperty(name="Index", min=0, options=FRESH)
    variation: BoolProperty(description="Take it from the variations and not the history", options={"HIDDEN", *FRESH})

    def origin(self) -> Source:
        return history.stored(bpy.context.scene.posewright, self.index, self.variation)

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "follow_up")


class Adjust(PosingOperator):
    """Change the character's present pose, without generating a new one"""

    bl_idname = "posewright.adjust"
    bl_label = "Adjust Pose"
    inherits: ClassVar = ("only_selected", "pins", "floor")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        if properties.mirror:
            return "Swap left and right in the present pose"
        if properties.exaggeration:
            return f"Make the present pose {'stronger' if properties.exaggeration > 0 else 'subtler'}"
        return "Give the present pose these hands and this gaze"

    def steps(self) -> Steps:
        posing = yield from self.posing(active_identity())
        yield from self.write(posing, posing.adjustment())

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("mirror", "exaggeration", "blend"):
            self.layout.prop(self, name)
        draw_limits(self.layout, self)
        draw_acting(self.layout, self, context)


CLASSES = (Generate, Apply, Lift, Recall, Adjust)
