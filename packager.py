"""Builds the Blender extension: one zip for a platform, with everything that it needs to run offline."""

import io
import json
import re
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
_TOP_LEVEL = re.compile(r"^[^/,]+\.data/(?:pure|plat)lib/")
"""pip installs what is in these folders beside the packages. Blender 4.2 does not, and fastText has a DLL there."""
_LICENCES = ("licen[cs]e*", "copying*", "notice*", "thirdpartynotices*", "*.cyclonedx.json")
_NOTICE = """Posewright and its weights are free software under the GNU GPL, version 3 or later: see ../LICENSE.

Each folder here holds the licences of one bundled wheel. A .cyclonedx.json file lists the libraries compiled into its
wheel, each with its licence and source. fastText is built with pybind11, whose licence is in
onnxruntime/ThirdPartyNotices.txt, and its Windows wheels carry Microsoft's redistributable C++ library.
The onnxruntime wheels are repacked without their C library, and fastText's Windows wheels with that DLL moved.

The tokenizer and word vectors come from all-MiniLM-L6-v2 by the Sentence Transformers project, and the text reader
is fine-tuned from it. That model is under the Apache License 2.0, whose text is in tokenizers/LICENSE.

The other weights were trained on this data, none of which is included:
- COCO 2017 keypoints and captions, by the COCO Consortium: https://creativecommons.org/licenses/by/4.0/
- The Open Motion Project, by ACCAD, The Ohio State University: https://creativecommons.org/licenses/by/3.0/
- Motion capture from mocap.cs.cmu.edu, a database created with funding from NSF EIA-0196217
- Motion captions from HumanML3D, by Guo et al. 2022 and their annotators, whose repository is under the MIT licence
- Poses by Kay Lousberg, Quaternius, Mesh2Motion and MakeHuman, under CC0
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
                archive.writestr(f"wheels/{wheel.name}", _repacked(wheel), zipfile.ZIP_STORED)
            for name, text in dict(_licences(wheels)).items():
                archive.writestr(f"licenses/{name}", text)
    return path


def _files() -> dict[str, Path]:
    own = [file for pattern in _SOURCES for file in sorted(ROOT.glob(pattern)) if file.is_file()]
    return {file.relative_to(ROOT).as_posix(): file for file in own if "__pycache__" not in file.parts}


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


def _repacked(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as source:
        if all(_placed(name) == name for name in source.namelist()):
            return wheel.read_bytes()
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as target:
            for member in source.infolist():
                data = source.read(member)
                if member.filename.endswith(".dist-info/RECORD"):
                    rows = (line.partition(",") for line in data.decode().splitlines(keepends=True))
                    data = "".join(f"{_placed(name)},{rest}" for name, _, rest in rows if _placed(name)).encode()
                member.filename = _placed(member.filename)
                if member.filename:
                    target.writestr(member, data)
    return packed.getvalue()


def _placed(name: str) -> str:
    """Where a wheel's file goes in the bundled wheel. Empty if it is left out."""
    return "" if any(fnmatch(name, pattern) for pattern in _C_LIBRARY) else _TOP_LEVEL.sub("", name)


def _licences(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", _NOTICE.encode()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as source:
            for member in source.infolist():
                name = PurePosixPath(member.filename).name
                if not member.is_dir() and any(fnmatch(name.lower(), pattern) for pattern in _LICENCES):
                    yield f"{wheel.name.split('-')[0]}/{name}", source.read(member)
