import numpy as np
import pytest

from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import angle_between, length
from posewright.core.body.skeleton import FORWARD, INDEX, LEFT, RELAXED, UP
from posewright.core.contacts.floor import SITES, site_heights
from posewright.core.contacts.surface import Surface
from posewright.core.contacts.volume import PAIR_INDEX
from posewright.core.intent.goals import Angle, Distance, Elevation, Offset, Rest, Touch
from posewright.core.intent.intent import Intent, Terms
from posewright.core.intent.places import FLOOR, UPWARDS, BoneAxis, Joint, ScenePoint
from posewright.core.solver.angles import on_both_sides
from posewright.core.solver.expressions import frames_of
from posewright.core.solver.solve import solve
from posewright.core.solver.unknowns import Freedom

HAND, UPPER_ARM, FOREARM = (INDEX[f"{part}.L"] for part in ("hand", "upper_arm", "forearm"))
ALONG_ARM, ALONG_FOREARM = BoneAxis("upper_arm.L", LEFT), BoneAxis("forearm.L", LEFT)


@pytest.fixture(params=[0.3, 1, 5])
def body(request):
    return CANONICAL.scaled(request.param)


def at_ease(body):
    return Pose.from_local(on_both_sides({"upper_arm": (0, 60, -20), "forearm": (0, 0, -40)}), body.rest[0])


def solved(body, *goals):
    """A pose for each goal, all in one batch."""
    start = Pose.stack([at_ease(body)] * len(goals))
    terms = Terms.of([Intent(goals=[goal]) for goal in goals], Surface(body, [RELAXED]), present=start)
    return solve(start, terms.all, body, Freedom(anchored=True), steps=40)


def elbow_degrees(pose):
    return np.degrees(angle_between(*(pose.rotations[[UPPER_ARM, FOREARM]] @ LEFT)))


def test_absolute_goals_are_met_on_a_body_of_any_size(body):
    point = (0.3 * LEFT + 0.4 * FORWARD + 1.3 * UP) * body.size
    high, near, bent, raised = solved(
        body,
        Offset(Joint("hand.L"), FLOOR, UPWARDS, interval=(1.5, 1.6), slack=0.005),
        Distance(Joint("hand.L"), ScenePoint(point), slack=0.005),
        Angle(ALONG_ARM, ALONG_FOREARM, interval=(90, 100), slack=1),
        Elevation(ALONG_ARM, UPWARDS, interval=(10, 10), slack=1),
    )
    assert 1.498 < high.joints(body)[HAND, 2] / body.size < 1.52
    assert length(near.joints(body)[HAND] - point) / body.size < 0.003
    assert elbow_degrees(bent) == pytest.approx(90, abs=0.5)
    assert np.degrees(np.arcsin(raised.rotations[UPPER_ARM, 2, 0])) == pytest.approx(10, abs=0.5)


def test_relative_goals_count_from_the_present_pose(body):
    present = at_ease(body)
    higher, more_bent, raised = solved(
        body,
        Offset(Joint("hand.L"), FLOOR, UPWARDS, interval=(0.1, 0.1), slack=0.005, relative=True),
        Angle(ALONG_ARM, ALONG_FOREARM, interval=(30, 30), slack=1, relative=True),
        Elevation(ALONG_ARM, UPWARDS, interval=(25, 25), slack=1, relative=True),
    )
    assert (higher.joints(body) - present.joints(body))[HAND, 2] / body.size == pytest.approx(0.1, abs=0.002)
    assert elbow_degrees(more_bent) == pytest.approx(70, abs=0.5)
    elevations = np.degrees(np.arcsin([pose.rotations[UPPER_ARM, 2, 0] for pose in (present, raised)]))
    assert np.diff(elevations) == pytest.approx(25, abs=0.5)


def test_goals_on_the_surface_go_each_to_its_own_pose(body):
    poses = solved(
        body,
        Rest("hand.R", interval=(1.2, 1.2), slack=0.005),
        Touch("hand.L", "pelvis", slack=0.005),
        Rest("foot.L", interval=(0.2, 0.2), slack=0.005),
    )
    surface, frames = Surface(body, [RELAXED]), frames_of(poses, body)
    heights = site_heights(surface, frames) / body.size
    assert heights[0, SITES["hand.R"]] == pytest.approx(1.2, abs=0.003)
    assert heights[:, SITES["foot.L"]] == pytest.approx([0, 0, 0.2], abs=0.003)
    gaps = surface.gaps(frames)[:, PAIR_INDEX[frozenset(("hand.L", "pelvis"))]] / body.size
    assert (gaps < 0.005).tolist() == [False, True, False]
