"""Equations 1 to 5 of the paper, and the vanilla GAN that it compares them with."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ...core.networks.sizes import WGAN_NOISE
from ...core.networks.wgan import Critic, Generator
from ..foundation import Batch, Objective, Terms
from .batches import heatmaps

Variant = Literal["lp", "gp", "vanilla"]


class Gan(nn.Module):
    """Both networks and their losses. Until it is `conditional`, the text layers are zero and stay so."""

    def __init__(self, variant: Variant, width: int, sentence: int, penalty: float, conditional: bool) -> None:
        super().__init__()
        self.generator = Generator(width, sentence)
        self.critic = Critic(width, sentence, normalised=variant == "vanilla")
        self.variant, self.penalty, self.conditional = variant, penalty, conditional
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                nn.init.normal_(layer.weight, std=0.02)
                layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)
        self.reset_text()

    def reset_text(self) -> None:
        for text in (self.generator.text, self.critic.text):
            nn.init.normal_(text.weight, std=0.005 * self.conditional)
            nn.init.zeros_(text.bias)
            text.requires_grad_(self.conditional)

    def objectives(self, critic_steps: int) -> list[Objective]:
        return [
            Objective(self.critic_loss, {self.critic: 1}, "critic"),
            Objective(self.generator_loss, {self.generator: 1}, "generator", every=critic_steps),
        ]

    def generate(self, sentence: Tensor) -> Tensor:
        return self.generator(torch.randn(len(sentence), WGAN_NOISE, device=sentence.device), sentence)

    def contrasts(self, real: Tensor, fake: Tensor, batch: Batch) -> Terms:
        """How badly the critic tells true pairs from generated poses, and from real poses under another's text."""
        seen = self.critic.see(real)
        true = self.critic.judge(seen, batch["sentence"])
        false = {"generated": self.critic(fake, batch["sentence"])}
        if self.conditional:
            false["mismatched"] = self.critic.judge(seen, batch["other_sentence"])
        return {name: self._cost(true) + self._cost(-scores) for name, scores in false.items()}

    def critic_loss(self, batch: Batch) -> Terms:
        with torch.no_grad():
            fake = self.generate(batch["sentence"])
            real = heatmaps(batch["keypoints"]).to(fake.dtype)
        terms = self.contrasts(real, fake, batch)
        terms["loss"] = torch.stack(list(terms.values())).sum()
        if self.variant != "vanilla":
            slope = self.slope(real, fake, batch["sentence"])
            excess = slope - 1 if self.variant == "gp" else (slope - 1).relu()
            terms |= {"penalty": excess.square().mean(), "slope": slope.mean()}
            terms["loss"] = terms["loss"] + self.penalty * terms["penalty"]
        return terms

    def slope(self, real: Tensor, fake: Tensor, sentence: Tensor) -> Tensor:
        """The norm of the critic's gradient over heatmap and text together, somewhere between real and fake."""
        between = real.lerp(fake, torch.rand_like(real[:, :1, :1, :1])).requires_grad_()
        sentence = sentence.detach().requires_grad_()
        gradients = torch.autograd.grad(self.critic(between, sentence).sum(), (between, sentence), create_graph=True)
        norms = [torch.linalg.vector_norm(g, dim=tuple(range(1, g.ndim)), dtype=torch.float32) for g in gradients]
        return torch.linalg.vector_norm(torch.stack(norms), dim=0)

    def generator_loss(self, batch: Batch) -> Terms:
        texts = {"matched": batch["sentence"]}
        if self.conditional:
            texts["interpolated"] = (batch["sentence"] + batch["other_sentence"]) / 2
        terms = {name: self._cost(self.critic(self.generate(text), text)) for name, text in texts.items()}
        return terms | {"loss": torch.stack(list(terms.values())).sum()}

    def _cost(self, scores: Tensor) -> Tensor:
        """Of scores that should be high."""
        return softplus(-scores).mean() if self.variant == "vanilla" else -scores.mean()
