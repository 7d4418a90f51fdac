"""The `posewright` command. Each subcommand imports what it needs, so that a cold start stays short."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from .core.batch import Batch, Progress
from .core.errors import PosewrightError
from .core.formats import outputs, prompt_list
from .core.generated import Generated
from .core.jobs import Generate
from .core.request import DEVICES, ENGINES, Request, Result

_T = TypeVar("_T")
_WORTH_A_GPU = 500
"""A CPU makes about so many poses in the time that torch takes to start."""


def main(arguments: Sequence[str] | None = None, model: str = "", device: str = DEVICES[0]) -> int:
    """The exit code is 1 if anything failed. In Blender, the add-on's preferences come as `model` and `device`."""
    options = _parser(model, device).parse_args(arguments)
    try:
        return options.command(options)
    except PosewrightError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130


def _parser(model: str, device: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="posewright", description="Type a sentence and get that pose.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        added = commands.add_parser(function.__name__, help=function.__doc__, description=function.__doc__)
        added.set_defaults(command=function)
        return added

    for parsing in (generating := command(generate), posing := command(pose)):
        add = parsing.add_argument
        add("prompt", nargs="*", metavar="PROMPT", help="a pose in words; put each prompt in quotes")
        add("--prompts", type=Path, metavar="FILE", help="a list of prompts as text, CSV, TSV or JSON")
        add("--count", type=int, default=1, metavar="N", help="poses for each prompt (1)")
        add("--seed", type=int, default=0, metavar="S", help="for prompts that have none of their own (0)")
        add("--engine", choices=ENGINES, default=ENGINES[0], help="keypoints imitates photographs (%(default)s)")
        add(
            "--candidates",
            type=int,
            default=Generate.candidates,
            metavar="K",
            help="each pose is the best of K (%(default)s)",
        )
        add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="do only part I of N, counted from 1")

    add = posing.add_argument
    add(
        "--character",
        type=Path,
        metavar="FILE",
        help=".blend, .glb, .gltf, .fbx or .vrm (the open file, or a mannequin)",
    )
    add("--armature", default="", metavar="NAME", help="for rows that name none (the active or only character)")
    add("--no-adapt", dest="adapt", action="store_false", help="copy limb directions, without fitting the proportions")
    add("--frame", type=int, metavar="F", help="the first frame for rows that have none (the current frame)")
    add("--step", type=int, default=1, metavar="N", help="frames between such rows (1)")
    add("--library", action="store_true", help="make pose assets instead of keys")
    add("--out", type=Path, metavar="FILE", help="save the scene as .blend, .glb, .gltf or .fbx")
    add("--render", type=Path, metavar="FILE", help="a .png or .jpg of the pose, or a contact sheet of several")
    add("--report", type=Path, metavar="FILE", help="what became of each row, as .csv or .json")

    lifting = command(lift)
    lifting.add_argument("keypoints", type=Path, metavar="KEYPOINTS.json", help="what a pose detector or editor wrote")
    for parsing in (generating, lifting):
        parsing.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .json, .bvh, .png or .jpg file")
    for parsing in (generating, posing, lifting):
        add = parsing.add_argument
        add("--device", choices=DEVICES, default=device, help="auto takes CUDA where it pays (%(default)s)")
        add("--model", default=model, metavar="DIR", help="a folder from `posewright-train export`")
        add("--overwrite", action="store_true", help="allow an output to replace an input file")

    if not Path(__file__).with_name("packager.py").exists():  # the extension cannot build itself
        return parser
    add = command(package).add_argument
    add("--platform", action="append", help="linux-x64, windows-x64 or macos-arm64; may be repeated (all)")
    add(
        "--python",
        action="append",
        metavar="X.Y",
        help="bundle wheels for this Python only; may be repeated (3.11, 3.13)",
    )
    add("--out", type=Path, default=Path("dist"), metavar="DIR", help="where the zips go (%(default)s)")
    return parser


def generate(options: argparse.Namespace) -> int:
    """Make poses from prompts, without Blender."""
    outputs.check([(options.out, outputs.POSE_SUFFIXES)], [options.prompts], options.overwrite)
    batch = _batch(options)
    rows = batch.share(batch.rows)
    good = [row for row in rows if not row.error]

    def made() -> Iterator[Generated]:
        for index, result in enumerate(_run(batch.request(good))):
            for warning in result.generated.warnings:
                progress.tell(good[index // batch.count], warning)
            progress.advance()
            yield result.generated

    with Progress(batch, len(good) * batch.count) as progress:
        for row in rows:
            if row.error:
                progress.tell(row, row.error)
        if good or not rows:
            outputs.write_poses(options.out, made(), len(good) * batch.count)
    return int(len(good) < len(rows))


def lift(options: argparse.Namespace) -> int:
    """Make a 3D pose for each person in a file of 2D keypoints, without Blender."""
    from .core.formats import keypoint_file

    outputs.check([(options.out, outputs.POSE_SUFFIXES)], [options.keypoints], options.overwrite)
    people = keypoint_file.read(options.keypoints)

    def made() -> Iterator[Generated]:
        for result in _run(Request(people, model=options.model, device=options.device)):
            for warning in result.generated.warnings:
                print(f"{result.generated.prompt}: {warning}", file=sys.stderr)
            yield result.generated

    outputs.write_poses(options.out, made(), len(people))
    return 0


def pose(options: argparse.Namespace) -> int:
    """Pose a character in Blender, and save keys or a pose library."""
    batch = _batch(options)
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise PosewrightError(
            f"`pose` needs Blender ({error}): run `blender -b -c posewright pose`, or install posewright[blender]."
        ) from error
    from .blender_addon.batch.shot import Shot, pose_shot

    return pose_shot(batch, _filled(Shot, options))


def package(options: argparse.Namespace) -> int:
    """Build the extension zips."""
    from . import packager

    for platform in options.platform or packager.PLATFORMS:
        path = packager.build(platform, options.python or packager.PYTHONS, options.out)
        print(f"{path} ({path.stat().st_size / 1e6:.0f} MB)")
    return 0


def _batch(options: argparse.Namespace) -> Batch:
    if bool(options.prompt) == bool(options.prompts):
        raise PosewrightError("Give either prompts or --prompts FILE.")
    typed = [prompt_list.row(number, {"prompt": prompt}) for number, prompt in enumerate(options.prompt, start=1)]
    rows = typed or prompt_list.read(options.prompts)
    return _filled(Batch, options, rows=rows)


def _filled(kind: type[_T], options: argparse.Namespace, **more: object) -> _T:
    """A dataclass with its fields taken from the options of the same names."""
    values = vars(options) | more
    return kind(**{name: values[name] for name in kind.__annotations__})


def _shard(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)):
        raise argparse.ArgumentTypeError(f"write it as I/N, such as 2/8, not '{text}'")
    return int(match[1]), int(match[2])


def _run(request: Request) -> Iterable[Result]:
    """In this process, unless that is Blender's."""
    if "bpy" in sys.modules:
        from .blender_addon import preferences

        return preferences.worker().stream(request)
    from .core import pipeline

    if request.device == "auto" and request.count < _WORTH_A_GPU:
        request = replace(request, device="cpu")
    return pipeline.run(request)
