import json
from contextlib import suppress

import bpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import posewright
from posewright.blender_addon.panels.rig import status
from posewright.blender_addon.rig import Character
from posewright.blender_addon.rig.record import Record, read_preset
from posewright.core.errors import PosewrightError
from posewright.core.rigs.roles import MAP_ROLES, REQUIRED

from ...core.rigs import conventions
from .building import assert_takes_poses, build


@pytest.fixture
def hero(empty_scene):
    posewright.register()
    yield build(conventions.mixamo().armature())
    posewright.unregister()


def test_an_entry_is_edited_saved_and_reset(hero, tmp_path):
    bpy.ops.posewright.map_bone(role="chest", bone="mixamorig:Spine1")
    bpy.ops.posewright.map_bone(role="toe.L", bone="")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    character = Character.of(bpy.context.active_object)
    assert (character.bone_map["chest"], character.bone_map.get("toe.L")) == ("mixamorig:Spine1", None)
    assert ("No Toe", "INFO") in status(character.armature)
    assert_takes_poses(character, {})
    bpy.ops.posewright.reset_rig()
    assert Character.of(character.armature).bone_map["toe.L"] == "mixamorig:LeftToeBase"


def test_a_stale_map_is_shown_and_keeps_its_entries(hero):
    bpy.ops.posewright.map_bone(role="toe.L", bone="")
    hero.data.bones["mixamorig:Head"].name = "Skull"
    assert status(hero)[0] == ("The rig has been edited", "ERROR")
    bpy.ops.posewright.detect_rig()
    assert status(hero)[0][1] == "CHECKMARK"
    assert (Record.of(hero).bones["head"], Record.of(hero).bones.get("toe.L")) == ("Skull", None)


def test_a_skeleton_that_is_refused_can_be_mapped_by_hand(hero):
    rig = conventions.low_poly()
    armature = build(conventions.warped(rig.armature(), conventions.on_all_fours))
    with pytest.raises(RuntimeError, match="animal"):
        bpy.ops.posewright.detect_rig()
    assert not armature.keys()
    for role in dict.fromkeys((*REQUIRED, *rig.roles)):
        bpy.ops.posewright.map_bone(role=role, bone=rig.roles[role])
    assert Character.of(armature).bone_map == rig.roles


def test_a_preset_carries_over_to_another_prefix(hero, tmp_path):
    bpy.ops.posewright.map_bone(role="neck", bone="")
    bpy.ops.posewright.export_rig(filepath=str(tmp_path / "mixamo.json"))
    other = build(conventions.mixamo("mixamorig9:").armature(), name="Other")
    bpy.ops.posewright.import_rig(filepath=str(tmp_path / "mixamo.json"))
    expected = {role: name.replace(":", "9:") for role, name in Character.of(hero).bone_map.items()}
    assert Character.of(other).bone_map == expected
    assert "neck" not in expected


@pytest.mark.parametrize(
    ("preset", "reason"),
    [
        ([], "not a bone map"),
        ({"format": 2, "bones": {}}, "format 2"),
        ({"format": 1, "bones": {"tail": "x"}}, "not a role"),
        ({"format": 1, "bones": {"head": "Kopf"}}, "for another rig"),
        ({"format": 1, "bones": {"hips": ""}}, "no bone for hips"),
    ],
)
def test_a_bad_preset_changes_nothing(hero, tmp_path, preset, reason):
    (tmp_path / "map.json").write_text(json.dumps(preset))
    with pytest.raises(RuntimeError, match=reason):
        bpy.ops.posewright.import_rig(filepath=str(tmp_path / "map.json"))
    assert not hero.keys()


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "edits": 3}'])
def test_an_unreadable_record_is_found_again(hero, text):
    hero["posewright_rig"] = text
    assert Character.of(hero).bone_map["head"] == "mixamorig:Head"


def test_an_entry_follows_its_bone_to_a_new_name(hero):
    bpy.ops.posewright.map_bone(role="chest", bone="mixamorig:Spine1")
    hero.data.bones["mixamorig:Spine1"].name = "Chest"
    assert Character.of(hero).bone_map["chest"] == Record.of(hero).edits["chest"] == "Chest"


def test_a_record_from_a_later_version_is_kept_until_it_is_reset(hero):
    hero["posewright_rig"] = '{"format": 9}'
    with pytest.raises(RuntimeError, match="newer Posewright"):
        bpy.ops.posewright.map_bone(role="toe.L", bone="")
    with pytest.raises(RuntimeError, match="newer Posewright"):
        bpy.ops.posewright.generate(prompt="waving")
    assert hero["posewright_rig"] == '{"format": 9}'
    bpy.ops.posewright.reset_rig()
    assert status(hero)[0][1] == "CHECKMARK"


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 999) | st.floats() | st.sampled_from(["", "x", "mixamorig:Head"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["hips", "neck", "x"]), inner),
    max_leaves=5,
)
QUICK = settings(
    derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)


@QUICK
@given(field=st.integers(0, 12), value=ANY_JSON)
def test_any_damage_to_a_record_gives_a_working_character_or_a_message(hero, field, value):
    hero.pop("posewright_rig", None)
    Character.of(hero).remember()
    entry = json.loads(hero["posewright_rig"])
    entry[list(entry)[field % len(entry)]] = value
    hero["posewright_rig"] = json.dumps(entry)
    with suppress(PosewrightError):
        assert len(Character.of(hero).channels()) > 15


@QUICK
@given(document=ANY_JSON | st.fixed_dictionaries({"format": st.just(1) | ANY_JSON, "bones": ANY_JSON}))
def test_any_preset_gives_names_for_roles_or_a_message(tmp_path, document):
    (path := tmp_path / "preset.json").write_text(json.dumps(document))
    with suppress(PosewrightError):
        assert all(role in MAP_ROLES and isinstance(name, str) for role, name in read_preset(path).items())
