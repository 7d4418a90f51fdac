"""How much the body does for a prompt: from 0, at ease, to 1, thrown into it."""

import tomllib
from functools import cache
from pathlib import Path

from ...perception.reading import Reading

QUIET = 0.0
_ENERGIES = {"vigorous": 1.0, "lively": 0.5, "formal": None}


@cache
def by_name() -> dict[str, float | None]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: _ENERGIES[kind] for kind, names in table.items() for name in names}


def energy_of(reading: Reading) -> float | None:
    """None for a pose that is not to be acted: a formal one, or one that is only spelled out limb by limb."""
    energies = [by_name().get(name, QUIET) for name in reading.names]
    return None if None in energies else max(filter(None, energies), default=QUIET if energies else None)
