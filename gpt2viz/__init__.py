"""See the real attention inside a from-scratch GPT-2. `docs/python.md` documents these names."""

import os

# Makes PyTorch request huge pages on Linux, which shortens a long trace by an eighth. Read on first use.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

lazy from gpt2viz.api.model import Model, load
lazy from gpt2viz.api.trace import Trace
lazy from gpt2viz.errors import InputError
lazy from gpt2viz.models.attention import AttentionHead, MultiHeadAttention, MultiHeadCausalAttention
lazy from gpt2viz.models.config import GPT2Config
lazy from gpt2viz.models.encoder_decoder import (
    TransformerDecoderBlock,
    TransformerEncoderBlock,
    sinusoidal_positions,
)
lazy from gpt2viz.models.gpt2 import MLP, DecoderBlock, GPT2Transformer, LayerNorm, predict_next_token
lazy from gpt2viz.plotting.causal_map import plot_causal_map
lazy from gpt2viz.ui.apps import create_app, launch_app
lazy from gpt2viz.ui.component import AttentionView

__all__ = [
    "MLP",
    "AttentionHead",
    "AttentionView",
    "DecoderBlock",
    "GPT2Config",
    "GPT2Transformer",
    "InputError",
    "LayerNorm",
    "Model",
    "MultiHeadAttention",
    "MultiHeadCausalAttention",
    "Trace",
    "TransformerDecoderBlock",
    "TransformerEncoderBlock",
    "create_app",
    "launch_app",
    "load",
    "plot_causal_map",
    "predict_next_token",
    "sinusoidal_positions",
]
