"""BVH motion: any humanoid skeleton in, the canonical one out. Files are Y-up and face +Z; everything here is Z-up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .. import limits
from ..body.body import CANONICAL, CAPSULES
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, inverse, length, rotate, to_rotvec
from ..body.skeleton import PARENTS, ROLES
from ..errors import PosewrightError
from ..rigs.armature import Armature, Posture
from .files import read_text

_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz"]
_CENTIMETRES = 100
_MOST_JOINTS = 2_000
_CALIBRATION_TURN = 30
"""Degrees. No joint of a leading T-pose is turned further, and some joint jumps further to the next frame."""
_CALIBRATION_JUMP = 4
"""That jump is at least so many times the next one."""


@dataclass(frozen=True, eq=False)
class Motion:
    """In the file's units."""

    armature: Armature
    frames: Posture
    frame_time: float

    def __len__(self) -> int:
        return len(self.frames.heads)

    def __getitem__(self, index: slice) -> "Motion":
        frames = Posture(self.frames.turns[index], self.frames.heads[index])
        return Motion(self.armature, frames, self.frame_time * (index.step or 1))

    def without_calibration_frame(self) -> tuple["Motion", float]:
        """Some converters put a T-pose before the motion: it becomes the rest pose. Also gives the seconds cut."""
        turns = self.frames.turns
        heads = self.frames.heads
        rest = self.armature
        if len(self) < 3:
            return self, 0.0
        first, second = (np.degrees(length(to_rotvec(inverse(turns[i]) @ turns[i + 1]))).max() for i in (0, 1))
        jumps = first >= max(_CALIBRATION_TURN, _CALIBRATION_JUMP * second)
        is_near_rest = np.degrees(length(to_rotvec(turns[0]))).max() <= _CALIBRATION_TURN
        if not (jumps and is_near_rest):
            return self, 0.0
        armature = replace(rest, heads=heads[0], tails=heads[0] + rotate(turns[0], rest.tails - rest.heads))
        return Motion(armature, Posture(turns[1:] @ inverse(turns[0]), heads[1:]), self.frame_time), self.frame_time


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Array
    channels: list[int]
    end: Array | None = None


def read(path: Path) -> Motion:
    return parse(read_text(path, limits.BVH_FILE), path.name)


def parse(text: str, name: str) -> Motion:
    """`name` is for messages."""
    words = iter(text.replace("{", " { ").replace("}", " } ").split())
    try:
        joints = _hierarchy(words)
        values, frame_time = _values(words, sum(len(joint.channels) for joint in joints))
    except StopIteration:
        raise PosewrightError(f"{name} is not a whole BVH file: it ends before its motion.") from None
    except ValueError as error:
        raise PosewrightError(f"{name} is not a valid BVH file: {error}.") from None
    return Motion(_armature(joints), _frames(joints, values), frame_time)


def write(path: Path, poses: Pose, frame_time: float = 1 / 30) -> None:
    """One frame for each pose of a batch, in centimetres, with the roles as joint names."""
    order: list[int] = []
    header = ["HIERARCHY", *_describe(0, order), "MOTION", f"Frames: {len(poses)}", f"Frame Time: {frame_time:.6f}"]
    angles = _zxy_angles(_TO_Z_UP.T @ poses.local()[:, order] @ _TO_Z_UP).reshape(len(poses), -1)
    values = np.concatenate([poses.root @ _TO_Z_UP * _CENTIMETRES, np.degrees(angles)], axis=1)
    np.savetxt(path, values, fmt="%.4f", header="\n".join(header), comments="")


def _expect(words: Iterator[str], *wanted: str) -> None:
    for word in wanted:
        if (found := next(words)).lower() != word.lower():
            raise ValueError(f"'{found[:30]}' stands where '{word}' should")


def _numbers(words: list[str]) -> Array:
    numbers = np.array(words, dtype=float)
    if not (np.abs(numbers) < limits.COORDINATE).all():
        raise ValueError("it holds a number that is huge or not finite")
    return numbers


def _offset(words: Iterator[str]) -> Array:
    _expect(words, "OFFSET")
    return _numbers([next(words), next(words), next(words)])


def _hierarchy(words: Iterator[str]) -> list[_Joint]:
    _expect(words, "HIERARCHY")
    joints: list[_Joint] = []
    open_joints: list[int] = []
    while (word := next(words)).upper() != "MOTION" or open_joints or not joints:
        if word.upper() == ("JOINT" if open_joints else "ROOT"):
            name = []
            while (word := next(words)) != "{":
                name.append(word)
            offset = _offset(words)
            _expect(words, "CHANNELS")
            channels = [next(words).lower() for _ in range(int(next(words)))]
            if unknown := [channel for channel in channels if channel not in _CHANNELS]:
                raise ValueError(f"'{unknown[0][:30]}' is not a channel")
            parent = open_joints[-1] if open_joints else -1
            open_joints.append(len(joints))
            joints.append(_Joint(" ".join(name), parent, offset, [_CHANNELS.index(channel) for channel in channels]))
            if len(joints) > _MOST_JOINTS:
                raise ValueError(f"it has more than {_MOST_JOINTS:,} joints")
        elif word.upper() == "END" and open_joints:
            _expect(words, "Site", "{")
            joints[open_joints[-1]].end = _offset(words)
            _expect(words, "}")
        elif word == "}" and open_joints:
            open_joints.pop()
        else:
            raise ValueError(f"'{word[:30]}' is out of place in the hierarchy")
    return joints


def _values(words: Iterator[str], channels: int) -> tuple[Array, float]:
    _expect(words, "Frames:")
    count = int(next(words))
    _expect(words, "Frame", "Time:")
    frame_time = float(_numbers([next(words)])[0])
    values = _numbers(list(words))
    if min(count, channels, frame_time) <= 0:
        raise ValueError("its frame count, frame time and number of channels must be above zero")
    if len(values) != count * channels:
        raise ValueError(
            f"{count:,} frames of {channels} channels need {count * channels:,} numbers, not {len(values):,}"
        )
    return values.reshape(count, channels), frame_time


def _armature(joints: list[_Joint]) -> Armature:
    heads, tails = np.zeros((2, len(joints), 3))
    names: dict[str, None] = {}
    for bone, joint in enumerate(joints):
        names[joint.name if joint.name not in names else f"{joint.name} ({bone})"] = None
        heads[bone] = joint.offset + (heads[joint.parent] if joint.parent >= 0 else 0)
        tails[bone] = heads[bone] + (0 if joint.end is None else joint.end)
    parents = np.array([joint.parent for joint in joints])
    return Armature(tuple(names), parents, heads @ _TO_Z_UP.T, tails @ _TO_Z_UP.T, np.ones(len(joints), dtype=bool))


def _frames(joints: list[_Joint], values: Array) -> Posture:
    turns = np.empty((len(values), len(joints), 3, 3))
    heads = np.empty((len(values), len(joints), 3))
    columns = iter(values.T)
    for bone, joint in enumerate(joints):
        offset = np.tile(joint.offset, (len(values), 1))
        turn = turns[:, joint.parent] if joint.parent >= 0 else np.eye(3)
        for channel, column in zip(joint.channels, columns, strict=False):
            if channel < 3:
                offset[:, channel] = column
            else:
                turn = turn @ from_rotvec(np.radians(column)[:, None] * _TO_Z_UP[:, channel - 3])
        turns[:, bone] = turn
        heads[:, bone] = offset @ _TO_Z_UP.T
        if joint.parent >= 0:
            heads[:, bone] = heads[:, joint.parent] + rotate(turns[:, joint.parent], heads[:, bone])
    return Posture(turns, heads)


def _describe(joint: int, order: list[int]) -> list[str]:
    """The lines of a joint and all below it. `order` collects the joints as they are written."""

    def offset(vector: Array) -> str:
        return "OFFSET " + " ".join(f"{value:.4f}" for value in vector @ _TO_Z_UP * _CENTIMETRES)

    order.append(joint)
    rest = CANONICAL.rest
    rotations = "Zrotation Xrotation Yrotation"
    if joint:
        lines = [offset(rest[joint] - rest[PARENTS[joint]]), f"CHANNELS 3 {rotations}"]
    else:  # some readers add the root's offset to its positions and others do not: they agree on zero
        lines = [offset(np.zeros(3)), f"CHANNELS 6 Xposition Yposition Zposition {rotations}"]
    children = np.flatnonzero(np.equal(PARENTS, joint)).tolist()
    lines += [line for child in children for line in _describe(child, order)]
    if not children:
        lines += ["End Site", "{", "\t" + offset(CANONICAL.ends[CAPSULES[ROLES[joint]], 1] - rest[joint]), "}"]
    return [f"{'JOINT' if joint else 'ROOT'} {ROLES[joint]}", "{", *(f"\t{line}" for line in lines), "}"]


def _zxy_angles(m: Array) -> Array:
    """The angles z, x and y for which m is Rz Rx Ry, also in gimbal lock."""
    z = np.arctan2(-m[..., 0, 1], m[..., 1, 1])
    rest = from_rotvec(-z[..., None] * np.eye(3)[2]) @ m
    return np.stack([z, np.arctan2(rest[..., 2, 1], rest[..., 1, 1]), np.arctan2(rest[..., 0, 2], rest[..., 0, 0])], -1)
