import numpy as np

from posewright.core.perception.words import MOST_TOKENS, load_words


def test_packing_keeps_each_text_in_its_row():
    words = load_words()
    tokens = [words.tokens(text) for text in ("wave", "sit on the floor", "")]
    packed = words.packed(tokens)
    for row, ids in zip(packed["rows"], tokens, strict=True):
        assert np.array_equal(packed["words"][row[row >= 0]], words.vectors[ids])
    assert np.array_equal(packed["rows"].ravel()[packed["places"]], np.arange(len(packed["words"])))


def test_a_text_never_has_more_tokens_than_the_reader_has_positions():
    assert len(load_words().tokens("!" * 1000)) == MOST_TOKENS


def test_only_unknown_words_are_respelled():
    lexicon = {"kneeling": 5, "floor": 3, "flour": 1, "hands": 9}
    assert load_words().respelled("Knealing on the flor, bands xyzzy", lexicon) == "kneeling on the floor, bands xyzzy"
