"""The bone mapper: every pair of matching branches is tried as arms and as legs, and the likeliest body wins."""

import math
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from ..body.rotations import Array, angle_between, cross, dot, length, unit
from ..body.skeleton import FORWARD, SIDES, UP, other_side
from ..errors import PosewrightError
from ..gradual import Gradual, finished
from .anatomy import anatomy
from .armature import FEWEST_BONES, NO_SKIN, Armature
from .conventions import convention_of
from .fingers import digit, find_fingers
from .limbs import ARM, LEG, Evidence, Kind, Limb, oddity, read_limb
from .roles import LIMBS, MAP_ROLES, REQUIRED, BoneMap, regrown
from .tree import Tree, hierarchy

_SHORTLIST = 12
_MOST_BRANCHES = 12
"""Of one bone, the longest so many are tried as limbs: hair and skirts come by the hundred."""
_STEEPEST_SPINE = math.radians(62)
"""From the line of the legs. Beyond it the body is an animal's."""
_STOOPED_SPINE = math.radians(75)
"""The same, for a body whose hands stay well above its feet."""
_RIVAL_MARGIN = 6
"""A reading that scores this much below the best is not worth a trial."""
_MOST_READINGS = 3
_SHORTEST_LEG = 0.08
"""Of a skeleton's extent. Shorter ones are fingers."""
_BULK = (0.05, 0.95)
_LOPSIDED = 0.3
"""A segment that differs from its twin by this share is not the part that its name says."""
_PLAINLY_SWAPPED = -1.0
"""The leftness below which the feet overrule the sides that a rig declares."""
_HEAD_SCORES = (-4, 2)
"""The least and the most that a head adds to the score of a body."""
_IN_LINE = math.radians(5)
_RAISED_HEEL = 0.4
"""Of the way from hip to ankle. A foot that reaches down so far again stands on its toes."""
_PLAIN_FOOT = 0.15
"""A foot that sticks out by this share of its leg leaves no doubt which way it points."""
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
    return finished(likely_maps(armature, up_hint, convention_of(armature.names).bone_map(armature)))[0]


def likely_maps(armature: Armature, up_hint: Array, declared: BoneMap) -> Gradual[list[BoneMap]]:
    """The likeliest first. If what the rig `declared` of itself is a body with four limbs, that is the only one."""
    if armature.deforms.sum() < FEWEST_BONES or not armature.size > 0:
        raise PosewrightError("it has too few bones for a torso, two arms and two legs")
    tree = anatomy(armature)
    yield
    if _is_credible(armature, declared):
        bones = {role: armature.index[name] for role, name in declared.items()}
        evidence = Evidence(armature, regrown(_on_hips(armature, tree, bones), bones))
        yield
        legs, arms = (_declared_pair(evidence, kind, bones) for kind in (LEG, ARM))
        _check_biped(evidence, legs, arms)
        if _leftness(evidence, legs, arms) > _PLAINLY_SWAPPED:
            return [_named(armature, _roles(evidence, legs, arms, bones))]
    evidence = Evidence(armature, tree)
    bodies = yield from _bodies(evidence, up_hint)
    has_legs = bodies and bodies[0][0].limbs[0].length > _SHORTEST_LEG * _extent(armature)
    if armature.skinned.any() and not has_legs:  # The mesh may cover only a part of the body.
        return (yield from likely_maps(replace(armature, skin=NO_SKIN), up_hint, {}))
    if not bodies:
        raise PosewrightError("it has no pair of arms above a pair of legs")
    _check_biped(evidence, *bodies[0])
    maps = [_named(armature, _roles(evidence, *_left_first(evidence, *body), {})) for body in bodies]
    longer = (_lengthened(evidence, pair) for pair in bodies[0])
    other = _named(armature, _roles(evidence, *_left_first(evidence, *longer), {}))
    return maps if other in maps else [maps[0], other, *maps[1:]]


def _extent(armature: Armature) -> float:
    """Of the bulk of its deforming bones, whatever lies far off."""
    heads = armature.heads[armature.skinned if armature.skinned.any() else armature.deforms]
    return float(length(np.ptp(np.quantile(heads, _BULK, axis=0), axis=0)))


def _is_credible(armature: Armature, declared: BoneMap) -> bool:
    """Whether it has all four limbs, and each joint is about as far from the next as its twin is."""
    if not all(role in declared for role in REQUIRED):
        return False
    at = {role: armature.heads[armature.index[name]] for role, name in declared.items()}
    for limb in LIMBS[::2]:
        roles = ["hips", *(role for role in limb if role in at and other_side(role) in at)]
        left, right = (length(np.diff([at[side(role)] for role in roles], axis=0)) for side in (str, other_side))
        if (np.abs(left - right) > _LOPSIDED * np.maximum(left, right)).any():
            return False
    return True


def _on_hips(armature: Armature, tree: Tree, bones: dict[str, int]) -> Tree:
    """The tree with the spine growing from the declared hips. A pelvis may hang beside the spine, or from it."""
    hips = bones["hips"]
    arm = bones["upper_arm.L"]
    if not (hips in tree.parents and arm in tree.parents) or (fork := tree.fork(hips, arm)) in (hips, -1):
        return tree
    spine = tree.between(fork, arm)[fork in hierarchy(armature).above(hips)]
    return Tree(tree.parents | {hips: -1, spine: hips})


def _bodies(evidence: Evidence, up_hint: Array) -> Gradual[list[tuple[_Pair, _Pair]]]:
    """The best pairings of legs and arms."""
    legs, arms = yield from _pairs(evidence)
    scored = ((_body_score(evidence, leg, arm, up_hint), leg, arm) for leg in legs for arm in arms)
    headless = sorted((body for body in scored if body[0] > -40), key=lambda body: -body[0])[:_SHORTLIST]
    yield
    whole = [(score + _head_score(evidence, leg, arm), leg, arm) for score, leg, arm in headless]
    whole.sort(key=lambda body: -body[0])
    return [(leg, arm) for score, leg, arm in whole[:_MOST_READINGS] if score > whole[0][0] - _RIVAL_MARGIN]


def _head_score(evidence: Evidence, legs: _Pair, arms: _Pair) -> float:
    found = _head(evidence, legs, arms)
    return float(np.clip(found[0], *_HEAD_SCORES)) if found else _HEAD_SCORES[0]


def _check_biped(evidence: Evidence, legs: _Pair, arms: _Pair) -> None:
    trunk = arms.centre - legs.centre
    upwards = legs.centre - legs.far
    hands_are_free = dot(arms.centre - legs.far, unit(upwards)) > 1.5 * arms.limbs[0].length
    if angle_between(trunk, upwards) > (_STOOPED_SPINE if hands_are_free else _STEEPEST_SPINE):
        raise PosewrightError("its spine lies across its legs, as an animal's does")
    arm = arms.limbs[0]
    # A wing has no hand, and most of it may be feathers.
    span = arm.length if arm.end is not None else max(arm.length, evidence.reach[arm.upper] / (1 + ARM.end))
    reach = span / legs.limbs[0].length
    stubby = arm.lower is None and evidence.reach[arm.upper] < 0.5 * evidence.reach[legs.limbs[0].upper]
    if stubby or (reach > 2 and span > 3 * length(trunk)):
        raise PosewrightError("it has wings or fins for arms, as an animal does")


def _lengthened(evidence: Evidence, pair: _Pair) -> _Pair:
    """With each limb starting one bone earlier, if that lies in line: it may be a first piece, and not a clavicle."""
    limbs = []
    for limb in pair.limbs:
        before = evidence.tree.parents[limb.upper]
        if limb.upper != limb.branch and limb.lower is not None:
            joints = evidence.heads[[before, limb.upper, limb.lower]]
            limb = replace(limb, upper=before) if angle_between(*np.diff(joints, axis=0)) < _IN_LINE else limb
        limbs.append(limb)
    return _pair(evidence, pair.score, pair.parent, *limbs)


def _left_first(evidence: Evidence, legs: _Pair, arms: _Pair) -> tuple[_Pair, _Pair]:
    arms = arms if dot(arms.across, legs.across) > 0 else arms.swapped()
    return (legs, arms) if _leftness(evidence, legs, arms) >= 0 else (legs.swapped(), arms.swapped())


def _roles(evidence: Evidence, legs: _Pair, arms: _Pair, declared: dict[str, int]) -> dict[str, int | None]:
    bones = _torso(evidence, legs, arms, declared)
    for side, leg, arm in zip(SIDES, legs.limbs, arms.limbs, strict=True):
        parts = _leg(evidence, leg, unit(cross(legs.across, arms.centre - legs.centre))) | _arm(evidence, arm)
        bones |= {f"{part}.{side}": bone for part, bone in parts.items()}
    return {role: bone for role, bone in bones.items() if bone not in declared.values()} | declared


def _named(armature: Armature, bones: dict[str, int | None]) -> BoneMap:
    return {role: armature.names[bone] for role in MAP_ROLES if (bone := bones.get(role)) is not None}


def _pair(evidence: Evidence, score: float, parent: int, first: Limb, second: Limb) -> _Pair:
    starts = evidence.heads[[first.upper, second.upper]]
    far = np.array(
        [evidence.far[limb.upper] if limb.end is None else evidence.heads[limb.end] for limb in (first, second)]
    )
    return _Pair(score, parent, (first, second), starts.mean(0), starts[0] - starts[1], far.mean(0))


def _declared_pair(evidence: Evidence, kind: Kind, bones: dict[str, int]) -> _Pair:
    parent = evidence.tree.fork(*(bones[f"{kind.parts[0]}.{side}"] for side in SIDES))
    limbs = []
    for side in SIDES:
        upper = bones[f"{kind.parts[0]}.{side}"]
        lower, end = (bones.get(f"{part}.{side}") for part in kind.parts[1:])
        span = evidence.reach[upper] if end is None else evidence.distance(upper, end)
        limbs.append(Limb(0, evidence.tree.between(parent, upper)[1], upper, lower, end, span))
    return _pair(evidence, 0, parent, *limbs)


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
                pairs.append(_pair(evidence, score, parent, first, second))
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
    trunk = arms.centre - legs.centre
    leg = legs.limbs[0].length
    score = legs.score + arms.score - 3 * (tree.fork(legs.parent, arms.parent) == arms.parent)
    score -= oddity(float(length(trunk)) / leg, 0.62, 0.4) + oddity(arms.limbs[0].length / leg, 0.7, 0.4)
    score -= 6 * (1 - abs(float(dot(unit(arms.across), unit(legs.across)))))
    score -= 6 * sum(abs(float(dot(unit(pair.across), unit(trunk)))) for pair in (legs, arms))
    score -= 2 * float(angle_between(trunk, legs.centre - legs.far) > 2)
    return score + float(dot(unit(trunk), up_hint))


def _head(evidence: Evidence, legs: _Pair, arms: _Pair) -> tuple[float, int] | None:
    """The likeliest head above these arms, with its score."""
    tree = evidence.tree
    armature = evidence.armature
    limbs = {limb.branch for pair in (legs, arms) for limb in pair.limbs}
    trunk = arms.centre - legs.centre
    span = max(float(length(trunk)), 1e-9)
    spine = list(tree.above(arms.parent))[:2]  # The head may grow beside the bone that carries the arms.
    best = None
    level = [child for bone in spine for child in tree.children[bone] if child not in (*limbs, *spine)]
    for _ in range(7):
        level = sorted(level, key=lambda bone: abs(dot(evidence.heads[bone] - arms.centre, arms.across)))
        del level[_MOST_BRANCHES:]
        for bone in level:
            offset = (evidence.heads[bone] - arms.centre) / span
            height = float(dot(offset, trunk)) / span
            if height < -0.1:
                continue
            bulk = float(dot(armature.centres[bone] - evidence.heads[bone], trunk)) / span**2
            score = 1.5 * evidence.named(bone, "head") + 3 * (evidence.hints[bone].parts == {"head"})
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
                ends = np.array([evidence.far[limb.end], evidence.armature.tips[limb.end]]) - heads[limb.end]
                ahead = dot(max(ends, key=length), forward) / (_PLAIN_FOOT * limb.length)  # Its child may be a heel.
                vote += (1 if trusted else 0.2) * float(np.clip(ahead, -1, 1))
    return vote


def _torso(evidence: Evidence, legs: _Pair, arms: _Pair, declared: dict[str, int]) -> dict[str, int | None]:
    tree = evidence.tree
    heads = evidence.heads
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
    hips = declared.get("hips", hips)
    spine = tree.between(hips, arms.parent)[1:]
    found = _head(evidence, legs, arms)
    head = declared.get("head", found[1] if found else None)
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


def _leg(evidence: Evidence, leg: Limb, forward: Array) -> dict[str, int | None]:
    toe = _toe(evidence, leg.end, forward, evidence.heads[leg.end or leg.upper] - evidence.heads[leg.upper])
    return {"thigh": leg.upper, "shin": leg.lower, "foot": leg.end, "toe": toe}


def _toe(evidence: Evidence, foot: int | None, forward: Array, down: Array) -> int | None:
    """The one bone that bends the front of the foot. A foot with five separate toes has none."""
    if foot is None:
        return None
    heads = evidence.heads
    toward = evidence.far[foot] - evidence.heads[foot]
    along = dot(heads - heads[foot], toward) / max(dot(toward, toward), 1e-18)
    level = evidence.tree.children[foot]
    while level:
        level = [bone for bone in level if not evidence.bare(bone) and evidence.named(bone, "toe") > -2]
        ahead = [bone for bone in level if along[bone] > 0.25 and dot(evidence.far[bone] - heads[foot], forward) > 0]
        if len(ahead) > 3:
            return None
        if ahead:
            toe = max(ahead, key=lambda bone: (evidence.mass[bone], evidence.depth[bone], evidence.named(bone, "toe")))
            return _at_floor(evidence, foot, toe, down)
        level = [child for bone in level for child in evidence.tree.children[bone]]
    return None


def _at_floor(evidence: Evidence, foot: int, toe: int, down: Array) -> int:
    """A leg that walks on its toes has more joints between its ankle and the ground."""
    chain = [bone for bone in digit(evidence.tree, toe, evidence.armature.skinned) if not evidence.bare(bone)]
    drops = dot(evidence.heads[chain] - evidence.heads[foot], down)
    if dot(evidence.far[foot] - evidence.heads[foot], down) < _RAISED_HEEL * dot(down, down):
        return toe
    return next((bone for bone, drop in zip(chain, drops, strict=True) if drop > 0.8 * drops.max()), toe)
