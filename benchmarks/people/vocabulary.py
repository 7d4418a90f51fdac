"""More named checks, for the left side. They are wider than those of `prompts`: people leave more open."""

# ruff: noqa: F403, F405
from ..prompts.vocabulary import *

# Legs and support
afoot = on_feet & (height("hips") > 0.6) & (tilt < 60)
stride = abs(ahead("ankle", "other ankle"))
stance_width = aside("ankle", "other ankle")
in_step = (stride > 0.22) | either((sole > 0.06) & (knee > 35))
walking = upright & in_step & both((sole < 0.3) & (thigh_rise < -35))
sidestepping = afoot & ((stance_width > 0.38) | (stance_width < 0.03))
stepping = (afoot & in_step) | sidestepping
jogging = (height("hips") > 0.65) & (tilt < 50) & either(bent)
jogging &= either(lifted & (knee > 50)) | (stride > 0.55) | (airborne & in_step)
ducking = low | (on_feet & both(knee > 35) & (height("hips") < 0.8))
stooping = on_feet & (lean > 20)
reaching_low = either(height("palm") < 0.7) & (stooping | ducking)
on_stairs = (height("hips") > 0.65) & (tilt < 40) & (abs(height("ankle", "other ankle")) > 0.09) & either(knee > 30)
staggering = (height("hips") > 0.5) & (in_step | sidestepping)
staggering &= (tilt > 12) | either(upper_arm_rise > -55)
high_kick = (leg_rise > -45) & (knee < 70) & (sole > 0.3) & (height("ankle", "other ankle") > 0.25)
front_kick = high_kick & (ahead("ankle") > 0.3)
on_back = (tilt > 58) & (chest_rise > 45) & (height("hips") < 0.8)
"""On the floor or on a bench, as is `on_front`."""
on_front = (tilt > 58) & (belly_rise < -45) & both(hip_fold < 60) & (height("hips") < 1) & ~upright
reclining = (height("hips") < 0.8) & (lean < -18) & (chest_rise > 12) & either(thigh_rise > -45)
kneels = kneeling | either(on_knee)
pushing_up = plank & both(height("palm") < 0.15) & (height("collar") > 0.17)
legs_long = both(knee < 35)
folded = on_feet & both(planted & (knee < 45)) & (tilt > 95)
warrior = (knee > 50) & other(knee < 35) & both(planted) & (gap("ankle", "other ankle") > 0.7) & (height("hips") > 0.45)
boat = (height("hips") < 0.26) & tilt.within(10, 65) & (chest_rise > 0) & both((sole > 0.12) & (thigh_rise > 25))

# Torso and head
head_swung = abs(head_turn - twist) > 15
turning = upright & (in_step | sidestepping | (abs(twist) > 12) | (abs(head_turn) > 20))
leaning_in = grounded & (height("hips") > 0.4) & tilt.within(12, 90) & ((lean > 0) | (abs(side_lean) > 12))

# Arms
active = (forearm_rise > -35) | (upper_arm_rise > -45)
"""Not hanging."""
arms_down = both(upper_arm_rise < -50) & both(height("palm", "collar") < -0.35)
at_sides = both((arm_rise < -55) & (elbow < 55))
before_body = hand_at(-0.52, 0.2, 0.15)
offering = hand_at(-0.5, 0.2, 0.28)
reaching = offering | ((arm_rise > -50) & (elbow < 70))
pointing = (arm_rise > -40) & (elbow < 60)
hand_high = height("palm", "collar") > -0.05
near_head = gap("palm", "skull") < 0.3
two_handed = both(hand_at(-0.58, 0.25, 0.05)) & hands_within(0.62) & either(front("palm") > 0.2)
aiming = two_handed & both(height("palm", "collar") > -0.33) & either(gap("palm", "collar") > 0.38)
striking = raised | wound_up | extended | ((out("palm") < -0.05) & active)
punching = (elbow < 65) & arm_rise.within(-35, 40) & (ahead("palm", "shoulder") > 0.25)
racked = both((elbow > 85) & height("palm", "collar").within(-0.2, 0.25))
bar_at_thighs = both((arm_rise < -55) & (elbow < 45) & (ahead("palm", "hip") > 0.08))
arms_skyward = both((arm_rise > 50) & (elbow < 50))
dancing = (height("hips") > 0.55) & (tilt < 60) & either(active)
dancing &= in_step | sidestepping | (tilt > 10) | either(upper_arm_rise > -45)
dance_hold = upright & both(active & (front("palm") > 0)) & either(upper_arm_rise > -55)
talking = erect & either(active & (front("palm") > 0.12)) & both(~overhead)
hands_to_head = both(near_head)
