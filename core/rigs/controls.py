"""The controls of a rig, and what each is for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..body.rotations import Array
from ..body.skeleton import INDEX, ROLES, SIDES, TORSO
from .names import read_name
from .placing import Placer
from .roles import limb_with
from .skeleton import Skeleton
from .tree import Tree, hierarchy

Kind = Literal[
    "master",  # places the whole character, and is left as the animator has it
    "root",  # carries the hips
    "turn",  # takes its bone's rotation
    "carry",  # and its position too
    "flexor",  # turns an upper arm or thigh, and bends the joint below it by its scale
    "effector",  # the target of an IK limb
    "pole",  # its pole
    "magnet",  # a second IK target, for the upper segment, in the place of a pole
    "swivel",  # turns an IK limb about its own line
    "joint",  # a tweak that puts back an elbow or knee which the rig lets slide as it bends
    "seed",  # a link of an IK chain, from which the solver starts
    "base",  # the first link of an IK chain that the rig leaves behind: a seed that is carried too
    "finger",  # takes its bone's rotation relative to the bone before
    "idle",  # would disturb the pose, so it goes to rest
]
PLACED = ("root", "carry", "base", "effector", "pole", "magnet", "joint")
"""The kinds whose location is part of the pose."""
SCALED = ("swivel", "flexor")
"""The kinds whose scale is."""
UNTURNED = ("pole", "joint")
SEEDS = ("seed", "base")
TURNERS = ("turn", "carry", "flexor")
"""The kinds that set their own bone's rotation, as FK does."""
_FLOOR_LEVEL = 0.25
"""Of a leg's length."""


@dataclass(frozen=True)
class Control:
    kind: Kind
    bone: int
    """The deforming bone that it follows."""


Controls = dict[int, Control]


@dataclass(frozen=True, eq=False)
class Handling:
    """How a rig is posed. Limbs go by their lower role. Objects are numbered after the armature's bones."""

    controls: Controls
    probed: bool = False
    """Whether mechanisms lie between the controls and the deforming bones."""
    drifts: bool = False
    """Whether a dependency cycle makes each evaluation depend on the one before."""
    objects: dict[str, Array] = field(default_factory=dict)
    """The objects that serve as IK targets and poles, each with a rest matrix in the armature's space."""
    grips: dict[int, Array] = field(default_factory=dict)
    """(4, 4) where a control must be for its bone to be at rest, if that is not its own rest."""
    anchors: dict[int, int] = field(default_factory=dict)
    """For each constrained bone that is or carries a control: the control that it goes with, or -1 for none."""
    relays: dict[int, int] = field(default_factory=dict)
    """IK targets whose own rotation is copied, axis for axis, to that of a hand or foot."""
    steady: frozenset[int] = frozenset()
    """The controls that work in IK and in FK alike, so that what their bone does amiss is theirs to correct."""
    hinges: dict[str, Array] = field(default_factory=dict)
    """The axis that IK or a lock makes an elbow or knee bend about."""
    planes: dict[str, Array] = field(default_factory=dict)
    """The normal of the plane in which IK bends a limb, at rest. FK may have another."""
    give: dict[str, Array] = field(default_factory=dict)
    """(2, samples) for IK that squashes and stretches as it bends: bends, and the chain's length at each."""
    least_bends: dict[str, Array] = field(default_factory=dict)
    """Radians, for a limb that IK cannot straighten, and that has a tweak at its middle joint."""
    witnesses: dict[str, Array] = field(default_factory=dict)
    """The two bones that carry the middle and the end of an IK chain. They show what it does even in FK."""
    flex: dict[str, Array] = field(default_factory=dict)
    """Radians of bend for each unit of a flexor's scale."""


def direct_controls(placer: Placer, movable: Array, inherits: Array) -> Controls:
    """For a rig without mechanisms: the bones themselves. The masks say which can move, and which inherit turns."""
    skeleton = placer.fit.skeleton
    hips = skeleton.bones["hips"]
    rig = skeleton.armature
    in_limbs = np.flatnonzero(rig.skinned & (skeleton.owners >= len(TORSO))).tolist()
    flesh = [bone for bone in in_limbs if bone in placer.free and "extra" not in read_name(rig.names[bone]).parts]
    controls = {bone: Control("idle", bone) for bone in (*skeleton.lineage, *flesh)}
    controls |= {bone: Control("turn", bone) for bone in placer.bones}
    controls |= {bone: Control("finger", bone) for bone in placer.fingers}
    controls |= {bone: Control("turn", bone) for bone in controls if not inherits[bone]}
    parenting = hierarchy(rig)
    above = list(parenting.above(hips))
    for bone in loose_bones(placer):
        holder = next((each for each in parenting.above(bone) if movable[each]), bone)
        if holder == bone or holder in (*above, *controls):
            controls[bone] = Control("carry", bone)
        else:  # A connected bone cannot move, but what it hangs from can.
            controls[holder] = Control("carry", skeleton.tree.parents[bone])
    root = next((place for place, bone in enumerate(above) if movable[bone]), 0)
    return controls | {above[root]: Control("root", hips)} | master(placer, above[root + 1 :], rig.heads)


def loose_bones(placer: Placer) -> list[int]:
    """The bones that the rig's own parenting would leave behind."""
    skeleton = placer.fit.skeleton
    posed = placer.bones | placer.fingers
    tree = skeleton.tree
    rig = hierarchy(skeleton.armature)

    def carrier(parenting: Tree, bone: int) -> int | None:
        return next((above for above in parenting.above(parenting.parents[bone]) if above in posed), None)

    moved = (bone for bone in tree.below(skeleton.bones["hips"])[1:] if rig.parents[bone] != tree.parents[bone])
    return [bone for bone in moved if bone in skeleton.lineage or carrier(rig, bone) != carrier(tree, bone)]


def master(placer: Placer, above_root: list[int], places: Array) -> Controls:
    """The first of these that lies at floor level. `places` are in the figure's space."""
    heights = places[above_root, 2]
    low = np.flatnonzero(heights < _FLOOR_LEVEL * placer.fit.body.leg_length)
    return {above_root[place]: Control("master", placer.fit.skeleton.bones["hips"]) for place in low[:1]}


def merged(settings: Iterable[Controls]) -> Controls:
    """One set of controls for every setting of a rig's switches. The first use found for a control counts."""
    controls: Controls = {}
    for setting in settings:
        controls |= {
            bone: new for bone, new in setting.items() if bone not in controls or controls[bone].kind == "idle"
        }
    return controls


def roles_driven(skeleton: Skeleton, control: Control) -> set[str]:
    """The roles that change with a control. Fingers count as none."""
    role = ROLES[skeleton.owners[control.bone]]
    limb = limb_with(role)
    if control.kind in ("effector", "pole", "magnet", "swivel", "flexor", "joint"):
        return set(limb if control.kind == "effector" else limb[:2])
    return {role} if side_of_finger(skeleton, control.bone) is None else set()


def side_of_finger(skeleton: Skeleton, bone: int) -> int | None:
    """Zero for a bone below the left hand, one for a bone below the right."""
    for number, side in enumerate(SIDES):
        if skeleton.owners[bone] == INDEX[f"hand.{side}"] and bone != skeleton.bones[f"hand.{side}"]:
            return number
    return None
