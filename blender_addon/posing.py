"""Reads a character for a request, and writes the result to it. The panel, scripts and batches all come this way."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.body.pose import Pose
from ..core.body.rotations import Array
from ..core.body.skeleton import INDEX, ROLES
from ..core.errors import PosewrightError
from ..core.jobs import Edit, FollowUp, Job
from ..core.request import ENGINES, Options, Request, Result
from ..core.rigs.placing import Hands
from ..core.rigs.roles import LIMBS
from ..core.scene import Moment, Scene
from . import preferences
from .rig import Character
from .rig.channels import Channel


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

    def moment(self, editing: bool = False) -> Moment:
        """The character as it is now. For `editing`, its pose is the one under the animator's handwork."""
        character = self.character
        hands = hand_shapes(character)
        with character.under_handwork() if editing else nullcontext():
            pose = character.read_pose()
        stretch = np.zeros((len(ROLES), 3))
        if self.options.pins and not editing:  # An edit keeps the stretch itself.
            joints = pose.joints(character.body)
            for role, place in character.read_places(self.options.pins).items():
                stretch[INDEX[role]] = place - joints[INDEX[role]]
        look_at = self.choices.look_at
        if look_at is not None:
            look_at = np.linalg.solve(character.space, np.append(look_at, 1))[:3]
        return Moment(pose, hands, stretch, look_at)

    def scene(self, moments: Sequence[Moment] = ()) -> Scene:
        """By default, as it is now."""
        return Scene(self.character.body, moments or [self.moment()], self.choices.floor, self.choices.seat)

    def request(self, jobs: Sequence[Job], engine: str = ENGINES[0], moments: Sequence[Moment] = ()) -> Request:
        chosen = preferences.chosen()
        moments = moments or [self.moment(editing=all(isinstance(job, Edit | FollowUp) for job in jobs))]
        return Request(jobs, engine, self.scene(moments), self.options, chosen.model, chosen.device)

    def write(self, result: Result, mirroring: bool = False) -> list[Channel]:
        """Pose the rig. Returns the channels of the whole pose: one left unkeyed would drift with later poses.

        With `mirroring`, the fingers and the handwork change sides, which only the rig knows exactly.
        """
        character = self.character
        only = self.choices.only
        if result.moved is None:
            return character.write_pose(result.pose, result.hands, only)
        bones = character.controls(only)
        pinned = {role for limb in LIMBS for role in limb if limb[2] in self.options.pins}
        mirrored = {bone for bone in bones if mirroring and pinned.isdisjoint(character.roles_of([bone]))}
        with character.under_handwork(result.hands, mirrored):
            self._write_changes(result.pose, self._hands(result, mirroring), result.moved, bones)
        return character.channels(only)

    def warnings(self, result: Result) -> list[str]:
        """On a result that has been written."""
        return [*result.warnings, *self.character.warnings()]

    def _hands(self, result: Result, mirroring: bool) -> Hands:
        if not mirroring:
            return result.hands
        from_left, from_right = self.character.hands_to_swap()
        return result.hands[0] or from_right, result.hands[1] or from_left

    def _write_changes(self, pose: Pose, hands: Hands, moved: Collection[str], bones: set[str]) -> None:
        """Of these controls, those whose roles have not moved are left exactly as they are."""
        character = self.character
        fingers = {bone for bone in bones if any(hands) and not character.roles_of([bone])}
        moving = {bone for bone in bones if character.roles_of([bone]).intersection(moved)}
        moving |= character.dragged_by(moving) & bones
        if moving:
            character.write_pose(pose, hands, moving | fingers)
        elif fingers:
            character.write_hands(hands, fingers)
