"""Text to 2D keypoints, through the heatmaps of the WGAN."""

import numpy as np

from ..body.rotations import Array
from ..runtime import Runtime, digests
from ..runtime.header import mismatched
from .sentences import FILENAME, SentenceVectors

SIDE = 64
"""Of a heatmap, in pixels."""
_PRESENT = 0.2
"""A joint whose heatmap never gets this high is out of the picture."""
_LOG_FLOOR = 1e-3
_FLATTEST = 1e-6
"""They keep a heatmap of -1 from having no logarithm, and a flat one from having no peak."""
_SAME_VECTORS = 1e-3
_AT_ONCE = 32
"""Heatmaps take 280 KB a sample."""


class Wgan:
    def __init__(self, runtime: Runtime) -> None:
        self._generator = runtime.network("wgan")
        digests.check(runtime.path(FILENAME), self._generator.notes.get("vectors_digest"))
        self.vectors = SentenceVectors(runtime.path(FILENAME))
        if "vectors" not in self._generator.notes:
            raise mismatched(self._generator.path)
        if not np.allclose(self._generator.notes["vectors"], self.vectors.fingerprint(), atol=_SAME_VECTORS):
            raise mismatched(self.vectors.path)

    def keypoints(self, noise: Array, sentences: Array, *, exact: bool = True) -> Array:
        """(n, 17, 3) keypoints in the heatmap for noise (n, 128) and sentence vectors."""
        batches = (slice(start, start + _AT_ONCE) for start in range(0, len(noise), _AT_ONCE))
        return np.concatenate([peaks(self._generator(noise=noise[b], sentence=sentences[b]), exact) for b in batches])


def peaks(heatmaps: Array, exact: bool = True) -> Array:
    """(..., 17, 3) the top of each heatmap: between pixels if `exact`, and else the highest pixel, as in the paper."""
    flat = heatmaps.reshape(-1, SIDE * SIDE)
    top = flat.argmax(1)
    y, x = np.divmod(top, SIDE)
    maps = np.arange(len(flat))
    confidence = (flat[maps, top] + 1) / 2
    points = np.stack([x, y], -1).astype(float)
    if exact:  # the logarithm of a Gaussian is a parabola, which three pixels fix
        for axis, (place, stride) in enumerate(((x, 1), (y, SIDE))):
            step = stride * ((place > 0) & (place < SIDE - 1))
            before, at, after = (np.log(flat[maps, top + n * step] + 1 + _LOG_FLOOR) for n in (-1, 0, 1))
            points[:, axis] += (after - before) / np.maximum(2 * (2 * at - before - after), _FLATTEST)
    keypoints = np.column_stack([points, confidence]) * (confidence > _PRESENT)[:, None]
    return keypoints.reshape(*heatmaps.shape[:-2], 3)
