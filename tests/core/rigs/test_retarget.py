"""Motion on skeletons that are not made for being read."""

import tarfile
from dataclasses import replace

import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_quaternion, inverse, length, rotate
from posewright.core.body.skeleton import INDEX, UP
from posewright.core.formats import bvh
from posewright.core.rigs.armature import Posture
from posewright.core.rigs.placing import Placer
from posewright.core.rigs.retarget import Retargeter
from posewright.core.solver.angles import within_limits

from . import conventions


@pytest.mark.parametrize("seed", range(3))
def test_a_zero_pose_that_is_no_body_is_read_from_the_motion(seed):
    rng = np.random.default_rng(seed)
    armature = conventions.bare(conventions.mixamo().armature())
    placer = Placer(conventions.fitted(armature))
    body = placer.fit.body
    poses = [*[Pose.rest(body)] * 4, *(conventions.random_pose(rng, body, reach=0.4) for _ in range(4))]
    postures = [placer.place(pose) for pose in poses]
    frames = Posture(*(np.array([getattr(each, name) for each in postures]) for name in ("turns", "heads")))
    twists = from_quaternion(rng.normal(size=(len(armature.names), 4)))  # Each bone has a frame of its own.
    heads = armature.heads.copy()
    for bone, parent in list(enumerate(armature.parents))[1:]:
        heads[bone] = heads[parent] + twists[parent] @ (armature.heads[bone] - armature.heads[parent])
    tangled = replace(armature, heads=heads, tails=heads + rotate(twists, armature.tails - armature.heads))
    read, read_body = Retargeter().read(tangled, Posture(frames.turns @ inverse(twists), frames.heads))
    wanted = Pose.stack(poses)
    found, true = (each - each[:, :1] for each in (read.joints(read_body), wanted.joints(body)))
    assert length(found - true).max() < 0.04
    assert np.degrees(angle_between(*(each.rotations[:, INDEX["head"]] @ UP for each in (read, wanted)))).max() < 10


@pytest.mark.parametrize("name", ["Male1_A1_Stand", "Male1_A9_LieDown", "Male1_B3_Walk"])
def test_accad_clips_are_poses_that_a_body_can_take(shared, name):
    with tarfile.open(shared / "data" / "motion" / "accad_male1.tar.xz") as archive:
        member = next(member for member in archive if member.name.endswith(f"{name}.bvh"))
        motion = bvh.parse(archive.extractfile(member).read().decode(), name)
    poses, body = Retargeter().read(motion.armature, motion.frames)
    poses = poses[::10].rescaled(body, CANONICAL)
    assert length(poses.joints() - within_limits(poses).joints()).mean() < 0.02
