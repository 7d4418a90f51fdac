"""Facts about legs and feet, and about what carries the body. Metres on the canonical body, and degrees."""

from math import inf

from ..goals import Interval, Relation
from ..places import FLOOR, Middle
from .figure import BACK, DOWN, FRONT, IN, OUT, UP, Definition, Figure, Values, angle, near, offset, tipped
from .limbs import bending, pointing


def _flat_at(height: float) -> Definition:
    return lambda f: [
        *(f.above_floor(*part, (height, height), slack=0.025) for part in (("foot", 0), ("foot", 1), ("toe", 1))),
        tipped(f.axis("foot", OUT), f.axis("scene", UP), (0, 0), slack=18),
        tipped(f.axis("foot", UP), f.axis("scene", UP), (30, 90), slack=30),
    ]


def _raised(interval: Interval) -> Definition:
    clear = min(interval[0], 0.13)
    return lambda f: [f.above_floor("foot", 0.3, interval, slack=0.07), f.above_floor("toe", 1, (clear, inf))]


def _on_toes(f: Figure) -> list[Relation]:
    return [
        f.on_floor("toe", 0, within=0.005),
        f.on_floor("toe", 1),
        f.above_floor("foot", 0, (0.08, inf), slack=0.035),
    ]


FOOT: Values = {
    "planted": _flat_at(0),
    "on_toes": _on_toes,
    "on_heel": lambda f: [f.on_floor("foot", 0), f.above_floor("toe", 1, (0.08, inf))],
    "on_floor": lambda f: [f.above_floor("shin", 1, (-inf, 0.045))],
    "lifted": _raised((0.18, 0.32)),
    "knee_high": _raised((0.38, 0.58)),
    "hip_high": _raised((0.78, 1.05)),
    "head_high": _raised((1.3, inf)),
    "on_step": _flat_at(0.2),
    "on_box": _flat_at(0.42),
    "on_other_knee": lambda f: [near(f.skin("shin", 0.9), f.other.skin("thigh", 0.9, FRONT), within=0.05)],
    "at_other_knee": lambda f: [near(f.skin("foot", 0.6), f.other.skin("thigh", 0.95, IN), within=0.045)],
    "at_seat": lambda f: [near(f.skin("foot", 0), f.skin("pelvis", 1, (0, -1, -0.6)), within=0.13)],
}

TOES: Values = {
    "pointed": lambda f: [tipped(f.axis("foot", FRONT), f.along("shin"), (42, 65), slack=15)],
    "flexed": lambda f: [tipped(f.axis("foot", FRONT), f.along("shin"), (-25, -8), slack=15)],
    "turned_out": lambda f: [tipped(f.axis("foot", OUT), f.axis("hips", BACK), (38, 65), slack=15)],
    "turned_in": lambda f: [tipped(f.axis("foot", OUT), f.axis("hips", FRONT), (15, 30))],
}

KNEE_AT: Values = {
    "on_floor": lambda f: [f.on_floor("thigh", 1)],
    "raised": lambda f: [tipped(f.along("thigh"), f.axis("hips", FRONT), (55, 90), slack=15)],
    "at_chest": lambda f: [near(f.joint("shin"), f.skin("chest", 1, FRONT), within=0.2, slack=0.08)],
    "out": lambda f: [tipped(f.along("thigh"), f.axis("hips", OUT), (35, 70), slack=12)],
}


def _spread(part: str, interval: Interval) -> Definition:
    def goals(f: Figure) -> list[Relation]:
        middle = Middle((f.joint(part), f.other.joint(part)))
        return [
            offset(f.joint(part), f.other.joint(part), f.axis("hips", OUT), interval),
            offset(middle, f.joint("hips"), f.axis("hips", OUT), (-0.1, 0.1), slack=0.25),
        ]

    return goals


def _ahead(interval: Interval) -> Definition:
    return lambda f: [offset(f.joint("foot"), f.other.joint("foot"), f.axis("scene", FRONT), interval, slack=0.09)]


FEET: Values = {
    "together": lambda f: [
        near(f.joint("foot"), f.other.joint("foot"), within=0.105),
        near(f.joint("toe"), f.other.joint("toe"), within=0.17),
    ],
    "hip_width": _spread("foot", (0.18, 0.28)),
    "apart": _spread("foot", (0.38, 0.5)),
    "wide": _spread("foot", (0.62, 0.85)),
    "very_wide": _spread("foot", (1.0, inf)),
    "crossed": _spread("foot", (-0.25, -0.1)),
}

KNEES: Values = {
    "together": lambda f: [near(f.joint("shin"), f.other.joint("shin"), within=0.135)],
    "apart": _spread("shin", (0.34, 0.48)),
    "wide": _spread("shin", (0.58, inf)),
    "crossed.X": lambda f: f.box(
        f.joint("shin"), f.other.joint("shin"), "scene", (-0.05, 0.02), (-0.08, 0.05), (0.1, 0.17)
    ),
}

STEP: Values = {
    "level": _ahead((-0.06, 0.06)),
    "short.X": _ahead((0.2, 0.36)),
    "long.X": _ahead((0.5, 0.72)),
    "lunge.X": lambda f: [
        *_ahead((0.82, 1.15))(f),
        tipped(f.along("shin"), f.axis("scene", FRONT), (-25, 5), slack=15),
    ],
}


def _hips_at(interval: Interval) -> Definition:
    return lambda f: [offset(f.joint("hips"), FLOOR, f.axis("scene", UP), interval, slack=0.05)]


HEIGHT: Values = {
    "tall": _hips_at((0.945, inf)),
    "soft": _hips_at((0.84, 0.9)),
    "low": _hips_at((0.6, 0.76)),
    "deep": _hips_at((0.28, 0.48)),
}


def _on_feet(f: Figure) -> list[Relation]:
    knees = [side.above_floor("thigh", 1, (0.08, inf)) for side in f.both]
    feet = Middle((f.joint("foot"), f.other.joint("foot")))
    return [
        *knees,
        offset(f.joint("hips"), feet, f.axis("scene", UP), (0.1, inf)),
        f.above_floor("pelvis", 0.5, (0.12, inf)),
        tipped(f.axis("hips", UP), f.axis("scene", UP), (-50, 90)),
    ]


def _seated(interval: Interval) -> Definition:
    return lambda f: [
        f.above_floor("pelvis", 0.5, interval, slack=0.04),
        *(tipped(side.along("thigh"), f.axis("scene", DOWN), (-90, 20), slack=15) for side in f.both),
        tipped(f.axis("hips", UP), f.axis("scene", UP), (25, 90), slack=15),
        tipped(f.axis("hips", OUT), f.axis("scene", UP), (-8, 8), slack=15),
    ]


def _kneeling(f: Figure) -> list[Relation]:
    behind = offset(f.joint("shin"), f.joint("foot"), f.axis("scene", FRONT), (0.25, inf))
    level = tipped(f.axis("hips", OUT), f.axis("scene", UP), (-15, 15), slack=15)
    return [f.on_floor("thigh", 1), f.on_floor("toe", 1, within=0.005), behind, level]


def _on_knees(hips: Interval) -> Definition:
    return lambda f: [*_kneeling(f), *_kneeling(f.other), *_hips_at(hips)(f)]


def _on_one_knee(f: Figure) -> list[Relation]:
    ahead = offset(f.other.joint("foot"), f.joint("shin"), f.axis("scene", FRONT), (0.1, inf))
    return [*_kneeling(f), *_flat_at(0)(f.other), ahead, *_hips_at((0.36, inf))(f)]


def _face_down(f: Figure) -> list[Relation]:
    return [angle(f.axis(part, FRONT), f.axis("scene", DOWN), (0, 35), slack=20) for part in ("hips", "chest")]


def _on_all_fours(f: Figure) -> list[Relation]:
    return [*_on_knees((0.42, inf))(f), *_face_down(f)]


def _plank(f: Figure) -> list[Relation]:
    legs = [angle(side.along("thigh"), side.axis("hips", DOWN), (0, 14), slack=20) for side in f.both]
    return [*_face_down(f), *legs, f.above_floor("pelvis", 0.5, (0.07, 0.4))]


def _lying(down: tuple[int, int, int], head: tuple[int, int, int]) -> Definition:
    return lambda f: [
        f.on_floor("pelvis", 1 if down == OUT else 0.5, within=0.01),
        angle(f.axis("hips", down), f.axis("scene", DOWN), (0, 22), slack=20),
        tipped(f.axis("chest", UP), f.axis("scene", head), (35, 90), slack=20),
    ]


def _inverted(f: Figure) -> list[Relation]:
    return [angle(f.axis(part, UP), f.axis("scene", DOWN), (0, 25), slack=20) for part in ("hips", "chest")]


def _airborne(f: Figure) -> list[Relation]:
    ends = (("foot", 0), ("toe", 1), ("thigh", 1), ("hand", 1), ("pelvis", 1))
    return [
        f.above_floor("head", 1, (0.25, inf)),
        *(s.above_floor(*end, (0.25, inf), slack=0.12) for s in f.both for end in ends),
    ]


SUPPORT: Values = {
    "standing": _on_feet,
    "moving": _on_feet,
    "leaning": _on_feet,
    "chair": _seated((0.43, 0.46)),
    "stool": _seated((0.66, 0.74)),
    "low_seat": _seated((0.2, 0.3)),
    "floor_seat": _seated((-inf, 0)),
    "knees": _on_knees((0.48, inf)),
    "heels": _on_knees((0.24, 0.33)),
    "knee.X": _on_one_knee,
    "all_fours": _on_all_fours,
    "plank": _plank,
    "back": _lying(BACK, BACK),
    "front": _lying(FRONT, FRONT),
    "side.X": _lying(OUT, OUT),
    "hands": lambda f: [*_inverted(f), f.above_floor("head", 1, (0.08, inf))],
    "head": lambda f: [*_inverted(f), f.on_floor("head", 1)],
    "floor": lambda f: [],
    "air": _airborne,
}

SIDED: dict[str, Values] = {
    "thigh": pointing("thigh"),
    "shin": pointing("shin"),
    "knee": bending("thigh", "shin"),
    "knee_at": KNEE_AT,
    "foot": FOOT,
    "toes": TOES,
}
CENTRAL: dict[str, Values] = {"support": SUPPORT, "height": HEIGHT, "feet": FEET, "knees": KNEES, "step": STEP}
