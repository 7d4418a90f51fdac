import numpy as np
import pytest
from PIL import Image

from posewright.benchmarks.life import judging, measures, prompts
from posewright.benchmarks.prompts.case import HALVES
from posewright.benchmarks.prompts.measures import Figure
from posewright.benchmarks.prompts.score import neutral
from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_rotvec
from posewright.core.body.skeleton import INDEX
from posewright.core.errors import PosewrightError
from posewright.core.generated import Generated


def turned(turns):
    """The neutral pose with some joints turned by rotation vectors in degrees, as a batch of one."""
    local = neutral().local()
    for role, degrees in turns.items():
        local[INDEX[role]] = from_rotvec(np.radians(degrees)) @ local[INDEX[role]]
    return Pose.stack([Pose.from_local(local, neutral().root)])


@pytest.mark.parametrize(
    ("turns", "idle", "twinned"),
    [
        ({}, True, True),
        ({"upper_arm.L": (0, -120, 0)}, True, False),
        ({"upper_arm.L": (0, -120, 0), "upper_arm.R": (0, 120, 0)}, True, True),
        ({"chest": (0, 0, 30)}, False, True),
        ({"spine": (25, 0, 0)}, False, True),
        ({"thigh.R": (-30, 0, 0), "shin.R": (30, 0, 0)}, False, True),
    ],
)
def test_arms_and_body_are_judged_apart(turns, idle, twinned):
    figure = Figure(turned(turns))
    assert (measures.idle(figure)[0], measures.twinned(figure)[0]) == (idle, twinned)


def test_a_mirrored_or_turned_pose_is_no_new_idea():
    wave = turned({"upper_arm.L": (0, -120, 0)})
    away = turned({"upper_arm.L": (0, -120, 0), "hips": (0, 0, 90)})
    assert measures.seed_distance([wave, wave.mirrored(), away])[0] < 1e-6
    assert measures.seed_distance([wave, turned({})])[0] > 0.1


def test_the_halves_share_no_prompt():
    every = [text for kind in prompts.KINDS for half in HALVES for text in prompts.load(kind, half)]
    assert len(set(every)) == len(every) == 116


def test_the_key_says_where_the_new_pose_is(tmp_path):
    new, old = ([Generated(neutral(), f"pose {n}", 0, engine) for n in range(6)] for engine in ("red", "blue"))
    key = judging.write_sheets(new, old, lambda each: Image.new("RGB", (60, 60), each.engine), tmp_path, seed=1)
    with Image.open(tmp_path / "sheet-01.png") as page:
        lefts = [page.getpixel((n % 3 * 120 + 30, n // 3 * 88 + 30)) for n in range(6)]
    assert key == ["A" if colour == (255, 0, 0) else "B" for colour in lefts]
    assert key.count("A") == 3
    with pytest.raises(PosewrightError, match="same prompts"):
        judging.write_sheets(new, old[::-1], None, tmp_path, seed=1)


def test_a_tie_counts_half():
    assert judging.preferred("ABAB", "ab b=") == 0.625
    with pytest.raises(PosewrightError, match="each of the 4"):
        judging.preferred("ABAB", "AB")
