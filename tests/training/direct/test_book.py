import json
import re
import shutil
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.core.intent.facts.sets import add_default_support, by_slot
from posewright.core.intent.facts.shorthand import parse_facts
from posewright.core.intent.facts.table import FACTS, facts_named, names_of
from posewright.training.direct.book import load_book, read_entries, spelled_out
from posewright.training.direct.calm import preferences
from posewright.training.direct.composer import Composer
from posewright.training.direct.phrasing import Phrasing, chosen

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
TEMPLATES = st.recursive(
    st.sampled_from(["", "up", " on ", "{hand}", "{his} ", "{s}", "{other foot}", "{left}"]),
    lambda inner: (
        (parts := st.lists(inner, min_size=1, max_size=3)).map("".join)
        | parts.map(lambda options: f"({'|'.join(options)})")
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    return tmp_path_factory.mktemp("entries") / "mine.toml"


@pytest.fixture(scope="module")
def prompts():
    composer, random = Composer(load_book()), Random(0)
    return [composer.compose(random) for _ in range(3000)]


def test_the_book_is_large():
    book = load_book()
    assert len(book.poses) >= 800
    assert sum(len(entry.says) for entry in book.wordings) >= 3000


def test_shorthand_expands():
    assert parse_facts("arm.R=out_up palm.B=up elbow.R=slightly_bent") == facts_named(
        "upper_arm.R=up_out", "forearm.R=up_out", "elbow.R=slightly_bent", "palm.L=up", "palm.R=up",
    )  # fmt: skip


@seeded
@given(st.lists(st.sampled_from(FACTS)))
def test_facts_read_back_and_the_last_in_a_slot_wins(facts):
    assert parse_facts(" ".join(names_of(facts))) == tuple(by_slot(facts).values())


@seeded
@given(st.lists(st.sampled_from(["arm", "hand", "step", ".B", ".X", ".L", ".", "=", "=up", "_out", "=on_hip", " "])))
def test_any_shorthand_gives_real_facts_or_a_plain_error(pieces):
    with suppress(PosewrightError):
        assert set(parse_facts("".join(pieces))) <= set(FACTS)


@seeded
@given(template=TEMPLATES, seed=st.integers(0, 99))
def test_every_sound_template_is_accepted_and_drawn_as_it_is_spelled_out(mine, template, seed):
    mine.write_text(f'"palm.X=up" = ["a {template}"]')
    ((says,),) = (entry.says for entry in read_entries(mine))
    assert " ".join(chosen(says, Random(seed)).split()) in set(spelled_out(says))


@seeded
@given(template=TEMPLATES, slip=st.text("(){}|a ", max_size=2), place=st.integers(0, 20), side=st.sampled_from("LRB"))
def test_an_accepted_template_leaves_no_marks_in_a_prompt(mine, template, slip, place, side):
    mine.write_text(f'"palm.X=up" = [{json.dumps(template[:place] + slip + template[place:])}]')
    with suppress(PosewrightError):
        (entry,) = read_entries(mine)
        assert not re.search(r"[(){}|]", Phrasing(Random(0), side).render(chosen(entry.says[0], Random(0))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"hand.R=on_moon" = ["x"]', "not a pose fact"),
        ('"hand.R=on_hip" = ["x"', "not valid TOML"),
        ('"hand.R=on_hip" = "x"', "a list of texts"),
        ('"hand.R=on_hip" = ["(a|b"]', "no part of"),
        ('[wave]\nfacts = "palm.R=up"\nsay = ["x"]', "a list `says`"),
        ('[wave]\nfacts = "palm.R=up"\nsays = "waves"', "a list of texts"),
        ('[wave]\nfacts = "palm.R=up"\nsays = []\nlead = "arm"', "`lead` must be"),
    ],
)
def test_a_broken_file_is_named(mine, text, message):
    mine.write_text(text)
    with pytest.raises(PosewrightError, match=rf"mine\.toml.*{message}"):
        read_entries(mine)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("poses/all.toml", "", "not a phrase book"),
        ("poses/more.toml", '"palm.X=down" = ["x"]', "misplaced"),
        ("wordings/all.toml", '"palm.X=down" = ["x"]', "no wording of a support"),
        ("filler.toml", 'characters = ["a cook"]', "called 'scenes'"),
    ],
)
def test_an_incomplete_book_says_what_it_lacks(tiny_book, tmp_path, name, text, message):
    shutil.copytree(tiny_book, tmp_path / "book")
    (tmp_path / "book" / name).write_text(text)
    with pytest.raises(PosewrightError, match=message):
        Composer(load_book(tmp_path / "book"))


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
        assert len(set(by_slot(prompt.facts))) == len(prompt.facts), prompt.text


def test_preferences_never_fill_a_slot_that_is_asked_for(prompts):
    random = np.random.default_rng(0)
    for prompt in prompts[:500]:
        facts = add_default_support(prompt.facts)
        assert not set(by_slot(preferences(facts, random))) & set(by_slot(facts))
