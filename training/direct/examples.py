"""What the flow model learns from: poses, each with the facts and the words that ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from ...core.body.pose import Pose
from ...core.body.rotations import Array, from_quaternion, length, to_quaternion
from ...core.body.skeleton import UP
from ...core.facts.vocabulary import FACTS, SLOTS, as_flags, misses, supported
from ...core.formats.files import replacing
from ...core.language.reader import SLOT_OF
from ...core.language.words import WIDTH, load_words
from ...core.solver.angles import within_limits
from ..data.mocap import Mocap
from ..foundation import option
from .book import FOLDER, load_book
from .composer import Composer
from .synthesis import Sculptor

_MEASURABLE = np.array(
    [
        not fact.startswith(("fingers", "support=floor", "support=leaning")) or fact == "support=floor_seat"
        for fact in FACTS
    ]
)
_USABLE = 1.7
"""The worst miss of a made pose that is kept."""


@dataclass(frozen=True, eq=False)
class Examples:
    poses: Pose
    facts: Array
    """(n, FACTS) flags"""
    gist: Array
    """(n, WIDTH) zero where there is no text"""

    @classmethod
    def of(cls, poses: Pose, facts: Array | None = None, texts: Sequence[str] | None = None) -> "Examples":
        gist = np.zeros((len(poses), WIDTH)) if texts is None else np.array([load_words().gist(t) for t in texts])
        flags = np.zeros((len(poses), len(FACTS)), bool) if facts is None else facts
        return cls(poses, flags, gist.astype(np.float16))

    @classmethod
    def load(cls, path: Path) -> "Examples":
        with np.load(path) as file:
            poses = Pose(from_quaternion(file["quaternions"]).astype(np.float32), file["height"][:, None] * UP)
            return cls(poses, file["facts"], file["gist"])

    def save(self, path: Path) -> None:
        quaternions = to_quaternion(self.poses.rotations).astype(np.float16)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(
                file, quaternions=quaternions, height=self.poses.root[:, 2], facts=self.facts, gist=self.gist
            )


@dataclass(frozen=True, kw_only=True)
class PrepareConfig:
    mocap: Path = option(about="from `prepare mocap`")
    book: Path = option(FOLDER, "the phrase book")
    out: Path = option(about="the .npz file to write")
    count: int = option(60_000, "prompts to compose and solve")
    seed: int = option(1, "give each of several processes its own")


def prepare(config: PrepareConfig) -> None:
    """Compose prompts from the phrase book and make a pose for each."""
    sculptor, composer = Sculptor(Mocap.load(config.mocap), config.seed), Composer(load_book(config.book))
    wording, random = Random(config.seed), np.random.default_rng(config.seed)
    prompts = [prompt for _ in range(config.count) if (prompt := composer.compose(wording)).facts]
    facts = [supported(prompt.facts) for prompt in prompts]
    made = [
        sculptor.make(facts[start : start + 480], random) for start in tqdm(range(0, len(facts), 480), disable=None)
    ]
    usable = np.flatnonzero(np.concatenate([worst for _, worst in made]) < _USABLE)
    poses = Pose.concatenate([poses for poses, _ in made])[usable]
    Examples.of(poses, np.array([as_flags(facts[i]) for i in usable]), [prompts[i].text for i in usable]).save(
        config.out
    )
    print(f"{len(usable):,} of {len(facts):,} poses meet their facts, and are in {config.out}.")


def captioned(mocap: Mocap, random: np.random.Generator, per_caption: int = 4) -> Examples:
    """Training frames with their captions. Most of a window only stands or walks, so each is the least usual of six."""
    captions = [caption for caption in mocap.captions if not caption.held_out for _ in range(per_caption)]
    frames = np.array([random.integers(caption.frames.start, caption.frames.stop, 6) for caption in captions])
    usual = np.median(mocap.poses(mocap.train[:: len(mocap.train) // 2000 + 1]).joints(), axis=0)
    oddness = np.stack([length(mocap.poses(column).joints() - usual).sum(-1) for column in frames.T], 1)
    poses = within_limits(mocap.poses(frames[np.arange(len(frames)), oddness.argmax(1)]))
    return Examples.of(poses, texts=[caption.text for caption in captions])


def measured(poses: Pose, random: np.random.Generator, share: float = 0.4) -> Examples:
    """Poses with facts that are true of them: their support, and one value for a `share` of the other slots."""
    holds = np.concatenate([misses(poses[i : i + 500], FACTS) < 0.6 for i in range(0, len(poses), 500)]) & _MEASURABLE
    order = np.where(holds, random.random(holds.shape, np.float32), 0)
    flags = np.zeros_like(holds)
    for slot, name in enumerate(SLOTS):
        values = order[:, slot == SLOT_OF]
        told = random.random((len(poses), 1)) < (1 if name == "support" else share)
        flags[:, slot == SLOT_OF] = told & (values > 0) & (values == values.max(1, keepdims=True))
    return Examples.of(poses, flags)
