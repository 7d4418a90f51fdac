"""What the flow model is conditioned on. Every number has a name, and a model lists the names that it was trained on.

Zero means "not said", so a model is given zeros for what is no longer offered, and never sees facts that came later.
"""

from collections.abc import Sequence

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array, unit
from ..body.skeleton import ROLES
from ..intent.facts.limbs import DIRECTIONS
from ..intent.facts.table import FACTS, Fact, Trait
from ..perception.words import WIDTH

NOTE = "conditions"
"""The entry of a model's notes, or a checkpoint's, that lists its names."""
_FACT_GAIN = 2
_TEXT_GAIN = 3
_AXES = ("xx", "zx", "xy", "zy", "xz", "zz")
"""The components of a bone's X and Z axes."""


def _features(fact: Fact) -> dict[str, float]:
    """A flag for most facts, but a vector for a limb's direction, so that near ones read alike."""
    if Trait.DIRECTION not in fact.traits:
        return {fact.name: 1}
    names = (f"{fact.slot.name}:{what}" for what in ("stated", "out", "forward", "up"))
    return dict(zip(names, (1, *unit(DIRECTIONS[fact.value])), strict=True))


_OF_EACH_FACT = list(map(_features, FACTS))
_FEATURE_INDEX = {name: n for n, name in enumerate(dict.fromkeys(name for each in _OF_EACH_FACT for name in each))}
CONDITIONS = (
    *_FEATURE_INDEX,
    *(f"text:{number}" for number in range(WIDTH)),
    *(f"known:{role}:{axis}" for role in ROLES for axis in _AXES),
    *(f"known:{role}" for role in ROLES),
    "known:height",
)
"""All that this version offers, which a new model is trained on."""


def _feature_table() -> Array:
    table = np.zeros((len(FACTS), len(_FEATURE_INDEX)), np.float32)
    for row, features in zip(table, _OF_EACH_FACT, strict=True):
        row[[_FEATURE_INDEX[name] for name in features]] = list(features.values())
    return _FACT_GAIN * table


_FEATURES = _feature_table()


def columns_of(names: Sequence[str], among: Sequence[str]) -> Array:
    """The index of each name among the others; -1 for one that they lack."""
    index = {name: column for column, name in enumerate(among)}
    return np.array([index.get(name, -1) for name in names])


class Conditioner:
    """Writes conditions for a model that takes these names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._columns = columns_of(names, CONDITIONS)

    def __call__(self, flags: Array, mean_embeddings: Array, poses: Pose, known: Array) -> Array:
        """(n, names) from facts (n, FACTS), texts (n, WIDTH), and the joints `known` (n, joints) of some poses."""
        axes = poses.local()[..., ::2] * known[..., None, None]
        offered = [
            flags.astype(np.float32) @ _FEATURES,
            _TEXT_GAIN * mean_embeddings,
            axes.reshape(len(known), -1),
            known,
            known[:, :1] * poses.root[:, 2:],
        ]
        not_offered = np.zeros((len(known), 1))
        return np.hstack([*offered, not_offered], dtype=np.float32).take(self._columns, axis=1)
