from dataclasses import fields

import numpy as np
import pytest
import torch

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec, to_quaternion
from posewright.core.lifting.keypoints import locate
from posewright.core.networks.lifter import Lifter
from posewright.training.cli import main
from posewright.training.data.mocap import Mocap
from posewright.training.lifting.batches import Batches
from posewright.training.lifting.measures import pa_mpjpe


@pytest.fixture
def mocap():
    """A clip to train on, and a held-out one that is upside down."""
    rotations = from_rotvec(np.random.default_rng(0).normal(0, 0.1, (40, 21, 3)))
    rotations[20:] = from_rotvec([np.pi, 0, 0]) @ rotations[20:]
    columns = {"quaternions": to_quaternion(rotations), "height": np.ones(40), "clip": np.arange(40) // 20}
    empty = dict.fromkeys((field.name for field in fields(Mocap)), np.zeros(0))
    return Mocap(**empty | columns | {"clip_held_out": np.array([False, True])})


def test_the_error_ignores_similarity_but_not_reflection():
    points = np.random.default_rng(0).normal(size=(4, 17, 3))
    assert pa_mpjpe(3 * points @ from_rotvec([1, 2, 3]) + 5, points) == pytest.approx(0, abs=1e-6)
    assert (pa_mpjpe(points * (-1, 1, 1), points) > 100).all()


def test_the_networks_kinematics_are_the_bodys():
    torch.manual_seed(0)
    (rotations, *_), points = Lifter(8, 2, 1).requires_grad_(False).stages(torch.rand(3, 17, 3))[-1]
    assert torch.det(rotations).numpy() == pytest.approx(1, abs=1e-5)
    assert points.mT.numpy() == pytest.approx(locate(Pose(rotations.numpy(), np.zeros((3, 3)))), abs=1e-5)


def test_held_out_frames_are_never_drawn(mocap):
    batch = Batches(mocap, 200)(np.random.default_rng(0))
    assert (batch["rotations"][:, 0, 2, 2] > 0).all()


def test_train_export_and_evaluate(mocap, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mocap.save(tmp_path / "m.npz")
    for command in (
        "train lifter --mocap m.npz --run lifter --steps 2 --batch 4 --width 8 --stages 1 --blocks 1",
        "train martinez --mocap m.npz --run mlp --steps 1 --batch 4",
        "export lifter --run lifter --out model",
        "evaluate lifter --mocap m.npz --model model --baseline mlp --frames 4",
    ):
        assert main(command.split()) == 0
    assert "| Martinez MLP | " in capsys.readouterr().out
    assert main(["export", "lifter", "--run", "mlp", "--out", "model"]) == 1
    assert "belongs to another network" in capsys.readouterr().err
