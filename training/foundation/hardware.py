"""Where a run computes: the device, the precision, and the other processes of a torchrun."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import torch
import torch.distributed as distributed

from ...core.errors import PosewrightError
from .config import TrainConfig


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool
    rank: int = 0
    processes: int = 1

    @property
    def cuda(self) -> bool:
        return self.device.type == "cuda"

    def autocast(self) -> torch.autocast:
        """Without its cache of cast weights on a GPU, which a CUDA graph cannot record."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16, cache_enabled=not self.cuda)

    def seed(self, seed: int, step: int) -> np.random.Generator:
        """All chance in a step comes from the seed, the step and the rank, so resuming needs no generator's state."""
        random = np.random.default_rng([seed, step, self.rank])
        torch_seed = int(random.integers(2**63))
        torch.default_generator.manual_seed(torch_seed)
        if self.cuda:
            torch.cuda.manual_seed(torch_seed)
        return random

    def average(self, tensors: Sequence[torch.Tensor]) -> None:
        """Replace each tensor by its mean over the processes, in one exchange."""
        flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.processes
        distributed.all_reduce(flat)
        for tensor, mean in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))

    def anyone(self, condition: bool) -> bool:
        if self.processes == 1:
            return condition
        votes = torch.tensor([int(condition)])  # on the CPU, so that no step waits for the GPU to count them
        distributed.all_reduce(votes)
        return bool(votes)


def hardware_for(config: TrainConfig) -> Hardware:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise PosewrightError("CUDA cannot be used, because this torch finds no GPU.")
    if config.device != "cpu" and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        if device.index >= torch.cuda.device_count():
            raise PosewrightError(f"There are more processes than this machine's {torch.cuda.device_count()} GPUs.")
        torch.cuda.set_device(device)
        torch.backends.cudnn.deterministic = True  # or a resumed run would drift from an unbroken one
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device, native = torch.device("cpu"), torch.cpu._is_avx512_bf16_supported()
    bf16 = config.precision == "bf16" or (config.precision == "auto" and native)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return Hardware(device, bf16)
    if not distributed.is_initialized():  # once for all the stages of a training
        # Optimisers import this module, whose default arguments would then hold on to the group.
        # Its threads would outlive the interpreter, and now and then abort the process as it exits.
        import_module("torch.distributed.nn")
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return Hardware(device, bf16, distributed.get_rank(), distributed.get_world_size())
