"""Posing from the command line: `blender -b shot.blend -c posewright pose ...`, or `posewright pose` on the wheel."""

import sys

import bpy

_handles: list[object] = []


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("posewright", _execute))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())


def _execute(arguments: list[str]) -> int:
    from ...cli import main
    from ...core.errors import PosewrightError
    from .. import preferences

    try:
        chosen = preferences.chosen()
    except PosewrightError as error:
        print(error, file=sys.stderr)
        return 1
    return main(arguments, chosen.model, chosen.device)
