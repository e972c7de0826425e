"""softmax(QKᵀ/√d)V, shared by GPT-2 and the original Transformer.

Shapes: B batch, T query tokens, S key tokens, C model width, H heads, d = C / H.
"""

import math
from functools import lru_cache

import torch
from torch import Tensor, nn

from gpt2viz.models.config import GPT2Config
from gpt2viz.models.dropout import Dropout
from gpt2viz.models.kv_cache import KVCache
from gpt2viz.models.packed_linear import Linear


class AttentionHead(nn.Module):
    """Scaled dot-product attention. Leading axes are independent: pass one head, or all heads at once."""

    def __init__(self, causal: bool = True, dropout: float = 0.0) -> None:
        super().__init__()
        self.causal = causal
        self.softmax = nn.Softmax(dim=-1)  # a module, so that a forward hook can record the weights
        self.dropout = Dropout(dropout)

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        d = query.shape[-1]
        scores = (query / math.sqrt(d)) @ key.mT  # QKᵀ/√d, (..., T, S)
        if self.causal:
            mask_future_keys(scores)
        weights = self.softmax(scores)  # each row sums to 1
        return self.dropout(weights) @ value  # (..., T, d)


class MultiHeadAttention(nn.Module):
    """H attention heads in parallel, then a projection that mixes their outputs."""

    def __init__(self, d_model: int, n_heads: int, dropout: float = 0.0, causal: bool = False) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.qkv = Linear(d_model, 3 * d_model)
        self.heads = AttentionHead(causal, dropout)
        self.proj = Linear(d_model, d_model)

    def forward(self, x: Tensor, memory: Tensor | None = None, cache: KVCache | None = None) -> Tensor:
        """Self-attention on `x`, or cross-attention from `x` to `memory`. `cache` only saves time."""
        query, key, value = self.project_qkv(x)  # each (B, H, T, d)
        if memory is not None:
            _, key, value = self.project_qkv(memory)  # each (B, H, S, d)
        if cache is None:
            head_outputs = self.heads(query, key, value)  # (B, H, T, d)
        else:
            head_outputs = cache.compute_attention(self.heads, query, key, value)
        return self.project_output(head_outputs)  # (B, T, C)

    def project_qkv(self, x: Tensor) -> tuple[Tensor, ...]:
        B, T, _ = x.shape
        qkv = self.qkv(x).view(B, T, 3, self.n_heads, -1)  # (B, T, 3C) -> (B, T, 3, H, d)
        return qkv.permute(2, 0, 3, 1, 4).unbind()  # three of (B, H, T, d)

    def project_output(self, head_outputs: Tensor) -> Tensor:
        concatenated = head_outputs.transpose(1, 2).flatten(2)  # (B, H, T, d) -> (B, T, C)
        return self.proj(concatenated)


class MultiHeadCausalAttention(MultiHeadAttention):
    """GPT-2's attention: a token attends to itself and to the tokens before it."""

    def __init__(self, config: GPT2Config) -> None:
        super().__init__(config.n_embd, config.n_head, config.dropout, causal=True)


def mask_future_keys(scores: Tensor) -> None:
    """Add -inf, in place, where a key follows its query. The T queries are the last T of the S keys."""
    T, S = scores.shape[-2:]
    last_keys = scores if T == S else scores[..., -T:]
    last_keys += _create_causal_mask(T, scores.dtype, scores.device)


@lru_cache(maxsize=16)
def _create_causal_mask(size: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.full((size, size), -math.inf, dtype=dtype, device=device).triu_(1)
