"""From any skeleton's motion to poses."""

from dataclasses import replace

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import inverse
from .armature import Armature, Posture
from .conventions import convention_of
from .fit import Fit
from .zero_pose import mapped_at_rest


class Retargeter:
    """Maps each skeleton once, however many clips share it. One whose zero pose is no body rests as each clip shows."""

    def __init__(self) -> None:
        self._fits: dict[object, Fit] = {}

    def read(self, armature: Armature, frames: Posture) -> tuple[Pose, Body]:
        """Poses for the skeleton's own body, above the zero of its own coordinates."""
        key = armature.names, armature.heads.tobytes()
        if not (fit := self._fits.get(key)):
            armature = replace(
                armature, deforms=convention_of(armature.names).deforms(armature.names, armature.deforms)
            )
            resting, bones, turns = mapped_at_rest(armature, frames)
            fit = Fit(resting, bones)
            frames = Posture(frames.turns @ inverse(turns), frames.heads)
            if resting is armature:
                self._fits[key] = fit
        return fit.read(frames).raised(fit.axes[2] @ fit.origin), fit.body
