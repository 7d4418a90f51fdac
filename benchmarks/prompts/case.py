"""A prompt with its test."""

import importlib
import operator
from dataclasses import dataclass, replace
from functools import reduce

from .measures import Check, anything
from .vocabulary import erect, seated

HALVES = ("development", "final")
GROUPS = ("postures", "limbs", "left/right", "composed", "actions")


@dataclass(frozen=True)
class Case:
    prompt: str
    test: Check
    supported: Check = ~anything
    """Which poses are in motion or rest on something unseen, and so need not balance on their feet."""
    group: str = ""


def load(half: str) -> list[Case]:
    groups = importlib.import_module(f".{half}", __package__).CASES
    return [replace(case, group=group) for group, cases in zip(GROUPS, groups, strict=True) for case in cases]


def held(prompt: str, *checks: Check) -> Case:
    """A pose at rest that passes all the checks."""
    return Case(prompt, reduce(operator.and_, checks))


def gesture(prompt: str, *checks: Check) -> Case:
    """The prompt names no posture, so any will do that keeps the torso up, also on a chair."""
    return replace(held(prompt, erect, *checks), supported=seated)


def moving(prompt: str, *checks: Check) -> Case:
    return replace(held(prompt, *checks), supported=anything)


propped = moving
"""Sitting on, leaning on or holding on to something that is not part of the pose."""
