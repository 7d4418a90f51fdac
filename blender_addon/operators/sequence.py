"""Operators that turn several prompts into key poses."""

import re
from bisect import bisect
from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import bpy

from ...core.errors import PosewrightError
from ...core.jobs import Generate, Inbetween, Revision
from ...core.perception.direction.prompts import has_notes, is_follow_up
from ...core.request import Result
from ...core.scene import Moment
from .. import history, keys
from ..frames import keeping_unkeyed
from ..keyer import Keyer, Keyframe
from ..layers import animated_paths
from ..rig.channels import Snapshot, handle_named
from ..settings.properties import Sampling, Sequencing
from ..tasks import Steps, to_the_end
from .base import PosingOperator, active_identity

Timeline = dict[int, Generate | Revision | Inbetween]


def marker_prompts(scene: bpy.types.Scene) -> list[tuple[int, str]]:
    """Markers that switch cameras or still have their automatic name are not prompts."""
    named = (m for m in scene.timeline_markers if not m.camera and not re.fullmatch(r"\s*(F_-?\d+)?\s*", m.name))
    return [(marker.frame, marker.name) for marker in named]


def timeline(prompts: list[tuple[int, str]], seed: int, inbetweens: int) -> Timeline:
    """The job for each frame, in order."""
    poses: dict[int, Generate | Revision] = {}
    for frame, prompt in sorted(prompts):
        if frame in poses:
            raise PosewrightError(f"Frame {frame} has two prompts: move one of them.")
        try:
            draw = Generate(prompt, seed)
            before = next(reversed(poses.values()), None)
            poses[frame] = Revision.of(before, draw) if is_follow_up(draw.prompt) else draw
        except PosewrightError as error:
            raise PosewrightError(f"Frame {frame}: {error}") from error
    jobs: Timeline = dict(poses)
    for (start, first), (end, last) in pairwise(poses.items()):
        for number in range(1, inbetweens + 1):
            frame = start + round((end - start) * number / (inbetweens + 1))
            jobs.setdefault(frame, Inbetween(first, last, (frame - start) / (end - start)))
    return dict(sorted(jobs.items()))


class Keying(PosingOperator):
    """Base of the operators that key many frames."""

    def moments_at(self, identity: int, frames: Collection[int]) -> Generator[float | None, Any, list[Moment]]:
        """The character at each frame, or only as it is now if the frame makes no difference."""
        posing = yield from self.posing(identity)
        keys.check_keyable(posing.character.armature)
        if not (self.look_at or any(animated_paths(posing.character.armature))):
            return [posing.moment()]
        moments: list[Moment] = []
        with keeping_unkeyed():
            for frame in frames:
                yield len(moments) / len(frames)
                bpy.context.scene.frame_set(frame)
                moments.append((yield from self.posing(identity)).moment())
        return moments

    def key_poses(self, identity: int, results: dict[int, Result], wanted: Timeline | None = None) -> Steps:
        """`wanted` is the timeline of a sequence. The keys replace those that this operator set before."""
        armature = (yield from self.posing(identity)).character.armature
        warnings: list[str] = []
        keyframes, bones = yield from self._rehearse(identity, armature, results, warnings)
        if wanted:
            keyframes = _labelled(keyframes, wanted)
        keyer = Keyer(armature, maker="sequence" if wanted else "copy", partly=self.only_selected)

        def keying() -> Iterator[Any]:
            warnings.extend((yield from keyer.keying(keyframes)))
            with keeping_unkeyed(but={handle_named(armature, bone) for bone in bones}):
                pass  # the keyed bones now show their keys

        yield from to_the_end(keying())
        self.report({"INFO"}, f"Keyed {len(results)} poses from frame {min(results)} to {max(results)}.")
        self.warn(*warnings)

    def _rehearse(
        self, identity: int, armature: bpy.types.Object, results: dict[int, Result], warnings: list[str]
    ) -> Generator[float | None, Any, tuple[list[Keyframe], set[str]]]:
        """The controls' values at each frame, and their bones. The scene stays as it was: keys come last."""
        handles = (yield from self.posing(identity)).character.handles()
        before = Snapshot([*armature.pose.bones, *handles])
        keyframes: list[Keyframe] = []
        bones: set[str] = set()
        with before, keeping_unkeyed():
            for frame, result in results.items():
                yield len(keyframes) / len(results)
                before.restore()
                bpy.context.scene.frame_set(frame)
                posing = yield from self.posing(identity)
                yield len(keyframes) / len(results)
                channels = posing.write(result)
                keyframes.append(Keyframe.of(armature, channels, frame))
                bones.update(bone for bone, _ in channels)
                warnings += posing.warnings(result)
        return keyframes, bones


def _anchored(moments: list[Moment], wanted: Timeline) -> list[Moment]:
    """A follow-up stands where the pose before it does, and not where the keys of an earlier take have turned it."""
    anchored = moments[:1]
    for moment, job in zip(moments[1:], list(wanted.values())[1:], strict=False):
        follows = has_notes(job) and not isinstance(job, Generate)
        anchored.append(replace(anchored[-1], look_at=moment.look_at) if follows else moment)
    return anchored


def _labelled(keyframes: list[Keyframe], wanted: Timeline) -> list[Keyframe]:
    """Key poses with their prompts, and breakdowns with the key poses around them."""
    key_frames = [frame for frame, job in wanted.items() if not isinstance(job, Inbetween)]
    labelled = []
    for keyframe, (frame, job) in zip(keyframes, wanted.items(), strict=True):
        if isinstance(job, Inbetween):
            after = bisect(key_frames, frame)
            labelled.append(replace(keyframe, between=(key_frames[after - 1], key_frames[after])))
        else:
            labelled.append(replace(keyframe, prompt=job.prompt))
    return labelled


class Sequence(Sampling, Sequencing, Keying):
    """Generate a pose for each prompt and key it at its frame"""

    bl_idname = "posewright.sequence"
    bl_label = "Key Sequence"

    def steps(self) -> Steps:
        wanted = timeline(self._prompts(), self.seed, self.inbetweens)
        identity = active_identity()
        moments = yield from self.moments_at(identity, wanted)
        posing = yield from self.posing(identity)
        results = yield posing.request(list(wanted.values()), self.engine, _anchored(moments, wanted))
        poses = dict(zip(wanted, results, strict=True))
        yield from self.key_poses(identity, poses, wanted)
        for frame in (frame for frame, job in wanted.items() if not isinstance(job, Inbetween)):
            history.remember(bpy.context.scene.posewright, poses[frame].generated, frame)
            self.warn(*(f"Frame {frame}: {warning}" for warning in poses[frame].generated.warnings))

    def _prompts(self) -> list[tuple[int, str]]:
        scene = bpy.context.scene
        if self.source == "MARKERS":
            prompts = marker_prompts(scene)
            advice = "No timeline marker is named with a prompt."
        else:
            prompts = [(s.frame, s.prompt) for s in scene.posewright.steps]
            advice = "The sequence has no prompts yet."
        if not prompts:
            raise PosewrightError(advice)
        return prompts

    def draw_source(self, layout: bpy.types.UILayout) -> None:
        for name in ("seed", "engine", "inbetweens"):
            layout.prop(self, name)


class AddStep(bpy.types.Operator):
    """Add a key pose to the list, at the current frame or else half a second after the last"""

    bl_idname = "posewright.add_step"
    bl_label = "Add Key Pose"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        scene = context.scene
        settings = context.scene.posewright
        frames = [step.frame for step in settings.steps]
        step = settings.steps.add()
        step.frame = max(frames) + scene.render.fps // 2 if scene.frame_current in frames else scene.frame_current
        if all(other.prompt != settings.prompt for other in settings.steps):
            step.prompt = settings.prompt
        settings.step_index = len(frames)
        return {"FINISHED"}


class RemoveStep(bpy.types.Operator):
    """Remove the key pose from the list. Its keys stay until the sequence is keyed again"""

    bl_idname = "posewright.remove_step"
    bl_label = "Remove Key Pose"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return 0 <= context.scene.posewright.step_index < len(context.scene.posewright.steps)

    def execute(self, context: bpy.types.Context) -> set[str]:
        settings = context.scene.posewright
        settings.steps.remove(settings.step_index)
        settings.step_index = max(0, min(settings.step_index, len(settings.steps) - 1))
        return {"FINISHED"}


CLASSES = (Sequence, AddStep, RemoveStep)
