"""The properties that operators and the panel share, and the panel's state in the scene."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core import limits
from ..core.body.body import CAPSULES
from ..core.body.skeleton import HAND_SHAPES
from ..core.errors import PosewrightError
from . import preferences
from .compat import selected_bones
from .history import Record
from .posing import Options
from .rig import Character

FRESH = {"SKIP_SAVE"}
"""An operator's property starts from its default at every call, whatever the last call used."""
PINS = {"hand.L": "Hand L", "hand.R": "Hand R", "foot.L": "Foot L", "foot.R": "Foot R", "hips": "Hips"}

_SHAPES = [(shape, "OK" if shape == "ok" else shape.replace("_", " ").title(), "") for shape in HAND_SHAPES]
_HANDS = [("auto", "Automatic", "As the prompt says, or else relaxed"), *_SHAPES]


def _prompt(**more: Any) -> Any:
    about = "The pose in plain words. Left and right are the character's own"
    return StringProperty(name="Prompt", description=about, **more)


def _wake_worker(_settings: Any, _context: bpy.types.Context) -> None:
    """Start the process once a prompt is typed. If it cannot start, Generate will say why."""
    with suppress(PosewrightError):
        preferences.worker().start()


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
    prompt: _prompt(options=FRESH)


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

    def chosen_options(self, armature: bpy.types.Object) -> Options:
        return Options(
            adapt=self.adapt,
            floor=self.floor,
            seat=self.seat if self.use_seat else None,
            only=frozenset(selected_bones(armature)) if self.only_selected else None,
            pins=tuple(role for role in PINS if role in self.pins),
            follow_up=getattr(self, "follow_up", False),
            mirror=self.mirror,
            exaggeration=self.exaggeration,
            blend=self.blend,
            look_at=_position(self.look_at) if self.look_at else None,
            hands=(_shape(self.left_hand), _shape(self.right_hand)),
        )


class FollowUp:
    follow_up: BoolProperty(
        name="Follow-up",
        description="Change only what the prompt names, and leave the rest of the present pose",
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


class Step(bpy.types.PropertyGroup):
    """One key pose of a sequence."""

    prompt: _prompt()
    frame: IntProperty(name="Frame", min=-limits.FRAME, max=limits.FRAME, options=set())


class Settings(Sampling, Fitting, FollowUp, Count, Sequencing, bpy.types.PropertyGroup):
    """`scene.posewright`. An operator that is started from the UI takes its unset properties from here."""

    prompt: _prompt(update=_wake_worker)
    latest: PointerProperty(type=Record)
    latest_frame: IntProperty()
    show_keypoints: BoolProperty(name="2D Keypoints", description="Show what this pose was lifted from", options=set())
    variations: CollectionProperty(type=Record)
    history: CollectionProperty(type=Record)
    history_index: IntProperty(name="Pose", options=set())
    steps: CollectionProperty(type=Step)
    step_index: IntProperty(name="Key Pose", options=set())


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


CLASSES = (Record, Step, Settings)
