"""The `pose` command: rows become keys or pose assets on the characters of a scene."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ...core import limits
from ...core.batch import Batch
from ...core.errors import PosewrightError
from ...core.formats import gltf, outputs, report
from ...core.formats.prompt_list import Row
from .. import preferences, render
from ..mannequin import add_mannequin
from ..rig import Character
from . import cast, losses, scene_file
from .export import Export, Source
from .plan import with_frames
from .take import Outcome, Take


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

    @property
    def exported(self) -> Path | None:
        """`out`, unless it is a .blend."""
        return self.out if self.out and self.out.suffix.lower() != ".blend" else None


def pose_shot(batch: Batch, shot: Shot) -> int:
    """Returns the exit code."""
    _check(shot)
    size = outputs.tile_size(len(batch.share(batch.rows)) * batch.count) if shot.render else 0
    preferences.worker().start()
    source, lost = _open(shot)
    rows, characters = _cast(batch.rows, shot.armature)
    if not shot.library:
        first = bpy.context.scene.frame_current if shot.frame is None else shot.frame
        rows = with_frames(rows, batch.count, first, shot.step)
    armatures = [character.armature for character in characters.values()]
    export = Export(shot.exported, source, armatures) if shot.exported else None
    previews = bool(shot.out and not export)
    take = Take(batch, shot.adapt, shot.step, shot.library, previews, size, as_clip=bool(export))
    outcomes = take.run(batch.share(rows), characters)
    records = [outcome.record for outcome in outcomes]
    posed = [outcome for outcome in outcomes if outcome.record.status == "ok"]

    if shot.out and posed:
        with outputs.keeping_backup(shot.out):
            if export:
                lost |= _save_export(export, posed, characters)
            else:
                _save_blend(shot.out, posed, characters)
        for sentence in losses.sentences(shot.out.name, lost):
            print(sentence, file=sys.stderr)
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
    _check_outputs(shot, [shot.prompts, shot.character, Path(bpy.data.filepath)])
    if shot.character:
        scene_file.check_character(shot.character)


def _check_outputs(shot: Shot, inputs: Sequence[Path | None]) -> None:
    outputs.check(
        [(shot.out, scene_file.SAVE_SUFFIXES), (shot.render, outputs.PICTURE_SUFFIXES), (shot.report, report.SUFFIXES)],
        inputs,
        shot.overwrite,
    )


def _open(shot: Shot) -> tuple[Source, losses.Losses]:
    """Also returns what is lost already. The files that the character needs count as inputs."""
    source = Source()
    lost: losses.Losses = {}
    if shot.character and shot.exported:
        source = Source.opened(shot.character, shot.exported)
    elif shot.character:
        scene_file.load(shot.character)
    elif not bpy.data.filepath and not cast.armatures():
        scene_file.clear()
        add_mannequin()
    else:
        scene_file.leave_edit_mode()
    _check_outputs(shot, scene_file.side_files())
    if shot.character and shot.character.suffix.lower() in gltf.SUFFIXES:
        original = source.bound.gltf if source.bound else gltf.Gltf.read(shot.character)
        _check_outputs(shot, original.side_files)
        if not source.bound:
            lost = losses.of_extensions(original, keeps_shading=not shot.exported)
    return source, lost


def _save_export(export: Export, posed: list[Outcome], characters: dict[str, Character]) -> losses.Losses:
    armatures = [characters[outcome.record.armature].armature for outcome in posed]
    if frames := _frames(posed):
        return export.save_keys(set(armatures), frames)
    return export.save_library([(rig, outcome.asset) for rig, outcome in zip(armatures, posed, strict=True)])


def _save_blend(path: Path, posed: list[Outcome], characters: dict[str, Character]) -> None:
    """The file plays every key, opens on the first pose, and has a camera."""
    scene = bpy.context.scene
    if frames := _frames(posed):
        scene.frame_start = min(scene.frame_start, *frames)
        scene.frame_end = max(scene.frame_end, *frames)
        if min(frames) < scene.frame_start:  # only the preview range can be negative
            scene.use_preview_range = True
            scene.frame_preview_start = min(frames)
            scene.frame_preview_end = scene.frame_end
        scene.frame_set(frames[0])
    if not scene.camera:
        first = characters[posed[0].record.armature]
        render.stage(first.armature, render.world_at(first.space))
    scene_file.save_blend(path)


def _frames(posed: list[Outcome]) -> list[int]:
    return [outcome.record.frame for outcome in posed if outcome.record.frame is not None]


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


def _label(record: report.Record) -> str:
    return ("" if record.frame is None else f"{record.frame}: ") + (record.name or record.prompt)
