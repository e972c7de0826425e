"""Record the attention that an arbitrary forward pass forms, from the PyTorch functions that it calls.

Shapes: H heads, T query tokens, S key tokens, d head width. The batch size is always 1.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode, redispatch_function

from gpt2viz.adapters.hooks import get_hook_scope

SOFTMAX_FUNCTIONS = {F.softmax, torch.softmax, Tensor.softmax, torch.special.softmax}
PRODUCT_NAMES = {"matmul", "__matmul__", "linalg_matmul", "mm", "bmm", "baddbmm"}


@dataclass(eq=False)
class AttentionCall:
    """One softmax or fused attention. An operand is None if it was not identified or not requested."""

    weights: Tensor  # (..., T, S), as multiplied with the values
    scores: Tensor | None = None  # (..., T, S), the input of the softmax
    query: Tensor | None = None  # (..., T, d)
    key: Tensor | None = None  # (..., S, d)
    value: Tensor | None = None  # (..., S, d)


class AttentionObserver(TorchFunctionMode):
    """Numbers every softmax and fused attention on this thread, and records those in `indices` (or all).

    It never changes a result.
    """

    def __init__(self, indices: Collection[int] | None = None, keeps_operands: bool = True) -> None:
        super().__init__()
        self.calls: dict[int, AttentionCall] = {}
        self.call_count = 0
        self._scope = get_hook_scope()
        self._indices = indices
        self._keeps_operands = keeps_operands
        self._last_factors: Sequence[Tensor] = ()
        # By id: the tensors derived from a softmax that has not been multiplied with its values yet.
        self._pending: dict[int, tuple[Tensor, AttentionCall]] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is F.multi_head_attention_forward:
            with self:  # a mode is inactive inside its own handler, which would hide the inner calls
                return redispatch_function(func, types, args, kwargs)
        output = func(*args, **kwargs)
        if get_hook_scope() is self._scope:
            self.observe_call(func, args, kwargs, output)
        return output

    def observe_call(self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any], output: Any) -> None:
        if not isinstance(output, Tensor):
            return
        name = getattr(func, "__name__", "")
        if func in SOFTMAX_FUNCTIONS or func is F.scaled_dot_product_attention:
            if self._indices is None or self.call_count in self._indices:
                if func in SOFTMAX_FUNCTIONS:
                    call = self._record_softmax(args[0] if args else kwargs["input"], output)
                else:
                    call = _compute_fused_attention(*args, **kwargs)
                self.calls[self.call_count] = call if self._keeps_operands else _remove_operands(call)
            self.call_count += 1
        elif name in PRODUCT_NAMES and len(args) >= 2:
            self._record_product(args[1:3] if name == "baddbmm" else args[:2])
        elif name == "tanh":  # soft-capped scores are not a scaled product, however small they are
            self._last_factors = ()
        elif self._pending:
            self._follow_weights(args, output, is_einsum=name == "einsum")

    def _record_softmax(self, scores: Tensor, weights: Tensor) -> AttentionCall:
        call = AttentionCall(weights, scores)
        if self._last_factors and self._last_factors[1].dim() >= 2:
            call.query, call.key = self._last_factors[0], self._last_factors[1].mT
        self._last_factors = ()
        self._pending[id(weights)] = weights, call
        return call

    def _record_product(self, factors: Sequence[Tensor]) -> None:
        if id(factors[0]) in self._pending:
            self._finish_call(*self._pending[id(factors[0])], value=factors[1])
        else:
            self._last_factors = factors

    def _follow_weights(self, args: Any, output: Tensor, is_einsum: bool) -> None:
        """A mask, a cast or a slice after the softmax changes the weights that the values receive."""
        for tensor in iterate_tensors(args if is_einsum else [arg for arg in args if torch.is_tensor(arg)]):
            if id(tensor) not in self._pending:
                continue
            call = self._pending[id(tensor)][1]
            if is_einsum:
                self._finish_call(tensor, call, value=None)
            elif output.shape[-2:-1] == tensor.shape[-2:-1] and output.numel() <= tensor.numel():
                self._pending[id(output)] = output, call
            return

    def _finish_call(self, weights: Tensor, call: AttentionCall, value: Tensor | None) -> None:
        call.weights = weights
        call.value = value if self._keeps_operands else None
        self._pending = {key: entry for key, entry in self._pending.items() if entry[1] is not call}


def iterate_tensors(values: Any) -> Iterator[Tensor]:
    """Yield the tensors in arbitrarily nested lists and tuples."""
    if isinstance(values, Tensor):
        yield values
    elif isinstance(values, list | tuple):
        for value in values:
            yield from iterate_tensors(value)


def stack_heads(calls: Sequence[AttentionCall], operand: str) -> Tensor | None:
    """Return one operand of a layer's calls as (H, rows, columns), with shared key heads repeated."""
    parts = []
    for call in calls:
        tensor: Tensor | None = getattr(call, operand)
        if tensor is None or tensor.dim() < 2:
            return None
        heads = tensor.reshape(-1, *tensor.shape[-2:])
        group_size = call.weights.shape[:-2].numel() // len(heads)
        parts.append(heads.repeat_interleave(group_size, 0) if group_size > 1 else heads)
    if len({part.shape[1:] for part in parts}) > 1:
        return None
    return parts[0] if len(parts) == 1 else torch.cat(parts)


def _remove_operands(call: AttentionCall) -> AttentionCall:
    call.scores = call.query = call.key = call.value = None
    return call


def _compute_fused_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> AttentionCall:
    """Return the weights that `scaled_dot_product_attention`, whose signature this has, never stores."""
    if enable_gqa:
        key = key.repeat_interleave(query.shape[-3] // key.shape[-3], -3)
    scores = query.float() @ key.float().mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        scores.masked_fill_(scores.new_ones(scores.shape[-2:], dtype=torch.bool).triu(1), -math.inf)
    if attn_mask is not None:
        is_boolean = attn_mask.dtype == torch.bool
        scores = scores.masked_fill(~attn_mask, -math.inf) if is_boolean else scores + attn_mask
    weights = scores.softmax(-1).masked_fill_(scores.isneginf().all(-1, keepdim=True), 0)
    return AttentionCall(weights, scores, query, key, value)
