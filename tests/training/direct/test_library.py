import numpy as np

from posewright.core.body.pose import Pose
from posewright.core.body.rotations import from_quaternion, to_quaternion
from posewright.training.cli import main
from posewright.training.data.mocap import Mocap


def test_only_standing_poses_of_training_performers_are_kept(tmp_path):
    standing = Pose.rest().grounded()
    clips = np.arange(30) // 10
    heights = standing.root[2] + np.array([0, 0.5, 0])[clips]  # one stands, one flies, and one is held out
    quaternions = to_quaternion(np.tile(standing.rotations, (30, 1, 1, 1)))
    names, held_out = np.array(list("abc")), np.array([False, False, True])
    Mocap(quaternions, heights, clips, names, held_out, np.zeros(0, bytes), np.zeros((0, 2), int)).save(
        tmp_path / "m.npz"
    )
    assert main(["prepare", "library", f"--mocap={tmp_path / 'm.npz'}", f"--out={tmp_path / 'library.npz'}"]) == 0
    with np.load(tmp_path / "library.npz") as stored:
        assert np.allclose(from_quaternion(stored["quaternions"])[:, 0], [np.eye(3)] * 4, atol=1e-3)


def test_capture_in_which_nobody_stands_is_refused(tiny_mocap, tmp_path, capsys):
    assert main(["prepare", "library", f"--mocap={tiny_mocap}", f"--out={tmp_path / 'library.npz'}"]) == 1
    assert "Nobody stands" in capsys.readouterr().err
