import gzip
import json
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.training.data.coco import read_people

KEYPOINTS = "person_keypoints_train2017.json"
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just(10**400)
ANY_JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2), inner), max_leaves=5
)


def test_the_validation_split_has_the_papers_counts(shared):
    people = read_people(shared / "data/coco", "val")
    assert (len(people), people.alone.sum(), len(people.captioned())) == (4812, 714, 714)


def test_boxes_are_centred_and_only_single_persons_keep_captions(tiny_coco):
    people = read_people(tiny_coco, "train")
    x, y, _ = json.loads((tiny_coco / KEYPOINTS).read_text())["annotations"][0]["keypoints"][:3]
    assert people.keypoints[0, 0] == pytest.approx([16 + (x - 100) * 0.32, y * 0.32, 1])
    assert [len(captions) for captions in people.captions] == [0, 1, 1, 1, 1, 1, 1, 1, 0]


def test_zip_gzip_and_a_single_file_read_alike(tiny_coco, tmp_path):
    expected = read_people(tiny_coco, "train")
    (packed := tmp_path / "packed" / "annotations").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "official.zip", "w") as archive:
        for file in tiny_coco.iterdir():
            archive.write(file, f"annotations/{file.name}")
            (packed / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    for source in (tmp_path / "official.zip", packed.parent, tiny_coco / KEYPOINTS):
        people = read_people(source, "train")
        assert np.array_equal(people.keypoints, expected.keypoints)
        assert people.captions == expected.captions


@pytest.fixture
def extras(tiny_coco):
    """Every document of the training split by its path, with the two behind weak captions."""
    objects = {"categories": [{"id": 4, "name": "kite"}], "objects": {n: [[4, 0, 0, 9, 9]] for n in "01"}}
    (tiny_coco / "extra_objects_train2017.json").write_text(json.dumps(objects))
    (tiny_coco / "extra_vcoco_actions_train2017.json").write_text('{"actions": {"0": ["stand"]}}')
    return {path: path.read_text() for path in sorted(tiny_coco.glob("*train*"))}


@pytest.mark.filterwarnings("ignore:overflow")
@settings(derandomize=True, deadline=None, max_examples=300, database=None, suppress_health_check=list(HealthCheck))
@given(st.data(), ANY_JSON)
def test_any_value_anywhere_gives_sound_people_or_a_plain_error(tiny_coco, extras, data, value):
    documents = part = {path: json.loads(text) for path, text in extras.items()}
    for _ in range(data.draw(st.integers(1, 5))):
        if part and isinstance(part, dict | list):
            holder, key = part, data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
            part = holder[key]
    holder[key] = value
    for path, document in documents.items():
        path.write_text(json.dumps(document))
    try:
        people = read_people(tiny_coco, "train", weak_captions=True)
    except PosewrightError as error:
        assert str(tiny_coco) in str(error)
    else:
        assert np.isfinite(people.keypoints).all()
        assert all(isinstance(caption, str) for group in people.captions for caption in group)


def test_weak_captions_fill_only_the_gaps(tiny_coco, extras):
    captions = read_people(tiny_coco, "train", weak_captions=True).captions
    assert captions[:2] == [["a person stand with a kite"], ["A person skis."]]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: text[:-20], "cannot be read"),
        (lambda text: gzip.compress(text)[:-20], "cannot be read"),
        (lambda text: b"[1]", "not in COCO's layout"),
        (lambda text: b'{"annotations": []}', "holds nobody"),
        (lambda text: text.replace(b"bbox", b"box"), "'bbox' is missing"),
        (lambda text: text.replace(b"100, 200]", b"NaN, 0]"), "no usable box"),
        (lambda text: text.replace(b'"keypoints": [', b'"keypoints": [1, '), "17 keypoints"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(tiny_coco, spoil, cause):
    (tiny_coco / KEYPOINTS).write_bytes(spoil((tiny_coco / KEYPOINTS).read_bytes()))
    with pytest.raises(PosewrightError, match=cause) as error:
        read_people(tiny_coco, "train")
    assert KEYPOINTS in str(error.value)
