"""Opening a character's file, and saving the posed scene."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

from ...core.errors import PosewrightError
from ...core.formats.files import replacing, writing

OPEN_SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx")
SAVE_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")


def load(path: Path) -> None:
    """Replace the scene with the file's. Scripts in a .blend run only if Blender is set to trust them."""
    suffix, name = path.suffix.lower(), str(path.absolute())
    if suffix not in OPEN_SUFFIXES:
        raise PosewrightError(f"Cannot open {path.name}: a character must be one of {', '.join(OPEN_SUFFIXES)}.")
    if not path.is_file():
        raise PosewrightError(f"Cannot open {path}: there is no such file.")
    with _operating("open", path):
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=name)
            return
        clear()
        if suffix == ".fbx":
            bpy.ops.import_scene.fbx(filepath=name)
        else:
            bpy.ops.import_scene.gltf(filepath=name)


def clear() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def save(path: Path, library: bool) -> None:
    """glTF and FBX get the scene's active actions as one clip or, for a `library`, each action as a clip of its own."""
    suffix = path.suffix.lower()
    if suffix == ".blend":
        # Blender writes aside and renames by itself, and must know the final folder to keep relative paths right.
        with writing(path), _operating("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True, compress=True)
        return
    with replacing(path) as draft, _operating("write", path):
        if suffix == ".fbx":
            _export_fbx(draft, library)
        else:
            _export_gltf(draft, library)


def _export_gltf(path: Path, library: bool) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix.lower() == ".glb" else "GLTF_SEPARATE",
        export_animation_mode="ACTIONS" if library else "ACTIVE_ACTIONS",
        use_active_scene=True,
        use_renderable=True,
    )


def _export_fbx(path: Path, library: bool) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        add_leaf_bones=False,
        bake_anim_use_all_actions=library,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


@contextlib.contextmanager
def _operating(verb: str, path: Path) -> Iterator[None]:
    """Keep a file operator's chatter off the terminal, and turn its failure into one sentence."""
    try:
        with _silenced():
            yield
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        reason = lines[-1].removeprefix("Error: ").rstrip(".")
        raise PosewrightError(f"Cannot {verb} {path}: {reason}.") from error


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    streams = {1: sys.stdout, 2: sys.stderr}
    kept = {number: os.dup(number) for number in streams}
    with Path(os.devnull).open("wb") as nowhere:
        for number, stream in streams.items():
            stream.flush()
            os.dup2(nowhere.fileno(), number)
    try:
        yield
    finally:
        for number, stream in streams.items():
            stream.flush()
            os.dup2(kept[number], number)
            os.close(kept[number])
