import numpy as np
import pytest
import torch

from posewright.core.body.keypoints import KEYPOINTS
from posewright.core.papers.wgan import peaks
from posewright.training.foundation import to_batch
from posewright.training.wgan.batches import augment, heatmaps
from posewright.training.wgan.losses import Gan


@pytest.fixture
def batch():
    """Two kinds of pose, each with its own sentence."""
    torch.manual_seed(0)
    poses, sentences = np.random.default_rng(0).uniform((4, 4, 1), (60, 60, 1), (2, 17, 3)), 9 * np.eye(2, 6)
    arrays = {"keypoints": poses, "sentence": sentences, "other_sentence": sentences[[1, 0]]}
    return to_batch(arrays, torch.device("cpu"))


def test_peaks_invert_heatmaps():
    keypoints = np.random.default_rng(0).uniform((1, 1, 1), (62, 62, 1), (5, 17, 3))
    keypoints[:, 3] = 0
    drawn = heatmaps(torch.tensor(keypoints, dtype=torch.float32)).numpy()
    assert peaks(drawn)[..., :2] == pytest.approx(keypoints[..., :2], abs=0.01)
    assert np.array_equal(peaks(drawn, exact=False)[..., :2], keypoints[..., :2].round())
    assert np.array_equal(peaks(drawn)[..., 2] > 0, keypoints[..., 2] > 0)


def test_augmenting_flips_sides_with_the_picture_and_tilts_ten_degrees():
    keypoints = np.zeros((400, 17, 3))
    keypoints[:, KEYPOINTS["wrist.L"]] = 52, 32, 1
    augmented = augment(keypoints, np.random.default_rng(0))
    left, right = (augmented[:, KEYPOINTS[name]] for name in ("wrist.L", "wrist.R"))
    assert 150 < right[:, 2].sum() < 250
    assert (left[left[:, 2] > 0, 0] > 51).all() and (right[right[:, 2] > 0, 0] < 13).all()
    assert np.degrees(np.arcsin(abs((left + right)[:, 1] - 32).max() / 20)) == pytest.approx(10, abs=0.2)


def test_only_the_gradient_penalty_punishes_a_flat_critic(batch):
    penalties = {variant: Gan(variant, 4, 6, 10, True).critic_loss(batch)["penalty"].item() for variant in ("lp", "gp")}
    assert penalties == pytest.approx({"lp": 0, "gp": 1}, abs=0.05)


def test_the_slope_is_over_heatmap_and_text_together(batch):
    gan = Gan("lp", 4, 6, 10, True)
    gan.critic.forward = lambda maps, sentence: 3 * maps[:, 0, 0, 0] + 4 * sentence[:, 0]
    real = heatmaps(batch["keypoints"])
    assert gan.slope(real, -real, batch["sentence"]).tolist() == [5, 5]


def gains(objective, batch, steps):
    """How far each term falls when the objective is trained on one batch."""
    optimiser = torch.optim.Adam(next(iter(objective.trains)).parameters(), 4e-4, betas=(0.5, 0.9))
    history = []
    for _ in range(steps):
        optimiser.zero_grad()
        history.append(terms := objective.loss(batch))
        terms["loss"].backward()
        optimiser.step()
    return {name: (history[0][name] - term).item() for name, term in history[-1].items()}


@pytest.mark.parametrize("variant", ["lp", "gp", "vanilla"])
def test_the_critic_learns_to_spot_generated_poses_and_the_generator_to_please_it(variant, batch):
    critic, generator = Gan(variant, 4, 6, 10, True).objectives(1)
    assert gains(critic, batch, 20)["generated"] > 0.1
    assert min(gains(generator, batch, 10).values()) > 0.01


@pytest.mark.parametrize("variant", ["lp", "vanilla"])
def test_against_perfect_poses_the_critic_learns_which_text_goes_with_which(variant, batch):
    gan = Gan(variant, 4, 6, 10, True)
    gan.generate = lambda sentence: heatmaps(batch["keypoints"])
    assert gains(gan.objectives(1)[0], batch, 80)["mismatched"] > 0.1


def test_pretraining_is_deaf_to_text(batch):
    gan = Gan("lp", 4, 6, 10, conditional=False)
    assert "mismatched" not in gan.critic_loss(batch) and "interpolated" not in gan.generator_loss(batch)
    real = heatmaps(batch["keypoints"])
    assert torch.equal(gan.critic(real, batch["sentence"]), gan.critic(real, batch["other_sentence"]))
    assert not gan.critic.text.weight.requires_grad
