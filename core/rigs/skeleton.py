"""An armature seen through its bone map."""

from copy import copy
from functools import cached_property

import numpy as np

from ..body.body import CANONICAL
from ..body.rotations import Array, dot, length, unit
from ..body.skeleton import INDEX, PARENTS, ROLES, SIDES
from ..errors import PosewrightError
from .anatomy import anatomy
from .armature import Armature
from .roles import LIMBS, MAP_ROLES, PARENT_ROLES, REQUIRED, BoneMap, regrown
from .tree import Tree, along_segments, hierarchy

_ON_THE_BODY = 0.1
"""Of the armature's size. A skinned bone this near to one of the body's is a part of it, whatever it hangs from."""


class Skeleton:
    def __init__(self, armature: Armature, bone_map: BoneMap) -> None:
        _check(armature, bone_map)
        self.armature = armature
        self.bones = {role: armature.index[bone_map[role]] for role in MAP_ROLES if role in bone_map}
        """The first bone of each role that the rig has."""
        self.tree = self._with_strays(regrown(anatomy(armature), self.bones))

    def moved(self, armature: Armature) -> "Skeleton":
        """The same skeleton on a rigidly moved copy of its armature."""
        skeleton = copy(self)
        skeleton.armature = armature
        vars(skeleton).pop("joints", None)
        return skeleton

    def position(self, role: str) -> Array:
        return self.armature.heads[self.bones[role]]

    def chain(self, role: str) -> list[int]:
        """The bones in series from a role's first bone up to the next role's."""
        after = next((child for child in ROLES[INDEX[role] + 1 :][:1] if PARENT_ROLES[child] == role), "")
        if role not in self.bones or after not in self.bones:
            return [self.bones[role]] if role in self.bones else []
        return self.tree.between(self.bones[role], self.bones[after])[:-1]

    @cached_property
    def lineage(self) -> set[int]:
        """The mapped bones, and all that lie on the way to them from the hips."""
        return {bone for first in self.bones.values() for bone in self.tree.above(first)}

    @cached_property
    def top_of_chest(self) -> int:
        """The bone that carries the arms."""
        fork = self.tree.fork(self.bones["upper_arm.L"], self.bones["upper_arm.R"])
        return fork if self.owners[fork] == INDEX["chest"] else self.bones.get("chest", fork)

    @cached_property
    def owners(self) -> Array:
        """(bones,) the index of the role that carries each bone; -1 outside the body."""
        owners = np.full(len(self.armature.names), -1)
        firsts = {bone: INDEX[role] for role, bone in self.bones.items() if role in INDEX}
        for bone in self.tree.below(self.bones["hips"]):
            owners[bone] = firsts.get(bone, owners[self.tree.parents[bone]] if bone != self.bones["hips"] else 0)
        return owners

    def flesh(self, role: str) -> Array:
        """(vertices, 3) the skin that mostly follows a role."""
        skin = self.armature.skin
        return skin.points[self.owners[skin.bones[:, 0]] == INDEX[role]]

    @cached_property
    def joints(self) -> Array:
        """(roles, 3) where each role starts. One that is missing goes where it moves nothing, or else mid-limb."""
        at = {role: self.position(role) for role in ROLES if role in self.bones}
        thighs, shoulders = ((at[f"{part}.L"] + at[f"{part}.R"]) / 2 for part in ("thigh", "upper_arm"))
        if length(at["hips"] - thighs) > 0.45 * length(shoulders - thighs):
            at["hips"] = thighs
        at.setdefault("chest", at.get("spine", (thighs + shoulders) / 2))
        at.setdefault("spine", at["chest"])
        at.setdefault("head", at.get("neck", shoulders + 0.3 * (shoulders - thighs)))
        at.setdefault("neck", at["head"])
        for upper, lower, end in LIMBS:
            if end not in at:
                last = lower if lower in at else upper
                at[end] = at[last] + 0.8 * self._extent(last)
            first, second = length(np.diff(CANONICAL.rest[INDEX[upper] : INDEX[upper] + 3], axis=0))
            at.setdefault(lower, (at[upper] * second + at[end] * first) / (first + second))
        for side in SIDES:
            at.setdefault(f"shoulder.{side}", at[f"upper_arm.{side}"])
            at.setdefault(f"toe.{side}", at[f"foot.{side}"])
        return np.array([at[role] for role in ROLES])

    def twist_bones(self, role: str) -> list[int]:
        """The bones beside a limb segment's chain that lie along it."""
        heads = self.armature.heads
        (start, end) = self.joints[INDEX[role] : INDEX[role] + 2]
        span = length(end - start)
        along, distance = along_segments(heads, start, end)
        middle, off_centre = along_segments(self.armature.centres, start, end)
        on_axis = (distance < 0.08 * span) & (along < 0.97) & (middle > 0.05) & (middle < 1.05)
        on_axis &= off_centre < 0.2 * span if self.armature.skinned.any() else True
        near = np.isin(self.owners, [INDEX[role], PARENTS[INDEX[role]]])
        return [bone for bone in np.flatnonzero(on_axis & near).tolist() if bone not in self.lineage]

    def _extent(self, role: str) -> Array:
        """From a limb's last bone to the end of its flesh."""
        bone = self.bones[role]
        flesh = self.flesh(role) - self.position(role)
        if len(flesh):
            direction = unit(flesh.max(0) + flesh.min(0))
            if np.abs(direction).max() > 0.93:  # Blocky limbs are modelled along an axis; a shoe only skews the box.
                direction = np.round(direction)
            return direction * dot(flesh, direction).max()
        children = self.tree.children[bone]
        extent = (self.armature.heads[children[0]] if children else self.armature.tails[bone]) - self.position(role)
        return extent / 0.8

    def _with_strays(self, tree: Tree) -> Tree:
        """The tree with the flesh that the rig hangs beside the hips, and would leave behind: a tail, or a boot."""
        armature = self.armature
        body = tree.below(self.bones["hips"])
        strays = {bone for bone in tree.order if armature.skinned[bone]} - {*body, *hierarchy(armature).above(body[0])}
        parents = dict(tree.parents)
        for bone in (bone for bone in strays if strays.isdisjoint(tree.above(tree.parents[bone]))):
            _, gaps = along_segments(armature.heads[bone], armature.heads[body], armature.tips[body])
            if gaps.min() < _ON_THE_BODY * armature.size:
                parents[bone] = body[gaps.argmin()]
        return Tree(parents)


def _check(armature: Armature, bone_map: BoneMap) -> None:
    for role in REQUIRED:
        if role not in bone_map:
            raise PosewrightError(f"its bone map has no bone for {role}")
    seen: dict[str, str] = {}
    for role, name in bone_map.items():
        if name not in armature.index:
            raise PosewrightError(f"its bone map names '{name}' for {role}, and there is no such bone")
        if seen.setdefault(name, role) != role:
            raise PosewrightError(f"its bone map uses '{name}' for both {seen[name]} and {role}")
    for limb in (*LIMBS, ("thigh.L", "thigh.R"), ("thigh.L", "upper_arm.L")):
        joints = armature.heads[[armature.index[bone_map[role]] for role in limb if role in bone_map]]
        if (length(np.diff(joints, axis=0)) < 1e-4 * armature.size).any():
            raise PosewrightError(f"two joints of {', '.join(limb)} are in the same place")
