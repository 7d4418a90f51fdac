"""The character as a fit finds it."""

from dataclasses import dataclass

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec
from ..body.skeleton import UP, HandShapes
from ..body.stance import Stance
from ..request import HandChoices
from ..scene import Moment, Scene


@dataclass(frozen=True, eq=False)
class Situation:
    """A `Moment` as seen from the character's stance: it is at the origin, faces forward, and the floor is z = 0."""

    body: Body
    stance: Stance
    pose: Pose
    hands: HandShapes
    stretch: Array
    look_at: Array | None

    @classmethod
    def of(cls, scene: Scene, moment: Moment, stance: Stance) -> "Situation":
        stance = stance.on_floor(scene.floor)
        return cls(
            body=scene.body,
            stance=stance,
            pose=stance.to_local(moment.pose),
            hands=moment.hands,
            stretch=moment.stretch @ from_rotvec(stance.heading * UP),
            look_at=None if moment.look_at is None else stance.points_to_local(moment.look_at),
        )

    @classmethod
    def at_rest(cls, scene: Scene) -> "Situation":
        rest = Pose.rest(scene.body)
        return cls.of(scene, Moment(rest), Stance.of(rest).deliberate(scene.body))

    def after(self, pose: Pose, hands: HandChoices) -> "Situation":
        """Once the character has a pose, which is in the scene's space."""
        look_at = None if self.look_at is None else self.stance.points_to_scene(self.look_at)
        moment = Moment(pose, self.hands_after(hands), look_at=look_at)
        return Situation.of(Scene(self.body, floor=self.stance.position[2]), moment, Stance.of(pose))

    def hands_after(self, chosen: HandChoices) -> HandShapes:
        return chosen[0] or self.hands[0], chosen[1] or self.hands[1]

    @property
    def canonical(self) -> Pose:
        """The present pose as the generators see it."""
        return self.pose.rescaled(self.body, CANONICAL)


def stance_for(pose: Pose, body: Body, keeps_a_part: bool) -> Stance:
    """Where a new pose goes. If it joins some of the present one, that is exactly where the hips are."""
    return Stance.of(pose) if keeps_a_part else Stance.of(pose).deliberate(body)
