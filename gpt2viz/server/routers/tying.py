"""Handlers for the Weight tying tab's experiments."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from pydantic import Field

from gpt2viz.checkpoints.presets import UNTRAINED_MODEL
from gpt2viz.errors import InputError, attribute_errors_to
from gpt2viz.experiments.weight_tying import (
    ScaledRuns,
    decompose_self_logit,
    fine_tune_lm_head,
    run_scaled_embeddings,
)
from gpt2viz.server.model_registry import MAX_QUOTED_NAME_LENGTH
from gpt2viz.server.request_context import Handler, RequestContext, tokenize_experiment_text
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.training.induction import InductionRun, InitialLMHead
from gpt2viz.training.storage import read_training_record
from gpt2viz.views.fields.tying import MAX_INDUCTION_SEED
from gpt2viz.views.payloads import tying
from gpt2viz.views.payloads.induction import InductionPayload, build_induction_payload
from gpt2viz.views.state import ViewState

FINE_TUNING_STEPS = 20
VIEW_ID = "tying"


@dataclass(frozen=True, kw_only=True)
class UntrainedRequest:
    text: str
    scale: Annotated[float, Field(ge=0.02, le=1)] = 1.0


@dataclass(frozen=True, kw_only=True)
class PretrainedRequest:
    text: str
    model: str = ""
    lm_head: Literal["copy", "fresh", "tuned"] = "copy"
    tuning: str = ""


@dataclass(frozen=True, kw_only=True)
class TwinsRequest:
    text: str
    pair: str
    position: int | None = None  # of the token whose neighbors are listed


@dataclass(frozen=True, kw_only=True)
class InductionRequest:
    seed: Annotated[int, Field(ge=0, le=MAX_INDUCTION_SEED)] = 0
    lm_head: InitialLMHead = "fresh"
    start_index: Annotated[int, Field(ge=0)] = 0  # of the first snapshot that the page lacks


# A run depends only on its arguments, so all visitors share it. Only the compute thread calls this.
_get_induction_run = cache(InductionRun)


def handle_untrained(context: RequestContext, request: UntrainedRequest) -> tying.UntrainedPayload:
    runner = context.registry.get_runner(UNTRAINED_MODEL)
    tokens = tokenize_experiment_text(runner, request.text)
    context.yield_control()
    untied_runner = context.registry.get_lm_head_variant(runner, "fresh")
    if request.scale == 1:  # a keystroke can continue the cached run
        run = context.get_run(ViewState(text=request.text, model=UNTRAINED_MODEL), VIEW_ID)
        runs = ScaledRuns(run, run.replace_runner(untied_runner), decompose_self_logit(run))
    else:
        runs = run_scaled_embeddings(runner, untied_runner, tokens, request.scale)
    context.yield_control()
    return tying.build_untrained_payload(runs)


def handle_pretrained(context: RequestContext, request: PretrainedRequest) -> tying.PretrainedPayload:
    registry = context.registry
    runner = registry.get_runner(request.model)
    runner.require_feature("tying")
    if request.lm_head == "tuned" and not context.settings.train:
        raise InputError("Fine-tuning is disabled. Start the server with --train.", "training_off")
    context.yield_control()
    run = context.get_experiment_run(ViewState(text=request.text, model=request.model), VIEW_ID)
    tied_runner = runner if runner.lm_head_type == "tied" else registry.get_lm_head_variant(runner, "tied")
    fine_tuning = None
    if request.lm_head == "tuned":
        with attribute_errors_to("tuning"):
            fine_tuning = fine_tune_lm_head(_run_uncached(tied_runner, request.tuning), FINE_TUNING_STEPS)
        untied_runner = fine_tuning.runner
    else:
        untied_runner = registry.get_lm_head_variant(runner, request.lm_head)
    context.yield_control()
    return tying.build_pretrained_payload(
        runner, run.replace_runner(tied_runner), run.replace_runner(untied_runner), fine_tuning
    )


def handle_twins(context: RequestContext, request: TwinsRequest) -> tying.TwinsPayload:
    pair = context.registry.twin_pairs.get(request.pair)
    if pair is None:
        quoted_name = request.pair[:MAX_QUOTED_NAME_LENGTH]
        raise InputError(
            f"This server does not offer the twins {quoted_name!r}.", "not_offered", model=quoted_name
        )
    runners = [context.registry.get_runner(name) for name in pair.model_names]
    context.yield_control()
    tied_run, untied_run = (_run_uncached(runner, request.text) for runner in runners)
    return tying.build_twins_payload(
        tied_run, untied_run, read_training_record(pair.directory), request.position
    )


def handle_induction(context: RequestContext, request: InductionRequest) -> InductionPayload:
    """Train only as far as `start_index`, so that the page's requests pace the run and can end it."""
    run = _get_induction_run(request.seed, request.lm_head)
    run.train_until(request.start_index, context.yield_control)
    return build_induction_payload(run.snapshots, request.start_index)


def _run_uncached(runner: ModelRunner, text: str) -> RunResult:
    return runner.run_tokens(tokenize_experiment_text(runner, text))


HANDLERS: dict[str, Handler] = {
    "untrained": handle_untrained,
    "pretrained": handle_pretrained,
    "twins": handle_twins,
    "induction": handle_induction,
}
