"""Assemble a `ModelRunner` from an adapter and a tokenizer, packing the weights that we loaded."""

import torch
from torch import nn

from gpt2viz.adapters.base import ModelAdapter
from gpt2viz.adapters.huggingface import MAX_STABLE_SCORE, create_huggingface_adapter
from gpt2viz.adapters.huggingface_io import replace_linear_layers
from gpt2viz.checkpoints.memory import has_memory_for_packing
from gpt2viz.checkpoints.options import LoadOptions
from gpt2viz.models.gpt2 import fuse_layer_norms
from gpt2viz.models.packed_linear import set_frozen
from gpt2viz.tokenization.tokenizer import Tokenizer
from gpt2viz.tracing.hooks import disable_autocast
from gpt2viz.tracing.runner import ModelRunner


def create_runner(name: str, adapter: ModelAdapter, tokenizer: Tokenizer) -> ModelRunner:
    """Added tokens beyond the embedding are common and harmless, so only a text that has one is refused."""
    if tokenizer.backend.get_vocab_size(with_added_tokens=False) > adapter.vocab_size:
        raise tokenizer.create_size_error(name, adapter.vocab_size)
    is_tied = adapter.supports_all("replace_unembedding") and (
        adapter.unembedding.get_parameter("weight").data_ptr() == adapter.embeddings.token.data_ptr()
    )
    return ModelRunner(name, adapter, tokenizer, "tied" if is_tied else "trained")


def create_huggingface_runner(
    name: str, network: nn.Module, tokenizer: Tokenizer, device: torch.device, options: LoadOptions
) -> ModelRunner:
    with disable_autocast():
        adapter = create_huggingface_adapter(
            network.to(device), tokenizer.separator_id, options.causal, options.context_length
        )
    if adapter.largest_score < MAX_STABLE_SCORE:
        replace_linear_layers(network)
    return create_packed_runner(name, adapter, tokenizer, device)


def create_packed_runner(
    name: str, adapter: ModelAdapter, tokenizer: Tokenizer, device: torch.device
) -> ModelRunner:
    fuse_layer_norms(adapter.module.to(device).eval())
    set_frozen(adapter.module, has_memory_for_packing(adapter.parameter_count))
    set_frozen(adapter.unembedding, False)  # for one row, packing would save 0.3 ms and double its memory
    return create_runner(name, adapter, tokenizer)
