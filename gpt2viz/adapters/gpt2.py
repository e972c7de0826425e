"""Adapt `GPT2Transformer` to the ModelAdapter interface."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from torch import Tensor, nn
from torch.nn import functional as F

from gpt2viz.adapters.base import (
    AttentionType,
    BlockLayers,
    Capability,
    Embeddings,
    HookPoint,
    HookSite,
    ModelAdapter,
    NormParameters,
    OutputProjection,
)
from gpt2viz.adapters.hooks import run_until_site
from gpt2viz.models.gpt2 import GPT2Transformer
from gpt2viz.models.initialization import create_uninitialized_model
from gpt2viz.models.kv_cache import KVCache
from gpt2viz.models.packed_linear import ACTIVATION_FUNCTIONS, Linear


class GPT2Adapter(ModelAdapter):
    module: GPT2Transformer
    attention_sites: Mapping[AttentionType, HookSite] = {
        "decoder": HookSite("blocks.{layer}.attn.heads.softmax")
    }
    hook_sites: Mapping[HookPoint, HookSite] = {
        "residual_input": HookSite("blocks.{layer}", "input"),
        "query": HookSite("blocks.{layer}.attn.qkv", chunk_index=0, chunk_count=3),
        "key": HookSite("blocks.{layer}.attn.qkv", chunk_index=1, chunk_count=3),
        "value": HookSite("blocks.{layer}.attn.qkv", chunk_index=2, chunk_count=3),
        "head_outputs": HookSite("blocks.{layer}.attn.proj", "input"),
        "attention_output": HookSite("blocks.{layer}.attn"),
        "mlp_hidden": HookSite("blocks.{layer}.mlp.fc2", "input"),
        "mlp_output": HookSite("blocks.{layer}.mlp"),
        "residual_output": HookSite("blocks.{layer}"),
    }
    capabilities = frozenset(get_args(Capability))

    @property
    def context_length(self) -> int:
        return self.module.config.block_size

    @property
    def vocab_size(self) -> int:
        return self.module.config.vocab_size

    @property
    def head_count(self) -> int:
        return self.module.config.n_head

    @property
    def final_norm(self) -> nn.Module:
        return self.module.ln_f

    @property
    def embeddings(self) -> Embeddings:
        return Embeddings(
            self.module.token_embedding.weight.detach(), self.module.position_embedding.weight.detach()
        )

    def compute_hidden_states(
        self, token_ids: Tensor, memory: Tensor | None = None, cache: KVCache | None = None
    ) -> Tensor:
        return self.module.compute_hidden_states(token_ids, cache)

    def compute_until_last_mlp(self, token_ids: Tensor, cache: KVCache) -> Tensor:
        last_block: Any = self.module.blocks[-1]
        run_network = partial(self.compute_hidden_states, token_ids, cache=cache)
        return run_until_site(last_block.ln_2, HookSite("", "input"), run_network)

    def finish_hidden_states(self, residual: Tensor) -> Tensor:
        last_block: Any = self.module.blocks[-1]
        return self.module.ln_f(residual + last_block.mlp(last_block.ln_2(residual)))

    def get_norm_parameters(self) -> NormParameters:
        norm = self.module.ln_f
        return NormParameters(norm.weight.detach(), norm.bias.detach(), norm.eps)

    def get_output_projection(self, layer: int) -> OutputProjection:
        projection: Any = self.module.get_submodule(f"blocks.{layer}.attn.proj")
        weight = projection.weight.detach().T.unflatten(0, (self.head_count, -1))
        return OutputProjection(weight, projection.bias.detach())

    def get_value_bias(self, layer: int) -> Tensor:
        return self.module.get_parameter(f"blocks.{layer}.attn.qkv.bias").detach().chunk(3)[2]

    def get_block_layers(self, layer: int) -> BlockLayers:
        block: Any = self.module.blocks[layer]
        return BlockLayers(
            attention_norm=block.ln_1,
            attention=block.attn,
            mlp_norm=block.ln_2,
            mlp_up_projection=partial(F.linear, weight=block.mlp.fc1.weight, bias=block.mlp.fc1.bias),
            mlp_activation=ACTIVATION_FUNCTIONS[block.mlp.fc1.activation],
            mlp_down_projection=block.mlp.fc2,
        )

    def replace_unembedding(self, weight: nn.Parameter | None) -> GPT2Adapter:
        return GPT2Adapter(_set_lm_head(_copy_shallow(self.module), weight))

    def replace_embeddings(self, embeddings: Embeddings) -> GPT2Adapter:
        network = _copy_shallow(self.module)
        network.token_embedding = nn.Embedding.from_pretrained(embeddings.token)
        network.position_embedding = nn.Embedding.from_pretrained(embeddings.position)
        return GPT2Adapter(_set_lm_head(network, None))


def _copy_shallow(network: GPT2Transformer) -> GPT2Transformer:
    """Return a network with the same submodules, which can be replaced without changing the original."""
    network_copy = copy.copy(network)
    network_copy._modules = dict(network._modules)
    return network_copy


def _set_lm_head(network: GPT2Transformer, weight: nn.Parameter | None) -> GPT2Transformer:
    config = network.config
    network.config = replace(config, tie_weights=weight is None)
    network.lm_head = create_uninitialized_model(Linear, config.n_embd, config.vocab_size, bias=False)
    network.lm_head.weight = network.token_embedding.weight if weight is None else weight
    network.lm_head.train(network.training)
    return network
