"""Where the parts that notes name are on a body, and which way their words point."""

from ...body.body import CAPSULES, Body
from ...body.rotations import Array
from ...body.skeleton import FORWARD, LEFT, UP
from ...intent.facts.figure import Figure
from ...intent.places import FLOOR, BoneAxis, Joint, Place

_JOINTS = {
    "shoulder": "upper_arm",
    **dict.fromkeys(("upper_arm", "elbow"), "forearm"),
    **dict.fromkeys(("arm", "forearm", "wrist", "hand", "palm"), "hand"),
    **dict.fromkeys(("thigh", "knee"), "shin"),
    **dict.fromkeys(("leg", "shin", "foot"), "foot"),
    **dict.fromkeys(("hips", "body", "seat"), "hips"),
    "waist": "spine",
}
"""The joint that shows how far a part has moved."""
_SPOTS = {
    "heel": ("foot", 0),
    "toes": ("toe", 1),
    "belly": ("belly", 0.5),
    "torso": ("ribs", 0.5),
    "chest": ("chest", 0.5),
    "neck": ("neck", 0.3),
    "chin": ("head", -1.2),
    "face": ("head", 0),
    "head": ("head", 0.5),
    "forehead": ("head", 1.4),
    "crown": ("head", 2.5),
}
"""A capsule, and the share of the way along it."""
_CAPSULES = {"hips": "pelvis", "waist": "belly", "shoulder": "upper_arm"} | {
    name: capsule for name, (capsule, _) in _SPOTS.items()
}
_LIMB_RADIUS = 0.05
"""Metres on the canonical body."""
_BONES = {
    **dict.fromkeys(("arm", "elbow"), "upper_arm"),
    **dict.fromkeys(("wrist", "palm"), "hand"),
    **dict.fromkeys(("leg", "knee"), "thigh"),
    **dict.fromkeys(("heel", "toes"), "foot"),
    **dict.fromkeys(("body", "seat"), "hips"),
    "torso": "chest",
}
_WAYS = {"up": UP, "down": -UP, "forward": FORWARD, "back": -FORWARD, "left": LEFT, "right": -LEFT}


def place_of(part: str) -> Place:
    name, _, side = part.partition(".")
    if name == "floor":
        return FLOOR
    if name in _SPOTS:
        return Figure(side or "L").skin(*_SPOTS[name])
    return Joint(_on_side(_JOINTS[name], side))


def palm_or_place_of(part: str) -> Place:
    """A hand is put somewhere by its middle, and not by its wrist."""
    name, _, side = part.partition(".")
    return Figure(side).skin("hand", 0.2) if name in ("hand", "palm", "arm", "forearm") else place_of(part)


def radius_of(part: str, body: Body) -> float:
    """How far its skin is from its place, in metres on the canonical body."""
    name, _, side = part.partition(".")
    if name == "floor":
        return 0
    if name not in _CAPSULES:
        return _LIMB_RADIUS
    return float(body.radii[CAPSULES[_on_side(_CAPSULES[name], side)]]) / body.size


def bone_of(part: str) -> str:
    """The role that shows how a part is turned."""
    name, _, side = part.partition(".")
    return _on_side(_BONES.get(name, name), side)


def axis_of(part: str) -> BoneAxis:
    """The way that it points: along a limb, out of a palm, and ahead for a face or a foot."""
    name, _, side = part.partition(".")
    role = bone_of(part)
    bone = role.partition(".")[0]
    if name == "palm":
        return BoneAxis(role, -UP)
    if bone in ("thigh", "shin"):
        return BoneAxis(role, -UP)
    if bone in ("shoulder", "upper_arm", "forearm", "hand"):
        return BoneAxis(role, vector_of("out", side))
    return BoneAxis(role, UP if name == "torso" else FORWARD)


def vector_of(way: str, side: str) -> Array:
    """For a figure that faces forward."""
    if way in ("out", "in"):
        return LEFT if (side != "R") == (way == "out") else -LEFT
    return _WAYS[way]


def _on_side(name: str, side: str) -> str:
    return f"{name}.{side}" if side else name
