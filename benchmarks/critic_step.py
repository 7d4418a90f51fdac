"""A WGAN critic step at the paper's size, in plain eager fp32 and with each speed-up of the trainer added.

python -m posewright.benchmarks.critic_step [STEPS]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ..training.foundation import TrainConfig, to_batch
from ..training.foundation.hardware import hardware_for
from ..training.foundation.report import report
from ..training.foundation.update import Update
from ..training.wgan.losses import Gan

_BATCH, _WARM_UP = 128, 5


def milliseconds(config: TrainConfig, steps: int) -> float:
    hardware, random = hardware_for(config), np.random.default_rng(0)
    gan = Gan("lp", width=32, sentence=300, penalty=150, conditional=True).to(hardware.device)
    update = Update(gan.objectives(5)[0], config, hardware)
    arrays = {name: random.normal(size=(_BATCH, 300)) for name in ("sentence", "other_sentence")}
    arrays["keypoints"] = random.uniform((0, 0, 1), (64, 64, 1), (_BATCH, 17, 3))

    def seconds(count: int) -> float:
        started = time.perf_counter()
        losses = [update(to_batch(arrays, hardware.device), 4e-4)["loss"] for _ in range(count)]
        losses[-1].item()  # waits for the GPU
        return time.perf_counter() - started

    seconds(_WARM_UP if hardware.cuda else 1)
    return 1000 * seconds(steps) / steps


def main() -> None:
    cuda = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="?", type=int, default=200 if cuda else 3)
    steps = max(parser.parse_args().steps, 1)
    plain = TrainConfig(run=Path(), clip=0, precision="fp32")
    configs = {"eager fp32": plain, "bf16": replace(plain, precision="bf16")}
    if cuda:
        configs["bf16 in a CUDA graph"] = replace(plain, precision="bf16", graphs=True)
    times = {name: milliseconds(config, steps) for name, config in configs.items()}
    rows = {name: {"ms": ms, "times faster": times["eager fp32"] / ms} for name, ms in times.items()}
    report({f"A critic step on {torch.cuda.get_device_name() if cuda else 'the CPU'}": rows})


if __name__ == "__main__":
    main()
