"""What can be read off a rig's constraints and drivers without moving anything."""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from ...core.rigs.choosing import Rank
from ...core.rigs.conventions import Convention
from .channels import OBJECT_PREFIX, Handle, can_move, can_turn, is_object, rotation_name
from .handles import Handles
from .stand_in import references
from .switches import Switch, switch_of

LIMITS = ("LIMIT_ROTATION", "LIMIT_LOCATION", "LIMIT_SCALE")
_FULL_INFLUENCE = 0.99
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')
_TRANSFORMS = ("location", "rotation_", "scale")
_GATES = ("influence", "mute", "enabled", "weight")
_INTERNAL = re.compile(r"(MCH|ORG|VIS|ITD)[-_.]|_(dummy|shadow)_")
_SECONDARY = re.compile(r"tweak|twk|pivot|offset|parent|toon|bend|stretch|^(ROOT|STR|P)-", re.IGNORECASE)


class Mechanisms:
    """Bones and objects go by their numbers in `handles`."""

    def __init__(self, handles: Handles) -> None:
        self._handles = handles
        self._index = handles.numbers
        self._sources: list[list[tuple[int, tuple]]] = [[] for _ in handles.names]
        """What each one's place is computed from, with the constraint and target that must be on for that."""
        self.constrained: set[int] = set()
        """Those that something other than their parent moves."""
        self.ik_links: set[int] = set()
        self.ik_targets: set[int] = set()
        self.poles: set[int] = set()
        self.switches: list[tuple[int, Switch]] = []
        """Each with a bone whose constraints it turns on and off."""
        self.sliders: set[int] = set()
        """Bones whose place turns constraints on and off."""
        self._driven: set[tuple[int, str]] = set()
        self._has_shapes = any(bone.custom_shape for bone in handles.armature.pose.bones)
        for number in range(len(handles)):
            handle = handles[number]
            if is_object(handle):
                self._sources[number] += [(source, ()) for source in self._behind(handle)]
                continue
            if handle.parent:
                self._sources[number].append((self._index[handle.parent.name], ()))
            for constraint in handle.constraints:
                self._add_constraint(handle, constraint)
        animation = handles.armature.animation_data
        for curve in animation.drivers if animation else ():
            self._add_driver(curve)

    def upstream(self, bones: Iterable[int], inputs: dict[int, set[int]] | None = None) -> set[int]:
        """The bones, and all that can move them: in any setting, or else by these `inputs`."""
        found = list(dict.fromkeys(bones))
        seen = set(found)
        for bone in found:
            new = ({source for source, _ in self._sources[bone]} if inputs is None else inputs[bone]) - seen
            found += new
            seen |= new
        return seen

    def live_inputs(self, bones: Iterable[int]) -> dict[int, set[int]]:
        """What moves each of these bones directly, as the switches are now."""
        return {bone: {source for source, gates in self._sources[bone] if all(map(is_on, gates))} for bone in bones}

    def moves(self, bone: int) -> bool:
        """Whether an animator can move it. A driver on one property leaves the others free."""
        return can_move(self._handles[bone]) and (bone, "location") not in self._driven

    def turns(self, bone: int) -> bool:
        handle = self._handles[bone]
        return can_turn(handle) and (bone, rotation_name(handle)) not in self._driven

    def rank(self, bone: int, convention: Convention) -> Rank | None:
        """None for what no animator touches."""
        handle = self._handles[bone]
        if not (self.moves(bone) or self.turns(bone)):
            return None
        if is_object(handle) or convention.is_control(handle.name):
            return Rank.NAMED
        if _INTERNAL.match(handle.name) and not handle.custom_shape:
            return None
        deformer = handle.bone.use_deform and bone in self.constrained and bone not in self.ik_links
        if deformer and not handle.custom_shape and self._has_shapes:
            return Rank.HIDDEN
        secondary = _SECONDARY.search(handle.name)
        if not is_visible(handle):
            return Rank.HIDDEN if not handle.custom_shape else Rank.TUCKED_TWEAK if secondary else Rank.TUCKED_AWAY
        if secondary:
            return Rank.SECONDARY
        return Rank.SHAPED if handle.custom_shape else Rank.PLAIN

    def _add_constraint(self, bone: bpy.types.PoseBone, constraint: bpy.types.Constraint) -> None:
        kind = constraint.type
        if kind in LIMITS or not has_target(constraint):
            return
        moved = [bone]
        if kind in ("IK", "SPLINE_IK"):
            chain = [bone, *bone.parent_recursive]
            moved = chain[not getattr(constraint, "use_tail", True) :][: constraint.chain_count or None]
        links = [self._index[link.name] for link in moved]
        sources: list[tuple[int, tuple]] = [(link, (constraint,)) for link in links]
        for target in constraint.targets if kind == "ARMATURE" else [constraint]:
            aimed_at = self._numbers(getattr(target, "target", None), getattr(target, "subtarget", ""))
            sources += [(source, (constraint, target)) for source in aimed_at]
        if kind == "IK":
            poles = self._numbers(constraint.pole_target, constraint.pole_subtarget)
            sources += [(pole, (constraint,)) for pole in poles]
            self.poles.update(poles)
            self.ik_targets.update(aimed_at)
            self.ik_links.update(links)
        self.constrained.update(links)
        for link in links:
            self._sources[link] += sources

    def _numbers(self, obj: bpy.types.Object | None, bone: str) -> list[int]:
        """The handles that a constraint's target is, or follows."""
        if obj == self._handles.armature:
            return [self._index[bone]] if bone in self._index else []
        if obj and obj in self._handles.objects:
            return [self._index[OBJECT_PREFIX + obj.name]]
        return self._behind(obj) if obj and obj.type != "ARMATURE" else []

    def _behind(self, obj: bpy.types.Object, depth: int = 4) -> list[int]:
        """The handles that an object follows, through a few others at most."""
        found = []
        for holder, name in references(obj) if depth else ():
            source = getattr(holder, name)
            if source == self._handles.armature or source in self._handles.objects:
                bones = [obj.parent_bone if holder == obj else getattr(holder, "subtarget", "")]
                found += [number for bone in bones for number in self._numbers(source, bone)]
            elif source.type != "ARMATURE":
                found += self._behind(source, depth - 1)
        return found

    def _add_driver(self, curve: bpy.types.FCurve) -> None:
        bone, driven = self._parse(curve.data_path)
        if bone is None or not driven.startswith((*_TRANSFORMS, "constraints")):
            return
        if driven.startswith(_TRANSFORMS):
            self._driven.add((bone, driven))
            self.constrained.add(bone)
        for variable in curve.driver.variables:
            for target in variable.targets:
                source, channel = self._parse(target.data_path)
                if variable.type != "SINGLE_PROP":
                    source = self._index.get(target.bone_target)
                    channel = "location"
                by_place = source is not None and channel.startswith(_TRANSFORMS)
                if source is not None and by_place:
                    self._sources[bone].append((source, ()))
                    self.sliders.update([source] * driven.endswith(_GATES))
                if driven.endswith(_GATES) and (switch := switch_of(variable, target)):
                    self.switches.append((bone, switch))

    def _parse(self, path: str) -> tuple[int | None, str]:
        match = _BONE_PATH.match(path)
        return (self._index.get(bpy.utils.unescape_identifier(match[1])), match[2]) if match else (None, "")


def local_copy(bone: bpy.types.PoseBone) -> bpy.types.Constraint | None:
    """The constraint that replaces its own rotation with another bone's own, if it has one."""
    copies = (each for each in bone.constraints if each.type == "COPY_ROTATION" and replaces_rotation(each))
    return next((each for each in copies if each.owner_space == each.target_space == "LOCAL"), None)


def replaces_rotation(constraint: bpy.types.Constraint) -> bool:
    if constraint.type not in ("COPY_ROTATION", "COPY_TRANSFORMS") or not has_target(constraint):
        return False
    axes = constraint.type == "COPY_TRANSFORMS" or (constraint.use_x and constraint.use_y and constraint.use_z)
    return axes and constraint.mix_mode == "REPLACE" and constraint.enabled and constraint.influence > _FULL_INFLUENCE


def has_target(constraint: bpy.types.Constraint) -> bool:
    """Without one a constraint does nothing, and IK only helps while a bone is dragged."""
    return constraint.type in ("ACTION", "PIVOT") or getattr(constraint, "target", True) is not None


def is_on(gate: Any) -> bool:
    """A constraint, or one target of an Armature constraint."""
    return bool(gate.enabled and gate.influence if isinstance(gate, bpy.types.Constraint) else gate.weight)


def is_visible(handle: Handle) -> bool:
    if is_object(handle):
        return True
    collections = handle.bone.collections
    hidden = handle.bone.hide or getattr(handle, "hide", False)  # Blender 5 has a flag for each mode.
    return not hidden and (not collections or any(collection.is_visible_effectively for collection in collections))
