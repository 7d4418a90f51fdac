"""The lifter: normalised 2D keypoints to bone rotations in the camera's space.

It works in stages. Each is shown how far the pose so far falls from the keypoints, and corrects it.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, silu

from ..body.keypoints import KEYPOINTS, LINKS, locate
from ..body.pose import Pose
from ..body.skeleton import ROLES

_JOINTS = len(ROLES)
_POINTS = len(KEYPOINTS)
_SIZES = (6 * _JOINTS, 3, 1, 1)
_SEEN_FEATURES = 3 * _POINTS + 5 * len(LINKS)
_MISS_FEATURES = 5 * _POINTS
_FIRST_GAIN = 0.1
"""Of the output layers, so that an untrained stage corrects little."""
_BOTH_ENDS_SEEN = 1.5
"""Between one and two of a link's keypoints."""
_SHORTEST_LINK_SQUARED = 1e-4
_SMALLEST_PICTURE_SQUARED = 1e-6
_NEAREST = 0.4
"""One over the least distance of the camera in metres."""
_USUAL_NOISE = 0.01
"""Metres."""
_MISS_GAIN = 20
"""Per metre: misses of more than 5 cm are compressed."""

Estimate = tuple[Tensor, Tensor, Tensor, Tensor]
"""Rotations (n, joints, 3, 3); which way is up (n, 3); the camera's nearness (n,); the keypoints' noise in metres."""


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up_projection = nn.Linear(width, 2 * width)
        self.down_projection = nn.Linear(width, width)
        nn.init.zeros_(self.down_projection.weight)

    def forward(self, state: Tensor) -> Tensor:
        gate, signal = self.up_projection(self.norm(state)).chunk(2, -1)
        return state + self.down_projection(silu(gate) * signal)


class Lifter(nn.Module):
    kinematics: Tensor
    links: Tensor
    rest: Tensor

    def __init__(self, width: int = 320, stages: int = 4, blocks: int = 2) -> None:
        super().__init__()
        self.settings = {"width": width, "stages": stages, "blocks": blocks}
        self.read = nn.ModuleList(nn.Linear(_MISS_FEATURES if i else _SEEN_FEATURES, width) for i in range(stages))
        self.think = nn.ModuleList(nn.Sequential(*(_Block(width) for _ in range(blocks))) for _ in range(stages))
        self.write = nn.ModuleList(nn.Linear(width, sum(_SIZES)) for _ in range(stages))
        for weight in self.write.parameters():
            weight.data *= _FIRST_GAIN
        # Keypoints are linear in the bones' axes, so forward kinematics is one matrix.
        axes = np.zeros((3 * _JOINTS, _JOINTS, 3, 3))
        axes[:, :, 0] = np.eye(3 * _JOINTS).reshape(-1, _JOINTS, 3)
        constants = {
            "kinematics": locate(Pose(axes, np.zeros((len(axes), 3))))[..., 0],
            "links": (np.eye(_POINTS)[LINKS[:, 1]] - np.eye(_POINTS)[LINKS[:, 0]]).T,
            "rest": np.array([1, 0, 0, 0, 1, 0] * _JOINTS + [0, 0, 1, 0, 0]),
        }
        for name, constant in constants.items():
            self.register_buffer(name, torch.tensor(constant, dtype=torch.float32), persistent=False)

    def forward(self, keypoints: Tensor) -> Estimate:
        return self.stages(keypoints)[-1][0]

    def stages(self, keypoints: Tensor) -> list[tuple[Estimate, Tensor]]:
        """Each stage's estimate, with its keypoints in space (n, 3, 17)."""
        picture, seen = keypoints.transpose(1, 2).split([2, 1], 1)
        features = self._seen_features(picture, seen)
        state = torch.zeros(())
        code = self.rest
        results: list[tuple[Estimate, Tensor]] = []
        for read, think, write in zip(self.read, self.think, self.write, strict=True):
            if results:
                (_, _, nearness, _), points = results[-1]
                features = _miss_features(picture, seen, points.detach(), nearness.detach())
            state = think(state + read(features).float())
            code = code + write(state)
            with torch.autocast(keypoints.device.type, enabled=False):  # millimetres need more than bf16
                results.append(self._decode(code))
        return results

    def _seen_features(self, picture: Tensor, seen: Tensor) -> Tensor:
        with torch.autocast(picture.device.type, enabled=False):
            links = (picture @ self.links) * (seen @ self.links.abs() > _BOTH_ENDS_SEEN)
        lengths = (links.square().sum(1, keepdim=True) + _SHORTEST_LINK_SQUARED).sqrt()
        return torch.cat([part.flatten(1) for part in (picture, seen, 2 * links, links / lengths, 2 * lengths)], 1)

    def _decode(self, code: Tensor) -> tuple[Estimate, Tensor]:
        axes, up, nearness, noise = code.split(_SIZES, 1)
        x, y = axes.unflatten(1, (_JOINTS, 2, 3)).permute(2, 0, 3, 1).contiguous().unbind()
        x = x * x.square().sum(1, keepdim=True).rsqrt()
        y = y - x * (x * y).sum(1, keepdim=True)
        y = y * y.square().sum(1, keepdim=True).rsqrt()
        z = x.roll(-1, 1) * y.roll(1, 1) - x.roll(1, 1) * y.roll(-1, 1)
        columns = torch.stack([x, y, z], -1)
        estimate = (
            columns.transpose(1, 2),
            normalize(up, dim=1),
            _NEAREST * nearness[:, 0].sigmoid(),
            _USUAL_NOISE * noise[:, 0].exp(),
        )
        return estimate, columns.flatten(2) @ self.kinematics


def _miss_features(picture: Tensor, seen: Tensor, points: Tensor, nearness: Tensor) -> Tensor:
    """The points, and how far their picture is from the keypoints once it has been moved and scaled onto them."""
    x, depth, z = points.unbind(1)
    shown = torch.stack([x, -z], 1) / (1 + depth * nearness[:, None])[:, None] * seen
    shown = (shown - shown.sum(2, keepdim=True) / seen.sum(2, keepdim=True).clamp(min=1)) * seen
    picture_size = picture.square().sum((1, 2), keepdim=True) + _SMALLEST_PICTURE_SQUARED
    scale = (shown.square().sum((1, 2), keepdim=True) / picture_size).sqrt()
    return torch.cat([(_MISS_GAIN * (picture * scale - shown)).asinh().flatten(1), 2 * points.flatten(1)], 1)
