"""The one request that the panel, the commands and scripts all make, and its results."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import limits
from .body.pose import Pose
from .body.skeleton import HAND_SHAPES, ROLES
from .errors import PosewrightError
from .generated import Generated
from .jobs import Edit, FollowUp, Generate, Job, count_of
from .scene import Scene

ENGINES = ("direct", "keypoints")
"""The first is the default."""
DEVICES = ("auto", "cpu", "cuda")
FINGERS_SWITCH = 0.5
"""The blend from which the fingers are the new pose's."""

HandChoices = tuple[str | None, str | None]
"""A shape for the left hand and the right, or None where none is chosen."""


def _one_of(what: str, name: str, names: tuple[str, ...]) -> None:
    if name not in names:
        raise PosewrightError(f"There is no {what} '{name}': choose from {', '.join(names)}.")


@dataclass(frozen=True)
class Options:
    """How a pose goes onto the character."""

    adapt: bool = True
    """Keep contacts and avoid collisions on its proportions. Otherwise limb directions are copied."""
    selection: tuple[str, ...] | None = None
    """The roles that may turn; all by default."""
    pins: tuple[str, ...] = ()
    """Roles that stay where they are, while the rest of the body adapts."""
    mirror: bool = False
    exaggeration: float = 0.0
    """From -1, which softens the pose, to 1, which pushes it."""
    blend: float = 1.0
    """From 0, the present pose, to 1, the new one."""
    hands: HandChoices = (None, None)

    def __post_init__(self) -> None:
        for role in (*self.pins, *(self.selection or ())):
            _one_of("joint", role, ROLES)
        for shape in filter(None, self.hands):
            _one_of("hand shape", shape, HAND_SHAPES)

    @property
    def keeps_a_part(self) -> bool:
        """Whether some of the present pose is to stay."""
        return bool(self.pins) or self.selection is not None


@dataclass(frozen=True, eq=False)
class Request:
    """All that one action of the user needs. Its results come in the order of its jobs."""

    jobs: Sequence[Job]
    engine: str = ENGINES[0]
    scene: Scene | None = None
    """Without one, poses stay on the canonical body."""
    options: Options = Options()
    model: str = ""
    """A folder of weights to use in place of the shipped ones."""
    device: str = DEVICES[0]

    def __post_init__(self) -> None:
        _one_of("engine", self.engine, ENGINES)
        _one_of("device", self.device, DEVICES)
        count = limits.within("number of poses", self.count, 0, limits.POSES)
        moments = len(self.scene.moments) if self.scene else 0
        if moments not in (0, 1, count):
            raise PosewrightError(f"The scene has {moments:,} moments for {count:,} poses: give one, or one for each.")
        if not moments and (self.options.keeps_a_part or any(isinstance(job, Edit | FollowUp) for job in self.jobs)):
            raise PosewrightError("Edits, follow-ups, pins and selections need the character's present pose.")

    @property
    def count(self) -> int:
        """Of its results."""
        return sum(map(count_of, self.jobs))


@dataclass(frozen=True, eq=False)
class Result:
    generated: Generated
    """The pose on the canonical body, before any edit."""
    pose: Pose
    """The pose to write, on the character's body and where it stands."""
    hands: HandChoices
    """The shapes to write. None leaves those fingers alone."""
    moved: tuple[str, ...] | None = None
    """The roles that differ from the present pose, if the controls of the others are to be left alone."""
    warnings: tuple[str, ...] = ()
    """On the fit. Those on the prompt are in `generated`."""


def draws(prompt: str, seed: int = 0, count: int = 1, candidates: int = Generate.candidates) -> list[Generate]:
    """Jobs for `count` poses of a prompt."""
    limits.within("count", count, 1, limits.COUNT)
    return [Generate(prompt, seed, sample, candidates) for sample in range(count)]
