"""A body's surface as convex parts: from its own mesh, or else from its capsules."""

from functools import cached_property, lru_cache

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.parts import HANDS, capsule_flesh
from ..body.pose import Pose
from ..body.rotations import Array, rotate
from ..body.skeleton import HAND_SHAPES, INDEX
from ..solver.rules import TERMS, frames_of

Hands = tuple[str, str]
RELAXED = ("relaxed", "relaxed")


class Surface:
    def __init__(self, body: Body, hands: Hands) -> None:
        self.body, flesh = body, body.flesh or capsule_flesh(body)
        self.size = _shoulder_height(body) / _shoulder_height(CANONICAL)
        """The scale of tolerances. A chibi's legs would make them too small, and its height too large."""
        self.points = flesh.points.astype(float)
        self.points[HANDS] = flesh.hands[[HAND_SHAPES.index(shape) for shape in hands], [0, 1]]
        joints, weights = flesh.joints.astype(int), flesh.weights.astype(float)
        weights /= weights.sum(-1, keepdims=True)
        expressions = np.zeros((*self.points.shape[:2], TERMS // 4, 4), np.float32)
        parts, places = np.indices(self.points.shape[:2])
        for joint, weight in zip(np.moveaxis(joints, -1, 0), np.moveaxis(weights, -1, 0), strict=True):
            expressions[parts, places, joint, :3] += weight[..., None] * (self.points - body.rest[joint])
            expressions[parts, places, joint, 3] += weight
        self.expressions = expressions.reshape(*self.points.shape[:2], TERMS)
        """(parts, points, TERMS) linear blend skinning, in the solver's terms."""

    def placed(self, frames: Array) -> Array:
        """(parts, points, 3) in the one pose that `frames` (TERMS, 3) describes."""
        return (self.expressions.reshape(-1, TERMS) @ frames.astype(np.float32)).reshape(self.points.shape)

    def posed(self, pose: Pose) -> Array:
        return self.placed(frames_of(pose, self.body))

    def clearance(self, pose: Pose) -> float:
        return float(self.posed(pose)[..., 2].min())

    @cached_property
    def boxes(self) -> tuple[Array, Array]:
        """Each part's lowest corner in the T-pose, and its extent."""
        return self.points.min(1), np.maximum(np.ptp(self.points, axis=1), 1e-6 * self.size)


surface_of = lru_cache(maxsize=4)(Surface)


def fixed_to(joints: Array, offsets: Array, is_point: bool = True) -> Array:
    """(n, TERMS) expressions for rest-pose offsets (n, 3) from as many joints, or for directions."""
    expressions, rows = np.zeros((len(joints), TERMS // 4, 4)), np.arange(len(joints))
    expressions[rows, joints, :3], expressions[rows, joints, 3] = offsets, is_point
    return expressions.reshape(len(joints), TERMS)


def offsets_from(joints: Array, places: Array, frames: Array) -> Array:
    """(n, 3) places in a pose, as rest-pose offsets from as many joints."""
    own = frames.reshape(-1, 4, 3)[joints]
    return rotate(own[:, :3], places - own[:, 3])


def _shoulder_height(body: Body) -> float:
    return float(body.rest[INDEX["upper_arm.L"], 2])
