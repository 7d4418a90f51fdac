"""Named checks that the cases share, written for the left side (see `measures`)."""

# ruff: noqa: F403, F405
from .measures import *


def touches(point: str, reach: float = 0.11) -> Check:
    return hand_to(point) < reach


def hands_within(distance: float) -> Check:
    return gap("palm", "other palm") < distance


def hand_at(low: float, high: float, forward: float = 0.12) -> Check:
    """In front of the body, between two heights counted from the shoulders."""
    return height("palm", "collar").within(low, high) & (front("palm") > forward)


# Support
grounded = clearance < 0.06
airborne = clearance > 0.08
planted = sole < 0.07
lifted = sole > 0.1
knee_down = height("knee") < 0.15
hand_down = height("palm") < 0.12
elbow_down = height("elbow") < 0.14
straight_leg = knee < 30
erect = grounded & (tilt < 40)
on_feet = either(planted) & both(~knee_down) & (height("hips") > 0.26)
upright = on_feet & (height("hips") > 0.75) & (tilt < 35)
standing = upright & both(planted)
stands_on = planted & other(lifted) & (height("hips") > 0.7)
abreast = abs(ahead("ankle", "other ankle")) < 0.25
wide = (aside("ankle", "other ankle") > 0.5) & abreast
feet_apart = gap("ankle", "other ankle") > 0.42
feet_together = gap("ankle", "other ankle") < 0.23
ankles_crossed = (aside("ankle", "other ankle") < 0.03) & (gap("ankle", "other ankle") < 0.35)
tiptoe = planted & (height("heel", "toe") > 0.06) & ~feet_apart
knees_bent = on_feet & both(knee > 25)
crouching = on_feet & both(knee > 60) & (height("hips") < 0.72)
squatting = on_feet & both(planted & (knee > 85)) & (height("hips") < 0.6)
low = crouching | (either(knee_down) & height("hips").within(0.2, 0.62) & both(knee > 60) & (height("neck") > 0.5))
bent_over = on_feet & (lean > 40) & (height("hips") > 0.65)
step = standing & (ahead("ankle", "other ankle") > 0.25)
lunge = both(planted) & (knee > 45) & (gap("ankle", "other ankle") > 0.62) & (height("hips") < 0.85)
front_lunge = lunge & (ahead("ankle", "other ankle") > 0.5) & other(ahead("knee") < 0.12)
side_lunge = lunge & other(knee < 35) & (aside("ankle", "other ankle") > 0.6)
kneeling = both(knee_down & (knee > 55) & (height("ankle") < 0.26)) & (height("hips") > 0.2)
kneeling_tall = kneeling & (height("hips") > 0.42) & (tilt < 35)
on_heels = kneeling & both(knee > 125) & (height("hips") < 0.45) & (tilt < 40)
on_knee = knee_down & (knee > 50) & other(planted & (height("knee") > 0.3)) & (tilt < 65)
all_fours = (
    either(knee_down & (knee > 55) & (height("ankle") < 0.26))
    & both(height("palm") < 0.2)
    & (chest_rise < -45)
    & height("hips").within(0.35, 0.7)
)
seated = height("hips").within(0.42, 0.74) & both(thigh_rise > -38) & either(sole < 0.12) & (tilt < 60)
seated &= both(~knee_down) & either(ahead("ankle") > 0.15)
floor_sitting = (height("hips") < 0.26) & (tilt < 62) & either(ahead("knee") > 0.1) & ~kneeling
sitting = seated | floor_sitting
cross_legged = floor_sitting & both((knee > 95) & (aside("knee") > 0.18) & (height("knee") < 0.4))
cross_legged &= aside("ankle", "other ankle") < 0.2
leg_over = (aside("ankle", "other ankle") < 0.08) & (height("knee", "other knee") > 0.04)
leg_over &= (gap("knee", "other knee") < 0.22) | (gap("ankle", "other knee") < 0.22)
knee_drawn_up = (knee > 70) & (height("knee", "hip") > 0.18)
lying = grounded & (height("hips") < 0.3) & (height("neck") < 0.42) & (tilt > 58)
supine, prone = lying & (chest_rise > 45), lying & (belly_rise < -45)
on_side = (height("hips") < 0.3) & (tilt > 50) & (flank_rise < -40)
curled = both((knee > 70) & (hip_fold > 60))
legs_down = both(height("ankle") < 0.3)
plank = (chest_rise < -50) & height("hips").within(0.17, 0.65) & both((knee < 35) & (hip_fold < 40) & (sole < 0.12))
inverted = tilt > 135

# Torso and head
looks_up, looks_down = gaze > 18, gaze < -22
looks_aside, looks_back = head_turn > 30, head_turn > 65
leans_back = (lean < -10) | (chest_rise > 20)

# Arms
straight, bent = elbow < 40, elbow > 60
hanging = (arm_rise < -58) & (elbow < 50)
raised = height("palm", "head") > 0.03
overhead = height("palm", "crown") > 0.03
arm_up = (arm_rise > 55) & (elbow < 50)
arm_level = arm_rise.within(-28, 30)
arm_forward = (elbow < 50) & arm_level & ((abs(arm_bearing) < 38) | (front("wrist") > 0.43))
arm_out = straight & arm_level & arm_bearing.within(55, 125)
arm_back = (ahead("wrist", "shoulder") < -0.2) & (front("wrist") < -0.15)
extended = (elbow < 45) & arm_rise.within(-30, 40)
outstretched = (arm_rise > -35) & (elbow < 70) & (ahead("palm", "shoulder") > 0.4)
flung_wide = (out("palm") > 0.5) & (arm_rise > -45)
on_hip = touches("waist", 0.12) & (elbow > 50) & (out("elbow") > 0.24)
in_pocket = touches("pocket", 0.08) & elbow.within(25, 95) & (out("palm") < 0.2)
behind_back = (front("palm") < -0.07) & (abs(out("palm")) < 0.18) & (up("palm") < -0.15)
behind_head = (touches("back of head", 0.12) | touches("nape", 0.1)) & (up("elbow") > -0.12)
on_head = touches("skull", 0.18) & (up("palm") > 0.1)
on_face, on_brow, on_mouth, on_chin = (touches(point) for point in ("face", "brow", "mouth", "chin"))
on_ear = touches("ear", 0.1)
on_chest = gap("palm", "heart") < 0.15
on_belly = gap("palm", "belly") < 0.16
hand_on_knee = touches("knee", 0.14)
elbow_on_knee = (gap("elbow", "knee") < 0.2) | (gap("elbow", "lap") < 0.14)
on_far_shoulder = touches("other shoulder", 0.13)
hands_together = hands_within(0.15)
arms_crossed = both((elbow > 65) & front("palm").within(-0.05, 0.3) & up("palm").within(-0.42, 0))
arms_crossed &= out("palm") - out("other palm") < -0.1
palm_up = palm_rise > 25
palm_out = (palm_forward > 0.45) & (rise("wrist", "fingertip") > 25)
held_out = hand_at(-0.45, 0.08, 0.3)
guard = (elbow > 70) & hand_at(-0.2, 0.3, 0.08) & (height("elbow", "shoulder") < 0) & (abs(out("palm")) < 0.33)
flexing = (abs(upper_arm_rise) < 35) & (elbow > 65) & (forearm_rise > 30) & (out("elbow") > 0.33)
waving = (height("palm", "shoulder") > 0.06) & (forearm_rise > 35) & (gap("palm", "skull") > 0.24) & (out("palm") > 0.2)
saluting = (touches("temple") | on_brow) & (out("elbow") > 0.25) & (up("elbow") > -0.15)
praying = hands_within(0.13) & both(hand_at(-0.3, 0.25, 0.08) & bent)
shrugging = both(elbow.within(45, 145) & (out("palm") > 0.27) & (palm_rise > 0) & (upper_arm_rise < -25))
wound_up = (height("palm", "shoulder") > 0) & (front("palm") < 0.08) & (gap("palm", "skull") > 0.2) & (elbow > 35)
bowing = hand_at(-0.4, 0.2) & (elbow > 35)
idle_arms = both((upper_arm_rise < -50) & (front("palm") < 0.25))
idle = idle_arms & ((standing & abreast & both(knee < 35)) | seated)
"""Doing nothing else, so that a small change to the head or torso reads."""

# Legs
knee_up = (thigh_rise > -35) & (knee > 50) & lifted & other(stands_on)
kicking = (leg_rise > -40) & (knee < 55) & (sole > 0.3) & other(leg_rise < -50) & (tilt < 80)
leg_forward = other(stands_on) & (ahead("ankle") > 0.3) & (knee < 45)
leg_out = other(stands_on) & (aside("ankle", "hip") > 0.3) & bearing("hip", "ankle").within(50, 130)
leg_back = other(stands_on) & (ahead("ankle") < -0.3)
heel_up = other(stands_on) & (knee > 75) & (thigh_rise < -50) & (ahead("ankle") < -0.08)
running = (tilt < 50) & (height("hips") > 0.7) & either(lifted & (knee > 55)) & either(bent)
running &= (abs(ahead("knee", "other knee")) > 0.25) & (abs(ahead("palm", "other palm")) > 0.2)
step_back = other(step) & (ahead("ankle") < -0.35)
foot_on_leg = (knee > 80) & (aside("knee", "hip") > 0.15) & (abs(aside("ankle", "other knee")) < 0.22)
hugs_knee = knee_drawn_up & (touches("shin", 0.2) | touches("knee", 0.17) | touches("other shin", 0.2))
