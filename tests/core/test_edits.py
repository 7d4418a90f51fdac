import numpy as np
import pytest

from posewright.core import edits
from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec, length
from posewright.core.body.skeleton import FORWARD, INDEX, ROLES, UP
from posewright.core.facts.settle import settle
from posewright.core.facts.vocabulary import misses
from posewright.core.solver.angles import LOWER, UPPER, from_angles, to_angles

SEEDS = range(8)
BODY = CANONICAL


def random_pose(seed):
    rng = np.random.default_rng(seed)
    angles = (LOWER + UPPER) / 2 + (UPPER - LOWER) * rng.uniform(-0.3, 0.3, LOWER.shape)
    angles[0] = 0
    return from_angles(angles, from_rotvec(rng.normal(0, 0.2, 3)), np.zeros(3)).centred().grounded()


def posed(**degrees):
    local = np.tile(np.eye(3), (len(ROLES), 1, 1))
    for name, turn in {"upper_arm_L": (0, 75, 0), "upper_arm_R": (0, -75, 0), **degrees}.items():
        local[INDEX[name.replace("_L", ".L").replace("_R", ".R")]] = from_rotvec(np.radians(turn))
    return Pose.from_local(local, np.zeros(3)).grounded()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stance_is_found_again_and_removed(seed):
    rng, pose = np.random.default_rng(seed), random_pose(seed)
    placed = edits.Stance(rng.normal(size=3) * (1, 1, 0), rng.uniform(-3, 3)).placed(pose)
    assert edits.Stance.of(placed).removed(placed).joints() == pytest.approx(pose.joints(), abs=0.06)
    stance = edits.Stance.of(placed)
    assert stance.placed(stance.removed(placed)).joints() == pytest.approx(placed.joints())


def test_only_a_step_or_a_real_turn_is_a_placement():
    sway = edits.Stance(np.array([0.1, 0.1, 0]), 0.5).deliberate(BODY)
    step = edits.Stance(np.array([2.0, 0, 0]), -2.0).deliberate(BODY)
    assert (*sway.position, sway.heading) == (0, 0, 0, 0)
    assert (*step.position, step.heading) == (2, 0, 0, -2)


def test_merging_moves_only_what_hangs_from_the_chosen_joints():
    old, new, chosen = random_pose(0), random_pose(1), ["upper_arm.L", "forearm.L"]
    merged = edits.merged(old, new, chosen)
    still = [INDEX[role] for role in edits.unmoved_by(chosen)]
    assert set(ROLES) - set(edits.unmoved_by(chosen)) == {*chosen, "hand.L"}
    assert merged.joints()[still] == pytest.approx(old.joints()[still])
    assert merged.local()[INDEX["forearm.L"]] == pytest.approx(new.local()[INDEX["forearm.L"]])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blend_runs_from_one_pose_to_the_other_on_the_floor(seed):
    old, new = random_pose(seed), random_pose(seed + 50)
    assert edits.blended(old, new, 0, BODY).joints() == pytest.approx(old.joints())
    assert edits.blended(old, new, 1, BODY).joints() == pytest.approx(new.joints())
    assert edits.blended(old, new, 0.5, BODY).clearance() == pytest.approx(0, abs=1e-3)


def test_exaggeration_pushes_a_lean_and_softening_eases_it():
    pose = posed(spine=(15, 0, 0), chest=(10, 0, 0))
    leans = [angle_between(edits.exaggerated(pose, x, BODY).rotations[INDEX["chest"]] @ UP, UP) for x in (-1, 0, 1)]
    assert np.degrees(leans) == pytest.approx([12.5, 25, 37.5], abs=2)


@pytest.mark.parametrize("amount", [-1, 1])
def test_exaggeration_keeps_contacts(amount):
    facts = ("hand.L=on_hip", "foot.L=planted", "foot.R=planted")
    start = posed(spine=(10, 10, 0), upper_arm_L=(0, 45, 10), forearm_L=(0, 0, -90), thigh_L=(-30, -10, 0))
    pose = settle(Pose.stack([start]), [facts], iterations=60)[0]
    assert misses(pose, facts).max() < 1
    pushed = edits.exaggerated(pose, amount, BODY)
    assert misses(pushed, facts).max() < 1
    assert length(pushed.joints() - pose.joints()).max() > 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_exaggeration_keeps_limits_and_the_floor(seed):
    pushed = edits.exaggerated(random_pose(seed), 1, BODY)
    angles = to_angles(pushed)
    assert (np.clip(angles, LOWER, UPPER) - angles) == pytest.approx(0, abs=0.02)
    assert pushed.clearance() == pytest.approx(0, abs=0.01)


def test_lying_stays_lying_when_pushed():
    pushed = edits.exaggerated(posed(hips=(-90, 0, 0)), 1, BODY)
    assert pushed.joints()[:, 2].max() < 0.3


@pytest.mark.parametrize("target", [(2, -2, 1), (-1, -0.3, 2.2), (0, -0.6, 1)])
def test_the_face_turns_to_the_target_and_the_legs_stay(target):
    pose = posed(head=(0, 10, 30))
    aimed = edits.looking_at(pose, np.array(target, float), BODY)
    eyes = aimed.carry(np.array([[0, -0.02, 1.645]]), np.array([INDEX["head"]]))[0]
    assert np.degrees(angle_between(aimed.rotations[INDEX["head"]] @ FORWARD, target - eyes)) < 1
    assert aimed.joints()[INDEX["thigh.L"] :] == pytest.approx(pose.joints()[INDEX["thigh.L"] :])


def test_a_neck_does_not_turn_backwards():
    aimed = edits.looking_at(posed(), np.array([0.2, 3, 1.6]), BODY)
    assert np.degrees(angle_between(aimed.rotations[INDEX["head"]] @ FORWARD, FORWARD)) == pytest.approx(90, abs=1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pins", [["hand.L"], ["foot.L", "foot.R"], ["hips"], ["hand.L", "hand.R", "foot.L", "foot.R"]])
def test_pins_hold_within_two_millimetres(seed, pins):
    old, joints = random_pose(seed), [INDEX[role] for role in pins]
    held = edits.pinned(random_pose(seed + 50), old, pins, BODY)
    assert length(held.joints()[joints] - old.joints()[joints]).max() < 0.002
    assert held.clearance() > -0.01


def test_a_pin_moves_only_free_joints():
    old, free = random_pose(0), ["upper_arm.L", "forearm.L", "hand.L", "chest"]
    held = edits.pinned(edits.merged(old, random_pose(1), free), old, ["hand.L"], BODY, free)
    assert length(held.joints() - old.joints())[INDEX["hand.L"]] < 0.002
    assert held.joints()[INDEX["thigh.L"] :] == pytest.approx(old.joints()[INDEX["thigh.L"] :])


def test_distinct_poses_pass_over_duplicates():
    a, b, c = map(random_pose, range(3))
    assert sorted(edits.most_distinct(Pose.stack([a, a, b, b, c]), 3)) == [0, 2, 4]
    assert edits.most_distinct(Pose.stack([a, a]), 5) == [0, 1]


def test_only_a_twin_is_set_apart():
    a, b = random_pose(0), random_pose(1)
    assert edits.set_apart(b, Pose.stack([a]), 0.12) is b
    assert length(edits.set_apart(a, Pose.stack([a, b]), 0.12).joints() - a.joints()).max() >= 0.12
