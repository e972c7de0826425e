"""Create and initialize networks without PyTorch's global random generator, which other threads share."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode


def create_uninitialized_model[T: nn.Module](constructor: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Call `constructor` without its random initialization, which takes longer than loading a checkpoint."""
    with _SkipInitialization():
        return constructor(*args, **kwargs)


@torch.no_grad()
def initialize_parameters(network: nn.Module, generator: torch.Generator) -> None:
    """Sample the values that PyTorch's constructors would, in the same order, from `generator`."""
    initialized_ids = set()  # a tied parameter belongs to two modules
    for module in network.modules():
        for parameter in module.parameters(recurse=False):
            if id(parameter) in initialized_ids:
                continue
            initialized_ids.add(id(parameter))
            if isinstance(module, nn.Embedding):
                parameter.normal_(generator=generator)
            elif isinstance(module, nn.Linear | nn.RNNBase):
                fan_in = module.in_features if isinstance(module, nn.Linear) else module.hidden_size
                bound = 1 / math.sqrt(fan_in)
                parameter.uniform_(-bound, bound, generator=generator)


class _SkipInitialization(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == "torch.nn.init":
            return kwargs["tensor"]
        return func(*args, **(kwargs or {}))
