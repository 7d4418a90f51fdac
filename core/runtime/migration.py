"""Brings what release 0.1.0 stored about a network, in a model or in a checkpoint, up to date."""

from pathlib import Path
from typing import Any

_FLOW_CONDITIONS = Path(__file__).with_name("flow_1_conditions.txt")
"""The flow model took them as one unnamed vector, in this order."""
_LAYER_NAMES = {
    "enter": "input_projection",
    "summarise": "context_projection",
    "leave": "output_projection",
    "widen": "up_projection",
    "wide": "up_projection",
    "narrow": "down_projection",
}


def with_flow_conditions(notes: dict[str, Any]) -> dict[str, Any]:
    return notes | {"conditions": _FLOW_CONDITIONS.read_text("utf-8").split()}


def weight_name(old: str) -> str:
    return ".".join(_LAYER_NAMES.get(part, part) for part in old.split("."))
