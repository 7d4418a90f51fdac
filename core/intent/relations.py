"""Goals between fixed places or directions, as solver rules."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from math import asin, degrees, radians, sin, sqrt

import numpy as np

from ..body.body import Body
from ..body.rotations import Array, dot
from ..solver.rules import LENGTH, Rules
from .goals import Angle, Distance, Elevation, Offset, Relation

_LEAST_CHORD_SLOPE = 0.4
_LEAST_SINE_SLOPE = 0.5
"""A chord or a sine hardly changes near its largest angle. These floors keep a slack from vanishing there."""


def rules_for_relations(goals: Sequence[Relation], body: Body, present: Array | None = None) -> Rules:
    """A rule for each goal. Relative ones need the frames (TERMS, 3) of the `present` pose."""
    if not goals:
        return Rules.idle(0)
    size = body.size
    rules = _rules(goals, body, size)
    if not any(goal.relative for goal in goals):
        return rules
    if present is None:
        raise ValueError("A relative goal needs the present pose.")
    vectors, axes, _ = rules.measure(present)
    absolute = [_made_absolute(goal, extent, size) for goal, extent in zip(goals, dot(vectors, axes), strict=True)]
    return _rules(absolute, body, size)


def _rules(goals: Sequence[Relation], body: Body, size: float) -> Rules:
    point = cache(lambda place: place.as_point(body))  # many goals share a target
    vectors, axes = zip(*(_expressions(goal, point, body) for goal in goals), strict=True)
    low, high, slack = np.array([_extents(goal, size) for goal in goals]).T
    strictness = np.sqrt([goal.weight for goal in goals])
    max_pull = strictness * [goal.max_pull for goal in goals]
    return Rules(np.array(vectors), np.array(axes), low, high, slack / strictness, max_pull)


def _expressions(goal: Relation, point: Callable[..., Array], body: Body) -> tuple[Array, Array]:
    """The rule's vector and axis."""
    match goal:
        case Offset():
            return point(goal.place) - point(goal.target), goal.along.as_vector(body)
        case Distance():
            return point(goal.place) - point(goal.target), LENGTH
        case Angle():
            return goal.place.as_vector(body) - goal.target.as_vector(body), LENGTH
        case Elevation():
            return goal.place.as_vector(body), goal.target.as_vector(body)
    raise TypeError(goal)


def _extents(goal: Relation, size: float) -> tuple[float, float, float]:
    """The rule's low, high and slack. An angle is measured by its chord, and an elevation by its sine."""
    low, high = goal.interval
    if isinstance(goal, Angle):
        low = 2 * sin(radians(low) / 2)
        high = 2 * sin(radians(high) / 2)
        return low, high, radians(goal.slack) * max(sqrt(1 - (low / 2) ** 2), _LEAST_CHORD_SLOPE)
    if isinstance(goal, Elevation):
        low = sin(radians(low))
        high = sin(radians(high))
        return low, high, radians(goal.slack) * max(sqrt(1 - min(low**2, high**2)), _LEAST_SINE_SLOPE)
    return low * size, high * size, goal.slack * size


def _made_absolute(goal: Relation, extent: float, size: float) -> Relation:
    if not goal.relative:
        return goal
    if isinstance(goal, Angle):
        now = 2 * _arcsine(extent / 2)
        possible = (0.0, 180.0)
    elif isinstance(goal, Elevation):
        now = _arcsine(extent)
        possible = (-90, 90)
    else:
        now = extent / size
        possible = (-np.inf, np.inf)
    low, high = np.clip(np.add(now, goal.interval), *possible)
    return replace(goal, interval=(low, high), relative=False)


def _arcsine(sine: float) -> float:
    return degrees(asin(min(max(sine, -1), 1)))
