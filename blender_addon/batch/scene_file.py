"""Opening a character's file, and saving the posed scene."""

import contextlib
import io
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy

from ...core.errors import PosewrightError
from ...core.formats.files import replacing, writing
from ..compat import import_fbx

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
            import_fbx(name)
        else:
            bpy.ops.import_scene.gltf(filepath=name)


def clear() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def as_clips(assets: Sequence[tuple[bpy.types.Object, bpy.types.Action]]) -> None:
    """Make these actions the scene's only animation, each on a track of its armature, as the exporters want them."""
    for obj in bpy.context.scene.objects:
        if animation := obj.animation_data:
            animation.use_tweak_mode = False
            animation.action = None
            for track in list(animation.nla_tracks):
                animation.nla_tracks.remove(track)
    for armature, action in assets:
        animation = armature.animation_data or armature.animation_data_create()
        animation.nla_tracks.new().strips.new(action.name, 1, action).name = action.name


def save(path: Path, library: bool) -> None:
    """glTF and FBX get the scene's active actions as one clip or, for a `library`, a clip for each NLA strip."""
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
        export_anim_single_armature=False,
        use_active_scene=True,
        use_renderable=True,
    )


def _export_fbx(path: Path, library: bool) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=library,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


@contextlib.contextmanager
def _operating(verb: str, path: Path) -> Iterator[None]:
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
