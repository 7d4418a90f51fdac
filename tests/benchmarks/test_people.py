"""Failures name a row by its id, so that the texts of the final half stay unread."""

import ast
import hashlib
import sys
from pathlib import Path

import numpy as np
import pytest

from posewright.benchmarks import people
from posewright.benchmarks.people import __main__ as runner
from posewright.benchmarks.people import clauses as c
from posewright.benchmarks.people import rows, starts
from posewright.benchmarks.people.change import Change, asked, staying
from posewright.benchmarks.people.corrections import CLAUSES
from posewright.benchmarks.people.descriptions import TESTS
from posewright.benchmarks.people.score import Descriptions, FollowUps
from posewright.benchmarks.prompts import anatomy
from posewright.benchmarks.prompts.case import HALVES
from posewright.benchmarks.prompts.score import neutral
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX, ROLES
from posewright.core.generated import Generated
from posewright.core.request import Result

FOLDER = Path(people.__file__).parent
FROZEN = ["rows", "vocabulary", "descriptions", "change", "clauses", "corrections"]
FROZEN += ["../prompts/measures", "../prompts/vocabulary"]


def turned(pose, shift=(0, 0, 0), **degrees):
    """With joints turned further about X, Y and Z."""
    turns = np.zeros((len(ROLES), 3))
    for role, turn in degrees.items():
        turns[INDEX[role.replace("_L", ".L").replace("_R", ".R")]] = np.radians(turn)
    return Pose.from_local(from_rotvec(turns) @ pose.local(), pose.root + shift)


def verdict(clauses, pose, start=None):
    """Whether each clause is right, and the parts that moved unasked."""
    change = Change(Pose.stack([pose]), Pose.stack([neutral() if start is None else start]))
    right = [bool(check.passes(change)[0]) for check in asked(clauses)]
    return right, {part for part, check in staying(clauses).items() if not check.passes(change)[0]}


def result(pose, *warnings):
    return Result(Generated(pose, "", 0, "direct", warnings=warnings), pose, (None, None))


def test_the_tests_thresholds_and_starts_are_frozen():
    """Comments, layout and imports may change. Anything else makes the published figures those of another benchmark."""
    digest = hashlib.sha256(starts.FILE.read_text().encode())
    for name in FROZEN:
        for statement in ast.parse((FOLDER / f"{name}.py").read_text()).body:
            if not isinstance(statement, ast.Import | ast.ImportFrom | ast.Expr):
                digest.update(ast.unparse(statement).encode())
    assert digest.hexdigest()[:16] == "a7f7ad3b64e7f2b7"


def test_the_halves_share_out_the_rows_that_have_tests(shared):
    for draw, tests in ((rows.descriptions, TESTS), (rows.corrections, CLAUSES)):
        first, second = ([row.id for row in draw(half, shared / "data" / "text")] for half in HALVES)
        assert sorted(first + second) == sorted(tests)
        assert abs(len(first) - len(second)) <= 1


def test_every_start_is_sound_has_room_and_fails_unchanged():
    for row, clauses in CLAUSES.items():
        start = starts.load()[row]
        figure = Change(Pose.stack([start]), Pose.stack([start]))
        wanted = [anatomy.sound, anatomy.balanced, *(clause.room for clause in clauses)]
        assert all(check.passes(figure)[0] for check in wanted), row
        right, moved = verdict(clauses, start, start)
        assert not any(right) and not moved, row


@pytest.mark.parametrize("row", [18, 705])
def test_a_stored_start_is_the_one_that_its_seed_gives(row):
    made = starts.start_for([clause.room for clause in CLAUSES[row]], row)
    np.testing.assert_allclose(made.joints(), starts.load()[row].joints(), atol=1e-3)


MOVES = {
    "hand up": (c.hand_up, {"forearm_L": (0, 0, -50)}),
    "hand out": (c.hand_out, {"upper_arm_L": (0, -20, 0)}),
    "hand back": (c.hand_back, {"upper_arm_L": (20, 0, 0)}),
    "head turns": (c.head_turns, {"head": (0, 0, 25)}),
    "head tilts": (c.head_tilts, {"head": (0, 20, 0)}),
    "torso turns": (c.torso_turns, {"spine": (0, 0, 25)}),
    "leans aside": (c.leans_aside, {"spine": (0, 20, 0)}),
    "body turns": (c.body_turns, {"hips": (0, 0, 90)}),
    "foot forward": (c.foot_forward, {"thigh_L": (-15, 0, 0)}),
    "foot out": (c.foot_out, {"thigh_L": (0, -15, 0)}),
    "foot turns out": (c.foot_turns_out, {"thigh_L": (0, 0, 25)}),
    "knee bends": (c.knee_bends, {"shin_L": (40, 0, 0)}),
}


@pytest.mark.parametrize(("clauses", "turns"), MOVES.values(), ids=MOVES)
def test_a_move_passes_on_its_own_side_alone(clauses, turns):
    pose = turned(neutral(), **turns)
    assert verdict(clauses, pose) == ([True], set())
    assert verdict(c.R(clauses), pose.mirrored()) == ([True], set())
    assert verdict(clauses, pose.mirrored()) != ([True], set())
    assert verdict(clauses, neutral(), start=pose)[0] == [False]


def test_what_is_not_named_has_to_stay():
    raised = turned(neutral(), forearm_L=(0, 0, -50))
    assert verdict(c.hand_up, turned(raised, shift=(0.04, 0, 0))) == ([True], {"foot", "other foot"})
    assert verdict(c.hand_up, turned(raised, upper_arm_R=(20, 0, 0))) == ([True], {"other arm"})
    assert verdict(c.hand_up, turned(raised, head=(20, 0, 0))) == ([True], {"head"})
    assert verdict(c.hand_up + c.head.free, turned(raised, head=(20, 0, 0))) == ([True], set())
    assert verdict(c.hand_up + c.keeps(c.straight), raised) == ([True], {"kept state"})
    assert verdict(c.torso_turns, turned(neutral(), hips=(0, 0, 90))) == ([True], {"foot", "other foot"})


def test_descriptions_are_counted_apart_from_rows_without_a_pose():
    idle, lying = neutral(), turned(neutral(), hips=(-90, 0, 0)).grounded()
    drawn = [rows.Row(156, "a b", "animation catalogue"), rows.Row(407, "a " * 9, "action label"), rows.Row(505, "")]
    results = [[result(idle), result(idle)], [result(lying), result(idle, "doubt")], [result(idle, "none")] * 2]
    shares = {line: counted.mean() for line, counted in Descriptions(drawn, results).shares().items() if counted.size}
    assert shares["poses that pass"] == 0.75
    assert (shares["  action label"], shares["  up to 5 words"]) == (0.5, 1)
    assert (shares["failures with a warning"], shares["passes with a warning"]) == (1, 0)
    assert (shares["chance: another row's pose"], shares["no pose described: with a warning"]) == (0.25, 1)


def test_a_follow_up_needs_its_clauses_right_and_the_rest_still():
    start = starts.load()[1395]
    raised = turned(start, upper_arm_R=(-25, 0, 0))
    made = [result(raised), result(turned(raised, shift=(0, 0.04, 0))), result(start)]
    score = FollowUps([rows.Row(1395, ""), rows.Row(481, "")], [made, [result(starts.load()[481])] * 3])
    assert score.passed.tolist() == [[True, False, False], [False] * 3]
    assert score.faults(0, 1) == ["left foot changed", "right foot changed"]
    assert score.shares()["clauses right"].mean() == pytest.approx(2 / 6)


def test_the_failures_of_the_final_half_are_refused(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["people", "--half", "final", "--failures"])
    with pytest.raises(SystemExit):
        runner.main()
    assert "not shown" in capsys.readouterr().err
