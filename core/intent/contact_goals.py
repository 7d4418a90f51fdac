"""Detected contacts as goals: to be made anew on another body, or to be held exactly as they are."""

from collections.abc import Collection, Iterator
from math import inf

import numpy as np

from ..body.body import Body
from ..body.parts import ARM, PART_JOINTS, PARTS
from ..body.pose import Pose
from ..body.rotations import Array, dot
from ..body.skeleton import FORWARD, INDEX, ROLES, SIDES, UP
from ..contacts.balance import FOOTHOLD
from ..contacts.detection import Contacts
from ..contacts.floor import SITES
from ..contacts.links import Link, bounding_boxes
from ..contacts.support import SOLE_SITES, SOLES, Support
from ..contacts.touching import NEGLIGIBLE, closed
from .goals import Angle, Balance, Distance, Elevation, Goal, Rest, Touch
from .places import UPWARDS, BoneAxis, Marker

# On another body a contact may be out of reach, so each pulls with a limited force. Metres, degrees and slacks.
_REST_SLACK = 0.012
_REST_PULL = {"seat": 0.6, "back": 0.3, "head": 0.1, "foot": 1.0, "knee": 0.6, "elbow": 0.08, "hand": 0.3}
_TOUCH_SLACK = 0.018
_TOUCH_PULL = 0.3
_SPOT_RADIUS = 0.01
_SPOT_SLACK = 0.07
_SPOT_PULL = 0.5
_PALM_SLACK = 23
_FINGERS_SLACK = 57
_BALANCE_SLACK = 0.05
_TILTED_SLACK = {"foot": 17, "toe": 17, "hand": 34}
_FLAT_SLACK = {"foot": 2.5, "toe": 2.5, "hand": 11}

# On the same body every contact is known to be within reach.
_HELD_REST_SLACK = 0.004
_HELD_SPOT_SLACK = 0.008
_HELD_PALM_SLACK = 11
_HELD_SLOPE_SLACK = 3


def floor_goals(support: Support, pose: Pose, body: Body, pins: Collection[str]) -> Iterator[Goal]:
    """What rests on the floor in `pose` does so on `body`, and soles and palms that are nearly flat become flat."""
    unbending_knees = [f"knee.{side}" for side in SIDES if f"shin.{side}" in body.missing]
    heights = closed(support.heights - support.lowest)
    for site, height, weight in zip(SITES, heights, support.weights, strict=True):
        if weight > NEGLIGIBLE and site not in pins and site not in unbending_knees:
            yield Rest(
                site, interval=(-inf, height), slack=_REST_SLACK, weight=weight, max_pull=_REST_PULL[_part(site)]
            )
    for sole, weight, flat in zip(SOLES, support.weights[SOLE_SITES], support.flat, strict=True):
        if weight > NEGLIGIBLE and sole not in pins and sole not in body.missing:
            strictness = (1 - flat) / _TILTED_SLACK[_part(sole)] + flat / _FLAT_SLACK[_part(sole)]
            yield from _sloping(sole, (1 - flat) * _slopes(pose, sole), 1 / strictness, weight)


def balance_goals(support: Support) -> Iterator[Goal]:
    """A balanced pose stays balanced."""
    if support.balanced > NEGLIGIBLE:
        left, right = support.standing
        yield Balance((left, right), interval=(0, FOOTHOLD), slack=_BALANCE_SLACK, weight=support.balanced**2)


def link_goals(link: Link, body: Body, rest_points: Array) -> Iterator[Goal]:
    """The same two spots of `body` come together, or as far apart as they were.

    `rest_points` (2, POINTS, 3) are those of the link's parts on that body.
    """
    # An arm without an elbow cannot bring its hand to the body: it only points the way.
    if _part(link.parts[0]) in ARM and f"forearm.{link.parts[0][-1]}" in body.missing:
        return
    gap = float(closed(np.maximum(link.gap, 0)))
    corners, extents = bounding_boxes(rest_points)
    spots = corners + link.shares * extents
    depths = dot(rest_points - spots[:, None], link.normals[:, None]).max(-1)
    spots += depths[:, None] * link.normals
    markers = _markers(link, spots - body.rest[_joints(link)], gap * body.size)
    yield Distance(*markers, interval=(0, _SPOT_RADIUS), slack=_SPOT_SLACK, weight=link.weight, max_pull=_SPOT_PULL)
    if (weight := link.weight * link.contact) > NEGLIGIBLE:
        yield Touch(*link.parts, interval=(-inf, gap), slack=_TOUCH_SLACK, weight=weight, max_pull=_TOUCH_PULL)
        yield from _turned_alike(link, _PALM_SLACK, weight)


def held_goals(contacts: Contacts, body: Body, pins: Collection[str]) -> Iterator[Goal]:
    """What rests on anything stays at its height, and what touches the body stays on its spot."""
    support = contacts.support
    weights = (support.weights + support.on_ledge) ** 2  # these goals are strict, so a doubtful one has to weigh little
    for site, height, weight in zip(SITES, support.heights, weights, strict=True):
        if weight > NEGLIGIBLE and site not in pins:
            yield Rest(site, interval=(height, height), slack=_HELD_REST_SLACK, weight=weight)
    for sole, weight in zip(SOLES, weights[SOLE_SITES], strict=True):
        if weight > NEGLIGIBLE and sole not in pins:
            yield from _sloping(sole, _slopes(contacts.pose, sole), _HELD_SLOPE_SLACK, weight)
    for link in contacts.links:
        if (weight := (link.weight * link.contact) ** 2) > NEGLIGIBLE:
            yield Distance(*_markers(link, link.offsets, link.gap * body.size), slack=_HELD_SPOT_SLACK, weight=weight)
            yield from _turned_alike(link, _HELD_PALM_SLACK, weight)


def _slopes(pose: Pose, sole: str) -> Array:
    """The sines of the slopes of its X and Y axes."""
    return pose.rotations[INDEX[sole], 2, :2]


def _sloping(sole: str, slopes: Array, slack: float, weight: float) -> Iterator[Goal]:
    for axis, degrees in zip(np.eye(3)[:2], np.degrees(np.arcsin(slopes.clip(-1, 1))), strict=True):
        yield Elevation(BoneAxis(sole, axis), UPWARDS, interval=(degrees, degrees), slack=slack, weight=weight)


def _markers(link: Link, offsets: Array, gap: float) -> tuple[Marker, Marker]:
    """The first part's spot, and where it belongs: `gap` above the second part's."""
    first, second = (ROLES[joint] for joint in _joints(link))
    return Marker(first, offsets[0]), Marker(second, offsets[1] + gap * link.normals[1])


def _turned_alike(link: Link, palm_slack: float, weight: float) -> Iterator[Goal]:
    """A touching hand stays turned to what it touches."""
    first, second = (ROLES[joint] for joint in _joints(link))
    if _part(first) == "hand":
        for axis, slack in ((UP, palm_slack), (FORWARD, _FINGERS_SLACK)):
            yield Angle(BoneAxis(first, axis), BoneAxis(second, link.turn @ axis), slack=slack, weight=weight)


def _joints(link: Link) -> Array:
    return PART_JOINTS[[PARTS[part] for part in link.parts]]


def _part(name: str) -> str:
    return name.partition(".")[0]
