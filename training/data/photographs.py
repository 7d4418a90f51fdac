"""COCO's captioned people as 3D poses: the sports and everyday actions that the mocap lacks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core.body.keypoints import LIMBS
from ...core.body.pose import Pose
from ...core.errors import PosewrightError
from ...core.papers.lifter import Lifter
from ...core.runtime import Runtime
from ..direct.examples import Examples
from ..foundation import option
from .coco import read_people

_WORST_MISS = 0.04
"""Keypoints that no pose comes within this many metres of are mislabelled, or beyond the lifter."""
_AT_ONCE = 32


@dataclass(frozen=True, kw_only=True)
class PrepareConfig:
    coco: Path = option(about="annotations_trainval2017.zip, or a folder with its JSON files")
    out: Path = option(about="the .npz file to write")


def prepare(config: PrepareConfig) -> None:
    """Lift COCO's captioned people to 3D, as examples for the flow model."""
    poses, captions = lifted_people(config.coco)
    owners = np.repeat(np.arange(len(poses)), [len(group) for group in captions])
    Examples.of(poses[owners], texts=[caption for group in captions for caption in group]).save(config.out)
    print(f"{len(poses):,} poses with {len(owners):,} captions are in {config.out}.")


def lifted_people(source: Path) -> tuple[Pose, list[list[str]]]:
    """Poses and their captions, from the single persons of the training split who show all 12 limb joints."""
    people = read_people(source, "train").captioned()
    people = people.where(people.keypoints[:, LIMBS, 2].all(1))
    if not len(people):
        raise PosewrightError(f"No captioned person in {source} shows a whole body.")
    lifter = Lifter(Runtime(device="cpu"))
    guess = lifter.guess(people.keypoints)
    kept = np.flatnonzero(guess.miss < _WORST_MISS)
    if not len(kept):
        raise PosewrightError(f"No captioned person in {source} has keypoints that a human pose fits.")
    batches = tqdm(np.array_split(kept, len(kept) // _AT_ONCE + 1), "Lifting", disable=None)
    return Pose.concatenate([lifter.finish(guess[batch]) for batch in batches]), [people.captions[i] for i in kept]
