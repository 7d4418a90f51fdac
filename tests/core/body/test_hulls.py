from itertools import product

import numpy as np
import pytest
from scipy.optimize import nnls

from posewright.core.body.hulls import gaps, outermost, rough_gaps, sphere
from posewright.core.body.rotations import from_rotvec, length

BOX = np.array(list(product((-1, 1), repeat=3)), dtype=float)
PAIR = np.array([(0, 1)])


def measured(first, second):
    hulls = np.stack([first, second]).astype(np.float32)
    rough, normals = rough_gaps(hulls, PAIR)
    return rough[0], gaps(hulls, PAIR, normals, 0.002)


def exact_distance(first, second):
    differences = (first[:, None] - second).reshape(-1, 3)
    shares, _ = nnls(np.vstack([differences.T, np.full(len(differences), 100)]), np.array([0, 0, 0, 100.0]))
    return length(shares @ differences)


@pytest.mark.parametrize("seed", range(20))
def test_the_gap_between_two_limbs_is_their_distance(seed):
    random = np.random.default_rng(seed)
    first, second = (sphere(30) * (0.15, 0.04, 0.05) @ from_rotvec(random.normal(size=3) * 2) for _ in range(2))
    first += sphere(20)[seed] * 0.31
    rough, found = measured(first, second)
    assert rough - 1e-6 <= found.widths[0] <= exact_distance(first, second) + 1e-4
    assert found.widths[0] == pytest.approx(exact_distance(first, second), abs=0.004)


def test_an_overlap_is_negative_and_points_the_shortest_way_out():
    _, found = measured(BOX * 0.1 + (0, 0.17, 0.02), BOX * 0.1)
    assert found.widths[0] == pytest.approx(-0.03, abs=1e-4)
    assert found.normals[0] == pytest.approx((0, 1, 0), abs=1e-3)


def test_crossed_bars_meet_where_they_cross():
    _, found = measured(BOX * (0.3, 0.01, 0.01) + (0, 0.1, 0.05), BOX * (0.01, 0.3, 0.01) + (0.2, 0, 0))
    assert found.first[0] == pytest.approx((0.2, 0.1, 0.04), abs=0.003)
    assert found.second[0] == pytest.approx((0.2, 0.1, 0.01), abs=0.003)


def test_outermost_points_stand_for_the_whole_cloud():
    cloud = sphere(3000) * (1, 0.5, 0.3) * np.random.default_rng(0).random((3000, 1)) ** 0.1
    extents = cloud @ sphere(500).T
    assert (extents.max(0) - extents[outermost(cloud, 80)].max(0)).max() < 0.03
    assert set(outermost(np.concatenate([BOX, BOX / 2]), 20)) == set(range(8))
