import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError
from posewright.core.intent.facts.sets import as_flags
from posewright.core.intent.facts.table import facts_named
from posewright.training.data.mocap import Mocap
from posewright.training.direct.examples import Examples

FLAGS = np.array([as_flags(facts_named("support=chair", "hand.L=on_hip")), as_flags([])])


@pytest.fixture
def examples(tmp_path):
    Examples.of(Pose.stack([Pose.rest()] * 2), FLAGS).save(tmp_path / "e.npz")
    return tmp_path / "e.npz"


def rewrite(path, **changes):
    with np.load(path) as file:
        arrays = {name: changes.get(name, lambda same: same)(file[name]) for name in file}
    np.savez(path, **arrays)


def test_facts_are_stored_by_name(examples):
    rewrite(examples, facts=lambda flags: flags[:, :0:-1], vocabulary=lambda names: names[:0:-1])
    assert np.array_equal(Examples.load(examples).facts, FLAGS)
    rewrite(examples, vocabulary=lambda names: np.char.replace(names, "on_hip", "on_moon"))
    with pytest.raises(PosewrightError, match="on_moon, which this version lacks"):
        Examples.load(examples)


def test_another_kind_or_version_is_refused(examples, tiny_mocap):
    with pytest.raises(PosewrightError, match="not a file from `prepare mocap`"):
        Mocap.load(examples)
    with pytest.raises(PosewrightError, match="not a file from `prepare examples`"):
        Examples.load(tiny_mocap)
    rewrite(examples, format=lambda version: version + 1)
    with pytest.raises(PosewrightError, match="has format 2"):
        Examples.load(examples)


def test_a_file_that_is_cut_or_changed_anywhere_is_never_misread(examples):
    random, whole = np.random.default_rng(0), examples.read_bytes()
    for place in random.integers(len(whole), size=150):
        for content in (whole[:place], whole[:place] + random.bytes(1) + whole[place + 1 :]):
            examples.write_bytes(content)
            try:
                assert np.array_equal(Examples.load(examples).facts, FLAGS)
            except PosewrightError as error:
                assert "e.npz" in str(error)
