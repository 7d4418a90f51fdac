"""Operators that put one pose on the character."""

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...core import jobs, limits
from ...core.errors import PosewrightError
from ...core.formats import keypoint_file, pose_file
from ...core.generated import Use
from ...core.perception.direction.prompts import is_follow_up
from ...core.request import ENGINES, FINGERS_SWITCH
from .. import history
from ..settings.layouts import draw_acting, draw_limits, in_two_columns
from ..settings.properties import FRESH, FollowUp, Prompted
from ..tasks import Steps
from .base import PosingOperator, active_identity


class OnePose(PosingOperator):
    def job(self) -> jobs.Job:
        raise NotImplementedError

    def steps(self) -> Steps:
        job = self.job()
        identity = active_identity()
        posing = yield from self.posing(identity)
        (result,) = yield posing.request([job], getattr(self, "engine", ENGINES[0]))
        yield from self.write(identity, result)
        history.remember(bpy.context.scene.posewright, result.generated, bpy.context.scene.frame_current)
        self.warn(*result.generated.warnings)


class Generate(Prompted, FollowUp, OnePose):
    """Pose the active character as the prompt says"""

    bl_idname = "posewright.generate"
    bl_label = "Generate Pose"

    candidates: IntProperty(
        name="Candidates",
        description="The pose is the best of this many. One gives the raw model",
        default=jobs.Generate.candidates,
        min=1,
        max=limits.CANDIDATES,
        options=FRESH,
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Generate another pose, with the next seed" if properties.is_property_set("seed") else cls.__doc__ or ""

    def job(self) -> jobs.Job:
        draw = jobs.Generate(self.prompt, self.seed, candidates=self.candidates)
        if self.follow_up or is_follow_up(draw.prompt):
            return jobs.FollowUp(draw, history.latest(bpy.context.scene.posewright))
        return draw

    def steps(self) -> Steps:
        yield from super().steps()
        if self.options.is_invoke or self.options.is_repeat:
            settings = bpy.context.scene.posewright
            settings.prompt = self.prompt
            settings.seed = self.seed

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        for name in ("prompt", "seed", "engine", "follow_up"):
            layout.prop(self, name)


class Mend(OnePose):
    """Make the latest pose again, with one reading of its prompt changed"""

    bl_idname = "posewright.mend"
    bl_label = "Mend Reading"

    index: IntProperty(name="Index", description="Which of the pose's uses of words", min=0, options={"HIDDEN", *FRESH})
    drop: BoolProperty(name="Drop", description="Leave the reading out, and take no other", options=FRESH)

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Leave this reading out" if properties.drop else "Take the next likeliest reading of these words"

    def job(self) -> jobs.Job:
        latest = bpy.context.scene.posewright.latest
        made = latest.load() if latest.entry else None
        use = made.uses[self.index] if made and self.index < len(made.uses) else Use("")
        terms = use.drop if self.drop else use.next
        if not (made and terms):
            raise PosewrightError(f"The latest pose has no reading {self.index} that can be changed in this way.")
        return jobs.Generate(f"{made.prompt} {terms}", made.seed, made.sample)

    def steps(self) -> Steps:
        yield from super().steps()
        settings = bpy.context.scene.posewright
        settings.prompt = settings.latest.name

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "drop")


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

    def job(self) -> jobs.Job:
        return jobs.Apply(pose_file.read_one(self.path(), self.index))


class Lift(FromFile):
    """Pose the active character from the 2D keypoints that a pose detector or editor wrote"""

    bl_idname = "posewright.lift"
    bl_label = "Import Keypoints"

    filter_glob: StringProperty(default="*.json;*.txt", options={"HIDDEN"})

    def job(self) -> jobs.Job:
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

    def job(self) -> jobs.Job:
        stored = jobs.Apply(history.stored(bpy.context.scene.posewright, self.index, self.variation))
        return jobs.FollowUp(stored) if self.follow_up else stored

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
        identity = active_identity()
        posing = yield from self.posing(identity)
        (result,) = yield posing.request([jobs.Edit()])
        yield from self.write(identity, result, mirroring=self.mirror and self.blend >= FINGERS_SWITCH)

    def draw(self, context: bpy.types.Context) -> None:
        in_two_columns(self.layout)
        for name in ("mirror", "exaggeration", "blend"):
            self.layout.prop(self, name)
        draw_limits(self.layout, self)
        draw_acting(self.layout, self, context)


CLASSES = (Generate, Mend, Apply, Lift, Recall, Adjust)
