"""Enabling and disabling the add-on. Neither loads a model or starts a process."""

import atexit
import sys

import bpy

from . import batch, operators, panels, preferences, tasks, thumbnails
from .operators.mannequin import draw_in_add_menu
from .settings import stored

_CLASSES = (preferences.Preferences, *stored.CLASSES, *operators.CLASSES, *panels.CLASSES)
_HANDLERS = (
    (bpy.app.handlers.undo_pre, tasks.cancel_for_undo),
    (bpy.app.handlers.redo_pre, tasks.cancel_for_undo),
    (bpy.app.handlers.load_pre, tasks.cancel_for_load),
    (bpy.app.handlers.save_pre, tasks.cancel_for_save),
)


def register(command: batch.Command) -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.posewright = bpy.props.PointerProperty(type=stored.Settings)
    bpy.types.VIEW3D_MT_add.append(draw_in_add_menu)
    for handlers, handler in _HANDLERS:
        handlers.append(handler)
    batch.register(command)
    if not bpy.app.binary_path:
        atexit.register(_let_go_of_bpy)


def unregister() -> None:
    atexit.unregister(_let_go_of_bpy)
    tasks.shut_down()
    preferences.close_worker()
    thumbnails.clear()
    batch.unregister()
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
    bpy.types.VIEW3D_MT_add.remove(draw_in_add_menu)
    del bpy.types.Scene.posewright
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)


def _let_go_of_bpy() -> None:
    """The bpy 4.x wheels crash or hang at exit if a class still refers to bpy, and 4.2 never frees some classes."""
    unregister()
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__package__}.") and name != __name__:
            vars(module).pop("bpy", None)
