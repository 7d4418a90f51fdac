import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core import pipeline
from posewright.core.body.rotations import length
from posewright.core.body.skeleton import INDEX, ROLES, mask_of
from posewright.core.generators.direct import DirectEngine
from posewright.core.generators.tasks import Amendment, Completion, Fresh, Interpolation, Variation
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.sets import by_slot
from posewright.core.intent.facts.table import facts_named
from posewright.core.intent.settle import flaws
from posewright.core.jobs import Generate
from posewright.core.limits import one_line
from posewright.core.perception.reader import load_reader
from posewright.core.perception.words import load_words
from posewright.core.request import Request
from posewright.core.runtime import Runtime

LEGS = ("hips", *(role for role in ROLES if role.startswith(("thigh", "shin", "foot", "toe"))))
NOTHING = mask_of(())


@pytest.fixture(scope="module")
def engine():
    return DirectEngine(Runtime(device="cpu"))


@pytest.fixture
def make(engine):
    def make(prompt, kind=Fresh, *more, seed=0):
        return engine.generate([kind(Generate(prompt, seed), *more)])[0]

    return make


def height(generated, role):
    return generated.pose.joints()[INDEX[role], 2]


def apart(a, b):
    return length(a.pose.joints() - b.pose.joints()).max()


@pytest.mark.parametrize(("side", "up", "down"), [("left", "hand.L", "hand.R"), ("right", "hand.R", "hand.L")])
def test_a_side_binds_to_its_limb(make, side, up, down):
    generated = make(f"a sailor on deck raises his {side} arm")
    assert height(generated, up) > height(generated, "head")
    assert height(generated, down) < height(generated, "chest")
    assert side in generated.understood
    assert generated.warnings == ()


def test_the_other_hand_is_the_other_one(make):
    generated = make("right hand on hip, the other arm overhead")
    assert {"hand.R=on_hip", "hand.L=overhead"} <= set(generated.facts)


def test_a_gesture_that_is_a_clause_of_its_own_is_kept(make):
    generated = make("walking with hands over the face")
    assert min(height(generated, "hand.L"), height(generated, "hand.R")) > height(generated, "chest")


def test_any_one_hand_joins_a_named_pose(make):
    generated = make("marching with one hand on the hip")
    assert {"hand.L=on_hip", "hand.R=on_hip"} & set(generated.facts)
    assert generated.warnings == ()


@pytest.mark.parametrize("prompt", ["hands on hips, arms crossed", "looking up and looking down"])
def test_a_clause_that_is_left_out_is_named(make, prompt):
    (warning,) = make(prompt).warnings
    assert warning.split('"')[1] in prompt


@pytest.mark.parametrize(
    "prompt", ["sitting with legs straight out", "not standing, lying down", "lunge, left foot first"]
)
def test_a_clause_that_the_rest_refines_is_not(make, prompt):
    assert make(prompt).warnings == ()


def test_slightly_is_less(make):
    leans = [-make(prompt).pose.joints()[INDEX["neck"], 1] for prompt in ("leans slightly forward", "leans forward")]
    assert 0.03 < leans[0] < leans[1] - 0.05


def test_what_is_denied_is_not_done(make):
    assert height(make("arms overhead, not sitting"), "hips") > 0.9


def test_a_slip_of_the_finger_changes_nothing(make):
    assert make("kneelng, arms crosssed").facts == make("kneeling, arms crossed").facts


@pytest.mark.parametrize("prompt", ["lying on the back", "sitting on the floor", "on all fours", "face down"])
def test_floor_poses_do_not_stand(make, prompt):
    generated = make(prompt)
    assert height(generated, "hips") < 0.6
    assert generated.pose.clearance() == pytest.approx(0, abs=1e-6)
    assert flaws(generated.pose[None], [facts_named(*generated.facts)])[0] < 1.5


def test_a_jump_leaves_the_floor(make):
    assert make("jumping for joy").pose.clearance() > 0.15


def test_fingers_come_from_the_prompt(make):
    assert make("thumbs up with the left hand").hands == ("thumbs_up", "relaxed")


@pytest.mark.parametrize("prompt", ["the price of tea in spring", "qwrtp zxcvb", "🙂", "猫"])
def test_text_that_is_no_pose_draws_a_warning(make, prompt):
    assert len(make(prompt).warnings) == 1


def test_a_part_that_cannot_be_met_is_named(make):
    start = make("standing up straight").pose
    body = tuple(role for role in ROLES if not role.endswith(".R") or role in LEGS)
    (warning,) = make("right hand flat on the floor", Completion, start, mask_of(body)).warnings
    assert "right hand on floor" in warning


def test_a_pose_depends_on_its_draw_alone(engine):
    draws = [
        Generate("waving"),
        Generate("a knight kneels on his left knee with his head bowed", 3),
        Generate("waving", sample=1),
    ]
    draws = list(map(Fresh, draws))
    together = engine.generate(draws)
    assert max(apart(made, engine.generate([draw])[0]) for draw, made in zip(draws, together, strict=True)) < 1e-3
    assert apart(together[0], together[2]) > 0.02


def test_kept_joints_stay(make):
    start = make("kneeling on one knee").pose
    generated = make("arms overhead", Completion, start, mask_of(LEGS))
    kept = [INDEX[role] for role in LEGS]
    assert np.allclose(generated.pose.local()[kept], start.local()[kept], atol=1e-4)
    assert height(generated, "hand.L") > height(generated, "head")


def test_a_follow_up_changes_only_what_it_names(make):
    start = make("sitting on a chair with hands on hips").pose
    generated = make("left arm overhead", Amendment, start, NOTHING)
    changed = np.abs(generated.pose.local() - start.local()).max((1, 2)) > 1e-4
    assert {ROLES[joint] for joint in np.flatnonzero(changed)} <= {"shoulder.L", "upper_arm.L", "forearm.L", "hand.L"}
    assert height(generated, "hand.L") > height(generated, "head")


def test_less_novelty_stays_nearer(make):
    first = make("dancing")
    near, far = (
        np.mean([apart(first, make("dancing", Variation, first.pose, novelty, seed=seed)) for seed in range(1, 6)])
        for novelty in (0.3, 1)
    )
    assert near < far


def test_in_betweens_go_from_one_pose_to_the_other(engine):
    first, last = Fresh(Generate("standing up straight")), Fresh(Generate("squatting"))
    steps = [first, *(Interpolation(first, last, share) for share in (0.25, 0.5, 0.75)), last]
    assert (np.diff([height(generated, "hips") for generated in engine.generate(steps)]) < 0).all()


@pytest.mark.parametrize("prompt", ["wave with the left hand", "cross the legs"])
def test_a_follow_up_about_limbs_leaves_the_trunk_alone(make, prompt):
    start = make("sitting on a chair").pose
    changed = make(prompt, Amendment, start, NOTHING).pose
    assert np.allclose(changed.rotations[:5], start.rotations[:5], atol=1e-4)
    assert not np.allclose(changed.rotations, start.rotations, atol=0.3)


def test_seeds_lead_with_either_leg_unless_a_side_is_named(make):
    def knees_down(prompt):
        poses = [make(prompt, seed=seed) for seed in range(4)]
        return {min(("shin.L", "shin.R"), key=lambda role: height(pose, role)) for pose in poses}

    assert knees_down("kneeling on one knee") == {"shin.L", "shin.R"}
    assert knees_down("kneeling on the left knee") == {"shin.L"}


def test_no_clause_is_lost_to_a_named_pose_with_the_same_words(make):
    assert {"support=knee.R", "neck=bowed"} <= set(make("a knight kneels on one knee, head bowed").facts)
    assert {"hand.L=on_knee", "hand.R=on_knee"} <= set(make("exhausted, bent over with hands on knees").facts)


def test_a_gesture_takes_the_free_hand(make):
    generated = make("kneeling, left hand on hip, waving")
    assert "hand.L=on_hip" in generated.facts
    assert height(generated, "hand.R") > height(generated, "upper_arm.R")


def test_both_hands_join_a_one_handed_gesture(make):
    generated = make("raises a sword overhead with both hands")
    assert min(height(generated, "hand.L"), height(generated, "hand.R")) > height(generated, "head")


@pytest.mark.parametrize("prompt", ["handstand", "in a plank", "lying on the back", "kneeling", "sitting on a chair"])
def test_a_follow_up_leaves_the_body_on_what_carried_it(make, prompt):
    start = make(prompt)
    assert height(make("look to the left", Amendment, start.pose, NOTHING), "hips") == pytest.approx(
        height(start, "hips"), abs=0.02
    )


def test_a_clause_without_a_side_does_not_start_on_the_other_limb(make):
    assert not any(".R" in fact for fact in make("left arm raised, elbow bent").facts)


def test_an_idiom_is_not_passed_off_as_plain_standing(make):
    assert height(make("doubled over"), "head") < 1.35


def test_an_idle_hand_rests_on_a_raised_knee(make):
    pose = make("sitting on the floor, right hand on top of the head").pose
    assert misses(pose, facts_named("hand.L=on_knee", "hand.R=on_top_of_head")).max() < 1


def test_a_prompt_of_many_clauses_is_read_in_bounded_pieces(monkeypatch):
    reader, sizes = load_reader(Runtime()), []
    packed = load_words().packed
    monkeypatch.setattr(
        load_words(), "packed", lambda rows: sizes.append(len(rows) * max(map(len, rows)) ** 2) or packed(rows)
    )
    short, _ = reader.read(["kneeling", ",".join(f"q{number}" for number in range(200))])
    assert max(sizes) <= 512**2
    assert short.facts == reader.read(["kneeling"])[0].facts


PIECES = [
    "left ",
    "right ",
    "hand ",
    "on the hip",
    "kneeling",
    "not ",
    " and ",
    " with ",
    ", ",
    ".",
    "-",
    "é",
    "跪",
    "\x00",
]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=12).map("".join).filter(one_line))
def test_any_text_gives_a_whole_pose_with_one_value_for_each_slot(engine, text):
    (generated,) = engine.generate([Fresh(Generate(text, candidates=1))])
    assert np.allclose(np.linalg.det(generated.pose.rotations), 1)
    assert len(by_slot(facts_named(*generated.facts))) == len(generated.facts)


def test_models_that_know_fewer_facts_than_this_version_go_on_working():
    """In a process of its own, since the table of facts is made on import."""
    script = """
from posewright.core.intent.facts import trunk
trunk.CENTRAL["lean"] = {"brand_new": trunk.CENTRAL["lean"]["back"], **trunk.CENTRAL["lean"]}
from posewright.core import pipeline
from posewright.core.generators.conditions import CONDITIONS
from posewright.core.request import Request, draws
assert "lean=brand_new" in CONDITIONS
print(next(pipeline.run(Request(draws("kneeling, left hand on hip")))).pose.joints().tolist())
"""
    joints = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    (result,) = pipeline.run(Request([Generate("kneeling, left hand on hip")]))
    assert result.pose.joints() == pytest.approx(np.array(joints), abs=1e-4)
