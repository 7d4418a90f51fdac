"""Reads a character for a request, and writes the result to it. The panel, scripts and batches all come this way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.body.rotations import Array, length
from ..core.body.skeleton import INDEX, ROLES
from ..core.errors import PosewrightError
from ..core.jobs import Job
from ..core.request import ENGINES, Options, Request, Result
from ..core.rigs.placing import Hands
from ..core.scene import Moment, Scene
from . import preferences
from .rig import Character
from .rig.channels import Channel

_ASTRAY = 0.12
"""Of a leg's length."""
_PARTS = {"hips": ("hips",), "head": ("head",)} | {
    f"{side} {limb}": (f"{middle}.{side[0].upper()}", f"{end}.{side[0].upper()}")
    for limb, middle, end in (("arm", "forearm", "hand"), ("leg", "shin", "foot"))
    for side in ("left", "right")
}


@dataclass(frozen=True, eq=False)
class Choices:
    """What the user has set, with the parts that only Blender can put in the worker's terms."""

    options: Options = field(default_factory=Options)
    floor: float = 0.0
    seat: float | None = None
    only: frozenset[str] | None = None
    """The bones that may change; all by default."""
    look_at: Array | None = None
    """A point in the world."""


def selected_channels(character: Character, only: Collection[str] | None) -> list[Channel]:
    if not (channels := character.channels(only)):
        raise PosewrightError("None of the selected bones poses the body: select some, or turn Only Selected off.")
    return channels


def hand_shapes(character: Character) -> tuple[str, str]:
    left, right = character.read_hands()
    return left or "relaxed", right or "relaxed"


class Posing:
    """One character, and what is to be done to it."""

    def __init__(self, character: Character, choices: Choices) -> None:
        self.character = character
        self.choices = choices
        self.options = choices.options
        if choices.only is not None:
            selected_channels(character, choices.only)
            selected = character.roles_of(choices.only)
            self.options = replace(self.options, selection=tuple(role for role in ROLES if role in selected))

    def moment(self) -> Moment:
        """The character as it is now."""
        character = self.character
        pose = character.read_pose()
        stretch = np.zeros((len(ROLES), 3))
        if self.options.pins:
            joints = pose.joints(character.body)
            for role, place in character.read_places(self.options.pins).items():
                stretch[INDEX[role]] = place - joints[INDEX[role]]
        look_at = self.choices.look_at
        if look_at is not None:
            look_at = np.linalg.solve(character.space, np.append(look_at, 1))[:3]
        return Moment(pose, hand_shapes(character), stretch, look_at)

    def scene(self, moments: Sequence[Moment] = ()) -> Scene:
        """By default, as it is now."""
        return Scene(self.character.body, moments or [self.moment()], self.choices.floor, self.choices.seat)

    def request(self, jobs: Sequence[Job], engine: str = ENGINES[0], moments: Sequence[Moment] = ()) -> Request:
        chosen = preferences.chosen()
        return Request(jobs, engine, self.scene(moments), self.options, chosen.model, chosen.device)

    def write(self, result: Result, swap_hands: bool = False) -> list[Channel]:
        """Pose the rig. Returns the channels of the whole pose: one left unkeyed would drift with later poses."""
        character = self.character
        only = self.choices.only
        hands: Hands = result.hands
        if swap_hands:
            from_left, from_right = character.hands_to_swap()
            hands = (hands[0] or from_right, hands[1] or from_left)
        if result.moved is None:
            return character.write_pose(result.pose, hands, only)
        channels = character.channels(only)
        bones = {bone for bone, _ in channels}
        fingers = {bone for bone in bones if any(hands) and not character.roles_of([bone])}
        moving = {bone for bone in bones if character.roles_of([bone]).intersection(result.moved)}
        moving |= character.dragged_by(moving) & bones
        if moving:
            character.write_pose(result.pose, hands, moving | fingers)
        elif fingers:
            character.write_hands(hands, only)
        return channels

    def warnings(self, result: Result) -> list[str]:
        """On a result that has been written."""
        return [*result.warnings, *(self._overruled(result) if self.choices.only is None else [])]

    def _overruled(self, result: Result) -> list[str]:
        body = self.character.body
        wanted, actual = (pose.joints(body) for pose in (result.pose, self.character.read_pose()))
        astray = length((actual - actual[0]) - (wanted - wanted[0]))
        astray[0] = length(actual[0] - wanted[0])
        far = {role for role, distance in zip(ROLES, astray, strict=True) if distance > _ASTRAY * body.leg_length}
        parts = [part for part, roles in _PARTS.items() if far.intersection(roles).difference(body.missing)]
        return [f"The rig's constraints or locks keep the {', '.join(parts)} from this pose."] if parts else []
