"""Builds the Blender extension: one zip for a platform, with everything that it needs to run offline."""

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
from .core.worker.client import LIBRARIES

ROOT = Path(__file__).parent
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{glibc}_x86_64" for glibc in range(28, 16, -1)] + ["manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
"""Blender's name for each platform, and pip's."""
PYTHONS = ("3.11", "3.13")
"""Blender has the first from 4.2 to 5.0, and the second from 5.1."""
BLENDER_WHEELS = ("pillow", "tqdm")
"""What Blender's own process imports, besides the numpy and charset-normalizer that it comes with."""
WORKER_WHEELS = ("fasttext-community", "onnxruntime", "tokenizers")
"""Kept out of the manifest: Blender holds one wheel of each name for all extensions, which then break each other."""

_SOURCES = ("__init__.py", "cli.py", "LICENSE", "licenses/**/*", "core/**/*", "blender_addon/**/*")
_C_LIBRARY = ("onnxruntime/capi/libonnxruntime.*", "onnxruntime/capi/onnxruntime.dll")
"""Half of onnxruntime's wheel is a second copy of it for C programs, which the Python module does not link to."""
_TOP_LEVEL = re.compile(r"^[^/,]+\.data/(?:pure|plat)lib/")
"""pip installs what is in these folders beside the packages, and fastText has a DLL there."""
_LICENCES = ("licen[cs]e*", "copying*", "notice*", "thirdpartynotices*", "*.cyclonedx.json")


def build(platform: str, pythons: Sequence[str], folder: Path) -> Path:
    if platform not in PLATFORMS:
        raise PosewrightError(f"There is no platform '{platform}': choose from {', '.join(PLATFORMS)}.")
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    path = folder / f"posewright-{tomllib.loads(manifest)['version']}-{platform}.zip"
    with tempfile.TemporaryDirectory() as downloads, replacing(path) as draft:
        shared = _download(BLENDER_WHEELS, platform, pythons, Path(downloads, "blender"))
        private = _download(WORKER_WHEELS, platform, pythons, Path(downloads, "worker"))
        listed = json.dumps([f"./wheels/{wheel.name}" for wheel in shared], indent=4)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr("blender_manifest.toml", f'platforms = ["{platform}"]\nwheels = {listed}\n\n{manifest}')
            for name, file in _files().items():
                archive.write(file, name)
            for wheel in shared:
                archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
            for wheel in private:
                for name, content in _unpacked(wheel):
                    archive.writestr(name, content)
            for name, text in dict(_licences([*shared, *private])).items():
                archive.writestr(f"licenses/{name}", text)
    return path


def _files() -> dict[str, Path]:
    own = [file for pattern in _SOURCES for file in sorted(ROOT.glob(pattern)) if file.is_file()]
    return {file.relative_to(ROOT).as_posix(): file for file in own if "__pycache__" not in file.parts}


def _download(names: Sequence[str], platform: str, pythons: Sequence[str], folder: Path) -> list[Path]:
    """The wheels of the versions that are installed here."""
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    wanted = [f"--platform={tag}" for tag in PLATFORMS[platform]] + [f"{name}=={version(name)}" for name in names]
    for python in pythons:
        done = subprocess.run([*pip, f"--python-version={python}", *wanted], capture_output=True, check=False)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines()
            reason = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
            raise PosewrightError(f"pip cannot fetch the wheels for {platform} and Python {python}: {reason}")
    return sorted(folder.glob("*.whl"))


def _unpacked(wheel: Path) -> Iterator[tuple[str, bytes]]:
    """Its files, in the folder that the worker looks in for wheels of that ABI."""
    abi = wheel.name.split("-")[-2]
    with zipfile.ZipFile(wheel) as source:
        for member in source.infolist():
            if not member.is_dir() and (name := _placed(member.filename)):
                yield f"{LIBRARIES.name}/{abi}/{name}", source.read(member)


def _placed(name: str) -> str:
    """Where a wheel's file is installed. Empty if it is left out."""
    return "" if any(fnmatch(name, pattern) for pattern in _C_LIBRARY) else _TOP_LEVEL.sub("", name)


def _licences(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as source:
            for member in source.infolist():
                name = PurePosixPath(member.filename).name
                if not member.is_dir() and any(fnmatch(name.lower(), pattern) for pattern in _LICENCES):
                    yield f"{wheel.name.split('-')[0]}/{name}", source.read(member)
