"""A hidden copy of a rig to experiment on. It has the rig's mechanisms, follows no action and deforms nothing."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .handles import Handles
from .objects import shown_copy
from .reading import rest_matrices

_SPACE_SWITCH = re.compile(r"parent|space", re.IGNORECASE)
_POINTERS = ("parent", "target", "pole_target", "object")


@contextmanager
def stand_in(armature: bpy.types.Object, targets: list[bpy.types.Object]) -> Iterator[Handles]:
    """`targets` are the objects among its controls. They are copied too, like the helpers that follow its bones."""
    data = armature.data.copy()
    try:
        with ExitStack() as stack:
            originals = dict.fromkeys([armature, *targets, *_helpers(armature)])
            copies = {obj: stack.enter_context(shown_copy(obj)) for obj in originals}
            rig = copies[armature]
            rig.data = data
            data.pose_position = "POSE"
            _as_delivered(rig, set(originals))
            for copy in copies.values():
                _point_at(copy, copies | {armature.data: data})
                copy.hide_set(True)
            objects = [copies[target] for target in targets]
            places = [_rest_of(target, armature) for target in targets]
            yield Handles(rig, objects, np.concatenate([rest_matrices(rig), np.reshape(places, (-1, 4, 4))]))
    finally:
        bpy.data.armatures.remove(data)


def target_objects(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The objects that the rig's IK reaches for, less those that belong to something else, such as a grip on a prop."""
    found: dict[bpy.types.Object, None] = {}
    for constraint in (each for bone in armature.pose.bones for each in bone.constraints if each.type == "IK"):
        for obj in filter(None, (constraint.target, constraint.pole_target)):
            carrier = obj.parent
            while carrier and carrier.type == "EMPTY":
                carrier = carrier.parent
            is_marker = obj.type == "EMPTY" or (obj.type != "ARMATURE" and obj.hide_render)
            if is_marker and carrier in (None, armature) and not (obj.library or obj.constraints):
                found[obj] = None
    return list(found)


def references(obj: bpy.types.Object) -> Iterator[tuple[Any, str]]:
    """Each place where an object names another that moves it: a holder, and the name of its property."""
    bones = obj.pose.bones if obj.pose else ()
    constraints = [constraint for owner in (obj, *bones) for constraint in owner.constraints]
    weighted = (target for constraint in constraints if constraint.type == "ARMATURE" for target in constraint.targets)
    for holder in (obj, *obj.modifiers, *constraints, *weighted):
        yield from ((holder, name) for name in _POINTERS if isinstance(getattr(holder, name, None), bpy.types.Object))


def _helpers(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The objects that lie between some of the rig's bones and others, such as the curve of a spline spine."""
    sources = {armature: {getattr(*place) for place in references(armature)} - {armature}}
    pending = list(sources[armature])
    for obj in pending:
        if obj not in sources:
            sources[obj] = {getattr(*place) for place in references(obj)}
            pending += sources[obj]
    followers = [armature]
    for leader in followers:
        followers += [obj for obj in sources if leader in sources[obj] and obj not in followers]
    return followers[1:]


def _point_at(copy: bpy.types.Object, copies: dict[bpy.types.ID, bpy.types.ID]) -> None:
    drivers = copy.animation_data.drivers if copy.animation_data else ()
    variables = [(target, "id") for curve in drivers for each in curve.driver.variables for target in each.targets]
    for holder, name in (*variables, *(references(copy) if len(copies) > 2 else ())):
        if twin := copies.get(getattr(holder, name)):
            inverse = copy.matrix_parent_inverse.copy()
            setattr(holder, name, twin)
            if name == "parent":  # Setting one clears the inverse.
                copy.matrix_parent_inverse = inverse


def _rest_of(original: bpy.types.Object, armature: bpy.types.Object) -> Matrix:
    """An object has no rest pose. A target is put where its chain ends at rest, and a pole is taken as it is."""
    place = (armature.matrix_world.inverted_safe() @ original.matrix_world).normalized()
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if constraint.type == "IK" and constraint.target == original:
                place.translation = bone.bone.tail_local if constraint.use_tail else bone.bone.head_local
    return place


def _as_delivered(rig: bpy.types.Object, own: set[bpy.types.Object]) -> None:
    """Undo what a shot does to a rig's controls: switched parents, and constraints to other objects."""
    for bone in rig.pose.bones:
        for name, value in bone.items():
            if isinstance(value, int | float) and _SPACE_SWITCH.search(name):
                bone[name] = bone.id_properties_ui(name).as_dict().get("default", value)
        for constraint in bone.constraints if bone.custom_shape and not bone.bone.use_deform else ():
            if constraint.type != "IK" and getattr(constraint, "target", None) not in (None, rig, *own):
                constraint.enabled = False
