"""Poses before they are fitted: each on the body that it was made for, with what is known of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.skeleton import SIDES, other_side
from ..body.stance import Stance
from ..generated import Generated
from ..generators.scope import support_of
from ..intent.facts.measuring import misses
from ..intent.facts.sets import by_slot, mirrored, support_in
from ..intent.facts.table import Facts, Trait, known_facts
from ..intent.intent import Intent
from ..intent.settle import settle
from ..jobs import Retarget
from ..notes import Notes, Unit
from ..request import HandChoices
from .situation import stance_for

_CLOSING_STEPS = 8
_USUAL_STANCES = ("together", "hip_width", "apart")
"""A named pose brings one along without being about it."""


@dataclass(frozen=True, eq=False)
class Original:
    pose: Pose
    hands: HandChoices
    """None for fingers that it says nothing about."""
    facts: Facts = ()
    notes: Notes = ()
    """To carry out once it is on the character."""
    planted: tuple[str, ...] = ()
    """The sides whose feet stay where the character has them, if it stands on them."""

    @classmethod
    def of(cls, generated: Generated, follow_up: bool = False) -> "Original":
        """A follow-up relaxes only the hands that it was asked to."""
        facts = known_facts(generated.facts)
        left, right = (
            None if follow_up and shape == "relaxed" and f"fingers.{side}" not in by_slot(facts) else shape
            for side, shape in zip(SIDES, generated.hands, strict=True)
        )
        # Numbers are met anew on each body, and a facing counts from the character's own front.
        notes = tuple(note for note in generated.notes if note.is_destination and note.unit is not Unit.STEPS)
        is_turned = any(note.part == "body" for note in notes)
        return cls(generated.pose.centred() if is_turned else generated.pose, (left, right), facts, notes)

    @property
    def seat(self) -> float | None:
        """The height of the seat that it names."""
        return next((note.amount for note in self.notes if note.part == "seat"), None)

    def for_follow_up(self, present: Pose, named: Collection[str] = ()) -> "Original":
        """Feet stay unless their leg is `named`, or the facts take a step or put the body on something else."""
        support, before = support_in(self.facts), support_of(present)
        if support is not before and not (support and all(Trait.ON_FEET in each.traits for each in (support, before))):
            return self
        of_feet = [each for each in self.facts if each.slot.part in ("thigh", "shin", "knee_at", "foot", "step")]
        placed = [each for each in of_feet if each.value not in ("planted", "level")]
        placed += [
            each for each in self.facts if each.slot.name in ("feet", "knees") and each.value not in _USUAL_STANCES
        ]
        moved = {side for each in placed for side in each.slot.side or SIDES}
        return replace(self, planted=tuple(side for side in SIDES if side not in moved and f"foot.{side}" not in named))

    def mirrored(self) -> "Original":
        notes = tuple(note.mirrored() for note in self.notes)
        planted = tuple(other_side(f".{side}")[1:] for side in self.planted)
        return Original(self.pose.mirrored(), self.hands[::-1], mirrored(self.facts), notes, planted)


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
