"""What can be read off a rig's constraints and drivers without moving anything."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.rigs.responses import HIDDEN
from .channels import can_move, can_turn

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')
_PROPERTY_PATH = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')
_TRANSFORMS = ("location", "rotation_", "scale")
_MODE = re.compile(r"ik.*fk|fk.*ik|(?<![a-z])[if]k(?![a-z])", re.IGNORECASE)
_NOT_MODE = re.compile(r"stretch|parent|follow|pole", re.IGNORECASE)
_SPACE = re.compile(r"parent|space", re.IGNORECASE)
_POLE = re.compile(r"pole(?!.?parent)", re.IGNORECASE)
_INTERNAL = re.compile(r"(MCH|ORG|VIS|ITD)[-_.]|_(dummy|shadow)_")


@dataclass(frozen=True)
class Switch:
    """A custom property that turns constraints on and off."""

    owner: bpy.types.ID
    path: str
    """From the owner to what holds the property, such as a bone."""
    name: str

    @property
    def holder(self) -> Any:
        return self.owner.path_resolve(self.path) if self.path else self.owner


class Mechanisms:
    """Bones are indices into the armature's bones."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.bones = [armature.pose.bones[bone.name] for bone in armature.data.bones]
        self._index = {bone.name: number for number, bone in enumerate(self.bones)}
        self.inputs: list[set[int]] = [{self._index[b.parent.name]} if b.parent else set() for b in self.bones]
        """What each bone's place is computed from."""
        self.constrained: set[int] = set()
        """Bones that something other than their parent moves."""
        self.driven: set[int] = set()
        self.ik_links: set[int] = set()
        self.ik_targets: set[str] = set()
        self._switches: list[tuple[int, Switch]] = []
        for number, bone in enumerate(self.bones):
            for constraint in bone.constraints:
                self._add_constraint(armature, number, constraint)
        for curve in armature.animation_data.drivers if armature.animation_data else ():
            self._add_driver(curve)

    def upstream(self, bones: Iterable[int]) -> set[int]:
        """The bones, and all that can move them."""
        found = list(dict.fromkeys(bones))
        seen = set(found)
        for bone in found:
            found += self.inputs[bone] - seen
            seen |= self.inputs[bone]
        return seen

    def settings(self, bones: set[int]) -> list[dict[Switch, float]]:
        """IK and FK for these bones, with optional poles on. Where no name tells the IK switch, all are tried."""
        switches = list(dict.fromkeys(switch for bone, switch in self._switches if bone in bones))
        poles = {switch: 1.0 for switch in switches if _POLE.search(switch.name)}
        others = [switch for switch in switches if not _NOT_MODE.search(switch.name)]
        modes = [switch for switch in others if _MODE.search(switch.name)] or others
        return [poles | dict.fromkeys(modes, value) for value in ((0.0, 1.0) if modes else (0.0,))]

    def rank(self, bone: int) -> int | None:
        """Zero for an obvious control, more for a less likely one, None for what no animator touches."""
        pose_bone = self.bones[bone]
        if bone in self.driven or not (can_move(pose_bone) or can_turn(pose_bone)):
            return None
        if _INTERNAL.match(pose_bone.name) and not pose_bone.custom_shape:
            return None
        if pose_bone.custom_shape:
            return 0
        collections = pose_bone.bone.collections
        return HIDDEN if pose_bone.bone.hide or (collections and not any(c.is_visible for c in collections)) else 1

    def _add_constraint(self, armature: bpy.types.Object, bone: int, constraint: bpy.types.Constraint) -> None:
        if constraint.type in ("LIMIT_ROTATION", "LIMIT_LOCATION", "LIMIT_SCALE"):
            return
        targets = [
            (getattr(c, "target", None), getattr(c, "subtarget", ""))
            for c in getattr(constraint, "targets", [constraint])
        ]
        moved = [self.bones[bone]]
        if constraint.type in ("IK", "SPLINE_IK"):
            moved += moved[0].parent_recursive
            moved = moved[not getattr(constraint, "use_tail", True) :][: constraint.chain_count or None]
        if constraint.type == "IK":
            self.ik_targets.add(constraint.subtarget)
            targets.append((constraint.pole_target, constraint.pole_subtarget))
            self.ik_links.update(self._index[link.name] for link in moved)
        sources = {self._index[name] for target, name in targets if target == armature and name in self._index}
        for link in moved:
            self.constrained.add(self._index[link.name])
            self.inputs[self._index[link.name]] |= sources | {self._index[other.name] for other in moved}

    def _add_driver(self, curve: bpy.types.FCurve) -> None:
        bone, rest = self._parse(curve.data_path)
        if bone is None:
            return
        if rest.startswith(_TRANSFORMS):
            self.driven.add(bone)
            self.constrained.add(bone)
        for variable in curve.driver.variables:
            for target in variable.targets:
                source, channel = self._parse(target.data_path)
                if variable.type != "SINGLE_PROP":
                    source, channel = self._index.get(target.bone_target), "location"
                if source is not None and channel.startswith(_TRANSFORMS):
                    self.inputs[bone].add(source)
                elif rest.endswith(("influence", "mute", "enabled")) and (switch := _switch(target)):
                    self._switches.append((bone, switch))

    def _parse(self, path: str) -> tuple[int | None, str]:
        match = _BONE_PATH.match(path)
        return (self._index.get(bpy.utils.unescape_identifier(match[1])), match[2]) if match else (None, "")


def as_delivered(armature: bpy.types.Object) -> None:
    """Undo what a shot does to a rig's controls: switched parents, and constraints to other objects."""
    for bone in armature.pose.bones:
        for name, value in bone.items():
            if isinstance(value, int | float) and _SPACE.search(name):
                bone[name] = bone.id_properties_ui(name).as_dict().get("default", value)
        for constraint in bone.constraints if bone.custom_shape and not bone.bone.use_deform else ():
            if constraint.type != "IK" and getattr(constraint, "target", None) not in (None, armature):
                constraint.enabled = False


@contextmanager
def switched(values: dict[Switch, float]) -> Iterator[None]:
    def apply(values: Iterable[tuple[Switch, float]]) -> None:
        for switch, value in values:
            switch.holder[switch.name] = type(switch.holder[switch.name])(value)
            switch.owner.update_tag()

    before = [(switch, switch.holder[switch.name]) for switch in values]
    try:
        apply(values.items())
        yield
    finally:
        apply(before)


def _switch(target: bpy.types.DriverTarget) -> Switch | None:
    if not (target.id and (match := _PROPERTY_PATH.fullmatch(target.data_path))):
        return None
    switch = Switch(target.id, match[1], bpy.utils.unescape_identifier(match[2]))
    try:
        return switch if isinstance(switch.holder.get(switch.name), int | float) else None
    except ValueError:  # The driver is broken.
        return None
