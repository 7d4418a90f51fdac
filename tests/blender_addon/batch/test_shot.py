"""`posewright pose`, judged by the files that it leaves."""

import csv
import subprocess
import sys

import bpy
import numpy as np
import pytest
from PIL import Image

import posewright
from posewright.blender_addon.batch import scene_file
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.mannequin import add_mannequin
from posewright.blender_addon.rig import Character
from posewright.cli import main

PROMPTS = ["sitting on the floor", "both arms raised overhead", "kneeling"]


@pytest.fixture(autouse=True)
def folder(empty_scene, tmp_path, monkeypatch):
    folder = tmp_path / "mön shot"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def pose(*arguments):
    scene_file.clear()
    return main(["pose", *map(str, arguments)])


def armature():
    return max((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), key=lambda obj: len(obj.pose.bones))


def joints(obj=None):
    """Where the evaluated character's joints are in the world."""
    bpy.context.view_layer.update()
    character = Character.of(obj or armature())
    return character.read_pose().joints(character.body) @ character.space[:3, :3].T + character.space[:3, 3]


def scrub(path, frames, name=None):
    scene_file.load(path)
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(joints(name and bpy.data.objects[name]))
    return np.array(found)


def from_operator(prompts, character=None):
    posewright.register()
    try:
        found = []
        for prompt in prompts:
            scene_file.load(character) if character else scene_file.clear() or add_mannequin()
            bpy.context.view_layer.objects.active = armature()
            bpy.ops.posewright.generate(prompt=prompt)
            found.append(joints())
        return np.array(found)
    finally:
        posewright.unregister()


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def test_the_saved_mannequin_reopens_posed_as_by_the_operator_and_can_render(folder):
    assert pose(*PROMPTS, "--frame", 5, "--step", 300, "--out", "out/shot.blend") == 0
    expected = from_operator(PROMPTS)
    scene_file.load(folder / "out/shot.blend")
    assert bpy.context.scene.camera
    assert (bpy.context.scene.frame_current, bpy.context.scene.frame_end) == (5, 605)
    assert np.abs(joints() - expected[0]).max() < 1e-3
    assert np.abs(scrub(folder / "out/shot.blend", [5, 305, 605]) - expected).max() < 1e-3
    assert expected[0, 0, 2] < 0.35 < 0.8 < expected[1, 0, 2]


@pytest.mark.parametrize(
    "name", ["chibi_kaykit_mage.glb", "biped_rocketbox.fbx", "vrm0_godette.vrm", "control_m2m.blend"]
)
def test_a_real_character_reopens_posed_and_keeps_its_own_actions(folder, shared, name):
    path = shared / "rigs" / name
    if name.endswith(".blend") and bpy.app.version < (4, 5):
        pytest.skip("the file was saved by a newer Blender")
    scene_file.load(path)
    actions = {action.name for action in bpy.data.actions}
    expected = from_operator(PROMPTS[:1], path)
    assert pose(*PROMPTS[:2], "--character", path, "--frame", 1, "--out", "shot.blend") == 0
    assert np.abs(scrub(folder / "shot.blend", [2, 1])[1] - expected[0]).max() < 1e-3
    assert {action.name for action in bpy.data.actions} - actions == {armature().animation_data.action.name}
    assert actions <= {action.name for action in bpy.data.actions}


def test_keys_go_into_a_copy_and_land_where_the_animated_character_stands(folder):
    rig = add_mannequin()
    for frame, x in (1, 0), (20, 5):
        rig.location.x = x
        rig.keyframe_insert("location", frame=frame)
    rig.animation_data.action.name = "Walk"
    before = save(folder / "in.blend").read_bytes()
    assert pose(PROMPTS[0], PROMPTS[0], "--character=in.blend", "--frame=1", "--step=19", "--out=out.blend") == 0
    first, last = scrub(folder / "out.blend", [1, 20])
    assert np.abs(last - first - (5, 0, 0)).max() < 1e-3
    assert (folder / "in.blend").read_bytes() == before
    armature().animation_data.action = bpy.data.actions["Walk"]
    assert [curve.data_path for curve in fcurves_of(armature())] == ["location"] * 3


def test_keys_do_not_hide_the_strips_at_other_frames(folder):
    assert pose(*PROMPTS[:2], "--frame=101", "--out=strips.blend") == 0
    wanted, animation = scrub(folder / "strips.blend", [101, 102]), armature().animation_data
    animation.nla_tracks.new().strips.new("Strip", 101, animation.action)
    animation.action = None
    assert pose(PROMPTS[2], f"--character={save(folder / 'in.blend')}", "--frame=5", "--out=out.blend") == 0
    assert np.abs(scrub(folder / "out.blend", [101, 102]) - wanted).max() < 1e-4


def animated_mannequin(folder):
    assert pose(*PROMPTS[:2], "--step=19", "--out=in.blend") == 0
    scene_file.load(folder / "in.blend")
    return armature().animation_data


@pytest.mark.parametrize("state", ["stretched", "baked", "combined"])
def test_a_row_that_is_ok_plays(folder, state):
    wanted = from_operator(PROMPTS[2:])[0]
    animation = animated_mannequin(folder)
    if state == "stretched":
        bpy.context.scene.render.frame_map_new = 200
    elif state == "baked":
        for curve in fcurves_of(armature()):
            curve.convert_to_samples(1, 20)
    else:
        animation.nla_tracks.new().strips.new("Base", 1, animation.action)
        animation.action, animation.action_blend_type = None, "COMBINE"
    assert pose(PROMPTS[2], f"--character={save(folder / 'in.blend')}", "--frame=10", "--out=out.blend") == 0
    assert np.abs(scrub(folder / "out.blend", [13, 10])[1] - wanted).max() < 1e-3


@pytest.mark.parametrize("state", ["soloed", "locked", "muted"])
def test_a_row_that_would_not_play_fails(folder, capsys, state):
    animation = animated_mannequin(folder)
    if state == "soloed":
        animation.nla_tracks.new().is_solo = True
    else:
        setattr(fcurves_of(armature())[1], {"locked": "lock", "muted": "mute"}[state], True)
    assert pose(PROMPTS[2], f"--character={save(folder / 'in.blend')}", "--frame=10", "--out=out.blend") == 1
    assert f"is {state}" in capsys.readouterr().err
    assert not (folder / "out.blend").exists()


def test_only_the_rows_that_would_not_play_fail(folder):
    wanted = from_operator(PROMPTS[2:])[0]
    animated_mannequin(folder)
    held = fcurves_of(armature())[1].modifiers.new("STEPPED")
    held.frame_step, held.frame_offset = 4, 1
    arguments = f"--character={save(folder / 'in.blend')}", "--frame=5", "--step=5", "--out=out.blend"
    assert pose(PROMPTS[2], PROMPTS[1], *arguments) == 1
    assert np.abs(scrub(folder / "out.blend", [5])[0] - wanted).max() < 1e-3
    assert {point.co.x for curve in fcurves_of(armature()) for point in curve.keyframe_points} == {1, 5, 20}


@pytest.mark.parametrize("name", ["shot.glb", "shot.gltf", "shot.fbx"])
def test_exported_files_hold_the_poses(folder, name):
    assert pose(*PROMPTS, "--out", "shot.blend") == pose(*PROMPTS, "--out", name) == 0
    expected = scrub(folder / "shot.blend", [1, 2, 3])
    scene_file.load(folder / name)
    start = round(armature().animation_data.action.frame_range[0])
    assert np.abs(scrub(folder / name, range(start, start + 3)) - expected).max() < 2e-3
    assert not list(folder.glob(".*"))


def test_a_library_has_a_named_asset_with_a_preview_for_each_row_and_no_keys(folder):
    (folder / "list.csv").write_text(f"prompt,name\n{PROMPTS[0]},../Sit\n{PROMPTS[1]},\n")
    assert pose("--prompts", "list.csv", "--library", "--out", "library.blend") == 0
    expected = from_operator(PROMPTS[:1])[0]
    scene_file.load(folder / "library.blend")
    assert {action.name for action in bpy.data.actions if action.asset_data} == {"../Sit", PROMPTS[1]}
    assert all(action.preview.image_size[0] for action in bpy.data.actions)
    assert not fcurves_of(armature())
    armature().pose.apply_pose_from_action(bpy.data.actions["../Sit"])
    assert np.abs(joints() - expected).max() < 1e-3


@pytest.mark.parametrize("name", ["library.glb", "library.fbx"])
def test_an_exported_library_has_a_clip_for_each_pose(folder, name):
    assert pose(*PROMPTS, "--library", "--out", name) == 0
    expected = from_operator(PROMPTS)
    scene_file.load(folder / name)
    assert len(bpy.data.actions) == len(PROMPTS)
    for prompt, wanted in zip(PROMPTS, expected, strict=True):
        (clip,) = (action for action in bpy.data.actions if prompt in action.name)
        armature().pose.apply_pose_from_action(clip, evaluation_time=clip.frame_range[0])
        assert np.abs(joints() - wanted).max() < 2e-3


def test_bad_rows_are_reported_and_the_others_still_pose_their_own_armatures(folder, capsys):
    for name, x in ("Ann", -2), ("Bob", 2):
        rig = add_mannequin()
        rig.name, rig.location.x = name, x
    save(folder / "in.blend")
    lines = [f"{PROMPTS[0]};4;ann", ";5;Ann", f"{PROMPTS[1]};4;Bob", "=1+1;4;Bob", "waving;6;Cy"]
    (folder / "list.csv").write_text("\n".join(["prompt;frame;armature", *lines]))
    outputs = ["--out=out.blend", "--report=report.csv", "--render=sheet.png"]
    assert pose("--prompts=list.csv", "--character=in.blend", *outputs) == 1

    rows = list(csv.DictReader((folder / "report.csv").read_text("utf-8-sig").splitlines()))
    assert [row["row"] + row["status"] for row in rows] == ["2ok", "3error", "4ok", "5error", "6error"]
    assert (rows[0]["armature"], rows[0]["frame"], rows[3]["prompt"]) == ("Ann", "4", "'=1+1")
    assert "Row 6: There is no armature 'Cy'" in capsys.readouterr().err
    with Image.open(folder / "sheet.png") as sheet:
        assert sheet.width == 2 * 320
    ann, bob = (scrub(folder / "out.blend", [4], name)[0, 0] for name in ("Ann", "Bob"))
    assert (round(ann[0]), round(bob[0])) == (-2, 2)
    assert ann[2] < 0.35 < bob[2]


def test_a_file_that_was_saved_in_edit_mode_is_posed_and_plays_its_negative_frames(folder):
    add_mannequin()
    bpy.ops.object.mode_set(mode="EDIT")
    assert pose(PROMPTS[0], f"--character={save(folder / 'in.blend')}", "--frame=-10", "--out=out.blend") == 0
    assert scrub(folder / "out.blend", [-10])[0, 0, 2] < 0.35
    assert (bpy.context.scene.use_preview_range, bpy.context.scene.frame_preview_start) == (True, -10)


def test_shards_give_the_frames_and_poses_of_one_run(folder):
    for shard in "1/1", "1/2", "2/2":
        assert pose(*PROMPTS, "--count=2", "--shard", shard, "--out", f"{shard[::2]}.blend") == 0
    parts = [scrub(folder / "12.blend", [1, 2]), scrub(folder / "22.blend", [3, 4, 5, 6])]
    assert np.abs(np.concatenate(parts) - scrub(folder / "11.blend", range(1, 7))).max() < 1e-3


def test_on_a_control_rig_a_row_does_not_depend_on_the_row_before(folder, shared):
    rig = shared / "rigs" / "rigify_control_openbot.blend"
    for shard in "1/1", "2/2":
        assert pose(*PROMPTS[:2], "--character", rig, "--frame=1", "--shard", shard, f"--out={shard[0]}.blend") == 0
    assert np.abs(scrub(folder / "1.blend", [2]) - scrub(folder / "2.blend", [2])).max() < 1e-4


def test_saving_to_another_folder_keeps_relative_paths_right(folder):
    add_mannequin()
    save(folder / "in.blend")
    image = bpy.data.images.new("Skin", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", "//skin.png", True
    save(folder / "in.blend")
    assert pose("waving", "--character=in.blend", "--out=out/out.blend") == 0
    scene_file.load(folder / "out/out.blend")
    assert bpy.data.images["Skin"].filepath.replace("\\", "/") == "//../skin.png"


def test_the_input_is_replaced_only_when_asked(folder, capsys):
    add_mannequin()
    before = save(folder / "in.blend").read_bytes()
    assert main(["pose", "waving", "--out", "./in.blend"]) == 1  # the file that is open
    assert pose("waving", "--character", "in.blend", "--out", folder / "in.blend") == 1
    assert capsys.readouterr().err.count("--overwrite") == 2
    assert (folder / "in.blend").read_bytes() == before
    assert pose("waving", "--character", "in.blend", "--out", "in.blend", "--overwrite") == 0
    assert (folder / "in.blend").read_bytes() != before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "prompt is empty"),
        (["waving", "--character=empty.blend"], "no armature"),
        (["waving", "--character=gone.glb"], "no such file"),
        (["waving", "--character=junk.glb"], "Cannot open junk.glb"),
        (["waving", "--character=junk.fbx"], "Cannot open junk.fbx"),
        (["waving", "--character=junk.blend"], "Cannot open junk.blend"),
        (["waving", "--armature=Nobody"], "no armature 'Nobody'"),
        (["waving", "--model=gone"], "model folder gone"),
        (["waving", "--render=junk.glb/a.png"], "Cannot write"),
        (["waving", "--render=a.gif"], "must end in"),
    ],
)
def test_a_failure_is_one_sentence_and_writes_nothing(folder, capsys, arguments, cause):
    save(folder / "empty.blend")
    for suffix in "glb", "fbx", "blend":
        (folder / f"junk.{suffix}").write_text("junk")
    before = set(folder.iterdir())
    assert pose(*arguments, "--out=out.blend") == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert set(folder.iterdir()) == before


def test_an_fbx_character_may_come_with_a_lamp(folder):
    assert pose("waving", "--out=lit.blend") == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "lit.blend"))
    assert any(obj.type == "LIGHT" for obj in bpy.context.scene.objects)
    bpy.ops.export_scene.fbx(filepath=str(folder / "lit.fbx"))
    assert pose("kneeling", "--character=lit.fbx", "--out=out.blend") == 0


def test_an_animal_is_refused(folder, shared, capsys):
    assert pose("waving", "--character", shared / "rigs" / "refuse_fox.glb", "--out=out.blend") == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "posewright", "pose", "waving", "--out=shot.glb"],
        ["-c", "import bpy, posewright; posewright.register(); bpy.ops.posewright.add_mannequin()"],
    ],
)
def test_the_process_ends_cleanly(arguments):
    assert subprocess.run([sys.executable, *arguments], capture_output=True, check=False).returncode == 0
