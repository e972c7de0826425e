"""The Transformer of Vaswani et al. 2017: an encoder and a decoder, on the same attention as GPT-2.

It differs from GPT-2 in its fixed sinusoidal positions, ReLU, and LayerNorm after each residual sum.

Shapes: B batch, S source tokens, T target tokens, C model width.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gpt2viz.models.attention import MultiHeadAttention
from gpt2viz.models.dropout import Dropout
from gpt2viz.models.gpt2 import LayerNorm
from gpt2viz.models.packed_linear import Linear


@dataclass(frozen=True)
class TransformerConfig:
    """The field names are keys of a stored `config.json`."""

    vocab_size: int
    context: int
    d_model: int
    n_heads: int
    d_ffn: int
    n_layers: int
    dropout: float = 0.0


class Transformer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.config = config
        block_arguments = config.d_model, config.n_heads, config.d_ffn, config.dropout
        # PyTorch initializes an embedding as N(0, 1), the scale that the paper reaches by multiplying by √C.
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(
            TransformerEncoderBlock(*block_arguments) for _ in range(config.n_layers)
        )
        self.decoder = nn.ModuleList(
            TransformerDecoderBlock(*block_arguments) for _ in range(config.n_layers)
        )
        self.lm_head = Linear(config.d_model, config.vocab_size)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Return next-token logits for each target position, (B, T, vocabulary)."""
        return self.lm_head(self.decode_target(target, self.encode_source(source)))

    def encode_source(self, source: Tensor) -> Tensor:
        x = self.embed_tokens(source)  # (B, S, C)
        for block in self.encoder:
            x = block(x)
        return x

    def decode_target(self, target: Tensor, memory: Tensor) -> Tensor:
        x = self.embed_tokens(target)  # (B, T, C)
        for block in self.decoder:
            x = block(x, memory)
        return x

    def embed_tokens(self, token_ids: Tensor) -> Tensor:
        positions = sinusoidal_positions(token_ids.shape[1], self.config.d_model)
        return self.dropout(self.embedding(token_ids) + positions.to(token_ids.device))


class TransformerEncoderBlock(nn.Module):
    """Post-norm: add a sub-layer's output to its input, then normalize the sum. No mask."""

    def __init__(self, d_model: int, n_heads: int, d_ffn: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.attn = MultiHeadAttention(d_model, n_heads, dropout)
        self.ln_1 = LayerNorm(d_model)
        self.ffn = create_feed_forward(d_model, d_ffn)
        self.ln_2 = LayerNorm(d_model)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        x = self.ln_1(x + self.dropout(self.attn(x)))
        x = self.ln_2(x + self.dropout(self.ffn(x)))
        return x


class TransformerDecoderBlock(nn.Module):
    """Causal self-attention on the target, then cross-attention to the encoded source (`memory`)."""

    def __init__(self, d_model: int, n_heads: int, d_ffn: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.attn = MultiHeadAttention(d_model, n_heads, dropout, causal=True)
        self.ln_1 = LayerNorm(d_model)
        self.cross = MultiHeadAttention(d_model, n_heads, dropout)
        self.ln_2 = LayerNorm(d_model)
        self.ffn = create_feed_forward(d_model, d_ffn)
        self.ln_3 = LayerNorm(d_model)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, memory: Tensor) -> Tensor:
        x = self.ln_1(x + self.dropout(self.attn(x)))
        x = self.ln_2(x + self.dropout(self.cross(x, memory)))
        x = self.ln_3(x + self.dropout(self.ffn(x)))
        return x


def create_feed_forward(d_model: int, d_ffn: int) -> nn.Sequential:
    return nn.Sequential(Linear(d_model, d_ffn, activation="relu"), Linear(d_ffn, d_model))


def sinusoidal_positions(length: int, d_model: int) -> Tensor:
    """(length, d_model). Columns 2i and 2i + 1 are the sine and cosine of position / 10000^(2i / d_model)."""
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, d_model, 2) / d_model)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :d_model]
