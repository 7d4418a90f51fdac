"""Small pictures of stored poses, drawn one at a time between redraws so that a grid never holds the UI up."""

from contextlib import suppress
from typing import TYPE_CHECKING

import bpy
import bpy.utils.previews

from ..core.errors import PosewrightError
from ..core.generated import Generated
from . import history
from .assets import fill_preview
from .tasks import redraw_sidebars

if TYPE_CHECKING:
    from PIL import Image

_SIZE = 160
_HEATMAP = 64
_SEEN = 0.2

_previews: "bpy.utils.previews.ImagePreviewCollection | None" = None
_waiting: dict[str, tuple[Generated, bool]] = {}


def icon(record: history.Record, keypoints: bool = False) -> int:
    """The icon of a pose, or of the 2D keypoints behind it. It is 0 until the picture is ready."""
    key = f"{hash(record.entry)}{keypoints}"
    if _previews and key in _previews:
        return _previews[key].icon_id
    with suppress(PosewrightError):
        _waiting.setdefault(key, (record.load(), keypoints))
    if not bpy.app.timers.is_registered(_draw_next):
        bpy.app.timers.register(_draw_next)
    return 0


def clear() -> None:
    global _previews
    if bpy.app.timers.is_registered(_draw_next):
        bpy.app.timers.unregister(_draw_next)
    _waiting.clear()
    if _previews is not None:
        bpy.utils.previews.remove(_previews)
    _previews = None


def _draw_next() -> float | None:
    global _previews
    if not _waiting:
        return None
    if _previews is None:
        _previews = bpy.utils.previews.new()
    if len(_previews) > history.LENGTH:
        _previews.clear()
    key = next(iter(_waiting))
    fill_preview(_previews.new(key), _picture(*_waiting.pop(key)))
    redraw_sidebars()
    return 0.0


def _picture(generated: Generated, keypoints: bool) -> "Image.Image":
    from PIL import Image, ImageDraw

    from ..core.body.keypoints import LINKS
    from ..core.formats.sketch import sketch

    if not keypoints or generated.keypoints is None:
        return sketch(generated.pose, _SIZE, turn=-30)
    picture = Image.new("RGB", (2 * _SIZE, 2 * _SIZE), (32, 33, 38))
    pen = ImageDraw.Draw(picture)
    points = (generated.keypoints[:, :2] + 0.5) * picture.width / _HEATMAP
    seen = generated.keypoints[:, 2] > _SEEN
    for link in LINKS[seen[LINKS].all(1)]:
        pen.line(points[link].ravel().tolist(), (190, 190, 196), 4)
    for index in seen.nonzero()[0]:  # COCO alternates left and right; the colours are the sketch's
        pen.ellipse([*points[index] - 6, *points[index] + 6], (92, 148, 214) if index % 2 else (228, 132, 84))
    return picture.reduce(2)
