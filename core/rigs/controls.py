"""Which control does what, worked out from how a rig answers when each control is nudged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..body.rotations import Array, length, to_rotvec
from ..body.skeleton import INDEX, ROLES, SIDES, TORSO
from .armature import Posture
from .placing import Placer
from .skeleton import LIMBS, Skeleton

Kind = Literal["turn", "carry", "root", "effector", "pole", "seed", "finger", "idle"]
"""
turn: takes its bone's rotation. carry: its position too. root: carries the hips.
effector, pole: the target and the pole of an IK limb. seed: a link of an IK chain, from which the solver starts.
finger: takes its bone's rotation relative to the bone before. idle: would disturb the pose, so it goes to rest.
"""


@dataclass(frozen=True)
class Control:
    kind: Kind
    bone: int
    """The deforming bone that it follows."""


Controls = dict[int, Control]


@dataclass(frozen=True, eq=False)
class Response:
    """What happened to every bone when one control was nudged."""

    turned: Array
    """(bones,) whether it turned as the control did."""
    moved: Array
    """(bones,) whether it moved as the control did."""
    stirred: Array
    """(bones,) whether it changed at all."""
    shifted: Array
    """(bones, 3) the heads while the control was moved."""

    @classmethod
    def of(cls, base: Posture, turned: Posture, turn: Array, moved: Posture, move: Array, mask: Array) -> "Response":
        """`turn` is the nudge as a rotation vector and `move` as a displacement. Only bones in `mask` can answer."""
        turns, moves = to_rotvec(turned.turns @ base.turns.swapaxes(-1, -2)), moved.heads - base.heads
        stirred = (length(turns) > 0.02 * length(turn)) | (length(moves) > 0.02 * length(move))
        stirred |= np.abs(moved.turns - base.turns).max((1, 2)) > 0.01
        followed = length(turns - turn) < 0.25 * length(turn), length(moves - move) < 0.15 * length(move)
        return cls(followed[0] & mask, followed[1] & mask, stirred & mask, moved.heads)


def direct_controls(placer: Placer, movable: Array) -> Controls:
    """For a rig without mechanisms: the bones themselves. `movable` says whose location is free."""
    skeleton = placer.fit.skeleton
    hips, parents = skeleton.bones["hips"], skeleton.armature.parents
    fingers = [bone for hand in placer.hands for bone in hand.bones]
    controls = {bone: Control("idle", bone) for bone in between_joints(skeleton)}
    controls |= {bone: Control("turn", bone) for bone in placer.bones}
    controls |= {bone: Control("finger", bone) for bone in fingers}
    loose = (bone for bone in skeleton.tree.below(hips)[1:] if parents[bone] != skeleton.tree.parents[bone])
    controls |= {bone: Control("carry", bone) for bone in loose}
    root = hips
    while not movable[root] and parents[root] >= 0:
        root = int(parents[root])
    return controls | {root: Control("root", hips)}


def between_joints(skeleton: Skeleton) -> set[int]:
    """The mapped bones, and all that lie on the way to them from the hips."""
    return {bone for first in skeleton.bones.values() for bone in skeleton.tree.above(first)}


def choose_controls(placer: Placer, responses: dict[int, Response], ranks: dict[int, int]) -> Controls:
    """The controls of a rig in one setting of its switches. A lower rank looks more like an animator's control."""
    skeleton = placer.fit.skeleton
    tree, heads, hips = skeleton.tree, skeleton.armature.heads, skeleton.bones["hips"]

    def reach(control: int) -> int:
        """How many other controls go along with it."""
        return int(responses[control].stirred[list(responses)].sum())

    controls: Controls = {}
    trunk = [hips, skeleton.top_of_chest]
    roots = [control for control, response in responses.items() if response.moved[trunk].all()]
    if roots:
        steps = np.round(length(heads[roots] - skeleton.joints[0]) / (0.5 * placer.fit.body.leg_length))
        root = min(zip(steps, map(ranks.get, roots), (-reach(root) for root in roots), roots, strict=True))[-1]
        controls[root] = Control("root", hips)
    above_root = {other for other in roots if other != root and responses[other].moved[root]}
    spare = {control: response for control, response in responses.items() if control not in above_root}

    settled = set()
    for limb in LIMBS:
        joints = [skeleton.bones[role] for role in limb if role in skeleton.bones]
        reachers = [c for c, response in spare.items() if len(joints) == 3 and _reaches(response, joints, heads)]
        if reachers:
            effector = min(reachers, key=lambda control: (ranks[control], -reach(control)))
            controls[effector] = Control("effector", joints[2])
            settled |= {*joints[:2], *(joints[2:] if spare[effector].turned[joints[2]] else ())}

    fingers = [bone for hand in placer.hands for bone in hand.bones]
    targets = [bone for bone in tree.order if bone in placer.bones or bone in fingers]
    torso = [bone for bone in targets if skeleton.owners[bone] < len(TORSO)]
    for bone in targets:
        before = next((above for above in tree.above(tree.parents[bone]) if above in targets), None)
        after = [below for below in tree.below(bone)[1:] if below in (torso if bone in torso else targets)][:1]
        scores = {}
        for control, response in spare.items():
            backward, onward = before is not None and response.turned[before], response.turned[after].any()
            if not response.turned[bone] or (control in controls and bone != hips) or bone in settled:
                continue
            if bone in torso and not (backward and (onward or bone == torso[-1])):
                scores[control] = (ranks[control], response.turned[torso].sum(), -reach(control))
            elif not backward:
                scores[control] = (ranks[control], not onward, reach(control) * (1 if bone in fingers else -1))
        if scores:
            controls.setdefault(
                min(scores, key=scores.__getitem__), Control("finger" if bone in fingers else "turn", bone)
            )

    for control, response in spare.items():  # A broad chest or hips control takes the bend; finer ones, what is left.
        if control not in controls and ranks[control] == 0 and response.turned[trunk].sum() == 1:
            if response.stirred[list(controls)].sum() > 1:
                controls[control] = Control("turn", trunk[response.turned[trunk].argmax()])
    for control, response in spare.items():
        if stirred := [bone for bone in targets if response.stirred[bone]]:
            controls.setdefault(control, Control("idle", stirred[0]))
    return controls


def seeds(skeleton: Skeleton, links: list[int]) -> Controls:
    """The links of IK chains that lie along a limb, each with the deforming bone in its place."""
    rig = skeleton.armature
    pieces = [bone for role in ROLES[len(TORSO) :] if not role.startswith("shoulder") for bone in skeleton.chain(role)]
    found = {}
    for link in links:
        gaps = length(rig.heads[pieces] - rig.heads[link])
        if gaps.min() < 0.02 * rig.size:
            found[link] = Control("seed", pieces[gaps.argmin()])
    return found


def swivels(base: Array, shifted: Array, joints: list[int]) -> bool:
    """Whether a bent limb's middle joint has swung round, as it does when its pole moves."""
    before, after = base[joints], shifted[joints]
    span = length(np.diff(before, axis=0)).sum()
    start, middle, end = length(after - before) / span
    return bool(middle > 0.015 and max(start, end) < 0.3 * middle and _stretch(before, after) < 0.02 * middle + 0.001)


def roles_driven(skeleton: Skeleton, control: Control) -> set[str]:
    """The roles that change with a control. Fingers count as none."""
    role = ROLES[skeleton.owners[control.bone]]
    limb = next((limb for limb in LIMBS if role in limb), ())
    if control.kind in ("effector", "pole"):
        return set(limb if control.kind == "effector" else limb[:2])
    return set() if side_of_finger(skeleton, control.bone) is not None else {role}


def side_of_finger(skeleton: Skeleton, bone: int) -> int | None:
    """Zero for a bone below the left hand, one for one below the right."""
    for number, side in enumerate(SIDES):
        if skeleton.owners[bone] == INDEX[f"hand.{side}"] and bone != skeleton.bones[f"hand.{side}"]:
            return number
    return None


def merged(settings: Iterable[Controls]) -> Controls:
    """One set of controls that suits every setting of the switches. The first use found for a control counts."""
    controls: Controls = {}
    for setting in settings:
        controls |= {
            bone: new for bone, new in setting.items() if bone not in controls or controls[bone].kind == "idle"
        }
    return controls


def _reaches(response: Response, joints: list[int], rest: Array) -> bool:
    """Whether the end of the limb followed the control by bending."""
    start, _, end = response.moved[joints]
    return bool(end and not start and _stretch(rest[joints], response.shifted[joints]) < 0.03)


def _stretch(before: Array, after: Array) -> float:
    old, new = (length(np.diff(joints, axis=0)) for joints in (before, after))
    return float(np.abs(new - old).max() / old.sum())
