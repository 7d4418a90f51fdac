"""Traits of real rigs that are hard to read, to be combined at random on one small figure.

A trait is a function that changes the skeleton. If it yields, it is then sent the built armature to rig.
"""

import bpy
import numpy as np

from ...core.rigs import conventions
from ...core.rigs.conventions import ANKLE, ELBOW, KNEE, THIGH, WRIST, between
from .building import build

BEHIND_THE_ANKLE = np.add(ANKLE, (0, 0.2, 0))
_FINGERS = "thumb index middle ring little"


def figure():
    rig = conventions.Rig("L", "R")
    rig.add("Root", None, (0, 0, 0), (0, 0.3, 0), skin=False)
    rig.add("Pelvis", "Root", conventions.HIPS, (0, 0, 1.07), "hips")
    chest = rig.chain("Pelvis", "Belly|Ribs", conventions.spine_points(2), "spine")
    rig.chain(chest, "Neck|Head", [conventions.NECK, conventions.HEAD, conventions.CROWN], "neck head")
    rig.chain(chest, "Collar.*|Arm.*|Elbow.*|Wrist.*", conventions.ARM_POINTS, conventions.ARM_ROLES)
    rig.hand("Wrist.*", "{f}{n}.*", _FINGERS)
    rig.chain("Pelvis", "Leg.*|Knee.*|Ankle.*", [THIGH, KNEE, ANKLE, conventions.TOE_TIP], "thigh shin foot")
    return rig


def reparent(rig, name, parent):
    for side in "LR":
        own = name.replace("*", side)
        rig.bones[own] = (parent and parent.replace("*", side), *rig.bones.pop(own)[1:])


def constrain(armature, name, kind, target, **settings):
    """On both sides."""
    made = []
    for side in "LR":
        constraint = armature.pose.bones[name.replace("*", side)].constraints.new(kind)
        constraint.target = armature
        constraint.subtarget = target.replace("*", side)
        for key, value in settings.items():
            setattr(constraint, key, value)
        made.append(constraint)
    return made


def aim_at_pole(armature, constraint, first_link, pole):
    towards = armature.data.bones[first_link].matrix_local.inverted() @ armature.data.bones[pole].head_local
    constraint.pole_target = armature
    constraint.pole_subtarget = pole
    constraint.pole_angle = np.arctan2(towards.z, towards.x)


def ik_without_poles(rig):
    rig.add("Step.*", "Root", ANKLE, BEHIND_THE_ANKLE, skin=False)
    armature = yield
    constrain(armature, "Knee.*", "IK", "Step.*", chain_count=2)


def ik_with_poles_under_hidden_parents(rig):
    rig.add("Step.*", "Root", ANKLE, BEHIND_THE_ANKLE, skin=False)
    rig.add("Pole.*", rig.add("Hidden.*", "Root", KNEE - (0, 0.5, 0), skin=False), KNEE - (0, 0.5, 0), skin=False)
    armature = yield
    for side, constraint in zip("LR", constrain(armature, "Knee.*", "IK", "Step.*", chain_count=2), strict=True):
        aim_at_pole(armature, constraint, f"Leg.{side}", f"Pole.{side}")
        armature.data.bones[f"Hidden.{side}"].hide = True


def poles_that_the_knees_do_not_face(rig):
    rig.add("Step.*", "Root", ANKLE, BEHIND_THE_ANKLE, skin=False)
    rig.add("Pole.*", "Root", KNEE - (0.5, 0, 0), skin=False)
    armature = yield
    for side, constraint in zip("LR", constrain(armature, "Knee.*", "IK", "Step.*", chain_count=2), strict=True):
        aim_at_pole(armature, constraint, f"Leg.{side}", f"Pole.{side}")


def ik_over_split_legs(rig):
    rig.add("Leg2.*", "Leg.*", between(THIGH, KNEE, 0.5), KNEE)
    rig.add("Knee2.*", "Knee.*", between(KNEE, ANKLE, 0.5), ANKLE)
    reparent(rig, "Knee.*", "Leg2.*")
    reparent(rig, "Ankle.*", "Knee2.*")
    rig.add("Step.*", "Root", ANKLE, BEHIND_THE_ANKLE, skin=False)
    armature = yield
    constrain(armature, "Knee2.*", "IK", "Step.*", chain_count=3)


def ik_on_the_spine(rig):
    rig.add("Reach", "Root", conventions.NECK, skin=False)
    armature = yield
    ik = armature.pose.bones["Ribs"].constraints.new("IK")
    ik.target = armature
    ik.subtarget = "Reach"
    ik.chain_count = 2


def loose_feet(rig):
    reparent(rig, "Ankle.*", "Root")


def ik_targets_that_are_objects(rig):
    armature = yield
    for side, constraint in zip("LR", constrain(armature, "Elbow.*", "IK", "", chain_count=2), strict=True):
        constraint.target = bpy.data.objects.new(f"Reach.{side}", None)
        constraint.target.location = armature.data.bones[f"Wrist.{side}"].head_local
        bpy.context.scene.collection.objects.link(constraint.target)


def fk_controls_with_driven_scale(rig):
    parent = "Collar.*"
    for name in ("Arm", "Elbow", "Wrist"):
        parent = rig.add(f"Turn{name}.*", parent, *rig.bones[f"{name}.L"][1:3], skin=False)
    armature = yield
    armature["length"] = 1.0
    for name in ("Arm", "Elbow", "Wrist"):
        constrain(armature, f"{name}.*", "COPY_TRANSFORMS", f"Turn{name}.*")
    for curve in (curve for side in "LR" for curve in armature.pose.bones[f"TurnArm.{side}"].driver_add("scale")):
        curve.driver.type = "SUM"
        target = curve.driver.variables.new().targets[0]
        target.id = armature
        target.data_path = '["length"]'


def twist_only_bones(rig):
    reparent(rig, "Wrist.*", rig.add("Roll.*", "Elbow.*", between(ELBOW, WRIST, 0.5), WRIST))
    armature = yield
    for side in "LR":
        armature.pose.bones[f"Roll.{side}"].lock_rotation = (True, False, True)


def clavicles_on_mechanisms(rig):
    reparent(rig, "Collar.*", rig.add("MCH-carry.*", None, *rig.bones["Collar.L"][1:3], skin=False))
    armature = yield
    for side in "LR":
        target = armature.pose.bones[f"MCH-carry.{side}"].constraints.new("ARMATURE").targets.new()
        target.target = armature
        target.subtarget = "Ribs"


def heel_bones(rig):
    rig.add("heel.*", "Ankle.*", (0.06, 0.07, 0.01), (0.16, 0.07, 0.01))


def corrective_bones(rig):
    """One lies under the wrist, and both it and the fingers hang from mechanisms."""
    rig.add("MCH-bulge.*", "Elbow.*", WRIST - (0, 0, 0.01), skin=False)
    rig.add("Bulge.*", "MCH-bulge.*", WRIST - (0, 0, 0.05), np.add(WRIST, (0.06, 0, -0.02)))
    rig.add("MCH-palm.*", "Wrist.*", conventions.PALM, skin=False)
    for finger in _FINGERS.split():
        reparent(rig, f"{finger}1.*", "MCH-palm.*")
    armature = yield
    constrain(armature, "MCH-palm.*", "COPY_SCALE", "Wrist.*")


def a_tail(rig):
    rig.strand("Pelvis", "Tail", (0, 0.1, 0.95), (0, 0.7, 0.4), 6)


def rigid_parts(rig):
    """The trunk, head and limbs are objects on bones. The fingers stay skinned."""
    armature = yield
    armature.data.pose_position = "REST"
    skin = next(obj for obj in armature.children if obj.type == "MESH")
    for name in (name for role, name in rig.roles.items() if role.partition(".")[0] not in _FINGERS):
        group = skin.vertex_groups[name]
        points = [vertex.co for vertex in skin.data.vertices if any(g.group == group.index for g in vertex.groups)]
        part = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        part.data.from_pydata(points, [], [])
        bpy.context.scene.collection.objects.link(part)
        part.parent = armature
        part.parent_type = "BONE"
        part.parent_bone = name
        bpy.context.view_layer.update()
        part.matrix_world = armature.matrix_world
        skin.vertex_groups.remove(group)
    armature.data.pose_position = "POSE"


RIVALS = (
    (
        ik_without_poles,
        ik_with_poles_under_hidden_parents,
        poles_that_the_knees_do_not_face,
        ik_over_split_legs,
        loose_feet,
    ),
    (ik_targets_that_are_objects, fk_controls_with_driven_scale, twist_only_bones),
    (clavicles_on_mechanisms,),
    (ik_on_the_spine,),
    (heel_bones,),
    (corrective_bones,),
    (a_tail,),
    (rigid_parts,),
)
"""A rig has at most one of each group."""


def random_traits(rng):
    return [group[choice] for group in RIVALS if (choice := rng.integers(len(group) + 1)) < len(group)]


def built_with(traits, rng=None):
    """The armature and its true map. With a generator it has other proportions, rolls and rotation modes."""
    rig = figure()
    rigging = [steps for trait in traits if (steps := trait(rig))]
    for steps in rigging:
        next(steps)
    plain = rig.armature()
    armature = build(conventions.reproportioned(plain, rng) if rng else plain, rng, inherit=True)
    for name, (*_, is_skinned) in rig.bones.items():
        armature.data.bones[name].use_deform = is_skinned
    for steps in rigging:
        try:
            steps.send(armature)
        except StopIteration:
            continue
    return armature, rig.roles
