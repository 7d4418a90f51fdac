"""How one pose is acted: the takes of it that the solver is to try."""

from dataclasses import dataclass

from ...body.pose import Pose
from ...intent.facts.sets import any_has, in_region
from ...intent.facts.slots import Region
from ...intent.facts.table import STANDING, Facts, Trait
from ...jobs import Generate
from .casting import busy_arms, cast
from .energy import QUIET
from .grafting import leaning_like, on_body, played_at, with_real_arms, with_spine_of
from .leeway import Leeway


@dataclass(frozen=True)
class Performance:
    draw: Generate
    energy: float
    strength: float

    def takes(self, pose: Pose, facts: Facts, leeway: Leeway) -> list[Pose]:
        """The model's pose as real performers might do it, from the best."""
        casting = cast(pose, facts, leeway, self.draw)
        movable = ~busy_arms(tuple(fact for fact in facts if fact not in leeway.facts))
        made = []
        for number, fits in enumerate(casting.fits):
            real = with_spine_of(casting.poses[number], pose, facts)
            real = leaning_like(real, pose, facts, self.energy)
            body = on_body(pose, real, facts, self.energy) if fits and is_on_feet_alone(facts) else pose
            take = with_real_arms(body, real, movable, self.energy)
            made.append(take if self.strength == 1 else played_at(take, facts, self.strength))
        return made


def is_on_feet_alone(facts: Facts) -> bool:
    return any_has(facts, Trait.ON_FEET) and not any_has(facts, Trait.PROPS)


def is_acted(facts: Facts, energy: float) -> bool:
    """A quiet pose is, only where someone stands and nothing is said of their legs."""
    return energy > QUIET or in_region(facts, Region.LEGS) == (STANDING,)
