"""Facts about the trunk and the head. Lengths are metres on the canonical body, and angles degrees."""

from math import cos, inf, radians, sin

from ..goals import Interval, Relation
from ..places import Span
from .figure import BACK, DOWN, FRONT, OUT, UP, Definition, Figure, Values, Vector, angle, offset, tipped

_TRUNK = Span("hips", "neck")


def _leaning(degrees: float, spread: float) -> Definition:
    forwards = sin(radians(degrees))
    upwards = cos(radians(degrees))
    return lambda f: [
        tipped(_TRUNK, f.axis("scene", (0, upwards, -forwards)), (-spread, spread), slack=4 + spread),
        tipped(_TRUNK, f.axis("scene", (0, forwards, upwards)), (50, 90), slack=30),
    ]


def _tipped(part: str, axis: Vector, frame: str, towards: Vector, degrees: Interval) -> Definition:
    return lambda f: [tipped(f.axis(part, axis), f.axis(frame, towards), degrees)]


def _tilted(degrees: Interval) -> Definition:
    return lambda f: [tipped(_TRUNK, f.axis("scene", OUT), degrees, slack=7)]


def _shoulders(towards: Vector, degrees: Interval) -> Definition:
    return lambda f: [tipped(side.axis("shoulder", OUT), f.axis("chest", towards), degrees) for side in f.both]


def _weight(f: Figure) -> list[Relation]:
    return [
        tipped(f.axis("hips", OUT), f.axis("scene", UP), (7, 11), slack=5),
        tipped(f.axis("chest", OUT), f.axis("scene", UP), (-7, -2), slack=8),
        offset(f.joint("foot"), f.joint("hips"), f.axis("scene", OUT), (-inf, 0.03), slack=0.04),
        offset(f.joint("foot"), f.other.joint("foot"), f.axis("scene", OUT), (0.18, inf), slack=0.1),
        angle(f.along("thigh"), f.along("shin"), (0, 8)),
    ]


def _over_shoulder(f: Figure) -> list[Relation]:
    return [
        tipped(f.axis("head", FRONT), f.axis("hips", way), (low, 90), slack=15) for way, low in ((BACK, 25), (OUT, 30))
    ]


def _craned(f: Figure) -> list[Relation]:
    return [*_tipped("neck", UP, "chest", FRONT, (25, 35))(f), *_tipped("head", UP, "neck", BACK, (15, 35))(f)]


CENTRAL: dict[str, Values] = {
    "lean": {
        "upright": _leaning(0, 4),
        "slightly_forward": _leaning(16, 4),
        "forward": _leaning(36, 7),
        "far_forward": _leaning(62, 8),
        "horizontal": _leaning(88, 8),
        "folded": _leaning(130, 14),
        "upside_down": _leaning(175, 12),
        "slightly_back": _leaning(-13, 3),
        "back": _leaning(-29, 6),
        "far_back": _leaning(-56, 9),
        "flat_back": _leaning(-88, 5),
        "head_down_back": _leaning(-122, 12),
    },
    "tilt": {
        "level": _tilted((-3, 3)),
        "slight.X": _tilted((10, 16)),
        "clear.X": _tilted((24, 36)),
        "far.X": _tilted((52, 72)),
        "flat.X": _tilted((80, 90)),
    },
    "spine": {
        "straight": _tipped("chest", UP, "hips", FRONT, (-5, 5)),
        "proud": _tipped("chest", UP, "hips", FRONT, (-16, -8)),
        "arched": _tipped("chest", UP, "hips", FRONT, (-45, -26)),
        "hunched": _tipped("chest", UP, "hips", FRONT, (24, 38)),
        "curled": _tipped("chest", UP, "hips", FRONT, (48, 72)),
    },
    "twist": {
        "square": _tipped("chest", OUT, "hips", BACK, (-5, 5)),
        "slight.X": _tipped("chest", OUT, "hips", BACK, (15, 25)),
        "full.X": _tipped("chest", OUT, "hips", BACK, (38, 52)),
    },
    "weight": {"on.X": _weight},
    "shoulders": {
        "shrugged": _shoulders(UP, (20, 32)),
        "dropped": _shoulders(DOWN, (6, 10)),
        "back": _shoulders(BACK, (10, 18)),
        "forward": _shoulders(FRONT, (13, 22)),
    },
    "gaze": {
        "straight_up": _tipped("head", FRONT, "scene", UP, (62, 90)),
        "up": _tipped("head", FRONT, "scene", UP, (30, 46)),
        "slightly_up": _tipped("head", FRONT, "scene", UP, (11, 19)),
        "level": _tipped("head", FRONT, "scene", UP, (-5, 4)),
        "slightly_down": _tipped("head", FRONT, "scene", DOWN, (13, 22)),
        "down": _tipped("head", FRONT, "scene", DOWN, (35, 52)),
        "straight_down": _tipped("head", FRONT, "scene", DOWN, (65, 90)),
    },
    "neck": {
        "straight": _tipped("head", UP, "chest", FRONT, (-8, 8)),
        "bowed": _tipped("head", UP, "chest", FRONT, (32, 52)),
        "thrown_back": _tipped("head", UP, "chest", BACK, (32, 52)),
        "craned": _craned,
    },
    "head_turn": {
        "ahead": _tipped("head", OUT, "hips", BACK, (-7, 7)),
        "slight.X": _tipped("head", OUT, "hips", BACK, (20, 32)),
        "full.X": _tipped("head", OUT, "hips", BACK, (55, 76)),
        "over_shoulder.X": _over_shoulder,
    },
    "head_tilt": {
        "level": _tipped("head", OUT, "chest", DOWN, (-4, 4)),
        "slight.X": _tipped("head", OUT, "chest", DOWN, (10, 15)),
        "full.X": _tipped("head", OUT, "chest", DOWN, (22, 32)),
    },
}
