"""Posing from the command line: `blender -b shot.blend -c posewright pose ...`, or `posewright pose` on the wheel."""

import sys
from collections.abc import Callable
from functools import partial

import bpy

from ...core.errors import PosewrightError
from .. import preferences

Command = Callable[[list[str], str, str], int]
"""From the arguments, and the preferences' model and device, to an exit code."""

_handles: list[object] = []


def register(command: Command) -> None:
    _handles.append(bpy.utils.register_cli_command("posewright", partial(_execute, command)))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())


def _execute(command: Command, arguments: list[str]) -> int:
    try:
        chosen = preferences.chosen()
    except PosewrightError as error:
        print(error, file=sys.stderr)
        return 1
    return command(arguments, chosen.model, chosen.device)
