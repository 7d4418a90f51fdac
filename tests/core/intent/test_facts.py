import re
from pathlib import Path

import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.errors import PosewrightError
from posewright.core.intent.facts.describe import described
from posewright.core.intent.facts.limbs import DIRECTIONS
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.sets import combined, mirrored
from posewright.core.intent.facts.table import FACTS, Trait, fact, facts_named
from posewright.core.solver.angles import LOWER, UPPER, from_angles


@pytest.fixture(scope="module")
def poses():
    angles = np.random.default_rng(0).uniform(LOWER, UPPER, (30, *LOWER.shape))
    return from_angles(angles, np.eye(3), np.zeros((30, 3))).centred().grounded()


def test_every_fact_has_a_mirror_image(poses):
    assert np.allclose(misses(poses, FACTS), misses(poses.mirrored(), mirrored(FACTS)), atol=1e-6)


def test_facts_do_not_depend_on_the_size_of_the_body(poses):
    giant = Pose(poses.rotations, poses.root * 7)
    assert np.allclose(misses(poses, FACTS), misses(giant, FACTS, CANONICAL.scaled(7)), atol=1e-6)


def test_what_is_true_of_the_t_pose():
    true = facts_named(
        "support=standing", "hand.L=out_wide", "forearm.R=out", "palm.L=down", "foot.R=planted", "gaze=level"
    )
    false = facts_named(
        "support=air", "hand.L=by_side", "forearm.R=in", "palm.L=up", "foot.R=on_toes", "head_turn=full.L"
    )
    assert (misses(Pose.rest(), true) < 0.01).all()
    assert (misses(Pose.rest(), false) > 1).all()


def test_an_unknown_fact_is_named():
    with pytest.raises(PosewrightError, match="tail=wagging"):
        fact("tail=wagging")


def test_a_later_fact_takes_only_its_own_limb():
    boxer = facts_named("hand.L=before_face", "hand.R=before_face", "palm.R=in", "fingers.R=fist", "step=short.L")
    assert set(map(str, combined(boxer, facts_named("upper_arm.R=up")))) == {
        "hand.L=before_face", "fingers.R=fist", "step=short.L", "upper_arm.R=up",
    }  # fmt: skip


def test_repeating_a_fact_takes_nothing():
    salute = facts_named("hand.R=at_brow", "palm.R=down")
    assert set(combined(salute, facts_named("hand.R=at_brow"))) == set(salute)


def test_facts_read_as_plain_words():
    facts = facts_named(
        "support=knee.L", "hand.L=on_hip", "hand.R=on_hip", "head_turn=slight.R", "forearm.L=up_up_forward"
    )
    assert described(facts) == [
        "down on the left knee", "each hand on hip", "head turned slightly to the right", "left forearm up forward",
    ]  # fmt: skip
    assert not any(re.search(r"[_={}.]|None", phrase) for fact in FACTS for phrase in described([fact]))


def test_the_docs_list_every_value():
    page = (Path(__file__).parents[3] / "docs" / "phrasebook.md").read_text("utf-8")
    values = {fact.value for fact in FACTS} - set(DIRECTIONS)
    assert {value for value in values if not re.search(rf"`{value}[`.]", page)} == set()


@pytest.mark.parametrize("trait", Trait)
def test_a_trait_is_had_and_its_mirror_image_has_it_too(trait):
    sides = {Trait.KNEELS_LEFT: Trait.KNEELS_RIGHT, Trait.KNEELS_RIGHT: Trait.KNEELS_LEFT}
    having = [each for each in FACTS if trait in each.traits]
    assert having
    assert all(sides.get(trait, trait) in each.twin.traits for each in having)
