from dataclasses import replace

import numpy as np
import pytest

from posewright.core import pipeline
from posewright.core.body.body import CANONICAL, CAPSULES
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec, inverse, length, to_rotvec
from posewright.core.body.skeleton import INDEX, MOVED_BY, PARENTS, RELAXED, ROLES, UP, mask_of
from posewright.core.body.stance import Stance
from posewright.core.contacts.surface import Surface
from posewright.core.fitting.steadying import steadied
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.table import facts_named
from posewright.core.intent.intent import Intent
from posewright.core.intent.settle import settle
from posewright.core.jobs import Retarget
from posewright.core.papers.proposal import proposed
from posewright.core.request import Options, Request
from posewright.core.rigs.volume import default_body
from posewright.core.runtime import Runtime
from posewright.core.scene import Moment, Scene
from posewright.core.solver.angles import LOWER, UPPER, to_angles

from .fitting import applying, fitted, result_of

RUNTIME = Runtime(device="cpu")


def built(head=1.0, **factors):
    offsets = (CANONICAL.rest - CANONICAL.rest[PARENTS]) * [[factors.get(role.split(".")[0], 1)] for role in ROLES]
    rest = MOVED_BY[:, 1:] @ offsets[1:]
    body = default_body(rest + UP * (0.08 - rest[INDEX["foot.L"], 2]))
    body.ends[CAPSULES["head"], :, 2] += 0.09 * (head - 1)
    body.radii[CAPSULES["head"]] = 0.09 * head
    return body


BODIES = {
    "stocky": built(head=2, shin=0.6, foot=0.6, forearm=0.9, hand=0.9, upper_arm=1.2),
    "lanky": built(head=0.9, shin=1.3, foot=1.3, forearm=1.3, hand=1.3),
}
STANDING = ("support=standing", "foot.L=planted", "foot.R=planted")
SEATED = ("support=chair", "foot.L=planted", "foot.R=planted")


def posed(facts=(), **degrees):
    """Angles are for the left side, and mirrored to the right. With facts, the pose is settled on them."""
    degrees = {"upper_arm": (0, 75, 0), "forearm": (0, 0, -10), "shin": (2, 0, 0)} | degrees
    turns = [
        np.multiply(degrees.get(role.split(".")[0], 0), (1, -1, -1) if ".R" in role else (1, 1, 1)) for role in ROLES
    ]
    pose = Pose.from_local(from_rotvec(np.radians(turns)), np.zeros(3)).grounded()
    if facts := facts_named(*facts):
        pose = settle(pose[None], [Intent(facts)], steps=60)[0]
        assert misses(pose, facts).max() <= 1
    return pose, facts


POSES = {
    "standing": posed(STANDING),
    "head": posed((*STANDING, "hand.L=on_ear", "hand.R=on_ear"), upper_arm=(-80, -20, -20), forearm=(0, 0, -130)),
    "hips": posed((*STANDING, "hand.L=on_hip", "hand.R=on_hip"), upper_arm=(70, 45, 20), forearm=(0, 0, -90)),
    "seated": posed(SEATED, thigh=(-90, 0, 0), shin=(90, 0, 0), upper_arm=(0, 50, 0)),
    "fours": posed(
        ("support=all_fours", "hand.L=on_floor", "hand.R=on_floor"),
        hips=(80, 0, 0),
        thigh=(-80, 0, 0),
        shin=(90, 0, 0),
        foot=(50, 0, 0),
        upper_arm=(0, 0, -85),
        forearm=(80, 0, -5),
        hand=(0, -60, 0),
    ),
}


def adapted(name, body, **settings):
    pose, facts = POSES[name]
    return fitted(pose, body, facts, **settings)


def underside(pose, body, *capsules):
    return min((pose.capsule_ends(body)[..., 2].min(-1) - body.radii)[CAPSULES[name]] for name in capsules)


def gap(pose, body, first, second):
    ends, shares = pose.capsule_ends(body), np.linspace(0, 1, 20)[:, None]
    a, b = (start + shares * (end - start) for start, end in ends[[CAPSULES[first], CAPSULES[second]]])
    return length(a[:, None] - b).min() - body.radii[CAPSULES[first]] - body.radii[CAPSULES[second]]


def degrees_apart(first, second):
    return np.degrees(length(to_rotvec(inverse(first.rotations) @ second.rotations)))


@pytest.fixture(params=BODIES)
def body(request):
    return BODIES[request.param]


@pytest.mark.parametrize("name", POSES)
def test_canonical_proportions_change_next_to_nothing(name):
    moved = adapted(name, CANONICAL.scaled(3)).joints(CANONICAL.scaled(3)) / 3 - POSES[name][0].joints()
    assert length(moved).max() < 0.02


def test_without_adapting_rotations_are_copied_onto_the_floor(body):
    result = result_of(applying(*POSES["fours"]), body, adapt=False, floor=0.5)
    copy = result.pose
    assert np.allclose(copy.rotations, result.generated.pose.rotations, atol=1e-7)
    assert copy.clearance(body) == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("name", POSES)
def test_adapted_poses_rest_on_the_floor_within_limits(name, body):
    pose = adapted(name, body, floor=-0.3)
    assert pose.clearance(body) == pytest.approx(-0.3, abs=0.006)
    assert np.clip(to_angles(pose), LOWER, UPPER) == pytest.approx(to_angles(pose), abs=1e-3)


@pytest.mark.parametrize(("name", "part"), [("head", "head"), ("hips", "pelvis")])
@pytest.mark.parametrize("with_facts", [True, False])
def test_hands_stay_on_what_they_touch(name, part, with_facts, body):
    pose, facts = POSES[name]
    result = fitted(pose, body, facts * with_facts)
    for hand in ("hand.L", "hand.R"):
        assert abs(gap(result, body, hand, part)) < 0.012


def test_copied_rotations_would_lose_those_contacts():
    assert gap(adapted("head", BODIES["stocky"], adapt=False), BODIES["stocky"], "hand.L", "head") < -0.03
    assert underside(adapted("fours", BODIES["stocky"], adapt=False), BODIES["stocky"], "thigh.L") > 0.03


def test_a_contact_that_is_only_approached_is_closed(body):
    near = POSES["hips"][0].blended(posed(upper_arm=(70, 10, 20), forearm=(0, 0, -70))[0], 0.4)
    assert gap(near, CANONICAL, "hand.L", "pelvis") > 0.06
    assert abs(gap(fitted(near, body, POSES["hips"][1]), body, "hand.L", "pelvis")) < 0.012


def test_knees_and_flat_palms_stay_on_the_floor(body):
    pose = adapted("fours", body)
    assert underside(pose, body, "thigh.L", "shin.L") < 0.01
    assert underside(pose, body, "hand.R") < 0.01
    assert np.degrees(angle_between(pose.rotations[INDEX["hand.R"]] @ UP, UP)) < 10


def test_relaxed_fingers_lie_flat_under_a_palm():
    def bearing_hands(pose, hands):
        return result_of(applying(pose, hands=hands)).hands

    assert bearing_hands(POSES["fours"][0], ("relaxed", "fist")) == ("flat", "fist")
    assert bearing_hands(POSES["hips"][0], RELAXED) == ("flat", "flat")
    assert bearing_hands(POSES["standing"][0], RELAXED) == RELAXED


def test_a_hanging_arm_stays_straight(body):
    upper, lower = adapted("standing", body).rotations[[INDEX["upper_arm.L"], INDEX["forearm.L"]], :, 0]
    assert np.degrees(angle_between(upper, lower)) < 20


@pytest.mark.parametrize("adapting", [True, False])
def test_a_jump_stays_in_the_air(body, adapting):
    jump = fitted(posed(shin=(60, 0, 0))[0].raised(0.4), body, adapt=adapting)
    assert jump.clearance(body) == pytest.approx(0.4 * body.leg_length / CANONICAL.leg_length, abs=0.01)


@pytest.mark.parametrize("with_facts", [True, False])
@pytest.mark.parametrize(("share", "dangling"), [(0.3, False), (0.55, False), (1.2, True)])
def test_a_seat_height_is_met_and_feet_dangle_from_a_high_one(body, with_facts, share, dangling):
    pose, facts = POSES["seated"]
    seat = share * body.leg_length
    pose = fitted(pose, body, facts * with_facts, seat=seat, floor=1).raised(-1)
    assert underside(pose, body, "pelvis") == pytest.approx(seat, abs=0.025)
    assert pose.clearance(body) > 0.2 if dangling else abs(pose.clearance(body)) < 0.01


def test_a_seat_height_leaves_a_standing_pose_alone(body):
    assert np.allclose(adapted("standing", body, seat=0.3).root, adapted("standing", body).root)


@pytest.mark.parametrize("adapting", [True, False])
@pytest.mark.parametrize("pins", [("foot.L", "foot.R"), ("hand.L",), ("hips", "foot.R"), ("hand.R", "foot.L")])
def test_pins_hold(body, pins, adapting):
    current = adapted("standing", body, floor=0.2)
    pose = adapted("seated", body, adapt=adapting, present=current, pins=pins, floor=0.2)
    joints = [INDEX[role] for role in pins]
    assert length(pose.joints(body) - current.joints(body))[joints].max() < 0.002
    assert degrees_apart(pose, current)[joints].max() < 2


def test_parts_that_may_not_move_do_not(body):
    current = adapted("seated", body)
    arm = ("upper_arm.L", "forearm.L", "hand.L")
    pose = adapted("head", body, present=current, selection=arm)
    assert degrees_apart(pose, current)[~mask_of(arm)].max() < 0.01
    assert length(pose.root - current.root) < 1e-3
    assert abs(gap(pose, body, "hand.L", "head")) < 0.015


def test_a_joint_that_the_rig_lacks_stays_straight():
    missing = tuple(f"{part}.{side}" for part in ("forearm", "hand", "shin", "foot", "toe") for side in "LR")
    pose = adapted("seated", replace(BODIES["stocky"], missing=missing))
    assert np.allclose(pose.local()[[INDEX[role] for role in missing]], np.eye(3), atol=1e-6)


def test_any_body_can_be_the_source_and_its_travel_is_scaled():
    source, body, stance = BODIES["lanky"], BODIES["stocky"], Stance(np.array([1.0, 2, 0]), 2.0)
    first = adapted("head", source)
    job = Retarget(Pose.stack([first, stance.to_scene(first)]), source, [RELAXED] * 2)
    _, pose = (result.pose for result in pipeline.run(Request([job], scene=Scene(body))))
    assert pose.heading() == pytest.approx(2, abs=0.05)
    assert pose.root[:2] == pytest.approx(stance.position[:2] * body.leg_length / source.leg_length, abs=0.05)
    assert abs(gap(pose, body, "hand.L", "head")) < 0.012


def test_the_network_changes_nothing_on_equal_proportions_and_something_on_others():
    pose = POSES["head"][0][None]
    assert degrees_apart(proposed(pose, CANONICAL, CANONICAL.scaled(2), RUNTIME), pose).max() < 0.01
    assert 1 < degrees_apart(proposed(pose, CANONICAL, BODIES["stocky"], RUNTIME), pose).max() < 45


def test_steadying_removes_flicker_but_keeps_the_motion_and_its_cuts():
    originals = Pose.stack([POSES["standing"][0]] * 8 + [POSES["fours"][0]] * 8)
    turns = np.zeros((16, len(ROLES), 3))
    turns[:8, INDEX["head"], 2] = 0.3 + 0.1 * (-1) ** np.arange(8)
    flickering = Pose(from_rotvec(turns) @ originals.rotations, originals.root)
    apart = np.radians(degrees_apart(steadied(flickering, originals, Surface(CANONICAL, [RELAXED])), originals))
    assert apart[2:8, INDEX["head"]] == pytest.approx(0.3, abs=0.03)
    assert apart[8:].max() < 0.005


@pytest.mark.parametrize("options", [Options(), Options(exaggeration=0.6, pins=("foot.L",))])
def test_each_pose_of_a_batch_is_solved_for_its_own_contacts_hands_and_moment(body, options):
    shapes = [("fist", "relaxed"), ("open", "grip"), RELAXED, ("flat", "flat"), RELAXED]
    jobs = [applying(*each, hands=hands) for each, hands in zip(POSES.values(), shapes, strict=True)]
    moments = [Moment(adapted(name, body)) for name in reversed(POSES)]
    together = pipeline.run(Request(jobs, scene=Scene(body, moments, seat=0.4), options=options))
    for job, moment, result in zip(jobs, moments, together, strict=True):
        (alone,) = pipeline.run(Request([job], scene=Scene(body, [moment], seat=0.4), options=options))
        assert length(result.pose.joints(body) - alone.pose.joints(body)).max() < 1e-6


def test_a_long_range_is_smoothed_across_the_batches_that_it_is_solved_in(monkeypatch):
    frames = Pose.stack([POSES["standing"][0].blended(POSES["head"][0], share) for share in np.linspace(0.5, 1, 12)])
    request = Request([Retarget(frames, CANONICAL, [RELAXED] * 12)], scene=Scene(BODIES["stocky"]))
    at_once = [result.pose.rotations for result in pipeline.run(request)]
    monkeypatch.setattr(pipeline.dispatch, "_FRAMES_TOGETHER", 5)
    assert np.allclose([result.pose.rotations for result in pipeline.run(request)], at_once, atol=1e-6)


def test_a_pin_on_a_stretched_limb_holds_where_its_end_really_is():
    present = adapted("seated", CANONICAL)
    stretch = np.zeros((len(ROLES), 3))
    stretch[INDEX["foot.L"]] = (0.01, -0.03, 0)
    scene = Scene(CANONICAL, [Moment(present, stretch=stretch)])
    (result,) = pipeline.run(Request([applying(*POSES["standing"])], scene=scene, options=Options(pins=("foot.L",))))
    assert length(result.pose.joints() - present.joints() - stretch)[INDEX["foot.L"]] < 0.002
