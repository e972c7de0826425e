"""The Causes tab's handlers.

A request computes one batch of a sweep. The browser shows progress by counting them, and stops a sweep by
requesting no more, so the server keeps nothing about it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, TypedDict

from pydantic import Field

from gpt2viz.errors import InputError, attribute_errors_to
from gpt2viz.experiments.causal_maps import (
    AblationMode,
    AblationSweep,
    Component,
    PatchingSweep,
    SweepPlan,
    TextPair,
    create_metric,
    plan_ablation,
    plan_patching,
    require_hook_point,
)
from gpt2viz.experiments.typed_tokens import TypedToken, TypedTokens, resolve_typed_tokens
from gpt2viz.server.request_context import Handler, RequestContext, tokenize_experiment_text
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.tracing.sweep import Batch
from gpt2viz.validation import validate_index
from gpt2viz.views.payloads.causes import (
    MapPayload,
    RankingPayload,
    StepPayload,
    build_step_payload,
    describe_ablation_map,
    describe_patching_map,
)
from gpt2viz.views.payloads.predictions import list_token_choices, resolve_ranked_tokens
from gpt2viz.views.state import ViewState

MAX_TOKEN_PASSES = 12_000  # GPT-2's ablation map takes 10,816 for 128 tokens

TokenText = Annotated[str, Field(max_length=200)]


@dataclass(frozen=True, kw_only=True)
class MapRequest:
    model: str = ""
    text: str
    token: TokenText = ""
    versus: TokenText = ""
    bos: bool = False
    step: int = 0


@dataclass(frozen=True, kw_only=True)
class AblationRequest(MapRequest):
    replacement: AblationMode = "zero"


@dataclass(frozen=True, kw_only=True)
class PatchingRequest(MapRequest):
    corrupted: str
    component: Component = "head"


@dataclass(frozen=True, kw_only=True)
class RankingRequest(ViewState):
    step: int = 0


@dataclass(frozen=True, kw_only=True)
class TokenRequest:
    model: str = ""
    token: TokenText


class TokenIdPayload(TypedDict):
    id: int | None  # None for an empty text


def handle_ablation(context: RequestContext, request: AblationRequest) -> StepPayload[MapPayload]:
    runner = context.registry.get_runner(request.model)
    require_hook_point(runner, "head")
    typed = resolve_typed_tokens(runner, request.token, request.versus)
    text_tokens = _tokenize_text(runner, request.text, request.bos, typed, "clean")
    with _open_step(context, runner, plan_ablation(runner, len(text_tokens)), request.step) as batch:
        tokens = _list_measured_tokens(runner, typed, text_tokens)
        metric = create_metric(runner, *(token.token_id for token in tokens))
        sweep = AblationSweep(runner.run_tokens(text_tokens), metric, request.replacement)
        values = sweep.measure_batch(batch)
    description = describe_ablation_map(sweep, tokens) if request.step == 0 else None
    return build_step_payload(sweep, request.step, values, description)


def handle_patching(context: RequestContext, request: PatchingRequest) -> StepPayload[MapPayload]:
    runner = context.registry.get_runner(request.model)
    require_hook_point(runner, request.component)
    typed = resolve_typed_tokens(runner, request.token, request.versus)
    pair = TextPair(
        _tokenize_text(runner, request.text, request.bos, typed, "clean"),
        _tokenize_text(runner, request.corrupted, request.bos, typed, "corrupted"),
    )
    with _open_step(context, runner, plan_patching(runner, pair, request.component), request.step) as batch:
        tokens = _list_measured_tokens(runner, typed, pair.clean)
        metric = create_metric(runner, *(token.token_id for token in tokens))
        sweep = PatchingSweep(runner, pair, metric, request.component)
        sweep.baselines.validate_difference()
        scores = sweep.baselines.normalize_values(sweep.measure_batch(batch))
    description = describe_patching_map(sweep, tokens) if request.step == 0 else None
    return build_step_payload(sweep, request.step, scores, description)


def handle_ablation_ranking(context: RequestContext, request: RankingRequest) -> StepPayload[RankingPayload]:
    """Ablate on top of the Attention tab's view, with its `lm_head` and the heads that are already off."""
    runner = context.registry.get_runner(request.model)
    require_hook_point(runner, "head")
    tokenize_experiment_text(runner, request.text)
    token_count = len(runner.tokenize_text(request.text, bos=request.bos, append=request.append))
    with _open_step(context, runner, plan_ablation(runner, token_count), request.step) as batch:
        run = context.create_view_context(request).run
        token_id, versus_id = resolve_ranked_tokens(run, request)
        sweep = AblationSweep(run, create_metric(runner, token_id, versus_id), request.causes_replacement)
        values = sweep.measure_batch(batch)
    description: RankingPayload = {"token": token_id, "choices": list_token_choices(run, token_id, versus_id)}
    return build_step_payload(sweep, request.step, values, description if request.step == 0 else None)


def handle_token_id(context: RequestContext, request: TokenRequest) -> TokenIdPayload:
    token = resolve_typed_tokens(context.registry.get_runner(request.model), request.token).token
    return {"id": token.token_id if token else None}


@contextmanager
def _open_step(context: RequestContext, runner: ModelRunner, plan: SweepPlan, step: int) -> Iterator[Batch]:
    """Refuse a sweep over the limit at once. Any other goes to the slow queue, and yields between layers."""
    if plan.token_passes > MAX_TOKEN_PASSES:
        raise InputError(
            f"The map needs {plan.token_passes:,} token-passes; the server's limit is {MAX_TOKEN_PASSES:,}.",
            "sweep_too_large",
            count=plan.token_passes,
            limit=MAX_TOKEN_PASSES,
        )
    batch = plan.batches[validate_index("step", step, len(plan.batches))]
    context.yield_control()
    with runner.yield_if_long(context.yield_control, round(batch.token_passes)):
        yield batch


def _tokenize_text(
    runner: ModelRunner, text: str, bos: bool, typed: TypedTokens, field: str
) -> TokenSequence:
    with attribute_errors_to(field):
        tokenize_experiment_text(runner, text)
        has_start_token = runner.tokenizer.start_id is not None
        return runner.tokenize_text(text, bos=bos and has_start_token, append=typed.shared_ids)


def _list_measured_tokens(
    runner: ModelRunner, typed: TypedTokens, text_tokens: TokenSequence
) -> list[TypedToken]:
    """Return the measured token, by default the top prediction, and any token that is subtracted."""
    token = typed.token or TypedToken(int(runner.run_tokens(text_tokens).get_logits(-1).argmax()))
    return [token, typed.versus] if typed.versus else [token]


HANDLERS: dict[str, Handler] = {
    "ablation": handle_ablation,
    "patching": handle_patching,
    "ablation_ranking": handle_ablation_ranking,
    "token_id": handle_token_id,
}
