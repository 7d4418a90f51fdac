"""COCO's captioned people as 3D poses: the sports and everyday actions that the mocap lacks."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...core.body.pose import Pose
from ...core.lifting.keypoints import LIMBS
from ...core.lifting.lifter import Lifter
from ...core.runtime import Runtime
from .coco import read_people

_WORST_MISS = 0.04
"""Keypoints that no pose comes within this many metres of are mislabelled, or beyond the lifter."""
_AT_ONCE = 32


def lifted_people(source: Path) -> tuple[Pose, list[list[str]]]:
    """Poses and their captions, from the single persons of the training split who show all 12 limb joints."""
    people = read_people(source, "train").captioned()
    people = people.where(people.keypoints[:, LIMBS, 2].all(1))
    lifter = Lifter(Runtime(device="cpu"))
    guess = lifter.guess(people.keypoints)
    kept = np.flatnonzero(guess.miss < _WORST_MISS)
    batches = tqdm(np.array_split(kept, len(kept) // _AT_ONCE + 1), "Lifting", disable=None)
    return Pose.concatenate([lifter.finish(guess[batch]) for batch in batches]), [people.captions[i] for i in kept]
