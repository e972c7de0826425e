"""The Muon optimizer (Jordan et al. 2024): momentum, with each matrix's update approximately orthogonalized.

`torch.optim.Muon` computes the same updates in bfloat16. A CPU without that type emulates it, which makes
training four times as slow. This implementation uses float32, and batches the matrices of each shape.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = 3.4445, -4.7750, 2.0315  # a quintic that moves every singular value toward 1


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the RMS of AdamW's, so that the two optimizers can share a learning rate."""

    def __init__(self, matrices: Sequence[nn.Parameter], lr: float, weight_decay: float) -> None:
        shapes = dict.fromkeys(matrix.shape for matrix in matrices)
        groups = [{"params": [matrix for matrix in matrices if matrix.shape == shape]} for shape in shapes]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices, learning_rate = group["params"], group["lr"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            momentum = group.setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = _orthogonalize_matrices(gradients.lerp_(momentum, MOMENTUM))  # Nesterov momentum
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - learning_rate * group["weight_decay"])
                matrix.sub_(update, alpha=0.2 * math.sqrt(max(matrix.shape)) * learning_rate)


def _orthogonalize_matrices(x: Tensor) -> Tensor:
    """Apply the Newton-Schulz iteration to a batch of matrices."""
    if x.shape[1] > x.shape[2]:
        return _orthogonalize_matrices(x.mT).mT
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
