"""Failures name a case by its number, so that the prompts of the final half stay unread."""

import re
import zlib
from collections import Counter

import numpy as np
import pytest

from posewright.benchmarks.prompts import anatomy, score
from posewright.benchmarks.prompts import vocabulary as v
from posewright.benchmarks.prompts.case import GROUPS, HALVES, gesture, load, moving
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX
from posewright.core.generated import Generated


def posed(**joints):
    """The neutral pose with some joints set, on the floor.

    `thigh="x-90 z20"` turns about X, then Z, in degrees from the T-pose. `_L` names the left side alone.
    """
    local = score.neutral().local()
    for name, turns in joints.items():
        rotation = np.eye(3)
        for turn in turns.split():
            rotation = from_rotvec(np.eye(3)["xyz".index(turn[0])] * np.radians(float(turn[1:]))) @ rotation
        local[INDEX.get(name.replace("_L", ".L"), INDEX.get(f"{name}.L"))] = rotation
        if f"{name}.R" in INDEX:
            local[INDEX[f"{name}.R"]] = rotation * np.outer([-1, 1, 1], [-1, 1, 1])
    return Pose.from_local(local, np.zeros(3)).grounded()


def holds(check, pose):
    return bool(check.passes(v.Figure(Pose.stack([pose])))[0])


CHAIR = posed(thigh="x-85", shin="x85")
LEFT_ARM_UP = posed(upper_arm_L="y-80")
EXAMPLES = {
    "seated": (v.seated, CHAIR),
    "squatting": (v.squatting & ~v.seated, posed(hips="x30", thigh="x-135", shin="x135", foot="x-30")),
    "kneeling": (v.kneeling_tall, posed(shin="x92", foot="x70")),
    "on heels": (v.on_heels, posed(thigh="x-65", shin="x155", foot="x75")),
    "on one knee": (v.right(v.on_knee), posed(shin="x92", foot="x70", thigh_L="x-90", shin_L="x90", foot_L="")),
    "all fours": (v.all_fours, posed(hips="x80", thigh="x-80", shin="x92", foot="x70", upper_arm="z-80", hand="y-85")),
    "floor sitting": (v.floor_sitting, posed(thigh="x-90", forearm="z-80")),
    "cross-legged": (v.cross_legged, posed(thigh="z70 x-100 z45", shin="x140", forearm="z-80")),
    "supine": (v.supine & ~v.prone, posed(hips="x-90")),
    "prone": (v.prone & ~v.supine, posed(hips="x90", foot="x70")),
    "on a side": (v.left(v.on_side), posed(hips="y90")),
    "handstand": (v.inverted & v.both(v.hand_down), posed(hips="x180", upper_arm="y-90", hand="y-85")),
    "lunge": (v.left(v.front_lunge), posed(thigh="x40", shin="x20", thigh_L="x-65", shin_L="x65")),
    "tiptoe": (v.both(v.tiptoe), posed(foot="x35", toe="x-35")),
    "bent over": (v.bent_over, posed(hips="x60", thigh="x-60")),
    "leaning back": (v.leans_back, posed(spine="x-20")),
    "leaning left": (v.left(v.side_lean > 10), posed(spine="y25")),
    "twisting left": (v.left(v.twist > 20), posed(chest="z30")),
    "looking left": (v.left(v.looks_aside), posed(head="z50")),
    "looking up": (v.looks_up, posed(head="x-30")),
    "left ear down": (v.left(v.head_tilt > 11), posed(head="y20")),
    "arm up": (v.left(v.arm_up & v.overhead), LEFT_ARM_UP),
    "arm out": (v.left(v.arm_out), posed(upper_arm_L="")),
    "arm forward": (v.left(v.arm_forward), posed(upper_arm_L="z-85")),
    "arm back": (v.left(v.arm_back), posed(upper_arm_L="y80 x45")),
    "hand on hip": (v.left(v.on_hip), posed(upper_arm_L="x80 y45", forearm_L="z-85")),
    "arms crossed": (v.arms_crossed, posed(upper_arm="x75 y90 x-35", forearm="z-105")),
    "behind the back": (v.both(v.behind_back), posed(upper_arm="x90 y80 x30", forearm="z-70")),
    "behind the head": (v.both(v.behind_head), posed(upper_arm="x-100 y-35", forearm="z-130")),
    "flexing": (v.left(v.flexing), posed(upper_arm_L="x-90", forearm_L="z-100")),
    "palm up": (v.left(v.palm_up & v.held_out), posed(forearm_L="x-85 z-90")),
    "palm out": (v.left(v.palm_out), posed(upper_arm_L="z-85", hand_L="y-75")),
    "knee up": (v.left(v.knee_up), posed(thigh_L="x-90", shin_L="x90")),
    "kick": (v.left(v.kicking & v.leg_forward), posed(thigh_L="x-80")),
    "leg out": (v.left(v.leg_out), posed(thigh_L="y-40")),
    "leg back": (v.left(v.leg_back), posed(thigh_L="x40")),
    "heel up": (v.left(v.heel_up), posed(shin_L="x110")),
}
FAULTS = {
    "spine": posed(chest="z80"),
    "neck": posed(head="z120"),
    "collarbone": posed(shoulder_L="y-70"),
    "shoulder": posed(upper_arm_L="z90"),
    "elbow": posed(forearm_L="z30"),
    "forearm twist": posed(forearm_L="x80", hand_L="x80"),
    "wrist": posed(hand_L="y120"),
    "hip": posed(thigh_L="x80"),
    "knee": posed(shin_L="x-25"),
    "ankle": posed(foot_L="z80"),
    "limb in torso": posed(upper_arm_L="x90 y90", forearm_L="z-90"),
    "through floor": posed().raised(-0.05),
}


def test_the_prompts_are_frozen():
    checksum = zlib.crc32("\n".join(case.prompt for half in HALVES for case in load(half)).encode())
    assert checksum == 1805650539


def test_the_halves_are_balanced_and_disjoint():
    for half in HALVES:
        assert Counter(case.group for case in load(half)) == dict.fromkeys(GROUPS, 32)
    distinct = len({case.prompt.casefold() for half in HALVES for case in load(half)})
    assert distinct == 320


@pytest.mark.parametrize("half", HALVES)
def test_no_case_accepts_the_neutral_pose(half):
    assert np.flatnonzero(score.acceptance(load(half), Pose.stack([score.neutral()]))).tolist() == []


@pytest.mark.parametrize("half", HALVES)
def test_a_prompt_that_names_a_side_has_a_sided_test(half):
    side = re.compile(r"\b(left|right(?! angles)|l|r|lfet|rigth)\b", re.IGNORECASE)
    assert [i for i, case in enumerate(load(half)) if bool(side.search(case.prompt)) != case.test.sided] == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_check_knows_its_pose(name):
    check, pose = EXAMPLES[name]
    assert holds(check, pose)
    assert holds(check, pose.mirrored()) != check.sided
    assert not holds(check, score.neutral())


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_ordinary_pose_has_sound_anatomy(name):
    checks = anatomy.LIMITS | anatomy.SOLIDS
    assert [fault for fault, check in checks.items() if not holds(check, EXAMPLES[name][1])] == []


@pytest.mark.parametrize("name", anatomy.LIMITS | anatomy.SOLIDS)
def test_a_fault_is_found_on_either_side(name):
    check = (anatomy.LIMITS | anatomy.SOLIDS)[name]
    assert holds(check, score.neutral())
    assert not holds(check, FAULTS[name])
    assert not holds(check, FAULTS[name].mirrored())


def test_balance_needs_the_weight_over_the_feet_that_are_down():
    assert holds(anatomy.balanced, score.neutral())
    assert holds(anatomy.balanced, EXAMPLES["squatting"][1])
    assert not holds(anatomy.balanced, posed(hips="x20", foot="x-20"))
    assert not holds(anatomy.balanced, posed(thigh="y-15", thigh_L="y-40"))


def test_the_score_counts_poses_and_spares_supported_ones_the_balance():
    toppling = posed(hips="x20", foot="x-20")
    cases = [gesture("a", v.left(v.arm_up)), moving("b", v.lean > 10)]
    rows = [[LEFT_ARM_UP, LEFT_ARM_UP.mirrored(), CHAIR, toppling], [toppling] * 4]
    shares = score.Score(cases, [[Generated(pose, "", 0, "") for pose in row] for row in rows]).shares()
    assert shares["pass"].tolist() == [[True, False, False, False], [True] * 4]
    assert shares["mirror image rejected"].tolist() == [True]
    assert shares["weight over the feet"].tolist() == [True, True, False]


def test_overlap_tells_exact_from_near():
    prompts = ["Hands up!", "waves her left hand", "waves the right hand"]
    assert score.overlap(prompts, ["hands up", "waves his left hand"]) == (1, 1)
