from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.core.intent.facts.table import FACTS, facts_named
from posewright.core.perception.exact import Exact, Wish, key
from posewright.training.direct.book import load_book

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize("wish", Wish)
def test_every_fact_and_name_reads_back(wish):
    assert Exact.of(wish.of_facts(FACTS)).facts(wish) == FACTS
    names = [entry.name for entry in load_book().poses]
    keys = Exact.of(" ".join(map(wish.of_pose, names))).poses(wish)
    assert keys == list(map(key, names))
    assert len(set(keys)) == len(names)


def test_terms_leave_the_other_words():
    exact = Exact.of("Kneeling, HAND.b=On_Hip,step=long.l. Take=2")
    assert exact.facts(Wish.TAKE) == facts_named("hand.L=on_hip", "hand.R=on_hip", "step=long.L")
    assert exact.text == "Kneeling, ,. Take=2"


@pytest.mark.parametrize(
    ("prompt", "hint"),
    [("hand.R=on_hips", "on_hip, "), ("hand=on_hip", "hand.L"), ("hnad.R=on_hip", "hand, "), ("arm.R=high", "up_out")],
)
def test_a_wrong_term_is_refused_with_the_right_ones(prompt, hint):
    with pytest.raises(PosewrightError, match=f"{prompt}.*{hint}"):
        Exact.of(prompt)


@seeded
@given(st.lists(st.sampled_from([*"-!=., é", "hand", "arm", "pose", ".R", ".x", "=up", "on_hip"])).map("".join))
def test_any_text_gives_terms_or_a_plain_error(text):
    with suppress(PosewrightError):
        exact = Exact.of(text)
        assert all(term.words in text for term in exact.terms)
        assert exact.terms or exact.text == text
