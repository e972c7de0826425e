"""Interventions: hashable descriptions of a change to an activation during a forward pass.

To add one, subclass `Intervention` and implement `compute_replacement`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor

from gpt2viz.adapters.base import PER_HEAD_HOOK_POINTS, HookPoint, ModelAdapter
from gpt2viz.errors import InputError
from gpt2viz.tracing.hooks import HookRegistry
from gpt2viz.validation import validate_choice, validate_index, validate_list


class HeadIndex(NamedTuple):
    layer: int
    head: int


@dataclass(frozen=True)
class Intervention(ABC):
    """Replaces the activation at `hook_point` in `layer`. None selects all heads or all positions."""

    hook_point: HookPoint
    layer: int
    head: int | None = None
    positions: tuple[int, ...] | None = None

    # True if a token's replacement does not depend on other tokens, so that cached prefixes stay valid.
    is_positionwise: ClassVar[bool] = False

    @abstractmethod
    def compute_replacement(self, activation: Tensor, positions: Sequence[int]) -> Tensor:
        """Return new values that broadcast to `activation`, whose first axis holds the tokens at `positions`.

        Only the selected positions of the result are used.
        """


@dataclass(frozen=True)
class ZeroIntervention(Intervention):
    is_positionwise: ClassVar[bool] = True

    def compute_replacement(self, activation: Tensor, positions: Sequence[int]) -> Tensor:
        return activation.new_zeros(())


@dataclass(frozen=True)
class MeanIntervention(Intervention):
    """Replaces the activation with its mean over the text's positions."""

    def compute_replacement(self, activation: Tensor, positions: Sequence[int]) -> Tensor:
        return activation.mean(0)


@dataclass(frozen=True)
class PatchIntervention(Intervention):
    """Replaces the activation with `source`, recorded at the same hook point and layer in another run."""

    source: PatchSource = field(kw_only=True)

    is_positionwise: ClassVar[bool] = True

    def compute_replacement(self, activation: Tensor, positions: Sequence[int]) -> Tensor:
        source = self.source.activation
        required_count = max(self.positions or positions) + 1
        if required_count > len(source):
            raise InputError(f"The patch source has {len(source)} tokens; {required_count} are required.")
        if self.head is not None:
            source = source[:, self.head]
        rows = torch.tensor(positions, device=source.device).clamp_max(len(source) - 1)
        return source[rows].to(activation.device)


@dataclass(frozen=True, eq=False)
class PatchSource:
    """Compared and hashed by identity, which a bare tensor does not support."""

    activation: Tensor  # (token, width) or (token, head, head width)


Interventions = tuple[Intervention, ...]


def create_ablations(adapter: ModelAdapter, heads: Iterable[tuple[int, int]]) -> Interventions:
    """Return the interventions that zero each (layer, head) pair's output at every position."""
    pairs = validate_list("ablate", heads, "(layer, head) pairs")
    try:
        pairs = [(layer, head) for layer, head in pairs]
    except TypeError, ValueError:
        raise InputError(f"ablate must be a list of (layer, head) pairs, got {pairs!r}.") from None
    head_indices = {
        HeadIndex(
            validate_index("layer", layer, adapter.layer_count),
            validate_index("head", head, adapter.head_count),
        )
        for layer, head in pairs
    }
    return tuple(ZeroIntervention("head_outputs", layer, head) for layer, head in sorted(head_indices))


def get_ablated_heads(interventions: Interventions) -> list[HeadIndex]:
    """Return the heads whose output is zeroed at every position."""
    return [
        HeadIndex(intervention.layer, intervention.head)
        for intervention in interventions
        if intervention.head is not None
        and intervention == ZeroIntervention("head_outputs", intervention.layer, intervention.head)
    ]


def are_positionwise(interventions: Interventions) -> bool:
    return all(intervention.is_positionwise for intervention in interventions)


def validate_interventions(adapter: ModelAdapter, interventions: Interventions, token_count: int) -> None:
    if interventions and adapter.architecture == "encoder-decoder":
        message = "An encoder-decoder does not support ablation or other interventions."
        raise InputError(message, "unsupported_setting", name="ablate")
    for intervention in interventions:
        if intervention.hook_point == "head_outputs" and not adapter.supports_all("head_outputs"):
            raise InputError(
                "Ablation is not supported for this model: no submodule takes each layer's head outputs.",
                "unsupported_feature",
            )
        writable_points = [name for name in adapter.hook_sites if name not in adapter.read_only_hook_points]
        validate_choice("hook_point", intervention.hook_point, writable_points)
        validate_index("layer", intervention.layer, adapter.layer_count)
        if intervention.head is not None:
            validate_choice("hook_point with a head", intervention.hook_point, sorted(PER_HEAD_HOOK_POINTS))
            validate_index("head", intervention.head, adapter.head_count)
        for position in intervention.positions or ():
            validate_index("position", position, token_count)


def add_intervention_hooks(
    hooks: HookRegistry, adapter: ModelAdapter, interventions: Interventions, positions: Sequence[int]
) -> None:
    """Apply `interventions`, in order, to a pass that computes the tokens at `positions`."""
    for intervention in interventions:
        site = adapter.hook_sites[intervention.hook_point]
        module = adapter.get_site_modules(site)[intervention.layer]
        hooks.add_hook(module, site, partial(_apply_to_copy, adapter, intervention, positions))


def apply_intervention(
    adapter: ModelAdapter, intervention: Intervention, positions: Sequence[int], tensor: Tensor
) -> None:
    """Modify `tensor` in place. It is a hook site's tensor for one sequence's tokens at `positions`."""
    activation = adapter.view_activation(intervention.hook_point, tensor)
    if intervention.head is not None:
        activation = activation[:, intervention.head]
    replacement = intervention.compute_replacement(activation, positions).expand_as(activation)
    if intervention.positions is None:
        activation.copy_(replacement)
    else:
        rows = [row for row, position in enumerate(positions) if position in intervention.positions]
        activation[rows] = replacement[rows].to(activation.dtype)


def _apply_to_copy(
    adapter: ModelAdapter, intervention: Intervention, positions: Sequence[int], tensor: Tensor
) -> Tensor:
    modified_tensor = tensor.clone()
    apply_intervention(adapter, intervention, positions, modified_tensor)
    return modified_tensor
