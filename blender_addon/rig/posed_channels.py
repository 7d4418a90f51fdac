"""Which properties of a rig's controls belong to a pose, and so are keyed with it."""

from collections.abc import Iterator

from ...core.body.skeleton import ROLES
from ...core.rigs.controls import PLACED, SCALED, UNTURNED, Control, Controls, side_of_finger
from ...core.rigs.roles import part_of
from ...core.rigs.skeleton import Skeleton
from ..layers import animated_paths
from .channels import Channel, Handle, can_move, can_turn, is_object, rotation_name
from .handles import Handles
from .mechanisms import is_visible

_EVEN_SCALE = 1e-3


def posed_channels(handles: Handles, skeleton: Skeleton, controls: Controls) -> list[Channel]:
    """What makes the pose, and the controls that it puts to rest, or their later keys would reach back to it."""
    keyed = animated_paths(handles.armature)
    animation = handles.armature.animation_data
    driven = {curve.data_path for curve in animation.drivers} if animation else set()
    return [
        (handles.names[index], name)
        for index, control in controls.items()
        for name in _properties(handles[index], control, index != control.bone, skeleton, keyed)
        if handles[index].path_from_id(name) not in driven
    ]


def _properties(
    bone: Handle, control: Control, is_indirect: bool, skeleton: Skeleton, keyed: set[str]
) -> Iterator[str]:
    """A location that no pose sets counts only if it is off rest, or if keys would move it."""
    is_tweak = control.kind == "idle" and is_indirect
    if is_tweak and not is_visible(bone) and not _in_use(bone, keyed):
        return
    curls = is_tweak and side_of_finger(skeleton, control.bone) is not None
    is_placed = control.kind in PLACED or (is_tweak and not curls) or bone.location.length > 0
    if can_move(bone) and (is_placed or bone.path_from_id("location") in keyed):
        yield "location"
    if can_turn(bone) and control.kind not in UNTURNED:
        yield rotation_name(bone)
    if (curls or control.kind in SCALED or _stretches(bone, control, skeleton, keyed)) and not all(bone.lock_scale):
        yield "scale"


def _stretches(bone: Handle, control: Control, skeleton: Skeleton, keyed: set[str]) -> bool:
    """Whether its scale is squash and stretch, and so a part of the pose.

    An even scale that has no key, or that sizes the whole body, the head or a hand, is the character's build.
    """
    if control.kind in ("root", "finger", *UNTURNED) or is_object(bone):
        return False
    is_uneven = max(bone.scale) - min(bone.scale) > _EVEN_SCALE
    sizes = part_of(ROLES[skeleton.owners[control.bone]]) in ("head", "hand")
    return is_uneven or (not sizes and bone.path_from_id("scale") in keyed)


def _in_use(bone: Handle, keyed: set[str]) -> bool:
    paths = (bone.path_from_id(name) for name in ("location", rotation_name(bone), "scale"))
    return not (bone.matrix_basis.is_identity and keyed.isdisjoint(paths))
