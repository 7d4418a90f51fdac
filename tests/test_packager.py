import io
import json
import os
import subprocess
import tomllib
import zipfile

import numpy as np

from posewright import cli, packager


def test_pip_and_blender_see_the_same_version():
    project = tomllib.loads((packager.ROOT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((packager.ROOT / "blender_manifest.toml").read_text())
    assert (project["name"], project["version"]) == (manifest["id"], manifest["version"])


def test_an_unknown_platform_is_named(capsys, tmp_path):
    assert cli.main(["package", "--platform", "amiga", "--out", str(tmp_path)]) == 1
    assert "choose from linux-x64" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_wheel_is_repacked_as_pip_would_install_it_without_the_c_library(tmp_path):
    files = {"a/b.py": "code", "a-1.data/platlib/c.dll": "needed", "onnxruntime/capi/onnxruntime.dll": "spare"}
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
        wheel.writestr("a-1.dist-info/RECORD", "".join(f"{name},hash,{len(text)}\r\n" for name, text in files.items()))
    with zipfile.ZipFile(io.BytesIO(packager._repacked(tmp_path / "a.whl"))) as wheel:
        assert {name: wheel.read(name) for name in wheel.namelist()} == {
            "a/b.py": b"code",
            "c.dll": b"needed",
            "a-1.dist-info/RECORD": b"a/b.py,hash,4\r\nc.dll,hash,6\r\n",
        }


def test_the_zip_is_small_and_carries_its_licences(built):
    assert built.stat().st_size < 150e6
    with zipfile.ZipFile(built) as archive:
        names = archive.namelist()
    licensed = {name.split("/")[1] for name in names if name.startswith("licenses/")}
    assert licensed == {"README.txt", *(wheel.replace("-", "_") for wheel in packager.WHEELS)}
    assert "LICENSE" in names
    assert any(name.startswith("licenses/tokenizers/") and name.endswith(".cyclonedx.json") for name in names)
    assert not [name for name in names if name.startswith(("training", "tests")) or name.endswith(".pyc")]


def test_the_zip_installs_into_blender_and_poses_a_rig_by_itself(built, shared, tmp_path):
    home = tmp_path / "Zoë's files"
    home.mkdir()
    (home / "rig.glb").write_bytes((shared / "rigs" / "ue_mannequin_m2m.glb").read_bytes())
    # The stock encoder can only come from the zip: the cache is empty, and so is the folder to fetch it from.
    variables = {"BLENDER_USER_RESOURCES": str(home), "XDG_CACHE_HOME": str(home), "POSEWRIGHT_ENCODER": str(home)}

    def blender(*arguments, code=0):
        command = [os.environ["POSEWRIGHT_BLENDER"], "-b", "--offline-mode", "--python-exit-code", "1", *arguments]
        done = subprocess.run(command, cwd=home, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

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
