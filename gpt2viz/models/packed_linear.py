"""`nn.Linear` with oneDNN's matrix product for CPU inference. Nothing here changes the result.

oneDNN is fastest when a weight has been reordered ("packed") in advance. The packed weight is a copy, so a
layer uses one only while it is frozen, which means that no other code can modify its weight. With gradients,
on a GPU, and in a PyTorch build without the operators, the layer is a plain `nn.Linear`.
"""

import math
import os
import platform
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gpt2viz.models.config import Activation

HAS_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and platform.machine().lower() in ("x86_64", "amd64")
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")  # both operators are private to PyTorch
    and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
)
# With AVX2, a product with a fused GELU takes three times as long as the two separate operations.
FUSE_ACTIVATION = torch.backends.cpu.get_cpu_capability() == "AVX512"
TYPICAL_ROW_COUNT = 64  # oneDNN chooses the packed layout for this batch size
GELU_CHUNK_SIZE = 200_000  # elements, so that the temporary tensor stays in the processor's cache
_GELU_LINEAR_TERM = 2 * math.sqrt(2 / math.pi)
_GELU_CUBIC_TERM = 0.044715 * _GELU_LINEAR_TERM
_GELU_LINEAR_TENSOR = torch.tensor(_GELU_LINEAR_TERM, device="cpu", dtype=torch.float32)


def _apply_tanh_gelu(x: Tensor) -> Tensor:
    """In place. (1 + tanh u) / 2 is sigmoid(2u), which PyTorch computes twice as fast with AVX2."""
    for chunk in x.view(-1).split(GELU_CHUNK_SIZE):
        doubled_argument = torch.addcmul(_GELU_LINEAR_TENSOR, chunk, chunk, value=_GELU_CUBIC_TERM).mul_(
            chunk
        )
        chunk.mul_(doubled_argument.sigmoid_())
    return x


ACTIVATION_FUNCTIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "gelu_tanh": partial(F.gelu, approximate="tanh"),
    "gelu": F.gelu,
    "relu": F.relu,
}
_IN_PLACE_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "gelu_tanh": _apply_tanh_gelu,
    "gelu": torch.ops.aten.gelu_.default,
    "relu": torch.relu_,
}
_ONEDNN_POST_OPERATIONS: dict[Activation | None, tuple[str, list[float], str]] = {
    None: ("none", [], ""),
    "gelu_tanh": ("gelu", [], "tanh"),
    "gelu": ("gelu", [], "none"),
    "relu": ("relu", [], ""),
}
_compute_onednn_product: Any = torch.ops.mkldnn._linear_pointwise.default if HAS_ONEDNN else None


class Linear(nn.Linear):
    """`activation(x @ weight.T + bias)`."""

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, activation: Activation | None = None
    ) -> None:
        super().__init__(in_features, out_features, bias)
        self.activation = activation
        self.is_frozen = False
        self.packed_weight: Tensor | None = None

    def forward(self, x: Tensor) -> Tensor:
        weight: Tensor = self.weight
        activation = self.activation
        if torch.is_grad_enabled() or not (_supports_onednn(x) and x.dtype == weight.dtype):
            output = F.linear(x, weight, self.bias)
            return ACTIVATION_FUNCTIONS[activation](output) if activation else output
        if self.is_frozen:
            weight = self.pack_weight(weight) if self.packed_weight is None else self.packed_weight
        if FUSE_ACTIVATION or activation is None:
            return _compute_product(x, weight, self.bias, activation)
        return _IN_PLACE_ACTIVATIONS[activation](_compute_product(x, weight, self.bias, None))

    def pack_weight(self, weight: Tensor) -> Tensor:
        """Store and return the packed form of `weight`, which must equal this layer's weight."""
        if not _supports_onednn(weight):
            return weight
        packed_weight: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), TYPICAL_ROW_COUNT)
        self.packed_weight = packed_weight
        return packed_weight

    def __getstate__(self) -> dict[str, Any]:
        """A packed tensor cannot be copied or pickled. A frozen copy packs its weight on first use."""
        return super().__getstate__() | {"packed_weight": None}


def set_frozen(network: nn.Module, is_frozen: bool) -> None:
    """Allow or forbid packed weights in every `Linear` of `network`, and discard the existing ones."""
    for layer in network.modules():
        if isinstance(layer, Linear):
            layer.is_frozen = is_frozen
            layer.packed_weight = None


@torch.inference_mode(False)
def make_weights_contiguous(network: nn.Module) -> None:
    """A weight that was loaded as a transposed view would be copied by every product that is not packed."""
    for layer in network.modules():
        if isinstance(layer, Linear) and not layer.weight.is_contiguous():
            layer.weight.data = layer.weight.data.contiguous()


def round_row_count(row_count: int) -> int:
    """Round up to one of 80 sizes for up to 1,024 rows, which adds 3% on average.

    For GPT-2, oneDNN compiles and keeps 3 MB of kernels, in 4 ms, for each number of rows.
    """
    significant_bits = 4 if row_count < 256 else 5
    step = 1 << max(0, row_count.bit_length() - significant_bits)
    return -(-row_count // step) * step


def _compute_product(x: Tensor, weight: Tensor, bias: Tensor | None, activation: Activation | None) -> Tensor:
    post_operation = _ONEDNN_POST_OPERATIONS[activation]
    row_count = x.shape[:-1].numel()
    padding = round_row_count(row_count) - row_count
    if not padding:
        return _compute_onednn_product(x, weight, bias, *post_operation)
    rows = torch.cat([x.reshape(row_count, -1), x.new_zeros(padding, x.shape[-1])])
    return _compute_onednn_product(rows, weight, bias, *post_operation)[:row_count].view(*x.shape[:-1], -1)


def limit_kernel_cache() -> None:
    """Keep one model's kernels in the whole process, not the default 1,024. Call before any product."""
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "256")


def _supports_onednn(tensor: Tensor) -> bool:
    return HAS_ONEDNN and tensor.is_cpu and tensor.dtype == torch.float32
