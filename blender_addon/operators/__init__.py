"""The operators, all under `bpy.ops.posewright`."""

from . import keeping, mannequin, poses, sequence, variations

CLASSES = (*poses.CLASSES, *variations.CLASSES, *sequence.CLASSES, *keeping.CLASSES, *mannequin.CLASSES)
