import numpy as np
import pytest

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX
from posewright.core.intent.facts.measuring import misses
from posewright.core.intent.facts.table import facts_named
from posewright.core.intent.intent import Intent
from posewright.core.intent.settle import flaws, put_on_floor, settle


def turned(**rotvecs):
    local = Pose.rest().local()
    for role, rotvec in rotvecs.items():
        local[INDEX[role.replace("_L", ".L").replace("_R", ".R")]] = from_rotvec(np.radians(rotvec))
    return Pose.stack([Pose.from_local(local, Pose.rest().root)]).grounded()


def test_a_contact_that_is_near_gets_closed():
    facts = facts_named("support=standing", "hand.L=on_hip")
    start = turned(upper_arm_L=(0, 40, 0), forearm_L=(0, 0, -70))
    assert misses(start, facts).max() > 2
    assert misses(settle(start, [Intent(facts)]), facts).max() < 1


def test_someone_standing_gets_their_weight_over_flat_feet():
    facts = [facts_named("support=standing")]
    start = turned(hips=(12, 0, 0))
    assert flaws(start, facts)[0] > 2
    settled = settle(start, [Intent(facts[0])])
    assert flaws(settled, facts)[0] < 1
    assert misses(settled, facts_named("foot.L=planted", "foot.R=planted")).max() < 0.3


def test_someone_moving_may_be_off_balance():
    assert flaws(turned(hips=(12, 0, 0)), [facts_named("support=moving")])[0] < 1


def test_only_a_jump_stays_above_the_floor():
    hovering = Pose.stack([Pose.rest().raised(0.4)] * 2)
    assert put_on_floor(
        hovering, [facts_named("support=air"), facts_named("support=standing")]
    ).clearance() == pytest.approx([0.4, 0])
