"""Find the fingers of a hand."""

import numpy as np

from ..body.rotations import Array, angle_between, dot, length, unit
from .limbs import Evidence
from .names import FINGERS
from .tree import Tree

_BY_COUNT = {1: ("middle",), 2: ("index", "ring"), 3: ("index", "middle", "ring"), 4: FINGERS[1:]}


def digit(tree: Tree, first: int, skinned: Array) -> list[int]:
    """The longest chain of bones from `first`, through the skinned ones where there is a choice."""
    chain = [first]
    while children := tree.children[chain[-1]]:
        chain.append(max(children, key=lambda child: (skinned[below := tree.below(child)].sum(), len(below))))
    return chain


def find_fingers(evidence: Evidence, hand: int) -> dict[str, int]:
    """The first bone of each finger: the one at the knuckle, or at the wrist for the thumb."""
    heads = evidence.heads
    wrist = evidence.heads[hand]
    chains = [digit(evidence.tree, first, evidence.armature.skinned) for first in _fans(evidence, hand)]
    chains = sorted(chains, key=lambda chain: (evidence.bare(chain[0]), -len(chain)))[:5]
    if len(chains) < 2 and not any("finger" in evidence.hints[chain[0]].parts for chain in chains):
        return {}

    def name_of(chain: list[int]) -> str | None:
        return next((name for bone in chain for name in FINGERS if name in evidence.hints[bone].parts), None)

    def thumbness(chain: list[int]) -> float:
        """A thumb ends nearer the wrist than the fingers do, and points away from them."""
        others = np.mean([heads[other[-1]] for other in chains if other is not chain], axis=0) - wrist
        own = heads[chain[-1]] - wrist
        return float(angle_between(own, others) - length(own) / max(length(others), 1e-9))

    named = {name: chain for chain in chains if (name := name_of(chain))}
    if len(named) < len(chains):
        if len(chains) == 1:
            return {"middle": chains[0][0]}
        thumb = named.get("thumb") or max(chains, key=thumbness)
        rest = [chain for chain in chains if chain is not thumb]
        knuckles = heads[[_knuckle(evidence, chain, hand) for chain in rest]]
        across = unit(knuckles[length(knuckles - knuckles[0]).argmax()] - knuckles[0])
        across *= np.sign(dot(knuckles.mean(0) - heads[thumb[-1]], across))
        rest = [rest[place] for place in np.argsort(knuckles @ across)]
        named = {"thumb": thumb, **dict(zip(_BY_COUNT[len(rest)], rest, strict=True))}
    return {name: chain[0] if name == "thumb" else _knuckle(evidence, chain, hand) for name, chain in named.items()}


def _fans(evidence: Evidence, bone: int) -> list[int]:
    """The first bones of the separate chains below a hand, through any palm bones that hold several."""
    children = [
        child
        for child in evidence.tree.children[bone]
        if not (evidence.bare(child) and evidence.depth[child] < 3)
        and not evidence.hints[child].parts & {"extra", "twist"}
    ]
    firsts = []
    for child in [child for child in children if evidence.depth[child] > 1] or children:
        forks = sum(evidence.depth[below] > 1 for below in evidence.tree.children[child]) > 1
        firsts += _fans(evidence, child) if forks else [child]
    return firsts


def _knuckle(evidence: Evidence, chain: list[int], hand: int) -> int:
    """Skip a metacarpal: it starts near the wrist and is longer than the way there."""
    if len(chain) > 2 and evidence.distance(chain[0], chain[1]) > 0.9 * evidence.distance(hand, chain[0]):
        return chain[1]
    return chain[0]
