"""Why a rig has not taken a pose."""

from collections.abc import Iterator

from ...core.body.skeleton import INDEX, SIDE_NAMES, TORSO
from ...core.rigs.checking import Miss
from ...core.rigs.controls import SCALED, SEEDS, Handling, roles_driven
from ...core.rigs.fit import Fit
from ...core.rigs.roles import limb_with, part_of
from .channels import is_object
from .handles import Handles
from .mechanisms import is_on

_NAMES = {"upper_arm": "arm", "forearm": "arm", "thigh": "leg", "shin": "leg", "hips": "pelvis"}
_LIMITS = ("LIMIT_ROTATION", "LIMIT_LOCATION", "LIMIT_DISTANCE")
_STEERING = ("pole", "magnet", "swivel", *SEEDS)
_SLIGHT = 0.02
"""Of a scale, or of a constraint's influence."""


class Causes:
    """`locked` are the controls that a lock kept from their place, each with the property."""

    def __init__(self, handles: Handles, fit: Fit, handling: Handling, locked: dict[int, str]) -> None:
        self._handles = handles
        self._skeleton = fit.skeleton
        self._handling = handling
        self._locked = locked

    def of(self, misses: list[Miss]) -> list[str]:
        """A sentence for each limb or part of the torso that has missed: by how much, and why."""
        sentences: dict[tuple[str, ...], str] = {}
        for miss in sorted(misses, key=lambda miss: (part_of(miss.role) not in _NAMES, -_severity(miss))):
            limb = _limb_of(miss.role)
            if limb not in sentences:
                scaled = self._scaled(limb) if miss.fault == "stretched" else None
                cause = scaled or self.restraint(miss.role) or self._shortcoming(miss)
                sentences[limb] = f"The {_name(miss.role)} {_extent(miss)}, because {cause}."
        return [sentences[limb] for limb in sorted(sentences, key=lambda limb: INDEX[limb[0]])]

    def restraint(self, role: str) -> str | None:
        """What holds back a role that has a control, of the things that are put there on purpose."""
        return next(self._restraints(_limb_of(role)), None) if self._controls((role,)) else None

    def _restraints(self, limb: tuple[str, ...]) -> Iterator[str]:
        handles = self._handles
        controls = self._controls(limb)
        deforming = [bone for role in limb for bone in self._skeleton.chain(role)]
        links = [int(link) for role in limb for link in self._handling.witnesses.get(role, ())]
        bones = [handles[bone] for bone in dict.fromkeys([*controls, *deforming, *links])]
        live = [(bone, constraint) for bone in bones for constraint in bone.constraints if is_on(constraint)]
        for bone, constraint in live:
            target = getattr(constraint, "target", None)
            if target and target not in (handles.armature, *handles.objects):
                yield f"the constraint '{constraint.name}' on '{bone.name}' ties it to '{target.name}'"
        for control in controls:
            if control in self._locked:
                yield f"the {self._locked[control]} of '{handles[control].name}' is locked"
        for bone, constraint in live:
            if constraint.type in _LIMITS:
                yield f"the constraint '{constraint.name}' on '{bone.name}' limits it"
            elif constraint.type == "IK" and constraint.influence < 1 - _SLIGHT:
                yield f"the IK of '{bone.name}' is only partly on"
        for bone in (bone for bone in bones if not is_object(bone) and bone.is_in_ik_chain):
            if bone.use_ik_limit_x or bone.use_ik_limit_y or bone.use_ik_limit_z:
                yield f"'{bone.name}' has IK limits"

    def _scaled(self, limb: tuple[str, ...]) -> str | None:
        for control in self._controls((*limb[:2], *TORSO[:3], f"shoulder.{limb[0][-1]}"), idle=True):
            bone = self._handles[control]
            if (
                self._handling.controls[control].kind not in SCALED
                and max(abs(each - 1) for each in bone.scale) > _SLIGHT
            ):
                return f"'{bone.name}' is scaled"
        return None

    def _shortcoming(self, miss: Miss) -> str:
        kinds = {self._handling.controls[control].kind for control in self._controls((miss.role,))}
        if not kinds:
            return f"no control was found that turns '{self._handles.names[self._skeleton.bones[miss.role]]}'"
        if miss.fault == "stretched":
            return "the rig changes its length in this pose"
        if "effector" in kinds and part_of(miss.role) in _NAMES and kinds.isdisjoint(_STEERING):
            return "its IK has no pole to steer it"
        return "the rig's controls cannot take it there"

    def _controls(self, roles: tuple[str, ...], idle: bool = False) -> list[int]:
        skipped = ("master",) if idle else ("master", "idle")
        uses = {control: use for control, use in self._handling.controls.items() if use.kind not in skipped}
        return [control for control, use in uses.items() if not roles_driven(self._skeleton, use).isdisjoint(roles)]


def _limb_of(role: str) -> tuple[str, ...]:
    """A part of the torso is one by itself."""
    return limb_with(role) or (role,)


def _severity(miss: Miss) -> float:
    """A degree counts as much as a hundredth."""
    return miss.amount if miss.fault == "turned" else 100 * abs(miss.amount)


def _name(role: str) -> str:
    name = _NAMES.get(part_of(role), part_of(role))
    return name if role in TORSO else f"{SIDE_NAMES[role[-1]]} {name}"


def _extent(miss: Miss) -> str:
    if miss.fault == "turned":
        return f"is {miss.amount:.0f} degrees from this pose"
    if miss.fault == "stretched":
        return f"is {'stretched' if miss.amount > 0 else 'squashed'} by {abs(miss.amount):.0%}"
    return f"is {miss.amount:.0%} of a leg's length from its place"
