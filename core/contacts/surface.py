"""A body's parts as convex hulls of skinned points: the exact volume, from its own mesh if it has one."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ..body import hulls
from ..body.body import Body
from ..body.parts import HANDS, PART_JOINTS, PARTS, POINTS, capsule_flesh
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import FORWARD, HAND_SHAPES, LEFT, UP, HandShapes, sided
from ..solver.expressions import JOINTS, TERMS, WORLD, attached, direction, frames_of, rest_offsets
from .volume import PAIRS, Separations, Softness, Undersides

_IS_FLESHY = np.isin(PAIRS[:, 0], [PARTS[name] for name in sided("upper_arm", "thigh")])
_PATCH_DEPTH = 0.004
"""Points this near to where a part touches, in metres on the canonical body, belong to the patch that touches."""
_CORNER_TILT = 0.06
_TO_CORNERS = np.array([UP, *(UP + _CORNER_TILT * side for side in (LEFT, -LEFT, FORWARD, -FORWARD))], np.float32).T
"""(3, corners) a flat part has several lowest points, which these tilted verticals find."""


class Surface:
    """For a batch of poses, each with its own hand shapes. One pair of shapes serves a batch of any size."""

    softness = Softness(np.where(_IS_FLESHY, 0.006, 0.001), collision_slack=0.012, floor_slack=0.01, max_pull=1.2)

    def __init__(self, body: Body, hands: Sequence[HandShapes]) -> None:
        self.body = body
        self._skinning = _skinning_of(body)
        self._hulls = np.tile(np.arange(len(PARTS)), (len(hands), 1))
        """(poses, parts) the row of the skinning that each part has."""
        self._hulls[:, HANDS] = [_Skinning.rows_of(shapes) for shapes in hands]
        self._hands = self._skinning.expressions[self._hulls[:, HANDS]].reshape(len(hands), -1, TERMS)
        self._frames = self._points = np.empty(0)

    def rest_points(self, poses: Array, parts: Array) -> Array:
        """(..., POINTS, 3) these parts of these poses, in the T-pose."""
        return self._skinning.points[self._rows(poses, parts)]

    def expressions(self, poses: Array, parts: Array, points: Array) -> Array:
        """(..., TERMS) single points of these parts of these poses."""
        return self._skinning.expressions[self._rows(poses, parts), points]

    def placed(self, frames: Array) -> Array:
        """(poses, parts, POINTS, 3) every term of a solver's step asks for the same frames, so the last are kept."""
        if frames is not self._frames:
            single = frames.astype(np.float32)
            points = self._skinning.expressions[: len(PARTS)].reshape(-1, TERMS) @ single
            self._points = points.reshape(len(frames), len(PARTS), POINTS, 3)
            self._points[:, HANDS] = (self._hands @ single).reshape(len(frames), len(HANDS), POINTS, 3)
            self._frames = frames
        return self._points

    def clearance(self, poses: Pose) -> Array:
        """(poses,) the height of the lowest point."""
        return self.heights(frames_of(poses, self.body)).min(1).astype(float)

    def resting_like(self, poses: Pose, others: Pose) -> Pose:
        """The poses raised or lowered until they are as far from the floor as the others."""
        return poses.raised(self.clearance(others) - self.clearance(poses))

    def heights(self, frames: Array) -> Array:
        return self.placed(frames)[..., 2].min(-1)

    def undersides(self, frames: Array, levels: Array) -> Undersides:
        poses, parts = np.nonzero(self.heights(frames) < levels)
        corners = (self.placed(frames)[poses, parts] @ _TO_CORNERS).argmin(1)
        poses = poses.repeat(corners.shape[1])
        parts = parts.repeat(corners.shape[1])
        return Undersides(poses, parts, self.expressions(poses, parts, corners.ravel()))

    def gaps(self, frames: Array) -> Array:
        return hulls.rough_gaps(self.placed(frames), PAIRS)[0]

    def exact_gaps(self, frames: Array, poses: Array, parts: Array, normals: Array) -> hulls.Gaps:
        """Between `parts` (n, 2), each pair in one of the poses, searched from their rough `normals`."""
        every_hull = self.placed(frames).reshape(-1, POINTS, 3)
        return hulls.gaps(every_hull, poses[:, None] * len(PARTS) + parts, normals, _PATCH_DEPTH * self.body.size)

    def separations(self, frames: Array, choose: Callable[[Array], Array]) -> Separations:
        widths, normals = hulls.rough_gaps(self.placed(frames), PAIRS)
        poses, pairs = np.nonzero(choose(widths))
        found = self.exact_gaps(frames, poses, PAIRS[pairs], normals[poses, pairs])
        first_joints, second_joints = PART_JOINTS[PAIRS[pairs]].T
        first = attached(first_joints, rest_offsets(frames, poses, first_joints, found.first))
        second = attached(second_joints, rest_offsets(frames, poses, second_joints, found.second))
        return Separations(poses, pairs, first - second, direction(WORLD, found.normals))

    def _rows(self, poses: Array, parts: Array) -> Array:
        return self._hulls[poses % len(self._hulls), parts]


class _Skinning:
    """Linear blend skinning in the solver's terms. The rows are the parts, and then both hands in each shape."""

    def __init__(self, body: Body) -> None:
        flesh = body.flesh or capsule_flesh(body)
        parts = [*range(len(PARTS)), *HANDS * len(HAND_SHAPES)]
        self.points = np.concatenate([flesh.points, flesh.hands.reshape(-1, POINTS, 3)], dtype=float)
        joints = flesh.joints[parts].astype(int)
        weights = flesh.weights[parts].astype(float)
        weights /= weights.sum(-1, keepdims=True)

        expressions = np.zeros((len(parts), POINTS, JOINTS + 1, 4), np.float32)
        rows, points = np.indices((len(parts), POINTS))
        for joint, weight in zip(np.moveaxis(joints, -1, 0), np.moveaxis(weights, -1, 0), strict=True):
            expressions[rows, points, joint, :3] += weight[..., None] * (self.points - body.rest[joint])
            expressions[rows, points, joint, 3] += weight
        self.expressions = expressions.reshape(len(parts), POINTS, TERMS)

    @staticmethod
    def rows_of(shapes: HandShapes) -> list[int]:
        return [len(PARTS) + len(HANDS) * HAND_SHAPES.index(shape) + side for side, shape in enumerate(shapes)]


_skinning_of = lru_cache(maxsize=4)(_Skinning)
