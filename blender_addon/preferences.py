"""The add-on's preferences, and the worker that they configure.

They live in the user's own settings and never in a .blend, so no file can name a program to run.
"""

import os
from dataclasses import dataclass

import bpy
from bpy.props import EnumProperty, StringProperty

from ..core.errors import PosewrightError
from ..core.request import DEVICES
from ..core.worker.client import Worker

ADDON = __name__.rsplit(".", 2)[0]

_worker = Worker()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    model: StringProperty(
        name="Model Folder",
        description="A model exported by posewright-train. Leave empty for the built-in one",
        subtype="DIR_PATH",
    )
    python: StringProperty(
        name="Python",
        description="A Python with CUDA PyTorch, to generate on the GPU. Leave empty for Blender's own",
        subtype="FILE_PATH",
    )
    device: EnumProperty(
        name="Device",
        items=[
            ("auto", "Automatic", "The GPU if the Python above can use it, otherwise the CPU"),
            ("cpu", "CPU", "Always the CPU"),
            ("cuda", "CUDA", "Always the GPU"),
        ],
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "model", placeholder="Built-in")
        self.layout.prop(self, "python", placeholder="Blender's own")
        self.layout.prop(self, "device")


@dataclass(frozen=True)
class Chosen:
    model: str = ""
    python: str = ""
    device: str = DEVICES[0]


def chosen() -> Chosen:
    """The preferences; the defaults where `posewright.register()` was called without enabling an add-on."""
    addon = bpy.context.preferences.addons.get(ADDON)
    if not addon or not addon.preferences:
        return Chosen()
    return Chosen(_path(addon.preferences.model), _path(addon.preferences.python), addon.preferences.device)


def worker() -> Worker:
    """The one worker, on the Python that the preferences name. Its process starts with the first request."""
    if _worker.python != (python := chosen().python):
        _worker.close()
        _worker.python = python
    return _worker


def close_worker() -> None:
    _worker.close()


def _path(text: str) -> str:
    if text.startswith("//"):
        raise PosewrightError(f"The path {text} in the preferences depends on the open file: make it absolute.")
    return os.path.expanduser(text)  # noqa: PTH111 (an empty path must stay empty)
