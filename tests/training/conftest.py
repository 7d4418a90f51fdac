import json

import numpy as np
import pytest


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
