"""The baseline: the residual MLP of Martinez et al., A simple yet effective baseline for 3d human pose estimation."""

from torch import Tensor, nn

from ..foundation import Batch, Terms

_WIDTH, _BLOCKS = 1024, 2


class Martinez(nn.Module):
    """Normalised keypoints to the same points in the camera's space, about the hips."""

    def __init__(self, dropout: float) -> None:
        super().__init__()

        def layer(inputs: int = _WIDTH) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.BatchNorm1d(_WIDTH), nn.ReLU(), nn.Dropout(dropout))

        self.first, self.last = layer(17 * 3), nn.Linear(_WIDTH, 17 * 3)
        self.blocks = nn.ModuleList(nn.Sequential(layer(), layer()) for _ in range(_BLOCKS))

    def forward(self, keypoints: Tensor) -> Tensor:
        state = self.first(keypoints.flatten(1))
        for block in self.blocks:
            state = state + block(state)
        return 0.2 * self.last(state).float().unflatten(1, (17, 3))  # it predicts in units of the points' spread

    def loss(self, batch: Batch) -> Terms:
        return {"loss": (self(batch["keypoints"]) - batch["points"]).square().mean()}
