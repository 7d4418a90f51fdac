"""Facts about arms and hands. Lengths are metres on the canonical body, and angles degrees."""

from functools import partial
from math import inf

from ...body.skeleton import HAND_SHAPES
from ..goals import Interval, Relation
from .figure import (
    BACK,
    COMPASS,
    DOWN,
    FRONT,
    IN,
    OUT,
    UP,
    Definition,
    Figure,
    Values,
    Vector,
    angle,
    apart,
    near,
    offset,
    tipped,
)
from .limbs import bending, pointing


def _lies_on(capsule: str, share: float, normal: Vector, other: bool = False, facing: float = 25) -> Definition:
    """The palm on a patch of skin, on the hand's own side or the other, turned from it by `facing` degrees at most."""

    def goals(f: Figure) -> list[Relation]:
        target = f.other if other else f
        flat = angle(f.axis("hand", UP), target.normal(capsule, normal), (0, facing), slack=50)
        return [near(f.palm, target.skin(capsule, share, normal)), flat]

    return goals


def _fingers_at(share: float, normal: Vector) -> Definition:
    return lambda f: [near(f.fingertips, f.skin("head", share, normal))]


def _held(capsule: str, share: float, out: Interval, front: Interval, up: Interval) -> Definition:
    """The palm in the air, in a box that is measured from the middle of a capsule and turns with the chest."""
    return lambda f: f.box(f.palm, f.skin(capsule, share), "chest", out, front, up)


def _stretched(vector: Vector, spread: float) -> Definition:
    return lambda f: [angle(f.along(part), f.axis("chest", vector), (0, spread)) for part in ("upper_arm", "forearm")]


def _on_surface(height: float, out: Interval = (-inf, inf), front: Interval = (-inf, inf)) -> Definition:
    """The hand flat at a height, measured sideways from its shoulder and forwards from the hips."""
    return lambda f: [
        *(f.above_floor("hand", share, (height, height), slack=0.04) for share in (0, 1)),
        angle(f.axis("hand", DOWN), f.axis("scene", DOWN), (0, 5), slack=30),
        offset(f.palm, f.joint("upper_arm"), f.axis("scene", OUT), out),
        offset(f.palm, f.joint("hips"), f.axis("scene", FRONT), front),
    ]


def _on_hip(f: Figure) -> list[Relation]:
    return [
        *_lies_on("pelvis", 1, (1, 0.1, 0.75))(f),
        tipped(f.along("upper_arm"), f.axis("chest", OUT), (32, 90), slack=20),
        tipped(f.along("hand"), f.axis("hips", FRONT), (25, 90), slack=40),
    ]


def _behind_back(f: Figure) -> list[Relation]:
    place = f.box(f.palm, f.skin("pelvis", 0.5, BACK), "hips", (0, 0.04), (-0.07, -0.02), (-0.03, 0.06))
    return [*place, tipped(f.along("upper_arm"), f.axis("chest", DOWN), (50, 90), slack=30)]


def _cupping_elbow(f: Figure) -> list[Relation]:
    """From below: an arm that bears another is not held up in the air."""
    hanging = tipped(f.along("upper_arm"), f.axis("chest", DOWN), (45, 90), slack=15)
    return [near(f.palm, f.other.joint("forearm"), within=0.05), hanging]


def _saluting(f: Figure) -> list[Relation]:
    return [*_fingers_at(1, (0.7, 0.75, 0.1))(f), angle(f.along("forearm"), f.along("hand"), (0, 12), slack=30)]


HAND: Values = {
    # Touching the body.
    "on_top_of_head": _lies_on("head", 1, (0.45, 0, 1)),
    "behind_head": _lies_on("head", 0.6, (0.45, -1, 0.1)),
    "on_forehead": _lies_on("head", 1, (0.2, 1, 0.4)),
    "at_brow": _saluting,
    "at_temple": _fingers_at(0.9, (1, 0.4, 0)),
    "over_eyes": _lies_on("head", 0.3, (0.45, 1, 0)),
    "at_nose": _fingers_at(0.2, (0.1, 1, 0)),
    "over_mouth": _lies_on("head", 0, (0.15, 1, -0.4)),
    "at_lips": _fingers_at(0, (0.05, 1, -0.35)),
    "at_chin": lambda f: [near(f.skin("hand", 0.6), f.skin("head", -0.4, (0.15, 0.8, -0.7)))],
    "on_cheek": _lies_on("head", 0, (0.9, 0.55, -0.35)),
    "on_ear": _lies_on("head", 0.1, (1, 0, 0)),
    "on_throat": _lies_on("neck", 0.2, (0.3, 1, 0), facing=40),
    "on_nape": _lies_on("neck", 0.7, (0.6, -1, 0), facing=40),
    "on_own_shoulder": lambda f: [near(f.fingertips, f.skin("upper_arm", 0, UP), within=0.03)],
    "on_other_shoulder": _lies_on("upper_arm", 0, (-0.3, 1, 0.6), other=True, facing=40),
    "on_other_upper_arm": lambda f: [near(f.palm, f.other.skin("upper_arm", 0.55), within=0.05)],
    "on_other_elbow": _cupping_elbow,
    "on_other_forearm": lambda f: [near(f.palm, f.other.skin("forearm", 0.5), within=0.04)],
    "on_other_wrist": lambda f: [near(f.palm, f.other.joint("hand"), within=0.04)],
    "on_chest": _lies_on("chest", 0.9, (0.1, 1, -0.2)),
    "on_heart": _lies_on("chest", 0.2, (0, 1, -0.25)),
    "on_ribs": _lies_on("ribs", 1, (0.7, 0.7, -0.4), facing=45),
    "on_other_ribs": _lies_on("ribs", 1, (0.7, 0.7, -0.6), other=True),
    "on_belly": _lies_on("belly", 1, (0.2, 1, -0.1)),
    "on_hip": _on_hip,
    "on_other_hip": _lies_on("pelvis", 1, (0.5, 0.8, 0.6), other=True, facing=45),
    "at_belt": _lies_on("pelvis", 0.9, (0.1, 1, 0.4), facing=45),
    "in_pocket": _lies_on("pelvis", 1, (0.85, 0.6, -0.25)),
    "on_lower_back": _lies_on("pelvis", 1, (0.3, -0.8, 0.7), facing=45),
    "on_buttock": _lies_on("pelvis", 1, (0.5, -1, -0.1), facing=45),
    "behind_back": _behind_back,
    "in_lap": _lies_on("thigh", 0.4, (-0.7, 1, 0), facing=60),
    "on_thigh": _lies_on("thigh", 0.55, (0.2, 1, 0)),
    "on_knee": _lies_on("thigh", 1, (0.1, 1, -0.4)),
    "on_other_knee": _lies_on("thigh", 1, (0, 1, -0.3), other=True, facing=45),
    "on_shin": _lies_on("shin", 0.35, (0.4, 1, 0), facing=50),
    "on_ankle": lambda f: [near(f.palm, f.skin("shin", 0.95), within=0.055)],
    "on_foot": lambda f: [near(f.fingertips, f.skin("foot", 0.9), within=0.05)],
    "on_other_foot": lambda f: [near(f.fingertips, f.other.skin("foot", 0.9), within=0.05)],
    # In the air, relative to the body.
    "overhead": _stretched((0.2, 0.1, 1), 14),
    "out_wide": _stretched((1, 0.05, 0), 8),
    "by_side": _stretched((0.14, 0.05, -1), 12),
    "above_head": _held("head", 1, (0, 0.12), (-0.03, 0.12), (0.2, 0.32)),
    "beside_head": _held("head", 0.5, (0.27, 0.42), (0, 0.18), (-0.03, 0.15)),
    "over_shoulder": _held("head", 0.5, (0.12, 0.3), (-0.24, -0.08), (-0.08, 0.12)),
    "before_face": _held("head", 0, (0.02, 0.13), (0.19, 0.3), (-0.08, 0.03)),
    "far_before_face": _held("head", 0, (0.02, 0.15), (0.4, 0.55), (-0.1, 0.03)),
    "before_shoulder": _held("chest", 0.5, (0.17, 0.3), (0.14, 0.28), (0.02, 0.14)),
    "before_other_shoulder": _held("chest", 0.5, (-0.24, -0.12), (0.15, 0.28), (0.02, 0.16)),
    "before_chest": _held("chest", 0.5, (0, 0.16), (0.2, 0.33), (-0.1, 0.02)),
    "far_before_chest": _held("chest", 0.5, (0, 0.2), (0.42, 0.55), (-0.08, 0.05)),
    "before_belly": _held("belly", 0.5, (0, 0.18), (0.22, 0.35), (-0.03, 0.07)),
    "far_before_belly": _held("belly", 0.5, (0, 0.2), (0.38, 0.5), (-0.02, 0.1)),
    "before_hips": _held("pelvis", 0.5, (0, 0.12), (0.14, 0.26), (-0.06, 0.04)),
    "beside_waist": _held("belly", 0.5, (0.19, 0.27), (0, 0.13), (-0.04, 0.06)),
    "beside_other_waist": _held("belly", 0.5, (-0.22, -0.1), (0.15, 0.28), (-0.06, 0.08)),
    "beside_hip": _held("pelvis", 0.5, (0.28, 0.4), (-0.04, 0.14), (-0.05, 0.08)),
    # In the scene.
    "on_table": _on_surface(0.74, (-0.14, 0.06), (0.4, 0.62)),
    "on_counter": _on_surface(1.0, (-0.12, 0.1), (0.35, 0.6)),
    "near_floor": lambda f: [
        f.above_floor("hand", 1, (0, 0.08)),
        offset(f.palm, f.joint("hips"), f.axis("scene", FRONT), (0.25, inf)),
    ],
    "on_floor": _on_surface(0),
    "on_floor_ahead": _on_surface(0, (-0.15, 0.15), (0.3, inf)),
    "on_floor_beside": _on_surface(0, (0.08, 0.35), (-0.15, 0.2)),
    "on_floor_behind": _on_surface(0, (0, 0.2), (-0.55, -0.22)),
}

ELBOW_AT: Values = {
    "tucked_in": lambda f: [tipped(f.along("upper_arm"), f.axis("chest", OUT), (-20, 10))],
    "flared_out": lambda f: [tipped(f.along("upper_arm"), f.axis("chest", OUT), (50, 90))],
    "on_knee": lambda f: [near(f.joint("forearm"), f.skin("thigh", 0.85, FRONT), within=0.045)],
    "on_other_knee": lambda f: [near(f.joint("forearm"), f.other.skin("thigh", 0.9, FRONT), within=0.05)],
    "on_table": lambda f: [f.above_floor("forearm", 0, (0.74, 0.76))],
    "on_counter": lambda f: [f.above_floor("forearm", 0, (1.03, 1.08))],
    "on_floor": lambda f: [f.on_floor("upper_arm", 1)],
}

WRIST: Values = {
    "straight": lambda f: [angle(f.along("hand"), f.along("forearm"), (0, 10))],
    "bent_back": lambda f: [
        tipped(f.along("hand"), f.axis("forearm", UP), (50, 80), slack=20),
        tipped(f.along("hand"), f.axis("scene", UP), (-10, 90), slack=25),
    ],
    "limp": lambda f: [tipped(f.along("hand"), f.axis("forearm", DOWN), (40, 65), slack=20)],
}


def _palm_faces(vector: Vector, f: Figure) -> list[Relation]:
    return [angle(f.axis("hand", DOWN), f.axis("scene", vector), (0, 22), slack=32)]


def _palms_apart(interval: Interval) -> Definition:
    return lambda f: [apart(f.palm, f.other.palm, interval)]


def _pressed(f: Figure) -> list[Relation]:
    return [
        near(f.palm, f.other.palm, within=0.005),
        angle(f.axis("hand", DOWN), f.other.axis("hand", UP), (0, 8), slack=30),
        angle(f.along("hand"), f.other.along("hand"), (0, 10), slack=30),
        angle(f.along("hand"), f.axis("chest", (0, 0.6, 1)), (0, 25), slack=60),
    ]


def _arms_crossed(f: Figure) -> list[Relation]:
    goals = [near(side.palm, side.other.skin("upper_arm", 0.75), within=0.075) for side in f.both]
    for side in f.both:
        goals.append(offset(side.joint("hand"), side.skin("ribs", 0.5, FRONT), f.axis("chest", FRONT), (0, 0.08)))
        goals.append(tipped(side.along("forearm"), side.axis("chest", IN), (55, 90)))
        goals.append(tipped(side.along("upper_arm"), f.axis("chest", DOWN), (42, 90), slack=15))
    return goals


def _wrists_crossed(f: Figure) -> list[Relation]:
    crossing = near(f.skin("forearm", 0.8), f.other.skin("forearm", 0.8), within=0.07)
    return [crossing, offset(f.palm, f.other.palm, f.axis("chest", IN), (0.1, inf))]


HANDS: Values = {
    "pressed_together": _pressed,
    "clasped": lambda f: [
        near(f.palm, f.other.palm),
        angle(f.axis("hand", DOWN), f.other.axis("hand", UP), (0, 30), slack=60),
    ],
    "on_one_handle": _palms_apart((0.05, 0.1)),
    "close": _palms_apart((0.13, 0.24)),
    "shoulder_width": _palms_apart((0.32, 0.46)),
    "far_apart": _palms_apart((0.7, inf)),
    "arms_crossed": _arms_crossed,
    "wrists_crossed": _wrists_crossed,
}

SIDED: dict[str, Values] = {
    "upper_arm": pointing("upper_arm"),
    "forearm": pointing("forearm"),
    "elbow": bending("upper_arm", "forearm"),
    "elbow_at": ELBOW_AT,
    "hand": HAND,
    "wrist": WRIST,
    "palm": {name: partial(_palm_faces, vector) for name, vector in COMPASS.items()},
    "fingers": dict.fromkeys(HAND_SHAPES, lambda f: []),
}
CENTRAL: dict[str, Values] = {"hands": HANDS}
