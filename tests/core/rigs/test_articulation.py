from itertools import product

import numpy as np
import pytest

from posewright.core.body.rotations import from_quaternion, rotate, unit
from posewright.core.gradual import finished
from posewright.core.rigs.articulation import cheapest_tree
from posewright.core.rigs.hinges import on_hinge


def is_tree(parents):
    nodes = np.arange(len(parents))
    for _ in parents:
        nodes = np.array(parents)[nodes]
    return not nodes.any()


@pytest.mark.parametrize("seed", range(20))
def test_no_tree_is_cheaper_than_the_cheapest(seed):
    costs = np.random.default_rng(seed).random((6, 6))
    costs[0] = np.inf
    costs[1:, 0] += 1  # which makes cycles likely

    def cost(parents):
        return costs[range(1, 6), parents[1:]].sum()

    found = finished(cheapest_tree(costs))
    trees = filter(is_tree, ([0, *parents] for parents in product(range(6), repeat=5)))
    assert is_tree([0, *found[1:]])
    assert cost(found) == pytest.approx(min(map(cost, trees)))


@pytest.mark.parametrize("seed", range(20))
def test_a_skew_hinge_points_both_segments_and_only_bends(seed):
    rng = np.random.default_rng(seed)
    segments = np.array([(1, 0, 0), (1, 0, 0)]) + rng.normal(0, 0.05, (2, 3))
    hinge = unit(np.array([0, 0, 1]) + rng.normal(0, 0.08, 3))
    upper = from_quaternion(rng.normal(size=4))
    half = rng.uniform(0.3, 1)
    turns = np.stack([upper, upper @ from_quaternion(np.array([np.cos(half), 0, 0, np.sin(half)]))])
    hinged = on_hinge(turns, segments, hinge)
    np.testing.assert_allclose(rotate(hinged, segments), rotate(turns, segments), atol=0.005)
    np.testing.assert_allclose(hinged[0] @ hinge, hinged[1] @ hinge, atol=1e-9)
