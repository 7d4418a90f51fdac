"""Blind judging of two pose files, side by side: `python -m posewright.benchmarks.life.judging --help`."""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from ...core.errors import PosewrightError
from ...core.formats import pose_file
from ...core.formats.sketch import sheet, sketch
from ...core.generated import Generated

Draw = Callable[[Generated], Image.Image]

PLACES = ("A", "B")
"""Left and right."""
_ON_A_SHEET, _COLUMNS = 12, 3
_SIZE = (240, 300)
_SAMPLES = 6


def write_sheets(
    new: Sequence[Generated], old: Sequence[Generated], draw: Draw, folder: Path, seed: int | None
) -> list[str]:
    """Returns the key: the place of the new pose in each pair. Each place has it equally often."""
    if [each.prompt for each in new] != [each.prompt for each in old]:
        raise PosewrightError("The two files must hold poses for the same prompts, in the same order.")
    key = [PLACES[number % 2] for number in range(len(new))]
    random.Random(seed).shuffle(key)
    folder.mkdir(parents=True, exist_ok=True)
    for page, first in enumerate(range(0, len(new), _ON_A_SHEET), start=1):
        shown = range(len(new))[first : first + _ON_A_SHEET]
        pairs = [(new[n], old[n]) if key[n] == PLACES[0] else (old[n], new[n]) for n in shown]
        pictures = [_beside(draw(left), draw(right)) for left, right in pairs]
        labels = [f"{n + 1}. {new[n].prompt} (A left, B right)" for n in shown]
        sheet(pictures, labels, _COLUMNS).save(folder / f"sheet-{page:02}.png")
    return key


def preferred(key: Sequence[str], verdicts: str) -> float:
    """The share of pairs that the new pose wins. `verdicts` has A, B or = for each, and a tie counts half."""
    choices = "".join(verdicts.upper().split())
    if len(choices) != len(key) or not set(choices) <= {*PLACES, "="}:
        raise PosewrightError(f"Give A, B or = for each of the {len(key)} pairs.")
    return (sum(map(str.__eq__, key, choices)) + choices.count("=") / 2) / len(key)


def on_character(path: Path) -> Draw:
    """Both files' poses are fitted by this checkout, so that only the poses differ."""
    import bpy

    from ...blender_addon.render import render, world_at
    from ...blender_addon.rig import Character
    from ...core import pipeline
    from ...core.jobs import Apply
    from ...core.request import Request
    from ...core.scene import Scene
    from ..rig_measures import load

    armature = load(path)
    character = Character.of(armature)

    def draw(generated: Generated) -> Image.Image:
        (result,) = pipeline.run(Request([Apply(generated)], scene=Scene(character.body)))
        character.write_pose(result.pose, result.hands)
        bpy.context.view_layer.update()
        return render(armature, _SIZE, space=world_at(character.space), samples=_SAMPLES)

    return draw


def _beside(left: Image.Image, right: Image.Image) -> Image.Image:
    both = Image.new("RGB", (2 * left.width, left.height))
    both.paste(left)
    both.paste(right, (left.width, 0))
    return both


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m posewright.benchmarks.life.judging")
    verbs = parser.add_subparsers(dest="verb", required=True)
    sheets = verbs.add_parser("sheets", help="draw the pairs in a shuffled order")
    sheets.add_argument("new", type=Path, help="a pose file from `posewright generate`")
    sheets.add_argument("old", type=Path, help="the same from the other checkout")
    sheets.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the judge")
    sheets.add_argument("--key", type=Path, required=True, help="the file to keep from the judge")
    sheets.add_argument("--character", type=Path, help="render on this one; default: sketches")
    sheets.add_argument("--seed", type=int, help="of the shuffle; default: one that nobody knows")
    tally = verbs.add_parser("tally", help="count a judge's verdicts")
    tally.add_argument("verdicts", help="A, B or = for each pair, in order")
    tally.add_argument("--key", type=Path, required=True)
    options = parser.parse_args()
    try:
        if options.verb == "tally":
            share = preferred(json.loads(options.key.read_text()), options.verdicts)
            print(f"The new pose is preferred in {share:.1%} of the pairs.")
        else:
            new, old = pose_file.read(options.new), pose_file.read(options.old)
            draw = on_character(options.character) if options.character else lambda each: sketch(each.pose)
            options.key.write_text(json.dumps(write_sheets(new, old, draw, options.out, options.seed)))
    except (PosewrightError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
