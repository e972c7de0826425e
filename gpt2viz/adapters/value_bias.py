"""Locate the bias of each layer's value projection in a `Probe`, however the network fuses or splits it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gpt2viz.adapters.layout import Layer
from gpt2viz.adapters.observer import stack_heads
from gpt2viz.adapters.probe import Probe


class ValueBiasSite(NamedTuple):
    module_paths: tuple[str, ...]
    indices: tuple[int, ...]  # for each head and dimension, into the concatenated biases of those modules

    def read_bias(self, network: nn.Module) -> Tensor:
        biases = [network.get_submodule(path).get_parameter("bias").detach() for path in self.module_paths]
        return torch.cat(biases)[list(self.indices)].float()


def find_value_bias(probe: Probe, layer: Layer) -> ValueBiasSite | None:
    """Return None unless every column of the layer's values is an output column of a module with a bias."""
    values = stack_heads([probe.attention_calls[index] for index in layer], "value")  # (head, token, width)
    paths: list[str] = []
    output_columns: list[list[float]] = []
    for call in probe.module_calls:
        bias = getattr(call.module, "bias", None)
        is_before_softmax = not call.attention_indices and call.attention_indices.start in layer
        if not is_before_softmax or not isinstance(bias, nn.Parameter) or call.output is None:
            continue
        if call.output.shape[1:] == bias.shape:
            paths.append(call.path)
            output_columns += call.output.T.tolist()
    if values is None or not paths:
        return None
    indices_by_column = {tuple(column): index for index, column in enumerate(output_columns)}
    value_columns = [tuple(column) for column in values.mT.flatten(0, 1).tolist()]
    if not indices_by_column.keys() >= set(value_columns):
        return None
    return ValueBiasSite(tuple(paths), tuple(indices_by_column[column] for column in value_columns))
