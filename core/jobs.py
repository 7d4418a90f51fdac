"""What can be asked for, a type for each job. Making one checks it against `limits`."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import limits
from .body.body import Body
from .body.pose import Pose
from .body.rotations import Array
from .body.skeleton import HandShapes
from .generated import Generated


@dataclass(frozen=True)
class Generate:
    """A pose for a prompt. It never depends on the other jobs of a request."""

    prompt: str
    seed: int = 0
    sample: int = 0
    """Which of a prompt's several poses this is."""
    candidates: int = 8
    """The pose is the best of this many. One gives the raw model."""

    def __post_init__(self) -> None:
        limits.within("seed", self.seed, 0, limits.SEED)
        limits.within("number of candidates", self.candidates, 1, limits.CANDIDATES)
        object.__setattr__(self, "prompt", limits.clean_prompt(self.prompt))


@dataclass(frozen=True)
class Revision:
    """A pose for a prompt, after follow-ups. It holds them all, so that it too depends on no other job."""

    first: Generate | None
    """None starts from the present pose."""
    follow_ups: tuple[Generate, ...]

    def __post_init__(self) -> None:
        limits.within("number of follow-ups in a row", len(self.follow_ups), 1, limits.FOLLOW_UPS)

    @classmethod
    def of(cls, earlier: "Generate | Revision | None", follow_up: Generate) -> "Revision":
        if isinstance(earlier, Revision):
            return cls(earlier.first, (*earlier.follow_ups, follow_up))
        return cls(earlier, (follow_up,))

    @property
    def prompt(self) -> str:
        return self.follow_ups[-1].prompt


@dataclass(frozen=True, eq=False)
class Inbetween:
    """A pose between those of two prompts."""

    first: Generate | Revision
    last: Generate | Revision
    progress: float
    """From 0 at the first to 1 at the last."""


@dataclass(frozen=True, eq=False)
class Apply:
    """A pose that is made already."""

    generated: Generated


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Only what a prompt names, or what a made pose changes. The rest of the present pose stays."""

    change: Generate | Apply
    after: Generated | None = None
    """The last pose, whose prompt says what "higher" or "more" is about. Without it the present pose has to."""


@dataclass(frozen=True, eq=False)
class Lift:
    """A pose from 2D keypoints."""

    keypoints: Array
    """(17, 3) x, y and confidence in COCO order, in pixels with y down. A missing joint has confidence zero."""
    name: str = ""
    may_be_stretched: bool = False
    """Whether x and y are shares of the sides of a picture whose size is unknown."""


@dataclass(frozen=True, eq=False)
class Edit:
    """The present pose, changed by the request's options."""


@dataclass(frozen=True, eq=False)
class Retarget:
    """Another character's pose at one frame, or its poses at several in a row."""

    poses: Pose
    """A batch."""
    body: Body
    hands: Sequence[HandShapes]


@dataclass(frozen=True, eq=False)
class Variations:
    """Several poses for a prompt that are unlike each other, to choose from. They stay on the canonical body."""

    of: Generate
    count: int
    follow_up: bool = False
    after: Generated | None = None
    """As for a `FollowUp`."""


@dataclass(frozen=True, eq=False)
class MoreLike:
    """Variations that stay close to a pose."""

    liked: Generated
    count: int


Job = Generate | Revision | Inbetween | Apply | FollowUp | Lift | Edit | Retarget | Variations | MoreLike


def count_of(job: Job) -> int:
    """How many results a job has."""
    match job:
        case Retarget():
            return len(job.poses)
        case Variations() | MoreLike():
            return job.count
    return 1
