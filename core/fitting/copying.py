"""The same limb directions on another body."""

from collections.abc import Sequence

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import rotate, shortest_arc
from ..body.skeleton import INDEX, PARENTS, ROLES, sided
from ..contacts.support import Support, find_support
from ..contacts.surface import Surface
from ..intent.facts.sets import hints_from
from ..solver.expressions import frames_of
from .brief import Brief, Draft
from .hands import first_of, surface_with
from .originals import Original


def copy(originals: Sequence[Original], source: Body, brief: Brief) -> Draft:
    """Without adapting."""
    poses = Pose.stack([original.pose for original in originals])
    hints = [hints_from(original.facts) for original in originals]
    own_surface = surface_with([original.hands for original in originals], source, brief)
    supports = find_support(poses, frames_of(poses, source), own_surface, hints)
    hands = [first_of(brief.options.hands, original.hands) for original in originals]
    surface = surface_with(hands, brief.body, brief)
    poses = with_same_directions(poses, source, surface, supports)
    return Draft(brief.present.merged(poses, brief.changing), hands, surface, hints)


def with_same_directions(poses: Pose, source: Body, surface: Surface, supports: Sequence[Support]) -> Pose:
    """On the surface's body, which rests on the floor or flies as high for its legs."""
    body = surface.body
    poses = _within_rig(poses.rescaled(source, body), body)
    flights = np.array([support.flight for support in supports]) * source.size
    return poses.raised(flights * body.leg_length / source.leg_length - surface.clearance(poses))


def _within_rig(poses: Pose, body: Body) -> Pose:
    """A joint that the rig lacks stays straight. A limb without its middle joint points at its end."""
    rotations = poses.rotations.copy()
    for joint in sorted(INDEX[role] for role in body.missing):
        parent = PARENTS[joint]
        if ROLES[joint] in sided("forearm", "shin"):
            upper_bone, lower_bone = np.diff(body.rest[parent : joint + 2], axis=0)
            upper = rotate(rotations[:, parent], upper_bone)
            lower = rotate(rotations[:, joint], lower_bone)
            rotations[:, parent] = shortest_arc(upper, upper + lower) @ rotations[:, parent]
        rotations[:, joint] = rotations[:, parent]
    return Pose(rotations, poses.root)
