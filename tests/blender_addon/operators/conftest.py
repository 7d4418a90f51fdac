import bpy
import numpy as np
import pytest

import posewright
from posewright.blender_addon.rig import Character
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX
from posewright.core.formats import pose_file
from posewright.core.generated import Generated

# Degrees at each joint. Test poses that do not depend on a model.
POSES = {
    "waving": {
        "upper_arm.L": (-70, -30, 0),
        "forearm.L": (0, 0, -60),
        "upper_arm.R": (0, -70, 0),
        "forearm.R": (0, 0, 20),
        "spine": (0, 8, 0),
        **{f"{part}.{side}": (x, 0, 0) for side in "LR" for part, x in (("thigh", -5), ("shin", 10), ("foot", -5))},
    },
    "crouching": {
        "spine": (20, 0, 0),
        "upper_arm.L": (0, 40, -50),
        "upper_arm.R": (0, -60, 20),
        "forearm.L": (0, 0, -40),
        "forearm.R": (0, 0, 80),
        **{f"{part}.{side}": (x, 0, 0) for side in "LR" for part, x in (("thigh", -60), ("shin", 85), ("foot", -25))},
    },
}


@pytest.fixture(autouse=True, scope="module")
def _add_on():
    posewright.register()
    yield
    posewright.unregister()


@pytest.fixture(scope="session")
def poses(tmp_path_factory):
    """The path of a pose file that holds `POSES`. The first one points with its left hand."""
    made = []
    for name, turns in POSES.items():
        degrees = np.zeros((len(INDEX), 3))
        degrees[[INDEX[role] for role in turns]] = list(turns.values())
        pose = Pose.from_local(from_rotvec(np.radians(degrees)), np.zeros(3)).grounded()
        made.append(Generated(pose, name, 0, "direct", hands=("relaxed" if made else "point", "relaxed")))
    pose_file.write(path := tmp_path_factory.mktemp("poses") / "poses.json", made)
    return str(path)


class Figure:
    """Measures the active character."""

    def __init__(self):
        self.armature = bpy.context.active_object

    @property
    def character(self):
        return Character.of(self.armature)

    def at(self, *roles):
        """Where the evaluated bones of these roles, or of all, are in the world."""
        names, bones = self.character.bone_map, self.armature.pose.bones
        bpy.context.view_layer.update()
        heads = [self.armature.matrix_world @ bones[names[role]].head for role in roles or INDEX if role in names]
        return np.squeeze(heads)

    def values(self):
        names = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
        return {bone.name: [tuple(getattr(bone, name)) for name in names] for bone in self.armature.pose.bones}

    def changed_since(self, values):
        return {name for name, value in self.values().items() if value != values[name]}

    def select(self, names):
        for bone in self.armature.pose.bones:
            (bone if hasattr(bone, "select") else bone.bone).select = bone.name in names


@pytest.fixture
def measure():
    return Figure


@pytest.fixture
def mannequin(empty_scene):
    bpy.ops.posewright.add_mannequin()
    return Figure()


@pytest.fixture
def control_rig(shared):
    """A Rigify character, with limbs in IK."""
    bpy.ops.wm.open_mainfile(filepath=str(shared / "rigs" / "rigify_control_openbot.blend"))
    rigs = [obj for obj in bpy.context.view_layer.objects if obj.type == "ARMATURE"]
    bpy.context.view_layer.objects.active = max(rigs, key=lambda rig: len(rig.pose.bones))
    return Figure()


@pytest.fixture(params=["mannequin", "control_rig"])
def figure(request):
    return request.getfixturevalue(request.param)
