import shutil
from dataclasses import replace

import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import length
from posewright.core.body.skeleton import INDEX, mask_of
from posewright.core.errors import PosewrightError
from posewright.core.generators.keypoints import KeypointsEngine
from posewright.core.generators.tasks import Amendment, Completion, Fresh, Interpolation
from posewright.core.jobs import Generate
from posewright.core.papers.sentences import FILENAME, SentenceVectors
from posewright.core.runtime import SHIPPED, Runtime

TENNIS, SITTING = Generate("a tennis player hitting a ball"), Generate("a man sitting on a bench")


@pytest.fixture(scope="module")
def engine():
    return KeypointsEngine(Runtime(device="cpu"))


def joints(engine, *draws):
    return np.array(
        [
            generated.pose.joints()
            for generated in engine.generate(
                [each if isinstance(each, Interpolation) else Fresh(each) for each in draws]
            )
        ]
    )


def test_tennis_players_are_upright_and_reach_out_while_sitters_sit(engine):
    tennis, sitting = (joints(engine, *(replace(draw, seed=seed) for seed in range(8))) for draw in (TENNIS, SITTING))
    assert (tennis[:, INDEX["head"], 2] > 1.1).all()
    reach = length(tennis[:, [INDEX["hand.L"], INDEX["hand.R"]]] - tennis[:, INDEX["chest"], None]).max(1)
    assert np.median(reach) > 0.55
    assert np.median(sitting[:, 0, 2]) < 0.7 < np.median(tennis[:, 0, 2])


def test_a_pose_depends_on_its_draw_alone(engine):
    together = joints(engine, replace(SITTING, candidates=3), TENNIS, replace(TENNIS, seed=1))
    assert together[1] == pytest.approx(joints(engine, TENNIS)[0], abs=1e-3)
    assert abs(together[1] - together[2]).max() > 0.05


def test_both_back_ends_give_the_same_pose(engine):
    assert joints(KeypointsEngine(Runtime(device="eager")), TENNIS) == pytest.approx(joints(engine, TENNIS), abs=1e-3)


def test_the_keypoints_come_with_the_pose(engine):
    (generated,) = engine.generate([Fresh(TENNIS)])
    assert generated.keypoints.shape == (17, 3) and not generated.warnings
    assert (generated.keypoints >= 0).all() and (generated.keypoints <= (64, 64, 1)).all()


@pytest.mark.parametrize("prompt", ["qwzx vvkk", "???", "座る", "a man raising his left arm"])
def test_what_it_cannot_read_is_said(engine, prompt):
    assert engine.generate([Fresh(Generate(prompt))])[0].warnings


def test_in_betweens_join_their_ends(engine):
    between = joints(engine, *(Interpolation(Fresh(TENNIS), Fresh(SITTING), share) for share in (0, 0.5, 1)))
    assert between[[0, 2]] == pytest.approx(joints(engine, TENNIS, SITTING), abs=0.01)
    assert between[2, 0, 2] < between[1, 0, 2] + 0.05 < between[0, 0, 2] + 0.1


def test_kept_joints_stay_and_follow_ups_are_refused(engine):
    (generated,) = engine.generate([Completion(TENNIS, Pose.rest(), mask_of(("forearm.L", "thigh.R")))])
    assert generated.pose.local()[[INDEX["forearm.L"], INDEX["thigh.R"]]] == pytest.approx(np.array([np.eye(3)] * 2))
    with pytest.raises(PosewrightError, match="need the direct engine"):
        engine.generate([Amendment(TENNIS, Pose.rest(), mask_of(()))])


def test_the_shipped_vectors_are_the_references(shared):
    shipped, reference = SentenceVectors(SHIPPED / FILENAME), SentenceVectors(shared / "reference-wgan/captions.bin")
    assert np.array_equal(shipped(["A skiier, jumping!"]), reference(["a skiier jumping"]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: b"some text", "not a fastText"),
        (lambda content: content[:5000], "truncated"),
        (lambda content: content[:-4000], "truncated"),
        (lambda content: content[:-12_000_016] + bytes(12_000_000) + content[-16:], "damaged"),
        (lambda content: content[:-5000] + b"x" + content[-4999:], "damaged"),
        (lambda content: content[:-12_000_016] + content[-12_000_012:-12] + content[-16:], "another network"),
    ],
)
def test_bad_word_vectors_are_named(tmp_path, spoil, message):
    shutil.copy(SHIPPED / "wgan.onnx", tmp_path)
    (tmp_path / FILENAME).write_bytes(spoil((SHIPPED / FILENAME).read_bytes()))
    with pytest.raises(PosewrightError, match=f"{FILENAME} .*{message}"):
        KeypointsEngine(Runtime(tmp_path))


@pytest.mark.parametrize("seed", range(10))
def test_word_vectors_cut_anywhere_are_refused(tmp_path, seed):
    content = (SHIPPED / FILENAME).read_bytes()
    (path := tmp_path / FILENAME).write_bytes(content[: int(len(content) ** np.random.default_rng(seed).random())])
    with pytest.raises(PosewrightError, match=FILENAME):
        SentenceVectors(path)
