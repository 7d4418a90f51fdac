"""Everything that is costly to find out about a rig, found once and kept while the rig stays the same."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.body.body import Body
from ...core.body.rotations import Array, unit
from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.rigs.controls import Handling
from ...core.rigs.fit import Fit
from ...core.rigs.flesh import fitted_body
from ...core.rigs.placing import Placer
from .reading import read_armature, rest_matrices, rig_signature
from .record import Record
from .skin import read_skin, skin_signature
from .trial import best_reading, placer_for

_KEPT = 16


@dataclass(frozen=True, eq=False)
class Study:
    """Plain data only: it outlives undo steps and files."""

    record: Record
    handling: Handling
    placer: Placer
    body: Body
    """In the armature's units."""
    rest: Array
    """(bones and target objects, 4, 4)"""


_studies: dict[object, Study] = {}


def study_of(armature: bpy.types.Object) -> Gradual[Study]:
    record = Record.of(armature)
    if record.newer:
        raise PosewrightError("it was mapped by a newer Posewright, so update, or press Reset in the Rig panel")
    key = armature.session_uid, tuple(record.edits.items()), skin_signature(armature)
    if key not in _studies or not _studies[key].record.describes(armature):
        _studies[key] = yield from _study(armature, record)
        if len(_studies) > _KEPT:
            del _studies[next(iter(_studies))]
    return _studies[key]


def forget() -> None:
    _studies.clear()


def _study(armature: bpy.types.Object, record: Record) -> Gradual[Study]:
    yield
    rig = read_armature(armature, (yield from read_skin(armature)))
    yield
    up = unit(np.linalg.solve(np.array(armature.matrix_world)[:3, :3], [0, 0, 1]))
    if not record.describes(armature):
        reading = yield from best_reading(armature, rig, record.edits, up)
        record = replace(
            record,
            signature=rig_signature(armature, reading.watched),
            watched=reading.watched,
            bones=reading.bones,
            parents=reading.rig.observed_parents,
            doubts=sorted({miss.role for misses in reading.failures for miss in misses if miss.fault == "skin"}),
            handling=reading.handling,
        )
    handling = record.handling
    assert handling
    yield
    fit = Fit(replace(rig, observed_parents=record.parents), record.bones, up, handling.hinges)
    placer = placer_for(fit, handling)
    yield
    body = yield from fitted_body(placer)
    yield
    bpy.context.view_layer.update()
    rest = np.concatenate([rest_matrices(armature), np.reshape(list(handling.objects.values()), (-1, 4, 4))])
    return Study(record, handling, placer, body, rest)
