import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

from posewright.core.errors import PosewrightError
from posewright.core.networks.wgan import Generator
from posewright.core.runtime import SHIPPED, Runtime
from posewright.core.runtime.digests import sealed
from posewright.core.runtime.header import FORMAT
from posewright.core.runtime.onnx_backend import thread_count
from posewright.core.runtime.torch_backend import load
from posewright.training.foundation.export import export

BACKENDS = ["cpu", "eager"]
random = np.random.default_rng(0)
INPUTS = {"noise": random.normal(size=(5, 128)), "sentence": random.normal(size=(5, 6))}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    torch.manual_seed(0)
    network, folder = Generator(width=2, sentence=6), tmp_path_factory.mktemp("modèle à moi")
    export(network, folder / "wgan.onnx", {"noise": torch.ones(2, 128), "sentence": torch.ones(2, 6)}, notes={"a": 1})
    return network, folder


@pytest.mark.parametrize("device", BACKENDS)
def test_a_back_end_agrees_with_the_network_in_any_batch(exported, device):
    original, folder = exported
    network = Runtime(folder, device).network("wgan")
    expected = original(**{name: torch.tensor(array).float() for name, array in INPUTS.items()}).detach().numpy()
    assert np.allclose(network(**INPUTS), expected, atol=1e-3)
    assert np.allclose(
        network(**{name: array[3:4] for name, array in INPUTS.items()}), network(**INPUTS)[3:4], atol=1e-6
    )
    assert network.notes == {"a": 1}


def test_matrices_are_fp16_under_torchs_names(exported):
    original, folder = exported
    types = {tensor.name: tensor.data_type for tensor in onnx.load(folder / "wgan.onnx").graph.initializer}
    assert types["up.0.weight"] == onnx.TensorProto.FLOAT16
    assert torch.equal(load(folder / "wgan.onnx").up[0].weight, original.up[0].weight.half().float())
    assert Path(torch.__file__).parent.as_posix().encode() not in (folder / "wgan.onnx").read_bytes()


def test_a_users_folder_falls_back_on_the_shipped_networks(exported):
    runtime = Runtime(exported[1])
    assert (runtime.path("wgan.onnx").parent, runtime.path("lifter.onnx").parent) == (exported[1], SHIPPED)


@pytest.mark.parametrize("device", BACKENDS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "truncated"),
        (lambda content: content[: len(content) // 2], "truncated"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1\n", "truncated"),
        (lambda content: sealed(content.replace(b'"format": %d' % FORMAT, b'"format": 7')), "have format 7"),
        (lambda content: sealed(content.replace(b"posewright", b"otherthing")), "another network"),
        (lambda content: (SHIPPED / "lifter.onnx").read_bytes(), "another network"),
        (lambda content: (SHIPPED / "wgan.onnx").read_bytes(), "another network"),
    ],
)
def test_bad_weights_are_named(exported, tmp_path, device, spoil, message):
    (tmp_path / "wgan.onnx").write_bytes(spoil((exported[1] / "wgan.onnx").read_bytes()))
    with pytest.raises(PosewrightError, match=f"wgan.onnx .*{message}"):
        Runtime(tmp_path, device).network("wgan")(**INPUTS)


def test_missing_weights_are_named(tmp_path):
    with pytest.raises(PosewrightError, match="does not exist"):
        Runtime(tmp_path / "gone")
    shutil.copy(__file__, tmp_path)
    with pytest.raises(PosewrightError, match="holds no network"):
        Runtime(tmp_path)
    with pytest.raises(PosewrightError, match=r"other\.onnx are missing"):
        Runtime().network("other")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_without_a_gpu_auto_is_the_cpu_and_cuda_says_why():
    assert Runtime().device == "cpu"
    with pytest.raises(PosewrightError, match="CUDA cannot be used, because"):
        Runtime(device="cuda").network("wgan")


def test_running_out_of_gpu_memory_is_a_plain_error_and_the_next_call_works(exported, monkeypatch):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError

    network = Runtime(exported[1], "eager").network("wgan")
    with monkeypatch.context() as patch, pytest.raises(PosewrightError, match="GPU is out of memory"):
        patch.setattr(Generator, "forward", exhausted)
        network(**INPUTS)
    assert network(**INPUTS).shape == (5, 17, 64, 64)


@pytest.mark.parametrize(
    ("variable", "threads"), [("2", 2), ("2,1", 2), (" 3 , 2", 3), ("64", 4), ("", 4), ("0", 4), ("-1", 4), ("all", 4)]
)
def test_threads_follow_openmps_variable_within_the_allowed_cores(monkeypatch, variable, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5, 6, 7}, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert thread_count() == threads


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_thread_leaves_the_cores_that_the_process_was_given():
    core = min(os.sched_getaffinity(0))
    script = f"""
import os
os.sched_setaffinity(0, [{core}])
os.environ.pop("OMP_NUM_THREADS", None)
import numpy, posewright.core.runtime
lifter = posewright.core.runtime.Runtime(device="cpu").network("lifter")
lifter(keypoints=numpy.ones((64, 17, 3)))
print(*set().union(*(os.sched_getaffinity(int(thread)) for thread in os.listdir("/proc/self/task"))))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [str(core)]


def test_the_shipped_weights_fit_their_budget():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*.*")) < 80e6
