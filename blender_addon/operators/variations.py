"""Operators that offer several poses to choose from."""

from collections.abc import Iterable

import bpy
from bpy.props import BoolProperty, IntProperty

from ...core import jobs
from ...core.perception.direction.prompts import is_follow_up
from ...core.request import Request, Result
from .. import history, preferences
from ..settings.properties import FRESH, Count, FollowUp, Prompted
from ..tasks import Steps, TaskOperator
from .base import PosingOperator, active_identity


def _show(results: Iterable[Result]) -> None:
    variations = bpy.context.scene.posewright.variations
    variations.clear()
    for result in results:
        variations.add().store(result.generated)


class Variations(Prompted, FollowUp, Count, PosingOperator):
    """Make several different poses for the prompt, to choose from"""

    bl_idname = "posewright.variations"
    bl_label = "Variations"
    bl_options = {"UNDO"}

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Make another set, with the next seed" if properties.is_property_set("seed") else cls.__doc__ or ""

    def steps(self) -> Steps:
        draw = jobs.Generate(self.prompt, self.seed)
        follow_up = self.follow_up or is_follow_up(draw.prompt)
        job = jobs.Variations(draw, self.count, follow_up, history.latest(bpy.context.scene.posewright))
        posing = yield from self.posing(active_identity())
        _show((yield posing.request([job], self.engine)))
        if self.options.is_invoke:
            bpy.context.scene.posewright.seed = self.seed


class MoreLikeThis(Count, TaskOperator):
    """More Like This: make variations that stay close to this pose"""

    bl_idname = "posewright.more_like_this"
    bl_label = "More Like This"
    bl_options = {"UNDO"}

    index: IntProperty(name="Index", min=0, options=FRESH)
    variation: BoolProperty(description="Take it from the variations and not the history", options=FRESH)

    def steps(self) -> Steps:
        liked = history.stored(bpy.context.scene.posewright, self.index, self.variation)
        chosen = preferences.chosen()
        _show((yield Request([jobs.MoreLike(liked, self.count)], model=chosen.model, device=chosen.device)))


class ClearHistory(bpy.types.Operator):
    """Forget every pose in the history"""

    bl_idname = "posewright.clear_history"
    bl_label = "Clear History"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.posewright.history.clear()
        return {"FINISHED"}


CLASSES = (Variations, MoreLikeThis, ClearHistory)
