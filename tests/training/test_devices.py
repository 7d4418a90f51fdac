"""Every trainer's step on torch's meta device, which stands in for a GPU.

Its tensors hold no values, so whatever would wait for a GPU's result raises.
"""

from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError
from posewright.core.runtime.torch_backend import enough_memory
from posewright.training.cli import main
from posewright.training.direct.examples import Examples
from posewright.training.foundation import trainer
from posewright.training.foundation.hardware import Hardware
from posewright.training.foundation.update import Update


class StaysOnDevice(TorchDispatchMode):
    """A CPU tensor in a step is an error or a wait on a GPU, and a CUDA graph cannot record it. Scalars may pass."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        tensors = filter(torch.is_tensor, tree_leaves((args, kwargs, result)))
        assert all(tensor.is_meta or not tensor.ndim for tensor in tensors), operation
        return result


class Checked(Exception):
    pass


@pytest.mark.parametrize(
    "command",
    [
        "lifter --mocap m.npz --width 8 --stages 2 --blocks 1",
        "martinez --mocap m.npz",
        "transfer --mocap m.npz --width 2 --identities 2",
        "flow --mocap m.npz --examples e.npz",
        "reader --book {book}",
        "wgan --coco coco --width 2 --critic-steps 2 --variant gp",
        "wgan --coco coco --width 2 --critic-steps 2 --variant lp --pretrain-steps 0",
        "wgan --coco coco --width 2 --critic-steps 2 --variant vanilla --pretrain-steps 0",
    ],
)
def test_a_step_stays_on_its_device(command, tiny_mocap, tiny_coco, tiny_book, tmp_path, monkeypatch):
    def watched(update, batch, rate):
        with StaysOnDevice() if updates else nullcontext():  # the very first may move constants there
            update.objective.loss(batch)["loss"].backward()
        updates.append(update)
        if len(updates) == 3:
            raise Checked
        return {}

    updates = []
    monkeypatch.chdir(tmp_path)
    Examples.of(Pose.rest()[None]).save(tmp_path / "e.npz")
    monkeypatch.setattr(trainer, "hardware_for", lambda config: Hardware(torch.device("meta"), bf16=False))
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # meta has none
    monkeypatch.setattr(Update, "__call__", watched)
    with pytest.raises(Checked):
        main(["train", *(word.format(book=tiny_book) for word in command.split()), "--run=run", "--batch=8"])


@pytest.mark.parametrize("message", ["CUDA error: out of memory", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED"])
def test_a_gpu_that_is_full_from_the_start_is_a_plain_error(message):
    with pytest.raises(PosewrightError, match="GPU is out of memory"), enough_memory():
        raise RuntimeError(message)


def test_the_cpus_memory_is_not_blamed_on_the_gpu():
    with pytest.raises(MemoryError), enough_memory():
        torch.empty(2**60, dtype=torch.uint8)
