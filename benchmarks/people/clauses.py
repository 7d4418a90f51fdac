"""The clauses that corrections are made of. Each is a list, written for the left side: add them up, and see `R`."""

# ruff: noqa: F403, F405
from dataclasses import replace

from ...core.body.skeleton import FORWARD, LEFT
from .change import STAYS, STEP, TURN, Clause, along, gain, heading
from .vocabulary import *

Clauses = list[Clause]


def R(clauses: Clauses) -> Clauses:
    """For the right side, or to the right."""
    return [clause.mirrored() for clause in clauses]


def B(clauses: Clauses) -> Clauses:
    """For both sides."""
    return clauses + R(clauses)


def given(room: Check) -> Clauses:
    """What the text takes for granted of the start."""
    return [Clause(room=room)]


def keeps(check: Check) -> Clauses:
    return [Clause(room=check, keeps=check)]


class Part:
    """What a clause about one part of the body lets move."""

    def __init__(self, *frees: str) -> None:
        self.free = [Clause(frozenset(frees))]
        """A clause that cannot be judged, such as one that points at furniture."""

    def __call__(self, state: Check, room: Check = anything) -> Clauses:
        """It reaches a state that the start is not in."""
        return self.moves(state, room & ~state)

    def moves(self, asks: Check, room: Check = anything) -> Clauses:
        return [replace(self.free[0], asks=asks, room=room)]


arm = Part("arm")
arms = Part("arm", "other arm")
head = Part("head")
torso = Part("torso", "hips")
hips = Part("hips", "torso", "height")
leg = Part("foot", "hips", "height")
legs = Part("foot", "other foot", "hips", "height")
body = Part("foot", "other foot", "hips", "height", "torso")
reach_down = Part("arm", "hips", "height", "torso")
whole = Part(*STAYS)


def _more(measure: Measure, least: float = STEP) -> Check:
    return gain(measure) > least


def _less(measure: Measure, least: float = STEP) -> Check:
    return gain(measure) < -least


# Arms
level = height("palm", "collar")
hand_up = arm.moves(_more(level), level < 0)
hand_lower = arm.moves(_less(level), level > -0.25)
hand_forward = arm.moves(_more(front("palm")), front("palm") < 0.35)
hand_back = arm.moves(_less(front("palm")), (front("palm") > 0) & (level < 0))
hand_out = arm.moves(_more(out("palm")), out("palm") < 0.42)
hand_in = arm.moves(_less(out("palm")), out("palm") > 0.3)
hand_away = arm.moves(_more(gap("palm", "belly")) | _more(out("elbow")), upper_arm_rise < -55)
elbow_up = arm.moves(_more(height("elbow", "collar")), upper_arm_rise < -30)
elbow_lower = arm.moves(_less(height("elbow", "collar")), upper_arm_rise > -25)
elbow_back = arm.moves(_less(front("elbow")), front("elbow") > -0.05)
arm_bends = arm.moves(_more(elbow, TURN), elbow < 75)
arm_straightens = arm.moves(_less(elbow, TURN), elbow > 50)

at_chest = hand_at(-0.32, 0.08, 0.1) & (abs(out("palm")) < 0.35)
at_belly = hand_at(-0.55, -0.2, 0.08) & (abs(out("palm")) < 0.25)
at_face = hand_at(0, 0.35, 0.1) & (abs(out("palm")) < 0.3)
by_side = (arm_rise < -55) & (elbow < 55)
waist_high, shoulder_high, head_high = level.within(-0.55, -0.22), level.within(-0.17, 0.15), level.within(0.05, 0.42)
above_head = height("palm", "skull") > 0.06
elbow_level = upper_arm_rise.within(-35, 25)
in_front = (front("palm") > 0.25) & (level > -0.45)
behind = front("palm") < -0.05
to_floor = (arm_rise < -55) & (elbow < 50)
wrists_crossed = (out("palm") - out("other palm") < 0.03) & both(front("palm") > 0.05)
on_top = height("wrist", "other wrist") > 0


def up_to(state: Check) -> Clauses:
    return arm(state, level < -0.4)


def down_to(state: Check) -> Clauses:
    return arm(state, level > 0.12)


# Torso and head
body_turns = body.moves(_more(heading("chest"), TURN))
torso_turns = torso.moves(_more(heading("chest"), TURN))
hips_turn = body.moves(_more(heading("hips"), TURN))
leans_aside = torso.moves(_more(side_lean, TURN), side_lean < 5)
leans_forward = hips.moves(_more(lean, TURN) | _less(chest_rise, 2 * TURN), lean < 25)
leans_backward = torso.moves(_less(lean, TURN) | _more(chest_rise, 2 * TURN), lean < 25)
straightens_up = hips.moves(_less(tilt, TURN) | _more(chest_rise, 2 * TURN), lean > 18)
sinks = hips.moves(_less(height("collar")), height("hips") > 0.8)
hips_sink = hips.moves(_less(height("hips")), height("hips") > 0.8)
_hips_aside = _more(along("hips", LEFT)) | _less(aside("ankle") + aside("other ankle"), 2 * STEP)
hips_shift = hips.moves(_hips_aside)
hips_back = hips.moves(_less(along("hips", FORWARD)) | _more(lean, 2 * TURN), lean < 15)
weight_over = hips.moves(_hips_aside | _less(abs(aside("ankle"))), both(planted) & (stance_width > 0.2))
shoulders_aside = torso.moves(_more(heading("chest"), TURN) | _more(side_lean, TURN), side_lean < 5)
"""Turned or leaned, where the text could mean either; so with `body_aside` and `head_aside`."""
body_aside = body.moves(shoulders_aside[0].asks | _more(along("collar", LEFT)), side_lean < 5)
head_turns = head.moves(_more(heading("head"), TURN), head_turn < 10)
head_tilts = head.moves(_more(head_tilt, TURN))
head_aside = head.moves(head_turns[0].asks | head_tilts[0].asks | _more(along("skull", LEFT)), head_turn < 10)
head_lower = head.moves(_less(gaze, TURN) | _less(height("skull"), 2 * STEP), gaze > -15)
head_up = head.moves(_more(gaze, TURN), gaze < -12)
looks_ahead = head((abs(gaze) < 20) & (abs(head_turn - twist) < 18))
looks_floorward = head(looks_down)

# Legs
_stood = both(planted)
foot_forward = leg.moves(_more(along("ankle", FORWARD)) | _more(ahead("ankle", "other ankle")), ahead("ankle") < 0.05)
foot_back = leg.moves(_less(along("ankle", FORWARD)) | _less(ahead("ankle", "other ankle")), ahead("ankle") > -0.05)
foot_out = leg.moves(_more(along("ankle", LEFT)) | _more(stance_width), _stood & (stance_width < 0.4))
foot_in = leg.moves(_less(along("ankle", LEFT)) | _less(stance_width), _stood & (stance_width > 0.3))
foot_up = leg.moves(_more(height("ankle")) & _more(sole), other(planted))
foot_down = leg(sole < 0.04, sole > 0.1)
foot_turns_out = leg.moves(_more(heading("foot.L"), TURN))
foot_turns_in = leg.moves(_less(heading("foot.L"), TURN))
heel_rises = leg.moves(_more(height("heel")) & (height("toe") < 0.07), _stood & (height("heel") < 0.05))
heel_lowers = leg(height("heel") < 0.055, height("toe") < 0.05)
foot_joins = leg(gap("ankle", "other ankle") < 0.3, _stood & (gap("ankle", "other ankle") > 0.38))
foot_ahead = leg(ahead("ankle", "other ankle") > 0.12)
foot_behind = leg(ahead("ankle", "other ankle") < -0.12)
foot_across = leg(stance_width < 0.08)
feet_closer = legs.moves(_less(gap("ankle", "other ankle")), _stood & (stance_width > 0.33))
feet_wider = legs.moves(_more(gap("ankle", "other ankle")), _stood & (stance_width < 0.33))
knee_bends = leg.moves(_more(knee, TURN), knee < 50)
knee_straightens = leg.moves(_less(knee, TURN), knee > 30)
knees_bend = hips.moves(both(_more(knee, TURN)), _stood & both(knee < 50))
knees_straighten = hips.moves(both(_less(knee, TURN)), _stood & both(knee > 30))
_knee_turns = _more(heading("thigh.L"), TURN) | _more(along("knee", LEFT))
knee_turns_out = leg.moves(_knee_turns)
knee_turns_in = leg.moves(_less(heading("thigh.L"), TURN) | _less(along("knee", LEFT)))
knees_turn = knee_turns_out + R(knee_turns_in)
knees_are_bent = keeps(both(knee > 15)) + given(both(knee > 30))
feet_flat = keeps(both(sole < 0.05))

# Whole body
hand_to_floor = reach_down(hand_down)
on_hand = given(height("hips") < 0.5) + given(lean > 60) + keeps(hand_down)
