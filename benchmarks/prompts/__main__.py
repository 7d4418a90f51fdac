"""Scores engines on the prompt benchmark: `python -m posewright.benchmarks.prompts --help`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core import pipeline
from ...core.body.pose import Pose
from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.jobs import Generate
from ...core.request import ENGINES, Request
from ...training.data.mocap import Mocap
from ...training.direct.book import wordings
from .case import HALVES, Case, load
from .retrieval import RetrievalEngine
from .score import Score, acceptance, by_group, neutral, overlap

SEEDS = (0, 1, 2, 3)
RANDOM_FRAMES = 5000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m posewright.benchmarks.prompts")
    parser.add_argument("--half", choices=HALVES, default=HALVES[0], help="the final half is for releases only")
    parser.add_argument("--engine", choices=(*ENGINES, "retrieval"), nargs="+", action="extend")
    parser.add_argument("--model", default="", metavar="DIR", help="weights to use in place of the shipped ones")
    parser.add_argument(
        "--candidates", type=int, default=Generate.candidates, help="each pose is the best of this many"
    )
    parser.add_argument("--mocap", type=Path, default=Path("runs/mocap.npz"), help="default: %(default)s")
    parser.add_argument("--failures", action="store_true", help="list what failed, on the development half")
    options = parser.parse_args()
    if options.failures and options.half == "final":
        parser.error("the failures of the final half are not shown, so that nothing is tuned on it")
    if not options.mocap.is_file():
        parser.error(f"there is no {options.mocap}: make it with `posewright-train prepare mocap`, or give --mocap")

    cases = load(options.half)
    try:
        mocap = Mocap.load(options.mocap)
        scores = {engine: _score(engine, cases, mocap, options) for engine in options.engine or ENGINES[:1]}
    except PosewrightError as error:
        parser.exit(1, f"{error}\n")
    print(f"{options.half} half: {len(cases)} prompts, seeds {SEEDS}, best of {options.candidates}\n")
    _print_table(cases, scores, mocap)
    if options.failures:
        for engine, score in scores.items():
            print(f"\nFailures of {engine} (seeds passed, prompt, what was understood):")
            _print_failures(score)
    book = wordings()
    exact, near = overlap([case.prompt for case in cases], book)
    print(f"\nOverlap with the phrase book's {len(book):,} wordings: {exact} prompts exact, {near} more near.")


def _score(engine: str, cases: Sequence[Case], mocap: Mocap, options: argparse.Namespace) -> Score:
    draws = [Generate(case.prompt, seed, candidates=options.candidates) for case in cases for seed in SEEDS]
    if engine == "retrieval":
        made = RetrievalEngine(mocap).generate(draws)
    else:
        made = [result.generated for result in pipeline.run(Request(draws, engine, model=options.model))]
    return Score(cases, [made[start : start + len(SEEDS)] for start in range(0, len(made), len(SEEDS))])


def _print_table(cases: Sequence[Case], scores: dict[str, Score], mocap: Mocap) -> None:
    columns = {
        engine: _percentages(score.shares()) | {"variety between seeds": f"{100 * score.variety():.1f} cm"}
        for engine, score in scores.items()
    }
    frames = mocap.poses(np.random.default_rng(0).integers(len(mocap), size=RANDOM_FRAMES))
    for name, poses in (("random frame", frames), ("neutral pose", Pose.stack([neutral()]))):
        columns[name] = _percentages(by_group(cases, acceptance(cases, poses)))
    print(" " * 32 + "".join(f"{name:>14}" for name in columns))
    for line in next(iter(columns.values())):
        print((f"{line:32}" + "".join(f"{column.get(line, ''):>14}" for column in columns.values())).rstrip())


def _percentages(shares: dict[str, Array]) -> dict[str, str]:
    return {line: f"{values.mean():.1%}" if values.size else "-" for line, values in shares.items()}


def _print_failures(score: Score) -> None:
    for case, passed, made in zip(score.cases, score.passed, score.made, strict=True):
        if not passed.all():
            failed = made[passed.argmin()]
            warnings = "".join(f" [{warning}]" for warning in failed.warnings)
            print(f"{passed.sum()}/{len(SEEDS)} {case.group:10} {case.prompt}  ->  {failed.understood}{warnings}")


if __name__ == "__main__":
    main()
