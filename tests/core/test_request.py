import pytest

from posewright.core.batch import Batch
from posewright.core.body.body import CANONICAL
from posewright.core.errors import PosewrightError
from posewright.core.formats.prompt_list import Row
from posewright.core.jobs import Edit, Generate
from posewright.core.request import Options, Request, draws
from posewright.core.scene import Scene

ROWS = [Row(number, "wave") for number in range(300)]


def test_a_prompt_has_one_spelling():
    typed = "\ufeff at a\u00a0cafe\u0301,\n  seated\u200b "
    assert Generate(typed).prompt == "at a café, seated"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Request([Generate(" \t")]), "prompt is empty"),
        (lambda: Request([Generate("x" * 10**7)]), "limit is 1,000"),
        (lambda: Request([Generate("wave", seed=-1)]), "seed must be between"),
        (lambda: Request([Generate("wave", candidates=65)]), "candidates must be between 1 and 64"),
        (lambda: Options(selection=("tail",)), "no joint 'tail'"),
        (lambda: Request([Generate("wave")] * 200_001), "number of poses"),
        (lambda: Request([], engine="magic"), "choose from direct, keypoints"),
        (lambda: Request([], scene=Scene(CANONICAL), options=Options(pins=("hips",))), "present pose"),
        (lambda: Request([Edit()]), "present pose"),
        (lambda: Request([Edit()], scene=Scene(CANONICAL, [Scene(CANONICAL).moment(0)] * 2)), "2 moments for 1"),
        (lambda: Options(hands=("paw", None)), "no hand shape 'paw'"),
        (lambda: draws("wave", count=10**9), "count must be between 1 and 1,000"),
        (lambda: Batch(ROWS, count=1000), "number of poses"),
        (lambda: Batch(ROWS, shard=(0, 4)), "shard must be between 1 and 4"),
    ],
)
def test_a_request_past_a_limit_is_refused_by_name(make, cause):
    with pytest.raises(PosewrightError, match=cause):
        make()


@pytest.mark.parametrize("shards", [1, 7, 300, 301])
def test_the_shards_make_up_the_whole_in_even_parts(shards):
    parts = [Batch(ROWS, shard=(index, shards)).share(ROWS) for index in range(1, shards + 1)]
    assert [row for part in parts for row in part] == ROWS
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_a_rows_own_seed_wins():
    rows = [Row(1, "wave", seed=0), Row(2, "bow")]
    jobs = Batch(rows, count=2, seed=5).request(rows).jobs
    assert [(draw.seed, draw.sample) for draw in jobs] == [(0, 0), (0, 1), (5, 0), (5, 1)]
