"""What the user sets beside the prompt, as goals: pins, Look At and Seat Height."""

from collections.abc import Iterator
from math import radians

from ..body.body import CAPSULES, Body
from ..body.rotations import Array
from ..body.skeleton import FORWARD, INDEX, LEFT, UP
from .goals import Elevation, Goal, Offset, Rest
from .places import FLOOR, SCENE_AXES, BoneAxis, Joint, Marker, ScenePoint

# Metres and degrees.
_PIN_SLACK = 0.001
_PIN_TURN_SLACK = 1
_GAZE_SLACK = 1
_SEAT_SLACK = 0.006
_SEAT_PULL = 1.2
_SEATED_HIPS_SLACK = 0.002


def pin(role: str, stretch: Array, body: Body) -> Iterator[Goal]:
    """The joint stays where it is, which is `stretch` from where the present pose puts it, and so does its bone."""
    for axis, shift in zip(SCENE_AXES, stretch / body.size, strict=True):
        yield Offset(Joint(role), FLOOR, axis, interval=(shift, shift), slack=_PIN_SLACK, relative=True)
        for of_bone in (FORWARD, UP):
            yield Elevation(BoneAxis(role, of_bone), axis, slack=_PIN_TURN_SLACK, relative=True)


def eyes_of(body: Body) -> Marker:
    """Where a gaze starts: the middle of the skull."""
    return Marker("head", body.ends[CAPSULES["head"]].mean(0) - body.rest[INDEX["head"]])


def look_at(point: Array, distance: float, body: Body) -> Iterator[Goal]:
    """The point, which is about so far from the eyes, is straight before the face."""
    slack = radians(_GAZE_SLACK) * distance / body.size
    for across in (LEFT, UP):
        yield Offset(eyes_of(body), ScenePoint(point), BoneAxis("head", across), slack=slack)


def sit_at(height: float, body: Body) -> Goal:
    """The underside of the pelvis is so far above the floor."""
    return Rest("seat", interval=(height / body.size,) * 2, slack=_SEAT_SLACK, max_pull=_SEAT_PULL)


def stay_seated(hips: Array) -> Iterator[Goal]:
    """A seat is not seen, so the hips keep their place on it."""
    for axis in SCENE_AXES:
        yield Offset(Joint("hips"), ScenePoint(hips), axis, slack=_SEATED_HIPS_SLACK)
