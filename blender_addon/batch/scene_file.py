"""Opening a character's file, and saving the posed scene as a .blend."""

import contextlib
import io
import logging
from collections.abc import Iterator
from pathlib import Path

import bpy

from ...core.errors import PosewrightError
from ...core.formats import gltf
from ...core.formats.files import writing
from ..compat import import_fbx
from ..rig.vrm import keep_humanoid_table

OPEN_SUFFIXES = (".blend", *gltf.SUFFIXES, ".fbx")
SAVE_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")


def check_character(path: Path) -> None:
    if path.suffix.lower() not in OPEN_SUFFIXES:
        raise PosewrightError(f"Cannot open {path.name}: a character must be one of {', '.join(OPEN_SUFFIXES)}.")
    if not path.is_file():
        raise PosewrightError(f"Cannot open {path}: there is no such file.")


def load(path: Path, keep_timing: bool = False) -> None:
    """Replace the scene with the file's. Scripts in a .blend run only if Blender is set to trust them.

    With `keep_timing`, imported keys fall on frames and time 0 is frame 0, so that they can be exported as they came.
    """
    check_character(path)
    if path.suffix.lower() in gltf.SUFFIXES:
        timed = gltf.Gltf.read(path) if keep_timing else None
        import_gltf(path, path, timed.frame_rate() if timed else None)
        keep_humanoid_table((timed or gltf.Gltf.read(path)).document)
        return
    with operating("open", path):
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()))
            leave_edit_mode()
        else:
            clear()
            import_fbx(str(path.absolute()), first_frame=0 if keep_timing else 1)


def import_gltf(path: Path, known_as: Path, frame_rate: int | None = None) -> None:
    with operating("open", known_as):
        clear()
        if frame_rate:
            bpy.context.scene.render.fps = frame_rate
        bpy.ops.import_scene.gltf(filepath=str(path.absolute()))


def clear() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def leave_edit_mode() -> None:
    """A file opens in the mode that it was saved in, and nobody is there to leave it."""
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")


def side_files() -> list[Path]:
    """The libraries, textures and other files that the scene uses."""
    return [Path(path) for path in bpy.utils.blend_paths(absolute=True)]


def save_blend(path: Path) -> None:
    """Blender writes aside and renames by itself, and must know the final folder to keep relative paths right."""
    with writing(path), operating("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True, compress=True)


@contextlib.contextmanager
def operating(verb: str, path: Path) -> Iterator[None]:
    """Keep a file operator's chatter off the terminal, and turn its failure into one sentence."""
    logging.disable()
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        reason = lines[-1].removeprefix("Error: ").rstrip(".")
        raise PosewrightError(f"Cannot {verb} {path}: {reason}.") from error
    finally:
        logging.disable(logging.NOTSET)
