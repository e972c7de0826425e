"""Accumulate each head's scores over many texts, in memory that does not depend on their number."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
lazy from pandas import DataFrame

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.head_scores import compute_head_scores
from gpt2viz.errors import InputError
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.activations import RowBlock
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.tracing.text_batches import (
    MAX_BATCHED_TEXT_TOKENS,
    IndexedText,
    TextBatcher,
    create_text_batcher,
)
from gpt2viz.validation import validate_integer


class HeadStatistics:
    """Running statistics, each (score, layer, head). A text whose score is NaN does not count for it."""

    def __init__(self, example_count: int, attention_type: AttentionType | None = None) -> None:
        self.example_count = example_count
        self.attention_type = attention_type
        self.score_names: list[str] = []
        self.text_count = 0
        self.counts = self._sums = self._square_sums = torch.zeros((), dtype=torch.float64)
        # The highest-scoring distinct texts, as (example, score, layer, head). An index of -1 is no text.
        self.example_indices = torch.empty(0, dtype=torch.long)
        self._example_scores = torch.empty(0)
        self.example_texts: dict[int, str] = {}  # by index

    @property
    def means(self) -> Tensor:
        return self._sums / self.counts

    @property
    def standard_deviations(self) -> Tensor:
        """The sample standard deviation, which is NaN for fewer than two texts."""
        squared_deviations = (self._square_sums - self._sums * self.means).clamp_min(0)
        return (squared_deviations / (self.counts - 1)).sqrt().where(self.counts > 1, torch.nan)

    def add_batch(self, batcher: TextBatcher, batch: Sequence[IndexedText]) -> None:
        text_scores = []
        for run in batcher.run_batch([text for _, text in batch], self.attention_type):
            scores = _score_run(run, run.resolve_attention_type(self.attention_type))
            text_scores.append(torch.stack(list(scores.values())))
            self.score_names = list(scores)
        values = torch.stack(text_scores)  # (text, score, layer, head)
        self.text_count += len(batch)
        self.counts = self.counts + values.isnan().logical_not().sum(0)
        self._sums = self._sums + values.double().nansum(0)
        self._square_sums = self._square_sums + values.double().square().nansum(0)
        self._update_examples(batch, values.nan_to_num(-torch.inf))

    def _update_examples(self, batch: Sequence[IndexedText], values: Tensor) -> None:
        known_texts = set(self.example_texts.values())
        for row, (index, text) in enumerate(batch):
            if text.text in known_texts:
                values[row] = -torch.inf
            known_texts.add(text.text)
            self.example_texts[index] = text.text
        indices = torch.tensor([index for index, _ in batch]).view(-1, 1, 1, 1).expand_as(values)
        values = torch.cat([self._example_scores, values])
        self._example_scores, order = values.topk(min(self.example_count, len(values)), dim=0)
        indices = torch.cat([self.example_indices, indices]).gather(0, order)
        self.example_indices = indices.where(self._example_scores.isfinite(), -1)
        kept_indices = self.example_indices.unique().tolist()
        self.example_texts = {index: self.example_texts[index] for index in kept_indices if index >= 0}

    def create_table(self) -> DataFrame:
        """Return one row for each head. The columns are described in `Model.score_heads`."""
        layers, heads = np.indices(self.counts.shape[1:]).reshape(2, -1)
        columns: dict[str, Any] = {"layer": layers, "head": heads}
        for index, name in enumerate(self.score_names):
            columns[name] = self.means[index].flatten().float().numpy()
            columns[f"{name}_std"] = self.standard_deviations[index].flatten().float().numpy()
        for name, counts in zip(self.score_names, self.counts, strict=True):
            columns[f"{name}_count"] = counts.flatten().long().numpy()
        example_columns = {}
        for index, name in enumerate(self.score_names):
            ranked_indices = self.example_indices[:, index].flatten(1).tolist()
            for rank in range(self.example_count):
                text_indices = ranked_indices[rank] if rank < len(ranked_indices) else [-1] * len(layers)
                column_name = f"{name}_example_{rank + 1}" if rank else f"{name}_example"
                example_columns[column_name] = [self.example_texts.get(item) for item in text_indices]
        return DataFrame(columns).join(DataFrame(example_columns, dtype="str"))


def score_texts(
    runner: ModelRunner,
    texts: Iterable[str | Sequence[int]],
    *,
    bos: bool = False,
    attention_type: AttentionType | None = None,
    example_count: int = 1,
    describe_index: Callable[[int], str] = "texts[{}]".format,
    report_progress: Callable[[int], object] = lambda text_count: None,
) -> DataFrame:
    """Implement `Model.score_heads`.

    `describe_index` names an invalid text in its error. `report_progress` receives each batch's size.
    """
    if isinstance(texts, str | bytes | DataFrame) or not isinstance(texts, Iterable):
        raise InputError(f"texts must be a list or another iterable of texts, got {type(texts).__name__}.")

    def tokenize_texts() -> Iterator[TokenSequence]:
        for index, text in enumerate(texts):
            try:
                yield runner.tokenize_text(text, bos=bos)
            except InputError as error:
                if error.code in ("unsupported_setting", "no_start_token"):  # `bos` is at fault
                    raise
                raise InputError(f"{describe_index(index)}: {error}", error.code, **error.details) from None

    statistics = HeadStatistics(validate_integer("examples", example_count, minimum=0), attention_type)
    if isinstance(texts, Collection):  # tokenizing twice costs little, and reports an invalid text at once
        for _ in tokenize_texts():
            pass
    batcher = create_text_batcher(runner)
    for batch in batcher.create_batches(tokenize_texts()):
        statistics.add_batch(batcher, batch)
        report_progress(len(batch))
    if statistics.text_count == 0:
        raise InputError("texts is empty.", "empty")
    return statistics.create_table()


def _score_run(run: RunResult, attention_type: AttentionType) -> dict[str, Tensor]:
    """A short text's layers are scored as one layer of all heads, which saves most of the overhead."""
    weights = run.activations.attention[attention_type]
    layer_count, _, query_count, key_count = weights.shape
    if max(query_count, key_count) <= MAX_BATCHED_TEXT_TOKENS and len(weights.layers[0]) == 1:
        all_heads = RowBlock(0, torch.cat([block.weights for [block] in weights.layers]))
        attention = {attention_type: replace(weights, layers=((all_heads,),))}
        run = replace(run, activations=replace(run.activations, attention=attention))
    scores = compute_head_scores(run, attention_type)
    return {name: values.reshape(layer_count, -1) for name, values in scores.items()}
