"""Adapt any Hugging Face transformers text model to the ModelAdapter interface."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from torch import Tensor, nn
lazy import transformers  # the import takes seconds, and GPT-2 does not need it

from gpt2viz.adapters import discovery, layout
from gpt2viz.adapters.base import AttentionType, OutputType
from gpt2viz.adapters.probe import run_probe
from gpt2viz.adapters.probed import MAX_CONTEXT_LENGTH, ProbedAdapter
from gpt2viz.adapters.tolerance import is_close
from gpt2viz.errors import InputError
from gpt2viz.models.dropout import use_evaluation_mode
from gpt2viz.models.kv_cache import KVCache, LayerKVCache, SequenceSegment

# With larger attention scores, such as Pythia's, a change of rounding alone moves a weight by more than 1e-4.
# Such a network keeps its own linear layers, and always runs the whole text.
MAX_STABLE_SCORE = 1_000
DEFAULT_CONTEXT_LENGTH = 512  # for relative positions, which have no limit of their own
OBSERVABLE_IMPLEMENTATIONS = "eager", "sdpa"
# Requesting outputs would make transformers install permanent hooks on the model.
CALL_OPTIONS = {"output_attentions": False, "output_hidden_states": False, "return_dict": True}


class EncodedSource(NamedTuple):
    token_ids: Tensor  # a classifier locates the end token in these
    hidden: Tensor


class HuggingFaceAdapter(ProbedAdapter):
    module: Any
    returns_final_weights = True
    separator_id: int | None = None  # the tokens after its first occurrence are the second segment

    def call_network(self, token_ids: Tensor, memory: Any = None, cache: Any = None) -> Tensor:
        arguments: dict[str, Any] = {"input_ids": token_ids}
        if memory is not None:
            arguments = {
                "input_ids": memory.token_ids if self.output_type == "labels" else None,
                "encoder_outputs": transformers.modeling_outputs.BaseModelOutput(memory.hidden),
                "decoder_input_ids": token_ids,
            }
        elif self.separator_id is not None:
            is_separator = (token_ids == self.separator_id).long()
            arguments["token_type_ids"] = (is_separator.cumsum(1) - is_separator).clamp_max(1)
        if cache is not None:
            arguments["cache"] = cache
        if hasattr(self.module.config.get_text_config(), "use_cache"):
            arguments["use_cache"] = cache is not None
        with self._use_observable_attention():
            if self.output_type == "none":
                return self.module.base_model(**arguments, **CALL_OPTIONS).last_hidden_state
            return self.module(**arguments, **CALL_OPTIONS).logits

    def compute_hidden_states(
        self, token_ids: Tensor, memory: Tensor | None = None, cache: KVCache | None = None
    ) -> Tensor:
        if cache is None or not self.supports_all("prefix_reuse"):
            return super().compute_hidden_states(token_ids, memory)
        [segment] = cache.segments
        with self.observe_attention(token_ids, is_in_encoder=False):
            network_cache = transformers.DynamicCache()  # without a config, no layer keeps only a window
            for layer, (key, value) in enumerate(segment.cached_layers):
                network_cache.update(key, value, layer)
            hidden = self.run_until_hidden_states(partial(self.call_network, token_ids, None, network_cache))
        segment.updated_layers += [LayerKVCache(layer.keys, layer.values) for layer in network_cache.layers]
        return hidden

    def call_encoder(self, token_ids: Tensor) -> Tensor:
        with self._use_observable_attention():
            return self.module.get_encoder()(input_ids=token_ids, **CALL_OPTIONS).last_hidden_state

    def encode_source(self, token_ids: Tensor) -> Any:
        with self.observe_attention(token_ids, is_in_encoder=True):
            return EncodedSource(token_ids, self.call_encoder(token_ids))

    def create_incremental_decoder(self, memory: Any) -> Callable[[Tensor], Tensor]:
        cache = transformers.EncoderDecoderCache(transformers.DynamicCache(), transformers.DynamicCache())

        def decode_target(token_ids: Tensor) -> Tensor:
            new_ids = token_ids[:, cache.get_seq_length() :]
            with self.guard_forward_pass(token_ids):
                return self.run_until_hidden_states(partial(self.call_network, new_ids, memory, cache))

        return decode_target

    @contextmanager
    def _use_observable_attention(self) -> Iterator[None]:
        """Flash and flex attention run in kernels of their own, so a pass uses eager attention instead."""
        implementation = self.module.config._attn_implementation
        if implementation in OBSERVABLE_IMPLEMENTATIONS:
            yield
            return
        self.module.config._attn_implementation = "eager"
        try:
            yield
        finally:
            self.module.config._attn_implementation = implementation


def is_transformers_model(module: nn.Module) -> bool:
    modeling = sys.modules.get("transformers.modeling_utils")  # not imported unless the caller has done so
    return modeling is not None and isinstance(module, modeling.PreTrainedModel)


def create_huggingface_adapter(
    module: Any, separator_id: int | None, causal: bool | None = None, context_length: int | None = None
) -> HuggingFaceAdapter:
    """`separator_id` is the token that ends the first segment of a pair, if the tokenizer has segments."""
    name = type(module).__name__
    if module.main_input_name != "input_ids":
        message = f"{name} takes {module.main_input_name}, not token ids; only text models are supported."
        raise InputError(message, "not_text_model", model=name)
    config = module.config.get_text_config()
    adapter = HuggingFaceAdapter(module)
    embedding = module.get_input_embeddings()
    adapter.embedding_path = next(path for path, child in module.named_modules() if child is embedding)
    adapter.vocab_size = len(embedding.weight)
    adapter.context_length = context_length or _get_context_length(module, config)
    adapter.output_type = _get_output_type(module)
    if adapter.output_type == "labels":
        adapter.labels = tuple(str(label) for _, label in sorted(module.config.id2label.items()))
        is_multi_label = module.config.problem_type == "multi_label_classification"
        adapter.is_multi_label = is_multi_label or len(adapter.labels) == 1
    if (getattr(config, "type_vocab_size", None) or 0) > 1:
        adapter.separator_id = separator_id
    inputs = discovery.create_probe_inputs(adapter)
    with use_evaluation_mode(module):
        if module.config.is_encoder_decoder and hasattr(module.base_model, "decoder"):
            _configure_encoder_decoder(adapter, inputs)
            return adapter
        probes = [discovery.probe_network(adapter, token_ids) for token_ids in inputs]
        if causal is None:
            is_masked = not discovery.has_future_weight(probes[0], discovery.require_layers(adapter, probes))
            causal = is_masked or name.endswith("ForCausalLM")
        discovery.configure_adapter(adapter, inputs, probes, causal)
        if causal and adapter.has_token_outputs and adapter.largest_score < MAX_STABLE_SCORE:
            adapter.capabilities |= {"prefix_reuse"}
            if not _is_continuation_exact(adapter, inputs[0]):
                adapter.capabilities -= {"prefix_reuse"}
    return adapter


def _is_continuation_exact(adapter: HuggingFaceAdapter, token_ids: Tensor) -> bool:
    """Return whether a pass that continues a truncated cache reproduces the full pass."""
    if any(_has_length_dependent_positions(module) for module in adapter.module.modules()):
        return False
    token_count = token_ids.numel()
    prefix_count = token_count // 2
    full_segment = SequenceSegment((), token_count)
    try:
        expected = adapter.compute_hidden_states(token_ids)
        adapter.compute_hidden_states(token_ids, cache=KVCache([full_segment]))
        layers = full_segment.updated_layers
        if not layers or any(
            tensor is None or tensor.shape[2] != token_count for layer in layers for tensor in layer
        ):
            return False
        segment = SequenceSegment(
            [layer.truncate_to(prefix_count) for layer in layers], token_count - prefix_count
        )
        hidden = adapter.compute_hidden_states(token_ids[:, prefix_count:], cache=KVCache([segment]))
    except InputError:  # the network has another kind of cache, or none
        return False
    return is_close(hidden, expected[:, prefix_count:])


def _has_length_dependent_positions(module: nn.Module) -> bool:
    """These rotary embeddings rescale every position once a text passes a length that no probe reaches."""
    rope_type = str(getattr(module, "rope_type", ""))  # one name, or a dict of names by layer type
    return "dynamic" in rope_type or "longrope" in rope_type


def _configure_encoder_decoder(adapter: HuggingFaceAdapter, inputs: list[Tensor]) -> None:
    adapter.has_separate_encoder = True
    encoder_probes, decoder_probes, memories = [], [], []
    for token_ids in inputs:
        if adapter.output_type == "labels":
            token_ids[0, -1] = adapter.module.config.eos_token_id
        with adapter.guard_forward_pass(token_ids):
            probe = run_probe(adapter.module, partial(adapter.call_encoder, token_ids), token_ids.numel())
        encoder_probes.append(probe)
        memories.append(EncodedSource(token_ids, probe.output))
        decoder_probes.append(discovery.probe_network(adapter, token_ids, memories[-1]))
    encoder_layers = discovery.require_layers(adapter, encoder_probes)
    decoder_layers = discovery.require_layers(adapter, decoder_probes)
    cross_layers = [
        layer for layer in decoder_layers if discovery.has_future_weight(decoder_probes[0], [layer])
    ]
    groups: dict[AttentionType, Any] = {
        "encoder": (encoder_probes[0], encoder_layers),
        "decoder": (decoder_probes[0], [layer for layer in decoder_layers if layer not in cross_layers]),
        "cross": (decoder_probes[0], cross_layers),
    }
    if not all(layers for _, layers in groups.values()):
        name = type(adapter.module).__name__
        message = f"The decoder of {name} must have causal self-attention and cross-attention."
        raise InputError(message, "no_attention", model=name)
    adapter.attention_sites = {
        attention_type: discovery.create_attention_site(adapter, attention_type, *group)
        for attention_type, group in groups.items()
    }
    adapter.hook_sites = layout.create_hook_sites(layout.find_blocks(*groups["encoder"]), None, None)
    adapter.has_token_outputs = adapter.output_type != "labels"
    if adapter.output_type == "tokens":
        discovery.configure_unembedding(adapter, decoder_probes[0], inputs[0], memories[0])


def _get_output_type(module: Any) -> OutputType:
    """Heads for question answering, multiple choice, pretraining and regression give no probabilities."""
    class_names = " ".join(base.__name__ for base in type(module).__mro__)
    if "ForSequenceClassification" in class_names or "ForTokenClassification" in class_names:
        return "none" if module.config.problem_type == "regression" else "labels"
    has_lm_head = module.base_model is not module and module.get_output_embeddings() is not None
    has_lm_head = has_lm_head or module.can_generate()
    return "tokens" if has_lm_head and "ForPreTraining" not in class_names else "none"


def _get_context_length(module: nn.Module, config: Any) -> int:
    limit = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", None)
    limit = limit if limit and limit > 0 else DEFAULT_CONTEXT_LENGTH
    for path, table in module.named_modules():
        if path.endswith("position_embeddings") and getattr(table, "padding_idx", None) is not None:
            limit -= table.padding_idx + 1  # RoBERTa's position ids start after the padding index
            break
    return min(limit, MAX_CONTEXT_LENGTH)
