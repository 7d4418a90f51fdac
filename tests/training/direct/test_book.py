from random import Random

import numpy as np
import pytest

from posewright.core.errors import PosewrightError
from posewright.core.facts.vocabulary import slot_of, supported
from posewright.training.direct.book import load_book, parse_facts, read_entries, spelled_out
from posewright.training.direct.calm import preferences
from posewright.training.direct.composer import Composer
from posewright.training.direct.phrasing import Phrasing, chosen


@pytest.fixture(scope="module")
def prompts():
    composer, random = Composer(load_book()), Random(0)
    return [composer.compose(random) for _ in range(3000)]


def test_the_book_is_large():
    book = load_book()
    assert len(book.poses) >= 800
    assert sum(len(entry.says) for entry in book.wordings) >= 3000


def test_shorthand_expands():
    assert parse_facts("arm.R=out_up palm.B=up elbow.R=slightly_bent") == (
        "upper_arm.R=up_out", "forearm.R=up_out", "elbow.R=slightly_bent", "palm.L=up", "palm.R=up",
    )  # fmt: skip


@pytest.mark.parametrize("text", ['"hand.R=on_moon" = ["x"]', '"hand.R=on_hip" = ["x"'])
def test_a_broken_file_is_named(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(PosewrightError, match=r"mine\.toml"):
        read_entries(tmp_path / "mine.toml")


def test_a_random_choice_is_one_of_those_spelled_out():
    template = "(a|b (c|d|)) e (f|)"
    drawn = {" ".join(chosen(template, Random(seed)).split()) for seed in range(200)}
    assert drawn == set(spelled_out(template))
    assert len(drawn) == 8


def test_the_left_side_is_always_said():
    for seed in range(200):
        text = Phrasing(Random(seed), "L").render("{hand} on {his} hip{s}")
        assert "left" in text or text.startswith("L ")


def test_composed_prompts_are_plain_text_with_one_value_a_slot(prompts):
    for prompt in prompts:
        assert not any(mark in clause for clause in prompt.sources.values() for mark in "{}|")
        assert len(set(map(slot_of, prompt.facts))) == len(prompt.facts), prompt.text


def test_preferences_never_fill_a_slot_that_is_asked_for(prompts):
    random = np.random.default_rng(0)
    for prompt in prompts[:500]:
        facts = supported(prompt.facts)
        assert not set(map(slot_of, preferences(facts, random))) & set(map(slot_of, facts))
