import bpy
import numpy as np
import pytest

from posewright.blender_addon.mannequin import Proportions, add_mannequin
from posewright.blender_addon.render import BACKDROP, render, stage
from posewright.core.body.body import CANONICAL
from posewright.core.body.rotations import dot, length
from posewright.core.body.skeleton import ROLES

pytestmark = pytest.mark.usefixtures("empty_scene")


def vertices(armature):
    return np.array([vertex.co for vertex in armature.children[0].data.vertices])


def inventory():
    kinds = ("scenes", "objects", "meshes", "materials", "cameras", "lights", "worlds", "images")
    return {kind: getattr(bpy.data, kind).keys() for kind in kinds}


def test_the_default_has_the_canonical_joints_and_volume():
    armature = add_mannequin()
    assert np.array([armature.data.bones[role].head_local for role in ROLES]) == pytest.approx(CANONICAL.rest, abs=1e-3)
    offsets, along = vertices(armature)[:, None] - CANONICAL.ends[:, 0], np.diff(CANONICAL.ends, axis=1)[:, 0]
    shares = np.clip(dot(offsets, along) / dot(along, along), 0, 1)
    outside = (length(offsets - shares[..., None] * along) - CANONICAL.radii).min(1)
    assert np.percentile(outside, 90) < 0.02


@pytest.mark.parametrize("proportions", [Proportions(), Proportions(1.1, head=2.5, legs=0.5, build=1.5)])
def test_it_stands_on_the_floor_at_its_height_and_is_fully_weighted(proportions):
    armature = add_mannequin(proportions)
    mesh, heights = armature.children[0].data, vertices(armature)[:, 2]
    assert (heights.min(), heights.max()) == pytest.approx((0, proportions.height), abs=1e-5)
    assert [sum(group.weight for group in vertex.groups) for vertex in mesh.vertices] == pytest.approx(
        [1] * len(heights), abs=0.005
    )
    assert not mesh.validate()


def test_a_proportion_changes_its_own_part():
    def arm_to_leg(**proportions):
        bones = add_mannequin(Proportions(**proportions)).data.bones
        return bones["forearm.R"].length / bones["shin.R"].length

    assert arm_to_leg(arms=1.5, legs=0.75) == pytest.approx(2 * arm_to_leg(), rel=1e-4)


def test_a_render_frames_the_unkeyed_pose_and_leaves_the_file_as_it_was():
    armature = add_mannequin()
    hips = armature.pose.bones["hips"]
    hips.keyframe_insert("rotation_quaternion")
    bpy.context.view_layer.update()
    hips.rotation_quaternion = (1, 0, 0, 1)
    before = inventory()
    pixels = np.asarray(render(armature, (96, 64), samples=2), int)
    rows, columns = np.nonzero(pixels[..., 0] > pixels[..., 2] + 30)
    assert inventory() == before
    assert tuple(hips.rotation_quaternion) == (1, 0, 0, 1)
    assert tuple(pixels[0, 0]) == BACKDROP
    assert 0 < columns.min() < columns.max() < 95
    assert 0 < rows.min() < rows.max() < 63
    keyed = np.asarray(render(add_mannequin(), (96, 64), samples=2), int)
    assert np.abs(keyed - pixels).mean() > 2


def test_a_skeleton_without_skin_renders_as_bones():
    armature = add_mannequin()
    bpy.data.objects.remove(armature.children[0])
    assert (np.asarray(render(armature, 64, samples=2))[:24] != BACKDROP).any()


def test_staging_aims_a_camera_at_the_character(empty_scene):
    from bpy_extras.object_utils import world_to_camera_view

    armature = add_mannequin()
    armature.location, armature.rotation_euler.z = (5, 3, 0), 2
    bpy.context.view_layer.update()
    stage(armature, np.array(armature.matrix_world))
    bpy.context.view_layer.update()
    for bone in armature.pose.bones:
        assert all(
            0 < x < 1
            for x in world_to_camera_view(empty_scene, empty_scene.camera, armature.matrix_world @ bone.head).xy
        )
    assert empty_scene.world
    assert len(bpy.data.meshes) == 1
