"""A prompt with its test."""

import operator
from dataclasses import dataclass, replace
from functools import reduce

from .measures import Check
from .vocabulary import erect

GROUPS = ("postures", "limbs", "left/right", "composed", "actions")


@dataclass(frozen=True)
class Case:
    prompt: str
    test: Check
    balanced: bool = True
    """Whether the figure has to be able to hold the pose unaided."""


def held(prompt: str, *checks: Check) -> Case:
    """A pose at rest that passes all the checks."""
    return Case(prompt, reduce(operator.and_, checks))


def gesture(prompt: str, *checks: Check) -> Case:
    """The prompt names no posture, so any will do that keeps the torso up."""
    return held(prompt, erect, *checks)


def moving(prompt: str, *checks: Check) -> Case:
    return replace(held(prompt, *checks), balanced=False)


def propped(prompt: str, *checks: Check) -> Case:
    """Sitting on, leaning on or holding on to something that is not part of the pose."""
    return moving(prompt, *checks)
