"""Posing the rows of a batch one by one, the way the sidebar does, and keeping each pose as a key or an asset."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import bpy
from PIL.Image import Image

from ...core.batch import Batch, Progress
from ...core.engines.draw import Generated
from ...core.errors import PosewrightError
from ...core.formats.prompt_list import Row
from ...core.formats.report import Record
from ...core.request import Result
from .. import assets, keys, preferences
from ..posing import Options, Posing
from ..render import render
from ..rig import Character
from ..rig.channels import Snapshot

_Key = Callable[..., list[str]]


@dataclass(frozen=True, eq=False)
class Outcome:
    record: Record
    picture: Image | None = None
    asset: bpy.types.Action | None = None


@dataclass(frozen=True)
class Take:
    batch: Batch
    adapt: bool
    step: int
    library: bool
    previews: bool
    picture_size: int
    """Zero for no pictures."""

    def run(self, rows: Sequence[Row], characters: dict[str, Character]) -> list[Outcome]:
        """One outcome for each pose and each bad row, in the list's order."""
        good = [row for row in rows if not row.error]
        with Progress(self.batch, len(good) * self.batch.count) as progress:
            outcomes = [Outcome(self._record(row, progress, error=row.error)) for row in rows if row.error]
            for name, character in characters.items():
                if own := [row for row in good if row.armature == name]:
                    with keys.keying_many(character.armature) as key:
                        outcomes += self._pose(character, own, progress, key)
        return sorted(outcomes, key=lambda outcome: outcome.record.row)

    def _pose(self, character: Character, rows: list[Row], progress: Progress, key: _Key) -> Iterator[Outcome]:
        slots = [(row, self._frame(row, sample)) for row, sample in product(rows, range(self.batch.count))]
        standing = Posing(character, Options(adapt=self.adapt))
        results = preferences.worker().stream(self.batch.request(rows, standing.target))
        start = Snapshot(character.armature.pose.bones[bone] for bone in {bone for bone, _ in character.channels()})
        posings = self._placements(standing, [frame for _, frame in slots])
        if not self.library:
            _key_into_copy(character.armature)
        for (row, frame), result in zip(slots, results, strict=True):
            if frame is not None:
                bpy.context.scene.frame_set(frame)
            start.restore()  # controls are solved from where they are, and a row must not depend on the one before
            try:
                warnings, picture, asset = self._keep(posings.get(frame, standing), result, row, frame, key)
            except PosewrightError as error:
                yield Outcome(self._record(row, progress, result.generated, str(error)))
            else:
                yield Outcome(self._record(row, progress, replace(result.generated, warnings=warnings)), picture, asset)
            progress.advance()

    def _placements(self, standing: Posing, frames: list[int | None]) -> dict[int | None, Posing]:
        """Where an animated character stands at each frame. Read before any key is set, so no row moves another."""
        posings: dict[int | None, Posing] = {}
        if standing.character.armature.animation_data:
            for frame in frames:
                if frame is not None:
                    bpy.context.scene.frame_set(frame)
                    posings[frame] = Posing(standing.character, standing.options)
        return posings

    def _keep(
        self, posing: Posing, result: Result, row: Row, frame: int | None, key: _Key
    ) -> tuple[tuple[str, ...], Image | None, bpy.types.Action | None]:
        armature, picture = posing.character.armature, None
        channels = posing.write(change := posing.change_to(result))
        warnings = (*result.generated.warnings, *posing.warnings(change))
        if self.picture_size:
            picture = render(armature, self.picture_size, space=posing.character.space)
        if frame is not None:
            return (*warnings, *key(channels, frame)), picture, None
        preview = render(armature, assets.PREVIEW_SIZE, space=posing.character.space) if self.previews else None
        name = self._name(row, result.generated.sample)
        return warnings, picture, assets.create(armature, channels, name, row.prompt, preview)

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


def _key_into_copy(armature: bpy.types.Object) -> None:
    """The action that the character came with stays in the file as it was."""
    if not (animation := armature.animation_data):
        return
    animation.use_tweak_mode = False
    if not animation.action and animation.nla_tracks:  # held for ever, the new keys would hide every strip
        animation.action_extrapolation = "NOTHING"
    if original := animation.action:
        original.use_fake_user = True
        animation.action = original.copy()
        animation.action.name = f"{original.name} Posewright"
        animation.action.asset_clear()
