"""From options to a request, and from its result to a posed rig. The panel, scripts and batches all come this way."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..core import edits
from ..core.body.body import CANONICAL
from ..core.body.pose import Pose
from ..core.body.rotations import Array, length
from ..core.body.skeleton import ROLES, SIDES, other_side
from ..core.engines.draw import Draw, Generated
from ..core.errors import PosewrightError
from ..core.request import Result, Target
from ..core.rigs.placing import Hands
from ..core.transfer.surface import RELAXED, surface_of
from .rig import Character
from .rig.channels import Channel

_ASTRAY, _SUNK = 0.12, 0.05
"""Of a leg's length."""
_PARTS = {"hips": ("hips",), "head": ("head",)} | {
    f"{side} {limb}": (f"{middle}.{side[0].upper()}", f"{end}.{side[0].upper()}")
    for limb, middle, end in (("arm", "forearm", "hand"), ("leg", "shin", "foot"))
    for side in ("left", "right")
}


@dataclass(frozen=True, eq=False)
class Options:
    adapt: bool = True
    floor: float = 0.0
    seat: float | None = None
    only: frozenset[str] | None = None
    """The bones that may change; all by default."""
    pins: tuple[str, ...] = ()
    follow_up: bool = False
    mirror: bool = False
    exaggeration: float = 0.0
    blend: float = 1.0
    look_at: Array | None = None
    """A point in the world."""
    hands: Hands = (None, None)


@dataclass(frozen=True, eq=False)
class Change:
    """What to write, worked out in full."""

    pose: Pose
    hands: Hands
    moving: set[str] | None
    """The controls of the body that have to move, if the others are to be left alone."""


def selected_channels(character: Character, only: Collection[str] | None) -> list[Channel]:
    if not (channels := character.channels(only)):
        raise PosewrightError("None of the selected bones poses the body: select some, or turn Only Selected off.")
    return channels


class Posing:
    """One character as it stands now, and what is to be done to it."""

    def __init__(self, character: Character, options: Options) -> None:
        self.character, self.options, self.body = character, options, character.body
        self.free = ROLES if options.only is None else tuple(character.roles_of(options.only))
        if options.only is not None:
            selected_channels(character, options.only)
        current = character.read_pose()
        self.builds_on_current = bool(options.pins or options.follow_up or options.only is not None)
        stance = edits.Stance.of(current)
        self.stance = stance if self.builds_on_current else stance.deliberate(self.body)
        self.current = self.anchors = self.stance.removed(current)
        if options.pins and "hips" not in options.pins:  # A stretched limb's end is not where its pose puts it.
            self.anchors = self.stance.removed(edits.reaching(current, character.read_places(options.pins), self.body))

    @property
    def target(self) -> Target:
        options = self.options
        target = Target(self.body, options.adapt, floor=options.floor, seat=options.seat)
        if not self.builds_on_current:
            return target
        pins = self._sides([*options.pins, *edits.unmoved_by(self.free)])
        return replace(target, current=self._mirrored(self.anchors), pins=pins)

    def conditioned(self, draw: Draw) -> Draw:
        """The draw, told about the parts of the present pose that will stay."""
        keep = self._sides(role for role in ROLES if role not in self.free)
        if not (keep or self.options.follow_up):
            return draw
        return replace(draw, start=self._start, keep=keep, follow_up=self.options.follow_up)

    def follow(self, generated: Generated) -> None:
        """Leave alone every joint that this follow-up has left alone."""
        changed = self._sides(edits.differing(self._start, generated.pose, CANONICAL))
        self.free = tuple(role for role in self.free if role in changed)

    def change_to(self, result: Result) -> Change:
        generated, follow_up = result.generated, self.options.follow_up
        left, right = (
            None if follow_up and shape == "relaxed" and f"fingers.{side}=relaxed" not in generated.facts else shape
            for side, shape in zip(SIDES, generated.hands, strict=True)
        )
        return self._change(self._mirrored(result.pose), (left, right), sparingly=follow_up)

    def adjustment(self) -> Change:
        """The options applied to the present pose. It touches only the controls that have to move."""
        hands = self.character.hands_to_swap() if self.options.mirror else (None, None)
        return self._change(self._mirrored(self.current), hands, sparingly=True)

    def write(self, change: Change) -> list[Channel]:
        """Pose the rig. Returns the channels of the whole pose: one left unkeyed would drift with later poses."""
        character, only = self.character, self.options.only
        if change.moving is None:
            return character.write_pose(change.pose, change.hands, only)
        channels = character.channels(only)
        fingers = {bone for bone, _ in channels if any(change.hands) and not character.roles_of([bone])}
        if change.moving:
            character.write_pose(change.pose, change.hands, change.moving | fingers)
        elif fingers:
            character.write_hands(change.hands, only)
        return channels

    def warnings(self, change: Change) -> list[str]:
        """On a change that has been written."""
        warnings = []
        if self.builds_on_current:
            clearance = surface_of(self.body, RELAXED).clearance
            depth = min(clearance(self.current), self.options.floor) - clearance(change.pose)
            if depth > _SUNK * self.body.leg_length:
                warnings.append("With the parts that have to stay, this pose goes through the floor.")
        return warnings + (self._overruled(change) if self.options.only is None else [])

    def _overruled(self, change: Change) -> list[str]:
        wanted, actual = (pose.joints(self.body) for pose in (change.pose, self.character.read_pose()))
        astray = length((actual - actual[0]) - (wanted - wanted[0]))
        astray[0] = length(actual[0] - wanted[0])
        far = {role for role, distance in zip(ROLES, astray, strict=True) if distance > _ASTRAY * self.body.leg_length}
        parts = [part for part, roles in _PARTS.items() if far.intersection(roles).difference(self.body.missing)]
        return [f"The rig's constraints or locks keep the {', '.join(parts)} from this pose."] if parts else []

    def _change(self, pose: Pose, hands: Hands, sparingly: bool) -> Change:
        options = self.options
        left, right = hands[::-1] if options.mirror else hands
        hands = (options.hands[0] or left, options.hands[1] or right) if options.blend >= 0.5 else (None, None)
        pose = self._edited(pose)
        moving = self._controls_that_move(pose) if sparingly or not options.blend else None
        return Change(self.stance.placed(pose), hands, moving)

    def _edited(self, pose: Pose) -> Pose:
        options, body = self.options, self.body
        if options.exaggeration:
            pose = edits.exaggerated(pose.raised(-options.floor), options.exaggeration, body).raised(options.floor)
        pose = edits.merged(self.current, pose, self.free)
        if options.look_at is not None:
            spot = np.linalg.solve(self.character.space, np.append(options.look_at, 1))[:3]
            pose = self.stance.removed(edits.looking_at(self.stance.placed(pose), spot, body))
        if options.blend != 1:
            pose = edits.blended(self.current, pose, options.blend, body)
        if options.only is not None:
            pose = edits.merged(self.current, pose, self.character.roles_of(options.only))
        return edits.pinned(pose, self.anchors, options.pins, body, self.free) if options.pins else pose

    def _controls_that_move(self, pose: Pose) -> set[str]:
        turned = np.abs(pose.rotations - self.current.rotations).max((1, 2)) > 1e-3
        moved = length(pose.joints(self.body) - self.current.joints(self.body)) > 1e-3 * self.body.leg_length
        roles = {role for role, changed in zip(ROLES, turned | moved, strict=True) if changed}
        bones = {bone for bone, _ in self.character.channels(self.options.only)}
        moving = {bone for bone in bones if roles & self.character.roles_of([bone])}
        return moving | (self.character.dragged_by(moving) & bones)

    @property
    def _start(self) -> Pose:
        """The present pose as the engines see it."""
        current = self._mirrored(self.current).raised(-self.options.floor)
        return Pose(current.rotations, current.root * CANONICAL.leg_length / self.body.leg_length)

    # A mirrored pose is made for the mirror image of what must stay, so that it fits once it is turned back.
    def _mirrored(self, pose: Pose) -> Pose:
        return pose.mirrored() if self.options.mirror else pose

    def _sides(self, roles: Iterable[str]) -> tuple[str, ...]:
        chosen = set(map(other_side, roles) if self.options.mirror else roles)
        return tuple(role for role in ROLES if role in chosen)
