"""The switches of a rig, such as those between IK and FK."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.rigs.conventions import Convention

_PROPERTY_PATH = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')
_MODE = re.compile(r"ik.*fk|fk.*ik|(?<![a-z])[if]k(?![a-z])|(?-i:[a-z][IF][Kk])", re.IGNORECASE)
_NOT_MODE = re.compile(r"stretch|parent|follow|pole|hinge|(?<!s)pin|space|toon|lock|limit|fing|thumb", re.IGNORECASE)
_POLE = re.compile(r"(?!.*(parent|follow|space|angle)).*pole", re.IGNORECASE)
_STRETCH = re.compile(r"ik.?stretch", re.IGNORECASE)


@dataclass(frozen=True)
class Switch:
    """What turns constraints on and off: a custom property, or a bone that slides between limits."""

    owner: bpy.types.ID
    path: str
    """From the owner to what holds the value, such as a bone."""
    key: str | int
    name: str
    ends: tuple[float, float] = (0.0, 1.0)

    @property
    def value(self) -> float:
        return self._holder[self.key]

    def set(self, value: float) -> None:
        self._holder[self.key] = type(self.value)(value)
        self.owner.update_tag()

    @property
    def _holder(self) -> Any:
        return self.owner.path_resolve(self.path) if self.path else self.owner


Setting = dict[Switch, float]


def switch_of(variable: bpy.types.DriverVariable, target: bpy.types.DriverTarget) -> Switch | None:
    """The one that a driver reads, if it does."""
    if variable.type == "TRANSFORMS" and target.id and target.id.pose and target.transform_type.startswith("LOC_"):
        bone = target.id.pose.bones.get(target.bone_target)
        return bone and _slider(bone, target.transform_type[-1].lower())
    if not (variable.type == "SINGLE_PROP" and target.id and (match := _PROPERTY_PATH.fullmatch(target.data_path))):
        return None
    name = bpy.utils.unescape_identifier(match[2])
    switch = Switch(target.id, match[1], name, name)
    try:
        return switch if isinstance(switch.value, int | float) else None
    except (ValueError, KeyError):  # The driver is broken.
        return None


def mode_settings(switches: Iterable[Switch], convention: Convention) -> list[Setting]:
    """IK and FK. Where no name tells which switches those are, all are thrown."""
    unique = list(dict.fromkeys(switches))
    others = [switch for switch in unique if not _NOT_MODE.search(switch.name)]
    named = [switch for switch in unique if convention.is_switch(switch.name)]
    modes = named or [switch for switch in others if _MODE.search(switch.name)] or others
    return [{switch: switch.ends[end] for switch in modes} for end in ((0, 1) if modes else (0,))]


def extras_on(switches: Iterable[Switch]) -> Setting:
    """Poles and stretch, which an animator may turn on at any frame."""
    extras = (switch for switch in switches if _POLE.match(switch.name) or _STRETCH.search(switch.name))
    return {switch: switch.ends[1] for switch in extras}


@contextmanager
def switched(setting: Setting) -> Iterator[None]:
    before = {switch: switch.value for switch in setting}
    try:
        for switch, value in setting.items():
            switch.set(value)
        yield
    finally:
        for switch, value in before.items():
            switch.set(value)


def _slider(bone: bpy.types.PoseBone, axis: str) -> Switch | None:
    for limit in bone.constraints:
        if limit.type == "LIMIT_LOCATION" and getattr(limit, f"use_min_{axis}") and getattr(limit, f"use_max_{axis}"):
            ends = (getattr(limit, f"min_{axis}"), getattr(limit, f"max_{axis}"))
            return Switch(bone.id_data, bone.path_from_id("location"), "xyz".index(axis), bone.name, ends)
    return None
