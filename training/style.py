"""A studio's own style: the flow model, fine-tuned on a folder of BVH files."""

import re
import shutil
import statistics
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from ..core.body.pose import Pose
from ..core.body.rotations import Array
from ..core.body.skeleton import ROLES
from ..core.formats.files import replacing
from ..core.generators import conditions, flow
from ..core.generators.scope import support_of
from ..core.intent.facts.measuring import misses
from ..core.intent.facts.sets import add_default_support, as_flags
from ..core.intent.facts.table import Facts, names_of
from ..core.perception import taught
from ..core.perception.reader import load_reader
from ..core.runtime import SHIPPED, Runtime
from ..core.solver.angles import within_limits
from .data.mocap import Mocap, gather
from .direct.book import load_book
from .direct.composer import Composer
from .direct.examples import Examples, measured
from .direct.flow import export_flow, flow_of, learn
from .foundation import Checkpoint, TrainConfig, option
from .foundation.export import ExportConfig

_PER_CAPTION = 32
_CAPTIONED = 0.6
"""Of the studio's poses in a batch, the share that come with a caption. The rest come with facts measured on them."""


@dataclass(frozen=True, kw_only=True)
class StyleConfig(TrainConfig):
    subject = "style"

    source: Path = option(about="folder of .bvh files, with an optional captions.csv (clip, text, start_s, end_s)")
    model: Path | None = option(None, "the model folder to start from, in place of the shipped weights")
    strength: float = option(0.5, "share of the studio's poses in a batch; the rest rehearse what the model knows")
    rehearsal: int = option(8000, "prompts that the starting model answers, for that rehearsal")
    steps: int = 1500
    batch: int = 128
    learning_rate: float = 3e-4
    cooldown: float = 0.6
    average: float = 0.99

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(rehearsal=200_000)
        self.require_positive("strength")
        self.require_share("strength")


def train(config: StyleConfig) -> None:
    """Fine-tune the direct engine on your own BVH files."""
    runtime = Runtime(config.model, "cpu")
    mocap = gather(config.source)
    random = np.random.default_rng(config.seed)
    lessons = _lessons(mocap, runtime)
    frames = np.concatenate([random.choice(lesson.frames, _PER_CAPTION) for lesson in lessons])
    poses = within_limits(mocap.poses(frames))
    facts = np.repeat([as_flags(lesson.facts) for lesson in lessons], _PER_CAPTION, 0)
    texts = [lesson.text for lesson in lessons for _ in range(_PER_CAPTION)]
    sources = [
        (Examples.of(poses, facts, texts), config.strength * _CAPTIONED),
        (measured(poses[random.integers(len(poses), size=4000)], random, 0.1), config.strength * (1 - _CAPTIONED)),
        (_rehearsal(runtime, config.rehearsal, config.seed), 1 - config.strength),
    ]
    notes = {"captions": {taught.key(lesson.text): names_of(lesson.facts) for lesson in lessons}}
    learn(config, partial(flow_of, runtime), sources, mirror=False, notes=notes)


def export_run(config: ExportConfig) -> None:
    """Write a fine-tuned model into a folder, for --model and the add-on's preferences."""
    checkpoint = Checkpoint.load(config.run, StyleConfig.subject)
    runtime = Runtime(checkpoint.config["model"], "cpu")
    names = checkpoint.notes[conditions.NOTE]
    network = flow_of(runtime, names)
    checkpoint.restore(network)
    known = runtime.network("flow").notes.get(taught.NOTE, {}) | checkpoint.notes["captions"]
    export_flow(network, names, config.out, {taught.NOTE: known})
    for file in SHIPPED.glob("*.*") if runtime.folder != SHIPPED else ():  # the starting model's other networks
        if file.name != "flow.onnx" and (own := runtime.folder / file.name).is_file():
            with replacing(config.out / file.name) as draft:
                shutil.copyfile(own, draft)


@dataclass(frozen=True, eq=False)
class _Lesson:
    text: str
    frames: Array
    facts: Facts


def _lessons(mocap: Mocap, runtime: Runtime) -> list[_Lesson]:
    """Each caption with its frames, and with the facts read from it that most of those frames bear out."""
    captions = [(caption.text, np.array(caption.frames)) for caption in mocap.captions]
    captioned = {mocap.clip[frames[0]] for _, frames in captions}
    captions += [
        (_spoken(mocap.clip_names[clip]), np.flatnonzero(mocap.clip == clip)) for clip in set(mocap.clip) - captioned
    ]
    groups = defaultdict(list)
    for text, frames in captions:
        groups[taught.key(text)].append((text, frames))
    reader = load_reader(runtime)
    lessons = []
    for group in groups.values():
        text = group[0][0]
        frames = np.concatenate([frames for _, frames in group])
        lessons.append(_Lesson(text, frames, _borne_out(reader.read([text])[0].facts, mocap.poses(_some(frames)))))
    return lessons


def _some(frames: Array) -> Array:
    return frames[:: len(frames) // 16 + 1]


def _spoken(name: str) -> str:
    """`sword attack` for Sword_Attack_02 or swordAttack2."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower() or name


def _borne_out(facts: Facts, poses: Pose) -> Facts:
    met = (misses(poses, facts) < 1).mean(0) > 0.8 if facts else ()
    kept = tuple(fact for fact, holds in zip(facts, met, strict=True) if holds and not fact.is_support)
    return add_default_support(kept, statistics.mode(support_of(poses[index]) for index in range(len(poses))))


def _rehearsal(runtime: Runtime, count: int, seed: int) -> Examples:
    """The starting model's own answers to prompts from the phrase book, so that fine-tuning forgets little."""
    composer = Composer(load_book())
    wording = Random(seed)
    prompts = [composer.compose(wording) for _ in range(count)]
    facts = np.array([as_flags(add_default_support(prompt.facts)) for prompt in prompts])
    asked = Examples.of(Pose.stack([Pose.rest()] * count), facts, [prompt.text for prompt in prompts])
    noise = np.random.default_rng(seed).standard_normal((count, flow.STATE))
    network = runtime.network("flow")
    conditioner = conditions.Conditioner(network.notes[conditions.NOTE])
    condition = conditioner(facts, asked.mean_embeddings, asked.poses, known=np.zeros((count, len(ROLES))))
    states = flow.sample(network, noise, condition, noise, np.zeros(count))
    return replace(asked, poses=flow.to_pose(states))
