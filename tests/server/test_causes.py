"""The Causes tab's handlers: steps, limits and typed tokens."""

from dataclasses import replace

import pytest

from gpt2viz import InputError
from gpt2viz.experiments import causal_maps
from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.routers import causes
from gpt2viz.server.run_cache import RunCache
from gpt2viz.tracing import sweep
from tests.support.texts import IOI_TEXT, JOHN_TOKEN_ID, MARY_TOKEN_ID


@pytest.fixture
def yield_calls():
    return []


@pytest.fixture
def context(model_registry, yield_calls):
    return RequestContext("test", None, model_registry, RunCache(10**8), lambda: yield_calls.append(None))


def run_steps(handler, context, request):
    """Return step 0's payload, and the values of all steps in cell order."""
    first_step = handler(context, request)
    steps = [handler(context, replace(request, step=step)) for step in range(first_step["step_count"])]
    cells = sorted(cell for step in steps for cell in zip(step["cell_indices"], step["values"], strict=True))
    assert [index for index, _ in cells] == list(range(first_step["cell_count"]))
    return first_step, [value for _, value in cells]


def test_steps_add_up_to_the_python_table_and_each_yields(context, yield_calls, tiny_model, monkeypatch):
    monkeypatch.setattr(causal_maps, "MIN_METRIC_DIFFERENCE", 0.01)  # the tiny model's is 0.03
    expected = tiny_model.patch_activations("a b c d", "a b e f", " Mary", component="mlp", bos=True)
    monkeypatch.setattr(sweep, "MAX_BATCH_TOKENS", 2)
    request = causes.PatchingRequest(
        text="a b c d", corrupted="a b e f", token=" Mary", component="mlp", bos=True
    )
    first_step, values = run_steps(causes.handle_patching, context, request)
    assert values == pytest.approx(expected.score.tolist(), abs=1e-3)
    assert first_step["description"]["differing_positions"] == [3, 4]
    assert len(yield_calls) > first_step["step_count"] > 1
    with pytest.raises(InputError, match="step must be between"):
        causes.handle_patching(context, replace(request, step=first_step["step_count"]))


def test_ranking_ablates_on_top_of_the_view(context, tiny_model):
    request = causes.RankingRequest(
        text=IOI_TEXT, ablate=((0, 1),), tying="untied", token=MARY_TOKEN_ID, causes_replacement="mean"
    )
    expected = tiny_model.untied().trace(IOI_TEXT, ablate=[(0, 1)]).measure_ablations(" Mary", mode="mean")
    _, values = run_steps(causes.handle_ablation_ranking, context, request)
    assert values == pytest.approx(expected.change.tolist(), abs=1e-4)


def test_sweep_over_the_limit_is_refused_before_it_is_queued(context, yield_calls, monkeypatch):
    # 14 tokens, and in each of 2 layers 4 variants that pass all layers or half of them.
    monkeypatch.setattr(causes, "MAX_TOKEN_PASSES", 83)
    with pytest.raises(InputError, match=r"needs 84 token-passes.*limit is 83"):
        causes.handle_ablation(context, causes.AblationRequest(text=IOI_TEXT))
    with pytest.raises(InputError, match=r"corrupted text has 129 tokens"):
        causes.handle_patching(context, causes.PatchingRequest(text="a", corrupted=" a" * 129))
    assert yield_calls == []


@pytest.mark.parametrize(
    ("token", "versus", "appended_ids", "token_ids"),
    [
        (" Mary", " John", [], (MARY_TOKEN_ID, JOHN_TOKEN_ID)),
        (" Eiffel", "", [], (412,)),  # " E", "iff", "el"
        ("다", "닭", [46695], (97, 255)),  # both begin with the bytes EB 8B
    ],
)
def test_typed_words_are_measured_at_their_first_distinct_token(
    context, tiny_model, token, versus, appended_ids, token_ids
):
    request = causes.AblationRequest(text="a b", token=token, versus=versus)
    first_step, values = run_steps(causes.handle_ablation, context, request)
    expected = tiny_model.trace("a b", append=appended_ids).measure_ablations(*token_ids)
    assert first_step["description"]["appended_ids"] == appended_ids
    assert values == pytest.approx(expected.change.tolist(), abs=1e-4)


def test_empty_token_selects_the_top_prediction(context, tiny_model):
    [token] = causes.handle_ablation(context, causes.AblationRequest(text=IOI_TEXT))["description"]["tokens"]
    top_prediction = tiny_model.trace(IOI_TEXT).predictions(1).iloc[0]
    assert token["label"] == top_prediction.token
    assert token["probabilities"] == pytest.approx([top_prediction.probability])
