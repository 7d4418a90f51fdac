"""Posing the rows of a batch one by one, the way the sidebar does, and keeping each pose as a key or an asset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import bpy
from PIL.Image import Image

from ...core.batch import Batch, Progress
from ...core.errors import PosewrightError
from ...core.formats.prompt_list import Row
from ...core.formats.report import Record
from ...core.generated import Generated
from ...core.request import Options, Result
from ...core.scene import Moment
from .. import assets, preferences
from ..keyer import Keyframe
from ..posing import Choices, Posing
from ..render import render, world_at
from ..rig import Character
from ..rig.channels import Snapshot
from .keying import key_into_copy


@dataclass(frozen=True, eq=False)
class Outcome:
    record: Record
    picture: Image | None = None
    asset: bpy.types.Action | None = None
    keyframe: Keyframe | None = None


@dataclass(frozen=True)
class Take:
    batch: Batch
    adapt: bool
    step: int
    library: bool
    previews: bool
    picture_size: int
    """Zero for no pictures."""
    as_clip: bool
    """Whether the poses are to be a clip of their own, and not part of the character's action."""

    def run(self, rows: Sequence[Row], characters: dict[str, Character]) -> list[Outcome]:
        """One outcome for each pose and each bad row, in the list's order."""
        good = [row for row in rows if not row.error]
        with Progress(self.batch, len(good) * self.batch.count) as progress:
            outcomes = [Outcome(self._record(row, progress, error=row.error)) for row in rows if row.error]
            for name, character in characters.items():
                if own := [row for row in good if row.armature == name]:
                    posed = list(self._pose(character, own, progress))
                    outcomes += posed if self.library else self._key(character, posed, own, progress)
        return sorted(outcomes, key=lambda outcome: outcome.record.row)

    def _pose(self, character: Character, rows: list[Row], progress: Progress) -> Iterator[Outcome]:
        slots = [(row, self._frame(row, sample)) for row, sample in product(rows, range(self.batch.count))]
        posing = Posing(character, Choices(Options(adapt=self.adapt)))
        scene = posing.scene(_moments(posing, [frame for _, frame in slots]))
        results = preferences.worker().stream(self.batch.request(rows, scene, posing.options))
        start = Snapshot(character.handles())
        for (row, frame), result in zip(slots, results, strict=True):
            if frame is not None:
                bpy.context.scene.frame_set(frame)
            start.restore()  # controls are solved from where they are, and a row must not depend on the one before
            try:
                yield self._keep(posing, result, row, frame, progress)
            except PosewrightError as error:
                yield Outcome(self._record(row, progress, result.generated, str(error)))
            progress.advance()
        if not self.library:
            start.restore()

    def _key(self, character: Character, posed: list[Outcome], rows: list[Row], progress: Progress) -> list[Outcome]:
        """A pose whose keys would not play becomes a bad row."""
        keyframes = [outcome.keyframe for outcome in posed if outcome.keyframe]
        failures = key_into_copy(character.armature, keyframes, self.as_clip)
        numbered = {row.number: row for row in rows}
        outcomes = []
        for outcome in posed:
            if outcome.keyframe and (error := failures.get(outcome.keyframe.frame)):
                progress.tell(numbered[outcome.record.row], error)
                outcome = Outcome(replace(outcome.record, status="error", message=error))
            outcomes.append(outcome)
        return outcomes

    def _keep(self, posing: Posing, result: Result, row: Row, frame: int | None, progress: Progress) -> Outcome:
        armature = posing.character.armature
        space = posing.character.space
        channels = posing.write(result)
        warnings = (*result.generated.warnings, *posing.warnings(result))
        picture = render(armature, self.picture_size, space=world_at(space)) if self.picture_size else None
        record = self._record(row, progress, replace(result.generated, warnings=warnings))
        if frame is not None:
            return Outcome(record, picture, keyframe=Keyframe.of(armature, channels, frame))
        preview = render(armature, assets.PREVIEW_SIZE, space=space) if self.previews else None
        return Outcome(record, picture, assets.create(armature, channels, record.name, row.prompt, preview))

    def _frame(self, row: Row, sample: int) -> int | None:
        return None if self.library or row.frame is None else row.frame + sample * self.step

    def _name(self, row: Row, sample: int) -> str:
        name = row.name or (row.prompt if self.library else "")
        return f"{name} {sample + 1}" if name and self.batch.count > 1 else name

    def _record(self, row: Row, progress: Progress, generated: Generated | None = None, error: str = "") -> Record:
        sample = generated.sample if generated else 0
        if message := error or " ".join(generated.warnings if generated else ()):
            progress.tell(row, message)
        return Record(
            row=row.number,
            status="error" if error else "ok",
            prompt=row.prompt,
            name=self._name(row, sample),
            armature=row.armature,
            frame=self._frame(row, sample),
            seed=self.batch.seed_of(row),
            sample=sample,
            understood=generated.understood if generated else "",
            message=message,
        )


def _moments(posing: Posing, frames: list[int | None]) -> list[Moment]:
    """Where an animated character stands at each frame. Read before any row is posed, so none moves another."""
    moments = []
    if posing.character.armature.animation_data:
        for frame in frames:
            if frame is not None:
                bpy.context.scene.frame_set(frame)
                moments.append(posing.moment())
    return moments
