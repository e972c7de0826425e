"""The outcome of running a network on a text."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from torch import Tensor

from gpt2viz.adapters.base import AttentionType, OutputProjection
from gpt2viz.errors import InputError
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.activations import ActivationCache
from gpt2viz.tracing.numerics import has_nan, raise_nan_error
from gpt2viz.tracing.recording import (
    SequenceInput,
    record_hook_points,
    record_sequences,
)
from gpt2viz.tracing.weight_state import WeightVersion
from gpt2viz.validation import validate_choice

if TYPE_CHECKING:
    from gpt2viz.tracing.runner import ModelRunner


@dataclass(frozen=True, eq=False)
class RunResult:
    """Describes the weights at the time of the run. Later use of the weights needs `validate_weights`."""

    runner: ModelRunner
    source: TokenSequence
    target: TokenSequence  # the tokens that have logits; `source`, except in an encoder-decoder
    activations: ActivationCache
    weight_version: WeightVersion
    logits_cache: dict[int, Tensor] = field(default_factory=dict)  # by position, for the default positions

    @property
    def mask_positions(self) -> list[int]:
        mask_id = self.runner.tokenizer.mask_id
        return [position for position, token_id in enumerate(self.target.ids) if token_id == mask_id]

    def resolve_attention_type(self, attention_type: AttentionType | None = None) -> AttentionType:
        """Validate `attention_type`. The default is the model's only type, or else cross-attention."""
        attention_types = list(self.activations.attention)
        if attention_type is None:
            return attention_types[-1]
        return validate_choice(f"kind for {self.runner.name}", attention_type, attention_types)

    def get_query_tokens(self, attention_type: AttentionType) -> TokenSequence:
        return self.source if attention_type == "encoder" else self.target

    def get_key_tokens(self, attention_type: AttentionType) -> TokenSequence:
        return self.target if attention_type == "decoder" else self.source

    def validate_weights(self) -> None:
        """Raise `InputError` unless the network still computes what it computed for this run."""
        is_unchanged = self.runner.get_weight_version() == self.weight_version
        if not is_unchanged or (self.weight_version.has_user_hooks and not self._is_reproducible()):
            raise InputError(
                f"The weights or hooks of {self.runner.name} have changed since this trace was made. "
                "Call trace again.",
                "stale_trace",
            )

    def replace_runner(self, runner: ModelRunner) -> RunResult:
        """Return this run with the logits of `runner`, which has the same body and another `lm_head`."""
        if runner is self.runner:
            return self
        self.validate_weights()
        return replace(self, runner=runner, weight_version=runner.get_weight_version(), logits_cache={})

    def get_logits(self, position: int) -> Tensor:
        """Return the logits at `position`, (vocabulary,). The caller must not modify them."""
        position %= len(self.target)
        if position in self.logits_cache:
            return self.logits_cache[position]
        self.validate_weights()
        logits = self._compute_logits(position)
        if position == self._default_position:
            self.logits_cache[position] = logits
        return logits

    def compute_all_logits(self) -> Tensor:
        """Return the logits at every position, (token, vocabulary)."""
        self.validate_weights()
        return self._compute_logits(slice(None))

    def compute_final_hidden(self, position: int | slice) -> Tensor:
        """Return the input of the unembedding at `position`. The caller validates the weights."""
        hidden = self.activations.hidden[position]
        if not self.activations.is_last_mlp_deferred:
            return hidden
        with self.runner.use_inference_mode():
            return self.runner.adapter.finish_hidden_states(hidden)

    def precompute_logits(self) -> None:
        self.logits_cache[self._default_position] = self._compute_logits(self._default_position)

    def get_values(self) -> list[Tensor]:
        """Return each layer's value vectors, (head, token, head width). Without a KV cache, reruns."""
        if self.runner.adapter.supports_all("kv_cache"):
            return [layer.value[0] for layer in self.activations.kv_cache]
        self.validate_weights()
        with self.runner.use_inference_mode():
            layers = record_hook_points(
                self.runner.adapter, self.source.ids, ["value"], self.activations.interventions
            )
        return [layer["value"].transpose(0, 1).float() for layer in layers]

    def get_output_projections(self) -> list[OutputProjection]:
        self.validate_weights()
        adapter = self.runner.adapter
        return [adapter.get_output_projection(layer) for layer in range(adapter.layer_count)]

    @property
    def _default_position(self) -> int:
        adapter = self.runner.adapter
        is_encoder = adapter.architecture == "encoder" and adapter.output_type == "tokens"
        return self.mask_positions[0] if is_encoder and self.mask_positions else len(self.target) - 1

    def _compute_logits(self, position: int | slice) -> Tensor:
        adapter, name = self.runner.adapter, self.runner.name
        if adapter.output_type == "none":
            message = f"{name} has no language-model or classification head, so it makes no predictions."
            raise InputError(message, "no_output", model=name)
        if not adapter.has_token_outputs:
            if position != len(self.target) - 1:
                message = f"{name} returns one prediction for the whole text, not one for each position."
                raise InputError(message, "no_position_output", model=name)
            position = 0
        with self.runner.use_inference_mode():
            logits = adapter.compute_logits(self.compute_final_hidden(position)).cpu()
        if has_nan(logits):
            raise_nan_error(adapter, self.activations)
        return logits

    def _is_reproducible(self) -> bool:
        """A hook that is still registered can depend on state of its own, which only a new pass reveals."""
        adapter = self.runner.adapter
        source_ids = self.source.ids if adapter.architecture == "encoder-decoder" else ()
        with self.runner.use_inference_mode():
            sequences = [SequenceInput(self.target.ids)]
            [repeated] = record_sequences(adapter, sequences, self.activations.interventions, source_ids)
        return repeated.hidden.equal(self.activations.hidden) and all(
            self._compute_logits(position).equal(logits) for position, logits in self.logits_cache.items()
        )
