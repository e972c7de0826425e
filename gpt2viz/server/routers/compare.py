"""The Compare tab's handlers."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from gpt2viz.analysis.axis import Level
from gpt2viz.experiments.word_senses import compute_word_vectors
from gpt2viz.server.request_context import Handler, PendingRun, RequestContext, tokenize_experiment_text
from gpt2viz.server.routers.compare_senses import handle_senses
from gpt2viz.views.payloads.compare import ComparePayload, build_compare_payload
from gpt2viz.views.payloads.compare_models import ModelComparisonPayload, build_model_comparison_payload
from gpt2viz.views.state import ViewState

VIEW_IDS = "a", "b", "c"  # of the tab's three views, whose runs are already cached


@dataclass(frozen=True, kw_only=True)
class CompareRequest:
    model: str = ""
    level: Level = "word"
    # Each is (sentence, position): the pair to compare, then an optional baseline.
    words: Annotated[tuple[tuple[str, int], ...], Field(min_length=2, max_length=3)]


@dataclass(frozen=True, kw_only=True)
class ModelComparisonRequest:
    text: str
    model: str = ""
    other: str
    level: Level = "word"
    layer: int | None = 0
    head: int | None = 0
    other_layer: int | None = 0
    other_head: int | None = 0
    same_head: bool = True


def handle_model_comparison(
    context: RequestContext, request: ModelComparisonRequest
) -> ModelComparisonPayload:
    first_state = ViewState(
        text=request.text, model=request.model, level=request.level, layer=request.layer, head=request.head
    )
    second_state = replace(
        first_state, model=request.other, layer=request.other_layer, head=request.other_head
    )
    states_by_view = {"model-a": first_state, "model-b": second_state}
    runners = context.registry.get_runners([request.model, request.other])
    for runner in runners:
        tokenize_experiment_text(runner, request.text)  # validates both before running either
    # Each pass may be too short to yield by itself, while the two together are long.
    token_count = sum(
        _count_uncached_tokens(context, state, view_id) for view_id, state in states_by_view.items()
    )
    is_long = any(runner.is_long_pass(token_count) for runner in runners)
    views = []
    for view_id, state in states_by_view.items():
        if is_long:
            context.yield_control()
        views.append(context.create_view_context(state, view_id))
    return build_model_comparison_payload(views[0], views[1], request.same_head)


def _count_uncached_tokens(context: RequestContext, state: ViewState, view_id: str) -> int:
    pending = context.look_up_run(state, view_id)
    return pending.count_new_tokens() if isinstance(pending, PendingRun) else 0


def handle_compare(context: RequestContext, request: CompareRequest) -> ComparePayload:
    runner = context.registry.get_runner(request.model)
    sentences = [runner.tokenize_text(text) for text, _ in request.words]  # validates all before running any
    token_count = sum(map(len, sentences))
    words = []
    for view_id, tokens, (text, position) in zip(VIEW_IDS, sentences, request.words, strict=False):
        if runner.is_long_pass(token_count):
            context.yield_control()
        run = None
        if runner.adapter.supports_all("kv_cache"):
            run = context.get_run(ViewState(text=text, model=request.model), view_id)
        words.append(
            compute_word_vectors(runner, tokens, position, request.level, run, context.yield_control)
        )
    return build_compare_payload(runner, words, context.yield_control)


HANDLERS: dict[str, Handler] = {
    "compare": handle_compare,
    "compare-models": handle_model_comparison,
    "compare-senses": handle_senses,
}
