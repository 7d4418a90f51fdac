"""Measures how much life poses have: `python -m posewright.benchmarks.life --help`."""

import argparse
from pathlib import Path

from ...core import pipeline
from ...core.body.pose import Pose
from ...core.errors import PosewrightError
from ...core.jobs import Generate
from ...core.request import Request
from ...training.data.mocap import Mocap
from ..prompts.case import HALVES
from . import prompts, score

SEEDS = (0, 1, 2, 3)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m posewright.benchmarks.life")
    parser.add_argument("--half", choices=HALVES, default=HALVES[0], help="the final half is for releases only")
    parser.add_argument("--model", default="", metavar="DIR", help="weights to use in place of the shipped ones")
    parser.add_argument("--real", type=Path, nargs="+", default=[], help="files from `prepare mocap`, to compare with")
    parser.add_argument("--list", action="store_true", help="only print the prompts, for another checkout to pose")
    options = parser.parse_args()
    if options.list:
        print("\n".join(prompt for kind in prompts.KINDS for prompt in prompts.load(kind, options.half)))
        return
    try:
        captures = {path.stem: Mocap.load(path) for path in options.real}
        for kind in prompts.KINDS:
            texts = prompts.load(kind, options.half)
            columns = {"generated": score.generated([_poses(texts, seed, options.model) for seed in SEEDS])}
            columns |= {name: score.real(mocap, kind) for name, mocap in captures.items()}
            _print_table(f"{len(texts)} {kind}, {options.half}", columns)
    except (PosewrightError, OSError) as error:
        parser.exit(1, f"{error}\n")


def _poses(texts: list[str], seed: int, model: str) -> Pose:
    request = Request([Generate(text, seed) for text in texts], model=model)
    return Pose.stack([result.pose for result in pipeline.run(request)])


def _print_table(title: str, columns: dict[str, score.Column]) -> None:
    print(f"\n{title:32}" + "".join(f"{name:>12}" for name in columns))
    for line in columns["generated"]:
        print((f"{line:32}" + "".join(f"{column.get(line, ''):>12}" for column in columns.values())).rstrip())


if __name__ == "__main__":
    main()
