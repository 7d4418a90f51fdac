"""The operators, all under `bpy.ops.posewright`."""

from . import copy_pose, keeping, mannequin, poses, rig, sequence, variations

_MODULES = (poses, variations, sequence, copy_pose, keeping, mannequin, rig)
CLASSES = tuple(operator for module in _MODULES for operator in module.CLASSES)
