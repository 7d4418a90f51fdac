"""The last step of every fit: the edits, and a solve that restores the contacts and pins that they break."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import ARM, mask_of, sided
from ..contacts.detection import Contacts, detect
from ..contacts.floor import Floor
from ..contacts.surface import Surface
from ..intent.contact_goals import held_goals
from ..intent.goals import Goal
from ..intent.intent import Intent, Terms
from ..intent.user_goals import look_at, stay_seated
from ..solver.expressions import frames_of
from ..solver.solve import rules_at, solve
from . import edits
from .brief import Brief, Draft, movable

_ARMS = mask_of(sided(*ARM))
_PAST_LIMITS_IN_A_GLANCE = edits.GLANCING | mask_of(sided("shoulder"))
_STEPS = 20
_PINNED_STEPS = 60
_PINNED_TOLERANCE = 0.1
"""Slacks. What a pin misses adds up over the poses that it is held through."""


def edit(draft: Draft, brief: Brief) -> Pose:
    """A blend comes first, and the other edits go as far as it does."""
    options = brief.options
    base = draft.poses
    if options.blend != 1:
        base = brief.present.merged(edits.blended(brief.present, base, options.blend, draft.surface), brief.changing)
    start = base
    if push := options.exaggeration * options.blend:
        start = base.merged(edits.exaggerated(base, push, draft.surface), brief.changing)
    is_looking = np.array([situation.look_at is not None for situation in brief.situations])
    if is_looking.any():
        start = Pose.stack([_looking(start[n], n, brief) for n in range(len(start))])

    goals = [list(brief.pin_goals(n)) for n in range(len(start))]
    if start is not base:
        for n, contacts in enumerate(detect(base, draft.surface, draft.hints)):
            goals[n] += _goals(contacts, start[n], n, brief)
    if start is base and not options.pins:
        return start
    # A glance alone leaves the body still, but a hand on the face goes along.
    free = brief.changing & bool(push or options.pins) | (is_looking[:, None] & _ARMS & movable(options))
    allowed = base.merged(start, is_looking[:, None] & _PAST_LIMITS_IN_A_GLANCE)
    return _restored(start, [Intent(goals=each) for each in goals], base, allowed, free, draft.surface, brief)


def _looking(pose: Pose, index: int, brief: Brief) -> Pose:
    point = brief.situations[index].look_at
    if point is None:
        return pose
    turned = pose.blended(edits.glancing(pose, point, brief.body), brief.options.blend)
    return pose.merged(turned, movable(brief.options))


def _goals(contacts: Contacts, start: Pose, index: int, brief: Brief) -> Iterator[Goal]:
    yield from held_goals(contacts, brief.body, brief.pins)
    if contacts.support.seated:
        yield from stay_seated(contacts.pose.root)
    if (point := brief.situations[index].look_at) is not None:
        yield from look_at(*edits.focus(start, point, brief.body), brief.body)


def _restored(
    start: Pose, intents: list[Intent], base: Pose, allowed: Pose, free: Array, surface: Surface, brief: Brief
) -> Pose:
    """A pose that meets its goals stays exactly as it is, and none is cleared of overlaps that it came with."""
    terms = Terms.of(intents, surface, brief.present, tolerated=base)
    if brief.options.pins:  # which may have put the base into the floor
        terms = replace(terms, floor=Floor.under(surface, frames_of(brief.present, brief.body)))
    frames = frames_of(start, brief.body)
    worst_errors = rules_at(terms.all, frames).errors(frames).max(1, initial=0)
    is_off = worst_errors > (_PINNED_TOLERANCE if brief.pins else 1)
    if not is_off.any():
        return start
    steps = _PINNED_STEPS if brief.pins else _STEPS
    solved = solve(start, terms.all, brief.body, brief.freedom(free, allowed), steps)
    return start.merged(solved, free & is_off[:, None])
