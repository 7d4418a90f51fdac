import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX, ROLES
from posewright.core.contacts.capsules import capsules_of
from posewright.core.contacts.collisions import Collisions
from posewright.core.contacts.floor import Floor
from posewright.core.solver.angles import LOWER, UPPER, from_angles, to_angles, turning_axes
from posewright.core.solver.derivatives import linearise
from posewright.core.solver.expressions import WORLD, direction, frames_of, point
from posewright.core.solver.rules import LENGTH, Rules
from posewright.core.solver.solve import solve
from posewright.core.solver.unknowns import Freedom

FLOOR = Floor.under(capsules_of(CANONICAL))
COLLISIONS = Collisions.within(capsules_of(CANONICAL))


def one(vector, axis, *numbers):
    return Rules.of(vector[None], axis, *numbers)


def random_state(count, seed=0):
    random = np.random.default_rng(seed)
    angles = random.uniform(LOWER, UPPER, (count, *LOWER.shape))
    angles[:, 0] = 0
    return angles, from_rotvec(random.normal(size=(count, 3))), random.normal(size=(count, 3))


def reach(role, target, body=CANONICAL):
    wrist = point(INDEX[role], body.rest[INDEX[role]], body)
    return one(wrist - direction(WORLD, np.array(target)), LENGTH, 0, 0, 0.005)


def test_angles_round_trip():
    angles, hips, root = random_state(100)
    assert np.allclose(to_angles(from_angles(angles, hips, root)), angles, atol=1e-6)


def test_limits_are_the_same_on_both_sides():
    angles = to_angles(from_angles(*random_state(100)).mirrored())
    assert ((angles > LOWER - 1e-6) & (angles < UPPER + 1e-6)).all()


def test_the_jacobian_matches_finite_differences():
    angles, hips, root = random_state(3)
    angles[:, 0] = 0.3
    random = np.random.default_rng(1)
    spots = [point(joint, random.normal(size=3), CANONICAL) for joint in range(len(ROLES))]
    rules = [one(spots[j] - spots[j - 7], direction(j - 1, np.array([0, 0.6, 0.8])), 9, 9, 1) for j in range(1, 21)]
    rules += [one(spot, LENGTH, 0, 0, 2) for spot in spots]

    def linearised(angles, root):
        pose = from_angles(angles, hips, root)
        frames, batch = frames_of(pose, CANONICAL), Rules.join(rules).for_batch(3)
        return linearise(batch, batch.measure(frames), np.arange(3), frames, turning_axes(angles, hips, pose))

    errors, jacobian, _ = linearised(angles, root)
    for unknown, step in enumerate(np.eye(jacobian.shape[-1]) * 1e-6):
        moved = linearised(angles + step[:-3].reshape(-1, 3), root + step[-3:])[0]
        assert np.allclose((moved - errors) / 1e-6, jacobian[..., unknown], atol=1e-4)


@pytest.mark.parametrize("scale", [0.01, 1, 30])
def test_a_wrist_reaches_its_target_at_any_scale(scale):
    body, target = CANONICAL.scaled(scale), np.array([0.2, -0.4, 1.2]) * scale
    rules = reach("hand.L", target, body).stricter(1 / scale)
    solved = solve(Pose.stack([Pose.rest(body)]), [rules], body)
    assert solved.joints(body)[0, INDEX["hand.L"]] == pytest.approx(target, abs=0.002 * scale)


def test_locked_joints_stay_and_the_rest_keep_their_limits():
    start = from_angles(*random_state(5))
    locked = np.array([role.endswith(".R") for role in ROLES])
    solved = solve(start, [reach("hand.R", (0, 0, 0)), reach("foot.L", (3, 0, 0))], freedom=Freedom(locked=locked))
    assert np.allclose(solved.local()[:, locked], start.local()[:, locked], atol=1e-6)
    assert ((to_angles(solved) > LOWER - 1e-6) & (to_angles(solved) < UPPER + 1e-6)).all()


def test_a_pose_does_not_depend_on_its_batch():
    start = from_angles(*random_state(6))
    terms = [FLOOR, COLLISIONS]
    assert np.allclose(solve(start, terms)[2].joints(), solve(start[2:3], terms)[0].joints(), atol=1e-6)


def test_tangled_poses_come_apart_and_out_of_the_floor():
    start = from_angles(*random_state(30))
    solved = solve(start, [FLOOR, COLLISIONS], steps=40)
    frames = frames_of(solved, CANONICAL)
    assert solved.clearance().min() > -0.003
    assert COLLISIONS(frames).errors(frames).max(initial=0) < 1


def test_rounding_does_not_decide_whether_a_rule_at_its_limit_holds():
    angles, hips, root = random_state(20)
    start, floor = from_angles(0.5 * angles, hips, root).grounded(), FLOOR
    above, below = (solve(start.raised(lift), [floor, reach("hand.L", (0, 0, 0))], steps=3) for lift in (1e-9, -1e-9))
    assert np.abs(above.joints() - below.joints()).max() < 1e-5


def test_a_rule_that_is_out_of_reach_pulls_no_harder_for_being_further_off():
    hips = point(0, CANONICAL.rest[0], CANONICAL)

    def shift(distance):
        far = one(hips, direction(WORLD, np.array([1.0, 0, 0])), distance, distance, 1, 0.1)
        return solve(Pose.rest()[None], [far], steps=60).root[0, 0]

    assert [shift(5), shift(50)] == pytest.approx([0.2, 0.2], abs=0.005)  # a pull of 0.1 against a stiffness of 0.5


def test_anchored_hips_stay_in_place():
    start = Pose.stack([Pose.rest()] * 2)
    solved = solve(start, [reach("hand.L", (2, 0, 1))], freedom=Freedom(anchored=np.array([True, False])))
    assert solved.root[0] == pytest.approx(start.root[0])
    assert solved.root[1, 0] > 1
