"""The development half. Its failures may be studied; its prompts are frozen and never trained on."""

# ruff: noqa: F403, F405
from .case import Case, gesture, held, moving, propped
from .vocabulary import *

POSTURES = [
    propped("sat on a kitchen chair", seated),
    held("old monk sitting cross legged on the temple floor", cross_legged),
    held("down on both knees", kneeling, tilt < 50),
    held("takes a knee", either(on_knee)),
    held("flat on his back, out cold", supine, legs_down),
    held("face down in the mud", prone),
    held("curled up in the fetal position", either(on_side), curled),
    held("DEEP SQUAT", squatting),
    held("crouched behind a crate", low),
    held("on hands and knees", all_fours),
    held("up on her tippy toes", upright, both(tiptoe)),
    held(
        "balancing on one leg like a flamingo",
        either(stands_on & other((sole > 0.18) & (knee > 60)) & (abs(ahead("ankle")) < 0.2)),
        tilt < 25,
    ),
    held(
        "wide stance, feet planted well apart",
        on_feet,
        both(planted),
        wide,
        tilt < 20,
        abs(aside("ankle") + aside("other ankle")) < 0.25,
    ),
    held("bent double at the waist", bent_over, lean > 55),
    held("leaning back slightly", standing, leans_back, lean > -28),
    held(
        "sitting on the ground w/ legs stretched out in front",
        floor_sitting,
        both(straight_leg & (ahead("ankle") > 0.5)),
    ),
    held("holding a plank", plank),
    held("handstand", inverted, both(hand_down), height("hips") > 0.8),
    held("kneeling, sitting back on her heels", on_heels),
    held("asleep on his side", either(on_side)),
    propped("teenager slouched way back in the sofa", seated, lean < -12),
    held(
        "hunched over like an old crone",
        on_feet,
        both(planted),
        height("hips") > 0.65,
        lean.within(18, 75),
        chest_rise < -25,
        back_curve > 15,
        lean > 24,
        gaze > -45,
        both(upper_arm_rise < -45),
        ~feet_apart,
    ),
    held("deep lunge", either(front_lunge | side_lunge), height("hips") < 0.76),
    held("sprawled on the floor, spread eagle", lying, both(out("palm") > 0.45), leg_spread > 25, legs_down),
    held("kneelling upright", kneeling_tall),
    held("childs pose", kneeling, height("hips") < 0.48, height("head") < 0.35, chest_rise < -40),
    held("doing the splits", height("hips") < 0.3, leg_spread > 130, both(knee < 40), legs_down),
    moving("mid-air, both feet off the ground", airborne),
    propped("perched on the edge of a bench, leaning in", seated, lean > 12),
    held("INT. CELL - NIGHT. Prisoner sits on the floor, knees pulled up", floor_sitting, both(knee_drawn_up)),
    held("not standing, lying down", lying),
    held(
        "backbend bridge on the mat",
        belly_rise > 35,
        height("hips") > 0.3,
        height("neck", "hips") < 0,
        both(planted),
        both(knee > 30),
    ),
]

LIMBS = [
    gesture("both arms straight up", both(arm_up)),
    gesture("hands on hips", both(on_hip)),
    gesture("bouncer with his arms folded", arms_crossed),
    gesture("arms out to the sides like a scarecrow", both(arm_out)),
    gesture("hands clasped behind the back", both(behind_back), hands_within(0.2)),
    gesture("fingers laced behind head", both(behind_head)),
    gesture("both arms held out in front", both(arm_forward)),
    gesture(
        "one hand in the air",
        either(raised & (gap("palm", "skull") > 0.25) & other(height("palm", "shoulder") < -0.15)),
    ),
    gesture("hand over heart", either(on_chest)),
    gesture("hands in pockets", both(in_pocket)),
    gesture("covers her face with both hands", both(touches("face", 0.13))),
    gesture("chin up, looking at the ceiling", gaze > 28),
    gesture("head hung low", gaze < -32, nod > 15, idle_arms),
    gesture(
        "head cocked to one side", idle, either((head_tilt > 11) & (head_tilt - side_lean > 8)), abs(head_turn) < 35
    ),
    held("one knee hiked up to hip height", either(knee_up)),
    gesture("palms pressed together at the chest", praying),
    gesture("hands over ears", both(on_ear)),
    gesture("a hand resting on the belly", either(on_belly)),
    gesture("arms slightly away from the body", both(arm_rise.within(-74, -38) & (out("wrist") > 0.33) & straight)),
    gesture("both palms turned up, held out", both(palm_up & (forearm_rise > -40) & (front("palm") > 0.12))),
    gesture("Arms Up In A V", both(straight & arm_rise.within(25, 76) & (out("wrist") > 0.3))),
    gesture("elbows bent 90 degrees, forearms pointing forward", both(elbow.within(65, 115) & held_out)),
    held("one leg stuck out to the side", either(leg_out)),
    held("standing with ankles crossed", upright, ankles_crossed),
    gesture("hand on top of the head", either(touches("crown"))),
    gesture("one hand on the hip, the other just hangs", either(on_hip & other(hanging))),
    gesture("sholders twisted round, hips facing front", either(twist > 22), tilt < 25),
    gesture("both arms swept back behind her", both(arm_back)),
    held("knees slightly bent", standing, abreast, idle_arms, both(knee.within(25, 65)), tilt < 22),
    gesture("hand cupping the back of the neck", either(touches("nape"))),
    gesture("arms crossed in an X above the head", both(raised), out("palm") - out("other palm") < 0.05),
    gesture("don't cross the arms, put them both overhead", both(overhead)),
]

SIDES = [
    gesture("raise the left arm", left(height("wrist", "shoulder") > 0.1)),
    gesture("right hand on hip", right(on_hip)),
    gesture("looking to her left", idle, left(looks_aside), abs(gaze) < 30),
    gesture("glances back over his right shoulder", right(looks_back)),
    held("standing on the left leg", left(stands_on)),
    held("right knee up", right(knee_up)),
    held("kneeling on the right knee", right(on_knee)),
    held("lying on her left side", left(on_side)),
    gesture("L arm straight out to the side", left(arm_out)),
    gesture("R hand behind the head", right(behind_head)),
    gesture("wizard points straight ahead with his left hand", left(arm_forward)),
    held("torso leaning to the right", grounded, right(side_lean > 10), abs(lean) < 20),
    gesture("left hand on the right shoulder", left(on_far_shoulder)),
    gesture("right arm up, left arm down", right(raised), other(raised) & (arm_rise < -45)),
    held("lunge, left foot in front", left(front_lunge)),
    moving("kick with the rigth leg", right(kicking)),
    gesture("head tilted towards the left shoulder", idle, left((head_tilt > 11) & (head_tilt - side_lean > 8))),
    gesture("twist the upper body to the right", right(twist > 20)),
    gesture("waves with her left hand", left(waving)),
    gesture("RIGHT HAND COVERS MOUTH", right(on_mouth)),
    gesture("left arm tucked behind his back", left(behind_back)),
    held("right leg extended behind", right(leg_back | (step_back & straight_leg))),
    gesture("lift the right arm, not the left", right(arm_rise > -10), arm_rise < -45),
    gesture("left hand on hip and the other hand up in the air", left(on_hip), right(raised)),
    propped("seated, right leg crossed over the left", seated, right(leg_over)),
    gesture("phone held to the left ear", left(touches("ear", 0.13) | touches("cheek", 0.09))),
    gesture(
        "head turned slightly right",
        idle,
        right(head_turn.within(12, 45) & (head_turn - twist > 10)),
        abs(gaze) < 15,
        abs(head_tilt) < 12,
    ),
    held("left foot a step forward", left(step), idle_arms, tilt < 15),
    gesture("flexing only the right bicep", right(flexing)),
    gesture("right hand grips the left elbow", right(touches("other elbow", 0.13))),
    held("left heel kicked up to her butt", left(heel_up)),
    gesture("the captain, tired after a long night on deck, holds his right hand to his forehead", right(on_brow)),
]

COMPOSED = [
    propped("sitting on a chair with arms crossed", seated, arms_crossed),
    held("kneeling with both hands behind the head", kneeling, both(behind_head)),
    held("feet wide apart, hands on hips, chin up", on_feet, wide, both(on_hip), gaze > 7),
    held(
        "lying on back, knees bent, hands on stomach",
        supine,
        both(knee_drawn_up),
        both(touches("belly", 0.16)),
        legs_down,
    ),
    held("squatting with arms straight out in front", crouching, both(arm_forward)),
    held("on one knee, head bowed", either(on_knee), looks_down),
    gesture(
        "left hand on hip, right arm pointing forward, looking left", left(on_hip & looks_aside), right(arm_forward)
    ),
    held("cross-legged on the floor, hands resting on knees", cross_legged, both(touches("knee", 0.17))),
    held("stands on one leg with arms out for balance", either(stands_on), both(flung_wide)),
    propped("seated, elbows on knees, head in hands", sitting, both(elbow_on_knee & touches("skull", 0.2))),
    held("bent over, hands on knees, looking ahead", on_feet, lean > 25, both(touches("knee", 0.18)), gaze > -35),
    gesture("arms folded + looking away to the side", arms_crossed, either(looks_aside)),
    held("on tiptoes reaching both arms overhead, looking up", both(tiptoe), both(overhead), looks_up),
    held("crouching, one hand on the ground", low, either(hand_down)),
    gesture("one hand on his chest, the other behind his back", either(on_chest & other(behind_back))),
    held("lunge with both arms raised", either(front_lunge | side_lunge), both(raised)),
    held("on her knees, arms spread wide, face to the sky", kneeling, both(flung_wide), looks_up),
    held(
        "sitting on the floor leaning back on both hands",
        floor_sitting,
        lean < -8,
        both(hand_down & (ahead("palm") < 0)),
    ),
    held("lying on stomach with feet up in the air", prone, both(height("ankle") > 0.28)),
    gesture("hands behind back, head down", both(behind_back), looks_down),
    moving("jumping with knees tucked and arms up", airborne, both((knee > 65) & (hip_fold > 50) & raised)),
    propped("sits, legs crossed, one hand on her chin", sitting, either(leg_over) | cross_legged, either(on_chin)),
    held("right knee raised, left arm overhead", right(knee_up), left(overhead)),
    held("leaning forward, hands clasped behind the back", on_feet, lean > 12, both(behind_back)),
    held(
        "feet together, arms out in a T, head turned right", standing, feet_together, both(arm_out), right(looks_aside)
    ),
    held("on all fours looking back over a shoulder", all_fours, either(head_turn > 35)),
    held(
        "flat on the back with one leg straight up",
        supine,
        one((leg_rise > 50) & (knee < 40)),
        either(height("ankle") < 0.3),
    ),
    held("kid sits on the ground hugging his knees, head down", floor_sitting, both(hugs_knee), looks_down),
    propped("sitting down, right hand raised, left hand on the knee", sitting, right(raised), touches("knee", 0.2)),
    held("wide squat, palms together", on_feet, both(knee > 55), feet_apart, hands_together),
    held("side bend to the left with the right arm arched over the head", left(side_lean > 10), right(raised)),
    held("kneeling but not looking down, hands on hips", kneeling | either(on_knee), gaze > -15, both(on_hip)),
]

ACTIONS = [
    gesture(
        "waving goodbye from the platform",
        either(waving & other(height("palm", "shoulder") < -0.1)) | both(waving & raised & (elbow < 70)),
        gaze > -20,
    ),
    gesture("private snaps a salute", either(saluting)),
    gesture("shrugs, no idea", shrugging),
    gesture("facepalm", either(on_face | on_brow)),
    moving(
        "throws a punch", on_feet, either(extended & other(bent)) | either(guard & other(guard) & (abs(twist) > 20))
    ),
    moving("sprinting for the bus", running),
    moving("karate high kick", either(kicking & (leg_rise > -10))),
    held(
        "takes a bow after the show",
        on_feet,
        both(planted & (knee < 55)),
        lean > 28,
        gaze < -20,
        abs(side_lean) < 12,
        height("hips") > 0.75,
        ~feet_apart | ~abreast,
    ),
    gesture("deep in thought, stroking his beard", either(on_chin)),
    gesture(
        "checks her watch",
        either(
            hand_at(-0.35, 0.15, 0.15)
            & bent
            & (gaze_off("wrist") < 45)
            & (out("palm") < 0.17)
            & (palm_rise < 10)
            & forearm_rise.within(-15, 55)
        ),
    ),
    held("aiming a pistol", tilt < 40, either(extended & (gaze_off("palm") < 35))),
    held("archer at full draw", tilt < 40, either(extended & other((elbow > 95) & touches("chin", 0.25)))),
    held("picking a coin up off the pavement", on_feet | either(on_knee), either(height("fingertip") < 0.22)),
    gesture(
        "hands up, don't shoot!", both((height("palm", "shoulder") > 0) & (forearm_rise > 40) & (out("palm") > 0.18))
    ),
    gesture("takes a swig from a bottle", either(touches("mouth", 0.2) & (front("palm") > 0.05)), gaze > -10),
    moving(
        "GOAL!! striker celebrates",
        either(overhead) | both(flung_wide & (arm_rise > -25)) | both(flexing),
        ~lying,
        tilt < 35,
        gaze > -12,
        ~either(touches("skull", 0.2)),
    ),
    held("superhero landing", low, either(hand_down), lean > 15, one(hand_down) | either(planted & other(knee_down))),
    held(
        "boxer with his guard up",
        on_feet,
        both(guard & (forearm_rise > 25)),
        gap("palm", "other palm").within(0.12, 0.5),
        gaze > -30,
    ),
    held("yoga tree pose", either(stands_on & other(foot_on_leg)), tilt < 20),
    gesture("lookout shading his eyes, scanning the horizon", either(touches("brow", 0.12)), gaze > -15),
    moving(
        "shoving a heavy crate",
        on_feet,
        lean > 15,
        both(ahead("palm") > 0.4),
        abs(ahead("ankle", "other ankle")) > 0.2,
        tilt < 65,
    ),
    moving("pitcher winds up to throw", on_feet, either(wound_up | knee_up)),
    gesture(
        "round of applause",
        hands_within(0.25),
        both(hand_at(-0.35, 0.3, 0.18) & bent & (abs(out("palm")) < 0.2)),
        either(abs(palm_forward) < 0.7),
    ),
    propped("typing at a desk", seated, both(hand_at(-0.45, -0.05, 0.2) & (palm_rise < -20)), both(forearm_rise > -30)),
    gesture(
        "playing the violin",
        either(
            hand_at(-0.17, 0.2, 0.1)
            & (out("palm") > 0.1)
            & (gap("palm", "chin") > 0.3)
            & elbow.within(45, 130)
            & (palm_rise > -20)
            & other(bowing & (out("palm") < 0.35))
        ),
    ),
    held("sobbing into her hands", ~lying, both(touches("face", 0.14))),
    moving(
        "burglar sneaking along",
        on_feet,
        both(knee > 25),
        either(knee > 45),
        lean > 10,
        abs(ahead("ankle", "other ankle")) > 0.25,
        either(bent),
        gaze > -30,
    ),
    gesture(
        "offers a handshake",
        either(
            hand_at(-0.45, -0.05, 0.32)
            & (abs(palm_rise) < 45)
            & (thumb_rise > 20)
            & (abs(out("palm")) < 0.3)
            & other(front("palm") < 0.22)
        ),
    ),
    moving("ballerina in arabesque", either(leg_back & (leg_rise > -40) & (knee < 45))),
    propped(
        "climbing a ladder",
        tilt < 35,
        either(raised),
        both(front("palm") > 0.05),
        abs(height("ankle", "other ankle")) > 0.15,
    ),
    gesture("traffic cop: STOP", either(palm_out & hand_at(-0.2, 0.5, 0.28))),
    held(
        "cowering in fear",
        low | floor_sitting | (lean > 15) | knees_bent,
        either(touches("skull", 0.33)),
        both(bent),
        (height("crown") < 1.55) | (gaze < -20),
        ~either(overhead & straight),
    ),
]

CASES: list[list[Case]] = [POSTURES, LIMBS, SIDES, COMPOSED, ACTIONS]
