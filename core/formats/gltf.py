"""A glTF file as its JSON and one buffer. Clips can be added, and all else stays as it is, understood or not."""

import base64
import json
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from .. import limits
from ..body.rotations import Array
from ..errors import PosewrightError
from .files import read_bytes

SUFFIXES = (".glb", ".gltf", ".vrm")

Tracks = dict[tuple[int, str], Array]
"""A row of values for each time, by node and by property: `translation`, `rotation`, `scale` or `weights`."""

_LARGEST = 4096 * limits.MEGABYTE
"""Bytes. A .glb gives its length in 32 bits."""
_MAGIC = b"glTF"
_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")
_JSON = b"JSON"
_BINARY = b"BIN\0"
_FLOAT = 5126
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
_FRAME_RATES = (24, 25, 30, 50, 60, 120)
_ON_FRAME = 0.02
"""Frames."""


@dataclass(eq=False)
class Gltf:
    path: Path
    document: dict[str, Any]
    data: bytearray = field(default_factory=bytearray)
    side_files: list[Path] = field(default_factory=list)
    """The buffers and textures that it has in files of their own."""

    @classmethod
    def read(cls, path: Path) -> "Gltf":
        content = read_bytes(path, _LARGEST)
        with _reading(path):
            chunks = _chunks(content) if content.startswith(_MAGIC) else {_JSON: content}
            gltf = cls(path, json.loads(chunks[_JSON].rstrip(b"\0")))
            gltf._join_buffers(chunks.get(_BINARY))
            gltf.side_files += [file for _, file in gltf._image_files()]
            return gltf

    def write(self, draft: Path, final: Path) -> None:
        """As a .glb, or as a .gltf and a .bin. `final` is where the draft will be moved to.

        Textures go into the buffer, but for those that a .gltf finds in or below its own folder.
        """
        is_binary = final.suffix.lower() != ".gltf"
        folder = final.resolve().parent
        for image, file in self._image_files():
            if not file.is_file():
                continue
            if not is_binary and file.resolve().is_relative_to(folder):
                image["uri"] = quote(Path(os.path.relpath(file.resolve(), folder)).as_posix())
            else:
                del image["uri"]
                image["bufferView"] = self._add_view(read_bytes(file, _LARGEST))
                image.setdefault("mimeType", f"image/{file.suffix.lower()[1:].replace('jpg', 'jpeg')}")
        self._pad()
        buffer = self.document["buffers"][0]
        buffer["byteLength"] = len(self.data)
        if not is_binary:
            buffer["uri"] = quote(buffer_file(draft).name)
            buffer_file(draft).write_bytes(self.data)
            draft.write_text(json.dumps(self.document, indent=1) + "\n", encoding="utf-8")
            return
        text = json.dumps(self.document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = _CHUNK.pack(len(text), _JSON) + text + _CHUNK.pack(len(self.data), _BINARY) + self.data
        draft.write_bytes(_HEADER.pack(_MAGIC, 2, _HEADER.size + len(body)) + body)

    @property
    def nodes(self) -> list[dict[str, Any]]:
        return self.document.get("nodes", [])

    @property
    def clip_names(self) -> list[str]:
        return [animation.get("name", "") for animation in self.document.get("animations", ())]

    def frame_rate(self) -> int:
        """A usual rate at which every clip ends on a frame, and none has more keys than frames."""
        with _reading(self.path):
            samplers = (sampler for clip in self.document.get("animations", ()) for sampler in clip["samplers"])
            inputs = [self.document["accessors"][sampler["input"]] for sampler in samplers]
            ends = np.array([times.get("max", [0])[0] for times in inputs])
            counts = np.array([times["count"] for times in inputs])
        for rate in _FRAME_RATES:
            frames = np.round(ends * rate)
            if np.all(np.abs(ends * rate - frames) < _ON_FRAME) and np.all(counts <= frames + 1):
                return rate
        return 60

    def declare_skeleton(self, name: str, joints: list[int]) -> None:
        """Joints that are in no skin would be read as plain objects."""
        skinned = {joint for skin in self.document.get("skins", ()) for joint in skin["joints"]}
        if joints and skinned.isdisjoint(joints):
            self.document.setdefault("skins", []).append({"name": name, "joints": joints})

    def prepend_clip(self, name: str, times: Array, tracks: Tracks, stepped: bool) -> None:
        """`times` are in seconds. A track that holds still keeps only its first and last key."""
        clip: dict[str, Any] = {"name": name, "channels": [], "samplers": []}
        inputs: dict[int, int] = {}
        for (node, path), values in tracks.items():
            kept = np.unique([0, len(times) - 1]) if (values == values[0]).all() else np.arange(len(times))
            if len(kept) not in inputs:
                inputs[len(kept)] = self._add_accessor(times[kept], "SCALAR")
            output = self._add_accessor(values[kept], _TYPES[path])
            clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
            interpolation = "STEP" if stepped else "LINEAR"
            clip["samplers"].append({"input": inputs[len(kept)], "output": output, "interpolation": interpolation})
        clips = self.document.setdefault("animations", [])
        for index, old in enumerate(clips):
            old.setdefault("name", f"Anim_{index}")  # as Blender names it, by a place that it is about to lose
        clips.insert(0, clip)

    def _join_buffers(self, binary: bytes | None) -> None:
        """A buffer without data, as compression leaves, stays a buffer of its own."""
        buffers: list[dict[str, Any]] = [{}]
        places = []
        for index, buffer in enumerate(self.document.get("buffers", ())):
            content = self._content(buffer["uri"]) if "uri" in buffer else binary if index == 0 else None
            if content is None:
                places.append((len(buffers), 0))
                buffers.append(buffer)
            else:
                self._pad()
                places.append((0, len(self.data)))
                self.data += content
        for view in self.document.get("bufferViews", ()):
            for user in (view, *(each for each in view.get("extensions", {}).values() if "buffer" in each)):
                user["buffer"], offset = places[user["buffer"]]
                user["byteOffset"] = user.get("byteOffset", 0) + offset
        self.document["buffers"] = buffers

    def _content(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        self.side_files.append(self._file(uri))
        return read_bytes(self._file(uri), _LARGEST)

    def _file(self, uri: str) -> Path:
        return self.path.parent / unquote(uri).replace("\\", "/")

    def _image_files(self) -> list[tuple[dict[str, Any], Path]]:
        images = self.document.get("images", ())
        return [
            (image, self._file(image["uri"])) for image in images if not image.get("uri", "data:").startswith("data:")
        ]

    def _pad(self) -> None:
        self.data += bytes(-len(self.data) % 4)

    def _add_view(self, content: bytes) -> int:
        self._pad()
        views = self.document.setdefault("bufferViews", [])
        views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(content)})
        self.data += content
        return len(views) - 1

    def _add_accessor(self, values: Array, kind: str) -> int:
        values = values.astype("<f4").reshape(-1, 1) if kind == "SCALAR" else values.astype("<f4")
        accessor = {"bufferView": self._add_view(values.tobytes()), "componentType": _FLOAT, "type": kind}
        accessor |= {"count": len(values), "min": values.min(0).tolist(), "max": values.max(0).tolist()}
        self.document.setdefault("accessors", []).append(accessor)
        return len(self.document["accessors"]) - 1


def buffer_file(path: Path) -> Path:
    """Where a .gltf that we write has its buffer."""
    return path.with_suffix(".bin")


def _chunks(content: bytes) -> dict[bytes, bytes]:
    chunks = {}
    start = _HEADER.size
    while start < _HEADER.unpack_from(content)[2]:
        length, kind = _CHUNK.unpack_from(content, start)
        start += _CHUNK.size + length
        if start > len(content):
            raise ValueError("it is cut short")
        chunks[kind] = content[start - length : start]
    return chunks


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error) as error:
        raise PosewrightError(f"Cannot open {path}: it is not a valid glTF 2 file ({error}).") from error
