"""Copy Pose Between Characters: the transfer of a generated pose, from another armature instead."""

from collections.abc import Generator, Sequence
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core import limits
from ...core.body.pose import Pose
from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.jobs import Retarget
from ..frames import keeping_unkeyed
from ..posing import hand_shapes
from ..rig import Character, armature_of
from ..rig.objects import leader_of
from ..settings.layouts import draw_range
from ..settings.properties import FRESH, Range
from ..tasks import Steps
from .base import active_identity
from .sequence import Keying


class CopyPose(Range, Keying):
    """Give the active character the pose of another, adapted to its own proportions"""

    bl_idname = "posewright.copy_pose"
    bl_label = "Copy Pose Between Characters"

    character: StringProperty(
        name="From", description="The character to copy from; by default the other selected one", options=FRESH
    )

    def steps(self) -> Steps:
        identity = active_identity()
        posing = yield from self.posing(identity)
        source = yield from self._source(posing.character)
        if self.use_range:
            yield from self._copy_range(source, identity)
            return
        (result,) = yield posing.request([Retarget(source.read_pose()[None], source.body, [hand_shapes(source)])])
        yield from self.write(identity, result)

    def _copy_range(self, source: Character, identity: int) -> Steps:
        frames = range(self.frame_start, self.frame_end + 1, self.frame_step)
        if not frames:
            raise PosewrightError(f"The range starts at frame {self.frame_start}, after its end at {self.frame_end}.")
        limits.within("number of frames", len(frames), 1, limits.POSES)
        moments = yield from self.moments_at(identity, frames)
        job = yield from _read_frames(source.armature, frames)
        posing = yield from self.posing(identity)
        results = yield posing.request([job], moments=moments)
        yield from self.key_poses(identity, dict(zip(frames, results, strict=True)))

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
        draw_range(layout, self)


def _read_frames(armature: bpy.types.Object, frames: Sequence[int]) -> Generator[float, Any, Retarget]:
    """The poses are all for the body that the character has at the first frame, though its scale may be keyed."""
    poses = []
    hands = []
    body = None
    with keeping_unkeyed():
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            source = Character.of(armature)
            body = body or source.body
            poses.append(source.read_pose().rescaled(source.body, body))
            hands.append(hand_shapes(source))
            yield len(poses) / len(frames)
    assert body
    return Retarget(Pose.stack(poses), body, hands)


CLASSES = (CopyPose,)
