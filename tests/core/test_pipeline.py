from dataclasses import replace

import numpy as np

from posewright.core import pipeline
from posewright.core.body.body import CANONICAL
from posewright.core.body.pose import Pose
from posewright.core.formats import pose_file
from posewright.core.jobs import Apply, Generate, Retarget
from posewright.core.request import Request
from posewright.core.scene import Scene

DRAWS = [Generate(prompt) for prompt in ("sitting on the floor", "arms crossed", "crawling", "a hand on the head")]
SQUAT = Scene(replace(CANONICAL, rest=CANONICAL.rest * 0.6, ends=CANONICAL.ends * 0.6))


def fitted(jobs):
    return np.array([result.pose.rotations for result in pipeline.run(Request(jobs, scene=SQUAT))])


def test_a_fitted_pose_is_the_same_alone_in_a_batch_and_from_a_file(tmp_path):
    pose_file.write(tmp_path / "poses.json", (result.generated for result in pipeline.run(Request(DRAWS))))
    together = fitted(DRAWS)
    assert np.array_equal(together, np.concatenate([fitted([draw]) for draw in DRAWS]))
    assert np.array_equal(together, fitted(list(map(Apply, pose_file.read(tmp_path / "poses.json")))))


def test_jobs_of_mixed_kinds_are_answered_in_order():
    giant = CANONICAL.scaled(3)
    drawn, copied, again = pipeline.run(
        Request([DRAWS[0], Retarget(Pose.rest(giant)[None], giant, [("fist", "ok")]), DRAWS[1]])
    )
    assert [result.generated.prompt for result in (drawn, again)] == [draw.prompt for draw in DRAWS[:2]]
    assert np.allclose(copied.pose.joints(), CANONICAL.rest)
    assert copied.generated.hands == ("fist", "ok")


def test_many_batches_come_back_in_order():
    draws = [Generate("waving", seed, candidates=1) for seed in range(150)]
    assert [result.generated.seed for result in pipeline.run(Request(draws))] == list(range(150))
