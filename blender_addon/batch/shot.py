"""The `pose` command: rows become keys or pose assets on the characters of a scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ...core import limits
from ...core.batch import Batch
from ...core.errors import PosewrightError
from ...core.formats import outputs, report
from ...core.formats.prompt_list import Row
from .. import preferences, render
from ..mannequin import add_mannequin
from ..rig import Character
from . import cast, scene_file
from .plan import with_frames
from .take import Take


@dataclass(frozen=True)
class Shot:
    """The options of `pose` that `generate` does not have, and the list's path, which is not to be overwritten."""

    prompts: Path | None = None
    character: Path | None = None
    armature: str = ""
    adapt: bool = True
    frame: int | None = None
    step: int = 1
    library: bool = False
    out: Path | None = None
    render: Path | None = None
    report: Path | None = None
    overwrite: bool = False


def pose_shot(batch: Batch, shot: Shot) -> int:
    """Returns the exit code."""
    _check(shot)
    size = outputs.tile_size(len(batch.share(batch.rows)) * batch.count) if shot.render else 0
    preferences.worker().start()
    _open(shot)
    rows, characters = _cast(batch.rows, shot.armature)
    if not shot.library:
        first = bpy.context.scene.frame_current if shot.frame is None else shot.frame
        rows = with_frames(rows, batch.count, first, shot.step)
    as_blend = bool(shot.out and shot.out.suffix.lower() == ".blend")
    outcomes = Take(batch, shot.adapt, shot.step, shot.library, as_blend, size, False).run(
        batch.share(rows), characters
    )
    records = [outcome.record for outcome in outcomes]
    posed = [record for record in records if record.status == "ok"]

    if shot.out and posed:
        _show_frames([record.frame for record in posed if record.frame is not None])
        if as_blend and not bpy.context.scene.camera:
            render.stage(characters[posed[0].armature].armature, characters[posed[0].armature].space)
        if shot.library and not as_blend:
            scene_file.as_clips(
                [(characters[each.record.armature].armature, each.asset) for each in outcomes if each.asset]
            )
        scene_file.save(shot.out, shot.library)
    if shot.report:
        report.write(shot.report, records)
    if shot.render:
        outputs.write_sheet(shot.render, [(each.picture, _label(each.record)) for each in outcomes if each.picture])
    return int(len(posed) < len(records))


def _check(shot: Shot) -> None:
    if not (shot.out or shot.render or shot.report):
        raise PosewrightError("There is nothing to write: add --out, --render or --report.")
    limits.within("step", shot.step, 1, limits.FRAME)
    limits.within("frame", shot.frame or 0, -limits.FRAME, limits.FRAME)
    outputs.check(
        [(shot.out, scene_file.SAVE_SUFFIXES), (shot.render, outputs.PICTURE_SUFFIXES), (shot.report, report.SUFFIXES)],
        [shot.prompts, shot.character, Path(bpy.data.filepath)],
        shot.overwrite,
    )


def _open(shot: Shot) -> None:
    if shot.character:
        scene_file.load(shot.character)
    elif not bpy.data.filepath and not cast.armatures():
        scene_file.clear()
        add_mannequin()


def _cast(rows: Sequence[Row], default: str) -> tuple[list[Row], dict[str, Character]]:
    """The rows under their armatures' own names, and the character of each name."""
    characters: dict[str, Character] = {}
    found: dict[str, tuple[str, str]] = {}
    for name in dict.fromkeys(row.armature for row in rows):
        try:
            character = cast.named(name or default) if name or default else cast.default()
            characters[character.armature.name] = character
            found[name] = character.armature.name, ""
        except PosewrightError as error:
            if not any(row.armature for row in rows):
                raise
            found[name] = name, str(error)
    rows = [replace(row, armature=found[row.armature][0], error=row.error or found[row.armature][1]) for row in rows]
    return rows, characters


def _show_frames(frames: list[int]) -> None:
    """Make the saved file play every key, and open on the first pose."""
    scene = bpy.context.scene
    if frames:
        scene.frame_start, scene.frame_end = min(scene.frame_start, *frames), max(scene.frame_end, *frames)
        scene.frame_set(frames[0])


def _label(record: report.Record) -> str:
    return ("" if record.frame is None else f"{record.frame}: ") + (record.name or record.prompt)
