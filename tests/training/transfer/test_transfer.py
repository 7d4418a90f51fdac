import json

import numpy as np
import pytest
import torch

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import length, to_quaternion
from posewright.core.networks.transfer import Discriminator, Transfer
from posewright.core.papers.sticks import NAMES, REACH, bones_of, sticks_of
from posewright.core.runtime import Runtime
from posewright.core.solver.angles import LOWER, UPPER, from_angles
from posewright.training.cli import main
from posewright.training.data.mocap import Mocap
from posewright.training.transfer.identities import random_body
from posewright.training.transfer.losses import LINKS, virtual_link_loss
from posewright.training.transfer.measures import Trials, measures

ANGLES = LOWER + (UPPER - LOWER) * np.random.default_rng(0).beta(5, 5, (60, 21, 3))
ANGLES[:, 0] /= 5
POSES = from_angles(ANGLES, np.eye(3), np.zeros((60, 3)))


def channels(module):
    return [(c.in_channels, c.out_channels, *c.kernel_size) for c in module.modules() if isinstance(c, torch.nn.Conv1d)]


def test_the_full_width_is_table_e1():
    with torch.device("meta"):
        network, discriminator = Transfer(axes=2), Discriminator(7, axes=2)
    residual = [(512, 512, 3)] * 4
    assert channels(network.pose_encoder) == [(2, 64, 7), (64, 128, 5), (128, 256, 5), (256, 512, 5), *residual]
    assert channels(network.id_encoder) == [(2, 64, 7), (64, 128, 4), (128, 128, 4), (128, 128, 4), (128, 64, 1)]
    assert [layer.out_features for layer in network.styles[::2]] == [256, 256, 4096]
    assert channels(network.styled) == residual
    assert channels(network.decoder) == [(512, 256, 5), (256, 128, 5), (128, 64, 5), (64, 2, 7)]
    assert channels(discriminator)[-3:] == [(512, 512, 3), (512, 1024, 3), (512, 1024, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_stick_figures_are_rigid_and_lie_in_the_unit_cube(seed):
    body = random_body(np.random.default_rng(seed))
    sticks = sticks_of(POSES, body)
    assert np.allclose(length(bones_of(sticks)), length(bones_of(sticks_of(Pose.rest(body), body))))
    assert np.abs(sticks).max() <= REACH
    assert np.allclose(sticks[:, NAMES.index("hips")], 0)


@pytest.mark.parametrize("axes", [2, 3])
def test_the_link_loss_minds_order_more_than_distance(axes):
    pose = torch.tensor(sticks_of(Pose.rest(), CANONICAL)[None, :, -axes:], dtype=torch.float32)
    hand = NAMES.index("hand.L")
    pose[0, hand, -1] += 0.3
    further, crossed = pose.clone(), pose.clone()
    further[0, hand, -1] += 0.6
    crossed[0, hand, -1] -= 0.6
    assert len(LINKS) == 15 * 14 // 2 - 14
    assert virtual_link_loss(pose, pose) == 0
    assert virtual_link_loss(crossed, pose) > 3 * virtual_link_loss(further, pose)


def test_the_measures_of_a_scaled_skeleton():
    truth = sticks_of(POSES, CANONICAL)
    assert measures(truth, truth)["OKS"] == 1
    found = measures(1.1 * truth, truth)
    assert found["bone-length error"] == pytest.approx(0.1 * np.sqrt((length(bones_of(truth[0])) ** 2).mean()))
    assert found["MSE of joints"] == pytest.approx(0.01 * (truth**2).sum(-1).mean())
    assert found["MSE of angles"] == pytest.approx(0, abs=1e-9)


def test_the_shipped_network_takes_on_unseen_proportions():
    network, trials = Runtime(device="cpu").network("transfer"), Trials(POSES, 3, pairs=20)
    assert trials.score(network)["bone-length error"] < 0.02
    assert measures(trials.pose, trials.truth)["bone-length error"] > 0.04


@pytest.fixture
def mocap(tmp_path):
    frames, none = (to_quaternion(POSES.rotations), np.ones(60), np.arange(60) // 30), np.zeros(0)
    Mocap(*frames, np.array(["a", "b"]), np.array([False, True]), none, none).save(tmp_path / "mocap.npz")
    return str(tmp_path / "mocap.npz")


def test_the_papers_2d_network_trains_exports_and_is_measured(mocap, tmp_path):
    run, model = str(tmp_path / "run"), str(tmp_path / "model")
    small = ["--axes", "2", "--posed-ids", "1", "--width", "2", "--identities", "4", "--steps", "4", "--batch", "8"]
    assert main(["train", "transfer", "--mocap", mocap, "--run", run, *small]) == 0
    assert main(["export", "transfer", "--run", run, "--out", model]) == 0
    assert main(["evaluate", "transfer", "--mocap", mocap, "--model", model, "--out", model]) == 0
    (rows,) = json.loads((tmp_path / "model" / "figures.json").read_text()).values()
    assert rows["The network"]["MSE of joints"] > rows["The input, unchanged"]["MSE of joints"] > 0


def test_a_wrong_number_of_axes_is_refused(mocap, tmp_path, capsys):
    assert main(["train", "transfer", "--mocap", mocap, "--run", str(tmp_path), "--axes", "4"]) == 1
    assert "--axes must be 2 or 3" in capsys.readouterr().err
