"""Poses with contacts. What must touch is read from their facts, never from the solver's own judgement."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.body.pose import Pose
from ...core.body.skeleton import SIDES, other_side
from ...core.intent.facts.sets import mirrored
from ...core.intent.facts.shorthand import parse_facts
from ...core.intent.facts.table import Facts
from ...training.data.mocap import Mocap
from ...training.direct.synthesis import Sculptor

FLOOR = "floor"
_STANDING = "support=standing foot.B=planted"
_CHAIR = "support=chair foot.B=planted"
_UPRIGHT = (
    _STANDING,
    _STANDING,
    f"{_STANDING} feet=apart",
    _CHAIR,
    "support=knees",
    "support=floor_seat leg.B=forward",
)
_GESTURES = (
    *(f"hand.B={place}" for place in ("on_hip", "on_top_of_head", "behind_head", "on_cheek", "on_belly")),
    *(f"hand.R={place}" for place in ("on_hip", "over_mouth", "on_forehead", "on_heart", "on_lower_back")),
    "hand.R=on_other_shoulder",
    "hand.R=on_hip hand.L=behind_head",
    "hands=pressed_together hand.B=before_chest",
    "hands=clasped hand.B=before_belly",
)
_WHOLE = (
    f"{_CHAIR} hand.B=on_knee",
    f"{_STANDING} height=low lean=forward hand.B=on_knee",
    f"{_STANDING} height=deep hand.R=on_floor_ahead",
    "support=knee.R hand.L=on_knee",
    "support=heels hand.B=on_thigh",
    "support=all_fours hand.B=on_floor",
    "support=plank hand.B=on_floor foot.B=on_toes",
    "support=floor_seat leg.B=forward lean=back hand.B=on_floor_behind",
    "support=floor_seat foot.B=planted knee.B=folded hand.B=on_knee",
    "support=back lean=flat_back hand.B=on_belly",
    "support=back lean=flat_back foot.B=planted knee.B=bent",
    "support=hands hand.B=on_floor",
)
# The patch of skin that a hand has to touch; `mesh.Regions` has them. `.X` is the hand's own side, `.Y` the other.
_PATCHES = {
    "on_hip": "hip.X",
    "on_top_of_head": "crown",
    "behind_head": "back_of_head",
    "on_cheek": "cheek.X",
    "over_mouth": "mouth",
    "on_forehead": "forehead",
    "on_heart": "breast",
    "on_belly": "belly",
    "on_lower_back": "lower_back",
    "on_other_shoulder": "shoulder.Y",
    "on_knee": "knee.X",
    "on_thigh": "thigh.X",
}
_RESTS_ON = {
    "floor_seat": ("seat",),
    "back": ("seat", "back"),
    **dict.fromkeys(("knees", "heels", "all_fours"), ("knee.L", "knee.R")),
    **{f"knee.{side}": (f"knee.{side}", other_side(f"foot.{side}")) for side in SIDES},
}


@dataclass(frozen=True, eq=False)
class Case:
    pose: Pose
    facts: Facts

    @property
    def contacts(self) -> list[tuple[str, str]]:
        """A region of the skin, and the patch or the floor that it touches."""
        found = []
        for fact in self.facts:
            slot = fact.slot.name
            value = f"{fact.value}.{fact.towards}" if fact.towards else fact.value
            if slot == "support":
                found += [(region, FLOOR) for region in _RESTS_ON.get(value, ())]
            elif slot == "hands":
                found.append(("hand.L", "hand.R"))
            elif value.startswith(("on_floor", "planted", "on_toes")):
                found.append((slot, FLOOR))
            elif slot.startswith("hand.") and value in _PATCHES:
                found.append((slot, _PATCHES[value].replace("X", slot[-1]).replace("Y", other_side(slot)[-1])))
        return found


def make_cases(mocap: Path, count: int, seed: int) -> list[Case]:
    """Two of five are on the floor or lean on the legs; the rest are gestures. Only sound poses are kept."""
    random = np.random.default_rng(seed)
    sculptor = Sculptor(Mocap.load(mocap), seed)
    wanted = [
        parse_facts(random.choice(_WHOLE) if n % 5 < 2 else f"{random.choice(_UPRIGHT)} {random.choice(_GESTURES)}")
        for n in range(2 * count)
    ]
    wanted = [mirrored(facts) if random.random() < 0.5 else facts for facts in wanted]
    poses, worst = sculptor.make(wanted, random)
    return [Case(poses[index], wanted[index]) for index in np.flatnonzero(worst <= 1)[:count]]
