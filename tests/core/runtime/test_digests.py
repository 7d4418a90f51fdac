import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from posewright.core.errors import PosewrightError
from posewright.core.runtime import SHIPPED, Runtime
from posewright.core.runtime.digests import check, digest, of_file, sealed

LIFTER = (SHIPPED / "lifter.onnx").read_bytes()
RELEASED = Path(__file__).parents[2] / "released/0.1.0/model/flow.onnx"


def zeroed(content, start, size):
    return content[:start] + bytes(size) + content[start + size :]


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def test_every_shipped_file_has_its_digest():
    listed = json.loads((SHIPPED / "digests.json").read_text())
    files = {file.name: file.read_bytes() for file in SHIPPED.rglob("*.*") if file.name != "digests.json"}
    seal = len(sealed(b""))
    assert listed == {name: digest(content) for name, content in files.items() if content != sealed(content[:-seal])}


@pytest.mark.parametrize("device", ["cpu", "eager"])
@pytest.mark.parametrize(
    "content",
    [zeroed(LIFTER, 2**20, 2**17), zeroed(LIFTER, 2**20, 8), flipped(LIFTER, 2**21)],
    ids=["128 KB", "8 bytes", "1 bit"],
)
def test_a_damaged_copy_of_shipped_weights_is_refused(tmp_path, device, content):
    (tmp_path / "lifter.onnx").write_bytes(content)
    with pytest.raises(PosewrightError, match=r"lifter\.onnx are truncated or damaged"):
        Runtime(tmp_path, device).network("lifter")


def test_a_sealed_model_is_plain_onnx_and_any_flipped_bit_in_it_is_found(tmp_path):
    model, path = RELEASED.read_bytes(), tmp_path / "flow.onnx"
    path.write_bytes(sealed(model))
    check(path)
    onnx.checker.check_model(path)
    assert onnx.load(path).metadata_props[-1].value == digest(model)
    for place in np.random.default_rng(0).integers(len(model), size=50):
        path.write_bytes(flipped(sealed(model), place))
        with pytest.raises(PosewrightError, match="damaged"):
            check(path)


def test_a_model_without_a_digest_is_refused_for_a_block_of_zeroes(tmp_path):
    check(RELEASED)
    (tmp_path / "flow.onnx").write_bytes(zeroed(RELEASED.read_bytes(), 8192, 4096))
    with pytest.raises(PosewrightError, match="damaged"):
        check(tmp_path / "flow.onnx")


def test_retrained_weights_of_the_shipped_size_are_not_taken_for_damaged_ones(tmp_path):
    model = onnx.load_from_string(LIFTER)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT16:
            tensor.raw_data = np.nextafter(np.frombuffer(tensor.raw_data, np.float16), np.float16(9)).tobytes()
    onnx.save(model, tmp_path / "lifter.onnx")
    assert (tmp_path / "lifter.onnx").stat().st_size == len(LIFTER)
    assert Runtime(tmp_path, "cpu").network("lifter").path.parent == tmp_path


def test_a_file_is_held_to_the_digest_that_is_given_for_it(tmp_path):
    (path := tmp_path / "words.bin").write_bytes(b"123456789")
    assert of_file(path) == "cbf43926"
    check(path, "cbf43926")
    with pytest.raises(PosewrightError, match="damaged"):
        check(path, "cbf43927")
