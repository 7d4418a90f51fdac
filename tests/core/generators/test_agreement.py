import numpy as np

from posewright.core.generators.agreement import with_the_step
from posewright.core.intent.facts.table import facts_named, names_of
from posewright.core.perception.reading import Reading

WALK = "support=moving thigh.R=down_down_forward foot.R=on_heel foot.L=on_toes"
SWING = "upper_arm.R=down_down_back upper_arm.L=down_down_forward"


def agreed(named, details):
    spelled = facts_named(*details.split())
    reading = Reading((*facts_named(*named.split()), *spelled), ("a pose",), spelled, False, np.zeros(1))
    return set(names_of(with_the_step(reading).facts))


def test_a_gait_leads_with_the_foot_that_is_named():
    mirrored = {"thigh.L=down_down_forward", "foot.L=on_heel", "foot.R=on_toes", "upper_arm.L=down_down_back"}
    assert mirrored <= agreed(f"{WALK} {SWING}", "step=short.L")
    assert agreed(f"{WALK} {SWING}", "step=short.R") == {*WALK.split(), *SWING.split(), "step=short.R"}


def test_an_arm_that_does_something_keeps_its_side():
    facts = agreed("foot.L=planted foot.R=on_toes upper_arm.R=forward upper_arm.L=down_down_forward", "step=long.R")
    assert {"foot.L=on_toes", "upper_arm.R=forward"} <= facts


def test_a_lunge_goes_forward_unless_the_prompt_says_otherwise():
    cry = "spine=arched neck=thrown_back"
    assert agreed(f"{cry} lean=slightly_back", "step=lunge.R") == {"step=lunge.R", "lean=slightly_forward"}
    assert agreed(cry, "step=lunge.R lean=back") == {"step=lunge.R", "lean=back"}
