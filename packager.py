"""Builds the Blender extension: one zip for a platform, with everything that it needs to run offline."""

import io
import json
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from .core.errors import PosewrightError
from .core.formats.files import replacing
from .core.language import stock

ROOT = Path(__file__).parent
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{glibc}_x86_64" for glibc in range(28, 16, -1)] + ["manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
"""Blender's name for each platform, and pip's."""
PYTHONS = ("3.11", "3.13")
"""Blender has the first from 4.2 to 5.0, and the second from 5.1."""
WHEELS = ("fasttext-community", "onnxruntime", "pillow", "tokenizers", "tqdm")
"""Bundled at the versions installed here. Blender has numpy and charset-normalizer, and nothing else is imported."""

_SOURCES = ("__init__.py", "cli.py", "LICENSE", "core/**/*", "blender_addon/**/*")
_C_LIBRARY = ("onnxruntime/capi/libonnxruntime.*", "onnxruntime/capi/onnxruntime.dll")
"""Half of onnxruntime's wheel is a second copy of it for C programs, which the Python module does not link to."""
_LICENCES = ("licen[cs]e*", "copying*", "notice*", "thirdpartynotices*")
_NOTICE = """Posewright is free software under the GNU GPL, version 3 or later: see ../LICENSE.

Each folder here holds the licences of one bundled wheel. The onnxruntime wheels are repacked without their C library.
The tokenizer and word vectors come from all-MiniLM-L6-v2 by the Sentence Transformers project, and the text reader
is fine-tuned from it. That model is under the Apache License 2.0, whose text is in tokenizers/LICENSE.
"""


def build(platform: str, pythons: Sequence[str], folder: Path) -> Path:
    if platform not in PLATFORMS:
        raise PosewrightError(f"There is no platform '{platform}': choose from {', '.join(PLATFORMS)}.")
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    path = folder / f"posewright-{tomllib.loads(manifest)['version']}-{platform}.zip"
    with tempfile.TemporaryDirectory() as downloads, replacing(path) as draft:
        wheels = _download(platform, pythons, Path(downloads))
        listed = json.dumps([f"./wheels/{wheel.name}" for wheel in wheels], indent=4)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr("blender_manifest.toml", f'platforms = ["{platform}"]\nwheels = {listed}\n\n{manifest}')
            for name, file in _files().items():
                archive.write(file, name)
            for wheel in wheels:
                archive.writestr(f"wheels/{wheel.name}", _slimmed(wheel), zipfile.ZIP_STORED)
            for name, text in dict(_licences(wheels)).items():
                archive.writestr(f"licenses/{name}", text)
    return path


def _files() -> dict[str, Path]:
    """The package's own files, and the stock encoder's in the folder where it is looked for first."""
    own = [file for pattern in _SOURCES for file in sorted(ROOT.glob(pattern)) if file.is_file()]
    files = {file.relative_to(ROOT).as_posix(): file for file in own if "__pycache__" not in file.parts}
    bundled = stock.BUNDLED.relative_to(ROOT).as_posix()
    return files | {f"{bundled}/{name}": stock.folder() / name for name in (stock.TOKENIZER, stock.WORD_VECTORS)}


def _download(platform: str, pythons: Sequence[str], folder: Path) -> list[Path]:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    wanted = [f"--platform={tag}" for tag in PLATFORMS[platform]] + [f"{name}=={version(name)}" for name in WHEELS]
    for python in pythons:
        done = subprocess.run([*pip, f"--python-version={python}", *wanted], capture_output=True, check=False)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines()
            reason = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
            raise PosewrightError(f"pip cannot fetch the wheels for {platform} and Python {python}: {reason}")
    return sorted(folder.glob("*.whl"))


def _slimmed(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as source:
        dropped = [name for name in source.namelist() if any(fnmatch(name, pattern) for pattern in _C_LIBRARY)]
        if not dropped:
            return wheel.read_bytes()
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as target:
            for member in source.infolist():
                if member.filename in dropped:
                    continue
                data = source.read(member)
                if member.filename.endswith(".dist-info/RECORD"):
                    data = b"".join(
                        line for line in data.splitlines(True) if line.decode().split(",")[0] not in dropped
                    )
                target.writestr(member, data)
    return packed.getvalue()


def _licences(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", _NOTICE.encode()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as source:
            for member in source.infolist():
                name = PurePosixPath(member.filename).name
                if not member.is_dir() and any(fnmatch(name.lower(), pattern) for pattern in _LICENCES):
                    yield f"{wheel.name.split('-')[0]}/{name}", source.read(member)
