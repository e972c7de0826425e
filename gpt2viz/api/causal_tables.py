"""The tables of `Trace.measure_ablations` and `Model.patch_activations`."""

from collections.abc import Iterable, Sequence
from typing import Any

lazy from pandas import DataFrame, array

from gpt2viz.checkpoints.presets import describe_model
from gpt2viz.errors import InputError
from gpt2viz.experiments.causal_maps import (
    AblationMode,
    AblationSweep,
    Component,
    Metric,
    TextPair,
    create_metric,
    measure_patching,
    require_hook_point,
)
from gpt2viz.tokenization.sequence import get_token_label
from gpt2viz.tracing.interventions import get_ablated_heads
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.validation import validate_list

Token = int | str

PATCHING_TITLES: dict[Component, str] = {
    "head": "each head's output",
    "residual": "the residual stream entering each layer",
    "attention": "each attention output",
    "mlp": "each MLP output",
}


def create_ablation_table(
    run: RunResult, token: Token, versus: Token | None, mode: AblationMode
) -> DataFrame:
    require_hook_point(run.runner, "head")
    run.validate_weights()
    sweep = AblationSweep(run, create_metric(run.runner, token, versus), mode)
    table = DataFrame(
        {
            "component": ["mlp" if site.head is None else "head" for site in sweep.sites],
            "layer": [site.layer for site in sweep.sites],
            "head": array([site.head for site in sweep.sites], dtype="Int64"),
            "change": sweep.measure_sites().numpy(),
        }
    )
    replacement = "zero" if mode == "zero" else "its mean over positions"
    notes = [describe_model(run.runner.name)["title"]]
    if ablated_heads := get_ablated_heads(run.activations.interventions):
        notes.append("switched off: " + ", ".join(f"L{layer} H{head}" for layer, head in ablated_heads))
    notes.append(" ".join(run.source.words.labels))
    table.attrs = {
        "title": f"Change in {_describe_metric(run.runner, sweep.metric)} when set to {replacement}",
        "subtitle": " · ".join(notes),
        "baseline": sweep.baseline,
    }
    return table


def create_patching_table(
    runner: ModelRunner,
    clean: str | Sequence[str],
    corrupted: str | Sequence[str],
    token: Token | Sequence[Token],
    versus: Token | Sequence[Token] | None,
    component: Component,
    bos: bool,
) -> DataFrame:
    require_hook_point(runner, component)
    clean_texts = [clean] if isinstance(clean, str) else validate_list("clean", clean, "texts")
    if not clean_texts:
        raise InputError("clean must have at least one text, got an empty list.")
    pair_count = len(clean_texts)
    corrupted_texts = _repeat_for_pairs("corrupted", corrupted, pair_count)
    tokens = _repeat_for_pairs("token", token, pair_count)
    versus_tokens = _repeat_for_pairs("versus", versus, pair_count)
    pairs = []
    for index in range(pair_count):
        try:
            texts = clean_texts[index], corrupted_texts[index]
            pair = TextPair(*(runner.tokenize_text(text, bos=bos) for text in texts))
            pairs.append((pair, create_metric(runner, tokens[index], versus_tokens[index])))
        except InputError as error:
            prefix = f"Pair {index}: " if pair_count > 1 else ""
            raise InputError(f"{prefix}{error}", error.code, **error.details) from None

    sites, scores, baselines = measure_patching(runner, pairs, component)
    column = "head" if component == "head" else "position"
    table = DataFrame(
        {
            "layer": [site.layer for site in sites],
            column: [getattr(site, column) for site in sites],
            "score": scores.numpy(),
        }
    )
    pair, metric = pairs[0]
    notes = [describe_model(runner.name)["title"], _describe_metric(runner, metric)]
    if pair_count > 1:
        notes.append(f"mean of {pair_count} pairs, of which this is the first")
    notes.append(f"{' '.join(pair.clean.words.labels)} → {' '.join(pair.corrupted.words.labels)}")
    table.attrs = {
        "title": f"Share of the difference restored by patching {PATCHING_TITLES[component]}",
        "subtitle": " · ".join(notes),
        "tokens": pair.clean.labels,
        "clean": baselines.clean,
        "corrupted": baselines.corrupted,
    }
    return table


def _repeat_for_pairs(name: str, value: Any, pair_count: int) -> list[Any]:
    is_scalar = isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    values = [value] * pair_count if is_scalar else list(value)
    if len(values) != pair_count:
        raise InputError(
            f"{name} must have one item for each of the {pair_count} clean texts, got {len(values)}."
        )
    return values


def _describe_metric(runner: ModelRunner, metric: Metric) -> str:
    label = get_token_label(runner.tokenizer, metric.token_id)
    if metric.versus_id is None:
        return f"log P({label})"
    return f"logit({label}) − logit({get_token_label(runner.tokenizer, metric.versus_id)})"
