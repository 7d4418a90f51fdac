"""The step of a fit between adapting and editing, for the poses of a batch that have notes or planted feet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.pose import Pose
from ...body.skeleton import SIDES, HandShapes
from ...contacts.surface import Surface
from ...notes import Action, Notes, described
from ...request import HandChoices
from ..brief import Brief, Draft, movable
from ..originals import Original
from .director import Director

_TURNED = 1e-6


def directed(draft: Draft, brief: Brief, originals: Sequence[Original]) -> tuple[Draft, Brief]:
    """The brief that comes back counts the joints that the notes turned among those that change."""
    if not any(original.notes or original.planted for original in originals):
        return draft, brief
    poses = []
    warnings = {}
    for n, (original, situation) in enumerate(zip(originals, brief.situations, strict=True)):
        surface = Surface(brief.body, [situation.hands_after(draft.hands[n])])
        director = Director(situation, surface, movable(brief.options), tuple(brief.pin_goals(n)), draft.hints[n])
        pose = director.replant(draft.poses[n], situation.pose, original.planted)
        result = director.direct(pose, original.notes)
        poses.append(result.pose)
        if result.unmet:
            warnings[n] = (f"The body does not go as far as this: {', '.join(described(result.unmet))}.",)
    after = Pose.stack(poses)
    turned = np.abs(after.local() - draft.poses.local()).max((2, 3)) > _TURNED
    turned[:, 0] |= np.abs(after.root - draft.poses.root).max(1) > _TURNED
    return replace(draft, poses=after, warnings=warnings), replace(brief, changing=brief.changing | turned)


def fingers_after(notes: Notes, hands: HandShapes) -> HandChoices:
    """An arm that takes the other's pose takes its fingers too."""

    def takes(side: str) -> bool:
        is_swapped = any(note.action is Action.SWAP and note.name in ("arm", "body") for note in notes)
        return is_swapped or any(note.action is Action.MATCH and note.part == f"arm.{side}" for note in notes)

    left, right = (
        shape if takes(side) and hands[0] != hands[1] else None for side, shape in zip(SIDES, hands[::-1], strict=True)
    )
    return left, right
