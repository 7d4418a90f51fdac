import shutil

import numpy as np
import pytest

from posewright.core.generators.direct import DirectEngine
from posewright.core.generators.tasks import Fresh
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.shorthand import parse_facts
from posewright.core.jobs import Generate
from posewright.core.runtime import SHIPPED, Runtime
from posewright.training.cli import main
from posewright.training.data.mocap import Mocap
from posewright.training.direct.synthesis import Sculptor


@pytest.fixture(scope="module")
def trained(shared, tiny_book, tmp_path_factory):
    """A smoke run of the whole recipe, on one small capture set and a book of five entries."""
    folder = tmp_path_factory.mktemp("direct")
    (folder / "mocap").mkdir()
    for name in ("quaternius_ual1.tar.xz", "captions.csv"):
        shutil.copy(shared / "data" / "mocap" / name, folder / "mocap")
    flags = [f"--{name}={folder / name}" for name in ("mocap", "run", "out")]
    assert main(["train", "direct", *flags, f"--book={tiny_book}", "--effort=0.0003"]) == 0
    return folder


def test_the_recipe_makes_a_model_that_the_engine_runs(trained):
    assert sorted(path.name for path in (trained / "out").iterdir()) == ["flow.onnx", "reader.onnx"]
    (generated,) = DirectEngine(Runtime(trained / "out", "cpu")).generate([Fresh(Generate("asleep"))])
    assert np.isfinite(generated.pose.joints()).all()


def test_a_reader_goes_on_from_the_shipped_one_with_another_book(tiny_book, tmp_path):
    run = f"--run={tmp_path / 'run'}"
    assert main(["train", "reader", run, f"--book={tiny_book}", f"--start={SHIPPED / 'reader.onnx'}", "--steps=1"]) == 0
    assert main(["export", "reader", run, f"--out={tmp_path}"]) == 0
    (generated,) = DirectEngine(Runtime(tmp_path, "cpu")).generate([Fresh(Generate("left hand on the hip"))])
    assert "hand.L=on_hip" in generated.facts
    assert main(["train", "reader", f"--run={tmp_path / 'other'}", f"--start={SHIPPED / 'flow.onnx'}"]) == 1


def test_poses_are_made_for_facts_that_the_capture_lacks(trained):
    wanted = [parse_facts(text) for text in ("hand.B=on_hip", "support=side.L", "hand.L=behind_head leg.R=down_out")]
    poses, _ = Sculptor(Mocap.load(trained / "run" / "mocap.npz")).make(wanted, np.random.default_rng(0))
    assert max(misses(poses[index], facts).max() for index, facts in enumerate(wanted)) < 1
