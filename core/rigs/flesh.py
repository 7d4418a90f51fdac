"""A body's volume from the character's own mesh."""

import re
from dataclasses import replace

import numpy as np

from ..body.body import CAPSULES, Body, Flesh
from ..body.hulls import outermost
from ..body.parts import ARM, HANDS, LEG, PARTS, POINTS, ROOT_SHARE, TRUNK, capsule_flesh
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, inverse, length, rotate
from ..body.skeleton import HAND_SHAPES, INDEX, ROLES, SIDES, TORSO
from ..gradual import Gradual
from .armature import Skin
from .placing import Placer

_WAISTLINES = np.array([0.22, 0.51, 0.76])
"""Where the trunk is cut, as shares of the way from the hip joints to the shoulder joints."""
_TRUNK_ROLES = [INDEX[role] for role in (*TORSO[:3], "shoulder.L", "shoulder.R")]
_LIMB_ROLES = [role for role in ROLES if role not in TORSO and not role.startswith("shoulder")]
_WORN = re.compile(
    r"hair|braid|skirt|dress|cape|cloak|coat|cloth|scarf|ribbon|sleeve|pack|weapon|sword|髪|スカート|袖", re.I
)
_OVERHANG = 0.1
"""Seen from above, the body's own bones move skin within this share of the outline of the trunk or the head."""
_BRIDGED = 32
_INFLUENCES = 3
_BENDS = {"thigh": (-125, 0, 0), "shin": (150, 0, 0), "toe": (-70, 0, 0), "spine": (30, 0, 0)}
_BENDS |= {"upper_arm.L": (0, 80, 0), "upper_arm.R": (0, -80, 0), "forearm.L": (0, 0, -145), "forearm.R": (0, 0, 145)}
_FULL_BEND = np.radians([_BENDS.get(role, _BENDS.get(role.split(".")[0], (0, 0, 0))) for role in ROLES])
_FLEXED = Pose.from_local(from_rotvec([share * _FULL_BEND for share in (0, 0.6, 1)]), np.zeros((3, 3)))


def fitted_body(placer: Placer) -> Gradual[Body]:
    """The rig's body, with the flesh of its mesh and capsules to match. What has no mesh keeps its default shape."""
    skeleton = placer.fit.skeleton
    body = placer.fit.body
    body = replace(body, missing=tuple(role for role in _LIMB_ROLES if role not in skeleton.bones))
    skin = skeleton.armature.skin.subset(_is_body(placer))
    if not len(skin.points):
        return body
    owners = skeleton.owners[skin.bones].clip(0)
    weights = np.zeros((len(owners), len(ROLES)))
    np.add.at(weights, (np.arange(len(owners))[:, None], owners), skin.weights)
    # A row is a point, its weights, and the vertex that it is (-1 for none).
    rows = np.column_stack([_in_t_pose(placer, skin), weights, np.arange(len(owners))])
    yield
    parts = _parts(rows, weights.argmax(1), body)

    default = capsule_flesh(body)
    table = np.concatenate([default.points, np.eye(len(ROLES))[default.joints[..., 0]]], axis=-1)
    hands = default.hands.copy()
    for name, part in parts.items():
        yield
        shapes = (yield from _shaped(placer, skin, part)) if PARTS[name] in HANDS else _flexed(part, body)
        chosen = outermost(shapes, POINTS)
        table[PARTS[name]] = part[chosen, :-1]
        if PARTS[name] in HANDS:
            hands[:, HANDS.index(PARTS[name])] = shapes[:, chosen]
    points = table[..., :3]
    joints = np.argsort(-table[..., 3:], kind="stable")[..., :_INFLUENCES]
    shares = np.take_along_axis(table[..., 3:], joints, -1)
    flesh = Flesh(
        points.astype(np.float32), joints.astype(np.uint8), shares.astype(np.float16), hands.astype(np.float32)
    )
    points[HANDS] = hands[HAND_SHAPES.index("flat")]
    return replace(_with_capsules(body, points), flesh=flesh)


def _is_body(placer: Placer) -> Array:
    """(vertices,) False for hair, cloth and props: by a bone's name, or because it sticks out of the trunk or head."""
    skeleton = placer.fit.skeleton
    armature = skeleton.armature
    main = skeleton.armature.skin.bones[:, 0]
    spare = np.ones(len(armature.names), bool)
    spare[[bone for end in skeleton.bones.values() for bone in (end, *skeleton.tree.above(end))]] = False
    worn = np.array([bool(_WORN.search(name)) for name in armature.names])
    for roles in (_TRUNK_ROLES, [INDEX["head"]]):
        region = np.isin(skeleton.owners, roles)
        if len(plan := armature.skin.points[(region & ~spare)[main], :2]):
            offsets = np.abs(armature.centres[:, :2] - (plan.max(0) + plan.min(0)) / 2)
            worn |= region & armature.skinned & (offsets > (0.5 + _OVERHANG) * np.ptp(plan, axis=0)).any(1)
    return ((skeleton.owners >= 0) & ~(spare & worn))[main] & ~_is_held(placer)


def _is_held(placer: Placer) -> Array:
    """(vertices,) what is skinned to a hand and sticks far out of it, as a sword does."""
    skeleton = placer.fit.skeleton
    skin = skeleton.armature.skin
    held = np.zeros(len(skeleton.armature.skin.points), bool)
    for side, hand in zip(SIDES, placer.hands, strict=True):
        shoulder, _, wrist = skeleton.joints[INDEX[f"upper_arm.{side}"] :][:3]
        knuckles = length(skeleton.armature.heads[hand.bones] - wrist).max(initial=0)
        reach = max(1.3 * knuckles, 0.4 * length(wrist - shoulder))
        away = length(skin.points - wrist) * (skeleton.owners[skin.bones[:, 0]] == INDEX[f"hand.{side}"])
        held |= (away > reach) & (away.max(initial=0) > 2.2 * reach)
    return held


def _in_t_pose(placer: Placer, skin: Skin, shape: str | None = None) -> Array:
    fit = placer.fit
    posture = placer.place(Pose.rest(fit.body), (shape, shape))
    turns = fit.axes @ posture.turns @ fit.axes.T
    shifts = fit.to_figure(posture.heads) - rotate(turns, fit.skeleton.armature.heads)
    moved = rotate(turns[skin.bones], skin.points[:, None]) + shifts[skin.bones]
    return (skin.weights[:, None] @ moved)[:, 0]


def _flexed(rows: Array, body: Body) -> Array:
    """(poses, n, 3) a kneecap or a buttock is outermost only when its joint bends."""
    weights = rows[:, 3:-1]
    joints = np.flatnonzero(rows[:, 3:-1].any(0))
    offsets = rows[:, :3] - body.rest[joints, None]
    moved = offsets @ inverse(_FLEXED.rotations[:, joints]) + _FLEXED.joints(body)[:, joints, None]
    return (moved * weights.T[joints, :, None]).sum(1)


def _shaped(placer: Placer, skin: Skin, hand: Array) -> Gradual[Array]:
    """(hand shapes, n, 3)"""
    vertices = hand[:, -1].astype(int)
    own = skin.subset(vertices[vertices >= 0])
    shapes = np.stack([hand[:, :3]] * len(HAND_SHAPES))
    if any(fingers.bones for fingers in placer.hands):
        for points, shape in zip(shapes, HAND_SHAPES, strict=True):
            points[vertices >= 0] = _in_t_pose(placer, own, shape)
            yield
    return shapes


def _parts(rows: Array, owners: Array, body: Body) -> dict[str, Array]:
    """The rows of each part that has any. Weights say which limb a point is on, and its place says which part."""

    def owned(*roles: str) -> Array:
        return np.isin(owners, [INDEX[role] for role in roles])

    low, high = body.rest[[INDEX["thigh.L"], INDEX["upper_arm.L"]], 2]
    trunk = _cut(rows[np.isin(owners, _TRUNK_ROLES)], np.array([0, 0, 1]), low + _WAISTLINES * (high - low))
    parts = dict(zip(TRUNK, trunk, strict=True)) | {name: rows[owned(name)] for name in ("neck", "head")}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        arm, leg = ([f"{part}.{side}" for part in limb[1:]] for limb in (ARM, LEG))
        outwards, down, forward = np.diag([sign, -1, -1])[[0, 2, 1]]
        pieces = _cut(rows[owned(*arm)], outwards, _limb_cuts(body, arm, outwards))
        *upper, sole = _cut(rows[owned(*leg[:2])], down, _limb_cuts(body, leg, down))
        foot = np.concatenate([sole, rows[owned(*leg[2:])]])
        ball = body.rest[INDEX[leg[3]]] @ forward
        if len(foot):
            reach = foot[:, :3] @ forward
            ball = np.clip(ball, *reach.min() + np.ptp(reach) * np.array([0.5, 0.85]))
        pieces += [*upper, *_cut(foot, forward, np.array([ball]))]
        parts |= {f"{name}.{side}": piece for name, piece in zip((*ARM, *LEG), pieces, strict=True)}
    return {name: part for name, part in parts.items() if len(part) > 3}


def _limb_cuts(body: Body, roles: list[str], axis: Array) -> Array:
    root, middle, end = body.rest[[INDEX[role] for role in roles[:3]]] @ axis
    return np.array([root + ROOT_SHARE * (middle - root), middle, end])


def _cut(rows: Array, axis: Array, levels: Array) -> list[Array]:
    """Slices along an axis. A low-poly limb has no vertex at a cut, so chords between the nearest ones stand in."""
    rows = rows[np.argsort(rows[:, :3] @ axis)]
    along = rows[:, :3] @ axis
    places = np.searchsorted(along, levels)
    pieces = np.split(rows, places)
    for index, (level, place) in enumerate(zip(levels, places, strict=True)):
        below = slice(max(place - _BRIDGED, 0), place)
        above = slice(place, place + _BRIDGED)
        shares = (level - along[below, None]) / (along[above] - along[below, None])
        chords = (rows[below, None] + shares[..., None] * (rows[above] - rows[below, None])).reshape(-1, rows.shape[1])
        chords[:, -1] = -1
        if len(chords):
            chords = chords[outermost(chords[:, :3], _BRIDGED)]
        pieces[index : index + 2] = (np.concatenate([piece, chords]) for piece in pieces[index : index + 2])
    return pieces


def _with_capsules(body: Body, points: Array) -> Body:
    """Capsules in the boxes of the parts. Those of the long bones keep their length."""
    ends = body.ends.copy()
    radii = body.radii.copy()
    for name, capsule in CAPSULES.items():
        own = points[PARTS[name]]
        kind = name.split(".")[0]
        middle = (own.max(0) + own.min(0)) / 2
        half = np.ptp(own, axis=0) / 2
        run = ends[capsule, 1] - ends[capsule, 0]
        axis = np.abs(run).argmax()
        across = np.arange(3) != axis
        if kind in ("upper_arm", "forearm", "thigh", "shin", "neck"):
            radii[capsule] = half[across].mean()
            ends[capsule][:, across] = middle[across]
        else:  # the radius is taken towards the surface that the part rests on
            radii[capsule] = half[1] if kind in TRUNK else half.min() if kind == "head" else min(half[2], half[0])
            middle[2] -= (half[2] - radii[capsule]) * (kind in ("foot", "toe"))
            reach = np.eye(3)[axis] * np.sign(run[axis]) * max(half[axis] - radii[capsule], 1e-3 * radii[capsule])
            ends[capsule] = middle - reach, middle + reach
    ends[..., 2] = np.maximum(ends[..., 2], radii[:, None])
    return replace(body, ends=ends, radii=radii)
