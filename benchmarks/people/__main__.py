"""Scores the product on text that people wrote: `python -m posewright.benchmarks.people --help`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core import pipeline
from ...core.body.body import CANONICAL
from ...core.errors import PosewrightError
from ...core.formats import pose_file
from ...core.formats.sketch import sheet, sketch
from ...core.jobs import FollowUp, Generate
from ...core.request import Request, Result
from ...core.scene import Moment, Scene
from ..prompts.case import HALVES
from . import rows, starts
from .rows import Row
from .score import Descriptions, FollowUps, warnings_of

PARTS = ("descriptions", "corrections")
SEEDS = 4
_ON_A_SHEET, _COLUMNS = 24, 6


def main() -> None:
    options = _options()
    print(f"{options.half} half, {options.seeds} seeds a row")
    for part in [options.only] if options.only else PARTS:
        describes = part == "descriptions"
        drawn = (rows.descriptions if describes else rows.corrections)(options.half, options.text)
        try:
            results = list(pipeline.run(_request(drawn, describes, options)))
        except PosewrightError as error:
            raise SystemExit(str(error)) from error
        by_row = [results[first : first + options.seeds] for first in range(0, len(results), options.seeds)]
        score = (Descriptions if describes else FollowUps)(drawn, by_row)
        print(f"\n{len(drawn)} {part}, of which {len(score.rows)} are judged")
        for line, counted in score.shares().items():
            if counted.size:
                print(f"{line:36}{counted.mean():7.1%} of {counted.size:,}")
        if options.failures:
            _print_failures(score)
        if options.save:
            _save(score, options.save / part)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m posewright.benchmarks.people")
    parser.add_argument("--half", choices=HALVES, default=HALVES[0], help="the final half never chooses weights")
    parser.add_argument("--only", choices=PARTS, help="default: both")
    parser.add_argument("--model", default="", metavar="DIR", help="weights to use in place of the shipped ones")
    parser.add_argument("--seeds", type=int, default=SEEDS, help="poses for each row (default: %(default)s)")
    parser.add_argument("--failures", action="store_true", help="list what failed, on the development half")
    parser.add_argument("--save", type=Path, metavar="DIR", help="write the first seed's poses, and pictures of them")
    parser.add_argument("--text", type=Path, default=rows.FOLDER, metavar="DIR", help="default: ../shared/data/text")
    options = parser.parse_args()
    if options.failures and options.half == "final":
        parser.error("the failures of the final half are not shown, so that nothing is tuned on it")
    if options.seeds < 1:
        parser.error("--seeds must be 1 or more")
    if not all((options.text / name).is_file() for name in rows.FILES):
        parser.error(f"{options.text} does not hold {' and '.join(rows.FILES)}: give their folder with --text")
    return options


def _request(drawn: Sequence[Row], describes: bool, options: argparse.Namespace) -> Request:
    draws = [Generate(row.text, seed) for row in drawn for seed in range(options.seeds)]
    if describes:
        return Request(draws, model=options.model)
    moments = [Moment(starts.load()[row.id]) for row in drawn for _ in range(options.seeds)]
    return Request([FollowUp(draw) for draw in draws], scene=Scene(CANONICAL, moments), model=options.model)


def _print_failures(score: Descriptions | FollowUps) -> None:
    print("\nFailures (seeds passed, row, text; what was understood, warnings and faults):")
    for index, (row, passed) in enumerate(zip(score.rows, score.passed, strict=True)):
        if not passed.all():
            seed = passed.argmin()
            result = score.results[index][seed]
            notes = "".join(f" [{note}]" for note in (*warnings_of(result), *score.faults(index, seed)))
            print(f"{passed.sum()}/{len(passed)} {row.id} {row.text}\n    -> {result.generated.understood}{notes}")


def _save(score: Descriptions | FollowUps, stem: Path) -> None:
    """A pose file, and sheets that name each row by its id. A follow-up is drawn after its start."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    firsts: list[Result] = [made[0] for made in score.results]
    pose_file.write(stem.with_suffix(".json"), [replace(first.generated, pose=first.pose) for first in firsts])
    shown = []
    for row, first in zip(score.rows, firsts, strict=True):
        if isinstance(score, FollowUps):
            shown.append((sketch(starts.load()[row.id]), f"{row.id}: start"))
        shown.append((sketch(first.pose), f"{row.id}: {row.text}"))
    for page, top in enumerate(range(0, len(shown), _ON_A_SHEET), start=1):
        pictures, labels = zip(*shown[top : top + _ON_A_SHEET], strict=True)
        sheet(pictures, labels, _COLUMNS).save(f"{stem}-{page}.png")


if __name__ == "__main__":
    main()
