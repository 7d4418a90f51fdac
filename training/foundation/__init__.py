"""What every trainer shares. A model's own trainer is only its data, its loss and its export."""

from .checkpoint import Checkpoint
from .config import Flags, TrainConfig, option
from .trainer import fit, is_finished, to_batch
from .update import Batch, Objective, Terms

__all__ = [
    "Batch",
    "Checkpoint",
    "Flags",
    "Objective",
    "Terms",
    "TrainConfig",
    "fit",
    "is_finished",
    "option",
    "to_batch",
]
