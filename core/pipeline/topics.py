"""What a note that names no part is about: the last notes, the parts that the last prompt named, or what stands out."""

from collections.abc import Iterator
from dataclasses import replace

from ..body.pose import Pose
from ..body.rotations import Array, length
from ..body.skeleton import FORWARD, INDEX, SIDES, UP, sided
from ..generated import Generated
from ..generators.scope import support_of
from ..intent.facts.slots import Region
from ..intent.facts.table import AIRBORNE, Facts, Trait, known_facts
from ..notes import Action
from ..perception.direction.follow_ups import topic_of
from ..perception.direction.topic import Parts, Topic

# Metres on the canonical body.
_HANGING_HAND = 0.55
"""Below its shoulder."""
_ACTIVE_HAND = 0.25
"""From there."""
_ALIKE = 0.15
"""Two hands whose distances from hanging differ by less act together."""
_LIFTED_FOOT = 0.15
"""Above the other."""
_LOW_HIPS = 0.85


def topic_after(last: Generated | None, pose: Pose) -> Topic:
    """For the present pose, on the canonical body and facing forward. It may have been made by hand."""
    facts = known_facts(last.facts) if last else ()
    topic = Topic(subjects=tuple(_prominent(pose, facts)), sides=_sides(pose))
    if last is None:
        return topic
    if any(note.action is Action.SWAP for note in last.notes):
        return topic
    notes = tuple(note for note in last.notes if not (note.name in ("seat", "body") and note.is_destination))
    if not notes:
        topic = topic_of(last.prompt, topic)
        return replace(topic, notes=last.notes or topic.notes)
    spoken = tuple(dict.fromkeys(note.part for note in notes if note.name == notes[-1].name))
    earlier = ((note.part,) for note in reversed(notes) if note.part not in spoken)
    return replace(topic, notes=notes, subjects=(spoken, *earlier, *topic.subjects))


def _prominent(pose: Pose, facts: Facts) -> Iterator[Parts]:
    """From the most. Of the parts that the facts are about, if there are any."""
    support = support_of(pose)
    joints = pose.joints()
    lift = joints[INDEX["foot.L"], 2] - joints[INDEX["foot.R"], 2]
    regions = {each.slot.region for each in facts if not each.is_support and Trait.HANGS not in each.traits}
    may_be_legs = not regions or Region.LEGS in regions
    if support is AIRBORNE:
        yield ("body",)
    if abs(lift) > _LIFTED_FOOT and may_be_legs:
        yield ("foot.L" if lift > 0 else "foot.R",)
    if Trait.ON_FEET in support.traits and pose.root[2] < _LOW_HIPS and may_be_legs:
        yield ("hips",)
    activity = _activity(pose)
    hands = tuple(f"hand.{side}" for side, each in zip(SIDES, activity, strict=True) if each > activity.max() - _ALIKE)
    is_of_trunk = any(each.slot.name in ("lean", "tilt", "spine", "twist") for each in facts)
    is_raised = max(joints[INDEX[hand], 2] for hand in hands) > joints[INDEX["spine"], 2]
    if activity.max() > _ACTIVE_HAND and (not facts or Region.ARMS in regions) and (is_raised or not is_of_trunk):
        yield hands
    if is_of_trunk:
        yield ("torso",)
    elif Region.TRUNK in regions:
        yield ("head",)
    yield ("hips",)


def _activity(pose: Pose) -> Array:
    """(sides,) how far each hand is from hanging."""
    shoulders, hands = (pose.joints()[[INDEX[role] for role in sided(part)]] for part in ("upper_arm", "hand"))
    return length(hands - (shoulders - _HANGING_HAND * UP))


def _sides(pose: Pose) -> dict[tuple[str, str], str]:
    """The right side wins a near tie."""
    ends = {
        limb: pose.joints()[[INDEX[role] for role in sided(end)]] for limb, end in (("arm", "hand"), ("leg", "foot"))
    }
    scores = {("active", "arm"): _activity(pose) - (_ALIKE / 2, 0), ("active", "leg"): ends["leg"] @ (UP + FORWARD / 4)}
    scores["active", "leg"] -= (_ALIKE / 4, 0)
    for limb, places in ends.items():
        scores["front", limb] = places @ FORWARD
        scores["rear", limb] = -places @ FORWARD
    return {key: SIDES[int(score.argmax())] for key, score in scores.items()}
