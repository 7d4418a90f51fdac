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
from ...core.errors import PosewrightError
from ...core.intent.facts.measuring import misses
from ...core.intent.facts.sets import add_default_support, as_flags
from ...core.intent.facts.slots import SLOTS
from ...core.intent.facts.table import BY_NAME, FACT_INDEX, FACTS, SLOT_OF, names_of
from ...core.perception.words import WIDTH, load_words
from ...core.solver.angles import within_limits
from ..data.arrays import load_arrays, save_arrays
from ..data.mocap import Mocap
from ..foundation import Flags, option
from .book import FOLDER, load_book
from .composer import Composer
from .synthesis import Sculptor

FORMAT = 1
FEWEST_FRAMES = 100
"""Of motion capture, for the sculptor to have a choice of bodies and arms."""
_STORED = ("quaternions", "height", "facts", "gist", "vocabulary")
"""The arrays of a file. `gist` is the mean embeddings."""
_MEASURABLE = np.array([bool(fact.goals) and fact.name != "support=leaning" for fact in FACTS])
"""Leaning looks like standing."""
_USABLE = 1.7
"""The worst miss of a made pose that is kept."""
_AT_ONCE = 480
_PER_CAPTION = 4


@dataclass(frozen=True, eq=False)
class Examples:
    poses: Pose
    facts: Array
    """(n, FACTS) flags"""
    mean_embeddings: Array
    """(n, WIDTH) zero where there is no text"""

    @classmethod
    def of(cls, poses: Pose, facts: Array | None = None, texts: Sequence[str] | None = None) -> "Examples":
        embeddings = np.zeros((len(poses), WIDTH), np.float16)
        if texts is not None:
            embeddings[:] = [load_words().mean_embedding(text) for text in texts]
        flags = np.zeros((len(poses), len(FACTS)), bool) if facts is None else facts
        return cls(poses, flags, embeddings)

    @classmethod
    def load(cls, path: Path) -> "Examples":
        stored = load_arrays(path, FORMAT, _STORED, "`prepare examples` or `prepare photographs`")
        quaternions, height, flags, embeddings, vocabulary = stored.values()
        facts = np.zeros((len(flags), len(FACTS)), bool)
        for column in np.flatnonzero(flags.any(0)):
            if (name := str(vocabulary[column])) not in BY_NAME:
                raise PosewrightError(f"{path} has the fact {name}, which this version lacks: prepare it again.")
            facts[:, FACT_INDEX[BY_NAME[name]]] = flags[:, column]
        return cls(Pose(from_quaternion(quaternions).astype(np.float32), height[:, None] * UP), facts, embeddings)

    def save(self, path: Path) -> None:
        """With the names of the facts, so that the file outlasts additions to them."""
        quaternions = to_quaternion(self.poses.rotations).astype(np.float16)
        arrays = quaternions, self.poses.root[:, 2], self.facts, self.mean_embeddings, names_of(FACTS)
        save_arrays(path, FORMAT, dict(zip(_STORED, arrays, strict=True)), compressed=True)


@dataclass(frozen=True, kw_only=True)
class PrepareConfig(Flags):
    mocap: Path = option(about="from `prepare mocap`")
    book: Path = option(FOLDER, "the phrase book")
    out: Path = option(about="the .npz file to write")
    count: int = option(60_000, "prompts to compose and solve")
    seed: int = option(1, "give each of several processes its own")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(count=2_000_000)


def prepare(config: PrepareConfig) -> None:
    """Compose prompts from the phrase book and make a pose for each."""
    composer = Composer(load_book(config.book))
    load_words()  # it may need a download, which must not fail after the long work
    sculptor = Sculptor(Mocap.load(config.mocap, train=FEWEST_FRAMES), config.seed)
    wording = Random(config.seed)
    random = np.random.default_rng(config.seed)
    prompts = [prompt for _ in range(config.count) if (prompt := composer.compose(wording)).facts]
    facts = [add_default_support(prompt.facts) for prompt in prompts]
    starts = tqdm(range(0, len(facts), _AT_ONCE), disable=None)
    made = [sculptor.make(facts[start : start + _AT_ONCE], random) for start in starts]
    usable = np.flatnonzero([miss < _USABLE for _, worst in made for miss in worst])
    if not len(usable):
        raise PosewrightError("No pose could be made: raise --count, or check the book with `evaluate phrasebook`.")
    poses = Pose.concatenate([poses for poses, _ in made])[usable]
    flags = np.array([as_flags(facts[i]) for i in usable])
    texts = [prompts[i].text for i in usable]
    Examples.of(poses, flags, texts).save(config.out)
    print(f"{len(usable):,} of {len(facts):,} poses meet their facts, and are in {config.out}.")


def captioned(mocap: Mocap, random: np.random.Generator) -> Examples:
    """Training frames with their captions. Most of a window only stands or walks, so each is the least usual of six."""
    captions = [caption for caption in mocap.captions if not caption.held_out for _ in range(_PER_CAPTION)]
    frames = np.array([random.integers(caption.frames.start, caption.frames.stop, 6) for caption in captions])
    usual = np.median(mocap.poses(mocap.train[:: len(mocap.train) // 2000 + 1]).joints(), axis=0)
    oddness = np.stack([length(mocap.poses(column).joints() - usual).sum(-1) for column in frames.T], 1)
    poses = within_limits(mocap.poses(frames[np.arange(len(frames)), oddness.argmax(1)]))
    return Examples.of(poses, texts=[caption.text for caption in captions])


def true_facts(poses: Pose) -> Array:
    """(poses, FACTS) which hold."""
    return np.concatenate([misses(poses[i : i + 500], FACTS) < 0.6 for i in range(0, len(poses), 500)]) & _MEASURABLE


def measured(poses: Pose, random: np.random.Generator, share: float = 0.4) -> Examples:
    """Poses with facts that are true of them: their support, and one value for a `share` of the other slots."""
    holds = true_facts(poses)
    order = np.where(holds, random.random(holds.shape, np.float32), 0)
    flags = np.zeros_like(holds)
    for slot, name in enumerate(SLOTS):
        values = order[:, slot == SLOT_OF]
        told = random.random((len(poses), 1)) < (1 if name == "support" else share)
        flags[:, slot == SLOT_OF] = told & (values > 0) & (values == values.max(1, keepdims=True))
    return Examples.of(poses, flags)
