import tarfile

import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec
from posewright.core.body.skeleton import FORWARD, INDEX, LEFT, UP
from posewright.core.errors import PosewrightError
from posewright.core.formats import bvh
from posewright.training.data import cleanup
from posewright.training.data.mocap import Mocap, PrepareConfig, gather, prepare


def standing(count, elbow=20.0, **turns):
    local = np.tile(Pose.rest().rotations, (count, 1, 1, 1))
    turns = {"upper_arm.L": (0, 80, 0), "upper_arm.R": (0, -80, 0), "forearm.L": (0, 0, -elbow)} | turns
    for role, degrees in turns.items():
        local[:, INDEX[role]] = from_rotvec(np.radians(degrees))
    return Pose.from_local(local, np.zeros((count, 3))).grounded()


@pytest.fixture
def source(tmp_path):
    jump = np.zeros(30)
    jump[10:13] = (0.2, 0.3, 0.2)
    broken = standing(30, 30)
    broken.rotations[4, INDEX["foot.L"]] = from_rotvec([3, 0, 0])
    clips = {"01_01": standing(30).raised(jump + 0.5), "05_01": broken, "10_01": standing(30, 40), "copy": broken}
    for name, poses in clips.items():
        bvh.write(tmp_path / f"{name}.bvh", poses, 0.1)
    bvh.write(tmp_path / "fast.bvh", standing(120, 50), 1 / 120)
    (tmp_path / "._fast.bvh").write_bytes(b"\0\5\26\7")
    (tmp_path / "cmu_clips.csv").write_text("clip,floor_y_cm,duplicate_of\n01_01,50,\n10_01,0,01_01\n")
    (tmp_path / "captions.csv").write_text(
        "Clip, Start_s,end_s,text\n01_01,1,1.2,a jump\n10_01.bvh,,,sauté\ncopy,,,stands\ngone,,,x\n", "utf-8"
    )
    return tmp_path


def test_a_folder_is_prepared(source):
    prepare(PrepareConfig(source=source, out=source / "out" / "mocap.npz"))
    mocap = Mocap.load(source / "out" / "mocap.npz")
    assert mocap.clip_names.tolist() == ["01_01", "05_01", "fast"]
    assert np.bincount(mocap.clip).tolist() == [30, 29, 10]
    assert set(mocap.clip[mocap.held_out]) == {1}
    assert sorted([*mocap.train, *mocap.held_out]) == list(range(len(mocap)))
    assert [(c.text, c.frames, c.held_out) for c in mocap.captions] == [
        ("a jump", range(10, 13), False),
        ("sauté", range(30), False),
        ("stands", range(30, 59), True),
    ]
    clearance = mocap.poses(slice(None)).clearance()
    np.testing.assert_allclose(clearance[9:14], [0, 0.2, 0.3, 0.2, 0], atol=0.002)


def test_stills_that_differ_only_in_a_last_bone_are_no_duplicates(tmp_path):
    for name, degrees in (("look_left", 40), ("look_right", -40)):
        bvh.write(tmp_path / f"{name}.bvh", standing(1, head=(0, 0, degrees)))
    assert len(gather(tmp_path)) == 2


def test_bad_sources_are_named(source):
    (source / "empty").mkdir()
    with pytest.raises(PosewrightError, match=r"no \.bvh files"):
        gather(source / "empty")
    (source / "captions.csv").write_text("name,words\n")
    with pytest.raises(PosewrightError, match="'clip'"):
        gather(source)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("captions.csv", "clip,text\nnowhere,a jump\n", "No caption fits a clip.* line 2 of captions.csv"),
        ("captions.csv", "clip,text,end_s\nfast,a jump,soon\n", "end_s in line 2 of captions.csv must be a number"),
        ("cmu_clips.csv", "clip,floor_y_cm\nfast,nan\n", "floor_y_cm in line 2 of cmu_clips.csv"),
        ("more.tar.xz", "", "more.tar.xz is truncated"),
    ],
)
def test_a_bad_file_in_the_source_is_named(source, name, content, message):
    (source / name).write_text(content)
    with pytest.raises(PosewrightError, match=message):
        gather(source)


def test_a_cut_archive_is_named(source):
    with tarfile.open(path := source / "more.tar.xz", "w:xz") as archive:
        archive.add(source / "fast.bvh", "fast.bvh")
    path.write_bytes(path.read_bytes()[:-80])
    with pytest.raises(PosewrightError, match=r"more\.tar\.xz is truncated"):
        gather(source)


def test_stairs_are_support_and_not_flight():
    clearance = np.repeat([0, 0.4, 0.7, 0.4], [15, 15, 4, 15])
    np.testing.assert_array_equal(cleanup.support_height(clearance), np.repeat([0, 0.4], [15, 34]))


def test_an_elbow_with_the_wrong_sign_is_mended():
    mended = cleanup.mend_elbows(standing(10, elbow=-70))
    np.testing.assert_allclose(mended.rotations, standing(10, elbow=70).rotations, atol=1e-6)


def test_a_performers_constant_tilts_are_removed():
    poses = cleanup.calibrated(standing(1000, head=(12, 0, 0), **{"foot.L": (0, 9, 0)}))[0]
    assert np.degrees(angle_between(poses.rotations[[INDEX["head"], INDEX["foot.L"]]] @ UP, UP)).max() < 1
    assert np.degrees(angle_between(*(poses.rotations[[INDEX["upper_arm.L"], INDEX["forearm.L"]]] @ LEFT))) < 4


@pytest.mark.parametrize(
    ("collection", "clip"),
    [
        ("accad", "Female1_A01_Stand"),
        ("cmu", "02_01"),
        ("kaykit", "Medium_Idle_A"),
        ("makehuman", "standing02"),
        ("mesh2motion", "Reject"),
        ("quaternius_ual1", "Idle_Loop"),
    ],
)
def test_people_stand_upright_in_every_real_set(shared, tmp_path, collection, clip):
    with tarfile.open(shared / "data" / "mocap" / f"{collection}.tar.xz") as archive:
        member = next(member for member in archive if member.name.endswith(f"/{clip}.bvh"))
        (tmp_path / f"{clip}.bvh").write_bytes(archive.extractfile(member).read())
    poses = gather(tmp_path).poses(slice(None))
    joints = np.median(poses.joints(), axis=0)
    assert 0.85 < joints[0, 2] < 1
    assert np.degrees(angle_between(joints[INDEX["head"]] - joints[0], UP)) < 20
    assert joints[INDEX["thigh.L"]] @ LEFT > 0.05
    assert (joints[INDEX["toe.L"]] - joints[INDEX["foot.L"]]) @ FORWARD > 0.05
