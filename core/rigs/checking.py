"""How far a rig is from the posture that it was meant to take."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from ..body.body import Body
from ..body.pose import Pose
from ..body.rotations import Array, angle_between, from_rotvec, length, to_rotvec
from ..body.skeleton import INDEX, ROLES, TORSO
from .armature import Observation, Posture
from .fit import Fit
from .roles import LIMBS, MAP_ROLES, part_of, roles_above
from .tree import along_segments, hierarchy

Fault = Literal["turned", "stretched", "displaced", "skin"]

_MOST_DEGREES = {"hips": 15, "chest": 15, "head": 15, "hand": 10, "foot": 10}
_MOST_SEGMENT_DEGREES = 5
MOST_STRETCH = 0.03
_MOST_DISPLACEMENT = 0.05
"""Of the hips, as a share of a leg's length."""
_SKIN_RADIUS = 0.25
"""Of a segment's length. The skin this near to it is taken to be its own."""
_SKIN_STRETCH = (0.3, 0.9)
"""Likewise, between where and where along it. Nearer to a joint the skin is shared."""
_SKIN_SLACK = 0.6
"""Likewise, how far that skin may end from where a rigid segment would put it."""
_SKIN_SHARE = 0.25
"""So much of it must follow, for it may include clothes and neighbours."""
_FEWEST_POINTS = 8

# Degrees about X, Y and Z from the T-pose: within the limits that riggers set, and with no two limbs alike.
_TRIALS = (
    {
        "hips": (8, 0, 25), "spine": (15, 0, -8), "chest": (8, 6, -12), "neck": (-8, 0, 12), "head": (-10, 0, 20),
        "upper_arm.L": (0, 50, -30), "forearm.L": (20, 0, -70), "hand.L": (0, 25, 0),
        "upper_arm.R": (-20, 15, 50), "forearm.R": (0, 0, 45), "hand.R": (0, 20, 0),
        "thigh.L": (-55, -10, 10), "shin.L": (70, 0, 0), "foot.L": (15, 0, 0),
        "thigh.R": (-10, 18, 0), "shin.R": (40, 0, 0), "foot.R": (-20, 0, 0),
    },
    {
        "hips": (-8, 5, -25), "spine": (-8, 10, 8), "chest": (10, 6, 12), "neck": (12, 0, -12), "head": (10, 0, -20),
        "upper_arm.L": (-20, -10, -45), "forearm.L": (-20, 0, -40), "hand.L": (0, -20, 0),
        "upper_arm.R": (0, -55, 15), "forearm.R": (0, 0, 85), "hand.R": (0, -25, 0),
        "thigh.L": (5, -15, 0), "shin.L": (35, 0, 0), "foot.L": (-15, 0, 0),
        "thigh.R": (-65, 8, -10), "shin.R": (80, 0, 0), "foot.R": (20, 0, 0),
    },
)  # fmt: skip
_TRIAL_SHIFT = np.array([0.15, -0.1, -0.2])
"""Of the hips, as shares of a leg's length."""


@dataclass(frozen=True)
class Miss:
    role: str
    fault: Fault
    amount: float
    """Degrees for a turn, and otherwise a share: of the segment, of a leg's length, or of the skin."""


def trial_poses(body: Body) -> list[Pose]:
    turns = (from_rotvec(np.radians([trial.get(role, (0, 0, 0)) for role in ROLES])) for trial in _TRIALS)
    return [Pose.from_local(local, body.rest[0] + _TRIAL_SHIFT * body.leg_length) for local in turns]


def bone_misses(fit: Fit, planned: Posture, actual: Posture) -> list[Miss]:
    """Those that an animator would notice."""
    skeleton = fit.skeleton
    misses = []
    for role, wanted, found in _segments(fit, planned, actual):
        if (degrees := float(np.degrees(angle_between(wanted, found)))) > _MOST_SEGMENT_DEGREES:
            misses.append(Miss(role, "turned", degrees))
        if abs(stretch := float(length(found) / length(wanted)) - 1) > MOST_STRETCH:
            misses.append(Miss(role, "stretched", stretch))
    for role, bone in skeleton.bones.items():
        bone = skeleton.top_of_chest if role == "chest" else bone
        if most := _MOST_DEGREES.get(part_of(role)):
            degrees = float(np.degrees(length(to_rotvec(planned.turns[bone] @ actual.turns[bone].T))))
            misses += [Miss(role, "turned", degrees)] * (degrees > most)
    thighs = [skeleton.bones[role] for role in ("thigh.L", "thigh.R")]
    away = float(length((planned.heads[thighs] - actual.heads[thighs]).mean(0))) / fit.body.leg_length
    return misses + [Miss("hips", "displaced", away)] * (away > _MOST_DISPLACEMENT)


def drift(fit: Fit, planned: Posture, actual: Posture) -> float:
    """The farthest that any joint is from its place, as a share of a leg's length."""
    joints = [bone for role, bone in fit.skeleton.bones.items() if role in INDEX]
    return float(length(planned.heads[joints] - actual.heads[joints]).max()) / fit.body.leg_length


def skin_misses(fit: Fit, actual: Observation) -> list[Miss]:
    """The limb segments whose bone has gone without the skin around it, whichever bones that is weighted to."""
    skeleton = fit.skeleton
    skin = skeleton.armature.skin
    roles = [role for limb in LIMBS for role in limb[:2] if role in skeleton.bones]
    joints = np.array([INDEX[role] for role in roles])
    starts = skeleton.joints[joints]
    ends = skeleton.joints[joints + 1]
    along, gaps = along_segments(skin.points[:, None], starts, ends)
    own = (gaps < _SKIN_RADIUS * length(ends - starts)) & (along > _SKIN_STRETCH[0]) & (along < _SKIN_STRETCH[1])
    motions = actual.motions()
    misses = []
    for role, vertices, span in zip(roles, own.T, length(ends - starts), strict=True):
        if vertices.sum() >= _FEWEST_POINTS:
            around = skin.subset(vertices)
            points = np.column_stack([around.points @ fit.axes + fit.origin, np.ones(len(around.points))])
            deformed = np.einsum("nk,nkij,nj->ni", around.weights, motions[around.bones], points)
            rigid = points @ motions[skeleton.bones[role]].T
            following = float((length(deformed - rigid) < _SKIN_SLACK * span).mean())
            misses += [Miss(role, "skin", 1 - following)] * (following < _SKIN_SHARE)
    return misses


def contradictions(fit: Fit) -> list[tuple[str, str]]:
    """Pairs of roles whose first hangs from the second in the rig's own hierarchy, and could not in a body."""
    bones = fit.skeleton.bones
    rig = hierarchy(fit.skeleton.armature)
    roles = {bone: role for role, bone in bones.items()}
    pairs = []
    for role in (role for role in MAP_ROLES if role in bones):
        carrier = next((roles[above] for above in rig.above(rig.parents[bones[role]]) if above in roles), None)
        branches = carrier in TORSO[:-1] and (role not in TORSO or role == "hips")
        if carrier and carrier not in roles_above(role) and not branches:
            pairs.append((role, carrier))
    return pairs


def _segments(fit: Fit, planned: Posture, actual: Posture) -> list[tuple[str, Array, Array]]:
    """Each upper and lower limb segment, from joint to joint, as planned and as it is."""
    skeleton = fit.skeleton
    segments = []
    for limb in LIMBS:
        for role, after in pairwise(limb):
            if (bone := skeleton.bones.get(role)) is None:
                continue
            if after in skeleton.bones:
                wanted, found = (each.heads[skeleton.bones[after]] - each.heads[bone] for each in (planned, actual))
            else:
                resting = (skeleton.joints[INDEX[after]] - skeleton.joints[INDEX[role]]) @ fit.axes
                wanted, found = (each.turns[bone] @ resting for each in (planned, actual))
            segments.append((role, wanted, found))
    return segments
