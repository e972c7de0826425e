"""The interface through which the rest of the package runs a network and locates its tensors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from gpt2viz.choices import AttentionType
from gpt2viz.models.attention import MultiHeadAttention
from gpt2viz.models.kv_cache import KVCache

Architecture = Literal["encoder", "decoder", "encoder-decoder"]
OutputType = Literal["tokens", "labels", "none"]
HookPoint = Literal[
    "residual_input",
    "query",
    "key",
    "value",
    "attention_scores",
    "attention_weights",
    "head_outputs",
    "attention_output",
    "mlp_hidden",
    "mlp_output",
    "residual_output",
]
# Each of these names an optional part of `ModelAdapter`.
Capability = Literal[
    "prefix_reuse",  # a pass can continue one sequence from its cached keys and values, in any layout
    "kv_cache",  # also several sequences at once, and the cache holds the `key` and `value` hook points
    "deferred_mlp",  # a pass can stop before the last MLP, which no attention weight depends on
    "final_norm",
    "embeddings",
    "output_projection",
    "block_layers",
    "replace_unembedding",
    "replace_modules",
    "linear_logits",  # the logits are the output of `unembedding`, neither rescaled nor capped
    "additive_residual",  # the final norm's input is the sum of the embeddings, attention and MLP outputs
]
PER_HEAD_HOOK_POINTS: frozenset[HookPoint] = frozenset(
    {"query", "key", "value", "attention_scores", "head_outputs"}
)


@dataclass(frozen=True)
class HookSite:
    """The location of a hook point's tensor in a network."""

    module_path: str  # has a `{layer}` placeholder
    side: Literal["input", "output"] = "output"
    tuple_index: int = 0  # used if that side of the module is a tuple
    chunk_index: int = 0  # selects one of `chunk_count` equal parts of the last axis
    chunk_count: int = 1
    layer_paths: tuple[str, ...] = ()  # if set, each layer's module, in place of `module_path`


class OutputProjection(NamedTuple):
    """The linear map from one layer's head outputs to the residual stream."""

    weight: Tensor  # (head, head width, model width)
    bias: Tensor  # (model width,)


class Embeddings(NamedTuple):
    token: Tensor  # (vocabulary, width)
    position: Tensor  # (context length, width); has no rows if the table is absent or unknown


class NormParameters(NamedTuple):
    """A LayerNorm, or an RMSNorm if not `is_centered`."""

    weight: Tensor  # (width,)
    bias: Tensor  # (width,)
    epsilon: float
    is_centered: bool = True

    def normalize_vectors(self, vectors: Tensor) -> Tensor:
        vectors = vectors.float()
        if self.is_centered:
            vectors = vectors - vectors.mean(-1, keepdim=True)
        return (
            vectors / (vectors.square().mean(-1, keepdim=True) + self.epsilon).sqrt() * self.weight
            + self.bias
        )


class BlockLayers(NamedTuple):
    """The stages of one pre-norm block, which can be called individually."""

    attention_norm: Callable[[Tensor], Tensor]
    attention: MultiHeadAttention
    mlp_norm: Callable[[Tensor], Tensor]
    mlp_up_projection: Callable[[Tensor], Tensor]
    mlp_activation: Callable[[Tensor], Tensor]
    mlp_down_projection: Callable[[Tensor], Tensor]


class ModelAdapter(ABC):
    """Holds only `module` and resolves submodules on each use, so it stays valid after a copy or an edit.

    In an encoder-decoder, `hook_sites` describes the encoder.
    """

    attention_sites: Mapping[AttentionType, HookSite]  # the `attention_weights` hook point
    hook_sites: Mapping[HookPoint, HookSite]
    read_only_hook_points: frozenset[HookPoint] = frozenset()  # can be recorded, but not replaced
    capabilities: frozenset[Capability] = frozenset()
    may_have_anomalies = False  # True if the weights need not be masked or normalized
    output_type: OutputType = "tokens"
    has_token_outputs = True  # False if the network has one output for the whole text
    labels: tuple[str, ...] = ()  # by id, if `output_type` is "labels"
    is_multi_label = False  # True if each label has its own sigmoid

    def __init__(self, module: nn.Module) -> None:
        self.module = module

    @property
    @abstractmethod
    def context_length(self) -> int: ...

    @property
    @abstractmethod
    def vocab_size(self) -> int: ...

    @property
    @abstractmethod
    def head_count(self) -> int: ...

    @property
    def unembedding(self) -> nn.Module:
        """The module that maps final hidden states to logits."""
        return self.module.get_submodule("lm_head")

    @abstractmethod
    def compute_hidden_states(
        self, token_ids: Tensor, memory: Tensor | None = None, cache: KVCache | None = None
    ) -> Tensor:
        """Return the input of `unembedding`, (1, token, width), or (1, 1, width) without `has_token_outputs`.

        An encoder-decoder takes the encoder's output as `memory`. `cache` needs `prefix_reuse`.
        """

    def compute_until_last_mlp(self, token_ids: Tensor, cache: KVCache) -> Tensor:
        """Return the residual stream before the last MLP, (1, token, width). Capability: `deferred_mlp`."""
        raise NotImplementedError

    def finish_hidden_states(self, residual: Tensor) -> Tensor:
        """Map any rows of `compute_until_last_mlp` to those of `compute_hidden_states`."""
        raise NotImplementedError

    def compute_logits(self, hidden: Tensor) -> Tensor:
        """Map final hidden states, (..., width), to logits."""
        return self.unembedding(hidden)

    @property
    def architecture(self) -> Architecture:
        if "cross" in self.attention_sites:
            return "encoder-decoder"
        return "decoder" if "decoder" in self.attention_sites else "encoder"

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.module.parameters())

    @property
    def layer_count(self) -> int:
        """The number of layers that `hook_sites` describes."""
        return len(self._get_layers(self.hook_sites["residual_input"]))

    def supports_all(self, *requirements: HookPoint | Capability) -> bool:
        return {"attention_weights", *self.hook_sites, *self.capabilities}.issuperset(requirements)

    def get_site_modules(self, site: HookSite) -> list[nn.Module]:
        """Return the module that `site` names, for each layer."""
        path_in_layer = site.module_path.partition("{layer}")[2].removeprefix(".")
        layers = self._get_layers(site)
        return list(map(attrgetter(path_in_layer), layers)) if path_in_layer else layers

    def view_activation(self, hook_point: HookPoint, tensor: Tensor) -> Tensor:
        """Return a view of a hook site's tensor, as (token, width) or (token, head, head width)."""
        site = self.hook_sites[hook_point]
        activation = tensor[0].unflatten(-1, (site.chunk_count, -1))[:, site.chunk_index]
        if hook_point in PER_HEAD_HOOK_POINTS:
            return activation.unflatten(-1, (self.head_count, -1))
        return activation

    def encode_source(self, token_ids: Tensor) -> Tensor:
        """Return an encoder-decoder's `memory`."""
        raise NotImplementedError

    def create_incremental_decoder(self, memory: Tensor) -> Callable[[Tensor], Tensor]:
        """Return a function from a growing target to hidden states that include its last token's."""
        return lambda token_ids: self.compute_hidden_states(token_ids, memory)

    @property
    def final_norm(self) -> nn.Module:
        """The normalization between the last layer and `unembedding`. Capability: `final_norm`."""
        raise NotImplementedError

    @property
    def embeddings(self) -> Embeddings:
        """The tables whose sum is the first layer's input. Capability: `embeddings`."""
        raise NotImplementedError

    def embed_token(self, token_id: int) -> Tensor:
        """Return a token's term in the first layer's input. Capability: `embeddings`."""
        return self.embeddings.token[token_id]

    def get_norm_parameters(self) -> NormParameters:
        """Describe `final_norm`. Capability: `additive_residual`."""
        raise NotImplementedError

    def get_attention_scale(self, layer: int) -> float | None:
        """Return the factor from query · key to a score, or None for the usual 1/√d."""
        return None

    def get_output_projection(self, layer: int) -> OutputProjection:
        """Capability: `output_projection`."""
        raise NotImplementedError

    def get_value_bias(self, layer: int) -> Tensor | None:
        """Return the bias in the `value` hook point, (head * head width,), or None if there is none."""
        return None

    def get_block_layers(self, layer: int) -> BlockLayers:
        """Capability: `block_layers`."""
        raise NotImplementedError

    def replace_unembedding(self, weight: nn.Parameter | None) -> ModelAdapter:
        """Return an adapter on the same body with `weight` as `lm_head`, or with a tied one if it is None.

        Capability: `replace_unembedding`.
        """
        raise NotImplementedError

    def replace_embeddings(self, embeddings: Embeddings) -> ModelAdapter:
        """Return an adapter on the same blocks, tied to new `embeddings`. Capability: `replace_modules`."""
        raise NotImplementedError

    def _get_layers(self, site: HookSite) -> list[nn.Module]:
        """Unlike `children()`, iterating a `ModuleList` keeps a layer that occurs twice."""
        return list(self.module.get_submodule(site.module_path.partition(".{layer}")[0]))  # type: ignore[call-overload]
