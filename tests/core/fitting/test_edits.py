import numpy as np
import pytest

from posewright.core import pipeline
from posewright.core.body.body import CANONICAL, CAPSULES
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec, length
from posewright.core.body.skeleton import FORWARD, INDEX, RELAXED, ROLES, UP, mask_of
from posewright.core.body.stance import Stance
from posewright.core.contacts.segments import nearest_points
from posewright.core.contacts.surface import Surface
from posewright.core.fitting.edits import blended
from posewright.core.fitting.variations import most_distinct, set_apart
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.table import facts_named
from posewright.core.intent.intent import Intent
from posewright.core.intent.settle import settle
from posewright.core.request import Request, draws
from posewright.core.solver.angles import LOWER, UPPER, from_angles, to_angles

from .fitting import edited, fitted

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
    placed = Stance(rng.normal(size=3) * (1, 1, 0), rng.uniform(-3, 3)).to_scene(pose)
    assert Stance.of(placed).to_local(placed).joints() == pytest.approx(pose.joints(), abs=0.06)
    stance = Stance.of(placed)
    assert stance.to_scene(stance.to_local(placed)).joints() == pytest.approx(placed.joints())


def test_only_a_step_or_a_real_turn_is_a_placement():
    sway = Stance(np.array([0.1, 0.1, 0]), 0.5).deliberate(BODY)
    step = Stance(np.array([2.0, 0, 0]), -2.0).deliberate(BODY)
    assert (*sway.position, sway.heading) == (0, 0, 0, 0)
    assert (*step.position, step.heading) == (2, 0, 0, -2)


def test_merging_moves_only_what_hangs_from_the_chosen_joints():
    old, new, chosen = random_pose(0), random_pose(1), ["upper_arm.L", "forearm.L"]
    merged = old.merged(new, mask_of(chosen))
    still = ~mask_of([*chosen, "hand.L"])
    assert merged.joints()[still] == pytest.approx(old.joints()[still])
    assert merged.local()[INDEX["forearm.L"]] == pytest.approx(new.local()[INDEX["forearm.L"]])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blend_runs_from_one_pose_to_the_other_on_the_floor(seed):
    old, new = random_pose(seed), random_pose(seed + 50)
    assert blended(old[None], new[None], 0, Surface(BODY, [RELAXED]))[0].joints() == pytest.approx(old.joints())
    assert blended(old[None], new[None], 1, Surface(BODY, [RELAXED]))[0].joints() == pytest.approx(new.joints())
    assert blended(old[None], new[None], 0.5, Surface(BODY, [RELAXED]))[0].clearance() == pytest.approx(0, abs=1e-3)


def test_exaggeration_pushes_a_lean_and_softening_eases_it():
    pose = posed(spine=(15, 0, 0), chest=(10, 0, 0))
    leans = [angle_between(edited(pose, exaggeration=x).rotations[INDEX["chest"]] @ UP, UP) for x in (-1, 0, 1)]
    assert np.degrees(leans) == pytest.approx([12.5, 25, 37.5], abs=2)


@pytest.mark.parametrize("amount", [-1, 1])
def test_exaggeration_keeps_contacts(amount):
    facts = facts_named("hand.L=on_hip", "foot.L=planted", "foot.R=planted")
    start = posed(spine=(10, 10, 0), upper_arm_L=(0, 45, 10), forearm_L=(0, 0, -90), thigh_L=(-30, -10, 0))
    pose = settle(start[None], [Intent(facts)], steps=60)[0]
    assert misses(pose, facts).max() < 1
    pushed = edited(pose, exaggeration=amount)
    assert misses(pushed, facts).max() < 1
    assert length(pushed.joints() - pose.joints()).max() > 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_exaggeration_keeps_limits_and_the_floor(seed):
    pushed = edited(random_pose(seed), exaggeration=1)
    angles = to_angles(pushed)
    assert (np.clip(angles, LOWER, UPPER) - angles) == pytest.approx(0, abs=0.02)
    assert pushed.clearance() == pytest.approx(0, abs=0.01)


def test_lying_stays_lying_when_pushed():
    pushed = edited(posed(hips=(-90, 0, 0)), exaggeration=1)
    assert pushed.joints()[:, 2].max() < 0.3


@pytest.mark.parametrize("target", [(2, -2, 1), (-1, -0.3, 2.2), (0, -0.6, 1)])
def test_the_face_turns_to_the_target_and_the_legs_stay(target):
    pose = posed(head=(0, 10, 30))
    aimed = edited(pose, look_at=np.array(target, float))
    eyes = aimed.carry(np.array([[0, -0.02, 1.645]]), np.array([INDEX["head"]]))[0]
    assert np.degrees(angle_between(aimed.rotations[INDEX["head"]] @ FORWARD, target - eyes)) < 1
    assert aimed.joints()[INDEX["thigh.L"] :] == pytest.approx(pose.joints()[INDEX["thigh.L"] :])


def test_a_neck_does_not_turn_backwards():
    aimed = edited(posed(), look_at=np.array([0.2, 3, 1.6]))
    assert np.degrees(angle_between(aimed.rotations[INDEX["head"]] @ FORWARD, FORWARD)) == pytest.approx(90, abs=1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pins", [["hand.L"], ["foot.L", "foot.R"], ["hips"], ["hand.L", "hand.R", "foot.L", "foot.R"]])
def test_pins_hold_within_two_millimetres(seed, pins):
    old, joints = random_pose(seed), [INDEX[role] for role in pins]
    held = fitted(random_pose(seed + 50), present=old, pins=tuple(pins), adapt=False)
    assert length(held.joints()[joints] - old.joints()[joints]).max() < 0.002
    assert held.clearance() > -0.01


def test_a_pin_moves_only_free_joints():
    old, free = random_pose(0), ["upper_arm.L", "forearm.L", "hand.L", "chest"]
    held = fitted(random_pose(1), present=old, pins=("hand.L",), selection=tuple(free), adapt=False)
    assert length(held.joints() - old.joints())[INDEX["hand.L"]] < 0.002
    assert held.joints()[INDEX["thigh.L"] :] == pytest.approx(old.joints()[INDEX["thigh.L"] :], abs=1e-6)


def test_distinct_poses_pass_over_duplicates():
    a, b, c = map(random_pose, range(3))
    assert sorted(most_distinct(Pose.stack([a, a, b, b, c]), 3)) == [0, 2, 4]
    assert most_distinct(Pose.stack([a, a]), 5) == [0, 1]


def test_only_a_twin_is_set_apart():
    a, b = random_pose(0), random_pose(1)
    assert set_apart(b, Pose.stack([a]), 0.12) is b
    assert length(set_apart(a, Pose.stack([a, b]), 0.12).joints() - a.joints()).max() >= 0.12


def generated(prompt):
    (result,) = pipeline.run(Request(draws(prompt)))
    return fitted(result.pose)


def gap(pose, first, second):
    capsules = [CAPSULES[first], CAPSULES[second]]
    return length(nearest_points(*pose.capsule_ends()[capsules])[2]) - CANONICAL.radii[capsules].sum()


@pytest.mark.parametrize("amount", [-1, -0.4, 0.4, 1])
def test_the_thinker_keeps_an_elbow_on_the_thigh_and_a_hand_at_the_chin(amount):
    pose = generated("the thinker")
    changed = edited(pose, exaggeration=amount)
    side = min("LR", key=lambda side: gap(pose, f"hand.{side}", "head"))
    thigh = min(("thigh.L", "thigh.R"), key=lambda thigh: gap(pose, f"forearm.{side}", thigh))
    for pair in ((f"forearm.{side}", thigh), (f"hand.{side}", "head")):
        assert gap(pose, *pair) < 0.02
        assert gap(changed, *pair) == pytest.approx(gap(pose, *pair), abs=0.005)
    assert length(changed.root - pose.root) < 0.002
    assert length(changed.joints() - pose.joints()).max() > 0.03


@pytest.mark.parametrize("amount", [-1, 1])
@pytest.mark.parametrize(
    ("prompt", "roles"),
    [
        ("one foot on a box", ("foot.L", "foot.R")),
        ("foot on a step", ("foot.L", "foot.R")),
        ("sitting at a table, hands on the table", ("hand.L", "hand.R", "foot.L", "foot.R")),
    ],
)
def test_what_rests_on_something_unseen_keeps_its_height(prompt, roles, amount):
    pose = generated(prompt)
    changed = edited(pose, exaggeration=amount)
    assert np.abs(changed.joints() - pose.joints())[mask_of(roles), 2].max() < 0.005
    assert length(changed.joints() - pose.joints()).max() > 0.02


@pytest.mark.parametrize("amount", [-1, 1])
def test_a_foot_stays_on_the_other_knee(amount):
    pose = generated("sitting with the right ankle on the left knee")
    assert gap(pose, "shin.R", "thigh.L") < 0.02
    assert gap(edited(pose, exaggeration=amount), "shin.R", "thigh.L") < 0.02


@pytest.mark.parametrize("amount", [-0.4, 0.4])
@pytest.mark.parametrize(
    ("prompt", "parts"),
    [
        ("head on the desk asleep", ("forearm.L", "forearm.R")),
        ("sitting with feet up on the desk", ("foot.L", "foot.R")),
    ],
)
def test_what_a_seated_figure_rests_on_a_desk_stays_there(prompt, parts, amount):
    pose = generated(prompt)
    capsules = [CAPSULES[part] for part in parts]
    before, after = (each.capsule_ends()[capsules, :, 2].min(1) for each in (pose, edited(pose, exaggeration=amount)))
    assert before.min() > 0.6
    assert after == pytest.approx(before, abs=0.02)


def test_softening_leaves_crossed_shins_on_each_other():
    pose = generated("sitting cross-legged")
    assert gap(pose, "shin.L", "shin.R") < 0.02
    assert gap(edited(pose, exaggeration=-0.4), "shin.L", "shin.R") < 0.02


def test_arms_that_are_only_held_out_rest_on_nothing():
    hands = mask_of(("hand.L", "hand.R"))
    assert (Pose.rest().joints() - edited(Pose.rest(), exaggeration=-1).joints())[hands, 2].min() > 0.2
