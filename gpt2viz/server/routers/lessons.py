"""The Learn tab's handlers, one for each lesson that needs more than the attention view."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field

from gpt2viz.errors import InputError
from gpt2viz.experiments.date_forms import parse_date
from gpt2viz.experiments.lessons import create_example_matrices
from gpt2viz.server.request_context import Handler, RequestContext, tokenize_experiment_text
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.payloads import lessons
from gpt2viz.views.state import ViewState

BoundedNumber = Annotated[float, Field(ge=-1000, le=1000)]
MatrixRow = tuple[BoundedNumber, BoundedNumber, BoundedNumber, BoundedNumber]
Matrix = tuple[MatrixRow, MatrixRow, MatrixRow]


@dataclass(frozen=True, kw_only=True)
class LessonRequest:
    text: str = ""
    model: str = ""
    layer: int = 0
    head: int = 0
    slider_values: tuple[BoundedNumber, ...] = ()
    matrices: tuple[Matrix, Matrix, Matrix] | None = None  # Q, K and V
    is_scaled: bool = True
    is_causal: bool = False
    ablated_heads: tuple[int, ...] = ()
    position: Annotated[int, Field(ge=0)] | None = None  # of a word, or in a block of a token
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    use_relu: bool = False
    use_post_norm: bool = False


def handle_tokens(context: RequestContext, request: LessonRequest) -> list[lessons.TokenizationPayload]:
    """Tokenize the text for the request's model, then for a shipped model with another vocabulary."""

    def tokenize_for_model(model: str) -> lessons.TokenizationPayload:
        runner = context.registry.get_runner(model)
        tokens = tokenize_experiment_text(runner, request.text)
        return lessons.build_tokenization_payload(model, runner, tokens)

    payloads = [tokenize_for_model(request.model)]
    other_model = "english-tied" if request.model.startswith("korean-") else "korean-tied"
    with suppress(InputError):  # Only this vocabulary takes the text past the token limit.
        payloads.append(tokenize_for_model(other_model))
    return payloads


def handle_weighted_sum(context: RequestContext, request: LessonRequest) -> lessons.WeightedSumPayload:
    run = _get_lesson_run(context, request)
    return lessons.build_weighted_sum_payload(run, request.layer, request.head, request.slider_values)


def handle_worked_example(context: RequestContext, request: LessonRequest) -> lessons.WorkedExamplePayload:
    matrices = list(torch.tensor(request.matrices)) if request.matrices else create_example_matrices()
    return lessons.build_worked_example_payload(matrices, request.is_scaled, request.is_causal)


def handle_many_heads(context: RequestContext, request: LessonRequest) -> lessons.ManyHeadsPayload:
    run = _get_lesson_run(context, request)
    return lessons.build_many_heads_payload(run, tuple(set(request.ablated_heads)), request.position)


def handle_positions(context: RequestContext, request: LessonRequest) -> lessons.PositionsPayload:
    runner = _get_lesson_runner(context, request)
    tokens = tokenize_experiment_text(runner, request.text)
    return lessons.build_positions_payload(runner, tokens, request.seed, request.position)


def handle_position_vectors(
    context: RequestContext, request: LessonRequest
) -> lessons.PositionVectorsPayload:
    return lessons.build_position_vectors_payload(_get_lesson_runner(context, request))


def handle_block(context: RequestContext, request: LessonRequest) -> lessons.BlockVariantPayload:
    runner = _get_lesson_runner(context, request)
    tokens = tokenize_experiment_text(runner, request.text)
    context.yield_control()
    return lessons.build_block_variant_payload(
        runner, tokens, request.position, request.layer, request.use_relu, request.use_post_norm
    )


def handle_influence(context: RequestContext, request: LessonRequest) -> lessons.InfluencePayload:
    return lessons.build_influence_payload()


def handle_date_answer(context: RequestContext, request: LessonRequest) -> lessons.DatePayload:
    expected = parse_date(request.text)
    # The lesson's attention view has the same view id, so the two requests share one run.
    run = context.get_run(ViewState(text=request.text, model="dates"), "dates") if expected else None
    return lessons.build_date_payload(expected, run)


def _get_lesson_runner(context: RequestContext, request: LessonRequest) -> ModelRunner:
    runner = context.registry.get_runner(request.model)
    runner.require_feature("lessons")
    return runner


def _get_lesson_run(context: RequestContext, request: LessonRequest) -> RunResult:
    _get_lesson_runner(context, request)
    return context.get_experiment_run(ViewState(text=request.text, model=request.model), "lesson")


HANDLERS: dict[str, Handler] = {
    "tokens": handle_tokens,
    "weighted_sum": handle_weighted_sum,
    "worked_example": handle_worked_example,
    "many_heads": handle_many_heads,
    "positions": handle_positions,
    "position_vectors": handle_position_vectors,
    "block": handle_block,
    "influence": handle_influence,
    "date_answer": handle_date_answer,
}
