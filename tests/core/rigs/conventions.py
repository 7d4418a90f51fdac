"""Skeletons with the names and the structure of the common rigging conventions, each with its true map."""

from dataclasses import replace

import numpy as np

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec, unit
from posewright.core.body.skeleton import INDEX
from posewright.core.rigs.armature import NO_SKIN, Armature, Skin
from posewright.core.rigs.fit import Fit
from posewright.core.rigs.mapper import map_bones
from posewright.core.rigs.placing import Placer
from posewright.core.solver.angles import LOWER, UPPER, from_angles

FINGERS = ("thumb", "index", "middle", "ring", "little")
# The left side of a figure in a T-pose.
THIGH, KNEE, ANKLE, BALL, TOE_TIP = np.array(
    [(0.09, 0, 0.93), (0.095, -0.01, 0.51), (0.1, 0.03, 0.09), (0.11, -0.1, 0.025), (0.11, -0.18, 0.02)]
)
CLAVICLE, SHOULDER, ELBOW, WRIST, PALM = np.array(
    [(0.03, -0.02, 1.44), (0.18, 0.02, 1.44), (0.46, 0.03, 1.44), (0.72, 0.02, 1.44), (0.8, 0.02, 1.44)]
)
HIPS, NECK, HEAD, CROWN = np.array([(0, 0, 0.99), (0, 0.02, 1.5), (0, 0, 1.6), (0, -0.01, 1.79)])
DIGITS = {"thumb": np.array([(0.745, 0, 1.43), (0.775, -0.025, 1.42), (0.8, -0.045, 1.41), (0.82, -0.06, 1.4)])} | {
    name: np.array([(x + step, y, 1.44) for step in (0, 0.04, 0.065, 0.085)])
    for name, x, y in (("index", 0.81, -0.01), ("middle", 0.815, 0.012), ("ring", 0.81, 0.032), ("little", 0.8, 0.05))
}


def between(a, b, share):
    return a + (b - a) * share


def spine_points(count):
    return [between(np.array([0, 0, 1.07]), NECK, step / count) for step in range(count + 1)]


class Rig:
    """Names with a `*` are made for both sides, with `sides` in its place."""

    def __init__(self, *sides):
        self.sides, self.bones, self.roles = sides, {}, {}

    def add(self, name, parent, head, tail=None, role=None, skin=True):
        head = np.array(head, dtype=float)
        tail = head + np.array([0, 0, 0.02]) if tail is None else np.array(tail, dtype=float)
        sided = zip(self.sides, "LR", (1, -1), strict=True) if "*" in name else [("", "", 1)]
        for text, side, sign in sided:
            own = name.replace("*", text)
            self.bones[own] = (parent and parent.replace("*", text), head * (sign, 1, 1), tail * (sign, 1, 1), skin)
            if role:
                self.roles[f"{role}.{side}" if side else role] = own
        return name

    def chain(self, parent, names, points, roles="", skin=True):
        """`points` has one more entry than `names`. In `roles` a dash is a bone without one."""
        names, roles = names.split("|"), roles.split()
        for number, name in enumerate(names):
            role = roles[number] if number < len(roles) and roles[number] != "-" else None
            parent = self.add(name, parent, points[number], points[number + 1], role, skin)
        return parent

    def hand(self, parent, pattern, names, first=1, palms=None, end=None):
        for number, (finger, name) in enumerate(zip(FINGERS, names.split(), strict=True)):
            points, base = DIGITS[finger], parent
            if palms and number:
                base = self.add(palms.format(f=name, n=number), parent, between(WRIST, points[0], 0.25), points[0])
            last = self.chain(base, "|".join(pattern.format(f=name, n=n + first) for n in range(3)), points, finger)
            if end:
                self.add(end.format(f=name), last, points[-1], skin=False)

    def strand(self, parent, name, start, stop, count):
        self.chain(parent, "|".join(f"{name}{n}" for n in range(count)), np.linspace(start, stop, count + 1))

    def face(self, head, count=12):
        for n in range(count):
            self.add(f"face{n}*", head, (0.01 + 0.004 * n, -0.09, 1.6 + 0.01 * n))

    def armature(self):
        index = {name: number for number, name in enumerate(self.bones)}
        parents, heads, tails, skinned = (np.array(column) for column in zip(*self.bones.values(), strict=True))
        points, owners = [], []
        for bone in np.flatnonzero(skinned):
            along = tails[bone] - heads[bone]
            side = unit(np.cross(along, (0.3, 0.5, 0.8))) * min(0.16 * np.linalg.norm(along), 0.05)
            ring = from_rotvec(unit(along) * np.arange(6)[:, None] * np.pi / 3) @ side
            points += [heads[bone] + along * share + ring for share in (0.1, 0.5, 0.9)]
            owners += [bone] * 18
        points = np.concatenate(points)
        points[points[:, 2] < 0.025, 2] = 0
        skin = Skin(points, np.array(owners)[:, None], np.ones((len(owners), 1)))
        parents = np.array([index.get(parent, -1) for parent in parents])
        return Armature(tuple(index), parents, heads, tails, np.ones(len(index), dtype=bool), skin)


ARM_POINTS, LEG_POINTS = [CLAVICLE, SHOULDER, ELBOW, WRIST, PALM], [THIGH, KNEE, ANKLE, BALL, TOE_TIP]
ARM_ROLES, LEG_ROLES = "shoulder upper_arm forearm hand", "thigh shin foot toe"
SPLIT_ARM = [CLAVICLE, SHOULDER, between(SHOULDER, ELBOW, 0.5), ELBOW, between(ELBOW, WRIST, 0.5), WRIST, PALM]
SPLIT_LEG = [THIGH, between(THIGH, KNEE, 0.5), KNEE, between(KNEE, ANKLE, 0.5), ANKLE, BALL, TOE_TIP]


def twists(rig, parent, names, start, stop):
    """Leaf bones along a segment."""
    names = names.split("|")
    for number, name in enumerate(names):
        rig.add(name, parent, *(between(start, stop, (number + step) / len(names)) for step in (0, 1)))


def mixamo(prefix="mixamorig:", spine="Spine|Spine1|Spine2"):
    rig, count = Rig("Left", "Right"), spine.count("|") + 1
    rig.add("Hips", None, HIPS, spine_points(count)[0], "hips")
    chest = rig.chain("Hips", spine, spine_points(count), "spine" if count > 1 else "")
    rig.add("HeadTop_End", rig.chain(chest, "Neck|Head", [NECK, HEAD, CROWN], "neck head"), CROWN, skin=False)
    hand = rig.chain(chest, "*Shoulder|*Arm|*ForeArm|*Hand", ARM_POINTS, ARM_ROLES)
    rig.hand(hand, "*Hand{f}{n}", "Thumb Index Middle Ring Pinky", end="*Hand{f}4")
    rig.add("*Toe_End", rig.chain("Hips", "*UpLeg|*Leg|*Foot|*ToeBase", LEG_POINTS, LEG_ROLES), TOE_TIP, skin=False)
    rig.bones = {prefix + name: (parent and prefix + parent, *rest) for name, (parent, *rest) in rig.bones.items()}
    rig.roles = {role: prefix + name for role, name in rig.roles.items()}
    return rig


def ready_player_me():
    rig = mixamo("")
    rig.add("*Eye", "Head", (0.03, -0.08, 1.68))
    return rig


def winged_with_a_tail():
    rig = mixamo("")
    rig.chain(
        "Spine2",
        "*Wing1|*Wing2|*Wing3|*Wing4",
        [(0.06, 0.12, 1.4), (0.35, 0.25, 1.6), (0.8, 0.3, 1.8), (1.2, 0.35, 1.5), (1.4, 0.35, 1.1)],
    )
    rig.strand("Hips", "Tail", (0, 0.1, 0.95), (0, 0.6, 0.3), 6)
    rig.strand("Spine2", "*Cape", (0.1, 0.12, 1.45), (0.2, 0.3, 0.4), 5)
    rig.add("Sword", "RightHand", (-0.8, 0.02, 1.42), (-0.8, -0.9, 1.42))
    return rig


def vroid():
    rig = Rig("L", "R")
    rig.add("J_Bip_C_Hips", rig.add("Root", None, (0, 0, 0), skin=False), HIPS, (0, 0, 1.07), "hips")
    chest = rig.chain("J_Bip_C_Hips", "J_Bip_C_Spine|J_Bip_C_Chest|J_Bip_C_UpperChest", spine_points(3), "spine")
    head = rig.chain(chest, "J_Bip_C_Neck|J_Bip_C_Head", [NECK, HEAD, CROWN], "neck head")
    rig.add("J_Adj_*_FaceEye", head, (0.03, -0.05, 1.68))
    for n in range(6):
        rig.strand(head, f"J_Sec_*_Hair{n}_", (0.03 + 0.015 * n, 0.08, 1.75), (0.1 + 0.04 * n, 0.15, 0.7 + 0.15 * n), 5)
    rig.strand(chest, "J_Sec_*_Bust", (0.06, -0.06, 1.33), (0.08, -0.14, 1.33), 2)
    arm = "J_Bip_*_Shoulder|J_Bip_*_UpperArm|J_Bip_*_LowerArm|J_Bip_*_Hand"
    rig.hand(rig.chain(chest, arm, ARM_POINTS, ARM_ROLES), "J_Bip_*_{f}{n}", "Thumb Index Middle Ring Little")
    rig.strand("J_Bip_*_LowerArm", "J_Sec_*_TipSleeve", (0.62, 0.03, 1.4), (0.64, 0.03, 1.1), 3)
    rig.chain("J_Bip_C_Hips", "J_Bip_*_UpperLeg|J_Bip_*_LowerLeg|J_Bip_*_Foot|J_Bip_*_ToeBase", LEG_POINTS, LEG_ROLES)
    for name, parent, y in (
        ("Front", "J_Bip_*_UpperLeg", -0.12),
        ("Side", "J_Bip_C_Hips", 0),
        ("Back", "J_Bip_C_Hips", 0.12),
    ):
        rig.strand(parent, f"J_Sec_*_Skirt{name}", (0.12, y, 0.97), (0.25, 2 * y, 0.1), 4)
    return rig


def unreal5():
    rig = Rig("l", "r")
    rig.add("pelvis", rig.add("root", None, (0, 0, 0), skin=False), HIPS, (0, 0, 1.03), "hips")
    chest = rig.chain(
        "pelvis",
        "spine_01|spine_02|spine_03|spine_04|spine_05",
        [(0, 0, z) for z in (1.02, 1.08, 1.15, 1.24, 1.41, 1.5)],
        "spine",
    )
    rig.chain(chest, "neck_01|neck_02|head", [NECK, between(NECK, HEAD, 0.5), HEAD, CROWN], "neck - head")
    hand = rig.chain(chest, "clavicle_*|upperarm_*|lowerarm_*|hand_*", ARM_POINTS, ARM_ROLES)
    rig.hand(hand, "{f}_0{n}_*", "thumb index middle ring pinky", palms="{f}_metacarpal_*")
    rig.chain("pelvis", "thigh_*|calf_*|foot_*|ball_*", LEG_POINTS, LEG_ROLES)
    for name, start, stop in (
        ("upperarm", SHOULDER, ELBOW),
        ("lowerarm", ELBOW, WRIST),
        ("thigh", THIGH, KNEE),
        ("calf", KNEE, ANKLE),
    ):
        twists(rig, f"{name}_*", f"{name}_twist_01_*|{name}_twist_02_*", between(start, stop, 0.3), stop)
        corrective = rig.add(f"{name}_correctiveRoot_*", f"{name}_*", start, skin=False)
        for way, y in (("fwd", -0.05), ("bck", 0.05)):
            rig.add(f"{name}_{way}_*", corrective, start + np.array([0, y, 0]))
    rig.add("wrist_inner_*", hand, WRIST - (0, 0, 0.02))
    rig.add("weapon_*", hand, PALM, skin=False)
    rig.add("spine_04_latissimus_*", chest, (0.13, 0.05, 1.33))
    rig.add("ik_foot_*", rig.add("ik_foot_root", "root", (0, 0, 0), skin=False), ANKLE, skin=False)
    gun = rig.add("ik_hand_gun", rig.add("ik_hand_root", "root", (0, 0, 0), skin=False), WRIST * (-1, 1, 1), skin=False)
    rig.add("ik_hand_*", gun, WRIST, skin=False)
    return rig


def character_creator():
    rig = Rig("CC_Base_L_", "CC_Base_R_")
    hip = rig.add("CC_Base_Hip", rig.add("CC_Base_BoneRoot", None, (0, 0, 0), skin=False), HIPS, None, "hips", False)
    shin = rig.chain(
        rig.add("CC_Base_Pelvis", hip, HIPS, (0, 0, 0.9)), "*Thigh|*Calf", LEG_POINTS, LEG_ROLES, skin=False
    )
    rig.add("*ToeBaseShareBone", rig.add("*Foot", shin, ANKLE, BALL, "foot"), BALL, skin=False)
    rig.add("*ToeBase", "*Foot", BALL, TOE_TIP, "toe")
    for n, name in enumerate(("Big", "Index", "Mid", "Ring", "Pinky")):
        rig.add(f"*{name}Toe1", "*ToeBase", (0.08 + 0.015 * n, -0.14, 0.015), (0.08 + 0.015 * n, -0.17, 0.015))
    chest = rig.chain(
        hip, "CC_Base_Waist|CC_Base_Spine01|CC_Base_Spine02", [(0, 0, z) for z in (1.06, 1.1, 1.24, 1.5)], "spine"
    )
    neck = [NECK, between(NECK, HEAD, 0.5), HEAD, CROWN]
    head = rig.chain(chest, "CC_Base_NeckTwist01|CC_Base_NeckTwist02|CC_Base_Head", neck, "neck - head")
    facial = rig.add("CC_Base_FacialBone", head, HEAD, skin=False)
    rig.add("*Eye", facial, (0.03, -0.07, 1.68))
    rig.strand(
        rig.add("CC_Base_JawRoot", facial, (0, -0.02, 1.62)), "CC_Base_Tongue0", (0, -0.04, 1.6), (0, -0.08, 1.6), 3
    )
    rig.add("*Breast", rig.add("*RibsTwist", chest, (0.09, -0.1, 1.33)), (0.09, -0.12, 1.33))
    forearm = rig.chain(
        rig.add("*Clavicle", chest, CLAVICLE, SHOULDER, "shoulder"),
        "*Upperarm|*Forearm",
        ARM_POINTS[1:],
        "upper_arm forearm",
        False,
    )
    rig.hand(rig.add("*Hand", forearm, WRIST, PALM, "hand"), "*{f}{n}", "Thumb Index Mid Ring Pinky")
    for name, start, stop in (
        ("Upperarm", SHOULDER, ELBOW),
        ("Forearm", ELBOW, WRIST),
        ("Thigh", THIGH, KNEE),
        ("Calf", KNEE, ANKLE),
    ):
        rig.chain(f"*{name}", f"*{name}Twist01|*{name}Twist02", np.linspace(start, stop, 3))
    rig.add("*ElbowShareBone", forearm, ELBOW)
    rig.add("*KneeShareBone", shin, KNEE)
    return rig


def daz():
    rig = Rig("l", "r")
    pelvis = rig.add(
        "pelvis", rig.add("hip", None, (0, 0, 1.04), (0, 0, 0.9), "hips", False), (0, 0, 1.06), (0, 0, 0.88)
    )
    foot = rig.chain(pelvis, "*ThighBend|*ThighTwist|*Shin|*Foot", [*SPLIT_LEG[:3], ANKLE, BALL], "thigh - shin foot")
    rig.add("*Metatarsals", foot, between(ANKLE, BALL, 0.1), BALL)
    rig.add("*Toe", foot, BALL, TOE_TIP, "toe")
    for n in range(5):
        rig.strand("*Toe", f"*SmallToe{n}_", (0.08 + 0.015 * n, -0.13, 0.015), (0.08 + 0.015 * n, -0.18, 0.015), 2)
    chest = rig.chain("hip", "abdomenLower|abdomenUpper|chestLower|chestUpper", spine_points(4), "spine")
    rig.add("*Pectoral", "chestLower", (0.04, -0.02, 1.35), (0.1, -0.16, 1.3))
    head = rig.chain(chest, "neckLower|neckUpper|head", [NECK, between(NECK, HEAD, 0.7), HEAD, CROWN], "neck - head")
    rig.face(rig.add("upperFaceRig", head, (0, -0.01, 1.66), skin=False))
    arm = "*Collar|*ShldrBend|*ShldrTwist|*ForearmBend|*ForearmTwist|*Hand"
    hand = rig.chain(chest, arm, SPLIT_ARM, "shoulder upper_arm - forearm - hand")
    rig.hand(hand, "*{f}{n}", "Thumb Index Mid Ring Pinky", palms="*Carpal{n}")
    return rig


def biped():
    rig = Rig("Bip001 L ", "Bip001 R ")
    rig.add("Bip001 Footsteps", rig.add("Bip001", None, (0, 0, 0.93), skin=False), (0, 0, 0), skin=False)
    rig.add("Bip001 Pelvis", "Bip001", (0, 0, 0.93), (0, 0, 1.05), "hips")
    chest = rig.chain("Bip001 Pelvis", "Bip001 Spine|Bip001 Spine1|Bip001 Spine2", spine_points(3), "spine")
    rig.add(
        "Bip001 HeadNub",
        rig.chain(chest, "Bip001 Neck|Bip001 Head", [NECK, HEAD, CROWN], "neck head"),
        CROWN,
        skin=False,
    )
    hand = rig.chain("Bip001 Neck", "*Clavicle|*UpperArm|*Forearm|*Hand", ARM_POINTS, ARM_ROLES)
    rig.hand(hand, "*Finger{f}{n}", "0 1 2 3 4", first=0, end="*Finger{f}Nub")
    rig.chain("*UpperArm", "*ForeTwist|*ForeTwist1", np.linspace(ELBOW, WRIST, 3))
    rig.chain("*Clavicle", "*UpArmTwist|*UpArmTwist1", np.linspace(SHOULDER, ELBOW, 3))
    rig.add(
        "*Toe0Nub", rig.chain("Bip001 Spine", "*Thigh|*Calf|*Foot|*Toe0", LEG_POINTS, LEG_ROLES), TOE_TIP, skin=False
    )
    rig.chain("Bip001 Spine", "*ThighTwist|*ThighTwist1", np.linspace(THIGH, KNEE, 3))
    return rig


def mmd(d_bones=False):
    rig = Rig("左", "右")
    waist = rig.chain(None, "全ての親|センター|グルーブ", [(0, 0, z) for z in (0, 0.62, 0.64, 0.7)], skin=False)
    waist = rig.add("腰", waist, (0, 0.03, 0.98), (0, 0, 1.06), "hips", False)
    lower = rig.add("腰キャンセル*", rig.add("下半身", waist, (0, 0, 1.07), (0, 0, 0.9)), THIGH, skin=False)
    legs = "*足|*ひざ|*足首|*つま先"
    rig.chain(lower, legs, LEG_POINTS, "" if d_bones else LEG_ROLES, skin=not d_bones)
    if d_bones:
        rig.chain(lower, "*足D|*ひざD|*足首D|*足先EX", LEG_POINTS, LEG_ROLES)
    rig.chain("全ての親", "*足IK親|*足ＩＫ|*つま先ＩＫ", [ANKLE * (1, 1, 0), ANKLE, TOE_TIP, TOE_TIP * 1.1], skin=False)
    chest = rig.chain(waist, "上半身|上半身2", spine_points(2), "spine")
    head = rig.chain(chest, "首|頭", [NECK, HEAD, CROWN], "neck head")
    rig.add("両目", head, (0, -0.05, 1.9), skin=False)
    rig.add("*目", head, (0.03, -0.05, 1.68))
    rig.strand(head, "*髪", (0.1, 0.06, 1.76), (0.45, 0.2, 0.35), 7)
    rig.strand(chest, "ネクタイ", (0, -0.08, 1.46), (0, -0.12, 1.1), 3)
    shoulder = rig.add("*肩", rig.add("*肩P", chest, CLAVICLE, skin=False), CLAVICLE, SHOULDER, "shoulder")
    arm = "*腕|*腕捩|*ひじ|*手捩|*手首"
    hand = rig.chain(rig.add("*肩C", shoulder, SHOULDER, skin=False), arm, SPLIT_ARM[1:], "upper_arm - forearm - hand")
    twists(rig, "*腕", "*腕捩1|*腕捩2|*腕捩3", between(SHOULDER, ELBOW, 0.25), ELBOW)
    rig.hand(hand, "*{f}{n}", "親指 人指 中指 薬指 小指")
    rig.add("*ダミー", hand, PALM, skin=False)
    for n, y in enumerate((-0.1, 0, 0.1)):
        rig.strand("下半身", f"*スカート{n}_", (0.1, y, 1), (0.25, 2 * y, 0.65), 3)
    return rig


def auto_rig_pro():
    """As exported for a game engine."""
    rig = Rig("l", "r")
    rig.add("root.x", rig.add("c_traj", None, (0, 0, 0), skin=False), HIPS, (0, 0, 1.07), "hips")
    chest = rig.chain("root.x", "spine_01.x|spine_02.x", spine_points(2), "spine")
    rig.chain(chest, "neck.x|head.x", [NECK, HEAD, CROWN], "neck head")
    hand = rig.chain(chest, "shoulder.*|arm_stretch.*|forearm_stretch.*|hand.*", ARM_POINTS, ARM_ROLES)
    rig.hand(hand, "c_{f}{n}.*", "thumb index middle ring pinky", palms="c_{f}1_base.*")
    rig.chain("root.x", "thigh_stretch.*|leg_stretch.*|foot.*|toes_01.*", LEG_POINTS, LEG_ROLES)
    for name, start, stop in (
        ("arm", SHOULDER, SPLIT_ARM[2]),
        ("forearm", SPLIT_ARM[4], WRIST),
        ("thigh", THIGH, SPLIT_LEG[1]),
        ("leg", SPLIT_LEG[3], ANKLE),
    ):
        rig.add(f"{name}_twist.*", f"{name}_stretch.*", start, stop)
    return rig


def rigify_deform_only(root=None):
    """Exported without its mechanisms, so that the chains hang from nothing."""
    rig = Rig("L", "R")
    if root:
        rig.add(root, None, (0, 0, 0), skin=False)
    spine = "|".join(["DEF-spine", *(f"DEF-spine.00{n}" for n in range(1, 7))])
    rig.chain(
        root,
        spine,
        [(0, 0.01, 0.9), *spine_points(3), between(NECK, HEAD, 0.5), HEAD, CROWN],
        "hips spine - - neck - head",
    )
    rig.add("DEF-pelvis.*", root, (0, 0.01, 0.9), (0.11, -0.05, 1.02))
    rig.add("DEF-breast.*", root, (0.1, 0.03, 1.33), (0.1, -0.1, 1.33))
    rig.add("DEF-shoulder.*", root, CLAVICLE, between(CLAVICLE, SHOULDER, 0.9), "shoulder")
    arm = "DEF-upper_arm.*|DEF-upper_arm.*.001|DEF-forearm.*|DEF-forearm.*.001|DEF-hand.*"
    hand = rig.chain(root, arm, SPLIT_ARM[1:], "upper_arm - forearm - hand")
    rig.hand(hand, "DEF-{f}.0{n}.*", "thumb f_index f_middle f_ring f_pinky", palms="DEF-palm.0{n}.*")
    leg = "DEF-thigh.*|DEF-thigh.*.001|DEF-shin.*|DEF-shin.*.001|DEF-foot.*|DEF-toe.*"
    rig.chain(root, leg, SPLIT_LEG, "thigh - shin - foot toe")
    return rig


def smpl():
    """Bones are named after the joint at which they start."""
    rig = Rig("left", "right")
    rig.add("pelvis", rig.add("root", None, (0, 0, 0), skin=False), HIPS, (0, 0, 1.07), "hips")
    chest = rig.chain("pelvis", "spine1|spine2|spine3", spine_points(3), "spine")
    rig.chain(chest, "neck|head", [NECK, HEAD, CROWN], "neck head")
    rig.add(
        "*_hand",
        rig.chain(chest, "*_collar|*_shoulder|*_elbow|*_wrist", ARM_POINTS, ARM_ROLES),
        PALM,
        DIGITS["middle"][-1],
    )
    rig.chain("pelvis", "*_hip|*_knee|*_ankle|*_foot", LEG_POINTS, LEG_ROLES)
    return rig


def low_poly():
    """No clavicles, neck, fingers or toes."""
    rig = Rig("L", "R")
    chest = rig.chain(None, "Body|Torso", [HIPS, (0, 0, 1.15), NECK], "hips")
    rig.add("Head", chest, between(NECK, HEAD, 0.5), CROWN, "head")
    rig.chain(chest, "Arm1.*|Arm2.*|Arm3.*", [SHOULDER, ELBOW, WRIST, DIGITS["middle"][-1]], "upper_arm forearm hand")
    rig.chain("Body", "Leg1.*|Leg2.*|Leg3.*", [THIGH, KNEE, ANKLE, TOE_TIP], "thigh shin foot")
    return rig


def feet_on_ik_bones():
    """A habit of game artists: the feet are children of the root, not of the shins."""
    rig = low_poly()
    rig.bones = {"Root": (None, np.zeros(3), np.array([0, 0.3, 0]), False)} | rig.bones
    for name in ("Body", "Leg3.L", "Leg3.R"):
        rig.bones[name] = ("Root", *rig.bones[name][1:])
    rig.add("PoleTarget.*", "Root", KNEE - (0, 0.5, 0), skin=False)
    return rig


CONVENTIONS = {
    "Mixamo": mixamo,
    "one spine bone": lambda: mixamo("mixamorig7:", "Spine"),
    "six spine bones": lambda: mixamo("", "|".join(f"Spine{n}" for n in range(6))),
    "Ready Player Me": ready_player_me,
    "wings and a tail": winged_with_a_tail,
    "VRoid": vroid,
    "Unreal 5": unreal5,
    "Character Creator": character_creator,
    "Daz": daz,
    "Biped": biped,
    "MMD": mmd,
    "MMD with D bones": lambda: mmd(d_bones=True),
    "Auto-Rig Pro": auto_rig_pro,
    "Rigify DEF only": rigify_deform_only,
    "Rigify DEF under a root": lambda: rigify_deform_only("root"),
    "SMPL": smpl,
    "low poly": low_poly,
    "feet on IK bones": feet_on_ik_bones,
}


def renamed(armature, rng, shuffle=False):
    """With meaningless names, or with its own names on the wrong bones."""
    order = rng.permutation(len(armature.names))
    return replace(armature, names=tuple(armature.names[n] if shuffle else f"Bone.{n:03}" for n in order))


def bare(armature):
    return replace(armature, skin=NO_SKIN)


def warped(armature, warp):
    skin = replace(armature.skin, points=warp(armature.skin.points))
    return replace(armature, heads=warp(armature.heads), tails=warp(armature.tails), skin=skin)


def reproportioned(armature, rng):
    """Other lengths for the shins, thighs, torso, head and each part of the arms."""
    heights, widths = np.array([0, 0.09, 0.51, 0.93, 1.5, 3]), np.array([0, 0.18, 0.46, 0.72, 3])
    legs, arms = rng.uniform(0.5, 1.3), rng.uniform(0.6, 1.2)
    tall = np.cumsum([0, *np.diff(heights) * [1, legs, legs, 1, 1.3] * rng.uniform(0.85, 1.15, 5)])
    wide = np.cumsum([0, *np.diff(widths) * [1, arms, arms, 1] * rng.uniform(0.85, 1.15, 4)])
    return warped(
        armature,
        lambda p: np.stack(
            [np.sign(p[:, 0]) * np.interp(np.abs(p[:, 0]), widths, wide), p[:, 1], np.interp(p[:, 2], heights, tall)], 1
        ),
    )


def on_all_fours(points):
    """Bent forward at the hips, with the arms hanging down."""
    hanging = np.stack([np.sign(points[:, 0]) * 0.19, 0.18 - np.abs(points[:, 0]) * 1.1, points[:, 2]], 1)
    upper = np.where(np.abs(points[:, :1]) > 0.19, hanging, points) - (0, 0, 0.95)
    return np.where(points[:, 2:] > 0.95, upper @ from_rotvec([np.pi / 2, 0, 0]).T + (0, 0, 0.95), points)


def with_rest(armature, posture):
    """A posture applied as the rest pose."""

    def carried(points, bones):
        return posture.heads[bones] + np.einsum("nij,nj->ni", posture.turns[bones], points - armature.heads[bones])

    skin = replace(armature.skin, points=carried(armature.skin.points, armature.skin.bones[:, 0]))
    return replace(armature, heads=posture.heads, tails=carried(armature.tails, slice(None)), skin=skin)


def with_random_tails(armature, rng):
    return replace(armature, tails=armature.heads + rng.normal(0, 0.05, armature.heads.shape))


def random_pose(rng, body=CANONICAL, reach=0.8):
    """Any pose within that share of the joints' limits, standing on the floor."""
    angles = rng.uniform(LOWER * reach + (1 - reach) * LOWER.clip(0), UPPER * reach + (1 - reach) * UPPER.clip(None, 0))
    angles[0] = 0
    return from_angles(angles, from_rotvec(rng.normal(0, 0.6, 3)), body.rest[0]).grounded(body)


def random_rest(rng):
    """Rotations that a character might be modelled in: arms lowered, elbows bent, palms turned, feet apart."""
    local = np.tile(np.eye(3), (len(INDEX), 1, 1))
    drop, bend, palm, stance, splay = np.radians(rng.uniform((-10, 0, -60, 0, -5), (75, 60, 60, 10, 20)))
    for side, sign in (("L", 1), ("R", -1)):
        local[INDEX[f"upper_arm.{side}"]] = from_rotvec([0, sign * drop, 0])
        local[INDEX[f"forearm.{side}"]] = from_rotvec([0, 0, -sign * bend]) @ from_rotvec([palm, 0, 0])
        local[INDEX[f"thigh.{side}"]] = from_rotvec([0, -sign * stance, 0]) @ from_rotvec([0, 0, sign * splay])
        local[INDEX[f"foot.{side}"]] = local[INDEX[f"thigh.{side}"]].T @ from_rotvec([0, 0, sign * splay])
    return Pose.from_local(local, HIPS)


def fitted(armature):
    return Fit(armature, map_bones(armature))


def remodelled(armature, rng):
    return with_rest(armature, Placer(fitted(armature)).place(random_rest(rng), (rng.choice(["open", "relaxed"]),) * 2))
