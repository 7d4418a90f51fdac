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


@pytest.fixture
def empty_scene():
    """The scene of a new Blender file with nothing in it."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(exitstatus):
    """The bpy 4.x wheels crash or hang at interpreter exit once Rigify has run, so leave before that."""

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(exitstatus))

    if "bpy" in sys.modules:
        atexit.register(leave)
