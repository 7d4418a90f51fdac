import json
import subprocess
import sys

import numpy as np
import torch

from posewright.core.generators.keypoints import KeypointsEngine
from posewright.core.generators.tasks import Fresh
from posewright.core.jobs import Generate
from posewright.core.papers.sentences import FILENAME
from posewright.core.runtime import SHIPPED, Runtime
from posewright.training.cli import main
from posewright.training.foundation import Checkpoint
from posewright.training.wgan.measures import Yardstick, distance, distances


def run(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def test_from_captions_to_a_model_that_poses(tiny_coco, tmp_path, capsys):
    vectors, model, figures = tmp_path / "words.bin", tmp_path / "model", tmp_path / "figures"
    prepare = ["prepare", "vectors", "--coco", tiny_coco, "--out", vectors, "--min-count", 1, "--buckets", 50]
    run(*prepare, "--dimension", 20)
    train = ["train", "wgan", "--coco", tiny_coco, "--vectors", vectors, "--width", 2, "--batch", 2]
    train += ["--pretrain-steps", 2, "--steps", 3, "--critic-steps", 2, "--run"]
    run(*train, tmp_path / "unbroken")
    for _ in range(4):
        run(*train, tmp_path / "broken", "--minutes", 1e-9)
    unbroken, broken = (Checkpoint.load(tmp_path / name / "conditional") for name in ("unbroken", "broken"))
    assert all(
        torch.equal(weights, broken.parts["average"][name]) for name, weights in unbroken.parts["average"].items()
    )

    run("export", "wgan", "--run", tmp_path / "broken", "--out", model)
    (generated,) = KeypointsEngine(Runtime(model, "cpu")).generate([Fresh(Generate("a person skis"))])
    assert np.isfinite(generated.pose.joints()).all()

    run("evaluate", "wgan", "--coco", tiny_coco, "--model", model, "--run", tmp_path / "broken", "--out", figures)
    assert len(list(figures.glob("*.png"))) == 5
    tables = json.loads((figures / "figures.json").read_text())
    assert tables["Table 1: against the training set"]["a random real pose"]["nearest"] < 0.5

    vectors.write_bytes((SHIPPED / FILENAME).read_bytes())
    assert main(["export", "wgan", "--run", str(tmp_path / "broken"), "--out", str(model)]) == 1
    assert "other word vectors" in capsys.readouterr().err


def test_both_stages_run_under_torchrun(tiny_coco, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    train = "--nproc-per-node=2 -m -- posewright.training.cli train wgan --width 2 --batch 2 --device cpu"
    steps = "--pretrain-steps 5 --steps 5"
    files = ["--coco", tiny_coco, "--run", tmp_path / "run"]
    subprocess.run([*torchrun, *train.split(), *steps.split(), *files], check=True, timeout=300)
    assert Checkpoint.load(tmp_path / "run/conditional").step == 5


def test_a_collapsed_model_loses_on_diversity_and_retrieval():
    random = np.random.default_rng(0)
    real = random.uniform(0, 64, (200, 17, 2)).astype(np.float32)
    assert np.allclose(distances(real[:9], real[9:]), distance(real[:9, None], real[9:]), atol=0.01)
    yardstick = Yardstick(real, real, [""] * 200, random.normal(size=(200, 4)), real)
    faithful = yardstick.table_2(real[:, None] + random.normal(size=(200, 4, 17, 2)).astype(np.float32))
    collapsed = yardstick.table_2(np.full((200, 4, 17, 2), 32, np.float32))
    assert faithful["retrieval %"].mean() == 100 and not faithful["text distance"].any()
    assert faithful["diversity"].mean() > 25
    assert collapsed["retrieval %"].mean() < 12 and not collapsed["diversity"].any()
