"""The properties that operators and the panels share."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from ...core import limits
from ...core.body.body import CAPSULES
from ...core.body.skeleton import HAND_SHAPES
from ...core.errors import PosewrightError
from ...core.request import Options
from ..compat import selected_bones
from ..posing import Choices
from ..rig import Character

FRESH = {"SKIP_SAVE"}
"""An operator's property starts from its default at every call, whatever the last call used."""
PINS = {"hand.L": "Hand L", "hand.R": "Hand R", "foot.L": "Foot L", "foot.R": "Foot R", "hips": "Hips"}

_FRAMES = {"min": -limits.FRAME, "max": limits.FRAME, "options": FRESH}
_SHAPES = [(shape, "OK" if shape == "ok" else shape.replace("_", " ").title(), "") for shape in HAND_SHAPES]
_HANDS = [("auto", "Automatic", "As the prompt says, or else relaxed"), *_SHAPES]


def prompt_property(**more: Any) -> Any:
    about = "The pose in plain words. Left and right are the character's own"
    return StringProperty(name="Prompt", description=about, **more)


class Sampling:
    """Which pose a prompt gives."""

    seed: IntProperty(
        name="Seed",
        description="The same prompt, seed and engine always give the same pose",
        min=0,
        max=limits.SEED,
        options=FRESH,
    )
    engine: EnumProperty(
        name="Engine",
        items=[
            ("direct", "Direct", "Makes the 3D pose from the text. Understands limbs, sides and contacts"),
            ("keypoints", "Keypoints", "Makes 2D keypoints as in a photograph, then lifts them to 3D"),
        ],
        options=FRESH,
    )


class Prompted(Sampling):
    prompt: prompt_property(options=FRESH)


class Fitting:
    """How a pose goes onto the character."""

    adapt: BoolProperty(
        name="Adapt to Body",
        description="Keep contacts and avoid collisions on this character's proportions. Off copies limb directions",
        default=True,
        options=FRESH,
    )
    floor: FloatProperty(
        name="Floor Height",
        description="The height of the floor above the ground that the character stands on at rest",
        subtype="DISTANCE",
        options=FRESH,
    )
    use_seat: BoolProperty(name="Seat Height", description="Sit at a height of your choice", options=FRESH)
    seat: FloatProperty(
        name="Seat Height",
        description="The height of the seat above the floor, for poses that sit on one",
        default=0.45,
        min=0,
        subtype="DISTANCE",
        options=FRESH,
    )
    only_selected: BoolProperty(name="Only Selected", description="Change only the selected bones", options=FRESH)
    pins: EnumProperty(
        name="Pin",
        description="Parts that stay where they are while the rest of the body adapts",
        items=[(role, label, "") for role, label in PINS.items()],
        options={"ENUM_FLAG", *FRESH},
    )
    left_hand: EnumProperty(
        name="Left Hand", description="The shape of the left hand's fingers", items=_HANDS, options=FRESH
    )
    right_hand: EnumProperty(
        name="Right Hand", description="The shape of the right hand's fingers", items=_HANDS, options=FRESH
    )
    look_at: StringProperty(name="Look At", description="An object to turn the face to", options=FRESH)


class Editing(Fitting):
    """What only an operator has: changes to its result, tried out in Adjust Last Operation."""

    mirror: BoolProperty(name="Mirror", description="Swap left and right", options=FRESH)
    exaggeration: FloatProperty(
        name="Exaggeration",
        description="Push the pose further, or below zero soften it. Contacts are kept",
        min=-1,
        max=1,
        subtype="FACTOR",
        options=FRESH,
    )
    blend: FloatProperty(
        name="Blend",
        description="How far to go from the pose before to the new one",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=FRESH,
    )

    def choices(self, armature: bpy.types.Object) -> Choices:
        options = Options(
            adapt=self.adapt,
            pins=tuple(role for role in PINS if role in self.pins),
            mirror=self.mirror,
            exaggeration=self.exaggeration,
            blend=self.blend,
            hands=(_shape(self.left_hand), _shape(self.right_hand)),
        )
        return Choices(
            options,
            floor=self.floor,
            seat=self.seat if self.use_seat else None,
            only=frozenset(selected_bones(armature)) if self.only_selected else None,
            look_at=_position(self.look_at) if self.look_at else None,
        )


class FollowUp:
    follow_up: BoolProperty(
        name="Follow-up",
        description="Change only what the prompt names, such as 'left hand a bit higher', and leave the rest",
        options=FRESH,
    )


class Count:
    count: IntProperty(name="Count", description="How many variations", default=6, min=2, max=24, options=FRESH)


class Sequencing:
    source: EnumProperty(
        name="Prompts",
        items=[
            ("LIST", "List", "The prompts and frames of the list"),
            ("MARKERS", "Markers", "The name of each timeline marker is the prompt for its frame"),
        ],
        options=FRESH,
    )
    inbetweens: IntProperty(
        name="In-betweens",
        description="Generated poses between each two key poses, which blend their prompts",
        min=0,
        max=24,
        options=FRESH,
    )


class Range:
    use_range: BoolProperty(
        name="Frame Range", description="Copy and key a range of frames instead of the present pose", options=FRESH
    )
    frame_start: IntProperty(name="Start", default=1, **_FRAMES)
    frame_end: IntProperty(name="End", default=24, **_FRAMES)
    frame_step: IntProperty(name="Step", description="Frames from key to key", default=1, min=1, options=FRESH)


def _shape(choice: str) -> str | None:
    return None if choice == "auto" else choice


def _position(name: str) -> np.ndarray:
    """Where to look at an object: a character's face, and anything else's origin."""
    obj = bpy.context.scene.objects.get(name)
    if obj is None:
        raise PosewrightError(f"There is no object '{name}' in this scene to look at.")
    if obj.type == "ARMATURE":
        with suppress(PosewrightError):
            other = Character.of(obj)
            face = other.read_pose().capsule_ends(other.body)[CAPSULES["head"]].mean(0)
            return (other.space @ np.append(face, 1))[:3]
    return np.array(obj.matrix_world.translation)
