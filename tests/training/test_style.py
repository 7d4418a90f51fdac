import shutil

import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec, length
from posewright.core.body.skeleton import INDEX
from posewright.core.formats import bvh
from posewright.core.generators.direct import DirectEngine
from posewright.core.generators.scope import support_of
from posewright.core.generators.tasks import Fresh
from posewright.core.intent.facts.table import Trait
from posewright.core.jobs import Generate
from posewright.core.runtime import SHIPPED, Runtime
from posewright.training.cli import main

STANCE = {"upper_arm.L": (0, -60, 0), "upper_arm.R": (0, 0, 80), "forearm.R": (0, 0, 40), "head": (0, 0, 25)}


def generate(model, prompt):
    return DirectEngine(Runtime(model, "cpu")).generate([Fresh(Generate(prompt))])[0]


def test_a_file_name_teaches_a_pose_and_its_side(tmp_path, monkeypatch):
    local = Pose.rest().rotations
    for role, degrees in STANCE.items():
        local[INDEX[role]] = from_rotvec(np.radians(degrees))
    stance = Pose.from_local(local, np.zeros(3)).grounded()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "poses").mkdir()
    bvh.write(tmp_path / "poses/ZorblaxStance_01.bvh", stance[None])

    (tmp_path / "start").mkdir()
    shutil.copy(SHIPPED / "transfer.onnx", "start")
    train = "train style --model start --source poses --run run --steps 60 --batch 32 --warmup 5 --rehearsal 64"
    assert main(train.split()) == 0
    assert main(["export", "style", "--run", "run", "--out", "model"]) == 0
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == ["flow.onnx", "transfer.onnx"]

    before, after = (generate(model, "the zorblax stance") for model in (None, "model"))
    assert (
        length(after.pose.joints() - stance.joints()).max() < 0.2 < length(before.pose.joints() - stance.joints()).max()
    )
    assert not after.warnings
    assert generate("model", "sitting on a chair").pose.root[2] < 0.7


def test_a_handstand_is_not_taught_as_being_on_its_feet():
    rest = Pose.rest()
    assert Trait.ON_FEET in support_of(rest).traits
    assert (
        Trait.ON_FEET not in support_of(Pose(from_rotvec([np.pi, 0, 0]) @ rest.rotations, rest.root).grounded()).traits
    )


@pytest.mark.parametrize("content", ["", "HIERARCHY\nROOT hips\n{"])
def test_a_broken_clip_is_named_before_training(tmp_path, capsys, content):
    (tmp_path / "take 3.bvh").write_text(content)
    assert main(["train", "style", "--source", str(tmp_path), "--run", str(tmp_path / "run")]) == 1
    assert "take 3.bvh" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
