"""Where each control must go for a posture, refined by what the rig turns out to do."""

from collections.abc import Collection

import numpy as np

from ..body.rotations import Array, length, rotate, shortest_arc, to_rotvec
from ..body.skeleton import INDEX, ROLES
from .armature import Observation, Posture
from .controls import TURNERS, Control, Controls, Handling
from .fit import Fit
from .ik_limb import WORTH_A_PASS, IkLimb
from .roles import LIMBS, SEGMENTS, part_of

_MOST_CORRECTION = np.radians(30)
"""A bone that stays further off than this is held by something, and its control would only wind up."""
_WHOLE_TURN = ("hips", "head", "hand", "foot")


class Aim:
    """`rest` has every bone's 4x4 rest matrix. `reaches` lengthens IK limbs, by their lower role."""

    def __init__(
        self, fit: Fit, handling: Handling, controls: Controls, posture: Posture, rest: Array, reaches: dict[str, float]
    ) -> None:
        self._controls = controls
        self._posture = posture
        self._skeleton = skeleton = fit.skeleton
        self._joints = rest[:, :3, 3]
        self._grips = np.array([handling.grips.get(control, rest[control]) for control in controls])
        self._shift = np.zeros(3)
        """What the root control adds to the plan."""
        self._corrections = {control.bone: np.eye(3) for index, control in controls.items() if index in handling.steady}
        """What a bone's steady controls add to its turn."""
        self._steady = handling.steady
        starts = [skeleton.tree.parents[skeleton.bones[limb[0]]] for limb in LIMBS]
        self._trunk = {bone for start in starts for bone in skeleton.tree.above(start)}
        """The bones that carry the limbs."""
        self._limbs = {
            roles: IkLimb(fit, handling, roles, posture, reaches.get(roles[1], 1.0))
            for roles in LIMBS
            if handling.probed and roles[1] in skeleton.bones
        }

    def targets(self) -> Array:
        """(controls, 4, 4) where the controls go."""
        bones = [control.bone for control in self._controls.values()]
        turns = self._posture.turns[bones]
        offsets = self._grips[:, :3, 3] - self._joints[bones]
        heads = self._posture.heads[bones] + rotate(turns, offsets)
        scales = np.ones_like(heads)
        for row, (index, control) in enumerate(self._controls.items()):
            if index in self._steady:
                turns[row] = self._corrections[control.bone] @ turns[row]
            if control.kind == "root":
                heads[row] += self._shift
            elif limb := self._limb_of(control):
                turns[row], heads[row], scales[row] = limb.aim(control, turns[row], heads[row], offsets[row])
        matrices = self._grips.copy()
        matrices[:, :3, :3] = turns @ self._grips[:, :3, :3] * scales[:, None]
        matrices[:, :3, 3] = heads
        return matrices

    def follow(self, actual: Observation, moving: Collection[int]) -> bool:
        """Learn where the rig puts the hips and the start of each limb, unless the trunk is still `moving`."""
        if not self._trunk.isdisjoint(self._controls[index].bone for index in moving):
            return False
        miss = np.zeros(3)
        if any(control.kind == "root" for control in self._controls.values()):
            thighs = [self._skeleton.bones[role] for role in ("thigh.L", "thigh.R")]
            miss = (self._posture.heads[thighs] - actual.heads[thighs]).mean(0)
            self._shift += miss
        for limb in self._limbs.values():
            limb.follow(actual, miss)
        return True

    def limb_error(self, actual: Observation) -> float:
        """The worst angle in any limb that is being written, in IK or as it deforms."""
        written = {self._limb_of(control) for control in self._controls.values()}
        return max((limb.error(actual) for limb in written if limb), default=0.0)

    def refine(self, actual: Observation, moving: Collection[int], limbs: bool) -> None:
        """Learn what the rig does amiss, in the parts where no control is still `moving` into place."""
        unsettled = [self._controls[index] for index in moving]
        for limb in self._limbs.values() if limbs else ():
            own = [control for control in self._controls.values() if self._limb_of(control) is limb]
            if not any(control in own for control in unsettled if control.kind not in TURNERS):
                limb.refine(actual, own)
        for bone in self._corrections if not unsettled else ():
            error = self._error(bone, actual)
            correction = error @ self._corrections[bone]
            if length(to_rotvec(error)) > WORTH_A_PASS and length(to_rotvec(correction)) < _MOST_CORRECTION:
                self._corrections[bone] = correction

    def _limb_of(self, control: Control) -> IkLimb | None:
        role = ROLES[self._skeleton.owners[control.bone]]
        limb = next((limb for roles, limb in self._limbs.items() if role in roles), None)
        return limb if limb and control.bone in self._skeleton.lineage else None

    def _error(self, bone: int, actual: Observation) -> Array:
        """The turn that a bone lacks. Mechanisms spread twist and bend as they like, so only some bones count."""
        bones = self._skeleton.bones
        role = ROLES[self._skeleton.owners[bone]]
        if bone == self._skeleton.top_of_chest or (bone == bones[role] and part_of(role) in _WHOLE_TURN):
            return self._posture.turns[bone] @ actual.turns[bone].T
        after = bones.get(ROLES[(INDEX[role] + 1) % len(ROLES)])
        if bone == bones[role] and part_of(role) in SEGMENTS and after is not None:
            return shortest_arc(*(posture.heads[after] - posture.heads[bone] for posture in (actual, self._posture)))
        return np.eye(3)
