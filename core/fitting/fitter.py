"""From poses on any body, or the character's own, to what is written to its rig."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.skeleton import INDEX, ROLES, SIDES, mask_of, roles_in
from ..contacts.support import Hints
from ..contacts.surface import Surface
from ..notes import Notes
from ..request import FINGERS_SWITCH, HandChoices, Options
from ..runtime import Runtime
from ..scene import Scene
from .adaptation import adapt
from .brief import Brief, Draft, movable
from .copying import copy
from .directing.director import Director
from .directing.drafts import directed, fingers_after
from .editing import edit
from .edits import blended, differing
from .hands import first_of, surface_with
from .originals import Original
from .situation import Situation

_STILL = 1e-3
"""Radians, or legs' lengths: a bone that changes less has not moved."""
_SAME_SPOT = 0.01
"""Legs' lengths."""
_SUNK = 0.05
"""Legs' lengths below the floor that draw a warning."""
_THROUGH_THE_FLOOR = "With the parts that have to stay, this pose goes through the floor."


@dataclass(frozen=True, eq=False)
class Fit:
    """See `request.Result`."""

    pose: Pose
    hands: HandChoices
    moved: tuple[str, ...]
    warnings: tuple[str, ...]
    unedited: Pose
    """Before the edits, as seen from the character's stance."""


@dataclass(frozen=True, eq=False)
class Fitter:
    """Its methods take a batch, and solve it as one."""

    scene: Scene
    options: Options
    runtime: Runtime | None = None
    """For the transfer network."""

    def transfer(
        self,
        originals: Sequence[Original],
        situations: Sequence[Situation],
        source: Body = CANONICAL,
        *,
        follow_up: bool = False,
        consecutive: bool = False,
    ) -> list[Fit]:
        """Poses from the body `source`. A follow-up changes only the joints in which it differs from the present."""
        originals = self._sided(originals)
        changing = np.tile(movable(self.options), (len(originals), 1))
        if follow_up:
            pairs = zip(situations, originals, strict=True)
            changing &= [differing(situation.canonical, original.pose, source) for situation, original in pairs]
        brief = Brief(self.scene.body, self.options, situations, changing)
        if self.options.adapt:
            draft = adapt(originals, source, brief, self.scene.seat, self.runtime, consecutive)
        else:
            draft = copy(originals, source, brief)
        return _finish(*directed(draft, brief, originals))

    def direct(self, notes: Notes, situation: Situation) -> Fit:
        """The present pose, after notes."""
        originals = self._sided([Original(situation.pose, (None, None), notes=notes)])
        brief = Brief(self.scene.body, self.options, [situation], mask_of(())[None])
        hands = [first_of(self.options.hands, fingers_after(originals[0].notes, situation.hands))]
        draft = Draft(brief.present, hands, surface_with(hands, brief.body, brief), [Hints()])
        return _finish(*directed(draft, brief, originals))[0]

    def between(self, situation: Situation, last: Pose, progress: float) -> Pose:
        """Part of the way from the present pose to one in the scene's space. A foot that both share stays planted."""
        body = self.scene.body
        first, last = situation.pose, situation.stance.to_local(last)
        surface = Surface(body, [situation.hands])
        apart = length(first.joints(body) - last.joints(body))
        shared = [side for side in SIDES if apart[INDEX[f"foot.{side}"]] < _SAME_SPOT * body.leg_length]
        pose = blended(first[None], last[None], progress, surface)[0]
        return situation.stance.to_scene(Director(situation, surface, mask_of(ROLES)).replant(pose, first, shared))

    def edit(self, situations: Sequence[Situation]) -> list[Fit]:
        """The present poses. Mirrored fingers are for the rig to swap, since only it knows them exactly."""
        options = self.options
        count = len(situations)
        originals = self._sided([Original(situation.pose, situation.hands) for situation in situations])
        changing = np.tile(movable(options) & bool(options.mirror or options.exaggeration), (count, 1))
        brief = Brief(self.scene.body, options, situations, changing)
        poses = brief.present.merged(Pose.stack([original.pose for original in originals]), changing)
        surface = surface_with([first_of(options.hands, original.hands) for original in originals], brief.body, brief)
        return _finish(Draft(poses, [options.hands] * count, surface, [Hints()] * count), brief)

    def _sided(self, originals: Sequence[Original]) -> Sequence[Original]:
        return [original.mirrored() for original in originals] if self.options.mirror else originals


def _finish(draft: Draft, brief: Brief) -> list[Fit]:
    poses = edit(draft, brief)
    moved = _moved(poses, brief)
    is_sunk = _is_sunk(poses, draft.surface, brief)
    return [
        Fit(
            pose=situation.stance.to_scene(poses[n]),
            hands=draft.hands[n] if brief.options.blend >= FINGERS_SWITCH else (None, None),
            moved=roles_in(moved[n]),
            warnings=(*draft.warnings.get(n, ()), *([_THROUGH_THE_FLOOR] if is_sunk[n] else [])),
            unedited=draft.poses[n],
        )
        for n, situation in enumerate(brief.situations)
    ]


def _moved(poses: Pose, brief: Brief) -> Array:
    """(poses, joints)"""
    body = brief.body
    turned = np.abs(poses.rotations - brief.present.rotations).max((2, 3)) > _STILL
    turned |= np.abs(poses.local() - brief.present.local()).max((2, 3)) > _STILL  # a planted foot, under a bent leg
    shifted = length(poses.joints(body) - brief.present.joints(body)) > _STILL * body.leg_length
    return turned | shifted


def _is_sunk(poses: Pose, surface: Surface, brief: Brief) -> Array:
    """(poses,) whether what has to stay has forced a pose further into the floor than the present one is."""
    is_held = ~brief.changing.all(1) | bool(brief.pins)
    if not is_held.any():
        return is_held
    depths = np.minimum(surface.clearance(brief.present), 0) - surface.clearance(poses)
    return is_held & (depths > _SUNK * brief.body.leg_length)
