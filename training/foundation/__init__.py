"""What every trainer shares. A model's own trainer is only its data, its loss and its export."""

from .checkpoint import Checkpoint
from .config import TrainConfig, option
from .trainer import fit
from .update import Batch, Objective, Terms

__all__ = ["Batch", "Checkpoint", "Objective", "Terms", "TrainConfig", "fit", "option"]
