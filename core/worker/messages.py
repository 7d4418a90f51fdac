"""What crosses the pipes: one marked line of JSON a message, holding only the dataclasses listed here."""

import base64
import json
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from ..body.body import Body, Flesh
from ..body.pose import Pose
from ..errors import PosewrightError
from ..generated import Generated, Use
from ..jobs import Job
from ..notes import Note
from ..request import Options, Request, Result
from ..scene import Moment, Scene

MARK = b"@posewright "
"""Lines without it are noise."""


@dataclass(frozen=True)
class Failure:
    """Ends a request in place of its remaining results."""

    message: str


_PARTS = (Body, Flesh, Generated, Moment, Note, Options, Pose, Scene, Use, *get_args(Job))
_TYPES = {kind.__name__: kind for kind in (Request, Result, Failure, *_PARTS)}


def encode(message: Request | Result | Failure) -> bytes:
    return MARK + json.dumps(message, default=_flatten).encode() + b"\n"


def decode(line: bytes) -> Any:
    try:
        return json.loads(line.removeprefix(MARK), object_hook=_rebuild)
    except (ValueError, KeyError, TypeError) as error:
        raise PosewrightError("A message between Blender and the worker was garbled; try again.") from error


def _flatten(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": value.shape, "bytes": base64.b64encode(value.tobytes()).decode()}
    return {"type": type(value).__name__, **vars(value)}


def _rebuild(fields: dict[str, Any]) -> Any:
    if "dtype" in fields:
        return np.frombuffer(base64.b64decode(fields["bytes"]), fields["dtype"]).reshape(fields["shape"]).copy()
    kind: Any = _TYPES[fields.pop("type")]
    return kind(**{name: _with_tuples(value) for name, value in fields.items()})


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
