"""What a weights file says about itself."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import PosewrightError
from . import migration

FORMAT = 2
KEY = "posewright"


@dataclass(frozen=True)
class Header:
    architecture: str
    """The class, as `module.Name` inside `core.networks`."""
    settings: dict[str, Any]
    """The arguments of its constructor."""
    inputs: dict[str, str]
    """The numpy type of each argument of `forward`."""
    notes: dict[str, Any]
    """Anything else that the trainer wants kept with the weights."""

    def metadata(self) -> dict[str, str]:
        return {KEY: json.dumps({"format": FORMAT, **asdict(self)})}

    @classmethod
    def read(cls, metadata: Mapping[str, str], path: Path) -> "Header":
        try:
            fields = json.loads(metadata[KEY])
            version = fields.pop("format")
            if version not in (1, FORMAT):
                raise PosewrightError(f"The weights in {path} have format {version}, and this version reads {FORMAT}.")
            if version == 1 and fields["architecture"] == "flow.Flow":
                fields["notes"] = migration.with_flow_conditions(fields["notes"])
            return cls(**fields)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise mismatched(path) from error


def mismatched(path: Path) -> PosewrightError:
    return PosewrightError(f"The weights in {path} belong to another network or another version of Posewright.")
