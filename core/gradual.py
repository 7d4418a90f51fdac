"""Long work that pauses often, so that Blender can redraw in between. Add-ons may not use threads."""

from collections.abc import Generator
from typing import Any, TypeVar

_T = TypeVar("_T")

Gradual = Generator[None, Any, _T]
"""It yields after every few milliseconds of work, and returns its result."""


def finished(work: Gradual[_T]) -> _T:
    """The result, without a pause."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value
