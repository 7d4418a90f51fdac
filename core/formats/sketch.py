"""Quick pictures of poses on the canonical body, drawn without Blender."""

import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from ..body.body import CANONICAL, CAPSULES
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec, length
from ..body.skeleton import INDEX

_PAPER = (248, 247, 244)
_FLOOR = (232, 230, 224)
_SHADOW = (205, 202, 195)
_INK = (45, 45, 50)
_COLOURS = {"L": (92, 148, 214), "R": (228, 132, 84), "": (196, 192, 184)}
_SPAN = 2.5
"""Metres across one picture."""
_LOWEST_CENTRE = 1.0
_ABOVE_CENTRE = 1.15
"""Metres. The view rises when a pose reaches further than this above its centre."""
_FLOOR_REACH = 0.85
"""Metres from the figure to the edges of the floor."""
_PITCH = np.radians(14)
_SHADOW_WIDTH = 0.4
_LIT_WIDTH = 0.72
"""Both are shares of a limb's width."""
_RIM_BRIGHTNESS = 0.72
_PIECES = 3
_LONGEST_PIECE = 0.2
"""A limb of more metres than this is drawn in pieces, which are sorted by depth."""
_SUPERSAMPLING = 2
_MARKS = (
    ("head", ((-0.04, -0.102, 1.655), (0.04, -0.102, 1.655)), 0.016, _INK),
    ("hand.L", ((0.76, 0, 1.425), (0.8, -0.05, 1.42)), 0.012, _COLOURS["L"]),
    ("hand.R", ((-0.76, 0, 1.425), (-0.8, -0.05, 1.42)), 0.012, _COLOURS["R"]),
)
"""Eyes and thumbs: the bone, the ends in the T-pose and the radius in metres, and the colour."""


def sketch(pose: Pose, size: int = 256, turn: float = 35) -> Image.Image:
    """The figure from `turn` degrees towards its right. Its left limbs are blue and its right ones orange."""
    pixels = size * _SUPERSAMPLING
    scale = pixels / _SPAN
    view = from_rotvec([_PITCH, 0, 0]) @ from_rotvec([0, 0, np.radians(turn)])
    image = Image.new("RGB", (pixels, pixels), _PAPER)
    draw = ImageDraw.Draw(image)
    ends = pose.capsule_ends()
    middle = (ends.max((0, 1)) + ends.min((0, 1))) / 2
    centre = np.array([*middle[:2], max(_LOWEST_CENTRE, ends[..., 2].max() - _ABOVE_CENTRE)])

    def project(points: Array) -> Array:
        seen = (points - centre) @ view.T * scale
        return np.stack([pixels / 2 + seen[..., 0], pixels / 2 - seen[..., 2], seen[..., 1]], -1)

    def stroke(segment: Array, radius: float, colour: tuple[int, ...]) -> None:
        draw.line(segment[:, :2].ravel().tolist(), colour, round(2 * radius))
        for end in segment:
            draw.circle(end[:2].tolist(), radius, colour)

    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * _FLOOR_REACH + centre * (1, 1, 0)
    draw.polygon(project(corners)[:, :2].ravel().tolist(), _FLOOR)
    for segment, radius in zip(project(ends * (1, 1, 0)), CANONICAL.radii, strict=True):
        stroke(segment, radius * scale * _SHADOW_WIDTH, _SHADOW)
    shapes = [
        (ends[index], CANONICAL.radii[index], _COLOURS[name.partition(".")[2]]) for name, index in CAPSULES.items()
    ]
    pieces = []
    for segment, radius, colour in [*shapes, *_features(pose)]:
        count = _PIECES if length(segment[1] - segment[0]) > _LONGEST_PIECE else 1
        stops = project(np.linspace(segment[0], segment[1], count + 1))
        pieces += [(stops[i : i + 2], radius * scale, colour) for i in range(count)]
    for piece, radius, colour in sorted(pieces, key=lambda piece: -piece[0][:, 2].mean()):
        stroke(piece, radius, tuple(int(channel * _RIM_BRIGHTNESS) for channel in colour))
        stroke(piece, radius * _LIT_WIDTH, colour)
    return image.reduce(_SUPERSAMPLING)


def sheet(pictures: Sequence[Image.Image], labels: Sequence[str], columns: int = 4) -> Image.Image:
    """Pictures of one size in a grid, each above its label."""
    width = pictures[0].width
    height = pictures[0].height + 28
    columns = min(columns, len(pictures))
    page = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), _PAPER)
    draw = ImageDraw.Draw(page)
    for index, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        left = index % columns * width
        top = index // columns * height
        page.paste(picture, (left, top))
        lines = "\n".join(textwrap.wrap(label, width // 6, max_lines=2, placeholder="..."))
        draw.multiline_text((left + width / 2, top + picture.height), lines, _INK, anchor="ma", spacing=1, font_size=11)
    return page


def _features(pose: Pose) -> list[tuple[Array, float, tuple[int, int, int]]]:
    """Eyes and thumbs, which show where the face and the palms are turned."""
    return [
        (pose.carry(np.array(ends), np.full(2, INDEX[role])), radius, colour) for role, ends, radius, colour in _MARKS
    ]
