"""What an animator has set on a rig that a pose cannot hold: tweaks, foot rolls, cupped palms, squash and stretch."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.body.rotations import angle_between, length
from ...core.rigs.armature import Observation
from ...core.rigs.checking import MOST_STRETCH
from ...core.rigs.controls import PLACED, SCALED, Control, Controls, Handling
from ...core.rigs.fit import Fit
from ...core.rigs.ik_limb import limb_joints, rest_joints, slide
from ...core.rigs.roles import LIMBS, limb_bending_at
from ...core.rigs.straightening import least_bends
from .channels import is_object, rotation_name, set_location, set_rotation, set_scale
from .handles import Handles

_AT_REST = 1e-6
_SEATED = 0.01
"""Of a leg's length. A tweak that leaves its joint further from where the bones meet was moved by hand."""
_TWIN_GAP = 0.03
"""Of a leg's length, between a control's mirror image and its twin."""


class Handwork:
    """On these `controls`, as they are `now`."""

    def __init__(self, handles: Handles, fit: Fit, handling: Handling, controls: Controls, now: Observation) -> None:
        self._handles = handles
        self._fit = fit
        self._controls = controls
        self._bases: dict[int, Matrix] = {}
        """The hand-made part of each control's own transform."""
        self._values: dict[tuple[int, str], tuple[float, ...]] = {}
        for index, control in controls.items():
            if control.kind == "joint" and self._is_ours(
                control, least_bends(handling, controls, fit.skeleton.bones), now
            ):
                continue
            handle = handles[index]
            basis = self._hand_made(index, handle.matrix_basis)
            if not _is_identity(basis):
                self._bases[index] = basis
                self._values |= {(index, name): getattr(handle, name)[:] for name in self._properties(index)}

    def __bool__(self) -> bool:
        return bool(self._bases)

    @contextmanager
    def set_aside(self, mirrored: Collection[int] = ()) -> Iterator[None]:
        """It is put back exactly afterwards, but that each of the `mirrored` controls gets its twin's."""
        for index in self._bases:
            self._set(index, Matrix())
        try:
            yield
        finally:
            for (index, name), value in self._values.items():
                setattr(self._handles[index], name, value)
        twins = {index: twin for index in self._bases if mirrored and (twin := self._twin(index)) is not None}
        images = {twin: self._image(index, twin) for index, twin in twins.items()}
        for index, basis in (dict.fromkeys(twins, Matrix()) | images).items():
            if index in mirrored:
                self._set(index, basis)

    def _is_ours(self, tweak: Control, least: dict[str, float], now: Observation) -> bool:
        """Whether a joint's tweak only keeps it where the bones meet, or straightens what IK cannot."""
        limb = limb_bending_at(self._fit.skeleton.bones, tweak.bone)
        bend = angle_between(*np.diff(limb_joints(self._fit, limb, now), axis=0))
        is_seated = length(slide(self._fit, limb, now)) < _SEATED * self._fit.body.leg_length
        return bool(is_seated or bend < least.get(limb[1], 0))

    def _properties(self, index: int) -> list[str]:
        """Those that no pose sets."""
        kind = self._controls[index].kind
        handle = self._handles[index]
        is_free = {
            "location": kind == "joint" or kind not in PLACED,
            rotation_name(handle): kind in ("idle", "joint"),
            "scale": kind not in (*SCALED, "root") and not is_object(handle),
        }
        return [name for name in is_free if is_free[name]]

    def _hand_made(self, index: int, basis: Matrix) -> Matrix:
        names = self._properties(index)
        location, rotation, scale = basis.decompose()
        return Matrix.LocRotScale(
            location if "location" in names else Vector(),
            rotation if rotation_name(self._handles[index]) in names else Quaternion(),
            scale if "scale" in names else Vector((1, 1, 1)),
        )

    def _set(self, index: int, basis: Matrix) -> None:
        handle = self._handles[index]
        names = self._properties(index)
        location, rotation, scale = basis.decompose()
        if "location" in names:
            set_location(handle, location)
        if rotation_name(handle) in names:
            set_rotation(handle, rotation)
        if "scale" in names:
            set_scale(handle, scale)

    def _twin(self, index: int) -> int | None:
        """By its name, or else by its place. A control on the middle line is its own."""
        handles = self._handles
        named = handles.numbers.get(bpy.utils.flip_name(handles.names[index]), index)
        if named != index and named in self._controls:
            return named
        alike = [other for other, use in self._controls.items() if use.kind == self._controls[index].kind]
        alike.sort(key=lambda other: other != index)
        places = self._fit.to_figure(handles.rest[alike, :3, 3])
        gaps = length(places - places[0] * (-1, 1, 1)) / self._fit.body.leg_length
        gaps[0] -= _TWIN_GAP / 2
        return alike[gaps.argmin()] if gaps.min() < _TWIN_GAP else None

    def _image(self, index: int, twin: int) -> Matrix:
        """The handwork of one control in the mirror, in its twin's own axes, however the two are rolled."""
        left = self._fit.axes[0]
        rest = self._handles.rest
        across = Matrix(rest[twin, :3, :3].T @ (np.eye(3) - 2 * np.outer(left, left)) @ rest[index, :3, :3]).to_4x4()
        return across @ self._bases[index] @ across.inverted()


def limb_reaches(fit: Fit, now: Observation) -> dict[str, float]:
    """The length of each limb that IK has stretched or squashed, as a share of that at rest, by its lower role."""
    shares = {}
    for limb in (limb for limb in LIMBS if limb[1] in fit.skeleton.bones):
        lengths = length(np.diff([limb_joints(fit, limb, now), rest_joints(fit, limb)], axis=1)).sum(1)
        shares[limb[1]] = float(lengths[0] / lengths[1])
    return {role: share for role, share in shares.items() if abs(share - 1) > MOST_STRETCH}


def _is_identity(basis: Matrix) -> bool:
    return basis.is_identity or np.allclose(basis, np.eye(4), rtol=0, atol=_AT_REST)
