"""What is kept with an armature in the .blend: its bone map, the animator's corrections, and its controls."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import limits
from ...core.errors import PosewrightError
from ...core.formats.files import read_json, replacing
from ...core.rigs.controls import Control, Handling
from ...core.rigs.roles import MAP_ROLES, BoneMap
from .reading import rig_signature

FORMAT = 2
"""Of records. One of format 1 keeps its entries, and the rest is found again."""
PRESET_FORMAT = 1
_KEY = "posewright_rig"
_TABLES = ("objects", "grips", "hinges", "planes", "give", "least_bends", "witnesses", "flex")


@dataclass(frozen=True, eq=False)
class Record:
    edits: BoneMap = field(default_factory=dict)
    """Entries that the animator has set. An empty name says that the rig has no such bone."""
    signature: str = ""
    """Of the rig for which the rest was found."""
    watched: list[str] = field(default_factory=list)
    """The bones whose mechanisms the signature covers."""
    bones: BoneMap = field(default_factory=dict)
    parents: dict[int, int] | None = None
    """The anatomy that was observed."""
    doubts: list[str] = field(default_factory=list)
    """The roles whose skin did not follow in the trial."""
    handling: Handling | None = None
    stand: list[list[float]] | None = None
    """For a rig whose rest pose lies down or leans: the 4x4 motion that stands it up."""
    newer: bool = False
    """Whether it is from a later version, and so must not be replaced unasked."""

    @classmethod
    def of(cls, armature: bpy.types.Object) -> "Record":
        """An empty record where the armature has none that can be read."""
        try:
            holder, key = _place(armature)
            return _decoded(json.loads(holder.get(key) or armature.get(_KEY, "{}")), armature.data.bones)
        except (ValueError, TypeError, KeyError, AttributeError):
            return cls()

    def store(self, armature: bpy.types.Object) -> None:
        bones = armature.data.bones
        entry: dict[str, Any] = {"format": FORMAT, "edits": self.edits, "signature": self.signature}
        entry |= {"places": {name: _ends(bones[name]) for name in self.edits.values() if name in bones}}
        entry |= {"bones": self.bones, "stand": self.stand, "watched": self.watched, "doubts": self.doubts}
        entry |= {"parents": list((self.parents or {}).items()), "handling": self.handling and _encoded(self.handling)}
        holder, key = _place(armature)
        if holder.get(key) != (text := json.dumps(entry | {"check": _checksum(entry)})):
            holder[key] = text

    @contextmanager
    def tried_on(self, armature: bpy.types.Object) -> Iterator[None]:
        """Store it, and put back what was there if the block fails."""
        holder, key = _place(armature)
        before = holder.get(key)
        self.store(armature)
        try:
            yield
        except BaseException:
            del holder[key]
            if before is not None:
                holder[key] = before
            raise

    def describes(self, armature: bpy.types.Object) -> bool:
        """Whether the rig is still as it was when it was studied."""
        return self.handling is not None and self.signature == rig_signature(armature, self.watched)

    def edited(self, edits: BoneMap) -> "Record":
        return replace(self, edits=edits, signature="", handling=None)


def write_preset(path: Path, bones: BoneMap) -> None:
    with replacing(path) as draft:
        preset = {"format": PRESET_FORMAT, "bones": {role: bones.get(role, "") for role in MAP_ROLES}}
        draft.write_text(json.dumps(preset, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_preset(path: Path) -> BoneMap:
    preset = read_json(path, limits.MEGABYTE)
    if not isinstance(preset, dict) or not isinstance(preset.get("bones"), dict):
        raise PosewrightError(f"{path.name} is not a bone map: it has no 'bones' table.")
    if preset.get("format") != PRESET_FORMAT:
        raise PosewrightError(
            f"{path.name} has format {preset.get('format')!r}, and this version reads format {PRESET_FORMAT}."
        )
    for role, name in preset["bones"].items():
        if role not in MAP_ROLES or not isinstance(name, str | None):
            raise PosewrightError(f"{path.name} has an entry '{role}' that is not a role with a bone's name.")
    return {role: name or "" for role, name in preset["bones"].items()}


def _place(armature: bpy.types.Object) -> tuple[bpy.types.ID, str]:
    """Blender does not save new properties on a library override, so the scene keeps those records."""
    if override := armature.override_library:
        return bpy.context.scene, f"{_KEY}_{zlib.crc32((override.reference or armature).name_full.encode()):x}"
    return armature, _KEY


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


def _ends(bone: bpy.types.Bone) -> list[float]:
    return [round(number, 5) for number in (*bone.head_local, *bone.tail_local)]


def _present_name(name: str, places: dict[str, list[float]], bones: bpy.types.ArmatureBones) -> str:
    """A bone that has been renamed is known by its place."""
    if name in bones or name not in places:
        return name
    there = [bone for bone in bones if _ends(bone) == places[name]]
    return max(there, key=lambda bone: bone.use_deform).name if there else name


def _decoded(entry: dict[str, Any], present: bpy.types.ArmatureBones) -> Record:
    if entry["format"] > FORMAT:
        return Record(newer=True)
    names = {role: str(entry["edits"][role]) for role in MAP_ROLES if role in entry["edits"]}
    edits = {role: _present_name(name, entry["places"], present) for role, name in names.items()}
    if entry.pop("check", None) != _checksum(entry):  # Someone has edited it, and all the rest can be found again.
        return Record(edits)
    if entry["format"] == 1:
        return Record(edits, bones=entry["bones"], stand=entry["stand"])
    return Record(
        edits,
        signature=entry["signature"],
        watched=entry["watched"],
        bones=entry["bones"],
        parents=dict(entry["parents"]) or None,
        doubts=entry["doubts"],
        handling=entry["handling"] and _handling(entry["handling"]),
        stand=entry["stand"],
    )


def _encoded(handling: Handling) -> dict[str, Any]:
    """Tables are lists of pairs, since JSON has no numbers for keys."""
    tables = {name: [[key, array.tolist()] for key, array in getattr(handling, name).items()] for name in _TABLES}
    return tables | {
        "controls": [[bone, control.kind, control.bone] for bone, control in handling.controls.items()],
        "anchors": list(handling.anchors.items()),
        "relays": list(handling.relays.items()),
        "steady": sorted(handling.steady),
        "probed": handling.probed,
        "drifts": handling.drifts,
    }


def _handling(entry: dict[str, Any]) -> Handling:
    return Handling(
        controls={bone: Control(kind, follows) for bone, kind, follows in entry["controls"]},
        anchors=dict(entry["anchors"]),
        relays=dict(entry["relays"]),
        steady=frozenset(entry["steady"]),
        probed=entry["probed"],
        drifts=entry["drifts"],
        **{name: {key: np.array(rows) for key, rows in entry[name]} for name in _TABLES},
    )
