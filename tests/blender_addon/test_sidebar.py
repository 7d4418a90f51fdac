"""The installed extension in a real Blender window, where operators wait for the worker between redraws."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_the_sidebar_in_a_window(built, tmp_path):
    script = shutil.copy(Path(__file__).with_name("sidebar_session.py"), tmp_path)
    blender = os.environ["POSEWRIGHT_BLENDER"]
    options = {"cwd": tmp_path, "env": os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)}, "timeout": 300}
    subprocess.run(
        [blender, "-c", "extension", "install-file", "-r", "user_default", "-e", built], check=True, **options
    )
    window = ["xvfb-run", "-a", blender, "--window-geometry", "0", "0", "640", "480", "--python", script]
    output = subprocess.run(window, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options).stdout
    assert "Traceback" not in output, output
    assert "session complete" in output, output
