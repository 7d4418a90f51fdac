"""Inputs made by code, so that none is tuned to and no prompt repeats."""

import json
import random
from itertools import product
from pathlib import Path

import numpy as np

from ...core import pipeline
from ...core.body.keypoints import locate
from ...core.generated import Generated
from ...core.jobs import Generate
from ...core.request import Request

_WHO = "a man,a woman,a child,a knight,a dancer,a sailor,an old farmer,a tired nurse,a robot,a pilot,a chef,a thief"
_DOING = (
    "standing,sitting on a stool,kneeling,crouching,running,walking uphill,lying on the floor,jumping,lunging,skiing,"
    "throwing a ball,leaning forward,sitting on the ground,balancing on one leg,surfing,climbing,dancing,bowing,"
    "swinging a bat,sneaking"
)
_HOW = (
    "with the left hand on the hip,with both arms raised,looking up,with arms crossed,pointing to the right,waving,"
    "with a hand on the head,with clenched fists,in a hurry,with the arms spread wide"
)
_WHERE = "in the rain,at dawn,on a stage,in a park,at home"


def prompts(count: int, first: int = 0) -> list[str]:
    """A run of 12,000 different prompts, always in the same order."""
    every = [" ".join(parts) for parts in product(*(words.split(",") for words in (_WHO, _DOING, _HOW, _WHERE)))]
    random.Random(0).shuffle(every)
    return every[first : first + count]


def prompt_file(folder: Path, count: int) -> Path:
    path = folder / f"{count}.txt"
    path.write_text("\n".join(prompts(count)))
    return path


def poses(count: int) -> list[Generated]:
    return [result.generated for result in pipeline.run(Request([Generate(prompt) for prompt in prompts(count)]))]


def keypoint_file(folder: Path, count: int) -> Path:
    """COCO annotations of generated poses, seen from random sides."""
    angles, shown = np.random.default_rng(0).uniform(-1, 1, count), poses(min(count, 50))
    people = []
    for index, angle in enumerate(angles):
        x, y, z = locate(shown[index % len(shown)].pose).T
        points = np.stack([320 + 200 * (x * np.cos(angle) + y * np.sin(angle)), 480 - 200 * z, np.full(17, 2)], -1)
        people.append({"keypoints": points.ravel().tolist()})
    path = folder / f"keypoints {count}.json"
    path.write_text(json.dumps({"annotations": people}))
    return path
