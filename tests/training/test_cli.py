import argparse
from dataclasses import dataclass
from pathlib import Path

import pytest

from posewright.training.cli import COMMANDS, main
from posewright.training.foundation import TrainConfig, option
from posewright.training.foundation.config import add_flags, from_flags


@pytest.mark.parametrize(("verb", "subject"), [(verb, subject) for verb in COMMANDS for subject in COMMANDS[verb]])
def test_every_command_has_help(verb, subject, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([verb, subject, "--help"])
    assert f"posewright-train {verb} {subject}" in capsys.readouterr().out


def test_fields_become_typed_flags():
    @dataclass(frozen=True, kw_only=True)
    class Config(TrainConfig):
        files: tuple[Path, ...] = option((), "100% optional")
        graphs: bool = True

    add_flags(parser := argparse.ArgumentParser(), Config)
    flags = ["--run", "é r", "--files", "a", "b", "--betas", "0", "0.5", "--no-graphs", "--minutes", "2"]
    expected = Config(run=Path("é r"), files=(Path("a"), Path("b")), betas=(0, 0.5), graphs=False, minutes=2.0)
    assert from_flags(Config, vars(parser.parse_args(flags))) == expected
    assert "CUDA graph" in " ".join(parser.format_help().split())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["train", "lifter", "--mocap", "m.npz", "--run", "r", "--steps", "0"], "--steps must be above zero"),
        (["train", "lifter", "--mocap", "m.npz", "--run", "r"], "m.npz"),
        (["train", "wgan", "--coco", "nowhere", "--run", "r"], "nowhere cannot be read"),
        (["export", "lifter", "--run", "r", "--out", "o"], "no checkpoint in r"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(flags) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
