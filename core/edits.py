"""Changes to one pose that need no model: placing, merging, pushing, aiming and pinning."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from .body.body import CANONICAL, CAPSULE_JOINTS, CAPSULES, Body
from .body.pose import Pose
from .body.rotations import Array, dot, from_rotvec, inverse, length, rotate, to_rotvec, unit
from .body.skeleton import ARM, FORWARD, INDEX, MOVED_BY, ROLES, SIDES, UP, sided
from .solver.angles import to_angles
from .solver.physics import physics_of
from .solver.rules import WORLD, Rules, direction, frames_of, point
from .solver.solve import Term, solve
from .transfer.ground import Support
from .transfer.surface import RELAXED, surface_of

_ACROSS = np.array([1.0, 1, 0])
_TOUCHING = 0.04
"""Parts nearer than this share of the leg's length are in contact."""
# Exaggeration pushes away from standing at ease. Elbows and knees start bent: a nearly straight one straightens.
_AT_EASE = {"upper_arm": (0, 80, 0), "forearm": (0, 0, -25), "shin": (15, 0, 0)}
# The share of a glance that each joint takes, and the most that the head turns from the chest: about Z, up, down.
_GLANCE = {"chest": 0.15, "neck": 0.4, "head": 1.0}
_FURTHEST_GLANCE = np.radians([90, 60, 65])


@dataclass(frozen=True, eq=False)
class Stance:
    """Where on the floor a figure's hips are, and which way they face."""

    position: Array
    heading: float

    @classmethod
    def of(cls, pose: Pose) -> "Stance":
        return cls(pose.root * _ACROSS, float(pose.heading()))

    def deliberate(self, body: Body) -> "Stance":
        """Without the sway and twist that belong to a pose: only a step away or a real turn counts as placement."""
        moved, turned = length(self.position) > 0.5 * body.leg_length, abs(self.heading) > np.radians(60)
        return Stance(self.position * moved, self.heading * turned)

    def placed(self, pose: Pose) -> Pose:
        turn = from_rotvec(self.heading * UP)
        return Pose(turn @ pose.rotations, rotate(turn, pose.root) + self.position)

    def removed(self, pose: Pose) -> Pose:
        turn = from_rotvec(-self.heading * UP)
        return Pose(turn @ pose.rotations, rotate(turn, pose.root - self.position))


def _mask(roles: Collection[str]) -> Array:
    return np.array([role in roles for role in ROLES])


def merged(old: Pose, new: Pose, roles: Collection[str]) -> Pose:
    """`new` at these joints and `old` at the rest, each relative to its parent. The position goes with the hips."""
    taken = _mask(roles)
    return Pose.from_local(np.where(taken[:, None, None], new.local(), old.local()), new.root if taken[0] else old.root)


def unmoved_by(roles: Collection[str]) -> tuple[str, ...]:
    """The roles that stay exactly in place, however these are turned."""
    return tuple(role for role, moved in zip(ROLES, MOVED_BY @ _mask(roles), strict=True) if not moved)


def differing(old: Pose, new: Pose, body: Body) -> tuple[str, ...]:
    """The joints that are turned differently in their parents, and the hips if they have tipped, risen or sunk."""
    differs = np.abs(to_angles(new) - to_angles(old)).max(-1) > 0.02
    tipped = np.abs(new.rotations[0] - old.rotations[0]).max() > 0.02
    differs[0] = tipped or (differs[INDEX["thigh.L"] :].any() and abs(new.root - old.root)[2] > 0.01 * body.leg_length)
    return tuple(role for role, changed in zip(ROLES, differs, strict=True) if changed)


def blended(old: Pose, new: Pose, amount: float, body: Body) -> Pose:
    """Part of the way from `old` to `new`, without sinking into the floor or leaving it on the way."""
    pose, clearance = old.blended(new, amount), surface_of(body, RELAXED).clearance
    return pose.raised((1 - amount) * clearance(old) + amount * clearance(new) - clearance(pose))


def exaggerated(pose: Pose, amount: float, body: Body) -> Pose:
    """Pushed further from standing at ease (up to 1), or nearer to it (down to -1). What touches goes on touching."""
    ease = from_rotvec(np.radians([_sided(role, _AT_EASE.get(role.split(".")[0], (0, 0, 0))) for role in ROLES]))
    stance = Stance.of(pose)
    away = to_rotvec(inverse(ease) @ stance.removed(pose).local())
    # The push fades out as a joint nears half a turn, and as the hips near a quarter: lying down stays lying down.
    angles = length(away)
    push = np.sin(angles)
    push[0] = np.sin(min(2 * angles[0], np.pi)) / 2
    local = ease @ from_rotvec(away + unit(away) * 0.5 * amount * push[:, None])
    pushed = stance.placed(Pose.from_local(local, pose.root * UP))
    pushed = pushed.raised(pose.clearance(body) - pushed.clearance(body))
    physics = physics_of(body).allowing(frames_of(pose, body)[None])
    terms: list[Term] = [_contacts(pose, body), physics.floor, physics.collisions]
    if _is_seated(pose, body):
        terms += _equal(point(0, body.rest[0], body), pose.root, 0.002 * body.leg_length)
    return solve(Pose.stack([pushed]), terms, body, allowed=Pose.stack([pose]))[0]


def looking_at(pose: Pose, target: Array, body: Body) -> Pose:
    """The face turned to a point, as far as a neck goes. The chest helps a little, and hands keep their contacts."""
    head, chest = INDEX["head"], pose.rotations[INDEX["chest"]]
    eyes = body.ends[CAPSULES["head"]].mean(0)[None]
    aimed = pose
    for _ in range(4):  # the eyes move as the head turns
        x, y, z = unit(target - aimed.carry(eyes, np.array([head]), body)[0]) @ chest
        sideways, up, down = _FURTHEST_GLANCE
        angles = np.clip([np.arcsin(-z), np.arctan2(x, -y)], [-up, -sideways], [down, sideways])
        rotations = pose.rotations.copy()
        for role, share in _GLANCE.items():
            pitch, yaw = angles * share
            rotations[INDEX[role]] = chest @ from_rotvec(yaw * UP) @ from_rotvec([pitch, 0, 0])
        aimed = Pose(rotations, pose.root)
    contacts, start = _contacts(pose, body), Pose.stack([aimed])
    if contacts.errors(frames_of(start, body)).max(initial=0) < 1:
        return aimed
    arms, still = sided(*ARM), pin_rules(aimed, ["hips"], body)
    return merged(aimed, solve(start, [contacts, still], body, locked=~_mask(arms), allowed=start)[0], arms)


def pinned(pose: Pose, reference: Pose, pins: Collection[str], body: Body, free: Collection[str] = ROLES) -> Pose:
    """The nearest pose that has the pinned bones where `reference` has them, changing only the `free` joints."""
    floor = min(pose.clearance(body), reference.clearance(body))  # wherever it is, neither pose goes below this
    start = Pose.stack([pose.raised(-floor)])
    rules = pin_rules(reference.raised(-floor), pins if "hips" in free else [*pins, "hips"], body)
    if rules.errors(frames_of(start, body)).max() < 1:
        return pose
    solved = solve(start, [rules, physics_of(body).floor], body, locked=~_mask(free), iterations=60)
    return merged(pose, solved[0].raised(floor), free)


def reaching(pose: Pose, places: Mapping[str, Array], body: Body) -> Pose:
    """The nearest pose that has these joints at these places, with their bones turned as they are."""
    rules, start = pin_rules(pose, places, body, places), Pose.stack([pose])
    if rules.errors(frames_of(start, body)).max(initial=0) < 6:
        return pose
    return solve(start, [rules], body, iterations=40, allowed=start)[0]


def pin_rules(reference: Pose, roles: Collection[str], body: Body, places: Mapping[str, Array] = {}) -> Rules:
    """Each role's joint stays at its place, by default that in `reference`, and its bone stays turned as it is."""
    joints, rules = reference.joints(body), []
    for role, joint in ((role, INDEX[role]) for role in roles):
        rules += _equal(point(joint, body.rest[joint], body), places.get(role, joints[joint]), 5e-4 * body.leg_length)
        for axis in (FORWARD, UP):
            rules += _equal(direction(joint, axis), reference.rotations[joint] @ axis, 0.01)
    return Rules.join(rules)


def most_distinct(poses: Pose, count: int) -> list[int]:
    """The indices of the first pose and then, each time, of the one that is least like any chosen so far."""
    joints = poses.joints()
    distances = length(joints[:, None] - joints[None]).mean(-1)
    chosen = [0]
    while len(chosen) < min(count, len(poses)):
        nearest = distances[chosen].min(0)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return chosen


def set_apart(pose: Pose, others: Pose, distance: float) -> Pose:
    """A canonical pose, pushed or softened if need be until some joint is this far from its place in each other."""
    for amount in (0, 0.5, -0.5, 0.9, -0.9):
        trial = exaggerated(pose, amount, CANONICAL) if amount else pose
        if length(others.joints() - trial.joints()).max(-1).min() >= distance:
            return trial
    return pose


def _is_seated(pose: Pose, body: Body) -> bool:
    """On something unseen: behind its feet, or with them dangling."""
    support = Support.of(pose, surface_of(body, RELAXED), ())
    thighs = pose.rotations[[INDEX[role] for role in sided("thigh")], 2, 2]
    return support.seated or bool(support.flight > 0 and np.abs(thighs).max() < 0.6 < pose.rotations[0, 2, 2])


def _contacts(pose: Pose, body: Body) -> Rules:
    """Rules that keep on the floor what is on it, and each hand on the part of the body that it touches."""
    ends, joints, near = pose.capsule_ends(body), pose.joints(body), _TOUCHING * body.leg_length
    expressions, up, rules = physics_of(body).ends, direction(WORLD, UP), []
    for capsule, end in np.argwhere(ends[..., 2] - body.radii[:, None] < near):
        height = ends[capsule, end, 2]
        rules.append(Rules.one(expressions[capsule, end], up, height, height, near / 8))
    for side in SIDES:
        foot, hand = INDEX[f"foot.{side}"], CAPSULES[f"hand.{side}"]
        if ends[CAPSULES[f"foot.{side}"], :, 2].min() - body.radii[CAPSULES[f"foot.{side}"]] < near:
            for axis in np.eye(3)[:2]:
                slope = (pose.rotations[foot] @ axis)[2]
                rules.append(Rules.one(direction(foot, axis), up, slope, slope, 0.05))
        palm, along = ends[hand].mean(0), ends[:, 1] - ends[:, 0]
        shares = np.clip(dot(palm - ends[:, 0], along) / np.maximum(dot(along, along), 1e-12), 0, 1)
        gaps = length(ends[:, 0] + shares[:, None] * along - palm) - body.radii - body.radii[hand]
        gaps[MOVED_BY[CAPSULE_JOINTS, INDEX[f"upper_arm.{side}"]]] = np.inf
        if gaps.min() < near:
            joint = CAPSULE_JOINTS[gaps.argmin()]
            spot = point(joint, body.rest[joint] + (palm - joints[joint]) @ pose.rotations[joint], body)
            rules += _equal(expressions[hand].mean(0) - spot, np.zeros(3), near / 4)
            wrist = CAPSULE_JOINTS[hand]
            facing = direction(joint, pose.rotations[wrist] @ UP @ pose.rotations[joint])
            rules += _equal(direction(wrist, UP) - facing, np.zeros(3), 0.2)
    return Rules.join(rules)


def _equal(expression: Array, value: Array, slack: float) -> list[Rules]:
    axes = direction(WORLD, np.eye(3))
    return [Rules.one(expression, axis, part, part, slack) for axis, part in zip(axes, value, strict=True)]


def _sided(role: str, degrees: tuple[int, int, int]) -> Array:
    return np.multiply(degrees, (1, -1, -1) if role.endswith(".R") else 1)
