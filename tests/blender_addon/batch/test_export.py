"""`pose --out` to glTF and FBX: what went in comes out, beside the new poses."""

import json
import shutil

import bpy
import numpy as np
import pytest

from posewright.blender_addon.batch import scene_file
from posewright.blender_addon.compat import assign, imported_clip_names, is_made_for, slot_of, slots_in
from posewright.blender_addon.layers import strips_in
from posewright.blender_addon.mannequin import add_mannequin
from posewright.cli import main
from posewright.core.formats.gltf import Gltf

FORMATS = pytest.mark.parametrize("out", ["out.glb", "out.fbx"])
KNEELING = 0.6
"""The hips are lower than this."""


@pytest.fixture(autouse=True)
def folder(empty_scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pose(*arguments):
    scene_file.clear()
    return main(["pose", *map(str, arguments)])


def exported(folder, out, *arguments):
    """Pose Ann in the present scene, and open the result. Returns the names of its clips."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"))
    assert pose("kneeling", "--character=in.blend", "--armature=Ann", f"--out={out}", *arguments) == 0
    return opened(folder / out)


def opened(path):
    scene_file.load(path, keep_timing=True)
    names = imported_clip_names(path.suffix == ".fbx")
    clips = {}
    for action in bpy.data.actions:
        clips.setdefault(names.get(action, action.name), []).append(action)
    return clips


def play(actions, frame):
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        animation = owner.animation_data or owner.animation_data_create()
        stashed = [(strip.action, slot_of(strip)) for strip in strips_in(animation.nla_tracks)]
        for action in actions:
            for slot in slots_in(action):
                if (action, slot) in stashed or is_made_for(action, slot, owner):
                    assign(animation, action, slot)
    bpy.context.scene.frame_set(frame)


def hips(name="Ann"):
    rig = bpy.data.objects[name]
    return rig.matrix_world @ rig.pose.bones["hips"].head


def character(name, x=0):
    rig = add_mannequin()
    rig.name, rig.location.x = name, x
    return rig


def slide(rig, name, metres):
    """Give it an action in which the hips go along X from frame 1 to 11."""
    for frame, x in (1, 0), (11, metres):
        rig.pose.bones["hips"].location.x = x
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
    rig.pose.bones["hips"].location.x = 0
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    return action


def added(name, data):
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, data))
    return obj


def key_a_smile(face):
    face.shape_key_add(name="Basis")
    smile = face.shape_key_add(name="Smile")
    smile.data[2].co.z = 3
    for frame, smile.value in (1, 0), (11, 0.75):
        smile.keyframe_insert("value", frame=frame)
    face.data.shape_keys.animation_data.action.name = "Smiling"


def triangle(name):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(1, 0, 0), (2, 0, 0), (1, 0, 1)], [], [(0, 1, 2)])
    return added(name, mesh)


@pytest.mark.parametrize("name", ["chibi_kaykit_mage.glb", "vrm0_godette.vrm"])
def test_a_gltf_gains_a_clip_and_is_otherwise_the_same_to_the_byte(folder, shared, name):
    assert pose("kneeling", "--character", shared / "rigs" / name, "--out=out.glb") == 0
    old, new = Gltf.read(shared / "rigs" / name), Gltf.read(folder / "out.glb")
    clip, *others = new.document.pop("animations")
    assert others == old.document.pop("animations", [])
    assert clip["name"] == "Posewright"
    assert {new.document["accessors"][sampler["input"]]["count"] for sampler in clip["samplers"]} == {1}
    assert new.data.startswith(old.data)
    for key in old.document.keys() - {"buffers"}:
        kept = new.document[key]
        assert (kept[: len(old.document[key])] if key in ("accessors", "bufferViews") else kept) == old.document[key]


def test_posing_an_export_again_keeps_the_earlier_poses(folder):
    assert pose("kneeling", "--out=a.gltf") == pose("waving", "--character=a.gltf", "--out=b.glb") == 0
    clips = opened(folder / "b.glb")
    assert clips.keys() == {"Posewright", "Posewright 2"}
    play(clips["Posewright"], 1)
    assert hips("Mannequin").z < KNEELING


@FORMATS
def test_active_stashed_and_stored_actions_stay_clips(folder, out):
    ann = character("Ann")
    slide(ann, "Stored", 0.1)
    ann.animation_data.action = None
    stashed = slide(ann, "Stashed", 0.2)
    track = ann.animation_data.nla_tracks.new()
    track.strips.new("Stashed", 1, stashed)
    track.mute, ann.animation_data.action = True, None
    slide(ann, "Active", 0.3)
    clips = exported(folder, out, "--frame=6")
    assert clips.keys() == {"Posewright", "Stored", "Stashed", "Active"}
    for name, x in ("Stored", 0.1), ("Stashed", 0.2), ("Active", 0.3):
        play(clips[name], 11)
        assert hips().x == pytest.approx(x, abs=1e-4)
        assert hips().z > KNEELING
    assert {tuple(np.round(action.curve_frame_range)) for action in clips["Posewright"]} <= {(6, 6), (6, 7)}
    play(clips["Posewright"], 6)
    assert hips().z < KNEELING


@FORMATS
def test_every_take_of_an_fbx_stays_with_its_shape_keys(folder, out):
    ann, face = character("Ann"), triangle("Face")
    key_a_smile(face)
    slide(ann, "Near", 0.1)
    ann.animation_data.action = None
    slide(ann, "Far", 0.3)
    exported(folder, "in.fbx")
    assert pose("waving", "--character=in.fbx", "--out", out) == 0
    clips = opened(folder / out)
    assert clips.keys() == {"Posewright", "Posewright 2", "Near", "Far", "Smiling"}
    for name, x in ("Near", 0.1), ("Far", 0.3):
        play(clips[name], 11)
        assert hips().x == pytest.approx(x, abs=1e-4)
    play(clips["Smiling"], 11)
    assert bpy.data.objects["Face"].data.shape_keys.key_blocks["Smile"].value == pytest.approx(0.75)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
def test_a_clip_keeps_the_slot_of_a_character_who_is_playing_another(folder):
    ann, bob = character("Ann"), character("Bob", x=2)
    bob.animation_data_create().action = slide(ann, "Duet", 0.1)
    slide(bob, "Duet", 0.5)
    bob.animation_data.action = None
    play(exported(folder, "out.glb")["Duet"], 11)
    assert (hips().x, hips("Bob").x) == pytest.approx((0.1, 2.5), abs=1e-4)


@FORMATS
def test_the_rest_of_a_shot_comes_along(folder, out):
    character("Ann")["health"] = 7
    bob = character("Bob", x=2)
    track = bob.animation_data_create().nla_tracks.new()
    track.strips.new("Slide", 21, slide(bob, "Slide", 1))
    bob.animation_data.action = None
    camera = added("Camera", bpy.data.cameras.new("Camera"))
    for frame in 1, 31:
        camera.location.y = frame
        camera.keyframe_insert("location", frame=frame)
    added("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    clips = exported(folder, out)
    assert {"Posewright", "Slide", "Scene"} <= clips.keys()
    assert [bpy.data.objects[name].type for name in ("Camera", "Lamp")] == ["CAMERA", "LIGHT"]
    assert dict(bpy.data.objects["Ann"].items()) == {"health": 7}
    play(clips["Posewright"], 26)
    assert hips("Bob").x == pytest.approx(2.5, abs=1e-4)
    assert hips().z < KNEELING
    play(clips["Posewright"], 31)
    assert bpy.data.objects["Camera"].matrix_world.translation.y == pytest.approx(31, abs=1e-3)


@FORMATS
def test_a_mesh_keeps_both_its_modifiers_and_its_animated_shape_keys(folder, out):
    character("Ann")
    face = triangle("Face")
    face.modifiers.new("Mirror", "MIRROR")
    key_a_smile(face)
    clips = exported(folder, out)
    play(clips["Smiling"], 11)
    face = bpy.data.objects["Face"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    places = np.array([face.matrix_world @ vertex.co for vertex in face.data.vertices])
    assert places[places[:, 2] > 0.5] == pytest.approx(np.array([(1, 0, 2.5), (-1, 0, 2.5)]), abs=1e-3)


@FORMATS
def test_bone_shapes_stay_out_and_other_losses_are_named(folder, capsys, out):
    ann = character("Ann")
    ann.hide_render = True
    ann.pose.bones["head"].custom_shape = shape = triangle("Widget")
    shape.hide_set(True)
    cage = triangle("Cage")
    cage.hide_render = cage.hide_viewport = True
    triangle("Flag").modifiers.new("Wave", "WAVE")
    exported(folder, out)
    assert {"Ann", "Flag"} <= set(bpy.data.objects.keys())
    assert not {"Widget", "Cage"} & set(bpy.data.objects.keys())
    assert capsys.readouterr().err.splitlines() == [
        f"{out} lacks the objects that are not rendered: 'Cage'.",
        f"{out} lacks the motion that modifiers give to: 'Flag'.",
    ]


@pytest.mark.parametrize("out", ["out.fbx", "out.blend"])
def test_vrm_data_that_is_lost_is_named(shared, capsys, out):
    assert pose("waving", "--character", shared / "rigs" / "vrm0_cryptovoxels.vrm", "--out", out) == 0
    assert "'VRM'" in capsys.readouterr().err


@pytest.mark.parametrize(("out", "first"), [("out.fbx", -10), ("out.glb", 0)])
def test_negative_frames_are_exported(folder, out, first):
    assert pose("kneeling", "standing", "--frame=-10", "--step=10", "--out", out) == 0
    clips = opened(folder / out)
    play(clips["Posewright"], first)
    assert hips("Mannequin").z < KNEELING
    play(clips["Posewright"], first + 10)
    assert hips("Mannequin").z > KNEELING


@FORMATS
def test_a_soloed_track_and_time_stretching_do_not_keep_a_pose_from_its_clip(folder, out):
    ann = character("Ann")
    track = ann.animation_data_create().nla_tracks.new()
    track.strips.new("Slide", 1, slide(ann, "Slide", 0.2))
    track.is_solo, bpy.context.scene.render.frame_map_new = True, 200
    clips = exported(folder, out, "--frame=10")
    play(clips["Posewright"], 10)
    assert hips().z < KNEELING
    play(clips["Scene"], 12)
    assert hips().x == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize("out", ["out.glb", "out.fbx", "out.blend"])
def test_a_library_override_with_a_linked_action(folder, out):
    ann = character("Ann")
    slide(ann, "Slide", 0.2)
    ann.children[0].modifiers.new("Triangulate", "TRIANGULATE")
    cast = bpy.data.collections.new("Cast")
    for obj in (ann, *ann.children):
        cast.objects.link(obj)
    bpy.data.libraries.write(library := str(folder / "library.blend"), {cast})
    scene_file.clear()
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.collections = ["Cast"]
    linked.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    if out == "out.blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"))
        assert pose("kneeling", "--character=in.blend", "--out=out.blend") == 0
        scene_file.load(folder / out)
    else:
        clips = exported(folder, out)
        assert clips.keys() == {"Posewright", "Slide"}
        play(clips["Posewright"], 1)
    assert hips().z < KNEELING


def test_stepped_keys_stay_stepped_in_gltf(folder):
    editing = bpy.context.preferences.edit
    editing.keyframe_new_interpolation_type = "CONSTANT"
    try:
        assert pose("kneeling", "standing", "--step=5", "--out=out.glb") == 0
    finally:
        editing.keyframe_new_interpolation_type = "BEZIER"
    (clip,) = Gltf.read(folder / "out.glb").document["animations"]
    assert {sampler["interpolation"] for sampler in clip["samplers"]} == {"STEP"}


@pytest.mark.parametrize("names", [["a.glb"], ["a.fbx"], ["a.blend"], ["a.gltf", "a.bin"]])
def test_a_replaced_file_is_kept_as_a_backup(folder, capsys, names):
    for name in names:
        (folder / name).write_text(f"old {name}")
    assert pose("waving", "--out", names[0]) == 0
    assert {file.name for file in folder.iterdir()} == {*names, *(f"{name}1" for name in names)}
    assert [(folder / f"{name}1").read_text() for name in names] == [f"old {name}" for name in names]
    assert capsys.readouterr().err.splitlines() == [f"The earlier {name} is kept as {name}1." for name in names]


def test_the_files_that_an_input_needs_are_inputs(folder, capsys):
    assert pose("waving", "--out=scene.gltf", "--render=skin.png") == 0
    document = json.loads((folder / "scene.gltf").read_text()) | {"images": [{"uri": "skin.png"}]}
    (folder / "scene.gltf").unlink()
    (folder / "hero.gltf").write_text(json.dumps(document))
    shutil.copy(folder / "skin.png", folder / "cloth.png")
    scene_file.clear()
    add_mannequin()
    bpy.data.images.load(str(folder / "cloth.png")).use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "hero.blend"))
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for character, output, name in (
        ("hero.gltf", "--out=scene.gltf", "scene.bin"),
        ("hero.gltf", "--render=skin.png", "skin.png"),
        ("hero.blend", "--render=cloth.png", "cloth.png"),
    ):
        assert pose("waving", "--character", character, output) == 1
        assert f"{name} is an input" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_joints_of_a_stretched_limb_survive_fbx(folder, capsys):
    rig = character("Ann")
    arm, forearm = (rig.pose.bones[name] for name in ("upper_arm.L", "forearm.L"))
    forearm.bone.inherit_scale = "NONE"
    arm.scale = (0.7, 2, 0.7)
    forearm.rotation_mode = "XYZ"
    forearm.rotation_euler.x = 0.8
    arm.keyframe_insert("scale", frame=1)
    forearm.keyframe_insert("rotation_euler", frame=1)
    rig.animation_data.action.name = "Reach"
    bpy.context.view_layer.update()
    wrist = rig.matrix_world @ rig.pose.bones["hand.L"].head
    clips = exported(folder, "shot.fbx")
    assert "thinning and thickening of the stretched bones: 'upper_arm.L'" in capsys.readouterr().err
    rig = bpy.context.view_layer.objects.active = bpy.data.objects["Ann"]
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:  # The importer connects bones that touch, and then ignores their translations.
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    play(clips["Reach"], 1)
    assert (rig.matrix_world @ rig.pose.bones["hand.L"].head - wrist).length < 0.002
