import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from posewright.core.errors import PosewrightError
from posewright.core.perception import stock


@pytest.fixture
def offline(tmp_path):
    """The environment of a machine that has never been online."""
    return os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }


def test_the_shipped_files_are_the_encoders_own():
    assert stock.tokenizer_file().read_bytes() == stock.fetch(stock.TOKENIZER).read_bytes()
    original = load_file(stock.fetch(stock.WEIGHTS))["embeddings.word_embeddings.weight"]
    shipped = stock.word_vectors()
    assert np.array_equal(shipped.table, stock.WordVectors.quantised(original).table)
    error = np.linalg.norm(shipped[np.arange(len(original))] - original, axis=1)
    assert (error < 0.01 * np.linalg.norm(original, axis=1)).all()


def test_the_first_pose_downloads_and_caches_nothing(offline, tmp_path):
    command = [sys.executable, "-m", "posewright", "generate", "kneeling", "--out", "pose.json"]
    subprocess.run(command, cwd=tmp_path, env=offline, check=True)
    assert [file.name for file in tmp_path.iterdir()] == ["pose.json"]


def test_damaged_word_vectors_are_refused(tmp_path, monkeypatch):
    content = (stock.FOLDER / stock.WORD_VECTORS).read_bytes()
    (tmp_path / stock.WORD_VECTORS).write_bytes(content[:-8] + bytes(8))
    monkeypatch.setattr(stock, "FOLDER", tmp_path)
    with pytest.raises(PosewrightError, match=r"word_vectors\.npy are truncated or damaged"):
        stock.word_vectors()


def test_training_offline_says_how_to_supply_the_encoder(offline):
    script = "from posewright.core.perception import stock; stock.fetch(stock.WEIGHTS)"
    said = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True).stderr
    assert "set POSEWRIGHT_ENCODER to a folder with its model.safetensors" in said.splitlines()[-1]


def test_a_users_copy_of_the_encoder_is_taken_only_if_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setenv(stock.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(PosewrightError, match=r"holds no tokenizer\.json"):
        stock.fetch(stock.TOKENIZER)
    copy = shutil.copyfile(stock.tokenizer_file(), tmp_path / stock.TOKENIZER)
    assert stock.fetch(stock.TOKENIZER) == copy
    copy.write_bytes(copy.read_bytes()[:-1])
    with pytest.raises(PosewrightError, match="is damaged"):
        stock.fetch(stock.TOKENIZER)
