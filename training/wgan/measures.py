"""The columns of the paper's Tables 1 and 2, and two more that a collapsed model cannot win."""

from dataclasses import dataclass

import numpy as np
import torch

from ...core.body.rotations import Array
from ...core.papers.sentences import SentenceVectors
from ...core.papers.wgan import SIDE
from ..data.coco import People

RIVALS, SHORTLIST = 31, 3
"""Retrieval succeeds when a caption's own real pose is among the 3 nearest to a sample, out of it and 31 others."""


def placed(keypoints: Array) -> Array:
    """(..., 17, 2) with missing joints in the centre, as the paper measures them."""
    return np.where(keypoints[..., 2:] > 0, keypoints[..., :2], SIDE / 2).astype(np.float32)


def distance(a: Array, b: Array) -> Array:
    """The paper's distance between placed poses: pixels, summed over the joints."""
    return np.linalg.norm(a - b, axis=-1).sum(-1)


def distances(a: Array, b: Array) -> Array:
    """(len(a), len(b)) between all pairs."""
    rows, columns = (torch.from_numpy(poses).transpose(0, 1).contiguous() - SIDE / 2 for poses in (a, b))
    return torch.cat([torch.cdist(chunk, columns).sum(0) for chunk in rows.split(32, dim=1)]).numpy()


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The real poses that samples for the validation captions are measured against."""

    training: Array
    validation: Array
    captions: list[str]
    """The first of each validation picture."""
    sentences: Array
    text_neighbours: Array
    """For each of them, the pose of the nearest training caption."""

    @classmethod
    def of(cls, training: People, validation: People, vectors: SentenceVectors) -> "Yardstick":
        validation, captioned = validation.captioned(), training.captioned()
        captions = [group[0] for group in validation.captions]
        sentences = vectors(captions)
        owners = np.repeat(np.arange(len(captioned)), [len(group) for group in captioned.captions])
        known = vectors(caption for group in captioned.captions for caption in group)
        nearest = torch.cdist(torch.from_numpy(sentences), torch.from_numpy(known)).argmin(1).numpy()
        poses = (training.keypoints[training.alone], validation.keypoints, captioned.keypoints[owners[nearest]])
        return cls(placed(poses[0]), placed(poses[1]), captions, sentences, placed(poses[2]))

    def table_1(self, samples: Array) -> dict[str, Array]:
        """Each sample's figures against the training set. `samples` is (captions, draws, 17, 2)."""
        to_training = (distances(draw, self.training) for draw in samples.swapaxes(0, 1))
        nearest, mean = np.stack([(table.min(1), table.mean(1)) for table in to_training], -1)
        return {"nearest": nearest, "nearest text": distance(samples, self.text_neighbours[:, None]), "all": mean}

    def table_2(self, samples: Array) -> dict[str, Array]:
        """Each sample's figures against the validation set."""
        count, draws = samples.shape[:2]
        table = distances(samples.reshape(-1, 17, 2), self.validation).reshape(count, draws, count)
        own = table[np.arange(count), :, np.arange(count)]
        others = np.random.default_rng(0).integers(1, max(count, 2), (count, draws, RIVALS))
        rivals = np.take_along_axis(table, (np.arange(count)[:, None, None] + others) % count, -1)
        return {
            "nearest": table.min(-1),
            "ground truth": own,
            "all": table.mean(-1),
            "text distance": np.linalg.norm(self.sentences[table.argmin(-1)] - self.sentences[:, None], axis=-1),
            "diversity": distance(samples, np.roll(samples, 1, 1)),
            "retrieval %": 100.0 * ((rivals <= own[..., None]).sum(-1) < SHORTLIST),
        }
