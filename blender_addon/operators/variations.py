"""Operators that offer several poses to choose from."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ...core import edits
from ...core.body.pose import Pose
from ...core.engines.draw import Draw, Generated
from ...core.errors import PosewrightError
from ...core.request import ENGINES, draws
from .. import history
from ..settings import FRESH, Count, FollowUp, Prompted
from ..tasks import Steps, TaskOperator
from .base import PosingOperator, active_identity, request

_SURPLUS = 2
"""This many poses are made for each that is shown, and the least alike are kept."""
_APART = 0.12
"""Metres at the joint that differs most: poses nearer than this look the same in a thumbnail."""
_NOVELTY = 0.5


def _show(made: list[Generated], count: int, apart: float, skip: int = 0) -> Generator[float, Any, None]:
    """Fill the grid with the least alike. Where even those are near twins, stronger and subtler takes stand in."""
    first, *rest = (made[i] for i in edits.most_distinct(Pose.stack([each.pose for each in made]), count + skip))
    shown = [first]
    for each in rest:
        yield 1.0
        shown.append(replace(each, pose=edits.set_apart(each.pose, Pose.stack([s.pose for s in shown]), apart)))
    variations = bpy.context.scene.posewright.variations
    variations.clear()
    for each in shown[skip:]:
        variations.add().store(each)


class Variations(Prompted, FollowUp, Count, PosingOperator):
    """Make several different poses for the prompt, to choose from"""

    bl_idname = "posewright.variations"
    bl_label = "Variations"
    bl_options = {"UNDO"}

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Make another set, with the next seed" if properties.is_property_set("seed") else cls.__doc__ or ""

    def steps(self) -> Steps:
        wanted = draws(self.prompt, self.seed, self.count * _SURPLUS)
        posing = yield from self.posing(active_identity())
        apart = 0 if self.follow_up or self.only_selected else _APART  # a push would move what has to stay
        results = yield request([posing.conditioned(draw) for draw in wanted], self.engine)
        yield from _show([result.generated for result in results], self.count, apart)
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
        if liked.engine not in ENGINES:
            raise PosewrightError("This pose did not come from a prompt, so there are no more like it.")
        first = Draw(liked.prompt, liked.seed, start=liked.pose, novelty=_NOVELTY)
        wanted = [replace(first, sample=liked.sample + 1 + number) for number in range(self.count * _SURPLUS)]
        results = yield request(wanted, liked.engine)
        yield from _show([liked, *(result.generated for result in results)], self.count, _APART / 2, skip=1)


class ClearHistory(bpy.types.Operator):
    """Forget every pose in the history"""

    bl_idname = "posewright.clear_history"
    bl_label = "Clear History"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.posewright.history.clear()
        return {"FINISHED"}


CLASSES = (Variations, MoreLikeThis, ClearHistory)
