"""The grammar of notes. Its texts are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.notes import Action, Note, described
from posewright.core.perception.direction.follow_ups import read_follow_up
from posewright.core.perception.direction.prompts import is_follow_up, read_prompt
from posewright.core.perception.direction.tokens import lexicon
from posewright.core.perception.direction.topic import Topic
from posewright.core.perception.words import load_words

RAISED = Topic(
    notes=(Note("hand.R", Action.MOVE, "up"),),
    subjects=(("hand.R",), ("hips",)),
    sides={("active", "arm"): "R", ("active", "leg"): "L", ("front", "leg"): "L", ("rear", "leg"): "R"},
)


def read(text, topic=RAISED):
    return read_follow_up(text, topic, lambda word: load_words().respelled(word, lexicon()))


def meaning(text):
    return ", ".join(described(read(text).notes))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a bit higher", "right hand a little up"),
        ("raise the right hand a bit higher", "right hand a little up"),
        ("not so high", "right hand down"),
        ("way too low", "right hand up"),
        ("even more", "right hand up"),
        ("less", "right hand a little down"),
        ("another 5 cm", "right hand 5 cm up"),
        ("10cm up and 2 inches left", "right hand 10 cm up, right hand 5.08 cm left"),
        ("up by 0,1 m", "right hand 10 cm up"),
        ("further back", "right hand back"),
        ("closer to the face", "right hand closer to the face"),
        ("the other way", "right hand down"),
        ("no, the other hand", "right arm mirrored"),
        ("with the left hand", "left arm mirrored"),
        ("left arm like the other arm", "left arm like the other"),
        ("same with the left", "left arm like the other"),
        ("wider stance", "each foot a little out"),
        ("longer stride", "each foot further from the other"),
        ("back leg straighter", "right knee straighter"),
        ("weight on the back foot", "hips towards the right foot"),
        ("kick higher", "left foot up"),
        ("knees less bent", "each knee straighter"),
        ("bend the elbow to 45 degrees", "right elbow bent 45 degrees"),
        ("bend the elbow by 20 degrees", "right elbow 20 degrees more bent"),
        ("less lean", "torso tipped less"),
        ("head down a touch", "head tipped a little down"),
        ("turn left", "body turned 90 degrees left"),
        ("turn 30 degrees to the right", "body turned 30 degrees right"),
        ("face away", "body turned 180 degrees left"),
        ("don't move the feet, lean back", "each foot kept, torso tipped back"),
        ("move yuor lfet elbow back slighty", "left elbow a little back"),
    ],
)
def test_a_short_note(text, expected):
    assert meaning(text) == expected
    assert not read(text).rest


def test_a_long_text_needs_no_punctuation():
    text = (
        "slide your left foot to the right a little and turn your shoulders and head to the left then bring the right "
        "hand down so it is at waist height and do the same with the left hand keep your right foot where it is"
    )
    assert meaning(text).split(", ") == [
        "left foot a little right",
        "torso turned left",
        "head turned left",
        "right hand down",
        "each hand level with the waist",
        "right foot kept",
        "head pointing left",
    ]


def test_furniture_and_similes_are_dropped_with_a_warning_and_the_rest_is_kept():
    direction = read("move your left hand back towards the piano as if you were about to throw a heavy stone far away")
    assert described(direction.notes) == ["left hand back"]
    assert [words for words, notes in direction.uses if notes] == ["move your left hand back"]
    assert [warning.split('"')[1][:17] for warning in direction.warnings] == ["towards the piano", "as if you were ab"]
    assert not direction.rest


@pytest.mark.parametrize("text", ["sit down", "cross the arms", "make a fist", "left hand on the hip", "wave", "bow"])
def test_what_is_no_note_goes_to_the_reader_whole(text):
    direction = read(text)
    assert (direction.notes, direction.rest, direction.reach) == ((), text, None)


def test_beside_notes_the_reader_may_only_turn_the_limb_that_its_words_name():
    direction = read("look down a bit and put your left hand on your hip")
    assert direction.rest == "put your left hand on your hip"
    assert direction.reach == {"shoulder.L", "upper_arm.L", "forearm.L", "hand.L"}


def test_exact_terms_pass_through():
    direction = read("arm.R=up -pose=wave look left a bit")
    assert (described(direction.notes), direction.rest) == (["head turned a little left"], "arm.R=up -pose=wave")


def test_less_leaves_the_note_as_the_topic():
    assert read("less").remembered == RAISED.notes


@pytest.mark.parametrize(
    ("prompt", "notes", "rest"),
    [
        ("on a 75 cm stool", "seat 75 cm above the floor", "sitting on a stool"),
        ("arm raised 10 degrees", "right arm 10 degrees up", "standing"),
        ("arms at a 45 degree angle", "each arm 45 degrees up", "standing"),
        ("a man facing away from the camera waving", "body turned 180 degrees left", "a man waving"),
        ("waving, facing left", "body turned 90 degrees left", "waving"),
        ("kneeling with his back to the camera", "body turned 180 degrees left", "kneeling"),
        ("feet 60 cm apart, arms crossed", "each foot 60 cm from the other", "arms crossed"),
    ],
)
def test_a_whole_prompt_gives_up_its_facing_and_numbers(prompt, notes, rest):
    direction = read_prompt(prompt)
    assert (", ".join(described(direction.notes)), direction.rest) == (notes, rest)


@pytest.mark.parametrize(
    "prompt",
    [
        *("head turned left", "lying face down", "palms facing forward", "downward facing dog", "lower back stretch"),
        *("back flip", "reverse punch", "drop it low", "turning left", "taking a turn round the garden"),
        "Lunge with your left foot forward and your palms together. Rotate left and look up at the ceiling.",
    ],
)
def test_other_prompts_are_left_alone(prompt):
    assert (read_prompt(prompt).notes, read_prompt(prompt).rest) == ((), prompt)
    assert not is_follow_up(prompt)


def test_a_number_that_measures_nothing_draws_a_warning():
    assert "40 cm" in read_prompt("standing on a 40 cm box").warnings[0]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        *((text, True) for text in ("a bit higher", "more", "up 10 cm", "the other hand", "wider stance", "+ wave")),
        *((text, False) for text in ("left arm raised", "one hand higher than the other", "crouching lower to hide")),
        *((text, False) for text in ("knees slightly bent", "turn left", "the other hand on the hip", "switch blade")),
    ],
)
def test_a_prompt_that_means_nothing_alone_is_a_follow_up(prompt, expected):
    assert is_follow_up(prompt) == expected


def test_an_absurd_amount_is_left_out_with_a_warning():
    direction = read("hand 500 m higher")
    assert (direction.notes, direction.rest) == ((), "")
    assert "limits are 10 m" in direction.warnings[0]
    assert read_prompt("turned 900 degrees left").notes == ()


WORDS = st.sampled_from([*sorted(lexicon()), *["left", "right", "your", "hand", "foot", "to", "and", ",", "5 cm"] * 20])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=16).map(" ".join) | st.text(max_size=30))
def test_any_text_is_read_and_every_use_is_a_stretch_of_it(text):
    is_follow_up(text)
    for direction in (read_follow_up(text, RAISED), read_prompt(text)):
        assert all(words in text for words, _ in direction.uses)
        assert all(note.mirrored().mirrored() == note for note in direction.notes)
        assert all(described(direction.notes))
