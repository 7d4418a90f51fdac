import base64
import json

import numpy as np
import pytest

from posewright.core.body.rotations import from_quaternion, from_rotvec, unit
from posewright.core.errors import PosewrightError
from posewright.core.formats.gltf import Gltf
from posewright.core.formats.gltf_nodes import NodeTree

Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


@pytest.fixture
def scattered(tmp_path):
    """A .gltf with a buffer in a file, one in its text, a texture and an extension."""
    (tmp_path / "my data.bin").write_bytes(b"12345")
    (tmp_path / "skin.jpg").write_bytes(b"picture")
    document = {
        "buffers": [{"uri": "my%20data.bin"}, {"uri": "data:;base64," + base64.b64encode(b"abcdef").decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 5}, {"buffer": 1, "byteOffset": 2, "byteLength": 3}],
        "images": [{"uri": "skin.jpg"}],
        "extensions": {"VRM": {"title": "Zoë"}},
    }
    (path := tmp_path / "in.gltf").write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8-sig")
    return path


@pytest.mark.parametrize(("name", "embeds"), [("out.glb", True), ("a b.gltf", False), ("far/out.gltf", True)])
def test_everything_is_written_back(scattered, name, embeds):
    gltf = Gltf.read(scattered)
    assert [file.name for file in gltf.side_files] == ["my data.bin", "skin.jpg"]
    (out := scattered.parent / name).parent.mkdir(exist_ok=True)
    gltf.write(out, out)
    again = Gltf.read(out)
    views = [again.data[view["byteOffset"] :][: view["byteLength"]] for view in again.document["bufferViews"]]
    assert views == [b"12345", b"cde", b"picture"][: 2 + embeds]
    assert again.document["images"] == [{"bufferView": 2, "mimeType": "image/jpeg"} if embeds else {"uri": "skin.jpg"}]
    assert again.document["extensions"] == {"VRM": {"title": "Zoë"}}


def test_a_file_that_is_cut_short_is_refused(scattered):
    Gltf.read(scattered).write(out := scattered.with_suffix(".glb"), out)
    content = out.read_bytes()
    for length in range(0, len(content), 7):
        out.write_bytes(content[:length])
        with pytest.raises(PosewrightError, match="not a valid glTF"):
            Gltf.read(out)


@pytest.mark.parametrize("rate", [24, 25, 30, 60])
def test_the_frame_rate_is_that_of_the_keys(scattered, rate):
    gltf = Gltf.read(scattered)
    gltf.prepend_clip("Second", np.arange(rate + 1) / rate, {(0, "scale"): np.eye(rate + 1, 3)}, stepped=False)
    assert gltf.frame_rate() == rate


@pytest.mark.parametrize("seed", range(5))
def test_nodes_follow_things_whatever_their_axes(seed):
    random = np.random.default_rng(seed)

    def transforms(*shape):
        scale = random.uniform(0.5, 2, (*shape, 1)) * (1, -1 if seed % 2 else 1, 1)
        return {
            "translation": random.normal(size=(*shape, 3)),
            "rotation": unit(random.normal(size=(*shape, 4))),
            "scale": scale,
        }

    def matrix(turn, place):
        made = np.zeros((*turn.shape[:-2], 4, 4))
        made[..., :3, :3], made[..., :3, 3], made[..., 3, 3] = turn, place, 1
        return made

    def worlds(chain):
        found = [Z_UP]
        for each in chain:
            turn = from_quaternion(np.roll(each["rotation"], 1, -1)) * each["scale"][..., None, :]
            found.append(found[-1] @ matrix(turn, each["translation"]))
        return [world @ axis for world, axis in zip(found[1:], axes, strict=True)]

    axes = matrix(from_rotvec(random.normal(size=(4, 3))), 0)
    stored, moved = [transforms() for _ in range(4)], [transforms(6) for _ in range(4)]
    nodes = [{name: values.tolist() for name, values in each.items()} for each in stored]
    for index in range(3):
        nodes[index]["children"] = [index + 1]
    found = NodeTree(nodes, dict(enumerate(worlds(stored)))).transforms(dict(enumerate(worlds(moved))))
    for index, wanted in enumerate(moved):
        np.testing.assert_allclose(found[index]["translation"], wanted["translation"], atol=1e-6)
        np.testing.assert_allclose(found[index]["scale"], wanted["scale"], atol=1e-6)
        rotation = found[index]["rotation"]
        np.testing.assert_allclose(np.abs((rotation * wanted["rotation"]).sum(-1)), 1, atol=1e-6)
        assert ((rotation[1:] * rotation[:-1]).sum(-1) >= 0).all()
