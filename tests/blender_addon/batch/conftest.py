import pytest

from posewright.blender_addon import preferences


@pytest.fixture(autouse=True, scope="module")
def _worker():
    yield
    preferences.close_worker()
