import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.core.formats import keypoint_file

PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO = ["nose", *(f"{side}_{part}" for part in PAIRS for side in ("left", "right"))]
ARMS = [f"{side}_{part}" for side in ("right", "left") for part in ("shoulder", "elbow", "wrist")]
LEGS = [f"{side}_{part}" for side in ("right", "left") for part in ("hip", "knee", "ankle")]
FACE = ["right_eye", "left_eye", "right_ear", "left_ear"]
OPENPOSE_18 = ["nose", "neck", *ARMS, *LEGS, *FACE]
BODY_25 = ["nose", "neck", *ARMS, "mid_hip", *LEGS, *FACE, *["foot"] * 6]
PERSON = np.random.default_rng(0).integers((10, 10, 1), (400, 200, 2), (17, 3)).astype(float)
PERSON[COCO.index("left_ankle")] = 0


def flat(order, person=PERSON):
    return [float(n) for name in order for n in (person[COCO.index(name)] if name in COCO else (7, 7, 1))]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("keypoints") / "shot.json"

    def read(document):
        path.write_text(json.dumps(document))
        return keypoint_file.read(path)

    return read


@pytest.mark.parametrize(
    "document",
    [
        {"annotations": [{"keypoints": flat(COCO)}], "categories": [{"id": 1, "keypoints": COCO}]},
        {"annotations": [{"keypoints": flat(COCO[::-1])}], "categories": [{"id": 1, "keypoints": COCO[::-1]}]},
        [{"image_id": 1, "score": 0.9, "keypoints": flat(COCO, PERSON * (1, 1, 2))}],
        {"keypoints": PERSON.tolist()},
        {"keypoints": PERSON[:, :2].tolist()},
        {"keypoints": [number or None for number in flat(COCO)]},
        {"keypoints": flat(COCO, np.where(PERSON, PERSON, (55, 66, 0.02)))},
        {"keypoints": flat(COCO + ["hand"] * 116)},
        {"format": 1, "poses": [{"keypoints": PERSON.tolist()}]},
        {"version": 1.3, "people": [{"pose_keypoints_2d": flat(BODY_25), "face_keypoints_2d": []}]},
        {"version": 1.0, "people": [{"pose_keypoints": flat(OPENPOSE_18)}]},
        [
            {
                "canvas_width": 400,
                "canvas_height": 200,
                "people": [{"pose_keypoints_2d": flat(OPENPOSE_18, PERSON / (400, 200, 1))}],
            }
        ],
    ],
)
def test_every_layout_gives_the_same_person(read, document):
    (lift,) = read(document)
    assert lift.keypoints == pytest.approx(PERSON)


def test_people_keep_their_numbers_when_some_show_too_little(read):
    people = [flat(COCO), [0] * 51, [], flat(COCO, PERSON * (2, 2, 1))]
    lifts = read({"annotations": [{"keypoints": person} for person in people]})
    assert [lift.name for lift in lifts] == ["shot 1", "shot 4"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"people": []}, "holds no people"),
        ({"keypoints": [5, 5, 1] * 17}, "Nobody in shot.json shows"),
        ({"keypoints": [1] * 50}, "Person 1 of shot.json has 50 numbers"),
        ({"keypoints": [1] * 63}, "has 21 keypoints"),
        ({"keypoints": ["knee"] * 51}, "not a list of numbers"),
        ({"keypoints": [1e300, 2, 1] * 17}, "far outside"),
    ],
)
def test_a_bad_file_is_explained(read, document, message):
    with pytest.raises(PosewrightError, match=message):
        read(document)


KEYS = st.sampled_from(["people", "annotations", "keypoints", "pose_keypoints_2d", "categories", "canvas_width", "id"])
LEAVES = st.none() | st.floats() | st.integers() | st.text(max_size=2) | st.lists(st.floats(), min_size=51, max_size=51)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.recursive(
        LEAVES | st.just(flat(COCO)), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6
    )
)
def test_any_json_gives_finite_keypoints_or_a_plain_error(read, document):
    with suppress(PosewrightError):
        assert all(lift.keypoints.shape == (17, 3) and np.isfinite(lift.keypoints).all() for lift in read(document))
