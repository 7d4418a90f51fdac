"""What goals are about: places and directions, on a body or in the scene."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..body.body import CAPSULE_JOINTS, CAPSULES, Body
from ..body.rotations import Array, length
from ..body.skeleton import INDEX, UP
from ..solver.expressions import VERTICAL, WORLD, direction, point


class Place(Protocol):
    def as_point(self, body: Body) -> Array:
        """The solver's expression for it on this body."""


class Direction(Protocol):
    def as_vector(self, body: Body) -> Array:
        """The solver's expression for it on this body, of length one."""


@dataclass(frozen=True, eq=False)
class Joint:
    role: str

    def as_point(self, body: Body) -> Array:
        return point(INDEX[self.role], body.rest[INDEX[self.role]], body)


@dataclass(frozen=True, eq=False)
class Marker:
    """A point that is fixed to a bone."""

    role: str
    offset: Array
    """From its joint in the T-pose, in the body's own lengths."""

    def as_point(self, body: Body) -> Array:
        return point(INDEX[self.role], body.rest[INDEX[self.role]] + self.offset, body)


@dataclass(frozen=True, eq=False)
class Skin:
    """A point on a capsule, which is the same spot on a body of any build."""

    capsule: str
    share: float
    """Of the way along its axis."""
    normal: Array
    """Out of the skin there, in the T-pose. Zero gives the point of the axis itself."""

    def as_point(self, body: Body) -> Array:
        index = CAPSULES[self.capsule]
        start, end = body.ends[index]
        return point(CAPSULE_JOINTS[index], start + self.share * (end - start) + body.radii[index] * self.normal, body)


@dataclass(frozen=True, eq=False)
class Underside:
    """The skin straight below a point of a capsule's axis, however the capsule is turned."""

    centre: Skin

    def as_point(self, body: Body) -> Array:
        return self.centre.as_point(body) - body.radii[CAPSULES[self.centre.capsule]] * VERTICAL


@dataclass(frozen=True, eq=False)
class Middle:
    places: tuple[Place, ...]

    def as_point(self, body: Body) -> Array:
        return np.mean([place.as_point(body) for place in self.places], axis=0)


@dataclass(frozen=True, eq=False)
class ScenePoint:
    """A point that does not move with the body, such as one on an object or on another character."""

    position: Array
    """In the body's own lengths."""

    def as_point(self, body: Body) -> Array:
        return direction(WORLD, self.position)


@dataclass(frozen=True, eq=False)
class BoneAxis:
    """A direction of the T-pose that turns with a bone."""

    role: str
    vector: Array

    def as_vector(self, body: Body) -> Array:
        return direction(INDEX[self.role], self.vector)


@dataclass(frozen=True, eq=False)
class SceneAxis:
    vector: Array

    def as_vector(self, body: Body) -> Array:
        return direction(WORLD, self.vector)


@dataclass(frozen=True, eq=False)
class Span:
    """The way from one joint to another, which stay about as far apart as they are at rest."""

    start: str
    end: str

    def as_vector(self, body: Body) -> Array:
        between = Joint(self.end).as_point(body) - Joint(self.start).as_point(body)
        return between / length(body.rest[INDEX[self.end]] - body.rest[INDEX[self.start]])


FLOOR = ScenePoint(np.zeros(3))
"""Heights are measured from it, along `UPWARDS`."""
UPWARDS = SceneAxis(UP)
SCENE_AXES = tuple(map(SceneAxis, np.eye(3)))
