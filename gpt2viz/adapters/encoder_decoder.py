"""Adapt the original `Transformer` to the ModelAdapter interface."""

from collections.abc import Mapping

from torch import Tensor

from gpt2viz.adapters.base import AttentionType, HookPoint, HookSite, ModelAdapter
from gpt2viz.models.encoder_decoder import Transformer
from gpt2viz.models.kv_cache import KVCache


class EncoderDecoderAdapter(ModelAdapter):
    module: Transformer
    attention_sites: Mapping[AttentionType, HookSite] = {
        "encoder": HookSite("encoder.{layer}.attn.heads.softmax"),
        "decoder": HookSite("decoder.{layer}.attn.heads.softmax"),
        "cross": HookSite("decoder.{layer}.cross.heads.softmax"),
    }
    hook_sites: Mapping[HookPoint, HookSite] = {
        "residual_input": HookSite("encoder.{layer}", "input"),
        "residual_output": HookSite("encoder.{layer}"),
    }

    @property
    def context_length(self) -> int:
        return self.module.config.context

    @property
    def vocab_size(self) -> int:
        return self.module.config.vocab_size

    @property
    def head_count(self) -> int:
        return self.module.config.n_heads

    def encode_source(self, token_ids: Tensor) -> Tensor:
        return self.module.encode_source(token_ids)

    def compute_hidden_states(
        self, token_ids: Tensor, memory: Tensor | None = None, cache: KVCache | None = None
    ) -> Tensor:
        assert memory is not None
        return self.module.decode_target(token_ids, memory)
