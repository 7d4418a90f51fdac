"""Fixtures for every test, and a safe exit for the bpy wheels."""

import atexit
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of rigs and data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the rigs and data of ../shared")
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The extension zip, for tests that install it into a real Blender."""
    if not os.environ.get("POSEWRIGHT_BLENDER"):
        pytest.skip("needs POSEWRIGHT_BLENDER, the path of a Linux Blender, and downloads the wheels")
    from posewright import packager

    return packager.build("linux-x64", packager.PYTHONS, tmp_path_factory.mktemp("dist"))


@pytest.fixture
def empty_scene():
    """The scene of a new Blender file with nothing in it."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(exitstatus):
    if "bpy" in sys.modules:
        from posewright.blender_addon.compat import leave_before_a_crash

        atexit.register(leave_before_a_crash, int(exitstatus))
