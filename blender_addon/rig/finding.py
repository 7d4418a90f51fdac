"""Find how a rig is handled: which controls pose it, and how each sits on its bone."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ...core.body.rotations import Array, inverse, length, to_rotvec, unit
from ...core.body.skeleton import TORSO
from ...core.gradual import Gradual
from ...core.rigs.armature import Armature
from ...core.rigs.articulation import observed_parents
from ...core.rigs.choosing import Answers, Candidates, Chooser, Rank, spine_bones, target_bones, torso_bones
from ...core.rigs.controls import SEEDS, TURNERS, Control, Controls, Handling, direct_controls, loose_bones, merged
from ...core.rigs.conventions import convention_of
from ...core.rigs.fit import Fit
from ...core.rigs.ik_limb import limb_joints
from ...core.rigs.placing import Placer
from ...core.rigs.roles import FINGER_ROLES, LIMBS
from .channels import is_object, only_twists
from .handles import Handles
from .ik_study import IkStudy
from .mechanisms import Mechanisms, is_visible
from .probing import Probe, evaluated, shaken
from .switches import Setting, extras_on, mode_settings, switched

_MOVE = 0.07
"""Of the length of a leg."""
_BACKWARDS = 0.3
"""Of such a move."""
_FEWEST_NAMED = 10
"""With fewer of its convention's controls, a rig only borrows the names of its deforming bones."""
_SAME_PLACE = 1e-3
"""Radians, or shares of a leg's length."""


class Finder:
    """On a stand-in, whose controls it puts to rest."""

    def __init__(self, handles: Handles, rig: Armature) -> None:
        self.handles = handles
        self.mechanisms = mechanisms = Mechanisms(handles)
        self.convention = convention_of(rig.names)
        self._deforming = np.flatnonzero(rig.deforms).tolist()
        self._relevant = mechanisms.upstream(self._deforming)
        ranks = {bone: mechanisms.rank(bone, self.convention) for bone in sorted(self._relevant)}
        self._ranks = {bone: rank for bone, rank in ranks.items() if rank is not None}
        self.settings: list[Setting] = [{}]
        """IK and FK, for the map that was last asked about."""
        self._probes: dict[object, Probe] = {}
        self._rest()

    def rank_limits(self) -> list[Rank]:
        """Ever wider circles of candidates: the named controls, all that look like controls, and then any bone."""
        named = sum(self.convention.is_control(self.handles.names[bone]) for bone in self._ranks) >= _FEWEST_NAMED
        return [Rank.NAMED, Rank.TUCKED_TWEAK, Rank.HIDDEN][not named :]

    def with_anatomy(self, rig: Armature, hips: int | None) -> Gradual[Armature]:
        """The rig with the parents that its deforming bones show in motion, if any hang from mechanisms."""
        loose = [bone for bone in self._deforming if rig.parents[bone] < 0 or not rig.deforms[rig.parents[bone]]]
        copying = [bone for bone in self._deforming if bone in self.mechanisms.constrained - self.mechanisms.ik_links]
        if not self._relevant & self.mechanisms.constrained or (len(loose) < 2 and not copying):
            return rig
        limit = self.rank_limits()[0]
        controls = [
            bone
            for bone, rank in self._ranks.items()
            if rank <= (Rank.TUCKED_TWEAK if rig.deforms[bone : bone + 1].any() else limit)
            if bone not in self.mechanisms.sliders
        ]
        motions = yield from shaken(self.handles, list(filter(self.mechanisms.turns, controls)))
        return replace(rig, observed_parents=(yield from observed_parents(rig, motions, hips)))

    def watched(self, fit: Fit) -> set[int]:
        """The bones whose mechanisms bear on the body."""
        return self.mechanisms.upstream([*fit.skeleton.lineage, *target_bones(Placer(fit))])

    def handlings(self, fit: Fit, limit: Rank, wanting: Collection[str]) -> Gradual[list[Handling]]:
        """One way to handle the rig, or two if its spine may need carrying.

        Controls are sought up to the rank `limit` for the `wanting` roles, and among the likeliest for the others.
        """
        mechanisms = self.mechanisms
        if not mechanisms.upstream(fit.skeleton.lineage) & mechanisms.constrained:
            return [self._with_lock_hinges(fit, Handling(self._direct(fit)))]
        placer = Placer(fit)
        watched = self.watched(fit)
        switches = [switch for bone, switch in mechanisms.switches if bone in watched]
        self.settings = mode_settings(switches, self.convention)
        candidates = self._candidates(fit, watched, limit, wanting)
        probes: list[Probe] = []
        for setting in self.settings:
            with switched(setting | extras_on(switches)):
                probes.append((yield from self._probed(placer, candidates, setting, probes)))
        choosers = [Chooser(placer, candidates, Answers(probe.turns, probe.moves)) for probe in probes]
        offsets = {control for chooser in choosers for control in chooser.offsets()}
        chosen = [chooser.choose(offsets) for chooser in choosers]
        handling = Handling({}, probed=True, objects={})
        carriers: Controls = {}
        for setting, probe, chooser, controls in zip(self.settings, probes, choosers, chosen, strict=True):
            with switched(setting | extras_on(switches)):
                handling = yield from IkStudy(probe, fit, candidates, controls).added_to(handling)
                if self._spine_lacks_turners(placer, controls):
                    yield from probe.move(
                        self._moves(fit, probe, self._of_spine(placer, probe, candidates)), fit.body.leg_length
                    )
                    carriers |= chooser.spine_carriers(probe.moves) | self._spine_seeds(placer, probe, candidates)
        controls = self._loose(placer) | merged(chosen) | handling.controls | self._finger_targets(placer, candidates)
        variants = [controls, controls | carriers] if carriers else [controls]
        return [self._completed(placer, probes, chosen, replace(handling, controls=each)) for each in variants]

    def _rest(self) -> None:
        handles = self.handles
        for bone, rank in self._ranks.items():
            if rank < Rank.HIDDEN and bone not in self.mechanisms.sliders and not is_object(handles[bone]):
                handles[bone].matrix_basis = Matrix()
        for bone in (bone for bone in self._ranks if is_object(handles[bone])):
            bpy.context.view_layer.update()  # It may hang from another.
            handles[bone].matrix_world = handles.armature.matrix_world @ Matrix(handles.rest[bone])

    def _direct(self, fit: Fit) -> Controls:
        bones = range(len(fit.skeleton.armature.names))
        free = set(filter(self.mechanisms.turns, fit.skeleton.tree.order)) - self.mechanisms.constrained
        movable = np.array([self.mechanisms.moves(bone) for bone in bones])
        inherits = np.array([self.handles[bone].bone.use_inherit_rotation for bone in bones])
        return direct_controls(Placer(fit, free), movable, inherits)

    def _candidates(self, fit: Fit, watched: set[int], limit: Rank, wanting: Collection[str]) -> Candidates:
        links = self.mechanisms.ik_links
        skeleton = fit.skeleton
        bones = [skeleton.top_of_chest if role == "chest" else skeleton.bones[role] for role in wanting]
        wider = self.mechanisms.upstream(bones)
        if not set(wanting) & set(TORSO):
            wider -= self.mechanisms.upstream([skeleton.top_of_chest, skeleton.bones["hips"]])
        first = self.rank_limits()[0]
        ranks = {
            bone: rank
            for bone, rank in self._ranks.items()
            if bone in watched and (rank <= (limit if bone in wider else first) or bone in links & skeleton.lineage)
        }
        reserve = {bone: rank for bone, rank in self._ranks.items() if bone in watched and rank < Rank.HIDDEN}
        movable = set(filter(self.mechanisms.moves, ranks))
        twisters = {bone for bone in ranks if only_twists(self.handles[bone])}
        return Candidates(ranks, reserve, fit.to_figure(self.handles.rest[:, :3, 3]), movable, twisters, links)

    def _probed(self, placer: Placer, candidates: Candidates, setting: Setting, earlier: list[Probe]) -> Gradual[Probe]:
        """With the responses that choosing needs. What no switch bears on is taken from an `earlier` setting."""
        watched = self.watched(placer.fit)
        key = (*setting.items(), frozenset(watched))
        if key not in self._probes:
            neutral = yield from evaluated(self.handles, {})
            self._probes[key] = Probe(self.handles, self.mechanisms, watched, neutral)
        probe = self._probes[key]
        fit = placer.fit
        skeleton = fit.skeleton
        live = probe.upstream(target_bones(placer)) & candidates.ranks.keys()
        limbs = [bone for limb in LIMBS for role in limb for bone in skeleton.chain(role)]
        trunk = probe.upstream([skeleton.bones["hips"], skeleton.top_of_chest])
        switched_bones = {bone for bone, switch in self.mechanisms.switches if switch in setting}
        unaffected = live - probe.upstream(limbs) - self._reached_toes(placer, probe)
        if not switched_bones & self.mechanisms.upstream(torso_bones(placer)):
            unaffected |= trunk
        for first in earlier[:1]:
            probe.turns |= {control: first.turns[control] for control in unaffected & first.turns.keys()}
            probe.moves |= {control: first.moves[control] for control in unaffected & first.moves.keys()}
        yield from probe.turn(
            live - self.mechanisms.poles - self.mechanisms.ik_links.difference(skeleton.lineage), fit.body.leg_length
        )
        reaching = probe.upstream(self.mechanisms.ik_targets & probe.upstream(limbs)) - trunk
        placing = probe.upstream([skeleton.bones["hips"]])
        yield from probe.move(self._moves(fit, probe, live & (placing | reaching)), fit.body.leg_length)
        return probe

    def _reached_toes(self, placer: Placer, probe: Probe) -> set[int]:
        bones = placer.fit.skeleton.bones
        return probe.upstream([bones[role] for role in ("toe.L", "toe.R") if role in bones])

    def _moves(self, fit: Fit, probe: Probe, controls: set[int]) -> dict[int, Array]:
        """Along the limb that each may end, so that IK can follow, and a little backwards, so that a spine bends."""
        limbs = [limb for limb in LIMBS if limb[1] in fit.skeleton.bones]
        if not limbs:
            return dict.fromkeys(controls, -fit.axes[2] * _MOVE * fit.body.leg_length)
        joints = np.array([limb_joints(fit, limb, probe.neutral) for limb in limbs])
        lowers = [fit.skeleton.bones[limb[1]] for limb in limbs]
        moves = {}
        for control in controls:
            gaps = length(joints[:, 2] - probe.neutral.heads[control])
            start, _, end = joints[np.where(probe.reach(control)[lowers], gaps, np.inf).argmin()]
            moves[control] = unit(unit(start - end) + _BACKWARDS * fit.axes[1]) * _MOVE * fit.body.leg_length
        return moves

    def _of_spine(self, placer: Placer, probe: Probe, candidates: Candidates) -> set[int]:
        return {
            bone
            for bone in probe.upstream(spine_bones(placer)) & candidates.ranks.keys()
            if candidates.ranks[bone] < Rank.SECONDARY
        }

    def _spine_seeds(self, placer: Placer, probe: Probe, candidates: Candidates) -> Controls:
        """The links of a spine that IK solves. Started in the pose, with its target in place, it stays there."""
        spine = spine_bones(placer)
        links = probe.upstream(spine) & self.mechanisms.ik_links & candidates.reserve.keys()
        gaps = {link: length(candidates.places[spine] - candidates.places[link]) for link in links}
        return {link: Control("seed", spine[gaps[link].argmin()]) for link in filter(self.mechanisms.turns, links)}

    def _spine_lacks_turners(self, placer: Placer, controls: Controls) -> bool:
        turned = {control.bone for control in controls.values() if control.kind in TURNERS}
        return not turned.issuperset(spine_bones(placer)[1:])

    def _loose(self, placer: Placer) -> Controls:
        """Free bones that the rig's parenting would leave behind, such as the palm bones of a rig without hands."""
        rig = placer.fit.skeleton.armature
        parents = placer.fit.skeleton.tree.parents
        return {
            bone: Control("carry", bone)
            for bone in loose_bones(placer)
            if bone in self._ranks and bone not in self.mechanisms.constrained
            if rig.parents[bone] in (parents[parents[bone]], -1) and bone not in placer.bones
        }

    def _finger_targets(self, placer: Placer, candidates: Candidates) -> Controls:
        """The targets and poles of fingers that have IK. Each goes with the bone nearest to it."""
        mechanisms = self.mechanisms
        skeleton = placer.fit.skeleton
        digits = [
            [bone for bone in skeleton.tree.below(skeleton.bones[role]) if bone in placer.fingers]
            for role in FINGER_ROLES
            if role in skeleton.bones
        ]
        sources = [mechanisms.upstream(digit) for digit in digits]
        body = mechanisms.upstream(placer.bones)
        controls = {}
        for digit, own in zip(digits, sources, strict=True):
            shared = body.union(*(others for others in sources if others is not own))
            for aims, bone in ((mechanisms.ik_targets, digit[-1]), (mechanisms.poles, digit[0])):
                for aim in (own - shared) & aims:
                    above = [aim, *(self.handles.numbers[parent.name] for parent in self.handles[aim].parent_recursive)]
                    if found := [each for each in above if each in candidates.movable and each not in shared][:1]:
                        controls[found[0]] = Control("carry", bone)
        return controls

    def _completed(self, placer: Placer, probes: list[Probe], chosen: list[Controls], handling: Handling) -> Handling:
        controls = handling.controls
        grips = dict(handling.grips)
        steady = set()
        for control, use in controls.items():
            found = [probe for probe, each in zip(probes, chosen, strict=True) if each.get(control) == use]
            if (
                found
                and use.kind in (*TURNERS, "root")
                and (grip := self._grip(placer.fit, found[0], control, use.bone)) is not None
            ):
                grips[control] = grip
            if len(found) == len(probes) and use.kind in TURNERS:
                steady.add(control)
        idle = self._idle(placer, probes, controls)
        anchors = dict(self._anchors(probes, controls))
        handling = replace(handling, controls=idle | controls, grips=grips, anchors=anchors, steady=frozenset(steady))
        return self._with_lock_hinges(placer.fit, handling)

    def _grip(self, fit: Fit, probe: Probe, control: int, bone: int) -> Array | None:
        """None where both are at rest when all controls are, as on most rigs."""
        neutral = probe.neutral
        rest = self.handles.rest
        back = inverse(neutral.turns[bone])
        grip = np.eye(4)
        grip[:3, :3] = back @ neutral.turns[control] @ rest[control, :3, :3]
        grip[:3, 3] = rest[bone, :3, 3] + back @ (neutral.heads[control] - neutral.heads[bone])
        turned = length(to_rotvec(back @ neutral.turns[control]))
        moved = length(grip[:3, 3] - rest[control, :3, 3]) / fit.body.leg_length
        return grip if max(turned, moved) > _SAME_PLACE else None

    def _idle(self, placer: Placer, probes: list[Probe], controls: Controls) -> Controls:
        """The other controls that would disturb the pose, each with the bone nearest to it of those it may move."""
        targets = np.array(target_bones(placer))
        places = self.handles.rest[:, :3, 3]
        placing = self.mechanisms.upstream(bone for bone, use in controls.items() if use.kind == "master")
        roots = [bone for bone, use in controls.items() if use.kind == "root"]
        idle = {}
        for bone in {bone for probe in probes for bone in probe.upstream(targets.tolist())} - placing - controls.keys():
            hidden = self._ranks.get(bone, Rank.HIDDEN) == Rank.HIDDEN
            if hidden or bone in self.mechanisms.sliders or is_object(self.handles[bone]):
                continue
            reach = np.any([probe.reach(bone) for probe in probes], axis=0)
            if reach[roots].any() and not is_visible(self.handles[bone]):
                continue
            reached = targets[reach[targets]]
            idle[bone] = Control("idle", int(reached[length(places[reached] - places[bone]).argmin()]))
        return dict(sorted(idle.items()))

    def _anchors(self, probes: list[Probe], controls: Controls) -> Iterator[tuple[int, int]]:
        """The innermost control that each constrained carrier of a control turns with."""
        index = self.handles.numbers
        carriers = set()
        for control in controls:
            handle = self.handles[control]
            above = [] if is_object(handle) else [index[parent.name] for parent in handle.parent_recursive]
            carriers |= {control} if is_object(handle) else {control, *above} & self.mechanisms.constrained
        for bone in sorted(carriers):
            leaders = [
                (number, probe.reach(control).sum(), control)
                for number, probe in enumerate(probes)
                for control in controls.keys() & probe.turns.keys() - {bone}
                if probe.turns[control].followed[bone] and controls[control].kind != "master"
            ]
            yield bone, min(leaders, key=lambda leader: leader[1], default=(0, 0, -1))[2]

    def _with_lock_hinges(self, fit: Fit, handling: Handling) -> Handling:
        """An FK elbow or knee with one of its two bending axes locked can only bend about the other."""
        hinges = dict(handling.hinges)
        for control, use in handling.controls.items():
            locks = self.handles[control].lock_rotation
            for role in (limb[1] for limb in LIMBS if fit.skeleton.bones.get(limb[1]) == use.bone):
                if use.kind in ("turn", "carry", *SEEDS) and locks[0] != locks[2]:
                    hinges[role] = handling.grips.get(control, self.handles.rest[control])[:3, 2 if locks[0] else 0]
        return replace(handling, hinges=hinges)
