"""Keying one object at any number of frames, and making sure that the keys play."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ..core.body.rotations import Array
from ..core.errors import PosewrightError
from ..core.gradual import Gradual
from . import layers, rekeying
from .compat import fcurves_of
from .curves import Curves, Part, Parts, is_locked, is_muted
from .frames import Properties, animated, frame_at, go_to, keeping_unkeyed, time_of, write
from .marks import Mark, Marks
from .rig.channels import Channel, handle_named
from .spelling import ROTATIONS, nearest_spelling

_FEW = 20
"""So many curves may be those of the object and its root bone."""
_TOLERANCE = 1e-4
"""Values that differ by less, or by less than this share, are the same."""
_QUATERNION_TOLERANCE = 1e-3
"""A tenth of a degree. Combine blending takes an arc cosine in single precision, which loses half of that."""
_NAMED = 5
"""The most frames that a message lists."""


@dataclass(frozen=True, eq=False)
class Keyframe:
    """Values to key on one object, at a frame of the timeline."""

    frame: float
    values: dict[str, Array]
    """By data path."""
    parts: Parts
    prompt: str = ""
    between: tuple[float, float] | None = None
    """For a breakdown, the frames of the key poses before and after it."""
    targets: dict[bpy.types.Object, "Keyframe"] = field(default_factory=dict)
    """For an armature, the keyframes of the objects among its controls."""

    @classmethod
    def of(cls, armature: bpy.types.Object, channels: Iterable[Channel], frame: float) -> "Keyframe":
        """The channels' present values."""
        keyframes = {armature: cls(frame, {}, {})}
        for control, name in channels:
            handle = handle_named(armature, control)
            keyframe = keyframes.setdefault(handle.id_data, cls(frame, {}, {}))
            path = handle.path_from_id(name)
            keyframe.values[path] = values = np.array(getattr(handle, name))
            keyframe.parts.update({(path, index): handle.name for index in range(len(values))})
        return replace(keyframes.pop(armature), targets=keyframes)

    @property
    def time(self) -> float:
        return time_of(self.frame)


class NotPlaying(PosewrightError):
    """Keys were taken back because Blender would not show them."""

    def __init__(self, reasons: dict[float, str]) -> None:
        self.messages = {frame: f"A key at frame {frame:g} would not play: {why}." for frame, why in reasons.items()}
        super().__init__(self.messages[min(reasons)])


def check_keyable(owner: bpy.types.Object) -> None:
    """Refuse, before any work, an object on which no key could play."""
    if not (animation := owner.animation_data):
        return
    action = animation.action
    if action and not action.is_editable:
        raise PosewrightError(f"The action '{action.name}' is linked and cannot take keys: make it local first.")
    if (solo := layers.solo_track(owner)) and not animation.use_tweak_mode:
        raise PosewrightError(f"The NLA track '{solo.name}' is soloed, so no new key would play: turn its star off.")
    curves = fcurves_of(owner)
    for is_barred, state, remedy in (
        (is_locked, "locked", "unlock them"),
        (is_muted, "muted", "unmute them"),
        (lambda curve: curve.sampled_points, "baked", "use Samples to Keys on them"),
    ):
        if len(curves) > _FEW and all(map(is_barred, curves)):
            raise PosewrightError(f"Every curve of the action '{action.name}' is {state}: {remedy} to key a pose.")


class Keyer:
    """One operation on one object's active action: all of its keys are set and play, or nothing changes.

    The keys of a `maker` are marked as ours, and replace its earlier ones. Others count as the animator's.
    `partly` says that the rest of the body is not meant, and keeps its earlier keys.
    With `strictly`, a locked or muted curve that is in the way is a failure, and not a warning.
    """

    def __init__(self, owner: bpy.types.Object, maker: str = "", partly: bool = False, strictly: bool = False) -> None:
        check_keyable(owner)
        self._owner = owner
        self._maker = maker
        self._partly = partly
        self._strictly = strictly
        self._curves = Curves(owner)
        self._marks = Marks(self._curves)

    def keying(self, keyframes: Sequence[Keyframe]) -> Gradual[list[str]]:
        """Pauses before each keyframe. Returns warnings, or raises `NotPlaying`. No present value changes."""
        targets = dict.fromkeys(target for keyframe in keyframes for target in keyframe.targets)
        warnings = []
        with ExitStack() as taken_back_on_failure:
            for target in targets:
                keyer = Keyer(target, self._maker, self._partly, self._strictly)
                taken_back_on_failure.enter_context(keyer._curves.all_or_none())
                own = [
                    replace(keyframe.targets[target], prompt=keyframe.prompt, between=keyframe.between)
                    for keyframe in keyframes
                ]
                warnings += yield from keyer.keying(own)
            return warnings + (yield from self._keying_owner(keyframes))

    def _keying_owner(self, keyframes: Sequence[Keyframe]) -> Gradual[list[str]]:
        parts = {part: group for keyframe in keyframes for part, group in keyframe.parts.items()}
        is_doubtful = layers.is_layered(self._owner) or any(map(self._obstacle, parts))
        new = self._new_marks(keyframes)
        earlier = rekeying.superseded(self._marks.all, list(new.values())) if new else []
        warnings = self._warnings(parts)
        with self._keeping_values(keyframes), self._curves.all_or_none() if is_doubtful else nullcontext():
            warnings += self._remove_stale_breakdowns(keyframes, set(self._marks.all) - set(earlier))
            warnings += self._remove_earlier_take(earlier, new.values(), {path for path, _ in parts})
            keyed = yield from self._insert(keyframes)
            if is_doubtful:
                yield from self._check_playback(keyed)
        paths = {keyframe.frame: {path for path, _ in keyframe.parts} for keyframe in keyed}
        self._marks.release({self._action_time(frame): paths[frame] for frame in paths})
        self._marks.add({mark: paths[frame] for frame, mark in new.items()})
        self._marks.store()
        return warnings

    @contextmanager
    def _keeping_values(self, keyframes: Sequence[Keyframe]) -> Iterator[None]:
        """Blender evaluates a changed action anew, which wipes whatever its users have not keyed yet."""
        action = self._owner.animation_data and self._owner.animation_data.action
        users = {self._owner, *(other for other in animated() if action and other.animation_data.action == action)}
        places = {(user, path) for user in users for path in layers.animated_paths(user)}
        before = Properties(places | {(self._owner, path) for keyframe in keyframes for path in keyframe.values})
        try:
            yield
        finally:
            bpy.context.view_layer.update()
            before.restore()

    def _warnings(self, parts: Parts) -> list[str]:
        locked = [group for part, group in parts.items() if is_locked(self._curves.of.get(part))]
        muted = [group for part, group in parts.items() if is_muted(self._curves.of.get(part))]
        return [
            f"{what}, such as those of '{min(groups)}'."
            for what, groups in (("Locked curves got no key", locked), ("Muted curves will not play their keys", muted))
            if groups and not self._strictly
        ]

    def _new_marks(self, keyframes: Sequence[Keyframe]) -> dict[float, Mark]:
        run = max((mark.run for mark in self._marks.all), default=0) + 1
        return {
            keyframe.frame: Mark(
                self._action_time(keyframe.frame),
                self._maker,
                run,
                keyframe.prompt,
                list(map(self._action_time, keyframe.between)) if keyframe.between else None,
            )
            for keyframe in keyframes
            if self._maker
        }

    def _remove_earlier_take(self, earlier: list[Mark], new: Iterable[Mark], paths: set[str]) -> list[str]:
        self._marks.remove(earlier, paths if self._partly else None)
        if self._partly:
            return []
        rekeyed = {mark.time for mark in new if not mark.between}
        edited = [mark for mark in self._marks.has_keys(earlier) if mark.time not in rekeyed]
        for mark in earlier:
            mark.checks.clear()
        return [f"Earlier keys that you have changed were kept, at {self._listed(edited)}."] if edited else []

    def _remove_stale_breakdowns(self, keyframes: Sequence[Keyframe], marks: Iterable[Mark]) -> list[str]:
        breakdowns = [mark for mark in marks if mark.between]
        removed = []
        for keyframe in (keyframe for keyframe in keyframes if not keyframe.between):
            if stale := rekeying.leading_to(breakdowns, self._action_time(keyframe.frame)):
                removed += self._marks.remove(stale, self._changed_paths(keyframe))
        return [f"Breakdowns that led to the old pose were removed, at {self._listed(removed)}."] if removed else []

    def _changed_paths(self, keyframe: Keyframe) -> set[str]:
        paths = {path for path, _ in keyframe.parts} & keyframe.values.keys()
        played = self._played(keyframe, paths)
        return {path for path in paths if not are_alike(self._owner, path, keyframe.values[path], played[path]).all()}

    def _played(self, keyframe: Keyframe, paths: Collection[str]) -> dict[str, Array]:
        """What is at the keyframe's time without it."""
        curves = self._curves
        if layers.is_blended(self._owner):
            with keeping_unkeyed():
                go_to(keyframe.frame)
                return {path: curves.values(path) for path in paths}
        return {path: curves.evaluated(path, keyframe.time, keyframe.values[path]) for path in paths}

    def _insert(self, keyframes: Sequence[Keyframe]) -> Gradual[list[Keyframe]]:
        """Returns what was keyed. A breakdown yields to a key that is already there."""
        curves = self._curves
        kind = bpy.context.scene.tool_settings.keyframe_type
        keyed = []
        # A muted curve leaves its channel as it finds it.
        muted = Properties((self._owner, path) for (path, _), curve in curves.of.items() if is_muted(curve))
        try:
            for keyframe in keyframes:
                yield
                time = keyframe.time
                taken = {part[0] for part in keyframe.parts if keyframe.between and curves.key_at(part, time)}
                parts = {part: group for part, group in keyframe.parts.items() if part[0] not in taken}
                values = self._continuous(keyframe)
                for path, value in values.items():
                    if not np.array_equal(value, curves.values(path)):
                        write(self._owner, path, value)
                curves.insert(parts, time, "BREAKDOWN" if keyframe.between else kind)
                keyed.append(Keyframe(keyframe.frame, values, parts))
        finally:
            curves.finish()
            muted.restore()
        return keyed

    def _continuous(self, keyframe: Keyframe) -> dict[str, Array]:
        """The values, with each rotation spelled to take the short way from the key before."""
        rotations = [path for path in keyframe.values if path.endswith(ROTATIONS)]
        if layers.is_blended(self._owner):
            near = self._played(keyframe, rotations)
        else:
            near = {path: self._curves.neighbours(path, keyframe.time, keyframe.values[path]) for path in rotations}
        return keyframe.values | {
            path: nearest_spelling(self._owner, path, keyframe.values[path], near[path]) for path in rotations
        }

    def _check_playback(self, keyframes: Sequence[Keyframe]) -> Gradual[None]:
        reasons = {}
        with keeping_unkeyed():
            for keyframe in keyframes:
                yield
                go_to(keyframe.frame)
                if part := next(self._astray(keyframe), None):
                    obstacle = self._obstacle(part)
                    reason = f"a curve of '{keyframe.parts[part]}' {obstacle}" if obstacle else self._layer_obstacle()
                    reasons[keyframe.frame] = reason
        if reasons:
            raise NotPlaying(reasons)

    def _astray(self, keyframe: Keyframe) -> Iterator[Part]:
        """The parts that do not have the keyframe's values now. A driver has the last word, keys or not."""
        animation = self._owner.animation_data
        driven = {(driver.data_path, driver.array_index) for driver in animation.drivers}
        for path, wanted in keyframe.values.items():
            for index in np.flatnonzero(~are_alike(self._owner, path, wanted, self._curves.values(path))).tolist():
                curve = self._curves.of.get(part := (path, index))
                is_excused = not self._strictly and (is_locked(curve) or is_muted(curve))
                if part in keyframe.parts and part not in driven and not is_excused:
                    yield part

    def _obstacle(self, part: Part) -> str:
        if not (curve := self._curves.of.get(part)):
            return ""
        states = {
            "is locked": is_locked(curve),
            "is muted": is_muted(curve),
            "is baked to samples": curve.sampled_points,
            "has a modifier that overrules its keys": any(not modifier.mute for modifier in curve.modifiers),
        }
        return next((state for state, holds in states.items() if holds), "")

    def _layer_obstacle(self) -> str:
        animation = self._owner.animation_data
        if animation.use_tweak_mode:
            return "the NLA strip that is being tweaked does not decide the pose there"
        blending = animation.action_blend_type.title()
        return f"the NLA cannot reach the pose with {blending} blending at influence {animation.action_influence:.2g}"

    def _action_time(self, frame: float) -> float:
        return layers.action_time(self._owner, time_of(frame))

    def _listed(self, marks: Iterable[Mark]) -> str:
        to_scene = self._owner.animation_data.nla_tweak_strip_time_to_scene
        frames = sorted({round(frame_at(to_scene(mark.time)), 2) for mark in marks})
        listed = ", ".join(f"{frame:g}" for frame in frames[:_NAMED]) + (" and more" if frames[_NAMED:] else "")
        return f"frames {listed}" if frames[1:] else f"frame {listed}"


def are_alike(owner: bpy.types.ID, path: str, first: Array, second: Array) -> Array:
    """For each number at the path, whether the two values agree. A rotation may be spelled in either way."""
    if np.array_equal(first, second):  # the usual case, and the sidebar asks at every redraw
        return first == second
    tolerance = _QUATERNION_TOLERANCE if path.endswith("rotation_quaternion") else _TOLERANCE
    return np.isclose(nearest_spelling(owner, path, first, second), second, _TOLERANCE, tolerance)
