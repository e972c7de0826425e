"""Record only the attention weights of many texts, with several short texts in each forward pass.

One short text leaves the processor waiting for the weights to arrive from memory. A batch reads them once.

Shapes: B texts, H heads, T tokens of the longest text, N distinct prefixes, d head width.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import Literal

import torch
from torch import Tensor, nn

from gpt2viz.adapters.base import AttentionType
from gpt2viz.errors import InputError
from gpt2viz.models.kv_cache import KVCache
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.activations import ActivationCache, AttentionWeights, RowBlock
from gpt2viz.tracing.hooks import open_hook_context
from gpt2viz.tracing.numerics import has_nan
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.tracing.weight_state import WeightVersion

# "prefix_tree" computes each distinct prefix once; "stack" needs equal lengths; "none" has one text a pass.
BatchMode = Literal["prefix_tree", "stack", "none"]
IndexedText = tuple[int, TokenSequence]

MAX_BATCH_TOKENS = 512  # including padding
MAX_BATCHED_TEXT_TOKENS = 64  # a longer text gains little from a batch
SORT_WINDOW_SIZE = 256  # texts that are tokenized and sorted together
PROBE_TOLERANCE = 1e-3


class _PrefixTreeCache(KVCache):
    """Runs one token for each distinct prefix of the texts, since equal prefixes have equal activations."""

    def __init__(self, id_rows: Sequence[Sequence[int]]) -> None:
        super().__init__([])
        self.token_ids: list[int] = []
        length = max(map(len, id_rows))
        nodes: dict[tuple[int, int], int] = {}  # by the parent node and the token id
        node_rows, first_cells = [], []
        for row_index, id_row in enumerate(id_rows):
            node_row = [-1]
            for position, token_id in enumerate(id_row):
                node_row.append(nodes.setdefault((node_row[-1], token_id), len(nodes)))
                if len(nodes) > len(self.token_ids):
                    self.token_ids.append(token_id)
                    self.positions.append(position)
                    first_cells.append(row_index * length + position)
            node_rows.append(node_row[1:] + [0] * (length - len(id_row)))  # the causal mask hides the padding
        self._node_indices = torch.tensor(node_rows)  # (B, T)
        self._first_cells = torch.tensor(first_cells)  # (N,): indices into B · T

    def compute_attention(self, heads: nn.Module, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        by_text = (tensor[0].transpose(0, 1)[self._node_indices] for tensor in (query, key, value))
        outputs: Tensor = heads(*(tensor.transpose(1, 2) for tensor in by_text))  # (B, H, T, d)
        return outputs.transpose(1, 2).flatten(0, 1)[self._first_cells].transpose(0, 1)[None]  # (1, H, N, d)


class _LastWeightsRecorded(Exception):
    """Ends a forward pass, because nothing after the last softmax affects attention."""


@dataclass(frozen=True)
class TextBatcher:
    """Groups texts into batches and runs them. Create it with `create_text_batcher`."""

    runner: ModelRunner
    weight_version: WeightVersion
    mode: BatchMode

    def create_batches(
        self, texts: Iterable[TokenSequence], max_tokens: int = MAX_BATCH_TOKENS
    ) -> Iterator[list[IndexedText]]:
        """Yield each text once, with its index in `texts`. At most `SORT_WINDOW_SIZE` texts are held."""
        for window in batched(enumerate(texts), SORT_WINDOW_SIZE, strict=False):
            batch: list[IndexedText] = []
            for item in sorted(window, key=self._get_sort_key):
                if batch and not self._is_valid_batch([len(text) for _, text in (*batch, item)], max_tokens):
                    yield batch
                    batch = []
                batch.append(item)
            yield batch

    def run_batch(
        self, texts: Sequence[TokenSequence], attention_type: AttentionType | None = None
    ) -> list[RunResult]:
        """Return one run for each text, of which only the attention of `attention_type` may be used."""
        if len(texts) > 1:
            layers = self._record_weights(texts)
            if not any(map(has_nan, layers)):  # otherwise `run_tokens` names the cause
                return [self._create_run(text, index, layers) for index, text in enumerate(texts)]
        return [self._run_text(text, attention_type) for text in texts]

    def _run_text(self, text: TokenSequence, attention_type: AttentionType | None) -> RunResult:
        """An encoder's attention does not depend on the target, so one character saves generating it."""
        adapter = self.runner.adapter
        is_generating = adapter.architecture == "encoder-decoder" and adapter.output_type == "tokens"
        target = text.text.strip()[:1] if is_generating and attention_type == "encoder" else ""
        return self.runner.run_tokens(text, target=target or None, weight_version=self.weight_version)

    def _get_sort_key(self, item: IndexedText) -> tuple[int, tuple[int, ...]]:
        """Texts with a common prefix become neighbors. A prefix tree groups lengths by their power of two."""
        _, text = item
        return len(text).bit_length() if self.mode == "prefix_tree" else len(text), text.ids

    def _is_valid_batch(self, lengths: list[int], max_tokens: int) -> bool:
        if self.mode == "none" or (self.mode == "stack" and min(lengths) != max(lengths)):
            return False
        return max(lengths) <= MAX_BATCHED_TEXT_TOKENS and max(lengths) * len(lengths) <= max_tokens

    def _record_weights(self, texts: Sequence[TokenSequence]) -> list[Tensor]:
        """Return each layer's weights, (B, H, T, T)."""
        adapter = self.runner.adapter
        id_rows = [text.ids for text in texts]
        cache = _PrefixTreeCache(id_rows) if self.mode == "prefix_tree" else None
        token_ids = torch.tensor([cache.token_ids] if cache else id_rows, device=adapter.device)
        [site] = adapter.attention_sites.values()
        modules = adapter.get_site_modules(site)
        layers: list[Tensor] = []

        def record_layer(is_last: bool, weights: Tensor) -> None:
            layers.append(weights.reshape(len(texts), -1, *weights.shape[-2:]).to("cpu", torch.float32))
            if is_last and cache:
                raise _LastWeightsRecorded

        with self.runner.use_inference_mode(), open_hook_context() as hooks, suppress(_LastWeightsRecorded):
            for layer, module in enumerate(modules):
                hooks.add_hook(module, site, partial(record_layer, layer == len(modules) - 1))
            adapter.compute_hidden_states(token_ids, cache=cache)
        return layers

    def _create_run(self, text: TokenSequence, index: int, layers: Sequence[Tensor]) -> RunResult:
        [attention_type] = self.runner.adapter.attention_sites
        length = len(text)
        blocks = tuple((RowBlock(0, weights[index, :, :length, :length]),) for weights in layers)
        attention = {attention_type: AttentionWeights(blocks, is_causal=attention_type == "decoder")}
        activations = ActivationCache(text.ids, (), attention, hidden=torch.empty(0))
        return RunResult(self.runner, text, text, activations, self.weight_version)


def create_text_batcher(runner: ModelRunner) -> TextBatcher:
    """Return a batcher with the fastest mode that gives the attention of separate passes."""
    version = runner.get_weight_version()
    if runner.adapter.supports_all("block_layers") and runner.supports_partial_pass((), version):
        return TextBatcher(runner, version, "prefix_tree")
    if runner.adapter.architecture != "encoder-decoder" and not version.has_user_hooks:
        batcher = TextBatcher(runner, version, "stack")
        if _matches_separate_passes(batcher):
            return batcher
    return TextBatcher(runner, version, "none")


def _matches_separate_passes(batcher: TextBatcher) -> bool:
    """Another author's network may reject a batch, order its axes differently, or leak past its mask."""
    runner = batcher.runner
    id_rows = torch.arange(5, 17).view(3, 4)[:, : runner.adapter.context_length] % runner.adapter.vocab_size
    texts = [TokenSequence(runner.tokenizer, "", tuple(ids), ()) for ids in id_rows.tolist()]
    try:
        stacked_run = batcher.run_batch(texts)[1]
    except InputError, RuntimeError:
        return False
    [actual] = stacked_run.activations.attention.values()
    [expected] = batcher.run_batch(texts[1:2])[0].activations.attention.values()
    is_same_layout = (actual.shape, actual.is_causal) == (expected.shape, expected.is_causal)
    return is_same_layout and torch.allclose(actual.to_dense(), expected.to_dense(), atol=PROBE_TOLERANCE)
