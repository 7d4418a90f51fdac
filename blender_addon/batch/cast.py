"""Finding the characters that a batch poses."""

import bpy

from ...core.errors import PosewrightError
from ..rig import Character


def named(name: str) -> Character:
    """The character with that armature or mesh. Letter case counts only where it has to."""
    objects = bpy.context.view_layer.objects
    alike = [obj for obj in objects if obj.name.casefold() == name.casefold()]
    obj = objects.get(name) or (alike[0] if len(alike) == 1 else None)
    if obj is None:
        raise PosewrightError(f"There is no armature '{name}' in the scene, which has {_listed(armatures())}.")
    return Character.of(obj)


def default() -> Character:
    """The active character or else the only one. Armatures without a mesh, such as a metarig, come last."""
    if not (everyone := armatures()):
        raise PosewrightError("The scene has no armature to pose.")
    objects = bpy.context.view_layer.objects
    meshes = (obj for obj in objects if obj.type == "MESH")
    embodied = {mesh.find_armature() or mesh.parent for mesh in meshes}
    candidates = [armature for armature in everyone if armature in embodied] or everyone
    active = objects.active and (objects.active.find_armature() or objects.active)
    characters, refusals = {}, []
    for armature in [active] if active in candidates else candidates:
        try:
            character = Character.of(armature)
        except PosewrightError as refusal:
            refusals.append(refusal)
        else:
            characters[character.armature] = character
    if not characters:
        raise refusals[0]
    if len(characters) > 1:
        raise PosewrightError(f"Choose a character with --armature: the scene has {_listed(list(characters))}.")
    return next(iter(characters.values()))


def armatures() -> list[bpy.types.Object]:
    return [obj for obj in bpy.context.view_layer.objects if obj.type == "ARMATURE"]


def _listed(objects: list[bpy.types.Object]) -> str:
    return ", ".join(f"'{obj.name}'" for obj in objects) or "none"
