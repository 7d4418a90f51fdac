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


SCORES = np.where(PERSON[:, 2], 1, 0.2)
GUESSED = np.where(PERSON, PERSON, (55, 66, 0.2))
SHARES = GUESSED / (400, 200, 1)
MMPOSE = {"keypoints": GUESSED[:, :2].tolist(), "keypoint_scores": SCORES.tolist(), "bbox": [[0, 0, 9, 9]]}
MEDIAPIPE = [
    "nose",
    "",
    "left_eye",
    "",
    "",
    "right_eye",
    "",
    *COCO[3:5],
    "",
    "",
    *COCO[5:11],
    *[""] * 6,
    *COCO[11:],
    *[""] * 4,
]
SIZE = {"width": 400, "height": 200}


def rows(order, person=PERSON, columns=3):
    return np.reshape(flat(order, person), (-1, 3))[:, :columns].tolist()


def landmarks(person):
    return [{"x": x, "y": y, "z": -0.3, "visibility": max(score, 0.4)} for x, y, score in rows(MEDIAPIPE, person)]


SUBSET = [-1 if name == "left_ankle" else index for index, name in enumerate(OPENPOSE_18)]
DETECTED = {
    "a low score among the triples": {"keypoints": flat(COCO, GUESSED)},
    "percent": {"keypoints": flat(COCO, GUESSED * (1, 1, 100))},
    "MMPose's inferencer": [MMPOSE],
    "MMPose's inferencer on a video": [{"frame_id": 0, "instances": []}, {"frame_id": 1, "instances": [MMPOSE]}],
    "MMPose's result in Python": {"visualization": [], "predictions": [[MMPOSE]]},
    "MMPose's demo": {
        "meta_info": {"keypoint_id2name": dict(enumerate(COCO[::-1]))},
        "instance_info": [{"instances": [{key: values[::-1] for key, values in MMPOSE.items()}]}],
    },
    "rtmlib": {"keypoints": [MMPOSE["keypoints"]], "scores": [MMPOSE["keypoint_scores"]]},
    "DWPose": {"bodies": {"candidate": rows(OPENPOSE_18, SHARES, 2), "subset": [SUBSET]}, **SIZE},
    "easy-dwpose": {"bodies": rows(OPENPOSE_18, SHARES, 2), "body_scores": [SUBSET], **SIZE},
    "DWPose's whole body": {"keypoints": rows(OPENPOSE_18 + [""] * 116, GUESSED)},
    "ControlNet": {"candidate": [[*row, 0] for row in rows(OPENPOSE_18, GUESSED)], "subset": [[*SUBSET, 31.5, 17]]},
    "Ultralytics": [{"name": "person", "keypoints": dict(zip(("x", "y", "visible"), GUESSED.T.tolist(), strict=True))}],
    "MediaPipe": {"pose_landmarks": [landmarks(SHARES)], "pose_world_landmarks": [landmarks(-SHARES)], **SIZE},
    "MediaPipe's protobuf": {"landmark": landmarks(SHARES), "image_width": 400, "image_height": 200},
    "MediaPipe's rows": {"keypoints": [list(point.values()) for point in landmarks(SHARES)], **SIZE},
    "named points": [
        {
            "keypoints": [
                {"name": n, "x": x, "y": y, "score": s}
                for n, (x, y, s) in zip(BODY_25, rows(BODY_25, GUESSED), strict=True)
            ]
        }
    ],
    "WebUI's editor": {"keypoints": rows(OPENPOSE_18, np.where(PERSON, PERSON, -1), 2), **SIZE},
    "ComfyUI's editor": {"keypoints": [rows(OPENPOSE_18, PERSON, 2)], **SIZE},
}


@pytest.mark.parametrize("source", DETECTED)
def test_every_detector_gives_the_same_person_without_its_guesses(read, source):
    (lift,) = read(DETECTED[source])
    assert lift.keypoints == pytest.approx(PERSON)
    assert not lift.may_be_stretched


def test_a_guess_is_left_out_beside_modest_scores_too(read):
    (lift,) = read({"keypoints": MMPOSE["keypoints"], "keypoint_scores": SCORES.clip(max=0.5).tolist()})
    assert lift.keypoints == pytest.approx(PERSON * (1, 1, 0.5))


def test_an_editors_people_may_lie_end_to_end(read):
    lifts = read({"keypoints": rows(OPENPOSE_18, PERSON, 2) + rows(OPENPOSE_18, 2 * PERSON, 2), **SIZE})
    assert np.array([lift.keypoints for lift in lifts]) == pytest.approx(np.array([PERSON, PERSON * (2, 2, 1)]))


def test_without_a_pictures_size_metres_are_preferred_and_shares_are_marked(read, tmp_path):
    metres = (GUESSED - [*GUESSED[11:13, :2].mean(0), 0]) / (300, 300, 1)
    (lift,) = read({"landmarks": [landmarks(SHARES)], "worldLandmarks": [landmarks(metres)]})
    assert (lift.keypoints, lift.may_be_stretched) == (pytest.approx(metres * PERSON[:, 2:]), False)
    (tmp_path / "labels.txt").write_text(f"0 .5 .5 .9 .9 {' '.join(map(str, SHARES.ravel()))} 0.93\n\n")
    for (lift,) in (read(landmarks(SHARES)), keypoint_file.read(tmp_path / "labels.txt")):
        assert (lift.keypoints, lift.may_be_stretched) == (pytest.approx(PERSON / (400, 200, 1)), True)


@pytest.mark.parametrize(
    "spell",
    [
        lambda side, part: f"{side} {part}".title(),
        lambda side, part: side + part.title(),
        lambda side, part: side[0].upper() + part.title(),
        lambda side, part: side[0] + part,
        lambda side, part: f"{part}.{side[0]}".upper(),
        lambda side, part: f"{side}_{part}".replace("ankle", "foot").replace("wrist", "wirst"),
    ],
)
def test_a_declared_order_is_followed_however_it_is_spelled(read, spell):
    names = ["nose", *(spell(*name.split("_")) for name in COCO[1:])]
    (lift,) = read({"annotations": [{"keypoints": flat(COCO[::-1])}], "categories": [{"keypoints": names[::-1]}]})
    assert lift.keypoints == pytest.approx(PERSON)


def test_an_unknown_name_in_a_declared_order_costs_only_its_own_joint(read):
    names = [name.replace("right_wrist", "sword") for name in COCO[::-1]]
    (lift,) = read({"annotations": [{"keypoints": flat(COCO[::-1])}], "categories": [{"keypoints": names}]})
    assert lift.keypoints == pytest.approx(PERSON * np.not_equal(COCO, "right_wrist")[:, None])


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
        ({"keypoints": [[1, 2]] * 17, "keypoint_scores": [1] * 16}, "16 scores"),
        ({"keypoints": [[0.1, 0.2, 0.9]] * 17, "keypoint_scores": [1] * 17}, "3D keypoints"),
        ({"candidate": [[1, 2]], "subset": [[5] * 18]}, "does not fit"),
    ],
)
def test_a_bad_file_is_explained(read, document, message):
    with pytest.raises(PosewrightError, match=message):
        read(document)


KEYS = st.sampled_from(
    [
        "people",
        "annotations",
        "keypoints",
        "pose_keypoints_2d",
        "categories",
        "canvas_width",
        "id",
        "x",
        "y",
        "visible",
        "scores",
        "candidate",
        "subset",
        "landmarks",
        "meta_info",
        "width",
    ]
)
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
