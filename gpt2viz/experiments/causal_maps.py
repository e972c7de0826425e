"""Ablation and activation patching: change one component at a time, and measure the next-token prediction."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Literal, NamedTuple, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gpt2viz.adapters.base import HookPoint
from gpt2viz.errors import InputError
from gpt2viz.experiments.typed_tokens import count_common_prefix
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.interventions import MeanIntervention, PatchIntervention, ZeroIntervention
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.tracing.sweep import Batch, Site, plan_batches, record_patch_sources, run_variants
from gpt2viz.validation import validate_choice

AblationMode = Literal["zero", "mean"]
Component = Literal["head", "residual", "attention", "mlp"]

HOOK_POINTS: dict[Component, HookPoint] = {
    "head": "head_outputs",
    "residual": "residual_input",
    "attention": "attention_output",
    "mlp": "mlp_output",
}
MIN_METRIC_DIFFERENCE = 0.05  # in logits: the two texts change the probability or the odds by 5%
MAX_QUOTED_TOKENS = 12


class Metric(NamedTuple):
    """The log-probability of `token_id`, or with `versus_id` the difference between their logits."""

    token_id: int
    versus_id: int | None = None

    def measure_run(self, run: RunResult) -> float:
        return float(self.measure_hidden_states(run, run.compute_final_hidden(slice(-1, None))))

    def measure_hidden_states(self, run: RunResult, hidden: Tensor) -> Tensor:
        """`hidden` is (row, width). A difference needs only two rows of a plain linear unembedding."""
        adapter = run.runner.adapter
        unembedding = adapter.unembedding
        is_plain = not adapter.may_have_anomalies and run.weight_version.unembedding is None
        with run.runner.use_inference_mode():
            if self.versus_id is None:
                return adapter.compute_logits(hidden).float().log_softmax(-1)[:, self.token_id].cpu()
            token_ids = [self.token_id, self.versus_id]
            if is_plain and isinstance(unembedding, nn.Linear):
                bias = None if unembedding.bias is None else unembedding.bias[token_ids]
                logits = F.linear(hidden, unembedding.weight[token_ids], bias).float()
            else:
                logits = adapter.compute_logits(hidden)[:, token_ids].float()
            return (logits[:, 0] - logits[:, 1]).cpu()


def create_metric(runner: ModelRunner, token: int | str, versus: int | str | None = None) -> Metric:
    token_id = runner.resolve_token_id(token)
    versus_id = None if versus is None else runner.resolve_token_id(versus)
    if token_id == versus_id:
        raise InputError(f"token and versus must differ, but both have id {token_id}.", "same_token")
    return Metric(token_id, versus_id)


def require_hook_point(runner: ModelRunner, component: Component) -> HookPoint:
    hook_point = HOOK_POINTS[validate_choice("component", component, HOOK_POINTS)]
    if runner.adapter.architecture != "decoder" or runner.adapter.output_type != "tokens":
        message = f"A causal map requires a decoder that predicts the next token; {runner.name} is not one."
        raise InputError(message, "needs_decoder", model=runner.name)
    if not runner.adapter.supports_all(hook_point):
        message = f"The {component} map is not supported for {runner.name}, which lacks {hook_point}."
        raise InputError(message, "unsupported_feature")
    return hook_point


class SweepPlan(NamedTuple):
    """A map's cells in row-major order, and the passes that measure them. Planning runs no pass."""

    sites: list[Site]
    batches: list[Batch]

    @property
    def token_passes(self) -> int:
        return round(sum(batch.token_passes for batch in self.batches))


class Sweep(ABC):
    sites: list[Site]
    batches: list[Batch]

    @abstractmethod
    def measure_batch(self, batch: Batch) -> Tensor:
        """Return the values of `batch.site_indices`."""

    def measure_sites(self) -> Tensor:
        values = torch.empty(len(self.sites))
        for batch in self.batches:
            values[batch.site_indices] = self.measure_batch(batch)
        return values


def plan_ablation(runner: ModelRunner, token_count: int) -> SweepPlan:
    """The sites are each layer's heads, followed by its MLP if the model has that hook point."""
    require_hook_point(runner, "head")
    adapter = runner.adapter
    sites = []
    for layer in range(adapter.layer_count):
        sites += [Site("head_outputs", layer, head) for head in range(adapter.head_count)]
        if adapter.supports_all("mlp_output"):
            sites.append(Site("mlp_output", layer))
    return SweepPlan(sites, plan_batches(adapter, sites, token_count))


class AblationSweep(Sweep):
    """The change in `metric` when each head or MLP is ablated at every position, on top of `run`."""

    def __init__(self, run: RunResult, metric: Metric, mode: AblationMode) -> None:
        self.run, self.metric = run, metric
        self.mode = validate_choice("mode", mode, get_args(AblationMode))
        self.sites, self.batches = plan_ablation(run.runner, len(run.source))
        self.baseline = metric.measure_run(run)

    def measure_batch(self, batch: Batch) -> Tensor:
        ablate = ZeroIntervention if self.mode == "zero" else MeanIntervention
        sites = [self.sites[index] for index in batch.site_indices]
        hidden = run_variants(self.run, [ablate(site.hook_point, site.layer, site.head) for site in sites])
        return self.metric.measure_hidden_states(self.run, hidden) - self.baseline


@dataclass(frozen=True)
class TextPair:
    clean: TokenSequence
    corrupted: TokenSequence

    def __post_init__(self) -> None:
        if len(self.clean) != len(self.corrupted):
            raise self._create_length_error()
        if self.clean.ids == self.corrupted.ids:
            raise InputError("clean and corrupted have the same tokens; change a word.", "same_texts")

    @property
    def first_difference(self) -> int:
        return count_common_prefix(self.clean.ids, self.corrupted.ids)

    @property
    def differing_positions(self) -> list[int]:
        id_pairs = enumerate(zip(self.clean.ids, self.corrupted.ids, strict=True))
        return [position for position, (clean_id, corrupted_id) in id_pairs if clean_id != corrupted_id]

    def _create_length_error(self) -> InputError:
        start = self.first_difference
        suffix_length = count_common_prefix(self.clean.ids[start:][::-1], self.corrupted.ids[start:][::-1])

        def quote_tokens(tokens: TokenSequence) -> str:
            labels = tokens.labels[start : len(tokens) - suffix_length]
            quoted = "".join(f"[{label}]" for label in labels[:MAX_QUOTED_TOKENS]) or "[]"
            return quoted + ("…" if len(labels) > MAX_QUOTED_TOKENS else "")

        clean_tokens, corrupted_tokens = quote_tokens(self.clean), quote_tokens(self.corrupted)
        return InputError(
            f"clean and corrupted must have the same number of tokens, got {len(self.clean)} and "
            f"{len(self.corrupted)}. From position {start}, clean has {clean_tokens} where corrupted has "
            f"{corrupted_tokens}.",
            "unequal_lengths",
            clean_count=len(self.clean),
            corrupted_count=len(self.corrupted),
            position=start,
            clean_tokens=clean_tokens,
            corrupted_tokens=corrupted_tokens,
        )


class Baselines(NamedTuple):
    """The metric of each text without a patch."""

    clean: float
    corrupted: float

    def validate_difference(self) -> None:
        if abs(self.clean - self.corrupted) < MIN_METRIC_DIFFERENCE:
            raise InputError(
                f"The metric is {self.clean:.3f} for clean and {self.corrupted:.3f} for corrupted. A score "
                f"divides by their difference, which must be at least {MIN_METRIC_DIFFERENCE}.",
                "no_difference",
                clean=f"{self.clean:.3f}",
                corrupted=f"{self.corrupted:.3f}",
                limit=MIN_METRIC_DIFFERENCE,
            )

    def normalize_values(self, values: Tensor) -> Tensor:
        """Map the corrupted text's metric to 0 and the clean text's to 1."""
        self.validate_difference()
        return (values - self.corrupted) / (self.clean - self.corrupted) + 0.0  # adding 0 turns -0 into 0


def plan_patching(runner: ModelRunner, pair: TextPair, component: Component) -> SweepPlan:
    hook_point, adapter = require_hook_point(runner, component), runner.adapter
    layers, token_count = range(adapter.layer_count), len(pair.clean)
    if component == "head":
        sites = [Site(hook_point, layer, head) for layer, head in product(layers, range(adapter.head_count))]
    else:
        cells = product(layers, range(token_count))
        sites = [Site(hook_point, layer, position=position) for layer, position in cells]
    return SweepPlan(sites, plan_batches(adapter, sites, token_count, pair.first_difference))


class PatchingSweep(Sweep):
    """The metric of the corrupted text when each site has its activation from the clean text."""

    def __init__(self, runner: ModelRunner, pair: TextPair, metric: Metric, component: Component) -> None:
        self.pair, self.metric = pair, metric
        self.sites, self.batches = plan_patching(runner, pair, component)
        self.clean_run, self._sources = record_patch_sources(runner, pair.clean, HOOK_POINTS[component])
        self.corrupted_run = runner.run_tokens(
            pair.corrupted, previous_run=self.clean_run, weight_version=self.clean_run.weight_version
        )
        self.baselines = Baselines(metric.measure_run(self.clean_run), metric.measure_run(self.corrupted_run))

    def measure_batch(self, batch: Batch) -> Tensor:
        corrupted_run = self.corrupted_run
        # Under a causal mask, both texts have the same activations before their first difference.
        is_causal = corrupted_run.activations.attention["decoder"].is_causal
        first_position = self.pair.first_difference if is_causal else 0
        sites = [self.sites[index] for index in batch.site_indices]
        rows = [row for row, site in enumerate(sites) if not site.is_before_position(first_position)]
        values = torch.full((len(sites),), self.baselines.corrupted)
        if rows:
            hidden = run_variants(
                corrupted_run, [self._create_patch(sites[row]) for row in rows], batch.start
            )
            values[rows] = self.metric.measure_hidden_states(corrupted_run, hidden)
        return values

    def _create_patch(self, site: Site) -> PatchIntervention:
        positions = None if site.position is None else (site.position,)
        source = self._sources[site.layer]
        return PatchIntervention(site.hook_point, site.layer, site.head, positions, source=source)


def measure_patching(
    runner: ModelRunner, pairs: Sequence[tuple[TextPair, Metric]], component: Component
) -> tuple[list[Site], Tensor, Baselines]:
    """Return the sites, their scores and the baselines. The metric is the mean over `pairs`."""
    token_counts = sorted({len(pair.clean) for pair, _ in pairs})
    if component != "head" and len(token_counts) > 1:
        raise InputError(f"A map by position requires pairs of one length, got {token_counts} tokens.")
    total, pair_baselines = torch.zeros(()), []
    for pair, metric in pairs:  # one sweep at a time, so that memory does not grow with their number
        sweep = PatchingSweep(runner, pair, metric, component)
        if len(pairs) == 1:
            sweep.baselines.validate_difference()
        total = total + (sweep.measure_sites() - sweep.baselines.corrupted)
        pair_baselines.append(sweep.baselines)
    baselines = Baselines(*map(fmean, zip(*pair_baselines, strict=True)))
    return sweep.sites, baselines.normalize_values(total / len(pairs) + baselines.corrupted), baselines
