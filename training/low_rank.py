"""A low-rank adapter beside each linear layer of a frozen transformer."""

import numpy as np
from torch import Tensor, nn


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, state: Tensor) -> Tensor:
        return self.base(state) + self.up(self.down(state))


def adapt(encoder: nn.Module, rank: int, first_layer: int = 0) -> None:
    """Freeze the encoder, and give its layers from `first_layer` on something to learn."""
    encoder.requires_grad_(False).eval()
    for path, module in list(encoder.named_modules()):
        layers = [int(part) for part in path.split(".") if part.isdigit()]
        if isinstance(module, nn.Linear) and layers and layers[0] >= first_layer:
            encoder.set_submodule(path, Adapted(module, rank))


def arrays_of(encoder: nn.Module, **others: Tensor) -> dict[str, np.ndarray]:
    """The adapter as the preparation of a model reads it, and any other weights."""
    for path, module in encoder.named_modules():
        if isinstance(module, Adapted):
            others |= {f"{path}.down": module.down.weight, f"{path}.up": module.up.weight}
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in others.items()}
