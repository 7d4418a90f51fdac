import json
import shutil

import numpy as np
import pytest

from posewright.core.body.rotations import from_rotvec, to_quaternion
from posewright.training.data.mocap import Mocap
from posewright.training.direct.book import FOLDER

POSES = """
[wave]
facts = "upper_arm.R=out forearm.R=up"
says = ["waves with {hand}"]
[sleep]
facts = "support=back"
says = ["asleep"]
"""
WORDINGS = """
"hand.X=on_hip" = ["{hand} on hip{s}"]
"support=chair" = ["sitting"]
"palm.X=up" = ["{palm} up"]
"""


@pytest.fixture(scope="session")
def tiny_book(tmp_path_factory):
    """A phrase book of five entries."""
    folder = tmp_path_factory.mktemp("book")
    for name, text in (("poses", POSES), ("wordings", WORDINGS)):
        (folder / name).mkdir()
        (folder / name / "all.toml").write_text(text)
    shutil.copy(FOLDER / "filler.toml", folder)
    return folder


@pytest.fixture
def tiny_mocap(tmp_path):
    """A prepared file without captions: a clip to train on, and a held-out one that is upside down."""
    rotations = from_rotvec(np.random.default_rng(0).normal(0, 0.1, (40, 21, 3)))
    rotations[20:] = from_rotvec([np.pi, 0, 0]) @ rotations[20:]
    frames, clips = (to_quaternion(rotations), np.ones(40), np.arange(40) // 20), (["a", "b"], [False, True])
    Mocap(*frames, *map(np.array, clips), np.zeros(0, bytes), np.zeros((0, 2), int)).save(tmp_path / "m.npz")
    return tmp_path / "m.npz"


@pytest.fixture
def tiny_coco(tmp_path):
    """A folder in COCO's layout. Pictures 0 to 7 show one person each; picture 8 has a second, without keypoints."""
    random = np.random.default_rng(0)
    people = [
        {"id": n, "image_id": n, "bbox": [100, 0, 100, 200], "keypoints": np.ravel(points).tolist()}
        for n, points in enumerate(random.integers((100, 0, 1), (200, 200, 3), (9, 17, 3)))
    ]
    people.append({"id": 9, "image_id": 8, "bbox": [0, 0, 5, 5], "keypoints": [0] * 51})
    captions = [{"image_id": n, "caption": f"A person {('sits', 'skis', 'runs')[n % 3]}."} for n in range(1, 9)]
    folder = tmp_path / "coco"
    folder.mkdir()
    for split in ("train", "val"):
        for name, entries in (("person_keypoints", people), ("captions", captions)):
            (folder / f"{name}_{split}2017.json").write_text(json.dumps({"annotations": entries}))
    return folder
