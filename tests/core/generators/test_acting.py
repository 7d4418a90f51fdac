import numpy as np
import pytest

from posewright.benchmarks.life import measures
from posewright.benchmarks.prompts.measures import Figure
from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError
from posewright.core.fitting.variations import most_distinct
from posewright.core.generators.acting import energy, library
from posewright.core.generators.acting.leeway import Leeway
from posewright.core.generators.direct import DirectEngine
from posewright.core.generators.tasks import Fresh
from posewright.core.intent.facts.table import fact, facts_named
from posewright.core.jobs import Generate
from posewright.core.runtime import Runtime
from posewright.training.direct.book import FOLDER, read_entries


@pytest.fixture(scope="module")
def poses():
    engine = DirectEngine(Runtime(device="cpu"))

    def poses(prompt, seeds=(0, 1, 2)):
        return Pose.stack([made.pose for made in engine.generate([Fresh(Generate(prompt, seed)) for seed in seeds])])

    return poses


@pytest.mark.parametrize("prompt", ["casting a spell", "cheering"])
def test_the_legs_join_in_and_seeds_differ(poses, prompt):
    made = poses(prompt)
    assert not measures.idle_legs(Figure(made)).any()
    assert not measures.twinned(Figure(made)).any()
    assert measures.seed_distance([made[n : n + 1] for n in range(3)])[0] > 0.1


def test_a_fright_leans_back(poses):
    assert (Figure(poses("screaming in horror"))["neck"][:, 1] > 0.1).all()


def test_a_lunge_has_both_feet_down_and_goes_forward(poses):
    made = poses("lunging forward with a battle cry")
    assert not library.Traits.of(made).soles.any()
    assert (Figure(made)["neck"][:, 1] < 0).all()


def test_an_arm_that_bears_the_other_hangs(poses):
    figure = Figure(poses("bored", [0]))
    assert figure["elbow"][0, 2] < figure["shoulder"][0, 2] - 0.15


@pytest.mark.parametrize("mood", ["sad", "scared"])
def test_a_mood_has_strengths(poses, mood):
    weak, plain, strong = (measures.effort(Figure(poses(f"{word} {mood}"))).mean() for word in ("a bit", "", "very"))
    assert weak < plain - 10
    assert strong > plain + 5


def test_a_quiet_pose_stays_quiet(poses):
    figure = Figure(poses("sipping tea"))
    assert measures.lean(figure).max() < 12
    assert measures.knee_bend(figure).max() < 35


@pytest.mark.parametrize("prompt", ["T-pose", "both arms straight out to the sides"])
def test_symmetry_that_is_asked_for_is_kept(poses, prompt):
    assert measures.twinned(Figure(poses(prompt, [0]))).all()


def test_contacts_and_what_is_spelled_out_do_not_give():
    facts = facts_named("support=standing", "hand.L=on_hip", "hand.R=on_table", "gaze=up", "twist=slight.L")
    assert Leeway.of(facts, facts_named("gaze=up"), 1).facts == (fact("twist=slight.L"),)


@pytest.mark.parametrize(
    "name", ["lean=slightly_forward", "lean=forward", "twist=slight.R", "height=soft", "step=long.L"]
)
def test_leeway_never_lets_the_body_do_less(name):
    facts = facts_named(name)
    exact, loose = (leeway.misses(Pose.rest(), facts)[0] for leeway in (Leeway(), Leeway(facts, 1)))
    assert loose >= exact > 1
    bodies = library.load_library()
    assert (bodies.misses(facts[0], 1) == 0).sum() > (bodies.misses(facts[0], None) == 0).sum()


def test_every_energy_is_that_of_a_named_pose():
    names = {entry.name for file in (FOLDER / "poses").glob("*.toml") for entry in read_entries(file)}
    assert energy.by_name().keys() - names == set()


def test_a_mirror_image_is_not_offered_as_another_idea():
    bodies = library.load_library()
    kick = bodies.poses[int(bodies.traits.soles[:, 0].argmax())]
    assert most_distinct(Pose.stack([kick, kick.mirrored(), kick.raised(0.05)]), 2) == [0, 2]


def test_a_damaged_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "library.npz").write_bytes(library.FILE.read_bytes()[:5000])
    monkeypatch.setattr(library, "FILE", tmp_path / "library.npz")
    with pytest.raises(PosewrightError, match="install Posewright again"):
        library.load_library.__wrapped__()


def test_the_library_stands_on_the_floor():
    assert np.abs(library.load_library().poses.clearance()).max() < 1e-3
