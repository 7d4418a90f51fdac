import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import dot, from_rotvec
from posewright.core.body.skeleton import RELAXED
from posewright.core.contacts.capsules import capsules_of
from posewright.core.contacts.collisions import Collisions
from posewright.core.contacts.detection import detect
from posewright.core.contacts.floor import SITES, Floor
from posewright.core.contacts.support import Hints
from posewright.core.contacts.surface import Surface
from posewright.core.solver.angles import LOWER, UPPER, from_angles, on_both_sides
from posewright.core.solver.expressions import frames_of

VOLUMES = {"capsules": capsules_of(CANONICAL), "surface": Surface(CANONICAL, [RELAXED])}


def random_frames(count):
    random = np.random.default_rng(0)
    angles = random.uniform(LOWER, UPPER, (count, *LOWER.shape))
    return frames_of(from_angles(angles, from_rotvec(random.normal(size=(count, 3))), np.zeros((count, 3))), CANONICAL)


def posed(**degrees):
    return Pose.from_local(on_both_sides({"upper_arm": (0, 80, 0)} | degrees), np.zeros(3)).grounded()


def test_both_volumes_agree_on_a_body_without_a_mesh():
    frames = random_frames(20)
    capsules, surface = VOLUMES.values()
    assert surface.heights(frames) == pytest.approx(capsules.heights(frames), abs=0.008)
    near = np.abs(capsules.gaps(frames) - 0.02) < 0.03

    def gaps(volume):
        poses, _, vectors, normals = volume.separations(frames, lambda _: near)
        return dot(vectors[:, None] @ frames[poses], normals[:, None] @ frames[poses])

    assert near.sum() > 20
    assert gaps(surface) == pytest.approx(gaps(capsules), abs=0.012)


@pytest.mark.parametrize("make", [Floor.under, Collisions.within])
@pytest.mark.parametrize("volume", VOLUMES)
def test_a_term_costs_each_pose_of_a_batch_what_it_costs_alone(volume, make):
    def costs(frames):
        rules = make(VOLUMES[volume])(frames)
        return rules.cost(rules.errors(frames))

    frames = random_frames(8)
    together = costs(frames)
    assert len(set(together.round(6))) > 3
    assert together == pytest.approx([costs(one[None])[0] for one in frames])


@pytest.mark.parametrize("make", [Floor.under, Collisions.within])
def test_what_is_tolerated_is_no_error(make):
    frames = random_frames(8)
    assert make(VOLUMES["surface"], frames)(frames).errors(frames).max(initial=0) < 0.1


def test_support_is_seen_from_the_shape_unless_it_is_hinted():
    standing, sitting = posed(), posed(thigh=(-90, 0, 0), shin=(90, 0, 0))
    poses = Pose.stack([standing, sitting, posed(shin=(90, 0, 0), foot=(60, 0, 0)), standing.raised(0.3), sitting])
    hints = [Hints()] * 4 + [Hints(seated=False)]
    supports = [each.support for each in detect(poses, VOLUMES["surface"], hints)]
    resting = [{site for site, index in SITES.items() if each.weights[index] > 0.5} for each in supports]
    assert resting[0] == resting[1] == {"foot.L", "foot.R"}
    assert resting[2] >= {"knee.L", "knee.R"}
    assert (resting[3], supports[3].flight) == (set(), pytest.approx(0.3, abs=0.002))
    assert [each.seated for each in supports] == [False, True, False, False, False]
    assert [each.balanced > 0 for each in supports] == [True, False, False, False, False]


def test_a_hanging_hand_only_brushes_the_thigh_unless_it_was_put_there():
    hanging = posed(upper_arm=(0, 90, 0))
    brushing, put = detect(Pose.stack([hanging] * 2), VOLUMES["surface"], [Hints(), Hints(placed_hands=(True, False))])
    assert brushing.links == []
    assert {link.parts[0] for link in put.links if link.contact > 0.5} == {"hand.L"}
