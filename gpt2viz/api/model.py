"""`load` and the `Model` that it returns."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from torch import nn
lazy from pandas import DataFrame

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.axis import Level, Query
from gpt2viz.api.causal_tables import create_patching_table
from gpt2viz.api.trace import Trace
from gpt2viz.checkpoints.exporting import save_checkpoint
from gpt2viz.checkpoints.loading import load_runner, resolve_device
from gpt2viz.checkpoints.modules import wrap_module
from gpt2viz.checkpoints.options import LoadOptions
from gpt2viz.checkpoints.presets import DEFAULT_MODEL
from gpt2viz.errors import InputError
from gpt2viz.experiments.causal_maps import Component
from gpt2viz.experiments.many_sentences import score_texts
from gpt2viz.experiments.word_senses import (
    SenseComparison,
    WordVectors,
    compare_senses,
    compute_similarity,
    compute_word_vectors,
)
from gpt2viz.models.config import Activation
from gpt2viz.tracing.interventions import create_ablations
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.validation import validate_choice, validate_integer, validate_path


def load(
    name: str | os.PathLike[str] | nn.Module = DEFAULT_MODEL,
    device: str | torch.device | None = None,
    *,
    tokenizer: Any = None,
    causal: bool | None = None,
    context_length: int | None = None,
    config: str | os.PathLike[str] | None = None,
    n_head: int | None = None,
    activation: Activation | None = None,
    layer_norm_epsilon: float | None = None,
) -> Model:
    """Load a preset, a Hub id (with an optional @revision), a directory, a checkpoint file or a module.

    Args:
        device: By default CUDA if available. A module stays on its own device, and is never modified.
        tokenizer: A transformers or tokenizers object, a name, a path, or a list of characters.
        causal: Whether the model should attend only to earlier tokens. By default, a language model should.
        context_length: The most tokens that the model takes. By default inferred, and at most 1,024.
        config: The Hub id or directory whose config.json describes a bare transformers state dict.
        n_head, activation, layer_norm_epsilon: What the shapes in a bare GPT-2 state dict cannot tell.
    """
    options: dict[str, Any] = {
        "tokenizer": tokenizer,
        "causal": causal,
        "context_length": context_length,
        "config": None if config is None else validate_path("config", config),
        "n_head": n_head,
        "activation": activation,
        "layer_norm_epsilon": layer_norm_epsilon,
    }
    if not isinstance(name, nn.Module):
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"name must be a string or a path, or an nn.Module, got {type(name).__name__}.")
        return Model(load_runner(os.fspath(name), resolve_device(device), **options))
    runner = wrap_module(name, LoadOptions(**options))
    if device is not None and resolve_device(device) != runner.adapter.device:
        raise InputError(
            f"The module is on {runner.adapter.device} and is never moved; call its to({device!r})."
        )
    return Model(runner)


class Model:
    """A network and its tokenizer. It keeps no state from its runs, and is thread-safe."""

    def __init__(self, runner: ModelRunner) -> None:
        self._runner = runner

    def __repr__(self) -> str:
        return f"<Model {self._runner.name}: {self.n_parameters:,} parameters>"

    @property
    def network(self) -> nn.Module:
        """The trainable PyTorch module. After this is read, traces use its live weights, which is slower."""
        return self._runner.expose_network()

    @property
    def n_parameters(self) -> int:
        return self._runner.adapter.parameter_count

    @property
    def tokenizer(self) -> Any:
        """The `tokenizers.Tokenizer`, or the transformers tokenizer if that is written in Python."""
        tokenizer = self._runner.tokenizer
        return tokenizer.backend if tokenizer.python_tokenizer is None else tokenizer.python_tokenizer

    def save_checkpoint(self, output_directory: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the current weights, the config and the tokenizer as a directory that `load` reopens."""
        save_checkpoint(self._runner, Path(validate_path("output_directory", output_directory)), overwrite)

    def trace(
        self,
        text: str | Sequence[int],
        *,
        pair: str | None = None,
        bos: bool = False,
        ablate: Iterable[tuple[int, int]] = (),
        append: Sequence[int] = (),
        target: str | None = None,
        kind: AttentionType | None = None,
        reuse: Trace | None = None,
    ) -> Trace:
        """Run the model on `text`, a string or token ids, and record its attention.

        Args:
            pair: An encoder's second segment.
            bos: Prepend the start token.
            ablate: (layer, head) pairs whose output is set to zero.
            append: Token ids that follow `text`.
            target: An encoder-decoder's output. By default the model generates it.
            kind: The attention type to show. By default the only one, or else cross-attention.
            reuse: An earlier trace. If its weights are the current ones, GPT-2 skips the common prefix.
        """
        if reuse is not None and not isinstance(reuse, Trace):
            raise InputError(f"reuse must be a Trace, got {type(reuse).__name__}.")
        run = self._runner.run_tokens(
            self._runner.tokenize_text(text, bos=bos, append=append, pair=pair),
            interventions=create_ablations(self._runner.adapter, ablate),
            target=target,
            previous_run=reuse._run if reuse else None,
        )
        return Trace(run, kind)

    def patch_activations(
        self,
        clean: str | Sequence[str],
        corrupted: str | Sequence[str],
        token: int | str | Sequence[int | str],
        versus: int | str | Sequence[int | str] | None = None,
        component: Component = "head",
        bos: bool = False,
    ) -> DataFrame:
        """Copy one activation at a time from `clean` into the run of `corrupted`.

        Args:
            clean, corrupted: Two texts with the same number of tokens, or two lists of such texts.
            token, versus: The metric is the next-token logit of `token` minus that of `versus`, or without
                `versus` the log-probability of `token`. With lists of texts, it is the mean over the pairs,
                and each of these may be a list.
            component: "head" patches a head at all positions. "residual" (the input of a layer), "attention"
                and "mlp" patch one position.
            bos: Prepend the start token.

        Returns:
            layer, head or position, and score: 0 is the metric of `corrupted`, and 1 that of `clean`.

        Raises:
            InputError: If a pair differs in length, or the texts' metrics differ by less than 0.05.
        """
        return create_patching_table(self._runner, clean, corrupted, token, versus, component, bos)

    def score_heads(
        self,
        texts: Iterable[str | Sequence[int]],
        *,
        bos: bool = False,
        kind: AttentionType | None = None,
        examples: int = 1,
    ) -> DataFrame:
        """Score every head on each of `texts`. Short texts share a pass, and only running totals are kept.

        Args:
            bos, kind: As in `trace`.
            examples: The number of highest-scoring texts to list for each head and score.

        Returns:
            One row for each head: layer, head and, for each score of `Trace.heads`, its mean, `<score>_std`,
            `<score>_count` (the texts that have it), `<score>_example`, `<score>_example_2` and so on.

        Raises:
            InputError: If `texts` is empty, or one of them is invalid. The message gives its index.
        """
        return score_texts(self._runner, texts, bos=bos, attention_type=kind, example_count=examples)

    def untied(self, head: Literal["fresh", "copy"] = "fresh", seed: int = 0) -> Model:
        """Return a model that shares this body, with a random `lm_head` or a copy of the embedding."""
        validate_choice("head", head, ("fresh", "copy"))
        return Model(replace_lm_head(self._runner, head, validate_integer("seed", seed)))

    def tied(self) -> Model:
        """Return a model that shares this body, with its embedding as `lm_head`."""
        return Model(replace_lm_head(self._runner, "tied"))

    def compare(
        self, first: tuple[str, Query], second: tuple[str, Query], level: Level = "word"
    ) -> DataFrame:
        """Compare two (text, query) pairs. Columns: layers (the number passed), cosine, standardised."""
        first_word = self._compute_word_vectors("first", first, level)
        second_word = self._compute_word_vectors("second", second, level)
        raw, standardized = compute_similarity(self._runner, first_word, second_word)
        return DataFrame(
            {"layers": range(len(raw)), "cosine": raw.numpy(), "standardised": standardized.numpy()}
        )

    def compare_senses(
        self, word: str, first_texts: Iterable[str], second_texts: Iterable[str]
    ) -> SenseComparison:
        """Test whether the model separates two senses of `word`, given 1 to 200 texts for each.

        The result has `p_value`, `is_separated` and `layers`, a DataFrame: layer, within, between, gap. With
        fewer than 4 texts for a sense, the first two are None. A text that lacks `word`, or occurs twice,
        raises `InputError`.
        """
        return compare_senses(self._runner, word, first_texts, second_texts)

    def _compute_word_vectors(self, name: str, pair: tuple[str, Query], level: Level) -> WordVectors:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"{name} must be a (text, query) pair, got {pair!r}.")
        text, query = pair
        return compute_word_vectors(self._runner, self._runner.tokenize_text(text), query, level)
