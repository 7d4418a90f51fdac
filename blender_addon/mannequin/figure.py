"""The mannequin as plain data: carved shells around ball joints, on the canonical body. Metres; the left side."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.body.body import CANONICAL
from ...core.body.rotations import Array, length
from ...core.body.skeleton import INDEX, PARENTS, ROLES, other_side
from .surfaces import Surface, X, Y, Z, ball, loft, rod

# fmt: off
# Along Z: height, then the extents in X and in Y.
_HEAD = [
    (1.527, 0, 0, -.072, -.072), (1.535, -.024, .024, -.098, -.040), (1.560, -.050, .050, -.104, .005),
    (1.600, -.069, .069, -.107, .050), (1.650, -.079, .079, -.107, .078), (1.700, -.079, .079, -.103, .080),
    (1.740, -.055, .055, -.074, .054), (1.760, 0, 0, -.008, -.008),
]
_NECK = [
    (1.430, 0, 0, .015, .015), (1.450, -.055, .055, -.035, .068), (1.500, -.046, .046, -.034, .060),
    (1.550, -.041, .041, -.040, .048), (1.600, -.042, .042, -.045, .042), (1.625, 0, 0, 0, 0),
]
_CHEST = [
    (1.135, 0, 0, 0, 0), (1.143, -.095, .095, -.070, .072), (1.170, -.124, .124, -.094, .088),
    (1.250, -.138, .138, -.105, .101), (1.325, -.155, .155, -.117, .108), (1.400, -.169, .169, -.094, .102),
    (1.452, -.160, .160, -.056, .080), (1.480, -.095, .095, -.028, .068), (1.504, 0, 0, .030, .030),
]
_WAIST = [
    (0.980, 0, 0, .005, .005), (1.000, -.105, .105, -.070, .078), (1.060, -.121, .121, -.090, .085),
    (1.120, -.114, .114, -.092, .078), (1.180, -.115, .115, -.090, .080), (1.250, -.105, .105, -.084, .078),
    (1.280, 0, 0, 0, 0),
]
_PELVIS = [
    (0.836, 0, 0, .015, .015), (0.846, -.034, .034, -.032, .066), (0.885, -.088, .088, -.064, .106),
    (0.935, -.140, .140, -.086, .118), (0.985, -.156, .156, -.095, .108), (1.040, -.140, .140, -.097, .094),
    (1.066, -.115, .115, -.082, .078), (1.074, 0, 0, 0, 0),
]
_THIGH = [
    (0.515, .09, .09, 0, 0), (0.523, .053, .127, -.040, .030), (0.560, .039, .141, -.057, .048),
    (0.660, .025, .158, -.074, .063), (0.780, .012, .172, -.082, .076), (0.865, .016, .172, -.074, .076),
    (0.900, .045, .156, -.052, .054), (0.908, .10, .10, 0, 0),
]
_SHIN = [
    (0.092, .09, .09, 0, 0), (0.099, .064, .116, -.027, .026), (0.150, .060, .120, -.031, .033),
    (0.250, .049, .132, -.039, .049), (0.360, .035, .145, -.048, .067), (0.440, .042, .138, -.050, .051),
    (0.478, .054, .126, -.038, .030), (0.486, .09, .09, 0, 0),
]
# Along Y: depth, then the extents in X and in Z.
_FOOT = [
    (-.138, .092, .092, .021, .021), (-.132, .055, .130, .002, .040), (-.110, .047, .136, 0, .049),
    (-.060, .053, .131, 0, .070), (-.015, .056, .125, 0, .083), (.030, .057, .123, 0, .072),
    (.057, .066, .114, .005, .055), (.066, .09, .09, .028, .028),
]
_TOES = [
    (-.203, .084, .084, .013, .013), (-.196, .061, .109, .002, .026), (-.172, .049, .129, 0, .035),
    (-.146, .048, .135, 0, .041), (-.136, .056, .128, .004, .038), (-.133, .092, .092, .021, .021),
]
# Along X: reach, then the extents in Y and in Z.
_EYE = [
    (.017, -.096, -.096, 1.650, 1.650), (.022, -.098, -.088, 1.645, 1.655), (.032, -.096, -.082, 1.643, 1.658),
    (.043, -.089, -.078, 1.646, 1.656), (.048, -.081, -.081, 1.652, 1.652),
]
_UPPER_ARM = [
    (.176, .01, .01, 1.44, 1.44), (.183, -.031, .051, 1.398, 1.477), (.222, -.043, .063, 1.385, 1.486),
    (.300, -.038, .056, 1.387, 1.474), (.360, -.037, .054, 1.389, 1.470), (.428, -.026, .047, 1.396, 1.464),
    (.454, -.014, .039, 1.403, 1.457), (.460, .01, .01, 1.43, 1.43),
]
_FOREARM = [
    (.480, .01, .01, 1.43, 1.43), (.486, -.016, .039, 1.403, 1.457), (.530, -.032, .051, 1.392, 1.468),
    (.600, -.027, .046, 1.398, 1.462), (.680, -.017, .037, 1.409, 1.451), (.716, -.014, .034, 1.412, 1.448),
    (.723, .01, .01, 1.43, 1.43),
]
_PALM = [
    (.736, .01, .01, 1.43, 1.43), (.741, -.014, .034, 1.414, 1.444), (.765, -.027, .048, 1.409, 1.447),
    (.800, -.031, .052, 1.412, 1.445), (.820, -.029, .047, 1.417, 1.441), (.827, .005, .005, 1.43, 1.43),
]
# name: (knuckle, tip, radius)
_FINGERS = {
    "thumb": ((.755, -.010, 1.423), (.828, -.079, 1.414), .0125),
    "index": ((.825, -.021, 1.430), (.902, -.027, 1.430), .0098),
    "middle": ((.828, .000, 1.431), (.912, -.001, 1.431), .0100),
    "ring": ((.825, .021, 1.430), (.903, .024, 1.430), .0095),
    "pinky": ((.818, .041, 1.428), (.880, .048, 1.428), .0086),
}
# fmt: on
_KNUCKLES = (0, 0.44, 0.74, 1)
_BALLS = {"upper_arm": 0.05, "forearm": 0.034, "hand": 0.02, "thigh": 0.074, "shin": 0.047, "foot": 0.031}
_TIPS = {"head": (0, 0, 1.76), "hand.L": (0.825, 0.01, 1.43), "toe.L": (0.09, -0.2, 0.025)}


@dataclass(frozen=True, eq=False)
class Bone:
    name: str
    parent: str | None
    head: Array
    tail: Array


@dataclass(frozen=True, eq=False)
class Part:
    surface: Surface
    weights: dict[str, Array | float]
    """Bone name to its share of each point."""
    dark: bool = False
    round: bool = False
    """A ball joint, which stays a ball when its limb is lengthened."""


def bones() -> list[Bone]:
    """The canonical joints and three bones a finger, parents first."""
    left = []
    for joint, role in enumerate(ROLES):
        if not role.endswith(".R"):
            tail = np.array(_TIPS[role]) if role in _TIPS else CANONICAL.rest[joint + 1]
            left.append(Bone(role, ROLES[PARENTS[joint]] if joint else None, CANONICAL.rest[joint], tail))
    for finger in _FINGERS:
        names = ["hand.L", *(f"{finger}.0{number}.L" for number in (1, 2, 3))]
        left += [Bone(names[link + 1], names[link], *ends) for link, ends in enumerate(_links(finger))]
    flip = np.array([-1, 1, 1])
    return left + [
        Bone(other_side(bone.name), other_side(bone.parent or ""), bone.head * flip, bone.tail * flip)
        for bone in left
        if bone.name.endswith(".L")
    ]


def parts() -> list[Part]:
    left = [*_limbs(), *_fingers(), Part(loft(X, _EYE, sides=12), {"head": 1}, dark=True)]
    right = [
        Part(p.surface.mirrored(), {other_side(name): share for name, share in p.weights.items()}, p.dark, p.round)
        for p in left
    ]
    return [*_torso(), *left, *right]


def _torso() -> Iterator[Part]:
    yield Part(loft(Z, _PELVIS, 2.3, sides=40), {"hips": 1})

    waist = loft(Z, _WAIST, 2.3, sides=32)
    z = waist.points[:, Z]
    hips = _ease(z, 1.12, 1.02)
    chest = _ease(z, 1.14, 1.26)
    yield Part(waist, {"hips": hips, "spine": 1 - hips - chest, "chest": chest}, dark=True)

    ribs = _with_arch(loft(Z, _CHEST, 2.4, sides=48))
    x, _, z = ribs.points.T
    spine = 0.7 * _ease(z, 1.3, 1.14)
    left, right = (_ease(side * x, 0.04, 0.17) * _ease(z, 1.28, 1.43) for side in (1, -1))
    yield Part(ribs, {"spine": spine, "chest": 1 - spine - left - right, "shoulder.L": left, "shoulder.R": right})

    neck = loft(Z, _NECK)
    z = neck.points[:, Z]
    chest = _ease(z, 1.52, 1.45)
    head = _ease(z, 1.54, 1.61)
    yield Part(neck, {"chest": chest, "neck": 1 - chest - head, "head": head}, dark=True)

    yield Part(_with_face(loft(Z, _HEAD, 2.15, sides=72, steps=8)), {"head": 1})


def _with_arch(ribs: Surface) -> Surface:
    """The rib cage's lower edge rises to the breastbone, which leaves room to bend forward."""
    x, y, z = np.moveaxis(ribs.rings, -1, 0)
    lift = 0.06 * _ease(abs(x), 0.125, -0.01) * _ease(y, 0, -0.07) * _ease(z, 1.36, 1.15)
    return Surface(ribs.rings + lift[..., None] * (0, -0.1, 1))


def _with_face(head: Surface) -> Surface:
    """A brow, eye hollows and a nose: enough to show where the figure looks."""
    x, y, z = np.moveaxis(head.rings, -1, 0)
    slope = _ease(z, 1.672, 1.602) * _ease(z, 1.590, 1.604)
    nose = 0.019 * slope * np.exp(-((x / (0.008 + 0.006 * slope)) ** 2))
    hollows = 0.009 * _ease(z, 1.676, 1.658) * _ease(z, 1.59, 1.655) * _ease(abs(x), 0.003, 0.022)
    hollows *= _ease(abs(x), 0.078, 0.045)
    return Surface(head.rings + ((hollows - nose) * (y < -0.03))[..., None] * (0, 1, 0))


def _limbs() -> Iterator[Part]:
    shells = {
        "upper_arm": loft(X, _UPPER_ARM),
        "forearm": loft(X, _FOREARM),
        "hand": loft(X, _PALM, 2.8),
        "thigh": loft(Z, _THIGH),
        "shin": loft(Z, _SHIN),
        "foot": loft(Y, _FOOT, 2.8),
        "toe": loft(Y, _TOES, 2.8),
    }
    for name, shell in shells.items():
        yield Part(shell, {f"{name}.L": 1})
    for name, radius in _BALLS.items():
        yield Part(ball(CANONICAL.rest[INDEX[f"{name}.L"]], radius), {f"{name}.L": 1}, dark=True, round=True)
    yield Part(rod((0.069, -0.135, 0.021), (0.115, -0.135, 0.021), (0.017, 0.017)), {"toe.L": 1}, dark=True)


def _fingers() -> Iterator[Part]:
    for finger, (*_, thickness) in _FINGERS.items():
        for link, (head, tail) in enumerate(_links(finger)):
            weights: dict[str, Array | float] = {f"{finger}.0{link + 1}.L": 1}
            radius = thickness * (1 - 0.09 * link)
            inset = 0.55 * radius * (tail - head) / length(tail - head)
            yield Part(rod(head + inset, tail - inset, (radius, 0.92 * radius)), weights)
            yield Part(ball(head, 0.88 * radius, sides=12), weights, dark=True)


def _links(finger: str) -> list[tuple[Array, Array]]:
    knuckle, tip = np.array(_FINGERS[finger][:2])
    return list(pairwise(knuckle + share * (tip - knuckle) for share in _KNUCKLES))


def _ease(values: Array, zero: float, one: float) -> Array:
    """A smooth step from 0 at `zero` to 1 at `one`."""
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return t * t * (3 - 2 * t)
