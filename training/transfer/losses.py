"""The losses that teach pose transfer without paired poses."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.networks.transfer import Discriminator, Transfer
from ...core.papers.sticks import BONES, NAMES
from ..foundation import Batch, Objective, Terms, option

_BONES = tuple(map(tuple, BONES.tolist()))
LINKS = tuple(pair for pair in combinations(range(len(NAMES)), 2) if set(pair) not in map(set, _BONES))
"""A virtual link joins two joints that share no bone."""
_LEVEL = 0.15
"""Two joints that are much nearer than this along an axis count as level with each other."""
_NEAR = 0.3


@dataclass(frozen=True, kw_only=True)
class Weights:
    links: float = option(1.0, "weight of the virtual link loss")
    reconstruction: float = option(1.0, "of giving a skeleton its own identity back")
    adversarial: float = option(0.002, "of the per-identity adversarial loss")
    features: float = option(0.02, "of matching the discriminator's features of the identity")
    directions: float = option(1.0, "of keeping each bone's direction; not in the paper")
    lengths: float = option(2.0, "of comparing bone lengths with the identity's; three axes only")


def virtual_link_loss(output: Tensor, pose: Tensor) -> Tensor:
    """Along each axis, the ends of every link keep their order: a smooth sign, weighed towards near joints."""
    made, wanted = _spans(output, LINKS), _spans(pose, LINKS)
    nearness = 1 / (1 + wanted.square().sum(-1, keepdim=True) / _NEAR**2)
    return (nearness * (torch.tanh(made / _LEVEL) - torch.tanh(wanted / _LEVEL)).abs()).mean() / nearness.mean()


def _spans(skeletons: Tensor, pairs: tuple[tuple[int, int], ...]) -> Tensor:
    with torch.autocast(skeletons.device.type, enabled=False):
        return _differences(pairs, skeletons.device) @ skeletons


@cache
def _differences(pairs: tuple[tuple[int, int], ...], device: torch.device) -> Tensor:
    """Kept on the device: a copy in each step would wait for the GPU, and a CUDA graph could not record it."""
    ends = torch.eye(len(NAMES))[torch.tensor(pairs)]
    return (ends[:, 1] - ends[:, 0]).to(device)


class Game(nn.Module):
    """The network and its discriminator. The first `share` samples of a batch reconstruct; the last are judged."""

    def __init__(self, axes: int, width: int, identities: int, weights: Weights, share: int) -> None:
        super().__init__()
        self.network = Transfer(axes, width)
        self.discriminator = Discriminator(identities, axes, width)
        self._weights, self._share = weights, share

    def objectives(self) -> list[Objective]:
        return [
            Objective(self.network_terms, {self.network: 1.0}, "network"),
            Objective(self.discriminator_terms, {self.discriminator: 0.2}, "discriminator", every=2),
        ]

    def network_terms(self, batch: Batch) -> Terms:
        own, judged = slice(self._share), slice(-self._share, None)
        output = self.network(batch["pose"], batch["identity"]).float()
        made, posed, example = (_spans(s, _BONES) for s in (output, batch["pose"], batch["example"]))
        scores, features = self.discriminator(output[judged], batch["label"][judged])
        with torch.no_grad():
            _, real_features = self.discriminator(batch["example"][judged], batch["label"][judged])
        # Across the bone, and backwards along it: unlike an angle, this does not blow up on a short bone.
        along = functional.normalize(posed, dim=-1)
        extent = (made * along).sum(-1, keepdim=True).clamp(min=0)
        terms = {
            "links": virtual_link_loss(output, batch["pose"]) * _LEVEL,
            "reconstruction": (output[own] - batch["pose"][own]).abs().mean(),
            "adversarial": -scores.mean(),
            "features": (features - real_features).abs().mean(),
            "directions": (made - extent * along).norm(dim=-1).mean(),
        }
        if output.shape[-1] == 3:  # a projection does not show a bone's length
            terms["lengths"] = (made.norm(dim=-1) - example.norm(dim=-1)).abs().mean()
        hips = output[:, NAMES.index("hips")].abs().mean()
        return terms | {"loss": sum((getattr(self._weights, name) * term for name, term in terms.items()), hips / 4)}

    def discriminator_terms(self, batch: Batch) -> Terms:
        pose, identity, example, label = (batch[k][-self._share :] for k in ("pose", "identity", "example", "label"))
        with torch.no_grad():
            output = self.network(pose, identity).float()
        real, fake = self.discriminator(torch.cat([example, output]), label.repeat(2))[0].chunk(2)
        return {"loss": (1 - real).relu().mean() + (1 + fake).relu().mean(), "gap": real.mean() - fake.mean()}
