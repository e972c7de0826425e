"""Adapt a user's own `nn.Module`, which takes token ids and returns logits, to the ModelAdapter interface."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal, get_args

from torch import Tensor, nn

from gpt2viz.adapters import discovery
from gpt2viz.adapters.probe import Probe, view_rows
from gpt2viz.adapters.probed import MAX_CONTEXT_LENGTH, ProbedAdapter
from gpt2viz.errors import InputError
from gpt2viz.models.dropout import use_evaluation_mode

InputLayout = Literal["batch-first", "sequence-first", "unbatched"]
CONTEXT_ATTRIBUTES = "block_size", "context_length", "n_positions", "max_seq_len", "max_position_embeddings"
_POSITION_TABLE_PATTERN = re.compile(r"(^|_)(pos(itions?|itional)?|wpe|pe)(_|emb|enc|$)", re.IGNORECASE)
_MASK_PATTERN = re.compile(r"mask|tril|bias")


class ModuleAdapter(ProbedAdapter):
    input_layout: InputLayout = "batch-first"

    def call_network(self, token_ids: Tensor, memory: Any = None) -> Tensor:
        layouts = {"batch-first": token_ids, "sequence-first": token_ids.T, "unbatched": token_ids[0]}
        output = self.module(layouts[self.input_layout])
        logits = output.get("logits") if isinstance(output, Mapping) else getattr(output, "logits", output)
        if isinstance(logits, tuple | list) and logits:
            logits = logits[0]
        if not isinstance(logits, Tensor) or not logits.is_floating_point() or not 1 <= logits.dim() <= 3:
            raise InputError(
                f"{type(self.module).__name__} must return logits: alone, first in a tuple, or as .logits. "
                f"It returned a {type(output).__name__}."
            )
        return logits


def find_token_embedding(module: nn.Module) -> tuple[str, nn.Embedding] | None:
    """Return the first embedding that is not named as a position table, with its path."""
    for path, submodule in module.named_modules():
        if isinstance(submodule, nn.Embedding) and not _is_position_table(path):
            return path, submodule
    return None


def create_module_adapter(
    module: nn.Module, token_count: int, has_mask_token: bool, causal: bool | None, context_length: int | None
) -> ModuleAdapter:
    """`token_count` is the size of the tokenizer's vocabulary.

    By default a language model is taken to be causal, so that a missing mask is reported as a mistake,
    unless its tokenizer has a mask token. Any other network is causal if its weights are.
    """
    adapter = ModuleAdapter(module)
    adapter.embedding_path, embedding = find_token_embedding(module) or (None, None)
    adapter.vocab_size = embedding.num_embeddings if embedding else token_count
    adapter.context_length = context_length or _infer_context_length(module)
    inputs = discovery.create_probe_inputs(adapter)
    with use_evaluation_mode(module):
        probes = _probe_input_layouts(adapter, inputs)
        width = view_rows(probes[0].output).shape[1]
        if width not in (adapter.vocab_size, token_count):
            is_hidden_state = embedding is not None and width == embedding.embedding_dim
            adapter.output_type = "none" if is_hidden_state else "labels"
            adapter.labels = () if is_hidden_state else tuple(map(str, range(width)))
            adapter.is_multi_label = width == 1
        if causal is None:
            is_masked = not discovery.has_future_weight(probes[0], discovery.require_layers(adapter, probes))
            causal = is_masked or (adapter.output_type == "tokens" and not has_mask_token)
        discovery.configure_adapter(adapter, inputs, probes, causal)
    return adapter


def _probe_input_layouts(adapter: ModuleAdapter, inputs: list[Tensor]) -> list[Probe]:
    """Select the first layout of the ids in which the tokens attend to each other."""
    errors = []
    for input_layout in get_args(InputLayout):
        adapter.input_layout = input_layout
        try:
            probes = [discovery.probe_network(adapter, token_ids) for token_ids in inputs]
            discovery.require_layers(adapter, probes)
        except InputError as error:
            errors.append(error)
        else:
            return probes
    raise errors[0]


def _is_position_table(path: str) -> bool:
    return _POSITION_TABLE_PATTERN.search(path.rpartition(".")[2]) is not None


def _infer_context_length(module: nn.Module) -> int:
    """Return the smallest limit among the attributes, position tables and masks."""
    limits: list[Any] = [MAX_CONTEXT_LENGTH]
    for owner in (module, getattr(module, "config", None)):
        limits += [getattr(owner, name, None) for name in CONTEXT_ATTRIBUTES]
    for name, tensor in chain(module.named_parameters(), module.named_buffers()):
        shape = tensor.squeeze().shape
        if len(shape) != 2:
            continue
        owner = module.get_submodule(name.rpartition(".")[0])
        is_mask = shape[0] == shape[1] and _MASK_PATTERN.search(name.rpartition(".")[2])
        is_table = _is_position_table(name.removesuffix(".weight")) and not isinstance(owner, nn.Linear)
        if is_mask or (is_table and "rel" not in name):
            limits.append(shape[0])
    return min(limit for limit in limits if isinstance(limit, int) and limit > 0)
