"""How far a named pose's facts may give. Contacts, and whatever the prompt spells out, are kept exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...body.body import CANONICAL
from ...body.pose import Pose
from ...body.rotations import Array
from ...intent.facts.measuring import rules_of, worst_of_each
from ...intent.facts.sets import in_region
from ...intent.facts.slots import Region
from ...intent.facts.table import Fact, Facts, Trait, facts_named
from ...solver.expressions import frames_of
from ...solver.rules import Rules

_OF_A_LIMB = (0.5, 1.1)
_OF_THE_BODY = (0.5, 2.5)
"""Slacks, for energies 0 and 1."""
_RECOIL = 0.8
"""Slacks that full energy adds to a lean back, which balance would otherwise keep at its least."""
_NEUTRAL = facts_named("height=tall", "feet=hip_width", "step=level", "twist=square", "spine=straight")
_LEANS_BACK = facts_named("lean=slightly_back", "lean=back")
_LEANS_FORWARD = facts_named("lean=upright", "lean=slightly_forward", "lean=forward")
_OF_THE_BODY_PARTS = ("tilt", "spine", "twist", "height", "feet", "step")
_EXACT_PARTS = ("support", "foot", "knee_at", "hands")


@dataclass(frozen=True, eq=False)
class Leeway:
    facts: Facts = ()
    energy: float = 0
    waived: Facts = ()
    """Those of them that the solver does not hold the pose to at all."""

    @classmethod
    def of(cls, facts: Facts, details: Facts, energy: float) -> "Leeway":
        return cls(tuple(fact for fact in facts if fact not in details and not _is_contact(fact)), energy)

    def waiving_the_trunk(self) -> "Leeway":
        return replace(self, waived=in_region(self.facts, Region.TRUNK))

    def energy_for(self, fact: Fact) -> float | None:
        return self.energy if fact in self.facts else None

    def rules(self, facts: Sequence[Fact]) -> Rules:
        return Rules.join(
            [_waived(fact) if fact in self.waived else widened(fact, self.energy_for(fact)) for fact in facts]
        )

    def misses(self, pose: Pose, facts: Sequence[Fact]) -> Array:
        """(facts,) in slacks, past what each may give."""
        return worst_of_each(self.rules(facts).errors(frames_of(pose, CANONICAL)), facts)


@lru_cache(maxsize=2048)
def widened(fact: Fact, energy: float | None) -> Rules:
    """What the trunk and the legs do may be overdone, and never underdone. Without an energy, a fact is exact."""
    rules = rules_of(fact)
    if energy is None:
        return rules
    of_the_body = fact.slot.part in _OF_THE_BODY_PARTS
    below = above = np.interp(energy, (0, 1), _OF_THE_BODY if of_the_body else _OF_A_LIMB) * rules.slack
    if fact in _LEANS_BACK:
        above = -energy * _RECOIL * rules.slack * (rules.high < 1)
    elif fact.slot.part == "height":
        above = 0 * above
    elif fact in _LEANS_FORWARD:
        below = 0 * below
    elif fact not in _NEUTRAL and (of_the_body or fact.slot.region is Region.TRUNK):
        below, above = below * (rules.low <= 0), above * (rules.high >= 0)
    return replace(rules, low=rules.low - below, high=rules.high + above)


def _waived(fact: Fact) -> Rules:
    return Rules.idle(len(fact.goals))


def _is_contact(fact: Fact) -> bool:
    return fact.slot.part in _EXACT_PARTS or Trait.HAND_TOUCHES in fact.traits or fact.value.startswith("on_")
