"""Bend a stand-in's limbs, and note how their mechanisms go about it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, angle_between, cross, dot, inverse, length, to_rotvec, unit
from ...core.gradual import Gradual
from ...core.rigs.armature import Observation
from ...core.rigs.choosing import Candidates, Rank
from ...core.rigs.controls import TURNERS, Control, Controls, Handling
from ...core.rigs.fit import Fit
from ...core.rigs.ik_limb import CLEAR_BEND, chain_joints, limb_joints, natural_hinge, plane_of, rest_joints
from ...core.rigs.responses import swivels
from ...core.rigs.roles import LIMBS, limb_bending_at
from ...core.rigs.tree import along_segments
from .mechanisms import local_copy
from .probing import TURN, Nudges, Probe, evaluated

Limb = tuple[str, ...]
Witnesses = dict[Limb, list[int]]

# Distances of an IK target, as shares of its limb's length.
_BENT = 0.75
_REACHES = (1.03, 1.015, 1.007, 1.0, 0.99, 0.97, 0.92, 0.8, 0.6, 0.4, 0.2)
# Other shares of a limb's length.
_SAME_POINT = 0.003
_GIVE = 0.008
_SAME_JOINT = 0.02
_SLIDE = 0.007
_MOST_SLIDE = 0.12
_POLE_MOVE = 0.15
_NEAREST_POLE = 0.3
_DRIFT = 1e-3
"""Radians between two evaluations of the same pose."""
_MOSTLY = 0.5
"""Of a nudge, for a bone to count as following it."""
_FLEX_STEP = -0.2
"""Of a control's scale along its length."""


class IkStudy:
    """For one setting of the switches, in which these `controls` were chosen."""

    def __init__(self, probe: Probe, fit: Fit, candidates: Candidates, controls: Controls) -> None:
        self._probe = probe
        self._handles = probe.handles
        self._fit = fit
        self._bones = bones = fit.skeleton.bones
        self._candidates = candidates
        self._controls = controls
        self._effectors = {
            limb: control
            for limb in LIMBS
            for control, use in controls.items()
            if use.kind == "effector" and use.bone in map(bones.get, limb)
        }
        self._links = dict(self._chain_controls())

    def added_to(self, handling: Handling) -> Gradual[Handling]:
        """With the controls that only a bent limb shows, and all that is to be known of the limbs."""
        found = yield from self._flexors(handling)
        if not self._effectors:
            return found
        bent = yield from evaluated(self._handles, self._reaching(_BENT))
        again = yield from evaluated(self._handles, self._reaching(_BENT))
        limbs = [limb for limb in self._effectors if self._bend(limb, bent) > 2 * CLEAR_BEND]
        poles = yield from self._poles(limbs, bent)
        grips = {control: self._effector_grip(limb, bent) for limb, control in self._effectors.items()}
        grips |= {pole: self._pole_grip(limb, pole, bent) for pole, limb in poles.items()}
        uses = {
            pole: Control("magnet", self._bones[limb[0]])
            if self._is_magnet(pole)
            else Control("pole", self._bones[limb[1]])
            for pole, limb in poles.items()
        }
        for control, use in self._links.items():  # A pole overrules a link, but would add to any other swivel.
            steered = any(use.bone == self._bones[limb[0]] for limb in poles.values())
            if use.kind == "swivel" and steered and control not in self._probe.mechanisms.ik_links:
                uses[control] = Control("idle", use.bone)
        witnesses = {limb: self._witnesses(limb, bent) for limb in limbs}
        giving = [limb for limb in limbs if abs(self._chain_length(limb, bent, witnesses) - 1) > _GIVE]
        scalers = {limb: link for limb in giving if (link := self._scaler(limb)) is not None}
        uses |= {link: Control("swivel", self._bones[limb[0]]) for limb, link in scalers.items()}
        tweaks = yield from self._joint_tweaks(bent, witnesses)
        return replace(
            found,
            controls=found.controls | self._links | uses | tweaks,
            least_bends=found.least_bends | (yield from self._least_bends(tweaks)),
            drifts=found.drifts or bool(np.abs(bent.turns - again.turns).max() > _DRIFT),
            grips=found.grips | grips,
            relays=found.relays | dict(self._relays()),
            hinges={limb[1]: self._hinge(limb, bent) for limb in limbs if not self._bends_freely(limb)} | found.hinges,
            planes=found.planes | {limb[1]: self._hinge(limb, bent) for limb in limbs},
            give=found.give | (yield from self._give(list(scalers), witnesses)),
            witnesses=found.witnesses | {limb[1]: np.array(pair) for limb, pair in witnesses.items() if pair},
        )

    def _chain_controls(self) -> Iterator[tuple[int, Control]]:
        """The links of IK chains that an animator can turn, and what twists a whole chain."""
        candidates = self._candidates
        mechanisms = self._probe.mechanisms
        for limb in self._effectors:
            pieces = self._pieces(limb)
            solved = self._solved(limb)
            for control in filter(mechanisms.turns, self._probe.upstream(solved) & candidates.ranks.keys()):
                gaps = length(candidates.places[pieces] - candidates.places[control])
                bone = pieces[gaps.argmin()]
                if gaps.min() > _SAME_JOINT * self._span(limb):
                    continue
                if control in candidates.twisters and bone == pieces[0]:
                    yield control, Control("swivel", bone)
                elif control in solved:
                    # Where constraints overrule a link, a rotation of its own would only mislead the solver.
                    copies = any(
                        each.type in ("COPY_ROTATION", "COPY_TRANSFORMS") for each in self._handles[control].constraints
                    )
                    loose = bone == pieces[0] and control in candidates.movable and not self._goes_with_hips(control)
                    yield control, Control("idle" if copies else "base" if loose else "seed", bone)

    def _pieces(self, limb: Limb) -> list[int]:
        """Its deforming bones, down to the toe."""
        toe = [f"toe.{limb[0][-1]}"] * limb[2].startswith("foot")
        return [bone for role in (*limb, *toe) for bone in self._fit.skeleton.chain(role)]

    def _solved(self, limb: Limb) -> list[int]:
        """The links between its IK target and its deforming bones, nearest to those first."""
        probe = self._probe
        links = probe.upstream(self._pieces(limb)) & probe.mechanisms.ik_links
        solved = (link for link in links if probe.reach(self._effectors[limb])[link])
        return sorted(solved, key=lambda link: (probe.reach(link).sum(), link))

    def _goes_with_hips(self, link: int) -> bool:
        roots = (control for control, use in self._controls.items() if use.kind == "root")
        return all(self._probe.moves[root].followed[link] for root in roots)

    def _relays(self) -> Iterator[tuple[int, int]]:
        for limb, effector in self._effectors.items():
            end = self._bones.get(limb[2])
            if end is not None and (copy := local_copy(self._handles[end])):
                yield from [(effector, end)] * (copy.subtarget == self._handles.names[effector])

    def _span(self, limb: Limb) -> float:
        return float(length(np.diff(rest_joints(self._fit, limb), axis=0)).sum())

    def _bend(self, limb: Limb, state: Observation) -> float:
        return float(angle_between(*np.diff(limb_joints(self._fit, limb, state), axis=0)))

    def _reaching(self, share: float) -> Nudges:
        """Every IK limb with its end at that share of its length. A link that can be bent shows IK the way."""
        neutral = self._probe.neutral
        nudges = {}
        for limb, effector in self._effectors.items():
            start, _, end = limb_joints(self._fit, limb, neutral)
            move = start + unit(end - start) * self._span(limb) * share - end
            nudges[effector] = self._handles.move_by(effector, move, neutral)
            for link, use in self._links.items():
                if use == Control("seed", self._bones[limb[1]]):
                    axis = natural_hinge(self._fit, limb) @ self._handles.rest[link, :3, :3]
                    nudges[link] = Matrix.Rotation(
                        3 * TURN, 4, axis * np.logical_not(self._handles[link].lock_rotation)
                    )
        return nudges

    def _bends_freely(self, limb: Limb) -> bool:
        """Whether IK bends it about whichever axis its lower link starts on."""
        seeds = (
            self._handles[link] for link, use in self._links.items() if use == Control("seed", self._bones[limb[1]])
        )
        return any(not (seed.lock_ik_x or seed.lock_ik_z) for seed in seeds)

    def _hinge(self, limb: Limb, bent: Observation) -> Array:
        """Square to the plane of the bent limb, as its upper segment carries that. Mechanisms twist the lower one."""
        upper, lower = np.diff(limb_joints(self._fit, limb, bent), axis=0)
        before = self._fit.skeleton.tree.parents[self._bones[limb[1]]]
        return inverse(bent.turns[before]) @ unit(cross(upper, lower))

    def _chain_length(self, limb: Limb, state: Observation, witnesses: Witnesses) -> float:
        """As a share of that at rest."""
        joints = chain_joints(self._fit, limb, state, witnesses[limb])
        return float(length(np.diff(joints, axis=0)).sum()) / self._span(limb)

    def _scaler(self, limb: Limb) -> int | None:
        """The first link of a chain, whose scale can make up for the squash of stretchy IK."""
        start = self._candidates.places[self._bones[limb[0]]]
        for link in filter(self._candidates.reserve.__contains__, self._solved(limb)):
            first = length(self._candidates.places[link] - start) < _SAME_JOINT * self._span(limb)
            if (
                first
                and self._links.get(link, Control("swivel", 0)).kind != "base"
                and not all(self._handles[link].lock_scale)
            ):
                return link
        return None

    def _give(self, limbs: list[Limb], witnesses: Witnesses) -> Gradual[dict[str, Array]]:
        samples: dict[Limb, list[tuple[float, float]]] = {limb: [] for limb in limbs}
        for share in _REACHES if limbs else ():
            state = yield from evaluated(self._handles, self._reaching(share))
            for limb in limbs:
                bend = angle_between(*np.diff(chain_joints(self._fit, limb, state, witnesses[limb]), axis=0))
                samples[limb].append((float(bend), self._chain_length(limb, state, witnesses)))
        return {limb[1]: np.transpose(rows) for limb, rows in samples.items()}

    def _least_bends(self, tweaks: Controls) -> Gradual[dict[str, Array]]:
        limbs = [limb_bending_at(self._bones, use.bone) for use in tweaks.values()]
        if not limbs:
            return {}
        pulled = yield from evaluated(self._handles, self._reaching(max(_REACHES)))
        return {limb[1]: np.array(bend) for limb in limbs if (bend := self._bend(limb, pulled)) > CLEAR_BEND}

    def _joint_tweaks(self, bent: Observation, witnesses: Witnesses) -> Gradual[Controls]:
        """For a middle joint that slides off its IK chain's, the control that moves that joint alone."""
        probe = self._probe
        candidates = self._candidates
        rivals: dict[int, Limb] = {}
        for limb in (limb for limb in witnesses if witnesses[limb] and limb[2] in self._bones):
            lower = self._bones[limb[1]]
            if length(
                bent.heads[lower] - chain_joints(self._fit, limb, bent, witnesses[limb])[1]
            ) > _SLIDE * self._span(limb):
                there = length(candidates.places - candidates.places[lower]) < _SAME_JOINT * self._span(limb)
                spare = probe.upstream([lower]) & candidates.reserve.keys() - probe.mechanisms.ik_links
                rivals |= {control: limb for control in spare if there[control]}
        moves = {
            control: natural_hinge(self._fit, limb) * _SAME_JOINT * self._span(limb) for control, limb in rivals.items()
        }
        yield from probe.move(moves, self._fit.body.leg_length)
        tweaks: dict[int, int] = {}
        for control in sorted(rivals.keys() & probe.moves.keys(), key=candidates.reserve.__getitem__):
            lower, end = (self._bones[role] for role in rivals[control][1:])
            if probe.moves[control].share[lower] > _MOSTLY > probe.moves[control].share[end]:
                tweaks.setdefault(lower, control)
        return {control: Control("joint", lower) for lower, control in tweaks.items()}

    def _poles(self, limbs: list[Limb], bent: Observation) -> Gradual[dict[int, Limb]]:
        """The controls that swing a middle joint round when they are moved aside."""
        probe = self._probe
        mechanisms = probe.mechanisms
        trunk = probe.upstream([self._bones["hips"], self._fit.skeleton.top_of_chest])
        aiming = (
            probe.upstream(mechanisms.poles | mechanisms.ik_targets)
            - trunk
            - self._controls.keys()
            - self._links.keys()
        )
        spare = {
            control: limb
            for limb in limbs
            for control in aiming.intersection(self._candidates.movable)
            if probe.reach(control)[self._bones[limb[1]]]
        }
        rivals: dict[Limb, list[int]] = {}
        for batch in probe.batches(spare):
            nudges = self._reaching(_BENT)
            for control in batch:
                start, _, end = limb_joints(self._fit, spare[control], bent)
                aside = unit(cross(end - start, bent.heads[control] - start))  # round the limb, wherever it bends to
                nudges[control] = self._handles.move_by(control, aside * _POLE_MOVE * self._span(spare[control]), bent)
            shifted = yield from evaluated(self._handles, nudges)
            for control in batch:
                if swivels(*(limb_joints(self._fit, spare[control], state) for state in (bent, shifted))):
                    rivals.setdefault(spare[control], []).append(control)

        def cost(control: int) -> tuple[Rank, int]:
            return self._candidates.ranks[control], probe.reach(control).sum()

        return {min(controls, key=cost): limb for limb, controls in rivals.items()}

    def _is_magnet(self, control: int) -> bool:
        return control in self._probe.mechanisms.ik_targets

    def _effector_grip(self, limb: Limb, bent: Observation) -> Array:
        control = self._effectors[limb]
        rest = self._handles.rest
        grip = rest[control].copy()
        if (end := self._bones.get(limb[2])) is None:
            return grip
        turns_end = control in self._probe.turns and self._probe.turns[control].followed[end]
        # A foot that its own IK aims is only square to its control while the leg rests.
        state = self._probe.neutral
        back = inverse(state.turns[end]) if turns_end else inverse(state.turns[control])
        grip[:3, :3] = back @ state.turns[control] @ rest[control, :3, :3]
        grip[:3, 3] = rest[end, :3, 3] + back @ (bent.heads[control] - bent.heads[end])
        return grip

    def _pole_grip(self, limb: Limb, pole: int, bent: Observation) -> Array:
        """Square to the limb from its middle joint, on the side where it has to be, which a pole angle decides."""
        if self._is_magnet(pole):  # IK may match its rotation too.
            return self._handles.rest[self._bones[limb[0]]]
        joints = limb_joints(self._fit, limb, bent)
        resting = rest_joints(self._fit, limb)
        axis = unit(joints[2] - joints[0])
        aside = bent.heads[pole] - joints[0]
        aside -= axis * dot(aside, axis)
        plane = plane_of(joints, cross(*np.diff(joints, axis=0)), resting, self._hinge(limb, bent))
        grip = self._handles.rest[pole].copy()
        grip[:3, 3] = resting[1] + unit(aside @ plane) * max(length(aside), _NEAREST_POLE * self._span(limb))
        return grip

    def _witnesses(self, limb: Limb, bent: Observation) -> list[int]:
        """The links that carry the middle joint and the end. None, if the chain has other proportions."""
        start, middle, end = self._fit.to_figure(rest_joints(self._fit, limb))
        _, aside = along_segments(self._candidates.places[:, None], np.array([start, middle]), np.array([middle, end]))
        links = [link for link in self._solved(limb) if aside[link].min() < _SAME_JOINT * self._span(limb)]  # no toe
        gaps = self._gaps(limb, bent, links)
        if not links or (gaps.min(1) > np.array([_MOST_SLIDE, _SAME_POINT]) * self._span(limb)).any():
            return []
        gaps[0, length(self._candidates.places[links] - middle) < _SAME_POINT * self._span(limb)] = -np.inf  # its own
        is_best = gaps <= gaps.min(1, keepdims=True) + _SAME_POINT * self._span(limb)
        return [links[place] for place in is_best.argmax(1)]

    def _gaps(self, limb: Limb, state: Observation, bones: list[int]) -> Array:
        """(2, bones) how far the middle joint and the end would be from their places, if each bone carried them."""
        motions = state.motions(bones)
        carried = (motions[:, :3, :3] @ rest_joints(self._fit, limb)[1:].T + motions[:, :3, 3:]).transpose(2, 0, 1)
        return length(carried - limb_joints(self._fit, limb, state)[1:, None])

    def _flexors(self, handling: Handling) -> Gradual[Handling]:
        """Where FK has no control for an elbow or knee, the one above may bend it by its scale, as BlenRig's does."""
        turners = {use.bone: control for control, use in self._controls.items() if use.kind in TURNERS}
        stiff = {
            limb: turners[self._bones[limb[0]]]
            for limb in LIMBS
            if limb[1] in self._bones and self._bones[limb[0]] in turners and self._bones[limb[1]] not in turners
            if limb not in self._effectors
        }
        if not stiff:
            return handling
        shrink = Matrix.Diagonal((1, 1 + _FLEX_STEP, 1, 1))
        flexed = yield from evaluated(self._handles, dict.fromkeys(stiff.values(), shrink))
        for limb, control in stiff.items():
            # Deforming bones may lag, so ask the mechanism that carries the limb's end round its middle.
            moved = np.flatnonzero(self._probe.reach(control))
            gaps = self._gaps(limb, flexed, moved.tolist())[1] + length(
                flexed.heads[moved] - self._probe.neutral.heads[self._bones[limb[1]]]
            )
            turn = to_rotvec(flexed.turns[moved[gaps.argmin()]])
            if length(turn) > 2 * CLEAR_BEND:
                handling = replace(
                    handling,
                    controls=handling.controls | {control: Control("flexor", self._bones[limb[0]])},
                    hinges=handling.hinges | {limb[1]: unit(turn)},
                    flex=handling.flex | {limb[1]: length(turn) / _FLEX_STEP},
                )
        return handling
