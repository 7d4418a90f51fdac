"""Everything that is costly to find out about a rig, found once and kept while the rig stays the same."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.body.body import Body
from ...core.body.rotations import Array, unit
from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.rigs.armature import Armature
from ...core.rigs.controls import Handling
from ...core.rigs.fit import Fit
from ...core.rigs.flesh import fitted_body
from ...core.rigs.mapper import BoneMap, mapping
from ...core.rigs.placing import Placer
from ...core.rigs.skeleton import REQUIRED
from .probing import find_handling
from .reading import read_armature, rest_matrices, rig_signature
from .record import Record
from .skin import read_skin, skin_signature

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
    """(bones, 4, 4)"""


_studies: dict[object, Study] = {}


def study_of(armature: bpy.types.Object) -> Gradual[Study]:
    record, signature = Record.of(armature), rig_signature(armature)
    if record.newer:
        raise PosewrightError("it was mapped by a newer Posewright, so update, or press Reset in the Rig panel")
    key = armature.session_uid, signature, tuple(record.edits.items()), skin_signature(armature)
    if key not in _studies:
        _studies[key] = yield from _study(armature, record, signature)
        if len(_studies) > _KEPT:
            del _studies[next(iter(_studies))]
    return _studies[key]


def forget() -> None:
    _studies.clear()


def _study(armature: bpy.types.Object, record: Record, signature: str) -> Gradual[Study]:
    yield
    rig = read_armature(armature, (yield from read_skin(armature)))
    yield
    up = unit(np.linalg.solve(np.array(armature.matrix_world)[:3, :3], [0, 0, 1]))
    fresh = record.handling if record.signature == signature else None
    bones = record.bones if fresh else (yield from _mapped(rig, record.edits, up))
    yield
    fit = Fit(rig, bones, up, fresh.hinges if fresh else None)
    yield
    handling = fresh or (yield from find_handling(armature, fit))
    yield
    if handling.hinges and not fresh:
        fit = Fit(rig, bones, up, handling.hinges)
    free = {control.bone for control in handling.controls.values() if control.kind in ("turn", "carry")}
    record = replace(record, signature=signature, bones=bones, handling=handling)
    placer = Placer(fit, free)
    yield
    body = yield from fitted_body(placer)
    yield
    bpy.context.view_layer.update()
    return Study(record, handling, placer, body, rest_matrices(armature))


def _mapped(rig: Armature, edits: BoneMap, up: Array) -> Gradual[BoneMap]:
    """The animator's entries over the automatic ones. Those for bones that have gone no longer count."""
    edits = {role: name for role, name in edits.items() if not name or name in rig.index}
    try:
        found = yield from mapping(rig, up)
    except PosewrightError:
        if not all(edits.get(role) for role in REQUIRED):
            raise
        found = {}
    taken = set(edits.values())
    merged = {role: name for role, name in found.items() if name not in taken} | edits
    return {role: name for role, name in merged.items() if name}
