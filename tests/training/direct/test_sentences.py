from contextlib import suppress
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.core.intent.facts.sets import by_slot, mirrored
from posewright.core.intent.facts.shorthand import parse_facts
from posewright.core.intent.facts.slots import SLOTS
from posewright.core.perception.roles import Role
from posewright.core.perception.words import load_words
from posewright.training.direct.book import load_book
from posewright.training.direct.composer import Composer
from posewright.training.direct.curriculum import Curriculum, as_sentence
from posewright.training.direct.describer import Describer
from posewright.training.direct.reader_loss import batch_of
from posewright.training.direct.sentences import FOLDER, load_captions, load_sentences, parse_sentence

LINE = (
    "[Getting up|-before], *Ann* [waves her <hat>|wave mood=happy+], [left hand on hip|hand.L=on_hip], \\right there."
)


@pytest.fixture(scope="module")
def poses():
    return {entry.name: entry for entry in load_book().poses}


@pytest.fixture(scope="module")
def written(poses):
    return load_sentences(FOLDER, poses.values())


def test_a_line_gives_its_text_and_its_facts(poses):
    sentence = parse_sentence(LINE, poses)
    assert sentence.text == "Getting up, Ann waves her hat, left hand on hip, right there."
    assert set(sentence.facts) == {*poses["wave"].facts, *parse_facts("hand.L=on_hip")}


def test_a_mirror_image_exchanges_only_sides(poses):
    sentence = parse_sentence(LINE, poses)
    assert sentence.mirrored().text.endswith("right hand on hip, right there.")
    assert set(sentence.mirrored().facts) == set(mirrored(sentence.facts))
    assert sentence.can_be_mirrored
    assert not parse_sentence("The man on the left [waves|wave].", poses).can_be_mirrored


def test_each_label_is_tied_to_its_own_tokens(poses):
    sentence = parse_sentence(LINE, poses)
    batch, tokens = batch_of([sentence], {"wave": 0}), load_words().tokens
    assert batch["tokens"].tolist() == tokens(sentence.text)
    for marked, words in [
        (batch["sources"][:, list(SLOTS).index("hand.L")], "left hand on hip"),
        (batch["sources"][:, len(SLOTS)], "waves her hat"),
        (batch["roles"] == Role.OTHER_MOMENT, "getting up"),
    ]:
        assert batch["tokens"][np.flatnonzero(marked)].tolist() == tokens(words)[1:-1]


def test_every_committed_line_is_read(written):
    for name, sentences in written.items():
        assert len(sentences) == len((FOLDER / f"{name}.txt").read_text("utf-8").splitlines())
    assert len(written) >= 5


def test_a_caption_is_known_by_its_checksum(poses):
    (sentence,) = load_captions(FOLDER, poses.values(), ["a person does a back flip.", "a caption without a label"])
    assert sentence.facts == poses["backflip"].facts


@pytest.mark.parametrize(("line", "message"), [("[a|hand.R=on_moon]", "not a pose fact"), ("[a|wave", "no part of")])
def test_a_broken_line_is_named(poses, tmp_path, line, message):
    (tmp_path / "mine.txt").write_text(f"fine\n{line}")
    with pytest.raises(PosewrightError, match=rf"mine\.txt, line 2.*{message}"):
        load_sentences(tmp_path, poses.values())


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from([*"[]|{<* ", "[a|", "wave", "@L", "-not", "gaze=up", "mood=x", " => "])).map("".join))
def test_any_line_gives_a_text_without_marks_or_a_plain_error(poses, line):
    with suppress(PosewrightError):
        sentence = parse_sentence(line, poses)
        assert sentence is None or not set(sentence.text) & set("[]|{<*")


def test_a_composed_prompt_keeps_its_text_and_facts():
    composer, random = Composer(load_book()), Random(0)
    for prompt in (composer.compose(random) for _ in range(500)):
        sentence = as_sentence(prompt)
        assert (sentence.text, set(sentence.details)) == (prompt.text, set(prompt.details))
        assert {each.pose.name for each in sentence.mentions} == {each.entry.name for each in prompt.mentions}


def test_a_description_is_true_of_one_pose():
    book, random = load_book(), Random(0)
    describer = Describer(book, [])
    described = list(filter(None, (describer.describe(random) for _ in range(100))))
    assert max(len(sentence.details) for sentence in described) > 8
    for sentence in described:
        assert any(set(sentence.details) <= set(entry.facts) for entry in book.poses), sentence.text


def test_drawn_texts_have_one_value_a_slot(written):
    curriculum, random = Curriculum(load_book(), written["coaching"]), Random(0)
    for sentence in (curriculum.draw(random) for _ in range(500)):
        assert sentence.text
        assert len(by_slot(sentence.facts)) == len(sentence.facts)
