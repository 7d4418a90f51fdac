"""Whether a human could be in a pose: joint limits, solid flesh and balance. Shares nothing with the pose solver."""

import numpy as np

from ...core.body.body import CANONICAL, CAPSULES
from ...core.body.rotations import Array, dot, from_rotvec, inverse, length, swing_twist
from ...core.body.skeleton import LEFT, SIDES, UP
from .measures import Check, Figure, Measure, both, clearance

FLESH = 0.03
"""How far, in metres, soft parts give."""
_CONTACT = 0.05
"""A part this near to the floor bears weight."""


def _joint(bone: str, parent: str, along: Array, middle: Array | None = None) -> tuple[Measure, Measure, Measure]:
    """Degrees about X, Y and Z from the T-pose: a twist about the bone's axis `along`, and a swing about the others.

    With `middle`, a rotation vector, both are counted from there: the middle of a ball joint's range.
    """
    start = np.eye(3) if middle is None else from_rotvec(middle)

    def degrees(f: Figure) -> Array:
        swing, twist = swing_twist(inverse(f.bone(parent) @ start) @ f.bone(bone), along)
        return np.degrees(swing + twist[:, None] * along)

    return Measure(lambda f: degrees(f)[:, 0]), Measure(lambda f: degrees(f)[:, 1]), Measure(lambda f: degrees(f)[:, 2])


def _range(joint: tuple[Measure, Measure, Measure], *limits: tuple[float, float]) -> Check:
    x, y, z = (measure.within(*limit) for measure, limit in zip(joint, limits, strict=True))
    return both(x & y & z)


_pronation = _joint("forearm.L", "upper_arm.L", LEFT)[0] + _joint("hand.L", "forearm.L", LEFT)[0]

# The ranges of a supple adult. +X bows the spine and swings a leg back, +Y lowers an arm and brings a leg in,
# +Z turns to the left and swings an arm back.
LIMITS = {
    "spine": _range(_joint("chest", "hips", UP), (-60, 90), (-50, 50), (-60, 60)),
    "neck": _range(_joint("head", "chest", UP), (-75, 70), (-50, 50), (-85, 85)),
    "collarbone": _range(_joint("shoulder.L", "chest", LEFT), (-50, 50), (-50, 25), (-40, 35)),
    "shoulder": _range(_joint("upper_arm.L", "chest", LEFT, -UP * np.pi / 4), (-170, 80), (-125, 125), (-100, 125)),
    "elbow": _range(_joint("forearm.L", "upper_arm.L", LEFT), (-180, 180), (-25, 25), (-162, 12)),
    "forearm twist": both(abs(_pronation) < 110),
    "wrist": _range(_joint("hand.L", "forearm.L", LEFT), (-110, 110), (-95, 90), (-40, 50)),
    "hip": _range(_joint("thigh.L", "hips", UP, -LEFT * np.pi / 3), (-95, 112), (-100, 50), (-70, 100)),
    "knee": _range(_joint("shin.L", "thigh.L", UP), (-10, 168), (-22, 22), (-45, 45)),
    "ankle": _range(_joint("foot.L", "shin.L", UP), (-50, 80), (-45, 45), (-45, 45)),
}

_TORSO = [CAPSULES[name] for name in ("pelvis", "belly", "ribs", "chest", "neck", "head")]
# The share of each limb that is left out where it grows from the torso.
_LIMB_STARTS = {"upper_arm": 0.5, "forearm": 0, "hand": 0, "thigh": 0.6, "shin": 0, "foot": 0}
_LIMBS = [CAPSULES[f"{name}.{side}"] for name in _LIMB_STARTS for side in SIDES]
_SAMPLES = np.linspace(np.repeat(list(_LIMB_STARTS.values()), 2), 1, 12, axis=1)


def _depth_in_torso(f: Figure) -> Array:
    ends = f.poses.capsule_ends()
    limbs, torso = ends[:, _LIMBS], ends[:, _TORSO][:, None, None]
    points = limbs[:, :, :1] + _SAMPLES[..., None] * (limbs[:, :, 1:] - limbs[:, :, :1])
    offsets, axes = points[..., None, :] - torso[..., 0, :], torso[..., 1, :] - torso[..., 0, :]
    distances = length(offsets - axes * np.clip(dot(offsets, axes) / dot(axes, axes), 0, 1)[..., None])
    return (CANONICAL.radii[_LIMBS, None, None] + CANONICAL.radii[_TORSO] - distances).max((1, 2, 3))


SOLIDS = {"limb in torso": Measure(_depth_in_torso) < FLESH, "through floor": clearance > -FLESH}
sound = Check(lambda f: np.all([check.passes(f) for check in (LIMITS | SOLIDS).values()], axis=0))

# Shares of the body's mass, after Dempster's segment table.
_MASS_OF = {
    "pelvis": 0.142, "belly": 0.139, "ribs": 0.1, "chest": 0.116, "neck": 0.013, "head": 0.068,
    "upper_arm": 0.028, "forearm": 0.016, "hand": 0.006, "thigh": 0.1, "shin": 0.0465, "foot": 0.0125, "toe": 0.002,
}  # fmt: skip
_MASSES = np.array([_MASS_OF[name.split(".")[0]] for name in CAPSULES])
_IS_FOOT = np.array([name.startswith(("foot", "toe")) for name in CAPSULES])
_COMPASS = from_rotvec(np.linspace(0, 2 * np.pi, 64, endpoint=False)[:, None] * UP) @ LEFT


def _touching(f: Figure) -> Array:
    """(poses, capsules, 2) which ends of the capsules are on the floor."""
    return f.poses.capsule_ends()[..., 2] - CANONICAL.radii[:, None] < _CONTACT


def _overhang(f: Figure) -> Array:
    """How far the centre of mass lies outside the convex outline of the feet that are down."""
    ends = f.poses.capsule_ends()
    centre = _MASSES @ ends.mean(2)
    outline = ends @ _COMPASS.T + CANONICAL.radii[:, None, None]
    outline = np.where((_touching(f) & _IS_FOOT[:, None])[..., None], outline, -np.inf).max((1, 2))
    return (centre @ _COMPASS.T - outline).max(1)


on_feet_alone = Check(lambda f: _touching(f)[:, _IS_FOOT].any((1, 2)) & ~_touching(f)[:, ~_IS_FOOT].any((1, 2)))
balanced = Measure(_overhang) < FLESH
