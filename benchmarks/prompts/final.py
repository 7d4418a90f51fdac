"""The final half, scored only for a release. Do not read it while working on the models or the phrase book."""

# ruff: noqa: F403, F405
from .case import Case, gesture, held, moving, propped
from .vocabulary import *

POSTURES = [
    propped("grandpa takes a seat in the waiting room", seated),
    held("kid sitting criss-cross on the classroom rug", cross_legged),
    held("dropped to his knees", kneeling, tilt < 60),
    held("knight genuflecting", either(on_knee)),
    held("lying face up in the grass", supine),
    held("flat on her belly", prone),
    held(
        "rolled up in a ball on the floor",
        curled,
        height("hips") < 0.5,
        either(gap("head", "knee") < 0.5),
        grounded,
        both(knee > 95),
        height("head") < 0.75,
        both(gap("palm", "hips") < 0.7),
    ),
    held("down on his haunches", squatting),
    held("DUCKING LOW", low | (knees_bent & (height("head") < 1.15))),
    held("on all fours like a dog", all_fours),
    held("heels off the ground, standing on the balls of the feet", upright, both(tiptoe)),
    held(
        "standing w/ one foot off the floor", either(stands_on & (abs(ahead("ankle")) < 0.18) & (knee < 35)), tilt < 25
    ),
    held(
        "legs astride, wider than the shoulders",
        on_feet,
        both(planted),
        wide,
        tilt < 20,
        abs(aside("ankle") + aside("other ankle")) < 0.25,
    ),
    held("folded forward, head hanging by the knees", bent_over, tilt > 95),
    held("leaning forward just a little", idle, lean.within(9, 30), abs(side_lean) < 7),
    held("sat on the floor with the legs spread in a V", floor_sitting, both(knee < 40), leg_spread > 40),
    held("top of a push-up", plank, both(hand_down & straight), height("neck") > 0.42),
    held("upside down, standing on his head", inverted, height("crown") < 0.15, height("hips") > 0.6),
    held("seiza on the tatami", on_heels),
    held("reclining on one side, propped on an elbow", height("hips") < 0.3, either((flank_rise < -25) & elbow_down)),
    propped("sitting bolt upright on a stool", height("hips").within(0.45, 0.9), both(thigh_rise > -45), tilt < 13),
    held(
        "stooped, round-shouldered old man",
        on_feet,
        both(planted & (upper_arm_rise < -45)),
        height("hips") > 0.7,
        lean.within(12, 60),
        chest_rise < -20,
        back_curve > 15,
        gaze > -45,
        ~feet_apart,
    ),
    held("low side lunge", either(side_lunge), height("hips") < 0.78),
    held("corpse laid out on the ground", lying, both(knee < 50)),
    held("sqautting by the campfire", squatting),
    held(
        "downward dog",
        both(hand_down & planted & (knee < 45)),
        height("hips") > 0.65,
        tilt > 105,
        both(gap("palm", "ankle") > 0.7),
    ),
    held("arching backwards", grounded, height("hips") > 0.4, chest_rise > 25),
    moving("floating above the floor", airborne),
    propped("slumped forward on a park bench", seated, (lean > 18) | (chest_rise < -25)),
    held(
        "EXT. BEACH - DAY. Mia lies on her back, knees up",
        supine,
        both(knee_drawn_up),
        both(height("ankle", "knee") < 0.1),
    ),
    held("sitting, but on the ground, no chair", floor_sitting),
    held("prostrate before the king, forehead to the floor", height("brow") < 0.2, kneeling | prone),
]

LIMBS = [
    gesture("two hands reaching for the ceiling", both(overhead & (elbow < 55))),
    gesture("arms akimbo", both(on_hip)),
    gesture("headmistress, arms crossed over her chest", arms_crossed),
    gesture("arms spread like airplane wings", both(straight & (arm_rise.within(-35, 35)) & (out("wrist") > 0.55))),
    gesture("both hands hidden behind her back", both(behind_back)),
    gesture("both hands on top of his head", both(touches("crown", 0.14))),
    gesture("one arm stretched out ahead", one(arm_forward)),
    gesture("a single arm straight up", one(arm_up)),
    gesture("both hands pressed to the chest", both(gap("palm", "heart") < 0.18)),
    gesture("hands folded in front at the waist", hands_together, both(hand_at(-0.6, -0.22, 0.06))),
    gesture("hands covering the eyes", both(touches("eye", 0.1))),
    gesture("head thrown back", gaze > 25),
    gesture("staring down at his shoes", gaze < -35, nod > 15, idle_arms),
    gesture("face turned to the side, in profile", idle, either(head_turn > 45)),
    held("one leg held straight out in front", either(leg_forward)),
    gesture("hands joined high above the head", both(overhead), hands_within(0.18)),
    gesture("hands on both cheeks", both(touches("cheek", 0.09))),
    gesture("hand at her throat", either(touches("throat", 0.1))),
    gesture(
        "one arm raised just slightly in front",
        either(
            arm_rise.within(-70, -15)
            & (front("palm") > 0.24)
            & (elbow < 60)
            & (abs(arm_bearing) < 40)
            & other(hanging & (front("palm") < 0.18))
        ),
        abreast,
    ),
    gesture(
        "both palms facing forward at shoulder height", both(palm_out & height("palm", "shoulder").within(-0.2, 0.28))
    ),
    gesture("Goalpost Arms, Elbows At Right Angles", both(flexing & (elbow < 120))),
    gesture("each hand on the opposite shoulder", both(touches("other shoulder", 0.15))),
    held("one foot lifted up behind", either(heel_up | leg_back)),
    held(
        "knock-kneed, knees in and feet out",
        on_feet,
        abreast,
        aside("ankle", "other ankle") - aside("knee", "other knee") > 0.12,
        gap("knee", "other knee") < 0.22,
    ),
    gesture("a hand on the forhead", either(on_brow)),
    gesture("one arm up, the other one out to the side", either(raised & other(arm_out))),
    held("upper body tipped over sideways", grounded, either(side_lean > 15), abs(lean) < 22),
    gesture("both hands on the lower back", both(touches("small of back", 0.13) & (elbow > 40))),
    gesture("head bowed a tiny bit", idle, gaze.within(-33, -10), nod > 8, tilt < 12, abs(head_turn) < 15),
    gesture("one arm reaching across the body", either((out("palm") < -0.15) & (elbow < 75) & (arm_rise > -50))),
    gesture(
        "elbows out wide, hands meeting at the chest",
        both((out("elbow") > 0.32) & hand_at(-0.25, 0.1)),
        hands_within(0.25),
    ),
    gesture("no hands on hips - hold both out to the sides instead", both(flung_wide & (arm_rise < 35))),
]

SIDES = [
    gesture("put your right hand up", right(height("palm", "shoulder") > 0.12), height("palm", "shoulder") < -0.15),
    gesture("left fist planted on her hip", left(on_hip)),
    gesture("turns his head to the right", idle, right(looks_aside & (head_turn - twist > 20))),
    gesture("peeking behind her over the left shoulder", left(looks_back)),
    held("balanced on the right foot only", right(stands_on)),
    held("lifts left knee towards chest", left(knee_up)),
    held("left knee on the ground, right foot flat", left(on_knee)),
    held("sleeping on the right side", right(on_side)),
    gesture("R arm extended forward", right(arm_forward)),
    gesture("L hand on top of head", left(touches("crown", 0.12))),
    gesture("tour guide points off to her right", right(extended & arm_bearing.within(40, 135))),
    held("bends sideways to his left", grounded, left(side_lean > 12), abs(lean) < 20),
    gesture("right hand clutching the left upper arm", right(touches("other biceps", 0.13))),
    gesture("left arm forward, right arm back", left((front("palm") > 0.25) & other(arm_back))),
    held("lunging onto the right leg", right(front_lunge | side_lunge), gap("ankle", "other ankle") > 0.68),
    moving("lfet leg kicks out", left(kicking)),
    gesture("right ear dropped toward the shoulder", idle, right((head_tilt > 12) & (head_tilt - side_lean > 8))),
    gesture("chest rotated to the left", left(twist > 20)),
    gesture("salute using the left hand", left(saluting)),
    gesture("LEFT HAND ON CHEST", left(on_chest)),
    gesture("right hand in his trouser pocket", right(in_pocket)),
    held("left leg lifted out sideways", left(leg_out)),
    gesture("left arm overhead, leave the right one alone", left(overhead & other(arm_rise < -45))),
    gesture("right hand on the stomach, other arm out to the side", right(on_belly), left(flung_wide)),
    propped("on a chair, left ankle resting on the right knee", seated, left(gap("ankle", "other knee") < 0.22)),
    gesture("holds a tray on her right palm", right(palm_up & (forearm_rise > -25))),
    gesture("leans a touch to the left", idle, left(side_lean.within(5, 20)), abs(lean) < 10),
    held("steps back with the right foot", left(step), idle_arms, tilt < 15),
    moving("jab with the left, right stays by the chin", on_feet, left(extended), right(touches("chin", 0.28))),
    gesture(
        "left hand holding the right wrist",
        left(gap("palm", "other wrist") - gap("other palm", "wrist") < 0),
        touches("other wrist", 0.09),
    ),
    held("right hand touches the floor", right(height("fingertip") < 0.12), ~lying, ~inverted),
    gesture(
        "nervous intern outside the boss's office, rubbing the back of his neck with his left hand",
        left(touches("nape", 0.12)),
    ),
]

COMPOSED = [
    propped("in a chair, hands behind his head", seated, both(behind_head)),
    held("on both knees with hands tied behind the back", kneeling, both(behind_back)),
    held("legs apart, arms crossed, looking down", on_feet, feet_apart, arms_crossed, gaze < -17),
    held(
        "on her back, hands under her head, ankles crossed", supine, both(touches("back of head", 0.16)), ankles_crossed
    ),
    held("crouched down covering both ears", low, both(on_ear)),
    held("down on one knee with a hand on his heart", either(on_knee), either(on_chest)),
    gesture("right hand on hip, left arm straight up, looking up", right(on_hip), left(arm_up), looks_up),
    held("sitting cross-legged with palms together", cross_legged, hands_together),
    held("one knee lifted, hands on hips", either(knee_up), both(on_hip)),
    propped("seated, leaning forward, chin on one hand", sitting, lean > 8, either(on_chin)),
    held("bowing from the waist with arms swept back", on_feet, lean > 28, both(front("palm") < -0.1)),
    gesture("hands in pockets & head tilted", both(in_pocket), either(head_tilt > 9)),
    held("feet wide, both arms up, leaning back", on_feet, feet_apart, both(raised), (lean < -6) | (chest_rise > 15)),
    held(
        "kneeling with one arm reaching forward",
        kneeling | either(on_knee),
        one((elbow < 50) & (ahead("palm", "shoulder") > 0.4)),
        either((ahead("palm", "shoulder") > 0.4) & (height("palm") > 0.3)),
    ),
    gesture("one hand over the mouth while the other points ahead", either(on_mouth & other(arm_forward))),
    held("half squat with hands behind the head", on_feet, both(knee.within(40, 120)), both(behind_head)),
    held("kneeling, face in hands, bent forward", kneeling, both(touches("face", 0.14)), lean > 15),
    held(
        "on the floor, sitting with one knee up and the other leg straight",
        floor_sitting,
        either(knee_drawn_up & other(knee < 40)),
    ),
    held("lying face down, arms stretched past the head", prone, both(up("palm") > 0.35)),
    gesture("hands on hips, twisting to look behind", both(on_hip), either(looks_back)),
    moving("in the air with arms and legs spread wide", airborne, both(out("palm") > 0.42), leg_spread > 35),
    propped(
        "sits with hands in her lap, knees together, head lowered",
        sitting,
        both(touches("lap", 0.17)),
        gap("knee", "other knee") < 0.25,
        gaze < -14,
    ),
    held(
        "left leg back off the ground, right arm reaching forward",
        left(leg_back),
        other((elbow < 50) & (ahead("palm", "shoulder") > 0.38)),
    ),
    held("doubled over, both hands on the stomach", grounded, lean > 22, both(touches("belly", 0.15))),
    held("on tiptoe, arms out to the sides, looking left", both(tiptoe), both(flung_wide), left(looks_aside)),
    held("hands and knees, one leg stretched out behind", all_fours, either((knee < 45) & (ahead("ankle") < -0.55))),
    held(
        "lying on one side with the knees bent and a hand under the head",
        either(on_side),
        both(knee > 35),
        either(touches("skull", 0.2)),
    ),
    held("goblin squats with his elbows on his knees, looking up", squatting, both(elbow_on_knee), gaze > 8),
    propped(
        "sitting, left hand scratching the head, right hand on the thigh",
        sitting,
        left(on_head),
        other(touches("lap", 0.17)),
    ),
    held("forward lunge, hands on hips", either(front_lunge), both(on_hip)),
    held(
        "leaning to the right, left hand on hip, right arm hanging", right(side_lean > 6), left(on_hip), other(hanging)
    ),
    propped(
        "sitting without crossing the legs, both arms in the air",
        sitting,
        ~either(leg_over),
        ~cross_legged,
        both(raised),
    ),
]

ACTIONS = [
    gesture("hailing a cab", either((arm_rise > 8) & (elbow < 75) & other(arm_rise < -25)), on_feet, gaze > -20),
    gesture("saying her prayers", praying),
    gesture("bodybuilder shows off his biceps", either(flexing)),
    gesture("scratching his head, baffled", either(on_head)),
    moving("fencer lunges with the foil", either(front_lunge | side_lunge), either(extended)),
    moving(
        "out for a morning jog",
        either(lifted & (knee > 45)),
        both(elbow > 50),
        height("hips") > 0.78,
        tilt < 30,
        abs(ahead("knee", "other knee")) > 0.15,
    ),
    moving("boots the football up the field", either(kicking | leg_forward | (leg_back & (knee > 40))), tilt < 45),
    held(
        "princess curtsies",
        on_feet,
        either(knee > 30),
        aside("ankle", "other ankle") < 0.14,
        abs(ahead("ankle", "other ankle")) > 0.12,
        both(planted),
        height("hips") < 0.92,
    ),
    gesture("shhh, keep it down", either(touches("mouth", 0.12))),
    gesture(
        "texting, glued to the phone", either(hand_at(-0.38, 0.05, 0.15) & bent & (gaze_off("palm") < 42)), gaze < -10
    ),
    held(
        "soldier sights down a rifle",
        both(height("palm", "collar").within(-0.25, 0.25)),
        either(bent & (gap("palm", "chin") < 0.42) & other((gap("palm", "collar") > 0.38) & (gaze_off("palm") < 40))),
        hands_within(0.5),
    ),
    moving("axe raised, about to split a log", on_feet, both(height("palm", "collar") > 0.05), hands_within(0.4)),
    held("tying a shoelace", ~lying, either((hand_to("ankle") < 0.24) & (gap("other palm", "ankle") < 0.3))),
    gesture(
        "come here and give me a hug!",
        both((arm_rise.within(-45, 40)) & (elbow < 80) & (out("palm") > 0.3) & (front("palm") > 0)),
    ),
    gesture(
        "big yawn and stretch",
        both((raised & (gap("palm", "skull") > 0.15)) | flexing | behind_head | (flung_wide & (arm_rise > 0)))
        | either(raised & other(touches("mouth", 0.13))),
        gaze > -15,
    ),
    moving("jumps for joy", airborne, either(height("palm", "shoulder") > 0)),
    moving(
        "flying like superman",
        either((elbow < 45) & (up("palm") > 0.35)),
        airborne | (tilt > 50),
        either(knee < 40),
        either(hip_fold < 35),
    ),
    held(
        "zombie shambling at the camera",
        on_feet,
        both(outstretched) | (either(outstretched & other(hanging)) & ~abreast),
        tilt < 45,
    ),
    held(
        "warrior two",
        either(planted & (knee > 35) & other(knee < 30)),
        gap("ankle", "other ankle") > 0.7,
        both(extended),
        ~hands_within(1.2),
    ),
    gesture("peering through binoculars", both(touches("eye", 0.16)), gaze > -25),
    moving(
        "tug of war, heaving on the rope", on_feet, lean < -5, both(front("palm") > 0.1), hands_within(0.5), feet_apart
    ),
    moving(
        "golfer at the top of the backswing",
        on_feet,
        hands_within(0.22),
        both(height("palm", "collar") > -0.1),
        either((twist > 10) | (aside("palm") > 0.2)),
    ),
    gesture(
        "taking a selfie",
        either((elbow < 80) & (arm_rise > -10) & (gaze_off("palm") < 32) & (palm_forward < 0.4)),
        ~hands_within(0.3) | both(arm_rise > 0),
    ),
    propped(
        "behind the wheel, driving", sitting, both(height("palm", "collar") > -0.45), either(hand_at(-0.35, 0.12, 0.28))
    ),
    gesture(
        "rockstar shredding on guitar",
        either((out("palm") > 0.25) & (forearm_rise > -25) & other(touches("belly", 0.25))),
    ),
    held(
        "freezing cold, hugging himself",
        tilt < 50,
        arms_crossed | both(touches("other biceps", 0.16) | on_far_shoulder),
    ),
    held(
        "winded after the race, catching his breath",
        on_feet,
        ((lean > 25) & both(hand_on_knee | touches("lap"))) | both(on_hip | on_head),
    ),
    gesture("lawyer points an accusing finger", one(extended & (front("palm") > 0.25))),
    held("riding a wave on a surfboard", knees_bent, feet_apart, either(gap("palm", "hips") > 0.5), ~hands_within(0.6)),
    held(
        "carrying a big cardboard box",
        upright,
        both(hand_at(-0.55, 0, 0.22) & (elbow > 25) & (palm_rise > -35) & (out("palm") > 0.1)),
        gap("palm", "other palm").within(0.3, 0.8),
        abs(height("palm", "other palm")) < 0.12,
    ),
    gesture("blows a kiss", either(touches("mouth", 0.14) | (palm_up & hand_at(-0.15, 0.25, 0.15)))),
    held("pops the question, ring held out", either(on_knee), either(held_out | hand_at(-0.2, 0.35, 0.28))),
]

CASES: list[list[Case]] = [POSTURES, LIMBS, SIDES, COMPOSED, ACTIONS]
