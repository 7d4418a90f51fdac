"""The frozen prompts."""

import tomllib
from pathlib import Path

from ..prompts.case import HALVES

KINDS = ("vigorous", "quiet")


def load(kind: str, half: str) -> list[str]:
    prompts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return prompts[kind][HALVES.index(half) :: len(HALVES)]
