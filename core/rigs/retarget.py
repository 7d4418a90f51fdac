"""From any skeleton's motion to poses."""

from ..body.body import Body
from ..body.pose import Pose
from .armature import Armature, Posture
from .fit import Fit
from .mapper import map_bones


class Retargeter:
    """Maps each skeleton once, however many clips share it."""

    def __init__(self) -> None:
        self._fits: dict[object, Fit] = {}

    def read(self, armature: Armature, frames: Posture) -> tuple[Pose, Body]:
        """Poses for the skeleton's own body, above the zero of its own coordinates."""
        key = armature.names, armature.heads.tobytes()
        if key not in self._fits:
            self._fits[key] = Fit(armature, map_bones(armature))
        fit = self._fits[key]
        return fit.read(frames).raised(fit.axes[2] @ fit.origin), fit.body
