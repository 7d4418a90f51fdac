import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec
from posewright.core.body.skeleton import INDEX, UP
from posewright.core.errors import PosewrightError
from posewright.core.formats import bvh
from posewright.core.rigs.retarget import Retargeter

from ..rigs.conventions import random_pose

SMALL = """HIERARCHY
ROOT a b
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT c
  {
    OFFSET 0 10 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 0 5 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
1 2 3 0 0 0 0 0 0
1 2 3 90 0 0 0 0 0
"""


def motion_builder_file():
    """Laid out as Bruce Hahne's conversion of the CMU data: legs spread at rest, and a leading T-pose frame."""
    names = []

    def chain(*joints, below=""):
        (name, offset), rest = joints[0], joints[1:]
        names.append(name)
        inner = chain(*rest, below=below) if rest else below() if below else "End Site { OFFSET 0 0.5 0.5 }"
        return (
            f"JOINT {name} {{ OFFSET {' '.join(map(str, offset))} CHANNELS 3 Zrotation Yrotation Xrotation {inner} }}\n"
        )

    def limb(side, sign, parts):
        return chain(*((name.format(side, side[0]), (sign * x, y, z)) for name, x, y, z in parts))

    sides = (("Left", 1), ("Right", -1))
    leg = [
        ("{1}HipJoint", 0, 0, 0),
        ("{0}UpLeg", 1.4, -1.7, 0.8),
        ("{0}Leg", 2.4, -6.6, 0),
        ("{0}Foot", 2.6, -7.1, 0),
        ("{0}ToeBase", 0.2, -0.6, 2),
    ]
    arm = [
        ("{0}Shoulder", 0, 0, 0),
        ("{0}Arm", 3.3, 1.2, -0.2),
        ("{0}ForeArm", 4.9, 0, 0),
        ("{0}Hand", 3.4, 0, 0),
        ("{0}FingerBase", 0, 0, 0),
        ("{0}HandIndex1", 0.7, 0, 0),
    ]

    def upper_body():
        neck = chain(("Neck", (0, 0, 0)), ("Neck1", (0, 1.6, 0.1)), ("Head", (0, 1.6, -0.1)))
        return neck + "".join(limb(side, sign, arm) for side, sign in sides)

    body = "".join(limb(side, sign, leg) for side, sign in sides)
    body += chain(("LowerBack", (0, 0, 0)), ("Spine", (0, 2.1, -0.1)), ("Spine1", (0, 2.1, 0)), below=upper_body)

    def frame(**turns):
        return "0 17.4 0 0 0 0 " + " ".join(f"{turns.get(name, 0)} 0 0" for name in names) + "\n"

    t_pose = {"LeftUpLeg": -20, "RightUpLeg": 20}
    frames = frame(**t_pose) + frame(**t_pose, LeftArm=-80, RightArm=80) * 24
    root = "ROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation"
    return f"HIERARCHY\n{root}\n{body}}}\nMOTION\nFrames: 25\nFrame Time: .0083333\n{frames}"


def test_positions_replace_the_root_offset_and_y_becomes_z():
    motion = bvh.parse(SMALL, "small")
    assert motion.armature.names == ("a b", "c")
    np.testing.assert_allclose(motion.frames.heads[:, 1], [(1, -3, 12), (-9, -3, 2)], atol=1e-9)
    np.testing.assert_allclose(motion.armature.tails[1], (9, -9, 24))


def test_readers_that_add_the_root_offset_to_its_position_find_the_hips_at_their_height(tmp_path):
    bvh.write(tmp_path / "pose.bvh", Pose.rest()[None])
    lines = (tmp_path / "pose.bvh").read_text().splitlines()
    offset = np.array(next(line for line in lines if "OFFSET" in line).split()[1:], float)
    position = np.array(lines[-1].split()[:3], float)
    assert offset + position == pytest.approx([0, 97, 0], abs=0.5)


def test_written_poses_are_read_back_through_the_mapper(tmp_path):
    rng = np.random.default_rng(0)
    locked = Pose(from_rotvec([np.pi / 2, 0, 0]) @ from_rotvec([0, 0, 0.4]) @ Pose.rest().rotations, UP)
    poses = Pose.stack([locked, *(random_pose(rng) for _ in range(20))])
    bvh.write(tmp_path / "poses.bvh", poses)
    motion = bvh.read(tmp_path / "poses.bvh")
    back, body = Retargeter().read(motion.armature, motion.frames)
    np.testing.assert_allclose(back.joints(body) / 100, poses.joints(), atol=1e-4)
    np.testing.assert_allclose(back.rotations[:, INDEX["hand.L"]], poses.rotations[:, INDEX["hand.L"]], atol=1e-4)


def test_a_leading_t_pose_becomes_the_rest_pose():
    motion, start = bvh.parse(motion_builder_file(), "cmu").without_calibration_frame()
    assert (len(motion), start) == (24, motion.frame_time)
    poses, body = Retargeter().read(motion.armature, motion.frames)
    joints = poses[0].joints(body)
    assert np.degrees(angle_between(joints[INDEX["hand.L"]] - joints[INDEX["upper_arm.L"]], -UP)) == pytest.approx(10)
    assert np.degrees(angle_between(poses.rotations[0, INDEX["foot.R"]] @ UP, UP)) < 0.5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "a.bvh").write_bytes(SMALL.replace("\n", "\r\n").replace("\n{", "{").encode(encoding))
    np.testing.assert_array_equal(bvh.read(tmp_path / "a.bvh").frames.heads, bvh.parse(SMALL, "").frames.heads)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Frames: 2", "Frames: 3", "need 27 numbers, not 18"),
        ("90", "nan", "not finite"),
        ("0.5", "0", "above zero"),
        ("Xrotation Yrotation Zrotation", "Xscale Yscale Zscale", "not a channel"),
        ("HIERARCHY", "<html>", "stands where 'HIERARCHY' should"),
    ],
)
def test_faults_are_named(old, new, reason):
    with pytest.raises(PosewrightError, match=reason):
        bvh.parse(SMALL.replace(old, new), "bad.bvh")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.integers(0, len(SMALL)), st.integers(0, 40), st.sampled_from(["", "}", "{", " -1 ", "1e999", "JOINT x", "\0"])
)
def test_a_damaged_file_is_read_or_refused(start, cut, insert):
    try:
        motion = bvh.parse(SMALL[:start] + insert + SMALL[start + cut :], "damaged.bvh")
    except PosewrightError as error:
        assert "damaged.bvh" in str(error)
    else:
        assert np.isfinite(motion.frames.heads).all()
