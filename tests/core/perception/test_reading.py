"""What the shipped reader says of its own reading, and how that is mended."""

import pytest

from posewright.core import pipeline
from posewright.core.errors import PosewrightError
from posewright.core.jobs import Generate
from posewright.core.request import Request


def make(prompt, seed=0):
    (result,) = pipeline.run(Request([Generate(prompt, seed)]))
    return result.generated


def use_of(generated, words):
    return next(use for use in generated.uses if words in use.words)


def test_words_are_shown_with_what_they_were_used_for():
    made = make("In the rainy harbour, Marta salutes, her left hand on her hip.")
    assert use_of(made, "salutes").meaning == "salute"
    assert use_of(made, "hip").meaning == "left hand on hip"
    assert use_of(made, "harbour").meaning == ""
    assert made.warnings == ()


@pytest.mark.parametrize("words", ["salutes", "hip", "kneeling"])
def test_a_dropped_reading_goes_and_the_others_stay(words):
    first = make("kneeling, she salutes, left hand on hip")
    use = use_of(first, words)
    mended = make(f"{first.prompt} {use.drop}")
    meanings = [{each.meaning for each in made.uses if each.meaning} for made in (first, mended)]
    assert meanings[1] == meanings[0] - {use.meaning}
    assert mended.facts != first.facts
    assert mended.warnings == ()


@pytest.mark.parametrize("prompt", ["saluting", "left hand on the hip"])
def test_the_next_likeliest_is_a_new_one_each_time(prompt):
    seen = []
    for _ in range(3):
        (use,) = (use for use in make(prompt).uses if use.next)
        seen.append(use.meaning)
        prompt = f"{prompt} {use.next}"
    assert len(set(seen)) == 3


def test_typed_terms_are_taken_to_the_letter():
    made = make("support=knees hand.R=on_hip fingers.L=horns")
    assert set(made.facts) == {"support=knees", "hand.R=on_hip", "fingers.L=horns"}
    assert made.warnings == ()
    assert "hand.L=at_brow" in make("pose.L=salute").facts
    assert "hand.R=on_nape" in make("right hand on the hip, hand.R=on_nape").facts
    assert all("step=long.L" in make("step=long.L", seed).facts for seed in range(2))


def test_a_typed_term_can_be_dropped_too():
    first = make("pose=salute hand.L=on_hip")
    assert [make(f"{first.prompt} {use.drop}").understood for use in first.uses] == ["left hand on hip", "salute"]


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(PosewrightError, match=r"'salut'.*salute"):
        make("pose=salut")


@pytest.mark.parametrize(
    "prompt",
    [
        "sentado con los brazos cruzados",
        "assis sur une chaise",
        "er sitzt auf dem Stuhl",
        "сидит на стуле",
        "両手を上げる",
    ],
)
def test_another_language_draws_a_warning(prompt):
    (warning,) = make(prompt).warnings
    assert "English" in warning


@pytest.mark.parametrize(
    "prompt", ["en garde", "plié", "grand jeté", "Xiaoling Okonkwo waves", "jog_fwd_01", "tadasana"]
)
def test_loan_words_and_names_do_not(prompt):
    assert not any("English" in warning for warning in make(prompt).warnings)


def test_several_moments_draw_a_warning():
    made = make("She gets up from the sofa, then waves at the window.")
    assert any("several moments" in warning for warning in made.warnings)


def test_another_person_is_not_the_subject():
    made = make("Tom stands with folded arms, watching his sister kneel by the grave.")
    assert {"support=standing", "hands=arms_crossed"} <= set(made.facts)
    assert "knee" not in made.understood


def test_a_word_that_only_resembles_a_pose_adds_none():
    assert "rub hands" not in make("winding up for a sword slash, anticipation").understood
    assert "stethoscope" not in make("standing tall, breathing in").understood
