import pytest

from posewright.benchmarks.exports import round_trip
from posewright.blender_addon import preferences


@pytest.fixture(autouse=True, scope="module")
def _worker():
    yield
    preferences.close_worker()


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("chibi_kenney_7bones.glb", ".glb"),
        ("khronos_cesiumman.glb", ".fbx"),
        ("biped_rocketbox.fbx", ".fbx"),
        ("biped_rocketbox.fbx", ".gltf"),
        ("vrm0_cryptovoxels.vrm", ".fbx"),
        ("production/minetest.blend", ".glb"),
        ("rigify_control_openbot.blend", ".glb"),
        ("ik_sintel_puppet.blend", ".glb"),  # its dependency cycles lag behind a change of frame
        ("ik_sintel_puppet.blend", ".fbx"),
    ],
)
def test_a_real_character_comes_back_whole(tmp_path, shared, name, suffix):
    trip = round_trip(shared / "rigs" / name, suffix, tmp_path)
    assert trip.differences == []
    assert trip.after.clips.keys() == {*trip.before.clips, "Posewright"}
    assert max(trip.pose_error, trip.clip_error) < 0.005
