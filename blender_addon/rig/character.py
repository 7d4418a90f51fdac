"""A character: the one way in which the add-on reads and writes a rig."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import bpy
import numpy as np
from mathutils import Vector

from ...core.body.body import Body
from ...core.body.pose import Pose
from ...core.body.rotations import Array, length
from ...core.body.skeleton import ROLES, other_side, sided
from ...core.errors import PosewrightError
from ...core.gradual import Gradual, finished
from ...core.rigs import standing
from ...core.rigs.armature import Observation, Posture
from ...core.rigs.checking import Miss, bone_misses
from ...core.rigs.controls import SCALED, Controls, roles_driven, side_of_finger
from ...core.rigs.hands import Hand
from ...core.rigs.placing import Hands
from ...core.rigs.rest import rotation_of
from ...core.rigs.straightening import bent_at_least, joint_shifts, least_bends
from .causes import Causes
from .channels import Channel, Handle, Snapshot, set_scale
from .handles import Handles
from .handwork import Handwork, limb_reaches
from .objects import armature_of, leader_of
from .posed_channels import posed_channels
from .record import Record
from .study import Study, study_of
from .writing import BodyWriter, write_fingers

RELAXED: Hands = ("relaxed", "relaxed")


class Character:
    """Poses are for `body`, in the figure's space: the origin is on the floor where it stands, and it faces -Y."""

    def __init__(self, armature: bpy.types.Object, study: Study) -> None:
        self.armature = armature
        self.fit = study.placer.fit
        self._study = study
        self._handles = Handles(armature, [bpy.data.objects[name, None] for name in study.handling.objects], study.rest)
        self._names = self._handles.names
        self._reaches: dict[str, float] = {}
        """During an edit, the stretch of IK limbs that a write is to keep."""
        self._locked: dict[int, str] = {}
        self._misses: Callable[[], list[Miss]] = list
        """Of the last write. Working them out may take an evaluation, so it waits until they are asked for."""
        self._master = next((bone for bone, c in study.handling.controls.items() if c.kind == "master"), None)
        self._stand = np.eye(4)
        hips = self.fit.skeleton.bones["hips"]
        world = self._world()
        if not armature.pose.bones[self._names[hips]].matrix.to_3x3().determinant() > 0:
            raise PosewrightError("its hips are scaled to nothing or mirrored")
        if standing.rests_askew(self.fit, world):
            stored = Record.of(armature)
            known = stored.stand and stored.signature in ("", study.record.signature)
            self._stand = np.array(stored.stand) if known else standing.stand_up(self.fit, world, self._posture())

    @classmethod
    def of(cls, obj: bpy.types.Object | None) -> "Character":
        """From an armature, or a mesh that stands for one. Changes nothing."""
        return finished(cls.studied(obj))

    @classmethod
    def studied(cls, obj: bpy.types.Object | None) -> Gradual["Character"]:
        """`of`, with pauses where the rig is new. The scene must not be edited during them."""
        armature = armature_of(obj)
        if armature is None:
            raise PosewrightError("Select a character: its armature, or a mesh that the armature moves.")
        if armature.mode == "EDIT":  # Files are saved so, and no pose shows there.
            with bpy.context.temp_override(active_object=armature, object=armature):
                bpy.ops.object.mode_set(mode="POSE")
        bpy.context.view_layer.update()
        armature = leader_of(armature)
        try:
            _check(armature)
            return cls(armature, (yield from study_of(armature)))
        except PosewrightError as error:
            raise PosewrightError(f"'{armature.name}' cannot be posed: {error}.") from None

    @cached_property
    def body(self) -> Body:
        """In world metres."""
        return self._study.body.scaled(self._scale)

    @property
    def bone_map(self) -> dict[str, str]:
        return dict(self._study.record.bones)

    @property
    def space(self) -> Array:
        """The 4x4 world matrix of the figure's space, without scale."""
        world = self._world()
        space = np.eye(4)
        space[:3, :3] = rotation_of(world[:3, :3]) @ self.fit.axes.T
        space[:3, 3] = world[:3, :3] @ self.fit.origin + world[:3, 3]
        return space

    def read_pose(self) -> Pose:
        return standing.stretched(self._read(), self._stretch(), self._scale)

    def read_places(self, roles: Iterable[str]) -> dict[str, Array]:
        """Where these joints really are. A pose has no stretch, so on a stretched limb it would put them elsewhere."""
        places = self.fit.to_figure(self._posture().heads) @ self._stretch().T * self._scale
        bones = self.fit.skeleton.bones
        return {role: places[bones[role]] for role in roles if role in bones}

    def read_hands(self) -> tuple[str | None, str | None]:
        """The shape nearest to each hand's fingers; None for a hand without any."""
        left, right = (hand.nearest_shape(turns) if hand.bones else None for hand, turns in self._fingers())
        return left, right

    def hands_to_swap(self) -> Hands:
        """Each hand's fingers as they are, in a form for the other hand."""
        fingers = self._fingers()
        others = self._study.placer.hands[::-1]
        left, right = (
            hand.mirrored_for(other, turns) if hand.bones else None
            for (hand, turns), other in zip(fingers, others, strict=True)
        )
        return left, right

    def write_pose(self, pose: Pose, hands: Hands = RELAXED, only: Collection[str] | None = None) -> list[Channel]:
        """Set the controls, or those named in `only`. Returns the channels to key. A failure changes nothing."""
        if not (np.isfinite(pose.rotations).all() and np.isfinite(pose.root).all()):
            raise PosewrightError("The pose holds numbers that are not finite.")
        return self._write(standing.stretched(pose, np.linalg.inv(self._stretch()), 1 / self._scale), hands, only)

    def write_hands(self, hands: Hands, only: Collection[str] | None = None) -> list[Channel]:
        return self._write(None, hands, only)

    @contextmanager
    def under_handwork(self, hands: Hands = (None, None), mirrored: Collection[str] = ()) -> Iterator[None]:
        """For an edit: the pose is read and written without what the animator has added to it, and that stays.

        Fingers that are given a named shape in `hands` keep none. The `mirrored` controls get their twins'.
        """
        shaped = [hand for hand, shape in zip(self._study.placer.hands, hands, strict=True) if isinstance(shape, str)]
        reshaped = {bone for hand in shaped for bone in hand.bones}
        controls = {bone: control for bone, control in self._controls(None).items() if control.bone not in reshaped}
        handwork = Handwork(self._handles, self.fit, self._study.handling, controls, self._posture())
        with handwork.set_aside({self._handles.numbers[name] for name in mirrored}):
            reaches = limb_reaches(self.fit, self._posture())
            self._reaches = {other_side(role): reaches[role] for role in reaches} if mirrored else reaches
            try:
                yield
                if handwork or reaches:  # Neither is a miss.
                    misses = [miss for miss in self._misses() if not (reaches and miss.fault == "stretched")]
                    self._misses = lambda: misses
            finally:
                self._reaches = {}

    def controls(self, only: Collection[str] | None = None) -> set[str]:
        """Their names."""
        return {self._names[bone] for bone in self._controls(only)}

    def handles(self) -> list[Handle]:
        """All that a write may change."""
        return [self._handles[bone] for bone in self._controls(None)]

    def warnings(self) -> list[str]:
        """Where the rig has not taken the pose that was last written, and why."""
        doubts = [
            f"The mesh does not follow '{self.bone_map[role]}': check the entry {role} in the Rig panel."
            for role in self._study.record.doubts
        ]
        return Causes(self._handles, self.fit, self._study.handling, self._locked).of(self._misses()) + doubts

    def channels(self, only: Collection[str] | None = None) -> list[Channel]:
        """All that `write_pose` would write now."""
        return posed_channels(self._handles, self.fit.skeleton, self._controls(only))

    def roles_of(self, bones: Iterable[str]) -> set[str]:
        """The roles that these controls move."""
        skeleton = self.fit.skeleton
        controls = self._study.handling.controls
        chosen = {self._handles.numbers.get(name, -1) for name in bones} - {self._master}
        return {role for bone in chosen if bone in controls for role in roles_driven(skeleton, controls[bone])}

    def dragged_by(self, bones: Collection[str]) -> set[str]:
        """The controls that the rig's parenting would move along with these, though anatomy would not."""
        carried = (self._names[bone] for bone, control in self._controls(None).items() if control.kind == "carry")
        above = {name: self.armature.data.bones[name].parent_recursive for name in carried}
        return {name for name in above if any(parent.name in bones for parent in above[name])}

    def remember(self) -> None:
        """Keep the map and the controls with the armature, so that they are saved in the file."""
        stand = None if np.array_equal(self._stand, np.eye(4)) else self._stand.tolist()
        replace(self._study.record, stand=stand).store(self.armature)

    def _read(self) -> Pose:
        return self.fit.read(self._posture(), by_hinges=self._study.handling.probed)

    def _fingers(self) -> list[tuple[Hand, Array]]:
        turns = self._posture().turns
        axes = self.fit.axes
        bones = self.fit.skeleton.bones
        return [
            (hand, axes @ turns[bones.get(role, 0)].T @ turns[hand.bones] @ axes.T)
            for hand, role in zip(self._study.placer.hands, sided("hand"), strict=True)
        ]

    def _write(self, pose: Pose | None, hands: Hands, only: Collection[str] | None) -> list[Channel]:
        armature = self.armature
        study = self._study
        controls = self._controls(only)
        sides = {bone: side_of_finger(self.fit.skeleton, control.bone) for bone, control in controls.items()}
        fingers = {bone: controls[bone] for bone, side in sides.items() if side is not None and hands[side]}
        # Fingers that do not hang from their hand have to be placed like the body.
        body = {
            bone: control
            for bone, control in (fingers if pose is None else controls).items()
            if sides[bone] is None or control.kind not in ("finger", "idle")
        }
        channels = posed_channels(self._handles, self.fit.skeleton, body | fingers)
        stretched = [self._handles.numbers[name] for name, kind in channels if kind == "scale"]
        stretched = [bone for bone in stretched if bone in body and body[bone].kind not in SCALED]
        snapshot = Snapshot(self._handles[bone] for bone in body | fingers)
        position = armature.data.pose_position
        try:
            if position != "POSE":
                armature.data.pose_position = "POSE"
            wanted = self._read() if pose is None else pose
            posture = study.placer.place(wanted, hands)
            for bone in stretched:
                set_scale(self._handles[bone], Vector((1, 1, 1)))
            base = self._base()
            write_fingers(self._handles, self.fit, fingers, posture)
            if body:
                self._write_body(wanted, posture, hands, body, base)
        except BaseException:
            snapshot.restore()
            armature.data.pose_position = position
            raise
        roles = self._wholly_written(body) if pose is not None else set()
        self._misses = lambda: [miss for miss in self._misses_of(wanted, posture) if miss.role in roles]
        self.remember()
        return channels

    def _misses_of(self, pose: Pose, posture: Posture) -> list[Miss]:
        """A skew hinge may have kept the posture itself from the pose."""
        true = self._study.placer.place(pose, hinged=False) if self.fit.hinges else posture
        return bone_misses(self.fit, true, self._posture())

    def _write_body(self, pose: Pose, posture: Posture, hands: Hands, controls: Controls, base: Array) -> None:
        handling = self._study.handling
        writer = BodyWriter(self._handles, self.fit, handling, controls, base)
        bends = least_bends(handling, controls, self.fit.skeleton.bones)
        bent = self._study.placer.place(bent_at_least(pose, self.fit.body, bends), hands) if bends else posture
        finished(writer.write(bent, self._reaches))
        if bends:
            writer.move_joints(joint_shifts(self.fit, self._study.placer.place(pose, hinged=False), bent))
        self._locked = writer.locked

    def _wholly_written(self, controls: Controls) -> set[str]:
        """The roles that no other control has a say in."""
        others = (use for bone, use in self._controls(None).items() if bone not in controls and use.kind != "idle")
        return set(ROLES).difference(*(roles_driven(self.fit.skeleton, use) for use in others))

    def _controls(self, only: Collection[str] | None) -> Controls:
        controls = {bone: control for bone, control in self._study.handling.controls.items() if bone != self._master}
        return {bone: control for bone, control in controls.items() if only is None or self._names[bone] in only}

    def _base(self) -> Array:
        """How the master control has moved the whole character, in the armature's space."""
        bpy.context.view_layer.update()
        if self._master is None:
            return self._stand
        master = np.array(self.armature.pose.bones[self._names[self._master]].matrix)
        return master @ np.linalg.inv(self._study.rest[self._master]) @ self._stand

    def _world(self) -> Array:
        base = self._base()
        world = np.array(self.armature.matrix_world) @ base
        if not np.linalg.det(world) > 0 or length(world[:3, :3].T).min() < 1e-9:
            raise PosewrightError("its root bone is scaled to nothing or mirrored")
        return world

    def _posture(self) -> Observation:
        return self._handles.observe(self._base())

    @cached_property
    def _scale(self) -> float:
        """Along the figure's height."""
        return float(length(self._world()[:3, :3] @ self.fit.axes[2]))

    def _stretch(self) -> Array:
        """What uneven scale does to the figure's space."""
        return self.space[:3, :3].T @ self._world()[:3, :3] @ self.fit.axes.T / self._scale


def _check(armature: bpy.types.Object) -> None:
    if armature.library:
        raise PosewrightError("it is linked, so make a library override of it first")
    if not armature.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated:
        raise PosewrightError("it is disabled in viewports, so Blender does not work out where its bones are")
    matrix = armature.matrix_world.to_3x3()
    if min(column.length for column in matrix.col) < 1e-9:
        raise PosewrightError("its scale is zero")
    if matrix.normalized().determinant() <= 0:
        raise PosewrightError("its scale is negative, which swaps left and right, so apply the scale first")
