import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX
from posewright.core.facts.settle import flaws, placed, settle
from posewright.core.facts.vocabulary import misses


def turned(**rotvecs):
    local = Pose.rest().local()
    for role, rotvec in rotvecs.items():
        local[INDEX[role.replace("_L", ".L").replace("_R", ".R")]] = from_rotvec(np.radians(rotvec))
    return Pose.stack([Pose.from_local(local, Pose.rest().root)]).grounded()


def test_a_contact_that_is_near_gets_closed():
    facts = ("support=standing", "hand.L=on_hip")
    start = turned(upper_arm_L=(0, 40, 0), forearm_L=(0, 0, -70))
    assert misses(start, facts).max() > 2
    assert misses(settle(start, [facts]), facts).max() < 1


def test_someone_standing_gets_their_weight_over_flat_feet():
    facts = [("support=standing",)]
    start = turned(hips=(12, 0, 0))
    assert flaws(start, facts)[0] > 2
    settled = settle(start, facts)
    assert flaws(settled, facts)[0] < 1
    assert misses(settled, ["foot.L=planted", "foot.R=planted"]).max() < 0.3


def test_someone_moving_may_be_off_balance():
    assert flaws(turned(hips=(12, 0, 0)), [("support=moving",)])[0] < 1


def test_only_a_jump_stays_above_the_floor():
    hovering = Pose.stack([Pose.rest().raised(0.4)] * 2)
    assert placed(hovering, [("support=air",), ("support=standing",)]).clearance() == pytest.approx([0.4, 0])
