"""From a pose on one body to the same pose on a character."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import edits
from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, rotate, shortest_arc
from ..body.skeleton import FORWARD, INDEX, PARENTS, ROLES, UP, sided
from ..facts.settle import settle
from ..facts.vocabulary import Facts, misses, slot_of
from ..request import Target
from ..runtime import Runtime
from ..solver.physics import physics_of
from ..solver.rules import WORLD, Rules, direction
from ..solver.solve import STIFFNESS, Term, solve
from .clearance import Clearance
from .ground import Ground, Support, seat_height
from .links import Links
from .proposal import proposed
from .surface import RELAXED, Hands, Surface, fixed_to, surface_of
from .terms import rules, yielding

_CONTACT_SLOTS = {"support", "hands", *sided("hand", "elbow_at", "knee_at", "foot")}
_STIFFNESS = STIFFNESS * [2.5 if role.split(".")[0] in ("hips", "spine", "chest", "neck") else 1 for role in ROLES]
_AIMED = {"head": 0.4, **dict.fromkeys(sided("hand"), 1.0), **dict.fromkeys(sided("foot"), 0.7)}
"""These keep their bearing in the scene, to about so many radians, when the limb that carries them moves."""
_ROUGH_STEPS, _EXACT_STEPS = 4, 10
_SOFT_FLOOR = 0.06
"""The floor's slack in the rough steps. A hard one would reject every long step that grazes it."""
_DANGLING = 0.2
"""Feet leave the floor once a seat lifts the body by this share of the leg's length."""


@dataclass(frozen=True, eq=False)
class _Original:
    """The pose on its own body, and what it means there."""

    pose: Pose
    hulls: Array
    support: Support
    links: Links


def adapt(
    pose: Pose,
    target: Target,
    facts: Facts = (),
    source: Body = CANONICAL,
    hands: Hands = RELAXED,
    runtime: Runtime | None = None,
) -> Pose:
    """`pose`, which is for the body `source`, on the target's body. Without a runtime the solver works alone."""
    own, surface = surface_of(source, hands), surface_of(target.body, hands)
    current = None if target.current is None else target.current.raised(-target.floor)
    if target.adapt:
        pose = _closed(pose, facts, source)
    support = Support.of(pose, own, facts)
    start = proposed(pose, source, target.body, runtime) if target.adapt and runtime else pose
    fitted = _copied(start, own, surface, support)
    if target.adapt:
        original = _Original(pose, own.posed(pose), support, Links.of(pose, own, facts))
        fitted = _solved(fitted, original, replace(target, current=current), surface)
    if current is not None and target.pins:
        fitted = edits.pinned(fitted, current, target.pins, target.body)
    return fitted.raised(target.floor)


def bearing_hands(pose: Pose, hands: Hands, facts: Facts = (), source: Body = CANONICAL) -> Hands:
    """The hand shapes to adapt a pose with: relaxed fingers lie flat where a palm lies on something."""
    surface = surface_of(source, hands)
    lying = Support.of(pose, surface, facts).palms | Links.of(pose, surface, facts).palms
    left, right = ("flat" if on and shape == "relaxed" else shape for shape, on in zip(hands, lying, strict=True))
    return left, right


def _copied(pose: Pose, own: Surface, surface: Surface, support: Support) -> Pose:
    """The same limb directions on another body, which rests on the floor or flies as high for its legs."""
    scale = surface.body.leg_length / own.body.leg_length
    pose = _within_rig(Pose(pose.rotations, pose.root * scale), surface.body)
    return pose.raised(support.flight * own.size * scale - surface.clearance(pose))


def _closed(pose: Pose, facts: Facts, body: Body) -> Pose:
    """With the contacts that the prompt asks for, where the generator has only approached them."""
    contacts = [fact for fact in facts if slot_of(fact) in _CONTACT_SLOTS]
    if not contacts or misses(pose, contacts, body).max() <= 1:
        return pose
    return settle(Pose.stack([pose]), [facts], body, iterations=8)[0]


def _within_rig(pose: Pose, body: Body) -> Pose:
    """A joint that the rig lacks stays straight. A limb without its middle joint points at its end."""
    rotations = pose.rotations.copy()
    for joint in sorted(INDEX[role] for role in body.missing):
        if ROLES[joint] in sided("forearm", "shin"):
            segments = np.diff(body.rest[joint - 1 : joint + 2], axis=0)
            upper, lower = rotate(rotations[joint - 1 : joint + 1], segments)
            rotations[joint - 1] = shortest_arc(upper, upper + lower) @ rotations[joint - 1]
        rotations[joint] = rotations[PARENTS[joint]]
    return Pose(rotations, pose.root)


def _solved(start: Pose, original: _Original, target: Target, surface: Surface) -> Pose:
    """The solver's start is also its prior, so the network's proposal stays a term of the objective."""
    body, support, links = target.body, original.support, original.links.within_reach_of(target.body)
    seat = target.seat if support.seated and "hips" not in target.pins else None
    if seat is not None:
        rise = seat - seat_height(start, surface)
        start = start.raised(rise)
        if rise > _DANGLING * body.leg_length:
            support = replace(support, weights=0 * support.weights)

    terms: list[Term] = []
    locked = np.array([role in body.missing for role in ROLES])
    if target.current is not None and target.pins:
        held = edits.unmoved_by([role for role in ROLES if role not in target.pins])
        start = edits.merged(start, target.current, held)
        locked |= [role in held for role in ROLES]
        loose = [role for role in target.pins if role == "hips" or role not in held]
        terms.append(edits.pin_rules(target.current, loose, body).stricter(0.1))  # `adapt` closes them afterwards
    elif support.balanced:
        balance = partial(physics_of(body).balance, standing=support.standing[None])
        terms.append(lambda frames: balance(frames).stricter(0.4 * support.balanced))

    unusable, placing = (*body.missing, *target.pins), links.placing(surface)
    terms += [
        Rules.join([_aiming(original.pose), links.turning(), support.levelling(original.pose, unusable)]),
        lambda frames: yielding(placing, frames[0], 0.5 * np.sqrt(links.weights)),
    ]
    clearance, ground = Clearance(surface, links), Ground(surface, support, target.pins, seat)
    rough = [clearance.untangling(start, original.hulls), partial(ground, slack=_SOFT_FLOOR)]
    prior, allowed = Pose.stack([start]), Pose.stack([original.pose])  # an animator may go past human limits
    guess = solve(prior, [*terms, *rough], body, _STIFFNESS, locked, _ROUGH_STEPS, allowed=allowed)
    solved = solve(prior, [*terms, clearance, ground], body, _STIFFNESS, locked, _EXACT_STEPS, guess, allowed)[0]
    if target.pins or seat is not None:
        return solved
    return solved.raised(surface.clearance(start) - surface.clearance(solved))


def _aiming(pose: Pose) -> Rules:
    joints, slack = np.array([INDEX[role] for role in _AIMED]), list(_AIMED.values())
    off = [fixed_to(joints, axis, False) - direction(WORLD, pose.rotations[joints] @ axis) for axis in (FORWARD, UP)]
    return rules(np.concatenate(off), None, 0, 0, slack * 2)
