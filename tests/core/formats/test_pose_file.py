import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import ROLES
from posewright.core.errors import PosewrightError
from posewright.core.formats import pose_file
from posewright.core.generated import Generated, Use

ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(ROLES), inner, max_size=2),
    max_leaves=6,
)


def generated(seed):
    random = np.random.default_rng(seed)
    pose = Pose.from_local(from_rotvec(random.normal(size=(len(ROLES), 3))), random.normal(size=3))
    keypoints = random.uniform(0, 64, (17, 3))
    uses = (Use("d", "e", "-pose=f", "pose!=f"), Use("g"))
    return Generated(pose, '"é" =1', seed, "keypoints", 2, ("fist", "open"), ("a",), "b", ("c",), keypoints, uses)


def test_poses_come_back_as_they_were_written(tmp_path):
    poses = [generated(seed) for seed in range(20)]
    pose_file.write(tmp_path / "poses.json", iter(poses))
    for wrote, got in zip(poses, pose_file.read(tmp_path / "poses.json"), strict=True):
        assert np.allclose(got.pose.joints(), wrote.pose.joints(), atol=1e-5)
        assert np.allclose(got.pose.rotations, wrote.pose.rotations, atol=1e-5)
        assert np.allclose(got.keypoints, wrote.keypoints, atol=1e-5)
        arrays = {"pose": None, "keypoints": None}
        assert vars(got) | arrays == vars(wrote) | arrays
    assert pose_file.read_one(tmp_path / "poses.json", 7).seed == 7


def test_the_file_has_the_documented_shape(tmp_path):
    pose_file.write(tmp_path / "poses.json", [Generated(Pose.rest(), "a T-pose", 4, "direct")])
    document = json.loads((tmp_path / "poses.json").read_bytes())
    (pose,) = document["poses"]
    assert (document["format"], pose["prompt"], pose["seed"], pose["warnings"]) == (1, "a T-pose", 4, [])
    assert pose["joints"]["hand.L"] == [0.73, 0.01, 1.43]
    assert pose["rotations"]["head"] == [1, 0, 0, 0]
    assert "keypoints" not in pose


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a pose file"),
        ({"poses": []}, "not a pose file"),
        ({"format": 2, "poses": []}, "has format 2"),
        ({"format": 1, "poses": []}, "has no pose 0"),
        ({"format": 1, "poses": [3]}, "Pose 0 of poses.json is malformed"),
        ({"format": 1, "poses": [{"joints": {}}]}, "rotation of hips"),
        ({"format": 1, "poses": [{"rotations": {role: [0] * 4 for role in ROLES}}]}, "all zeros"),
        ({"format": 1, "poses": [{"rotations": {role: [np.nan] * 4 for role in ROLES}}]}, "finite"),
    ],
)
def test_a_malformed_file_names_its_cause(tmp_path, document, cause):
    (tmp_path / "poses.json").write_text(json.dumps(document))
    with pytest.raises(PosewrightError, match=cause):
        pose_file.read_one(tmp_path / "poses.json", 0)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.sampled_from(list(pose_file.to_entry(generated(0)))), st.booleans(), ANY_JSON)
def test_any_damage_gives_a_sound_pose_or_a_message(field, deep, value):
    entry = pose_file.to_entry(generated(0))
    if deep and isinstance(entry[field], dict):
        entry[field]["hips"] = value
    else:
        entry[field] = value
    try:
        pose = pose_file.from_entry(entry).pose
    except PosewrightError as error:
        assert field.removesuffix("s") in str(error) or "hips" in str(error)
    else:
        assert np.isfinite(pose.root).all()
        assert np.allclose(np.linalg.det(pose.rotations), 1)
