import argparse
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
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


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.sampled_from(["steps", "minutes", "seed", "learning-rate", "warmup", "cooldown", "clip", "average"]),
    st.floats(-1, 2) | st.floats() | st.integers(),
)
def test_any_number_is_refused_or_gives_a_sound_schedule(name, number):
    add_flags(parser := argparse.ArgumentParser(exit_on_error=False), TrainConfig)
    try:
        config = from_flags(TrainConfig, vars(parser.parse_args(["--run=r", f"--{name}={number}"])))
    except (argparse.ArgumentError, PosewrightError) as error:
        assert f"--{name}" in str(error)
    else:
        assert 0 <= getattr(config, name.replace("-", "_")) == number < 2**31
        assert all(0 < config.rate_factor(step) <= 1 for step in (0, config.steps - 1))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train lifter --mocap m.npz --run r --steps 0", "--steps must be above zero"),
        ("train lifter --mocap m.npz --run r --stages 0", "--stages must lie between 1 and 16"),
        ("train lifter --mocap m.npz --run r --learning-rate nan", "--learning-rate cannot be nan"),
        ("train lifter --mocap m.npz --run r --batch 20000", "--batch must lie between 1 and 16,384"),
        ("train lifter --mocap gone.npz --run r", "gone.npz"),
        ("train lifter --mocap m.npz --run m.npz", "it is not a folder"),
        ("train lifter --mocap m.npz --run m.npz/r", "Cannot write m.npz"),
        ("train martinez --mocap m.npz --run r --batch 1", "at least 2"),
        ("train flow --mocap m.npz --examples m.npz --run r", "not a file from `prepare examples`"),
        ("train reader --run r --graphs", "one shape"),
        ("train direct --mocap . --run r --out o --book gone", "gone is not a phrase book"),
        ("train style --source m.npz --run r", "m.npz is not a folder"),
        ("train wgan --coco nowhere --run r", "nowhere cannot be read"),
        ("prepare examples --mocap m.npz --out m.npz", "is an input"),
        ("prepare examples --mocap m.npz --out .", "it is a folder"),
        ("prepare examples --mocap m.npz --out e.npz", "20 frames to train on, and 100 are needed"),
        ("export lifter --run r --out o", "no checkpoint in r"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(command, message, tiny_mocap, monkeypatch, capsys):
    monkeypatch.chdir(tiny_mocap.parent)
    before = tiny_mocap.read_bytes()
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [file.read_bytes() for file in Path().iterdir()] == [before]


def test_a_flag_that_is_no_number_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", "reader", "--run", "r", "--steps", "many"])
    (line,) = capsys.readouterr().err.splitlines()
    assert "--steps" in line
