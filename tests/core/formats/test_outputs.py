import pytest

from posewright.core.formats import outputs


def test_a_backup_is_made_only_if_the_file_changes(tmp_path):
    (path := tmp_path / "walk.bvh").write_text("captured")
    for _ in range(2):
        with outputs.keeping_backup(path):
            path.write_text("generated")
    with pytest.raises(KeyboardInterrupt), outputs.keeping_backup(path):
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "walk.bvh": "generated",
        "walk.bvh1": "captured",
    }
