"""The bone mapper: every pair of matching branches is tried as arms and as legs, and the likeliest body wins."""

import math
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from ..body.rotations import Array, angle_between, cross, dot, length, unit
from ..body.skeleton import FORWARD, ROLES, SIDES, UP
from ..errors import PosewrightError
from ..gradual import Gradual, finished
from .armature import NO_SKIN, Armature
from .fingers import find_fingers
from .limbs import ARM, LEG, Evidence, Kind, Limb, oddity, read_limb
from .names import FINGERS
from .tree import anatomy

BoneMap = dict[str, str]
"""Role -> the name of its first bone. A role that the rig lacks is absent."""
FINGER_ROLES = tuple(f"{finger}.{side}" for side in SIDES for finger in FINGERS)
MAP_ROLES = (*ROLES, *FINGER_ROLES)

_SHORTLIST = 12
_MOST_BRANCHES = 12
"""Of one bone, the longest so many are tried as limbs: hair and skirts come by the hundred."""
_STEEPEST_SPINE = math.radians(62)
"""From the line of the legs. Beyond it the body is an animal's."""
_CHEST_HEIGHT = 0.6
"""Of the way from the hip joints to the shoulder joints."""


@dataclass(frozen=True, eq=False)
class _Pair:
    score: float
    parent: int
    limbs: tuple[Limb, Limb]
    centre: Array
    across: Array
    """From the second limb to the first."""
    far: Array

    def swapped(self) -> "_Pair":
        return replace(self, limbs=self.limbs[::-1], across=-self.across)


def map_bones(armature: Armature, up_hint: Array = UP) -> BoneMap:
    """Raises PosewrightError, with the reason, for a skeleton that is not a humanoid."""
    return finished(mapping(armature, up_hint))


def mapping(armature: Armature, up_hint: Array) -> Gradual[BoneMap]:
    if armature.deforms.sum() < 5 or not armature.size > 0:
        raise PosewrightError("it has too few bones for a torso, two arms and two legs")
    tree = anatomy(armature)
    yield
    evidence = Evidence(armature, tree)
    legs, arms = yield from _pairs(evidence)
    scored = ((_body_score(evidence, leg, arm, up_hint), leg, arm) for leg in legs for arm in arms)
    bodies = sorted((body for body in scored if body[0] > -40), key=lambda body: -body[0])[:_SHORTLIST]
    if not bodies:
        if armature.skinned.any():  # The mesh may cover only a part of the body.
            return (yield from mapping(replace(armature, skin=NO_SKIN), up_hint))
        raise PosewrightError("it has no pair of arms above a pair of legs")
    yield
    _, leg, arm = max(bodies, key=lambda body: body[0] + np.clip((_head(evidence, *body[1:]) or (-4,))[0], -4, 2))
    if angle_between(arm.centre - leg.centre, leg.centre - leg.far) > _STEEPEST_SPINE:
        raise PosewrightError("its spine lies across its legs, as an animal's does")
    reach, trunk = arm.limbs[0].length / leg.limbs[0].length, length(arm.centre - leg.centre)
    if (reach < 0.5 and arm.limbs[0].lower is None) or (reach > 2 and arm.limbs[0].length > 3 * trunk):
        raise PosewrightError("it has wings or fins for arms, as an animal does")

    arm = arm if dot(arm.across, leg.across) > 0 else arm.swapped()
    if _leftness(evidence, leg, arm) < 0:
        leg, arm = leg.swapped(), arm.swapped()
    bones = _torso(evidence, leg, arm)
    for side, one_leg, one_arm in zip(SIDES, leg.limbs, arm.limbs, strict=True):
        parts = _leg(evidence, one_leg) | _arm(evidence, one_arm)
        bones |= {f"{part}.{side}": bone for part, bone in parts.items()}
    return {role: armature.names[bone] for role in MAP_ROLES if (bone := bones.get(role)) is not None}


def _pairs(evidence: Evidence) -> Gradual[tuple[list[_Pair], list[_Pair]]]:
    """The likeliest pairs of legs, and of arms."""
    found: dict[Kind, list[_Pair]] = {LEG: [], ARM: []}
    for parent in evidence.tree.order:
        long = [
            child for child in evidence.tree.children[parent] if evidence.reach[child] > 0.05 * evidence.armature.size
        ]
        long.sort(key=lambda child: ("extra" in evidence.hints[child].parts, -evidence.reach[child]))
        for a, b in _mirror_images(evidence, parent, long[:_MOST_BRANCHES]):
            midline = tuple((evidence.heads[a] + evidence.heads[b]) / 2)
            for kind, pairs in found.items():
                first = yield from read_limb(evidence, a, kind, midline)
                second = yield from read_limb(evidence, b, kind, midline)
                score = first.score + second.score - 2 * oddity(first.length / second.length, 1, 0.06)
                starts, far = evidence.heads[[first.upper, second.upper]], evidence.far[[first.upper, second.upper]]
                pairs.append(_Pair(score, parent, (first, second), starts.mean(0), starts[0] - starts[1], far.mean(0)))
    legs, arms = (sorted(pairs, key=lambda pair: -pair.score)[:_SHORTLIST] for pairs in found.values())
    return legs, arms


def _mirror_images(evidence: Evidence, parent: int, branches: list[int]) -> list[tuple[int, int]]:
    """Pairs of branches that are alike whatever their pose. Each branch keeps its two best partners."""

    def unlikeness(a: int, b: int) -> float:
        offsets = [evidence.distance(parent, branch) for branch in (a, b)]
        uneven = abs(offsets[0] - offsets[1]) / evidence.armature.size
        return 10 * uneven + sum(abs(math.log(of[a] / of[b])) for of in (evidence.reach, evidence.depth))

    partners = dict.fromkeys(branches, 0)
    pairs = []
    for cost, a, b in sorted((unlikeness(a, b), a, b) for a, b in combinations(branches, 2)):
        if cost < 1.5 and max(partners[a], partners[b]) < 2:
            pairs.append((a, b))
            partners[a] += 1
            partners[b] += 1
    return pairs


def _body_score(evidence: Evidence, legs: _Pair, arms: _Pair, up_hint: Array) -> float:
    tree = evidence.tree
    branches = {limb.branch for pair in (legs, arms) for limb in pair.limbs}
    if len(branches) < 4 or branches & {*tree.above(arms.parent), *tree.above(legs.parent)}:
        return -math.inf
    trunk, leg = arms.centre - legs.centre, legs.limbs[0].length
    score = legs.score + arms.score - 3 * (tree.fork(legs.parent, arms.parent) == arms.parent)
    score -= oddity(float(length(trunk)) / leg, 0.62, 0.4) + oddity(arms.limbs[0].length / leg, 0.7, 0.4)
    score -= 6 * (1 - abs(float(dot(unit(arms.across), unit(legs.across)))))
    score -= 6 * sum(abs(float(dot(unit(pair.across), unit(trunk)))) for pair in (legs, arms))
    score -= 2 * float(angle_between(trunk, legs.centre - legs.far) > 2)
    return score + float(dot(unit(trunk), up_hint))


def _head(evidence: Evidence, legs: _Pair, arms: _Pair) -> tuple[float, int] | None:
    """The likeliest head above these arms, with its score."""
    tree, armature = evidence.tree, evidence.armature
    limbs = {limb.branch for pair in (legs, arms) for limb in pair.limbs}
    trunk = arms.centre - legs.centre
    span = max(float(length(trunk)), 1e-9)
    best, level = None, [child for child in tree.children[arms.parent] if child not in limbs]
    for _ in range(7):
        level = sorted(level, key=lambda bone: abs(dot(evidence.heads[bone] - arms.centre, arms.across)))
        del level[_MOST_BRANCHES:]
        for bone in level:
            offset = (evidence.heads[bone] - arms.centre) / span
            height = float(dot(offset, trunk)) / span
            if height < -0.1:
                continue
            bulk = float(dot(armature.centres[bone] - evidence.heads[bone], trunk)) / span**2
            score = 1.5 * evidence.named(bone, "head")
            score -= math.log1p(((height - 0.3) / 0.15) ** 2) + 15 * abs(float(dot(offset, unit(arms.across))))
            score -= 4 * max(float(length(offset - height * trunk / span)) - 0.1, 0)
            score -= 2 * bool(armature.skinned.any() and not armature.skinned[bone])
            score += 0.5 * min(max(len(tree.children[bone]) - 1, 0), 3)
            if armature.skinned[bone]:
                score += 3 * float(armature.mass[bone] / evidence.mass[arms.parent]) + 5 * min(bulk, 0.4)
            best = max(best or (-math.inf, 0), (score, bone))
        level = [child for bone in level for child in tree.children[bone]]
    return best


def _leftness(evidence: Evidence, legs: _Pair, arms: _Pair) -> float:
    """Positive if the first limb of each pair is the left one. Feet say most, then names and bent joints."""
    heads = evidence.heads
    forward = unit(cross(legs.across, arms.centre - legs.centre))
    vote = 0.05 * float(dot(forward, FORWARD))
    for pair, bend in ((legs, 1), (arms, -1)):
        for limb, side in zip(pair.limbs, (1, -1), strict=True):
            vote += 0.15 * side * evidence.hints[limb.upper].side
            if limb.lower is not None and limb.end is not None:
                bulge = heads[limb.lower] - (heads[limb.upper] + heads[limb.end]) / 2
                vote += float(np.clip(3 * bend * dot(bulge, forward) / limb.length, -0.2, 0.2))
            if pair is legs and limb.end is not None:
                trusted = evidence.depth[limb.end] > 1 or evidence.armature.skinned[limb.end]
                vote += (1 if trusted else 0.2) * float(dot(unit(evidence.far[limb.end] - heads[limb.end]), forward))
    return vote


def _torso(evidence: Evidence, legs: _Pair, arms: _Pair) -> dict[str, int | None]:
    tree, heads = evidence.tree, evidence.heads
    trunk = arms.centre - legs.centre
    height = dot(heads - legs.centre, trunk) / dot(trunk, trunk)

    hips = tree.fork(legs.parent, arms.parent)
    above = tree.parents[hips]  # A Biped's thighs hang from its first spine bone.
    if (
        above >= 0
        and height[hips] > 0.1
        and abs(height[above]) < height[hips] / 2
        and not evidence.named(hips, "hips") > 1
    ):
        hips = above
    spine = tree.between(hips, arms.parent)[1:]
    found = _head(evidence, legs, arms)
    head = found[1] if found else None
    neck = tree.between(arms.parent, head)[1:-1] if head is not None else []
    while len(neck) > 1 and height[neck[0]] < 0.9:
        neck.pop(0)
    if len(spine) > 1 and head is not None:  # Its clavicles hang from its neck.
        last = spine[-1]
        if evidence.named(last, "neck") > 1 or (not neck and height[last] > 1 and len(spine) > 2):
            neck.insert(0, spine.pop())
    chest = min(spine[1:] or spine, key=lambda bone: abs(height[bone] - _CHEST_HEIGHT - 0.05), default=None)
    lower = spine[0] if len(spine) > 1 else None
    return {"hips": hips, "spine": lower, "chest": chest, "neck": neck[0] if neck else None, "head": head}


def _arm(evidence: Evidence, arm: Limb) -> dict[str, int | None]:
    path = evidence.tree.between(arm.branch, arm.upper)
    before = [bone for bone, after in pairwise(path) if evidence.distance(bone, after) > 0.02 * arm.length]
    shoulder = max(before, key=lambda bone: bool(evidence.armature.skinned[bone]), default=None)
    fingers = find_fingers(evidence, arm.end) if arm.end is not None else {}
    return {"shoulder": shoulder, "upper_arm": arm.upper, "forearm": arm.lower, "hand": arm.end, **fingers}


def _leg(evidence: Evidence, leg: Limb) -> dict[str, int | None]:
    return {"thigh": leg.upper, "shin": leg.lower, "foot": leg.end, "toe": _toe(evidence, leg.end)}


def _toe(evidence: Evidence, foot: int | None) -> int | None:
    """The one bone that bends the front of the foot. A foot with five separate toes has none."""
    if foot is None:
        return None
    heads, toward = evidence.heads, evidence.far[foot] - evidence.heads[foot]
    along = dot(heads - heads[foot], toward) / max(dot(toward, toward), 1e-18)
    level = evidence.tree.children[foot]
    while level:
        level = [bone for bone in level if not evidence.bare(bone) and evidence.named(bone, "toe") > -2]
        ahead = [bone for bone in level if along[bone] > 0.25]
        if len(ahead) > 3:
            return None
        if ahead:
            return max(ahead, key=lambda bone: (evidence.mass[bone], evidence.depth[bone], evidence.named(bone, "toe")))
        level = [child for bone in level for child in evidence.tree.children[bone]]
    return None
