"""The one request that the panel, the commands and scripts all make, and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from . import limits
from .body.body import Body
from .body.pose import Pose
from .body.rotations import Array
from .body.skeleton import INDEX
from .engines.draw import Draw, Generated
from .errors import PosewrightError

ENGINES = ("direct", "keypoints")
"""The first is the default."""
DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True, eq=False)
class Lift:
    """2D keypoints to turn into a pose."""

    keypoints: Array
    """(17, 3) x, y and confidence in COCO order, in pixels with y down. A missing joint has confidence zero."""
    name: str = ""
    may_be_stretched: bool = False
    """Whether x and y are shares of the sides of a picture whose size is unknown."""


@dataclass(frozen=True, eq=False)
class Copy:
    """Another character's pose, to carry over."""

    pose: Pose
    body: Body
    hands: tuple[str, str] = Generated.hands


Source = Draw | Lift | Copy | Generated
"""Where a pose comes from. A `Generated` is made already, and is only fitted to the target."""


@dataclass(frozen=True, eq=False)
class Target:
    """The character that poses are fitted to. Lengths are in its own units, in the figure's space."""

    body: Body
    adapt: bool = True
    """Keep contacts and avoid collisions on these proportions. Otherwise limb directions are copied."""
    current: Pose | None = None
    """The pose that the character has now, on `body`."""
    pins: tuple[str, ...] = ()
    """Roles that stay where `current` has them, while the rest of the body adapts."""
    floor: float = 0.0
    seat: float | None = None
    """The height above the floor that a seated figure sits at; by default the pose's own."""


@dataclass(frozen=True, eq=False)
class Request:
    """One pose for each source, in order. Making a request checks it against `limits` and cleans its prompts."""

    sources: Sequence[Source]
    engine: str = ENGINES[0]
    target: Target | None = None
    """Without one, poses stay on the canonical body."""
    model: str = ""
    """A folder of weights to use in place of the shipped ones."""
    device: str = DEVICES[0]

    def __post_init__(self) -> None:
        _one_of("engine", self.engine, ENGINES)
        _one_of("device", self.device, DEVICES)
        limits.within("number of poses", len(self.sources), 0, limits.POSES)
        if self.target and self.target.pins:
            if self.target.current is None:
                raise PosewrightError("Pins need the character's current pose.")
            for role in self.target.pins:
                _one_of("joint", role, tuple(INDEX))
        object.__setattr__(self, "sources", tuple(map(_checked, self.sources)))


@dataclass(frozen=True, eq=False)
class Result:
    generated: Generated
    """The pose on the canonical body and its origin: what a pose file or a history keeps."""
    pose: Pose
    """The same pose on the target's body."""


def draws(prompt: str, seed: int = 0, count: int = 1, candidates: int = Draw.candidates) -> list[Draw]:
    """`count` variations of a prompt."""
    limits.within("count", count, 1, limits.COUNT)
    return [_checked_draw(Draw(prompt, seed, sample, candidates)) for sample in range(count)]


def _checked(source: Source) -> Source:
    return _checked_draw(source) if isinstance(source, Draw) else source


def _checked_draw(draw: Draw) -> Draw:
    limits.within("seed", draw.seed, 0, limits.SEED)
    limits.within("number of candidates", draw.candidates, 1, limits.CANDIDATES)
    for role in draw.keep:
        _one_of("joint", role, tuple(INDEX))
    prompt = limits.clean_prompt(draw.prompt)
    if prompt == draw.prompt and not draw.towards:
        return draw
    return replace(draw, prompt=prompt, towards=draw.towards and _checked_draw(draw.towards))


def _one_of(what: str, name: str, names: tuple[str, ...]) -> None:
    if name not in names:
        raise PosewrightError(f"There is no {what} '{name}': choose from {', '.join(names)}.")
