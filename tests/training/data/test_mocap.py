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


def test_every_file_that_contributes_nothing_is_named_with_its_reason(source, capsys):
    bvh.write(source / "owl.bvh", standing(6, head=(0, 0, 175)), 0.1)
    bvh.write(source / "botched.bvh", standing(1, 60))
    (source / "my clips.csv").write_text("clip,skip\nbotched,yes\nfast,no\n")
    (source / "walk.fbx").write_text("")
    assert gather(source).clip_names.tolist() == ["01_01", "05_01", "fast"]
    assert {line for line in capsys.readouterr().err.splitlines() if line.startswith("Left out")} == {
        "Left out 10_01.bvh: it repeats 01_01.",
        "Left out botched.bvh: line 2 of my clips.csv says to skip it.",
        "Left out copy.bvh: it repeats 05_01.",
        "Left out owl.bvh: every frame is over 30 degrees past a joint's limit, most often that of head.",
        "Left out walk.fbx: only .bvh files and .tar.xz archives are read.",
    }


def test_no_name_and_no_missing_original_loses_a_clip(tmp_path):
    for number, name in enumerate(("104_01", "104_18", "second")):
        bvh.write(tmp_path / f"{name}.bvh", standing(1, 30 + 20 * number))
    (tmp_path / "clips.csv").write_text("clip,duplicate_of\nsecond,first\n")
    assert gather(tmp_path).clip_names.tolist() == ["104_01", "104_18", "second"]


def test_a_caption_goes_to_each_clip_of_its_name(tmp_path):
    for folder, elbow in (("ann", 30), ("bob", 60)):
        (tmp_path / folder).mkdir()
        bvh.write(tmp_path / folder / "take.bvh", standing(1, elbow))
    (tmp_path / "captions.csv").write_text("clip,text\ntake,waiting\n")
    assert [caption.frames for caption in gather(tmp_path).captions] == [range(1), range(1, 2)]


def test_a_caption_finds_its_clip_however_accents_and_spaces_are_stored(tmp_path):
    bvh.write(tmp_path / "plie\u0301 1.bvh", standing(1))
    (tmp_path / "captions.csv").write_text("clip,text\npli\u00e9\u00a01,knees\u00a0bent\n", "utf-8")
    assert [caption.text for caption in gather(tmp_path).captions] == ["knees bent"]


def looking(degrees):
    return Pose.concatenate([standing(1, head=(0, 0, turn)) for turn in degrees])


@pytest.mark.parametrize("rate", [24, 30, 120])
@pytest.mark.parametrize("hold", [1, 2, 7])
@pytest.mark.parametrize("turns", [[35, 45], [40, -10, 25, -30, 0, 10, -45], [-45, -15, 15, 45], [0, 8, -4, 6, -6]])
def test_a_list_of_single_poses_keeps_each_once(tmp_path, rate, hold, turns):
    bvh.write(tmp_path / "looks.bvh", looking(np.repeat(turns, hold)), 1 / rate)
    ahead = gather(tmp_path).poses(slice(None)).rotations[:, INDEX["head"]] @ LEFT
    np.testing.assert_allclose(np.degrees(np.arctan2(ahead[:, 1], ahead[:, 0])), turns, atol=0.1)


@pytest.mark.parametrize(
    "turns",
    [45 * np.sin(np.arange(60) / 4), 65 * np.sin(np.arange(60) / 1.6), np.random.default_rng(0).normal(size=60)],
)
def test_a_motion_and_a_noisy_stillness_keep_ten_frames_a_second(tmp_path, turns):
    bvh.write(tmp_path / "look.bvh", looking(turns), 1 / 30)
    assert len(gather(tmp_path)) == 20


def test_a_caption_between_two_kept_frames_gets_the_pose_that_is_shown_then(tmp_path):
    bvh.write(tmp_path / "looks.bvh", looking(np.repeat([40, -40, 10], 30)))
    bvh.write(tmp_path / "turn.bvh", looking(np.arange(30)))
    (tmp_path / "captions.csv").write_text("clip,text,start_s,end_s\nlooks,a,1.4,1.6\nturn,b,.53,.56\nturn,c,2,3\n")
    assert [(c.text, c.frames) for c in gather(tmp_path).captions] == [("a", range(1, 2)), ("b", range(8, 9))]


def test_a_lost_pose_of_a_list_is_reported(tmp_path, capsys):
    bvh.write(tmp_path / "looks.bvh", looking([40, -40, 175, 0]))
    assert len(gather(tmp_path)) == 3
    assert "Left out 1 of the 4 poses of looks.bvh" in capsys.readouterr().err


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
