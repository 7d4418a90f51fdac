"""Poses from another body, solved to mean the same on the character's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..body.body import Body
from ..body.parts import PARTS
from ..body.pose import Pose
from ..body.skeleton import FORWARD, INDEX, UP, mask_of, sided
from ..contacts.collisions import Untangling
from ..contacts.detection import Contacts, detect
from ..contacts.floor import SITES, site_heights
from ..contacts.surface import Surface
from ..intent.contact_goals import balance_goals, floor_goals, link_goals
from ..intent.facts.sets import hints_from
from ..intent.goals import Angle, Goal
from ..intent.intent import Intent, Terms
from ..intent.places import BoneAxis, SceneAxis
from ..intent.user_goals import sit_at
from ..papers.proposal import proposed
from ..runtime import Runtime
from ..solver.expressions import frames_of
from ..solver.solve import solve
from ..solver.unknowns import STIFFNESS
from .brief import Brief, Draft
from .copying import with_same_directions
from .hands import first_of, flat_where_resting, surface_with
from .originals import Original, with_contacts_closed
from .steadying import steadied

_TRUNK_STIFFENING = 2.5
_STIFFNESS = STIFFNESS * np.where(mask_of(("hips", "spine", "chest", "neck")), _TRUNK_STIFFENING, 1)
_BEARING_SLACK = {"head": 23, **dict.fromkeys(sided("hand"), 57), **dict.fromkeys(sided("foot"), 40)}
"""These keep their bearing in the scene, to about so many degrees, when the limb that carries them moves."""
_DANGLING = 0.2
"""Feet leave the floor once a seat lifts the body by this share of the leg's length."""
_PIN_WEIGHT = 0.05
"""Pins at their full weight would hold the search to tiny steps. What is left of a miss is closed with the edits."""

_ROUGH_STEPS = 4
_EXACT_STEPS = 10
_SOFT_FLOOR = 0.06
"""The floor's slack in the rough steps, in metres. A hard one would reject every long step that grazes it."""


def adapt(
    originals: Sequence[Original],
    source: Body,
    brief: Brief,
    seat: float | None,
    runtime: Runtime | None,
    consecutive: bool,
) -> Draft:
    """Without a runtime the solver works without the network. The corrections of `consecutive` frames are smoothed."""
    poses = with_contacts_closed(originals)
    hints = [hints_from(original.facts) for original in originals]
    contacts = detect(poses, surface_with([original.hands for original in originals], source, brief), hints)
    hands = [
        first_of(brief.options.hands, flat_where_resting(original.hands, contacts[n].palms, brief, n))
        for n, original in enumerate(originals)
    ]
    surface = surface_with(hands, brief.body, brief)

    if runtime:
        poses = proposed(poses, source, brief.body, runtime)
    poses = with_same_directions(poses, source, surface, [each.support for each in contacts])
    seats = [
        (original.seat or seat) if each.support.seated and brief.changing[n, 0] else None
        for n, (original, each) in enumerate(zip(originals, contacts, strict=True))
    ]
    if any(each is not None for each in seats):
        poses, contacts = _lifted_to_seats(poses, contacts, seats, surface)
    start = brief.present.merged(poses, brief.changing)

    solved = _solve(start, contacts, seats, surface, brief)
    if consecutive:
        solved = steadied(solved, start, surface)
    return Draft(start.merged(solved, brief.changing), hands, surface, hints)


def _lifted_to_seats(
    poses: Pose, contacts: list[Contacts], seats: list[float | None], surface: Surface
) -> tuple[Pose, list[Contacts]]:
    """The seats then carry the bodies, and so do the feet unless they dangle."""
    heights = site_heights(surface, frames_of(poses, surface.body))[:, SITES["seat"]]
    rises = np.array([0 if seat is None else seat - height for seat, height in zip(seats, heights, strict=True)])
    lifted = []
    for each, seat, rise in zip(contacts, seats, rises, strict=True):
        weights = each.support.weights * (rise <= _DANGLING * surface.body.leg_length)
        weights[SITES["seat"]] *= seat is None
        lifted.append(replace(each, support=replace(each.support, weights=weights)))
    return poses.raised(rises), lifted


def _solve(start: Pose, contacts: list[Contacts], seats: list[float | None], surface: Surface, brief: Brief) -> Pose:
    """The solver's start is also its prior, so the network's proposal stays a term of the objective."""
    body = brief.body
    intents = [Intent(goals=list(_goals(n, each, seats[n], surface, brief))) for n, each in enumerate(contacts)]
    terms = Terms.of(intents, surface, brief.present)
    # An animator may go past human limits, and a copy of their pose may follow.
    freedom = brief.freedom(brief.changing, allowed=Pose.stack([each.pose for each in contacts]), stiffness=_STIFFNESS)

    original_hulls = np.stack([each.hulls for each in contacts])
    untangling = Untangling(surface, terms.collisions.least, frames_of(start, body), original_hulls)
    rough_terms = [*terms.goals, replace(terms.floor, slack=_SOFT_FLOOR), untangling]
    guess = solve(start, rough_terms, body, freedom, _ROUGH_STEPS)
    solved = solve(start, terms.all, body, freedom, _EXACT_STEPS, guess)

    # The floor has some slack, so a body that nothing else holds is set on it exactly.
    is_loose = brief.changing[:, 0] & [seat is None and not brief.pins for seat in seats]
    return solved.raised(is_loose * (surface.clearance(start) - surface.clearance(solved)))


def _goals(index: int, contacts: Contacts, seat: float | None, surface: Surface, brief: Brief) -> Iterator[Goal]:
    body = brief.body
    yield from floor_goals(contacts.support, contacts.pose, body, brief.pins)
    for link in (link for link in contacts.links if not link.may_be_in_passing):
        parts = np.array([PARTS[part] for part in link.parts])
        yield from link_goals(link, body, surface.rest_points(np.array(index), parts))
    for role, slack in _BEARING_SLACK.items():
        for axis in (FORWARD, UP):
            yield Angle(BoneAxis(role, axis), SceneAxis(contacts.pose.rotations[INDEX[role]] @ axis), slack=slack)
    if seat is not None:
        yield sit_at(seat, body)
    if brief.pins:
        yield from (replace(goal, weight=_PIN_WEIGHT) for goal in brief.pin_goals(index))
    elif brief.changing[index, 0]:
        yield from balance_goals(contacts.support)
