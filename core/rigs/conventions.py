"""The naming conventions of rigging tools, from `conventions.toml`."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..body.rotations import Array
from ..body.skeleton import SIDES, TORSO
from .armature import FEWEST_BONES, Armature
from .roles import BoneMap

_NOTHING = "(?!)"


@dataclass(frozen=True)
class Convention:
    """Regular expressions for whole names. The table's header says what each is for."""

    name: str = ""
    sign: str = _NOTHING
    deforming: str = ".*"
    controls: str = _NOTHING
    switches: str = _NOTHING
    sides: Sequence[str] = SIDES
    bones: dict[str, list[str]] = field(default_factory=dict)

    def deforms(self, names: Sequence[str], flagged: Array) -> Array:
        """Those of the `flagged` bones that are named as deforming ones, unless an export has renamed them."""
        named = flagged & np.array([bool(re.fullmatch(self.deforming, name)) for name in names], dtype=bool)
        return named if named.sum() >= FEWEST_BONES else flagged

    def is_control(self, name: str) -> bool:
        return bool(re.fullmatch(self.controls, name))

    def is_switch(self, name: str) -> bool:
        return bool(re.fullmatch(self.switches, name))

    def bone_map(self, armature: Armature) -> BoneMap:
        """The parts whose deforming bones have the usual names."""
        names = [name for name, deforms in zip(armature.names, armature.deforms, strict=True) if deforms]
        found = {}
        for part, patterns in self.bones.items():
            for side, spelling in zip(SIDES, self.sides, strict=True):
                choices = (re.compile(pattern.replace("<side>", spelling)) for pattern in patterns)
                if name := next((name for choice in choices for name in filter(choice.fullmatch, names[::-1])), None):
                    found[part if part in TORSO else f"{part}.{side}"] = name
        return found


def convention_of(names: Sequence[str]) -> Convention:
    """The first whose sign is among these bones. That of an unknown rig says nothing."""
    signed = (convention for convention in _conventions() if any(map(re.compile(convention.sign).fullmatch, names)))
    return next(signed, Convention())


@cache
def _conventions() -> list[Convention]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Convention(name, **entry) for name, entry in table.items()]
