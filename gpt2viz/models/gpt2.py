"""GPT-2, top-down: the model, a block, the MLP, LayerNorm. Attention is in `attention.py`.

The architecture has learned position embeddings, LayerNorm before each sub-layer and once more at the end,
an MLP four times as wide as the model with the tanh form of GELU, and `lm_head` tied to the token embedding.

Shapes: B batch, T tokens, C model width, V vocabulary.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gpt2viz.errors import InputError
from gpt2viz.models.attention import MultiHeadCausalAttention
from gpt2viz.models.config import GPT2Config
from gpt2viz.models.dropout import Dropout, use_evaluation_mode
from gpt2viz.models.kv_cache import KVCache
from gpt2viz.models.packed_linear import Linear
from gpt2viz.validation import validate_positive_number


class GPT2Transformer(nn.Module):
    def __init__(self, config: GPT2Config) -> None:
        super().__init__()
        self.config = config
        self.token_embedding = nn.Embedding(config.vocab_size, config.n_embd)
        self.position_embedding = nn.Embedding(config.block_size, config.n_embd)
        self.dropout = Dropout(config.dropout)
        self.blocks = nn.ModuleList(DecoderBlock(config) for _ in range(config.n_layer))
        self.ln_f = LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.lm_head = Linear(config.n_embd, config.vocab_size, bias=False)
        if config.tie_weights:
            self.lm_head.weight = self.token_embedding.weight  # one matrix embeds tokens and scores them

    def forward(self, idx: Tensor, targets: Tensor | None = None) -> tuple[Tensor, Tensor | None]:
        """Return next-token logits for the token ids `idx` (B, T), and their loss if `targets` is given."""
        logits = self.lm_head(self.compute_hidden_states(idx))  # (B, T, V)
        if targets is None:
            return logits, None
        return logits, F.cross_entropy(logits.flatten(0, 1), targets.flatten())

    def compute_hidden_states(self, idx: Tensor, cache: KVCache | None = None) -> Tensor:
        """Run everything before `lm_head`. With a `cache`, `idx` holds only the uncached tokens."""
        positions = range(idx.shape[1]) if cache is None else cache.positions
        token_count = max(positions, default=0) + 1
        if token_count > self.config.block_size:
            raise InputError(f"Got {token_count:,} tokens; block_size is {self.config.block_size:,}.")
        position_ids = torch.tensor(positions, device=idx.device)  # (T,)
        x = self.dropout(self.token_embedding(idx) + self.position_embedding(position_ids))  # (B, T, C)
        for block in self.blocks:
            x = block(x, cache)
        return self.ln_f(x)


class DecoderBlock(nn.Module):
    """Pre-norm: each sub-layer takes a normalized copy of the residual stream, and adds to the stream."""

    def __init__(self, config: GPT2Config) -> None:
        super().__init__()
        self.ln_1 = LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.attn = MultiHeadCausalAttention(config)
        self.ln_2 = LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.mlp = MLP(config)
        self.dropout = Dropout(config.dropout)

    def forward(self, x: Tensor, cache: KVCache | None = None) -> Tensor:
        x = x + self.dropout(self.attn(self.ln_1(x), cache=cache))
        x = x + self.dropout(self.mlp(self.ln_2(x)))
        return x


class MLP(nn.Module):
    """Transforms each token independently: expand, GELU, contract."""

    def __init__(self, config: GPT2Config) -> None:
        super().__init__()
        hidden_width = config.n_inner or 4 * config.n_embd
        self.fc1 = Linear(config.n_embd, hidden_width, activation=config.activation)
        self.fc2 = Linear(hidden_width, config.n_embd)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.fc1(x)  # GELU(xW₁ᵀ + b₁), (B, T, 4C)
        return self.fc2(hidden)  # (B, T, C)


class LayerNorm(nn.Module):
    """Normalizes each token's C values to mean 0 and variance 1, then scales and shifts them."""

    def __init__(self, width: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.eps = eps
        self.is_fused = False

    def forward(self, x: Tensor) -> Tensor:
        if self.is_fused:  # the formula below as one kernel; see `fuse_layer_norms`
            return torch.layer_norm(x, x.shape[-1:], self.weight, self.bias, self.eps)
        mean = x.mean(dim=-1, keepdim=True)
        variance = x.var(dim=-1, keepdim=True, correction=0)
        normalized = (x - mean) / torch.sqrt(variance + self.eps)
        return normalized * self.weight + self.bias


def fuse_layer_norms(network: nn.Module) -> None:
    """Switch every `LayerNorm` in `network` to PyTorch's faster kernel. Loading and training do this."""
    for module in network.modules():
        if isinstance(module, LayerNorm):
            module.is_fused = True


@torch.no_grad()
def predict_next_token(model: GPT2Transformer, input_ids: Tensor, temperature: float = 1.0) -> Tensor:
    """Return the most probable next id for each row of `input_ids`, with shape (B, 1).

    Uses the last `block_size` tokens, without dropout. `temperature` flattens or sharpens the probabilities
    and never changes which is largest. Raises `InputError` unless it is above 0.
    """
    validate_positive_number("temperature", temperature)
    with use_evaluation_mode(model):
        last_hidden = model.compute_hidden_states(input_ids[:, -model.config.block_size :])[:, -1]  # (B, C)
    return (model.lm_head(last_hidden) / temperature).argmax(dim=-1, keepdim=True)
