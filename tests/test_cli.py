"""`generate` and `lift`, each run as the process that users start."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from posewright.core.body.keypoints import locate
from posewright.core.body.pose import Pose
from posewright.core.formats import bvh, pose_file
from posewright.core.request import ENGINES
from posewright.core.runtime import SHIPPED

PROMPTS = ["sitting on the floor", "both arms raised overhead", "a señor waving"]
WITHOUT_BLENDER_OR_TORCH = """
import sys
sys.modules.update(bpy=None, torch=None, scipy=None, onnx=None)
from posewright.cli import main
del sys.modules["bpy"]
code = main()
assert "bpy" not in sys.modules
sys.exit(code)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "mön dossier"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def posewright(*arguments, code=0):
    done = subprocess.run([sys.executable, "-c", WITHOUT_BLENDER_OR_TORCH, *arguments], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stderr


def joints(*paths):
    return np.array([pose.pose.joints() for path in paths for pose in pose_file.read(path)])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pose_depends_on_its_prompt_and_seed_and_not_on_its_batch_or_shard(folder, engine):
    (folder / "list.txt").write_text("\n".join(PROMPTS), "utf-16")
    options = ["--engine", engine, "--count=2", "--seed=7"]
    posewright("generate", *PROMPTS, *options, "--out=all.json")
    for shard in "12":
        posewright("generate", "--prompts=list.txt", *options, f"--shard={shard}/2", f"--out={shard}.json")

    poses = json.loads((folder / "all.json").read_bytes())["poses"]
    assert [(pose["prompt"], pose["seed"], pose["engine"]) for pose in poses[::2]] == [(p, 7, engine) for p in PROMPTS]
    assert all(("keypoints" in pose) == (engine == "keypoints") for pose in poses)
    whole = joints(folder / "all.json")
    assert np.abs(whole - joints(folder / "1.json", folder / "2.json")).max() < 1e-3
    assert np.abs(whole[0] - whole[1]).max() > 0.01


def test_poses_are_also_written_as_motion_and_as_a_sheet(folder):
    for name in "a.bvh", "a.png":
        posewright("generate", *PROMPTS, "--out", name)
    motion = bvh.read(folder / "a.bvh")
    assert len(motion) == 3
    assert motion.frames.heads[0, 0, 2] < 35 < 80 < motion.frames.heads[1, 0, 2]
    with Image.open(folder / "a.png") as sheet:
        assert sheet.width == 3 * 320


def test_a_bad_row_fails_the_run_but_not_the_other_rows(folder):
    (folder / "list.csv").write_text("prompt,seed\nwaving,1\nbowing,soon\nkneeling,3\n")
    assert "Row 3: The seed must be" in posewright("generate", "--prompts=list.csv", "--out=a.json", code=1)
    assert [pose.seed for pose in pose_file.read(folder / "a.json")] == [1, 3]


def test_lift_recovers_a_pose_from_its_picture(folder):
    posewright("generate", PROMPTS[1], "--out=a.json")
    x, _, z = locate(pose_file.read_one(folder / "a.json", 0).pose).T
    keypoints = np.stack([320 + 200 * x, 480 - 200 * z, np.full(17, 2)], -1)
    (folder / "k.json").write_text(json.dumps({"annotations": [{"keypoints": keypoints.ravel().tolist()}]}))
    posewright("lift", "k.json", "--out=b.json")
    assert np.abs(joints(folder / "a.json") - joints(folder / "b.json"))[..., [0, 2]].mean() < 0.05


def test_lift_says_what_it_made_up(folder):
    x, _, z = locate(Pose.rest()).T
    keypoints = np.stack([200 * x, 480 - 200 * z, np.arange(17) < 13], -1)
    (folder / "k.json").write_text(json.dumps({"keypoints": keypoints.ravel().tolist()}))
    said = posewright("lift", "k.json", "--out=b.json")
    assert "k 1: The keypoints do not show all of the left leg and right leg" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", " "], "prompt is empty"),
        (["generate"], "either prompts or --prompts"),
        (["generate", "waving", "--count=1001"], "between 1 and 1,000"),
        (["generate", "waving", "--shard=0/2"], "between 1 and 2"),
        (["generate", "--prompts=old.json"], "add --overwrite"),
        (["generate", "waving", "--model=gone"], "does not exist"),
        (["lift", "gone.json"], "No such file"),
    ],
)
def test_a_failure_is_one_sentence_and_leaves_the_old_file(folder, arguments, cause):
    (folder / "old.json").write_text('["waving"]')
    (message,) = posewright(*arguments, "--out=old.json", code=1).splitlines()
    assert cause in message
    assert [file.read_text() for file in folder.iterdir()] == ['["waving"]']


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: (SHIPPED / "wgan.onnx").read_bytes()],
    ids=["empty", "truncated", "another network"],
)
def test_bad_weights_are_named(folder, damage):
    (folder / "flow.onnx").write_bytes(damage((SHIPPED / "flow.onnx").read_bytes()))
    (message,) = posewright("generate", "waving", "--model=.", "--out=a.json", code=1).splitlines()
    assert "flow.onnx" in message
    assert "Traceback" not in message
    assert not (folder / "a.json").exists()
