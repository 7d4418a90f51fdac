import numpy as np
import pytest
import torch

from posewright.core.body.keypoints import locate
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.networks.lifter import Lifter
from posewright.training.cli import main
from posewright.training.data.mocap import Mocap
from posewright.training.lifting.batches import Batches
from posewright.training.lifting.measures import pa_mpjpe


def test_the_error_ignores_similarity_but_not_reflection():
    points = np.random.default_rng(0).normal(size=(4, 17, 3))
    assert pa_mpjpe(3 * points @ from_rotvec([1, 2, 3]) + 5, points) == pytest.approx(0, abs=1e-6)
    assert (pa_mpjpe(points * (-1, 1, 1), points) > 100).all()


def test_the_networks_kinematics_are_the_bodys():
    torch.manual_seed(0)
    (rotations, *_), points = Lifter(8, 2, 1).requires_grad_(False).stages(torch.rand(3, 17, 3))[-1]
    assert torch.det(rotations).numpy() == pytest.approx(1, abs=1e-5)
    assert points.mT.numpy() == pytest.approx(locate(Pose(rotations.numpy(), np.zeros((3, 3)))), abs=1e-5)


def test_held_out_frames_are_never_drawn(tiny_mocap):
    batch = Batches(Mocap.load(tiny_mocap), 200)(np.random.default_rng(0))
    assert (batch["rotations"][:, 0, 2, 2] > 0).all()


def test_train_export_and_evaluate(tiny_mocap, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for command in (
        "train lifter --mocap m.npz --run lifter --steps 2 --batch 4 --width 8 --stages 1 --blocks 1",
        "train martinez --mocap m.npz --run mlp --steps 1 --batch 4",
        "export lifter --run lifter --out model",
        "evaluate lifter --mocap m.npz --model model --baseline mlp --frames 4",
    ):
        assert main(command.split()) == 0
    assert "| Martinez MLP | " in capsys.readouterr().out
    assert main(["export", "lifter", "--run", "mlp", "--out", "model"]) == 1
    assert "`train martinez`, not of `train lifter`" in capsys.readouterr().err
    assert main(["evaluate", "transfer", "--mocap", "m.npz", "--model", "model"]) == 1
    assert "holds no transfer.onnx" in capsys.readouterr().err
