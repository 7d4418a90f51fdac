import numpy as np
import pytest

from posewright.core.errors import PosewrightError
from posewright.core.language import stock
from posewright.core.language.words import MOST_TOKENS, load_words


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


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    real = stock.fetch(stock.TOKENIZER).read_bytes()
    monkeypatch.setattr(stock, "_CACHE", tmp_path / "cache")
    monkeypatch.setenv(stock.FOLDER_VARIABLE, str(tmp_path))
    return tmp_path, real


def test_the_encoder_can_come_from_a_folder(own_folder):
    folder, real = own_folder
    (folder / stock.TOKENIZER).write_bytes(real)
    assert stock.fetch(stock.TOKENIZER).read_bytes() == real


def test_a_missing_or_altered_file_is_refused_and_not_kept(own_folder):
    folder, real = own_folder
    with pytest.raises(PosewrightError, match="could not be fetched"):
        stock.fetch(stock.TOKENIZER)
    (folder / stock.TOKENIZER).write_bytes(real[:-1])
    with pytest.raises(PosewrightError, match="is not the file"):
        stock.fetch(stock.TOKENIZER)
    assert not list((folder / "cache").iterdir())
