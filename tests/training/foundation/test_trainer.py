import os
import resource
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from posewright.core.errors import PosewrightError
from posewright.training.foundation import Checkpoint, TrainConfig
from posewright.training.foundation.checkpoint import FILENAME

TOY = Path(__file__).with_name("toy.py")
train = runpy.run_path(TOY)["train"]


def same(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def same_runs(first, second):
    first, second = Checkpoint.load(first), Checkpoint.load(second)
    return first.step == second.step and all(same(state, second.parts[part]) for part, state in first.parts.items())


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    train(run := tmp_path_factory.mktemp("unbroken"))
    return run


def test_losses_fall_and_are_logged(unbroken):
    losses = EventAccumulator(str(unbroken)).Reload().Scalars("first/loss")
    assert [event.step for event in losses] == list(range(5, 41, 5))
    assert losses[-1].value < losses[0].value / 2


def test_a_killed_run_resumes_to_the_same_weights(unbroken, tmp_path):
    assert subprocess.run([sys.executable, TOY, tmp_path, "27"], capture_output=True).returncode == -signal.SIGKILL
    assert Checkpoint.load(tmp_path).step == 20
    train(tmp_path)
    assert same_runs(unbroken, tmp_path)
    assert [event.step for event in EventAccumulator(str(tmp_path)).Reload().Scalars("first/loss")] == [
        *range(5, 41, 5)
    ]


@pytest.mark.parametrize("room", [100, 2000])
def test_a_full_disk_is_a_plain_error_and_the_run_goes_on_later(unbroken, tmp_path, room, capsys):
    train(tmp_path, minutes=1e-9)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(PosewrightError, match="Cannot write"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
            train(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    train(tmp_path)
    assert same_runs(unbroken, tmp_path)


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_that_it_came_in(unbroken, tmp_path, request_to_stop):
    train(tmp_path, lambda step: step == 12 and os.kill(os.getpid(), request_to_stop))
    assert Checkpoint.load(tmp_path).step == 13
    train(tmp_path)
    assert same_runs(unbroken, tmp_path)


def test_a_time_budget_stops_with_a_checkpoint(unbroken, tmp_path):
    train(tmp_path, minutes=1e-9)
    assert Checkpoint.load(tmp_path).step == 1
    train(tmp_path)
    assert same_runs(unbroken, tmp_path)


def test_two_processes_share_gradients_from_different_batches(unbroken, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, "--nproc-per-node=2", TOY, tmp_path, "-1"], check=True, timeout=300)
    first, second = (load_file(tmp_path / f"rank{rank}.safetensors") for rank in (0, 1))
    assert same(first, second)
    assert not torch.equal(first["0.weight"], Checkpoint.load(unbroken).parts["average"]["0.weight"])


def test_mixed_precision_stays_near_full_precision(tmp_path):
    mixed, full = (train(tmp_path / precision, precision=precision)[3].weight for precision in ("bf16", "fp32"))
    assert mixed.dtype == torch.float32
    assert 0 < (mixed - full).abs().max() < 0.05


def test_a_run_is_not_resumed_with_other_settings(unbroken):
    with pytest.raises(PosewrightError, match="--seed 0, not 1"):
        train(unbroken, seed=1)


@pytest.mark.parametrize("ending", [b"", bytes(9)], ids=["cut", "zeroed"])
def test_a_damaged_checkpoint_is_named(unbroken, tmp_path, ending):
    (tmp_path / FILENAME).write_bytes((unbroken / FILENAME).read_bytes()[:-9] + ending)
    with pytest.raises(PosewrightError, match=f"{FILENAME} is truncated"):
        train(tmp_path)


def test_diverged_weights_are_never_saved(tmp_path):
    with pytest.raises(PosewrightError, match="diverged"):
        train(tmp_path, learning_rate=1e9, clip=0)
    assert not (tmp_path / FILENAME).exists()


def test_the_rate_rises_holds_and_falls():
    config = TrainConfig(run=Path(), steps=100, warmup=10, cooldown=0.5)
    assert [config.rate_factor(step) for step in (0, 9, 50, 75, 99)] == [0.1, 1, 1, 0.5, 0.02]
