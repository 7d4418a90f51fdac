"""Notes through the pipeline, on poses that no model made."""

from dataclasses import replace

import numpy as np
import pytest

from posewright.core import pipeline
from posewright.core.batch import Batch
from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, from_rotvec
from posewright.core.body.skeleton import ARM, FORWARD, INDEX, LEFT, ROLES, UP, sided
from posewright.core.body.stance import Stance
from posewright.core.contacts.floor import SITES, site_heights
from posewright.core.contacts.surface import Surface
from posewright.core.errors import PosewrightError
from posewright.core.formats import pose_file
from posewright.core.formats.prompt_list import row
from posewright.core.generated import Generated
from posewright.core.jobs import Apply, FollowUp, Generate, Variations
from posewright.core.request import Options, Request
from posewright.core.scene import Moment, Scene
from posewright.core.solver.expressions import frames_of

FEET = [INDEX[role] for role in sided("foot", "toe")]
HANDS = [INDEX[role] for role in sided("hand")]
SMALL = CANONICAL.scaled(0.7)


def by_hand(body=CANONICAL):
    """Standing with soft knees, the left arm hanging and the right hand held up."""
    turns = {"upper_arm.L": (0, 76, 0), "forearm.L": (0, 0, -12), "upper_arm.R": (0, -55, 35), "forearm.R": (0, 0, 85)}
    turns |= {f"{part}.{side}": (x, 0, 0) for side in "LR" for part, x in (("thigh", -8), ("shin", 16), ("foot", -8))}
    rotvecs = np.zeros((len(ROLES), 3))
    rotvecs[[INDEX[role] for role in turns]] = list(turns.values())
    return Pose.from_local(from_rotvec(np.radians(rotvecs)), np.zeros(3)).grounded(body)


def run(job, present=None, body=CANONICAL, **options):
    scene = Scene(body, [] if present is None else [Moment(present)])
    return next(iter(pipeline.run(Request([job], scene=scene, options=Options(**options)))))


def directed(*texts, present=None, body=CANONICAL, **options):
    pose, last = by_hand(body) if present is None else present, None
    for text in texts:
        result = run(FollowUp(Generate(text), last), pose, body, **options)
        pose, last = result.pose, result.generated
    return result


def travel(result, present=None, body=CANONICAL):
    return result.pose.joints(body) - (by_hand(body) if present is None else present).joints(body)


def seat_height(pose, body):
    return site_heights(Surface(body, [("relaxed",) * 2]), frames_of(pose[None], body))[0, SITES["seat"]]


@pytest.mark.parametrize("body", [CANONICAL, SMALL])
@pytest.mark.parametrize(("way", "axis"), [("higher", UP), ("lower", -UP), ("to the right", -LEFT), ("back", -FORWARD)])
def test_centimetres_are_the_scenes_and_only_that_arm_moves(body, way, axis):
    result = directed(f"right hand 10 cm {way}", body=body)
    assert travel(result, body=body)[INDEX["hand.R"]] @ axis == pytest.approx(0.1, abs=0.004)
    assert set(result.moved) <= {f"{role}.R" for role in ARM}
    assert not result.generated.warnings


def test_without_a_part_it_is_about_what_stands_out_and_repeating_goes_further():
    notes = ["a bit higher", "a bit higher", "more", "less", "less"]
    heights = [travel(directed(*notes[: n + 1]))[INDEX["hand.R"], 2] for n in range(len(notes))]
    assert 0.04 < heights[0] < heights[1] < heights[2] > heights[3] > heights[4] > heights[0]


def test_without_a_part_it_is_about_the_last_note():
    once, twice = (travel(directed("left hand 5 cm forward", *["higher"] * n)) for n in (0, 1))
    assert twice[INDEX["hand.L"], 2] > once[INDEX["hand.L"], 2] + 0.05
    assert twice[INDEX["hand.R"]] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("prompt", "note", "role", "axis"),
    [
        ("waving with the left hand", "higher", "hand.L", UP),
        ("crouching", "lower", "hips", -UP),
        ("standing, feet apart, arms crossed", "wider", "foot.L", LEFT),
        ("leaning forward", "more", "head", FORWARD),
    ],
)
def test_without_a_part_it_is_about_the_last_prompt(prompt, note, role, axis):
    first = run(Generate(prompt))
    assert travel(run(FollowUp(Generate(note), first.generated), first.pose), first.pose)[INDEX[role]] @ axis > 0.04


@pytest.mark.parametrize(
    ("text", "role", "axis"),
    [
        ("lean forward a little", "head", FORWARD),
        ("lean to the left", "head", LEFT),
        ("twist to the right", "upper_arm.L", FORWARD),
        ("bend both knees", "hips", -UP),
        ("bend the left knee", "shin.L", FORWARD),
        ("hips to the right", "hips", -LEFT),
        ("weight on the left leg", "hips", LEFT),
        ("straighten your back and lean left", "head", LEFT),
        ("left hand on the floor", "hand.L", -UP),
        ("bow", "head", FORWARD),
    ],
)
def test_planted_feet_stay(text, role, axis):
    moved = travel(directed(text))
    assert moved[INDEX[role]] @ axis > 0.04
    assert np.abs(moved[FEET]).max() < 0.003


def test_a_foot_slides_along_the_floor_and_the_other_stays():
    moved = travel(directed("left foot 20 cm forward"))
    assert moved[INDEX["foot.L"]] == pytest.approx(0.2 * FORWARD, abs=0.015)
    assert np.abs(moved[INDEX["foot.R"]]).max() < 0.002


def test_both_heels_lift_the_body():
    moved = travel(directed("up on your toes"))
    assert moved[INDEX["hips"], 2] > 0.04
    assert np.abs(moved[[INDEX["toe.L"], INDEX["toe.R"]]]).max() < 0.01


def test_a_hand_on_the_hip_stays_there_when_the_trunk_leans():
    first = run(Generate("standing, hands on hips")).pose
    after = directed("lean to the left", present=first).pose
    on_hips = [(pose.joints()[INDEX["hand.R"]] - pose.root) @ pose.rotations[0] for pose in (first, after)]
    assert on_hips[1] == pytest.approx(on_hips[0], abs=0.025)


def test_the_other_hand_and_like_the_other_arm():
    before = by_hand().joints()
    swapped, matched = (directed(text).pose.joints() for text in ("the other hand", "left arm like the other arm"))
    mirror = before[INDEX["hand.R"]] * (-1, 1, 1)
    assert swapped[INDEX["hand.L"]] == pytest.approx(mirror, abs=1e-4)
    assert swapped[INDEX["hand.R"], 2] == pytest.approx(before[INDEX["hand.L"], 2], abs=1e-4)
    assert matched[[INDEX["hand.L"], INDEX["hand.R"]]] == pytest.approx(np.array([mirror, before[INDEX["hand.R"]]]))


@pytest.mark.parametrize(
    ("texts", "degrees"),
    [(["turn left"], 90), (["turn 30 degrees right", "again"], -60), (["turn left", "face away", "face away"], 180)],
)
def test_the_whole_body_turns_in_one_piece(texts, degrees):
    pose = directed(*texts).pose
    assert np.exp(1j * pose.heading()) == pytest.approx(np.exp(1j * np.radians(degrees)), abs=1e-4)
    assert pose.centred().joints() == pytest.approx(by_hand().joints(), abs=1e-4)


def test_ways_are_the_characters_own_wherever_it_stands():
    present = Stance(np.array([2.0, 1, 0]), np.pi / 2).to_scene(by_hand())
    moved = travel(directed("right hand 10 cm forward", present=present), present)
    assert moved[INDEX["hand.R"]] @ LEFT == pytest.approx(0.1, abs=0.004)


def test_a_note_that_the_body_cannot_follow_draws_a_warning():
    (warning,) = directed("left hand 50 cm lower").generated.warnings
    assert "left hand 50 cm down" in warning


def test_a_note_about_furniture_changes_nothing_and_says_so():
    result = directed("turn towards the door")
    assert result.moved == ()
    assert "does not see" in result.generated.warnings[0]
    assert [(use.words, use.meaning) for use in result.generated.uses] == [("turn towards the door", "")]


def test_the_options_hold():
    assert directed("lean forward", selection=tuple(sided(*ARM))).moved == ()
    assert travel(directed("right hand 10 cm higher", mirror=True))[INDEX["hand.L"], 2] == pytest.approx(0.1, abs=0.004)
    assert np.abs(travel(directed("lean back", pins=("hand.R",)))[INDEX["hand.R"]]).max() < 0.003
    assert 0.03 < travel(directed("right hand 10 cm higher", blend=0.5))[INDEX["hand.R"], 2] < 0.07


def test_variations_of_a_note_go_more_and_less_far():
    job = Variations(Generate("right hand higher"), 3, follow_up=True)
    results = pipeline.run(Request([job], scene=Scene(CANONICAL, [Moment(by_hand())])))
    heights = sorted(travel(result)[INDEX["hand.R"], 2] for result in results)
    assert min(heights[0], *np.diff(heights)) > 0.02


@pytest.mark.parametrize("body", [CANONICAL, SMALL])
def test_a_seat_is_as_high_as_the_prompt_says_on_any_body(body):
    first = run(Generate("on a 75 cm stool"), body=body)
    assert seat_height(first.pose, body) == pytest.approx(0.75, abs=0.015)
    lower = directed("on a 60 cm stool", present=first.pose, body=body)
    assert seat_height(lower.pose, body) == pytest.approx(0.6, abs=0.015)


@pytest.mark.parametrize("degrees", [10, 120])
def test_an_arm_is_raised_as_far_as_the_prompt_says(degrees):
    joints = run(Generate(f"left arm raised {degrees} degrees")).pose.joints()
    upper_arm = joints[INDEX["forearm.L"]] - joints[INDEX["upper_arm.L"]]
    assert np.degrees(angle_between(upper_arm, -UP)) == pytest.approx(degrees, abs=2)


def test_a_facing_is_kept_in_a_pose_file_and_never_adds_up():
    first = run(Generate("waving, facing left"))
    stored = pose_file.from_entry(pose_file.to_entry(first.generated))
    assert stored.notes == first.generated.notes
    poses = [first.pose, stored.pose, *(run(job, first.pose).pose for job in (Apply(stored), Generate(stored.prompt)))]
    assert np.degrees([pose.heading() for pose in poses]) == pytest.approx([90] * 4, abs=1)


@pytest.mark.parametrize("note", ["up", {"part": "tail", "action": "move"}, {"part": "head", "action": "move"}])
def test_a_malformed_note_in_a_pose_file_is_refused(note):
    entry = pose_file.to_entry(Generated(by_hand(), "", 0, "direct")) | {"notes": [note]}
    with pytest.raises(PosewrightError, match="list of notes"):
        pose_file.from_entry(entry)


def test_rows_follow_each_other_in_any_shard():
    cells = [{"prompt": "waving"}, {"prompt": "higher"}, {"prompt": "look left", "follow_up": "yes"}]
    batch = Batch([row(number, each) for number, each in enumerate(cells, start=1)])
    first, second, third = (result.generated.pose for result in pipeline.run(batch.request(batch.rows)))
    assert (second.joints() - first.joints())[HANDS, 2].max() > 0.08
    assert third.joints()[HANDS] == pytest.approx(second.joints()[HANDS], abs=1e-4)
    assert third.rotations[INDEX["head"]] @ FORWARD @ LEFT > 0.7
    last = replace(batch, shard=(3, 3))
    (alone,) = pipeline.run(last.request(last.share(last.rows)))
    assert np.array_equal(alone.generated.pose.rotations, third.rotations)


def test_a_follow_up_to_a_bad_row_or_past_the_limit_is_a_bad_row():
    bad = Batch([row(1, {"prompt": "waving", "seed": "x"}), row(2, {"prompt": "higher"}), row(3, {"prompt": "bow"})])
    assert ["row 1" in each.error for each in bad.rows] == [False, True, False]
    long = Batch([row(number, {"prompt": "higher" if number > 1 else "waving"}) for number in range(1, 54)])
    assert [each.number for each in long.rows if each.error] == [52, 53]


@pytest.mark.parametrize("side", "LR")
def test_a_palm_on_a_table_stays_there_while_the_trunk_turns(side):
    rotations = by_hand().rotations.copy()
    rotations[[INDEX["forearm.L"], INDEX["hand.L"]]] = from_rotvec(-UP * np.pi / 2)  # ahead, palm down
    present = Pose(rotations, by_hand().root)
    present = present if side == "L" else present.mirrored()
    moved = travel(directed("twist a little to the left", present=present), present)
    assert np.linalg.norm(moved[INDEX[f"upper_arm.{side}"]]) > 0.02
    assert np.linalg.norm(moved[INDEX[f"hand.{side}"]]) < 0.01
