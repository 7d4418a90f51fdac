"""Poses before they are fitted: each on the body that it was made for, with what is known of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.skeleton import SIDES
from ..body.stance import Stance
from ..generated import Generated
from ..intent.facts.measuring import misses
from ..intent.facts.sets import by_slot, mirrored
from ..intent.facts.table import Facts, Trait, known_facts
from ..intent.intent import Intent
from ..intent.settle import settle
from ..jobs import Retarget
from ..request import HandChoices
from .situation import stance_for

_CLOSING_STEPS = 8


@dataclass(frozen=True, eq=False)
class Original:
    pose: Pose
    hands: HandChoices
    """None for fingers that it says nothing about."""
    facts: Facts = ()

    @classmethod
    def of(cls, generated: Generated, follow_up: bool = False) -> "Original":
        """A follow-up relaxes only the hands that it was asked to."""
        facts = known_facts(generated.facts)
        left, right = (
            None if follow_up and shape == "relaxed" and f"fingers.{side}" not in by_slot(facts) else shape
            for side, shape in zip(SIDES, generated.hands, strict=True)
        )
        return cls(generated.pose, (left, right), facts)

    def mirrored(self) -> "Original":
        return Original(self.pose.mirrored(), self.hands[::-1], mirrored(self.facts))


def with_contacts_closed(originals: Sequence[Original]) -> Pose:
    """Their poses, with the contacts that the prompt asks for where the generator has only approached them."""
    poses = [original.pose for original in originals]
    rows = [row for row, original in enumerate(originals) if _worst_contact(original) > 1]
    if rows:
        intents = [Intent(originals[row].facts) for row in rows]
        settled = settle(Pose.stack([poses[row] for row in rows]), intents, steps=_CLOSING_STEPS)
        for n, row in enumerate(rows):
            poses[row] = settled[n]
    return Pose.stack(poses)


def seen_from_source(job: Retarget, floor: float, keeps_a_part: bool) -> Retarget:
    """The frames as seen from where their character was placed at the first, so that only its travel is left."""
    poses = job.poses
    if keeps_a_part:
        poses = Pose.stack([Stance.of(poses[frame]).to_local(poses[frame]) for frame in range(len(poses))])
    else:
        poses = stance_for(poses[0], job.body, keeps_a_part).to_local(poses)
    lowest = np.min(poses.clearance(job.body))
    is_on_that_floor = abs(lowest - floor) < abs(lowest)  # and so not in the air
    return replace(job, poses=poses.raised(-floor) if is_on_that_floor else poses)


def _worst_contact(original: Original) -> float:
    contacts = [fact for fact in original.facts if Trait.CONTACT in fact.traits]
    return misses(original.pose, contacts, CANONICAL).max() if contacts else 0
