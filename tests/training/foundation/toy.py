"""A trainer with everything that a resume must get right: dropout, batch norm, two optimisers and a schedule.

As a script it takes a run folder, and the step in which to kill itself.
"""

import os
import signal
import sys
from pathlib import Path

from safetensors.torch import save_file
from torch import nn

from posewright.training.foundation import Objective, TrainConfig, fit


def train(run, interrupt=lambda step: None, **options):
    def sample(random):
        interrupt(random.bit_generator.seed_seq.entropy[1])
        return {"x": random.normal(size=(16, 4))}

    def objectives(model):
        def loss(batch):
            return {"loss": (model(batch["x"]) - batch["x"]).square().mean()}

        return [
            Objective(loss, {model[:2]: 1, model[1]: 0.1}, "first"),
            Objective(loss, {model[3]: 1}, "last", every=3),
        ]

    def build():
        return nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.1), nn.Linear(8, 4))

    defaults = {"steps": 40, "warmup": 5, "save_every": 10, "log_every": 5, "learning_rate": 0.02, "device": "cpu"}
    return fit(TrainConfig(run=run, **defaults | options), build, sample, objectives)


if __name__ == "__main__":
    folder, fatal_step = Path(sys.argv[1]), int(sys.argv[2])
    trained = train(folder, lambda step: step == fatal_step and os.kill(os.getpid(), signal.SIGKILL))
    save_file(dict(trained.named_parameters()), folder / f"rank{os.environ.get('RANK', 0)}.safetensors")
