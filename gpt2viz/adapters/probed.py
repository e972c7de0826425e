"""The base of the adapters for networks that we did not write: it probes a network, then runs it as it is."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from gpt2viz.adapters.base import (
    PER_HEAD_HOOK_POINTS,
    Embeddings,
    HookPoint,
    HookSite,
    ModelAdapter,
    NormParameters,
    OutputProjection,
)
from gpt2viz.adapters.hooks import HookRegistry, run_until_site
from gpt2viz.adapters.layout import Layer, measure_norm, read_output_projection
from gpt2viz.adapters.observer import AttentionObserver, stack_heads
from gpt2viz.adapters.probe import view_rows
from gpt2viz.adapters.value_bias import ValueBiasSite
from gpt2viz.errors import InputError
from gpt2viz.models.initialization import create_uninitialized_model
from gpt2viz.models.kv_cache import KVCache

MAX_CONTEXT_LENGTH = 1024  # the attention weights of SmolLM2's full 8,192 tokens would take 72 GB


@dataclass(frozen=True, eq=False)
class ObservedSite:
    """Presents a tensor that no module returns as the output of one `nn.Identity` for each layer."""

    operand: str  # a field of `AttentionCall`
    is_in_encoder: bool  # True if `encode_source` computes it
    layers: Sequence[Layer]
    modules: list[nn.Module]


class ProbedAdapter(ModelAdapter):
    """`discovery.configure_adapter` sets the attributes. Modules are stored by path and resolved on use."""

    may_have_anomalies = True
    read_only_hook_points = frozenset({"query", "key", "value", "attention_scores"})
    has_separate_encoder = False  # True for an encoder-decoder
    returns_final_weights = False  # True if weights that a module returns can be trusted at any length
    head_count: int = 0
    layer_count: int = 0
    vocab_size: int = 0
    context_length: int = 0

    def __init__(self, module: nn.Module) -> None:
        super().__init__(module)
        self.attention_sites, self.hook_sites = {}, {}
        self.observed_sites: dict[str, ObservedSite] = {}  # by `HookSite.module_path`
        self.softmax_counts: dict[bool, int] = {}  # by `ObservedSite.is_in_encoder`
        self.attention_scales: list[float] = []
        self.value_bias_sites: list[ValueBiasSite | None] = []
        self.largest_score = 0.0  # in magnitude, among the unmasked attention scores of the probe
        self.embedding_path: str | None = None
        self.final_norm_path: str | None = None
        self.unembedding_path: str | None = None  # None if the hidden states are the network's own output
        self.hidden_site: HookSite | None = None  # holds the input of the unembedding at every position
        self._identity = nn.Identity()

    @abstractmethod
    def call_network(self, token_ids: Tensor, memory: Any = None) -> Tensor:
        """Run the network's own `forward` on (1, token), and return its logits or last hidden states."""

    @property
    def unembedding(self) -> nn.Module:
        return self._get_module(self.unembedding_path)

    @property
    def final_norm(self) -> nn.Module:
        return self._get_module(self.final_norm_path)

    @property
    def embeddings(self) -> Embeddings:
        table = self._get_module(self.embedding_path).get_parameter("weight").detach()
        return Embeddings(table, table[:0])

    def embed_token(self, token_id: int) -> Tensor:
        return self._get_module(self.embedding_path)(torch.tensor([[token_id]], device=self.device))[0, 0]

    def get_norm_parameters(self) -> NormParameters:
        return measure_norm(self.final_norm, self.unembedding.get_parameter("weight"))

    def get_attention_scale(self, layer: int) -> float | None:
        return self.attention_scales[layer]

    def get_output_projection(self, layer: int) -> OutputProjection:
        path = self.hook_sites["head_outputs"].layer_paths[layer]
        return read_output_projection(self._get_module(path), self.head_count)

    def get_value_bias(self, layer: int) -> Tensor | None:
        site = self.value_bias_sites[layer]
        return None if site is None else site.read_bias(self.module)

    def get_site_modules(self, site: HookSite) -> list[nn.Module]:
        if site.layer_paths:
            return [self._get_module(path) for path in site.layer_paths]
        return self.observed_sites[site.module_path].modules

    def view_activation(self, hook_point: HookPoint, tensor: Tensor) -> Tensor:
        rows = view_rows(tensor)
        return rows.unflatten(-1, (self.head_count, -1)) if hook_point in PER_HEAD_HOOK_POINTS else rows

    def compute_hidden_states(
        self, token_ids: Tensor, memory: Tensor | None = None, cache: KVCache | None = None
    ) -> Tensor:
        with self.observe_attention(token_ids, is_in_encoder=False):
            return self.run_until_hidden_states(partial(self.call_network, token_ids, memory))

    def run_until_hidden_states(self, run_network: Callable[[], Tensor]) -> Tensor:
        """End the pass before it computes the logits of every position."""
        site = self.hidden_site
        hidden = (
            run_until_site(self._get_module(site.module_path), site, run_network) if site else run_network()
        )
        return view_rows(hidden)[None]

    def compute_logits(self, hidden: Tensor) -> Tensor:
        """If the network rescales or caps its logits, a one-token pass on `hidden` applies its own code."""
        if self.unembedding_path is None or self.supports_all("linear_logits"):
            return self.unembedding(hidden).float()
        hooks = HookRegistry()
        rows = hidden.reshape(1, -1, hidden.shape[-1])
        try:
            hooks.add_hook(self.unembedding, HookSite("", "input"), lambda _: rows, is_first=True)
            logits = self.call_network(torch.zeros(1, 1, dtype=torch.long, device=self.device))
        finally:
            hooks.remove_hooks()
        return logits.reshape(*hidden.shape[:-1], -1).float()

    def replace_unembedding(self, weight: nn.Parameter | None) -> Self:
        assert self.unembedding_path is not None
        original: Any = self.unembedding
        lm_head = create_uninitialized_model(nn.Linear, original.in_features, original.out_features, False)
        embedding = self._get_module(self.embedding_path).get_parameter("weight")
        lm_head.weight = embedding if weight is None else weight
        if original.bias is not None:
            lm_head.bias = nn.Parameter(original.bias.detach().clone())
        adapter = copy.copy(self)
        adapter.module = _copy_with_submodule(self.module, self.unembedding_path, lm_head.train(False))
        return adapter

    @contextmanager
    def observe_attention(self, token_ids: Tensor, is_in_encoder: bool) -> Iterator[None]:
        """Pass the block's attention tensors through the modules of each `ObservedSite` that has a hook."""
        sites = [
            site
            for site in self.observed_sites.values()
            if site.is_in_encoder == is_in_encoder and any(module._forward_hooks for module in site.modules)
        ]
        if not sites:
            with self.guard_forward_pass(token_ids):
                yield
            return
        indices = {index for site in sites for layer in site.layers for index in layer}
        observer = AttentionObserver(indices, any(site.operand != "weights" for site in sites))
        with self.guard_forward_pass(token_ids), observer:
            yield
        if not max(indices) < observer.call_count <= self.softmax_counts[is_in_encoder]:
            raise _create_structure_error()
        for site in sites:
            for layer, module in zip(site.layers, site.modules, strict=True):
                heads = stack_heads([observer.calls[index] for index in layer], site.operand)
                if heads is None:
                    raise _create_structure_error()
                module(heads[None] if site.operand == "weights" else heads.transpose(0, 1).flatten(1)[None])

    @contextmanager
    def guard_forward_pass(self, token_ids: Tensor) -> Iterator[None]:
        """Leave inference mode, in which a tensor that the network caches could never be trained with."""
        try:
            with torch.inference_mode(False), torch.no_grad():
                yield
        except InputError:
            raise
        except Exception as error:  # the network is arbitrary code
            cause = f"{type(error).__name__}: {error}"
            raise InputError(
                f"The forward pass of {type(self.module).__name__} failed on {token_ids.numel()} token ids. "
                f"{cause}",
                "forward_failed",
                count=token_ids.numel(),
                cause=cause,
            ) from error

    def _get_module(self, path: str | None) -> nn.Module:
        try:
            return self._identity if path is None else self.module.get_submodule(path)
        except AttributeError:
            raise _create_structure_error() from None


def _create_structure_error() -> InputError:
    return InputError(
        "The network's layers differ from those found when it was loaded. Call gpt2viz.load on it again.",
        "structure_changed",
    )


def _copy_with_submodule(parent: nn.Module, path: str, replacement: nn.Module) -> nn.Module:
    """Copy only the modules along `path`; the copies share all parameters and other submodules."""
    name, _, remaining_path = path.partition(".")
    if remaining_path:
        replacement = _copy_with_submodule(parent.get_submodule(name), remaining_path, replacement)
    parent_copy = copy.copy(parent)
    parent_copy._modules = {**parent._modules, name: replacement}
    return parent_copy
