"""Keys play as they were set, whatever the NLA and the curves are up to, or else nothing changes."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from posewright.blender_addon import keys, marks
from posewright.blender_addon.compat import fcurves_of
from posewright.blender_addon.keyer import Keyer, Keyframe
from posewright.blender_addon.mannequin import add_mannequin
from posewright.core.errors import PosewrightError
from posewright.core.gradual import finished

CHANNELS = [(bone, name) for bone in ("hips", "spine", "head") for name in ("location", "rotation_quaternion")]


@pytest.fixture
def rig(empty_scene):
    return add_mannequin()


@pytest.fixture
def editing():
    editing = bpy.context.preferences.edit
    yield editing
    editing.keyframe_new_interpolation_type = "BEZIER"
    editing.keyframe_new_handle_type = "AUTO_CLAMPED"


def bend(rig, amount):
    for name in ("hips", "spine", "head"):
        rig.pose.bones[name].location = (amount, -amount, 0)
        rig.pose.bones[name].rotation_quaternion = Quaternion((1, 2, 3), amount)
    bpy.context.view_layer.update()
    return shown(rig)


def shown(rig, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(frame + 3)
        bpy.context.scene.frame_set(frame)
    return np.array(rig.pose.bones["head"].matrix)


def walk(rig):
    for frame, amount in (1, 0.1), (20, 0.6):
        bend(rig, amount)
        keys.key(rig, CHANNELS, frame)
    return rig.animation_data


def pushed_down(rig, blending="REPLACE", influence=1):
    animation = walk(rig)
    strip = animation.nla_tracks.new().strips.new("Walk", 1, animation.action)
    animation.action = None
    animation.action_blend_type = blending
    animation.action_influence = influence
    return strip


def tweaked(rig):
    strip = pushed_down(rig)
    strip.scale = 2
    strip.frame_start_ui = 5
    animation = rig.animation_data
    animation.nla_tracks.active = animation.nla_tracks[0]
    strip.select = True
    animation.use_tweak_mode = True


def modified(rig, kind, **settings):
    walk(rig)
    modifier = fcurves_of(rig)[0].modifiers.new(kind)
    for name, value in settings.items():
        setattr(modifier, name, value)


def stretched(rig):
    walk(rig)
    bpy.context.scene.render.frame_map_new = 300


def soloed(rig):
    pushed_down(rig)
    rig.animation_data.nla_tracks[0].is_solo = True


def baked(rig):
    walk(rig)
    fcurves_of(rig)[0].convert_to_samples(1, 20)


def out_of_range(rig):
    pushed_down(rig)
    keys.key(rig, CHANNELS, 2)
    rig.animation_data.action.use_frame_range = True
    rig.animation_data.action.frame_range = (1, 4)
    rig.animation_data.action_extrapolation = "NOTHING"


def state(rig):
    names = ("co", "handle_left", "handle_right", "interpolation", "type", "handle_left_type")
    curves = {
        (curve.data_path, curve.array_index): [[repr(getattr(p, n)) for n in names] for p in curve.keyframe_points]
        for curve in fcurves_of(rig)
    }
    return curves, bpy.data.actions.keys()


PLAYING = {
    "first key over a strip": pushed_down,
    "combine": lambda rig: pushed_down(rig, "COMBINE"),
    "add": lambda rig: pushed_down(rig, "ADD"),
    "half influence": lambda rig: pushed_down(rig, "REPLACE", 0.5),
    "half combine": lambda rig: pushed_down(rig, "COMBINE", 0.5),
    "tweak mode": tweaked,
    "manual frame range": out_of_range,
    "time stretching": stretched,
    "noise": lambda rig: modified(rig, "NOISE"),
    "cycles": lambda rig: modified(rig, "CYCLES"),
}
NOT_PLAYING = {
    "soloed": soloed,
    "baked to samples": baked,
    "influence 0": lambda rig: pushed_down(rig, "REPLACE", 0),
    "modifier": lambda rig: modified(rig, "LIMITS", use_max_y=True, max_y=0.2),
}


@pytest.mark.parametrize("name", PLAYING)
def test_a_key_plays(rig, name):
    PLAYING[name](rig)
    bpy.context.scene.frame_set(10)
    wanted = bend(rig, 1.2)
    assert keys.key(rig, CHANNELS, 10) == []
    assert not keys.overwriter(rig)
    assert shown(rig, 10) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("cause", NOT_PLAYING)
def test_a_key_that_would_not_play_is_refused_and_nothing_changes(rig, cause):
    NOT_PLAYING[cause](rig)
    bpy.context.scene.frame_set(10)
    posed = bend(rig, 1.2)
    before = state(rig)
    with pytest.raises(PosewrightError, match=cause):
        keys.key(rig, CHANNELS, 10)
    assert state(rig) == before
    bpy.context.view_layer.update()
    assert shown(rig) == pytest.approx(posed, abs=1e-5)


@pytest.mark.parametrize("whole_group", [False, True])
def test_a_muted_curve_is_named(rig, whole_group):
    walk(rig)
    curve = fcurves_of(rig)[0]
    (curve.group if whole_group else curve).mute = True
    assert keys.key(rig, CHANNELS, 10) == ["Muted curves will not play their keys, such as those of 'hips'."]


@pytest.mark.parametrize("nudge", [2e-4, 5e-4, 1e-3, 2e-3])
def test_a_key_that_combines_a_tiny_turn_with_a_strip_is_not_refused_for_rounding(rig, nudge):
    pushed_down(rig, "COMBINE")
    bpy.context.scene.frame_set(20)
    wanted = bend(rig, 0.6 + nudge)
    keys.key(rig, CHANNELS, 20)
    assert shown(rig, 20) == pytest.approx(wanted, abs=2e-3)


def test_checking_a_key_loses_no_unkeyed_change_under_a_strip(rig):
    pushed_down(rig)
    lamp = bpy.data.lights.new("Lamp", "POINT")
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Lamp", lamp))
    lamp.keyframe_insert("energy")
    lamp.animation_data.nla_tracks.new().strips.new("Glow", 1, lamp.animation_data.action)
    lamp.animation_data.action = None
    bpy.context.scene.frame_set(10)
    lamp.energy = 77
    keys.key(rig, CHANNELS, 10)
    assert lamp.energy == 77


def test_keying_some_bones_loses_no_unkeyed_work_on_others(rig, editing):
    editing.keyframe_new_handle_type = "VECTOR"
    walk(rig)
    wanted = bend(rig, 1.2)
    keys.key(rig, CHANNELS[:2], 1)
    bpy.context.view_layer.update()
    assert shown(rig) == pytest.approx(wanted)


def sequence(rig, prompts, breakdowns=(), **options):
    keyframes = []
    for frame in sorted([*prompts, *breakdowns]):
        bend(rig, 0.01 * frame)
        made = Keyframe.of(rig, options.get("channels", CHANNELS), frame)
        around = max(f for f in prompts if f <= frame), min(f for f in prompts if f >= frame)
        keyframes.append(
            Keyframe(frame, made.values, made.parts, prompts.get(frame, ""), around * (frame not in prompts))
        )
    return finished(Keyer(rig, "sequence", partly="channels" in options).keying(keyframes))


def points(rig, bone="head", name="location"):
    path = rig.pose.bones[bone].path_from_id(name)
    return next(curve for curve in fcurves_of(rig) if curve.data_path == path).keyframe_points


def frames(rig, bone="head", name="location"):
    return [point.co.x for point in points(rig, bone, name)]


FIRST = {1: "stand", 13: "crouch", 25: "jump"}


@pytest.mark.parametrize(
    ("second", "wanted"),
    [
        ({1: "stand", 20: "crouch", 22: "jump"}, [1, 20, 22]),
        ({101: "stand", 113: "crouch", 125: "jump"}, [101, 113, 125]),
        ({1: "wave", 10: "bow"}, [1, 10]),
        ({25: "jump", 40: "land", 60: "stand up"}, [1, 7, 13, 19, 25, 40, 60]),
        ({100: "stand", 120: "sit"}, [1, 7, 13, 19, 25, 100, 120]),
        ({15: "flinch", 17: "duck"}, [1, 7, 13, 15, 17, 25]),
    ],
    ids=["retimed", "moved", "rewritten", "continued", "another part", "inserted"],
)
def test_keying_again_replaces_the_same_sequence_and_keeps_another(rig, second, wanted):
    sequence(rig, FIRST, [7, 19])
    sequence(rig, second)
    assert frames(rig) == wanted


def test_the_record_outlasts_saving_and_renaming(rig, tmp_path):
    sequence(rig, FIRST, [7])
    rig.name = rig.animation_data.action.name = "Hero"
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "shot.blend")))
    bpy.ops.wm.open_mainfile(filepath=path)
    sequence(rig := bpy.data.objects["Hero"], {1: "stand", 30: "jump"})
    assert frames(rig) == [1, 30]


def test_keys_that_the_animator_made_moved_or_changed_stay(rig):
    sequence(rig, FIRST, [7, 19])
    rig.pose.bones["head"].keyframe_insert("location", frame=4)
    points(rig, "hips")[1].co.x = 8
    points(rig, "spine", "rotation_quaternion")[2].co.y = 0.5
    points(rig, "spine")[3].type = "EXTREME"
    assert sequence(rig, {1: "stand", 20: "crouch", 30: "jump"}, [4]) == [
        "Earlier keys that you have changed were kept, at frames 7, 13, 19."
    ]
    assert frames(rig, "head") == [1, 4, 20, 30]
    assert (points(rig)[1].type, points(rig)[1].co.y) == ("KEYFRAME", pytest.approx(0.25))
    assert frames(rig, "hips") == [1, 4, 8, 20, 30]
    assert frames(rig, "spine") == [1, 4, 19, 20, 30]
    turns = [curve for curve in fcurves_of(rig) if curve.data_path == 'pose.bones["spine"].rotation_quaternion']
    assert [[point.co.x for point in curve.keyframe_points] for curve in turns] == [[1, 4, 13, 20, 30]] * 4


def test_a_pose_that_the_animator_keyed_over_ours_is_theirs(rig):
    sequence(rig, FIRST)
    shown(rig, 13)
    keys.key(rig, CHANNELS, 13)
    sequence(rig, {1: "stand", 20: "crouch", 30: "jump"})
    assert frames(rig) == [1, 13, 20, 30]


def test_a_sequence_for_some_bones_leaves_the_others(rig):
    sequence(rig, FIRST)
    sequence(rig, {1: "stand", 30: "jump"}, channels=CHANNELS[-2:])
    assert (frames(rig, "head"), frames(rig, "hips")) == ([1, 30], [1, 13, 25])


def test_replacing_a_key_pose_removes_the_breakdowns_of_what_changed(rig):
    sequence(rig, FIRST | {37: "land"}, [7, 19, 31])
    shown(rig, 13)
    assert keys.key(rig, CHANNELS, 13) == []
    rig.pose.bones["head"].location.x = 3
    assert keys.key(rig, CHANNELS, 13) == ["Breakdowns that led to the old pose were removed, at frames 7, 19."]
    assert frames(rig, "head") == [1, 13, 25, 31, 37]
    assert frames(rig, "hips") == [1, 7, 13, 19, 25, 31, 37]


@pytest.mark.parametrize("record", ["junk", "[]", '{"format": 1, "slots": {"0": 3}}', '{"format": 99}'])
def test_a_record_that_cannot_be_read_claims_no_key(rig, record):
    sequence(rig, FIRST)
    action = rig.animation_data.action
    assert json.loads(action["posewright_keys"])["format"] == marks.FORMAT
    action["posewright_keys"] = record
    sequence(rig, {1: "stand", 30: "jump"})
    assert frames(rig) == [1, 13, 25, 30]
    assert (action["posewright_keys"] == record) == ("99" in record)


def test_new_keys_have_the_default_interpolation_and_handles(rig, editing):
    sequence(rig, FIRST)
    editing.keyframe_new_interpolation_type = "CONSTANT"
    editing.keyframe_new_handle_type = "VECTOR"
    sequence(rig, FIRST, [7])
    keys.key(rig, CHANNELS, 40)
    styles = {(p.interpolation, p.handle_left_type) for curve in fcurves_of(rig) for p in curve.keyframe_points}
    assert styles == {("CONSTANT", "VECTOR")}
    assert shown(rig, 24) == pytest.approx(shown(rig, 13))


def test_a_sequence_that_the_animator_stepped_stays_stepped(rig):
    sequence(rig, FIRST)
    for point in points(rig):
        point.interpolation = "CONSTANT"
    sequence(rig, {1: "stand", 20: "crouch", 30: "jump"})
    assert [(point.co.x, point.interpolation) for point in points(rig)] == [(f, "CONSTANT") for f in (1, 20, 30)]
    assert {point.interpolation for point in points(rig, "hips")} == {"BEZIER"}
