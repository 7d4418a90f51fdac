"""Pictures of a character as it is posed now, taken in a scene of their own so that the animator's is untouched."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix
from PIL import Image, ImageFilter

from ..core.body.rotations import Array, frame, from_rotvec, unit
from ..core.body.skeleton import UP
from ..core.errors import PosewrightError

BACKDROP = (226, 229, 234)
_LENS = 85.0
_HALF_VIEW = 18 / _LENS
"""The tangent of half the angle of view across the picture's longer side."""
_FILL = 0.88
# Towards the lamp as the camera sees it (X right, Y away, Z up), strength, colour, angular size.
_LAMPS = (((-0.75, -0.6, 0.9), 3.3, (1, 0.96, 0.9), 0.25), ((0.9, 0.8, 0.5), 2.6, (0.85, 0.92, 1), 0.25))
# Points below this height cast a shadow of this blur (both as shares of the figure's size) and this darkness.
_SHADOWS = ((np.inf, 0.045, 0.2), (0.16, 0.022, 0.25), (0.03, 0.007, 0.5))
_SHADE = (52, 56, 70)


def render(
    armature: bpy.types.Object,
    size: int | tuple[int, int] = 512,
    *,
    space: Array | None = None,
    turn: float = 30.0,
    samples: int = 24,
) -> Image.Image:
    """An RGB picture of the character's visible meshes on a floor, framed in a three-quarter view.

    `space` is the 4x4 world matrix of the figure's space (on the floor, facing -Y); the world's by default.
    `turn` is the camera's angle from the front in degrees, towards the character's left.
    """
    width, height = (size, size) if isinstance(size, int) else size
    with _scratch() as made, tempfile.TemporaryDirectory() as folder:
        scene = _studio(made, width, height, samples)
        points = _snapshot(made, scene, armature, np.eye(4) if space is None else np.linalg.inv(space))
        camera = _stage(made, scene, points, np.radians(turn))
        bpy.ops.render.render(scene=scene.name)
        path = str(Path(folder, "picture.png"))
        next(image for image in bpy.data.images if image.type == "RENDER_RESULT").save_render(path, scene=scene)
        with Image.open(path) as figure:
            picture = _floor(points, camera, figure.size)
            picture.paste(figure, mask=figure)
    return picture


@contextmanager
def _scratch() -> Iterator[list[bpy.types.ID]]:
    """A list of data-blocks, removed on the way out together with a Render Result that was not there before."""
    made: list[bpy.types.ID] = []
    images = set(bpy.data.images)
    try:
        yield made
    finally:
        bpy.data.batch_remove([*made, *(set(bpy.data.images) - images)])


def _studio(made: list[bpy.types.ID], width: int, height: int, samples: int) -> bpy.types.Scene:
    scene, world = bpy.data.scenes.new("Posewright Studio"), bpy.data.worlds.new("Posewright Studio")
    made += [scene, world]
    scene.world = world
    world.color = (0.42, 0.43, 0.47)
    if world.node_tree:
        next(n for n in world.node_tree.nodes if n.type == "BACKGROUND").inputs[0].default_value = (*world.color, 1)
    world.cycles.sampling_method = "NONE"
    scene.view_settings.view_transform = "Standard"
    settings, cycles = scene.render, scene.cycles
    settings.engine = "CYCLES"
    settings.resolution_x, settings.resolution_y, settings.resolution_percentage = width, height, 100
    settings.film_transparent = True
    settings.image_settings.color_mode = "RGBA"
    cycles.use_light_tree, cycles.filter_width = False, 1.2
    cycles.samples, cycles.max_bounces, cycles.use_denoising = samples, 2, False
    return scene


def _add(made: list[bpy.types.ID], scene: bpy.types.Scene, data: bpy.types.ID, matrix: Array) -> bpy.types.Object:
    obj = bpy.data.objects.new(data.name, data)
    made += [obj, data]
    obj.matrix_world = Matrix(matrix.tolist())
    scene.collection.objects.link(obj)
    return obj


def _snapshot(made: list[bpy.types.ID], scene: bpy.types.Scene, armature: bpy.types.Object, into: Array) -> Array:
    """Copy the deformed meshes, so that an action cannot undo an unkeyed pose. Returns their vertices."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    children = set(armature.children_recursive)
    clouds = []
    for obj in bpy.context.view_layer.objects:
        if obj.type != "MESH" or obj.hide_render or not obj.visible_get():
            continue
        if obj in children or obj.find_armature() == armature:
            evaluated = obj.evaluated_get(depsgraph)
            mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
            matrix = into @ np.array(evaluated.matrix_world)
            _add(made, scene, mesh, matrix)
            points = np.empty((len(mesh.vertices), 3), np.float32)
            mesh.vertices.foreach_get("co", points.ravel())
            clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    if not sum(map(len, clouds)):
        raise PosewrightError(f"'{armature.name}' has no visible mesh to render.")
    return np.concatenate(clouds)


def _stage(made: list[bpy.types.ID], scene: bpy.types.Scene, points: Array, turn: float) -> Array:
    """Put a camera and lamps around the points. Returns the camera's matrix."""
    around = from_rotvec(turn * UP)
    extent = np.ptp(points, axis=0)
    lying = 1 - extent[2] / extent.max()  # a figure on the floor reads better from above
    view = _facing(around @ (0, -1, 0.2 + 0.5 * lying))
    shape = np.array([scene.render.resolution_x, scene.render.resolution_y])
    below = points[points[:, 2].argmin()] * (1, 1, 0)  # keeps a jump's shadow in the picture
    position = _framing(np.vstack([points, below]) @ view, _FILL * _HALF_VIEW * shape / shape.max())

    camera = bpy.data.cameras.new("Camera")
    camera.lens, camera.clip_start, camera.clip_end = _LENS, extent.max() / 10, extent.max() * 100
    scene.camera = _add(made, scene, camera, _matrix(view, view @ position))

    for towards, strength, colour, angle in _LAMPS:
        lamp = bpy.data.lights.new("Lamp", "SUN")
        lamp.energy, lamp.color, lamp.angle = strength, colour, angle
        _add(made, scene, lamp, _matrix(_facing(around @ towards), np.zeros(3)))
    return _matrix(view, view @ position)


def _floor(points: Array, camera: Array, size: tuple[int, int]) -> Image.Image:
    """The backdrop with the figure's shadow. Painting it is several times faster than tracing it, and has no noise."""
    extent = np.ptp(points, axis=0).max()
    seen = (points * (1, 1, 0) - camera[:3, 3]) @ camera[:3, :3]
    zoom = max(size) / (2 * _HALF_VIEW * -seen[:, 2:])
    pixels = seen[:, :2] * zoom * (1, -1) + np.array(size) / 2
    picture = Image.new("RGB", size, BACKDROP)
    for height, blur, darkness in _SHADOWS:
        cell = max(1.0, float(blur * extent * zoom.mean()) / 1.5)
        below = pixels[points[:, 2] < height * extent]
        bins = np.ceil(np.array(size) / cell).astype(int)
        covered = np.histogram2d(*below.T, bins, [(0, size[0]), (0, size[1])])[0].T > 0
        mask = Image.fromarray((covered * 255 * darkness).astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
        picture.paste(_SHADE, mask=mask.filter(ImageFilter.GaussianBlur(cell)))
    return picture


def _framing(points: Array, half_view: Array) -> Array:
    """The nearest place from which a camera that looks down -Z sees all the points, centred."""
    spread = points[:, 2:] * half_view
    high, low = (points[:, :2] + spread).max(0), (points[:, :2] - spread).min(0)
    return np.append((high + low) / 2, ((high - low) / (2 * half_view)).max())


def _facing(towards: Array) -> Array:
    """The upright rotation of a camera or lamp that lies in the direction `towards` from what it is aimed at."""
    return frame(unit(towards), UP)[:, [2, 1, 0]] * (-1, 1, 1)


def _matrix(rotation: Array, position: Array) -> Array:
    return np.block([[rotation, position[:, None]], [np.zeros(3), 1]])
