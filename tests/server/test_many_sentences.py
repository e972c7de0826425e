"""The sweep of "Many sentences": progress, sharing and limits."""

import json

import numpy as np
import pytest

from gpt2viz import InputError
from gpt2viz.server.routers import many_sentences
from gpt2viz.server.routers.many_sentences import ExamplesRequest, SweepRequest
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.assets import read_asset
from tests.support.texts import generate_text

TEXTS = [generate_text(1, seed=seed) for seed in range(80)]


@pytest.fixture
def call_handler(model_registry, monkeypatch):
    """Each request runs as few batches as it may."""
    monkeypatch.setattr(many_sentences, "TIME_SLICE_SECONDS", -1)
    service = ComputeService(ServerSettings(), model_registry)

    def submit_request(request, client_id="first", handler=many_sentences.handle_sweep):
        return service.submit_request(client_id, "", lambda context: handler(context, request)).result()

    return submit_request


def test_requests_advance_to_python_result_even_on_another_replica(call_handler, tiny_model):
    sentences = "\n\n".join(TEXTS)
    payload = call_handler(SweepRequest(sentences=sentences))
    assert 0 < payload["scored_count"] < payload["text_count"] == len(TEXTS)
    while (scored_count := payload["scored_count"]) < len(TEXTS):
        many_sentences._sweeps.clear()
        payload = call_handler(SweepRequest(sentences=sentences, scored_count=scored_count))
        assert payload["scored_count"] > scored_count
    expected = tiny_model.score_heads(TEXTS)
    score = payload["scores"]["previous"]
    np.testing.assert_allclose(score["means"], expected.previous, atol=1e-4)
    np.testing.assert_allclose(score["deviations"], expected.previous_std, atol=1e-4)
    assert [payload["example_texts"][row[0]] for row in score["examples"]] == list(expected.previous_example)


@pytest.mark.parametrize("is_built_in", [True, False])
def test_only_built_in_sentences_are_shared_between_clients(call_handler, is_built_in):
    lines = json.loads(read_asset(many_sentences.SENTENCE_SETS_ASSET))["english"]
    sentences = "\n".join(lines if is_built_in else [*lines, "My own secret."])
    many_sentences._sweeps.clear()
    for client_id in ("first", "second"):
        call_handler(SweepRequest(sentences=sentences), client_id)
    assert len(many_sentences._sweeps) == (1 if is_built_in else 2)


@pytest.mark.parametrize(
    ("sentences", "expected_code", "expected_details"),
    [
        (" \n", "sentences_empty", {}),
        ("a\n" * 501, "sweep_too_many_sentences", {"count": 501, "limit": 500}),
        (("a " * 20 + "\n") * 420, "sweep_too_many_tokens", {"count": 8400, "limit": 8192}),
        ("a\n\n" + "a " * 200, "sentence_too_long", {"line": 3, "count": 200}),
    ],
    ids=["empty", "sentences", "tokens", "line"],
)
def test_limit_is_reported_with_count(call_handler, sentences, expected_code, expected_details):
    with pytest.raises(InputError) as exception_info:
        call_handler(SweepRequest(sentences=sentences))
    assert exception_info.value.code == expected_code
    assert exception_info.value.details.items() >= expected_details.items()


def test_example_selects_token_with_most_weight_on_pattern(call_handler, tiny_model):
    request = ExamplesRequest(texts=(TEXTS[0],), score="previous", layer=1, head=1)
    [example] = call_handler(request, handler=many_sentences.handle_examples)
    previous_weights = tiny_model.trace(TEXTS[0]).attention[1, 1].diagonal(-1)
    assert example["query"] == previous_weights.argmax() + 1
    assert example["score"] == pytest.approx(float(previous_weights.mean()), abs=1e-5)
    assert example["words"] == TEXTS[0].split()
    assert sum(example["weights"]) == pytest.approx(1, abs=1e-5)
