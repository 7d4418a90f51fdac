"""A study that checks itself: each reading of a rig is tried on a stand-in, and the best that works is kept."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.gradual import Gradual
from ...core.rigs.armature import Armature
from ...core.rigs.checking import Miss, bone_misses, contradictions, drift, skin_misses, trial_poses
from ...core.rigs.controls import SEEDS, TURNERS, Handling, side_of_finger
from ...core.rigs.fit import Fit
from ...core.rigs.mapper import likely_maps
from ...core.rigs.placing import Placer
from ...core.rigs.roles import REQUIRED, SEGMENTS, BoneMap, limb_with, part_of
from .causes import Causes
from .channels import Snapshot
from .finding import Finder
from .stand_in import stand_in, target_objects
from .switches import switched
from .vrm import humanoid_table
from .writing import BodyWriter

_GROSS_DEGREES = 15
_GROSS_STRETCH = 0.15
_NEAR_ENOUGH = np.radians(3)
"""For the limbs, in a trial."""
_TRUE_TO_PLAN = 0.008
"""Of a leg's length. Where every joint is this near to its place, nothing else need be tried."""


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to understand a rig, with how it did."""

    rig: Armature
    bones: BoneMap
    handling: Handling
    watched: list[str]
    """The bones whose mechanisms bear on the body."""
    failures: list[list[Miss]]
    """The gross misses in each setting of the switches."""
    drift: float
    locked: dict[int, str]
    """The controls that locks held back."""

    @property
    def faults(self) -> int:
        return sum(map(len, self.failures))


def best_reading(armature: bpy.types.Object, rig: Armature, edits: BoneMap, up: Array) -> Gradual[Reading]:
    """Raises PosewrightError if none passes, with the entry of the map to correct."""
    targets = target_objects(armature)
    yield
    with stand_in(armature, targets) as handles:
        yield
        finder = Finder(handles, rig)
        declared = humanoid_table(armature) or finder.convention.bone_map(rig)
        observed = yield from finder.with_anatomy(rig, rig.index.get(declared.get("hips", "")))
        best = yield from _best_mapped(finder, (yield from _maps(observed, rig, declared, edits, up)), up)
        if declared and not edits and _failed_limbs(best):  # What a rig says of itself may be out of date.
            maps = yield from _maps(observed, rig, {}, edits, up)
            if untried := [(each, bones) for each, bones in maps if bones != best.bones]:
                best = min(best, (yield from _best_mapped(finder, untried, up)), key=lambda reading: reading.faults)
        _check(finder, best, edits, up)
        objects = dict(zip((target.name for target in targets), handles.rest[len(rig.names) :], strict=True))
        return replace(best, handling=replace(best.handling, objects=objects))


def placer_for(fit: Fit, handling: Handling) -> Placer:
    return Placer(fit, {control.bone for control in handling.controls.values() if control.kind in (*TURNERS, *SEEDS)})


def _maps(
    observed: Armature, rig: Armature, declared: BoneMap, edits: BoneMap, up: Array
) -> Gradual[list[tuple[Armature, BoneMap]]]:
    """The animator's entries over each automatic map. Those for bones that have gone no longer count."""
    edits = {role: name for role, name in edits.items() if not name or name in rig.index}
    try:
        found = [(observed, bones) for bones in (yield from likely_maps(observed, up, declared))]
    except PosewrightError:
        if all(edits.get(role) for role in REQUIRED):
            found = [(observed, {})]
        elif observed is rig:
            raise
        else:
            return (yield from _maps(rig, rig, declared, edits, up))
    maps = []
    for each, bones in found:
        kept = {role: name for role, name in bones.items() if name not in edits.values()}
        maps.append((each, {role: name for role, name in (kept | edits).items() if name}))
    return maps[:1] if edits else maps


def _best_mapped(finder: Finder, maps: list[tuple[Armature, BoneMap]], up: Array) -> Gradual[Reading]:
    """The first without a fault, or else the one with the fewest."""
    readings = []
    for rig, bones in maps:
        readings.append((yield from _best_handled(finder, rig, bones, up)))
        if not readings[-1].faults:
            break
    return min(readings, key=lambda reading: reading.faults)


def _best_handled(finder: Finder, rig: Armature, bones: BoneMap, up: Array) -> Gradual[Reading]:
    """Less likely controls are taken only where they mend a gross miss."""
    fit = Fit(rig, bones, up)
    watched = [finder.handles.names[bone] for bone in sorted(finder.watched(fit))]
    best = None
    wanting: set[str] = set()
    for limit in finder.rank_limits():
        yield
        rivals = []
        for handling in (yield from finder.handlings(fit, limit, wanting)):
            hinged = Fit(rig, bones, up, handling.hinges) if handling.hinges else fit
            rivals.append(Reading(rig, bones, handling, watched, *(yield from _tried(finder, hinged, handling))))
            if rivals[-1].drift < _TRUE_TO_PLAN:
                break
        simplest, *others = rivals
        better = (
            each for each in others if (each.faults, each.drift + _TRUE_TO_PLAN) < (simplest.faults, simplest.drift)
        )
        reading = next(better, simplest)
        if not best or reading.faults < best.faults:
            best = reading
        wanting = {miss.role for misses in best.failures for miss in misses if miss.fault != "skin"}
        if not (best.handling.probed and wanting):
            break
    assert best
    return best


def _tried(finder: Finder, fit: Fit, handling: Handling) -> Gradual[tuple[list[list[Miss]], float, dict[int, str]]]:
    """A pose is written in each setting of the switches, and measured in the other too."""
    handles = finder.handles
    placer = placer_for(fit, handling)
    controls = {
        bone: use
        for bone, use in handling.controls.items()
        if use.kind != "master" and (side_of_finger(fit.skeleton, use.bone) is None or use.kind == "carry")
    }
    settings = finder.settings if handling.probed else [{}]
    failures: list[dict[str, Miss]] = [{} for _ in settings]
    drifts = []
    locked: dict[int, str] = {}
    snapshot = Snapshot(handles[bone] for bone in controls)
    for number, pose in enumerate(trial_poses(fit.body)):
        posture = placer.place(pose)
        for turn in range(len(settings)):
            setting = (number + turn) % len(settings)
            yield
            with switched(settings[setting]):
                if not turn:
                    bpy.context.view_layer.update()
                    writer = BodyWriter(handles, fit, handling, controls, np.eye(4))
                    yield from writer.write(posture, {}, _NEAR_ENOUGH)
                    locked |= writer.locked
                actual = handles.observe()
            misses = [*filter(_is_gross, bone_misses(fit, posture, actual)), *skin_misses(fit, actual)]
            failures[setting] |= {miss.role: miss for miss in reversed(misses)}
            drifts.append(drift(fit, posture, actual))
    snapshot.restore()
    return [list(misses.values()) for misses in failures], max(drifts), locked


def _is_gross(miss: Miss) -> bool:
    return abs(miss.amount) > (_GROSS_DEGREES if miss.fault == "turned" else _GROSS_STRETCH)


def _failed_limbs(reading: Reading) -> list[Miss]:
    """The segments that miss in every setting of the switches."""
    everywhere = set.intersection(*({miss.role for miss in misses} for misses in reading.failures))
    return [miss for miss in reading.failures[0] if miss.role in everywhere and part_of(miss.role) in SEGMENTS]


def _check(finder: Finder, reading: Reading, edits: BoneMap, up: Array) -> None:
    """A limb that fails in every setting is a fault of the map, unless the rig is seen to hold it back."""
    fit = Fit(reading.rig, reading.bones, up)
    for role, carrier in contradictions(fit):
        if wrong := next((each for each in (role, carrier) if each in edits), None):
            _refuse(wrong, f"'{reading.bones[role]}' ({role}) hangs from '{reading.bones[carrier]}' ({carrier})")
    for miss in _failed_limbs(reading):
        name = reading.bones[miss.role]
        edited = [role for role in edits if edits[role] and role in limb_with(miss.role)]
        if miss.fault == "skin":
            if edited:
                _refuse(miss.role if miss.role in edited else edited[0], f"the mesh does not follow '{name}'")
        elif not Causes(finder.handles, fit, reading.handling, reading.locked).restraint(miss.role):
            _refuse(edited[0] if edited else miss.role, f"none of its unlocked bones turns '{name}' as a pose needs")


def _refuse(role: str, reason: str) -> None:
    raise PosewrightError(f"{reason}, so correct the entry {role} in the Rig panel")
