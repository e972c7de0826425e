"""Dropout with a faster CPU mask, and a context manager that disables dropout."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Dropout(nn.Dropout):
    """`nn.Dropout` spends a quarter of a CPU training step on sampling its mask."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.p == 0:
            return x
        if not x.is_cpu or self.p == 1:
            return F.dropout(x, self.p)
        # One random 64-bit integer supplies 16 bits for each of four elements.
        random_bits = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        samples = random_bits.view(torch.int16)[: x.numel()].view(x.shape)
        keep_mask = samples >= int(self.p * 2**16) - 2**15
        return x * keep_mask.to(x.dtype) / (1 - self.p)


@contextmanager
def use_evaluation_mode(network: nn.Module) -> Iterator[None]:
    """Put every submodule in evaluation mode, and restore each submodule's own mode on exit."""
    training_modules = [module for module in network.modules() if module.training]
    try:
        for module in training_modules:
            module.training = False
        yield
    finally:
        for module in training_modules:
            module.training = True
