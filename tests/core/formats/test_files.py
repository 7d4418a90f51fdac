import csv
import json
import subprocess
import sys

import pytest

from posewright.core import limits
from posewright.core.errors import PosewrightError
from posewright.core.formats import report
from posewright.core.formats.files import read_bytes, replacing


@pytest.fixture
def existing(tmp_path):
    path = tmp_path / "mön dossier" / "a b.json"
    path.parent.mkdir()
    path.write_text("old")
    return path


def test_a_file_is_replaced_with_its_companions_and_keeps_its_mode(existing):
    existing.chmod(0o664)
    mode = existing.stat().st_mode
    with replacing(existing) as draft:
        draft.write_text("new")
        draft.with_suffix(".bin").write_text("data")
        assert existing.read_text() == "old"
    assert {file.name: file.read_text() for file in existing.parent.iterdir()} == {"a b.json": "new", "a b.bin": "data"}
    assert existing.stat().st_mode == mode


def test_an_interrupted_write_changes_nothing(existing):
    with pytest.raises(KeyboardInterrupt), replacing(existing) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in existing.parent.iterdir()] == ["old"]


def test_a_read_only_draft_is_cleared_away(existing):
    with pytest.raises(PosewrightError, match="Cannot write"), replacing(existing) as draft:
        draft.touch(0o444)
        raise PermissionError
    assert list(existing.parent.iterdir()) == [existing]


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_running_out_of_room_names_the_file_and_keeps_the_old_one(existing):
    script = """
import pathlib, resource, sys
from posewright.core.formats.files import replacing
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("x" * 200)
"""
    done = subprocess.run([sys.executable, "-Bc", script, existing], capture_output=True, text=True)
    assert done.stderr.endswith(f"PosewrightError: Cannot write {existing}: File too large.\n")
    assert [file.read_text() for file in existing.parent.iterdir()] == ["old"]


def test_a_place_that_cannot_be_written_is_named(existing):
    for path in (existing / "below.json", existing.parent):
        with pytest.raises(PosewrightError, match="Cannot write"), replacing(path) as draft:
            draft.write_text("new")
    assert existing.read_text() == "old"


def test_a_missing_or_oversized_file_is_refused(existing):
    with pytest.raises(PosewrightError, match=r"Cannot read .*gone: \w"):
        read_bytes(existing.with_name("gone"), 10)
    with existing.open("wb") as file:
        file.truncate(limits.PROMPT_FILE + 1)
    with pytest.raises(PosewrightError, match="limit of 32 MB"):
        read_bytes(existing, limits.PROMPT_FILE)


def test_reports_keep_prompts_as_text(tmp_path):
    prompts = ["=SUM(A1)", "+1", "-2", "@a", 'café, "b"']
    records = [report.Record(1, "ok", prompt, prompt, "Rig", -5, 0, 0, "", "") for prompt in prompts]
    report.write(tmp_path / "r.csv", records)
    report.write(tmp_path / "r.json", records)
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [row["prompt"] for row in rows] == ["'=SUM(A1)", "'+1", "'-2", "'@a", 'café, "b"']
    assert (rows[0]["name"], rows[0]["frame"]) == ("'=SUM(A1)", "-5")
    assert [row["prompt"] for row in json.loads((tmp_path / "r.json").read_bytes())["rows"]] == prompts
