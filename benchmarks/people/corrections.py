"""The clauses of each drawn row of corrections.csv, by its id. Written from the text alone, before any pose; frozen.

Left and right are the figure's own. A clause is `free`, and not judged, if it points only at something in the unseen
picture, contradicts another, or leaves its part or its direction open. How far a part moves is not judged.
"""

# ruff: noqa: F403, F405
from .clauses import *

_TO_LEFT, _TO_RIGHT = body_turns + head_turns, R(body_turns + head_turns)
_TURNED = body.free + head.free

CLAUSES: dict[int, Clauses] = {
    18: B(arm(elbow_level & (front("palm") > 0.2), upper_arm_rise > 35)) + head(looks_up),
    23: _TURNED + hand_lower + R(up_to(near_head)) + knees_bend,
    31: knees_are_bent
    + foot_forward
    + leans_aside
    + elbow_back
    + keeps(elbow > 45)
    + R(arm(elbow.within(10, 70) & (out("palm") > 0.27) & (level < -0.2))),
    34: foot_turns_out + _TURNED + R(arm(above_head)),
    35: foot_out + knee_straightens + hand_lower + arm(palm_up) + R(down_to(level < -0.25)),
    38: B(foot_back) + knees_bend + hips_sink + B(elbow_lower) + keeps(both(forearm_rise > -10)),
    74: R(torso_turns) + body.free + R(arm(elbow_level & (forearm_rise > 55), upper_arm_rise > 35)),
    84: foot_back + torso_turns + head_turns + arms.free,
    88: body_turns + knees_bend + R(hand_back) + arm(hanging),
    97: R(foot_out) + foot_out + keeps(knee > 20) + keeps(both(elbow > 45)),
    112: torso_turns + R(arm(height("elbow", "collar") > 0)),
    114: feet_wider + knees_bend + B(arm(elbow.within(25, 150))),
    115: R(on_hand) + body.moves(gain(height("hips")) > STEP) + arm(arm_rise > 45) + head.free + R(arm.free),
    121: torso.free + R(leg.free) + leg.free + R(down_to(at_belly)),
    126: R(foot_in) + torso_turns + R(hand_forward) + arm(behind),
    131: torso.free + R(up_to(shoulder_high)) + reach_down(touches("knee", 0.18)) + head.free,
    134: keeps(both(knee < 25)) + R(leans_aside) + looks_ahead + keeps(stance_width > 0.18),
    150: R(leg(ahead("ankle", "other ankle") > 0.2)) + B(arm(above_head)) + torso.free,
    151: R(knee_straightens)
    + leg((knee > 60) & (sole > 0.05))
    + torso.free
    + R(arm(waist_high & (front("palm") > 0.1)))
    + arm(by_side),
    160: foot_turns_in + R(foot_back) + sinks + head_lower + arms.free,
    161: _TURNED + R(hand_out) + arm.free,
    167: torso_turns + body.free,
    173: R(hand_to_floor) + keeps(planted) + looks_floorward + whole.free,
    189: R(foot_forward + foot_in) + straightens_up + _TO_LEFT + B(arm(at_chest)),
    204: R(knee_bends + hand_forward + hand_lower)
    + leans_backward
    + head.free
    + leg((sole > 0.05) & (ahead("ankle", "other ankle") < -0.1)),
    236: knees_turn + _TURNED + arms.free,
    238: R(body_aside + head_aside + knees_turn) + straightens_up,
    239: leans_aside + hips_sink + hand_lower + hand_back,
    287: knee_bends + R(knee_straightens) + arm(arm_forward) + R(hand_up),
    291: leg.free + R(foot_behind) + arms.free + torso.free,
    301: foot_back + R(hand_back) + given(ahead("ankle", "other ankle") > 0.2) + keeps(both(elbow > 45)),
    310: R(hand_to_floor + leg((sole > 0.1) & (knee > 35))) + keeps(knee < 35) + whole.free,
    323: R(body_aside) + heel_lowers + B(hand_in),
    324: foot_in + R(knees_turn) + _TURNED + R(up_to(at_chest)) + arm.free,
    336: keeps(both(knee > 60)) + R(arm(reaching)) + arm(behind) + leans_aside,
    352: R(on_hand) + foot_up + R(leg(sole > 0.08)) + arm(arm_up) + whole.free,
    367: straightens_up + R(head_turns) + knees_straighten + arm(by_side),
    400: R(
        leg(
            ahead("ankle", "other ankle").within(-0.4, 0) & (gap("ankle", "other ankle") < 0.4),
            ahead("ankle", "other ankle") < -0.3,
        )
    )
    + knees_bend
    + body.free
    + B(arm((upper_arm_rise > -45) & (level > -0.25))),
    422: knee_turns_in + R(knee_straightens + up_to(forearm_rise > 30)),
    427: R(knee_straightens) + foot_up + B(hand_up),
    457: B(up_to(elbow_level & (out("elbow") > 0.33)) + up_to(head_high)),
    468: R(foot_forward + body_turns + up_to(at_chest)) + leg.free + hand_back,
    473: B(arm(touches("waist", 0.16) & (elbow > 45))) + hips_shift + R(knee_straightens) + knee_bends,
    474: R(arm_straightens) + arm(arm_up) + B(leg(sole > 0.08)) + whole.free,
    475: R(hand_to_floor) + arm(arm_rise > 45) + leg((sole > 0.3) & (knee > 30)) + whole.free,
    481: knees_bend,
    489: R(foot_behind + arm(height("elbow", "collar") > 0.03)) + heel_rises,
    490: R(knees_turn) + hips_shift + _TO_LEFT + B(hand_up) + hand_out + R(arm.moves(gain(out("palm")) < -STEP)),
    522: R(body_aside) + head_lower + R(arm.free) + arm(by_side, out("palm") < 0.1) + R(given(out("palm") < 0.1)),
    523: keeps(tilt < 25) + keeps(both(upper_arm_rise > -45)) + hips(both(knee > 20)) + head.free,
    532: straightens_up + leans_aside + arms(wrists_crossed & on_top) + head_turns + torso_turns,
    539: R(knees_turn + body_aside + head_aside + hand_up) + hand_lower + head_up,
    557: R(foot_turns_out)
    + foot_turns_in
    + _TURNED
    + B(arm.moves(gain(gap("palm", "skull")) > STEP, gap("palm", "skull") < 0.52)),
    574: foot_in + head.moves(other(gaze_off("palm") < 35), other(gaze_off("palm") > 45)) + leg(knee.within(55, 125)),
    586: _TO_RIGHT + knees_straighten + arms.free,
    588: foot_back + _TO_LEFT + B(arm(at_belly)) + hips_shift,
    605: R(hips_shift) + down_to(level.within(-0.35, 0.08)) + R(arm.free),
    619: body.free + R(hand_lower) + arm(elbow.within(60, 120) & (out("palm") < 0.1)),
    625: R(leg(stride < 0.12, ahead("ankle", "other ankle") < -0.2))
    + straightens_up
    + keeps(lean > 5)
    + B(arm(by_side)),
    635: R(foot_out)
    + leg.moves(gain(along("ankle", LEFT)) < -STEP)
    + knees_turn
    + leans_aside
    + head.free
    + B(arm(at_chest))
    + arms(hands_within(0.2)),
    637: leans_forward + R(heel_rises) + B(elbow_back + arm((level < -0.2) & (front("palm") < 0.03), level > -0.2)),
    641: arm(extended) + R(arm((gap("palm", "belly") < 0.3) | (gap("palm", "heart") < 0.3))) + foot_turns_out,
    645: R(hand_to_floor)
    + leg((ahead("knee", "other knee") > 0.08) | (ahead("ankle", "other ankle") > 0.12))
    + whole.free,
    651: feet_closer + R(hips_shift) + sinks + head_lower + B(hand_lower),
    682: torso_turns + head.free + B(elbow_back) + keeps(both(elbow > 35)),
    688: R(elbow_back) + arm(extended) + feet_flat + torso.free,
    692: straightens_up + R(shoulders_aside + head_aside + knee_turns_out) + knee_turns_out + arms.free,
    705: R(foot_down) + leg((height("heel") > 0.06) & (height("toe") < 0.07)) + B(arm(by_side)) + sinks,
    711: R(leg(stance_width.within(0.13, 0.4), stance_width < 0.05))
    + B(heel_rises)
    + R(arm(rise("wrist", "fingertip") < -35))
    + hand_lower
    + keeps(elbow > 35)
    + head_lower,
    724: R(foot_back) + _TO_RIGHT + sinks + looks_floorward + B(hand_lower),
    727: hips_turn + torso_turns + R(foot_turns_in) + head_aside + looks_floorward + R(hand_lower),
    728: straightens_up
    + R(leg.free + up_to(near_head))
    + arm((forearm_rise < -40) & (out("elbow") > 0.28))
    + head.free,
    737: torso_turns + arm_bends + elbow_up + R(hand_lower + hand_forward) + foot_back + foot_in + head_lower,
    752: knees_bend + R(down_to(touches("waist", 0.16) | touches("pocket", 0.14) | touches("belly", 0.14))),
    770: knees_are_bent + straightens_up + B(arm(near_head)),
    777: R(torso_turns) + heel_rises + B(up_to(at_face)),
    792: R(foot_joins + hand_back) + leans_backward,
    798: leans_aside + hand_lower + R(foot_back + up_to(elbow_level & (elbow > 35))) + head_aside,
    803: leans_forward + looks_floorward + foot_behind + B(arm(to_floor)),
    809: leg(height("ankle") > 0.8) + R(leg(sole > 0.03)) + arm(arm_up) + whole.free,
    822: foot_down + knee_straightens + B(hand_lower),
    829: B(heel_lowers)
    + knees_bend
    + leans_forward
    + B(hand_lower + arm(gap("elbow", "waist") < 0.22))
    + looks_floorward,
    859: R(body_turns)
    + knees_are_bent
    + keeps(gap("ankle", "other ankle") > 0.35)
    + B(hand_up)
    + arms(hands_within(0.2) & both(level > 0.05)),
    861: R(body_turns + hand_up) + foot_out + arm(behind & (elbow < 45)),
    888: hips_sink + head_lower + R(arm(at_chest)) + reach_down(touches("knee", 0.25)),
    899: feet_closer + R(up_to(forearm_rise > -45)) + arm.free,
    904: R(leans_aside + weight_over) + B(hand_away) + knee_bends + leans_backward,
    919: leg.free + R(leg.free + keeps(ahead("ankle", "other ankle") < -0.1)) + looks_ahead + keeps(both(hand_high)),
    922: sinks + head.free + R(leans_aside) + knees_bend,
    932: legs(either(ahead("ankle") > 0.3)) + torso.free + arm(in_front) + head_turns,
    944: arm(touches("waist", 0.2) | touches("pocket", 0.16), out("palm") < 0.1) + knee_straightens + R(arm(on_belly)),
    946: R(foot_back + keeps(knee > 15)) + leans_forward + B(up_to(hand_at(-0.3, 0.1, 0.25))),
    955: foot_back
    + knee_bends
    + weight_over
    + R(arm_straightens + hand_back)
    + arm(elbow_level & (elbow > 35))
    + head_tilts,
    959: body.free + leg(knee < 30) + R(heel_rises + hand_lower) + hand_up + arms(hands_within(0.2)),
    971: foot_back + body.free + B(down_to(level.within(-0.48, -0.12))),
    975: R(shoulders_aside + head_aside)
    + knee_bends
    + arms(wrists_crossed & on_top & both(level > -0.38), both(level < -0.4)),
    985: hips.free + B(up_to(gap("palm", "face") < 0.3)) + head_up,
    1002: B(arm(above_head)) + hips_turn + torso_turns + head_turns,
    1004: R(down_to(at_belly)) + up_to(hand_high) + weight_over + legs.free + R(knee_bends),
    1008: R(torso_turns)
    + arms.moves((gain(level) > 0.3) & other(gain(level) < -0.3))
    + given(level < -0.4)
    + R(given(level > 0.12))
    + knees_straighten,
    1013: leg((sole > 0.08) & (ahead("ankle", "other ankle") < -0.15))
    + arm(in_front)
    + R(arm(front("elbow") < -0.05))
    + torso.free,
    1020: straightens_up + head.free + B(up_to(near_head)),
    1023: knees_bend + arm(by_side) + R(elbow_lower + head_turns),
    1024: torso_turns + head_turns + R(hand_lower + arm_bends + foot_back + foot_turns_in),
    1028: foot_forward + foot_across + leans_backward + arm(near_head) + R(arm(bent & (gap("palm", "heart") < 0.3))),
    1047: foot_turns_in
    + knee_straightens
    + R(hips_turn)
    + head.free
    + arms(gap("fingertip", "other fingertip") < 0.12),
    1067: foot_across + foot_ahead + head_lower + up_to(elbow_level & head_high) + R(arm(at_belly)),
    1085: R(foot_forward) + torso_turns + B(arm((out("elbow") > 0.35) & (front("palm") - front("elbow") > 0.15))),
    1093: leans_aside + head_aside + knees_turn + R(up_to(gap("palm", "face") < 0.33)),
    1113: legs.free + knees_bend + torso.free + head.free + up_to(near_head) + R(arm(at_belly)),
    1136: R(leg((sole > 0.08) & (ahead("ankle") < -0.3)) + hand_to_floor) + leans_forward + arm(behind),
    1156: R(foot_turns_out + hand_up + arm_bends) + knees_straighten,
    1157: torso.free + R(arm((elbow < 45) & (arm_rise > -55))) + leg.free + head.free,
    1166: knee_turns_in + R(torso_turns) + head.free + keeps(gaze < -15) + B(up_to(level > -0.38)),
    1182: R(weight_over + shoulders_aside + hand_away) + arm(touches("waist", 0.18), level > -0.25),
    1215: R(knees_turn) + _TURNED + arms.free,
    1250: sinks + hips_sink + arm(behind),
    1257: foot_back + leans_aside + R(knee_bends) + hand_lower + R(arm(in_front)),
    1266: looks_ahead + legs(stance_width.within(0.35, 0.75)) + B(arm(hand_high)) + leans_forward,
    1282: R(knee_turns_out + knee_bends) + keeps(knee < 25) + R(body_turns) + B(arm(above_head)),
    1322: body.free + R(keeps(in_front)) + feet_wider + feet_flat,
    1328: leg(gap("ankle", "other ankle") < 0.32, ahead("ankle", "other ankle") > 0.25)
    + B(knee_turns_out)
    + R(arm((elbow < 40) & (arm_rise < -15) & (out("palm") > 0.3), bent))
    + arm((level < -0.25) & (out("palm") > 0.25), level > -0.2),
    1385: R(foot_turns_out + torso_turns) + knee_bends,
    1389: hips_back + B(up_to(touches("ear", 0.18))) + legs.free + head.free,
    1395: R(hand_up) + given(stance_width.within(0.25, 0.45)),
    1414: leg(stride < 0.15, ahead("ankle", "other ankle") > 0.2)
    + B(heel_rises)
    + knees_are_bent
    + straightens_up
    + R(hand_lower)
    + up_to(level > -0.38),
    1418: head.free + hips.free + arms.free + feet_flat,
    1421: body.free + hips_shift + feet_flat + B(arm(gap("palm", "skull") < 0.38)),
    1422: foot_up
    + given(sole > 0.1)
    + arm((arm_rise > 40) & (elbow < 55))
    + body.moves(gain(height("hips")) > STEP)
    + given(other(knee > 30))
    + looks_ahead,
    1444: R(arm_straightens) + B(leg(sole > 0.08)) + whole.free,
    1450: knees_bend
    + R(shoulders_aside + head_aside)
    + straightens_up
    + arms(wrists_crossed & on_top, both(level < -0.4)),
    1472: foot_out + R(knee_bends) + shoulders_aside + head.free,
    1476: foot_forward + R(foot_across) + arm((arm_rise < -40) & (elbow < 40)) + R(arm(bent & at_chest)),
    1485: leans_forward + B(arm(by_side)) + head.free + keeps(gaze > -25),
    1488: B(
        leg.moves(gain(along("ankle", FORWARD)) < -STEP) + arm(level.within(-0.05, 0.25), level > 0.4) + elbow_lower
    )
    + knees_bend,
    1507: leans_forward + knees_bend + head.free + R(hand_away) + hand_back,
    1517: R(foot_in) + torso_turns + up_to(level.within(-0.35, 0.1) & (out("palm") > 0.25)),
    1543: R(hand_to_floor) + foot_ahead + head_lower + whole.free,
    1546: knees_turn + _TURNED + head_lower + B(down_to(level < -0.38)),
    1550: R(foot_forward + knee_bends) + B(hand_up) + heel_lowers + leans_aside,
    1591: torso.free + R(heel_rises + arm.free) + looks_floorward,
    1592: feet_closer + B(up_to((level > -0.03) & (out("palm") > 0.3) & (forearm_rise > 10))),
    1601: R(body_turns) + feet_flat + knees_bend + B(up_to((upper_arm_rise > -50) & (forearm_rise > 30))) + looks_ahead,
    1607: foot_in + body.free + head_lower + R(down_to(level.within(-0.35, 0.08))) + arm.free,
    1630: R(foot_behind + leg(knee > 20))
    + leans_forward
    + B(arm(gap("palm", "face") < 0.45, level < -0.3))
    + head(abs(gaze) < 25, gaze < -25),
    1633: R(foot_out + knee_straightens) + B(arm(arm_out)) + knee_straightens,
    1636: foot_forward
    + foot_across
    + R(leg((knee > 20) & (ahead("ankle", "other ankle") < 0)))
    + arm_straightens
    + R(arm.free),
    1648: foot_back
    + hips.moves((gain(height("hips")) < -STEP) | (gain(lean) < -TURN))
    + arms.free
    + keeps(both(upper_arm_rise < -35)),
    1658: leans_forward + head.free + R(foot_in) + B(arm(to_floor)),
    1685: hips.free + B(up_to(at_chest)) + head.free + keeps(abs(gaze) < 25),
}
