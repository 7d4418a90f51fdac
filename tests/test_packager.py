import json
import os
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest

from posewright import cli, packager


def test_pip_and_blender_see_the_same_version():
    project = tomllib.loads((packager.ROOT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((packager.ROOT / "blender_manifest.toml").read_text())
    assert (project["name"], project["version"]) == (manifest["id"], manifest["version"])


def test_an_unknown_platform_is_named(capsys, tmp_path):
    assert cli.main(["package", "--platform", "amiga", "--out", str(tmp_path)]) == 1
    assert "choose from linux-x64" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_wheel_is_unpacked_as_pip_would_install_it_without_the_c_library(tmp_path):
    files = {"a/b.py": "code", "a-1.data/platlib/c.dll": "needed", "onnxruntime/capi/onnxruntime.dll": "spare"}
    with zipfile.ZipFile(path := tmp_path / "a-1-cp310-abi3-win_amd64.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    assert dict(packager._unpacked(path)) == {"libraries/abi3/a/b.py": b"code", "libraries/abi3/c.dll": b"needed"}


def test_the_zip_is_small_and_carries_its_licences(built):
    assert built.stat().st_size < 150e6
    with zipfile.ZipFile(built) as archive:
        names = archive.namelist()
    licensed = {name.split("/")[1] for name in names if name.startswith("licenses/")}
    assert licensed == {
        "README.txt",
        "texts",
        *(wheel.replace("-", "_") for wheel in packager.BLENDER_WHEELS + packager.WORKER_WHEELS),
    }
    assert "LICENSE" in names
    assert not [name for name in names if name.startswith(("training", "tests")) or name.endswith(".pyc")]


def test_the_zip_has_a_licence_text_for_each_library_in_tokenizers(built):
    with zipfile.ZipFile(built) as archive:
        texts = {Path(name).stem for name in archive.namelist() if name.startswith("licenses/texts/")}
        (listing,) = (name for name in archive.namelist() if re.fullmatch(r"licenses/tokenizers/.*\.json", name))
        libraries = json.loads(archive.read(listing))["components"]
    expressions = {licence["expression"] for library in libraries for licence in library["licenses"]}
    assert len(expressions) > 5
    for term in (term for expression in expressions for term in expression.split(" AND ")):
        assert any(set(choice.split(" WITH ")) <= texts for choice in term.strip("()").split(" OR ")), term


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "Zoë's files").mkdir()
    return folder


@pytest.fixture
def blender(home):
    """Runs a Blender that has no extensions yet, and no caches."""
    variables = {"BLENDER_USER_RESOURCES": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_OFFLINE": "1"}

    def blender(*arguments, code=0):
        command = [os.environ["POSEWRIGHT_BLENDER"], "-b", "--offline-mode", "--python-exit-code", "1", *arguments]
        done = subprocess.run(command, cwd=home, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    return blender


def test_the_zip_and_another_extension_keep_their_own_libraries(built, blender, home):
    wheels = {"tokenizers-0.1-py3-none-any.whl": "tokenizers", "onnxruntime_openvino-9-py3-none-any.whl": "onnxruntime"}
    manifest = (packager.ROOT / "blender_manifest.toml").read_text().replace('"posewright"', '"other"')
    with zipfile.ZipFile(home / "other.zip", "w") as other:
        other.writestr("blender_manifest.toml", f"wheels = {[f'./{wheel}' for wheel in wheels]}\n{manifest}")
        other.writestr("__init__.py", "def register(): pass\ndef unregister(): pass")
        for wheel, package in wheels.items():
            info = wheel.replace("-py3-none-any.whl", ".dist-info")
            with other.open(wheel, "w") as file, zipfile.ZipFile(file, "w") as inner:
                inner.writestr(f"{package}/__init__.py", "OWNER = 'other'")
                inner.writestr(f"{info}/RECORD", f"{package}/__init__.py,,\n{info}/RECORD,,\n")
    for archive in (home / "other.zip", built):
        blender("-c", "extension", "install-file", "-r", "user_default", "-e", archive)
    pose = "import bpy; bpy.ops.posewright.add_mannequin(); bpy.ops.posewright.generate(prompt='kneeling')"
    blender("--python-expr", f"import tokenizers, onnxruntime; assert tokenizers.OWNER == onnxruntime.OWNER; {pose}")
    blender("-c", "extension", "remove", "other")
    blender("--python-expr", f"import importlib.util; assert not importlib.util.find_spec('tokenizers'); {pose}")


def test_the_zip_installs_into_blender_and_poses_a_rig_by_itself(built, blender, home, shared):
    (home / "rig.glb").write_bytes((shared / "rigs" / "ue_mannequin_m2m.glb").read_bytes())
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", built)
    blender("-c", "posewright", "pose", "a T-pose", "--engine=keypoints", "--render=a.png", "--out=a.blend")
    assert "prompt is empty" in blender("a.blend", "-c", "posewright", "pose", " ", "--out=b.blend", code=1)
    blender("-c", "posewright", "pose", "sitting on the floor", "--character=rig.glb", "--out=b.blend")
    script = """
import bpy, json, sys
rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
bpy.context.view_layer.objects.active = rig
joints = lambda: [list(rig.matrix_world @ rig.pose.bones[name].head) for name in ("pelvis", "hand_l", "foot_r")]
saved = joints()
bpy.ops.posewright.generate(prompt="sitting on the floor")
bpy.context.view_layer.update()
assert "onnxruntime" not in sys.modules
json.dump([saved, joints()], open("joints.json", "w"))
"""
    assert "Policy violation" not in blender("b.blend", "--python-expr", script)
    saved, generated = np.array(json.loads((home / "joints.json").read_text()))
    assert saved[0, 2] < 0.35
    assert np.abs(saved - generated).max() < 1e-3
