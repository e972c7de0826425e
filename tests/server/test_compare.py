"""The Compare tab's handlers, compared with the Python API."""

from dataclasses import replace

import pytest
import torch
from pytest import approx
from torch.testing import assert_close

import gpt2viz
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.routers import compare_senses
from gpt2viz.server.routers.compare import (
    CompareRequest,
    ModelComparisonRequest,
    handle_compare,
    handle_model_comparison,
)
from gpt2viz.server.routers.compare_senses import SensesRequest, handle_senses
from gpt2viz.server.run_cache import RunCache
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.serialization import to_json
from tests.support.random_checkpoints import save_random_bert
from tests.support.senses import SENSE_TEXTS
from tests.support.texts import ANIMAL_TEXT

MONEY_TEXTS, RIVER_TEXTS = map(tuple, SENSE_TEXTS["bank"])
BANK_REQUEST = SensesRequest(word="bank", first_texts=MONEY_TEXTS, second_texts=RIVER_TEXTS)


def create_context(*sources):
    registry = ModelRegistry(ServerSettings(models=tuple(map(str, sources))), torch.device("cpu"))
    registry.load_initial_models()
    return RequestContext("first", None, registry, RunCache(10**8), lambda: None)


@pytest.fixture
def context(tiny_model_directory):
    return create_context(tiny_model_directory)


def get_word_weights(trace, layer, head):
    return torch.tensor(
        [trace.table(position, layer, head).weight.tolist() for position in range(len(trace.words))]
    )


@pytest.mark.parametrize("is_head_linked", [True, False])
def test_twins_are_compared_head_by_head(is_head_linked):
    names = "english-tied", "english-untied"
    heads = {"layer": 1, "head": 2, "other_layer": 3, "other_head": None, "same_head": is_head_linked}
    request = ModelComparisonRequest(text=ANIMAL_TEXT, model=names[0], other=names[1], level="token", **heads)
    payload = handle_model_comparison(create_context(*names), request)
    first, second = (gpt2viz.load(name, "cpu").trace(ANIMAL_TEXT).attention for name in names)
    expected = (second[1, 2] if is_head_linked else second[3].mean(0)) - first[1, 2]
    difference = payload["difference"]
    assert payload["has_paired_heads"]
    assert_close(difference["matrix"].nan_to_num(), expected)
    assert difference["matrix"].isnan().equal(torch.ones_like(expected).triu(1).bool())
    assert difference["distance"] == approx(float(expected.abs().sum(-1).mean()) / 2, abs=1e-5)
    assert_close(difference["head_distances"], (second - first).abs().sum(-1).mean(-1) / 2)


def test_different_tokenizers_are_compared_by_common_words(tiny_model, tiny_model_directory, tmp_path):
    save_random_bert(tmp_path)
    context = create_context(tiny_model_directory, tmp_path)
    other = context.registry.list_models()[1]["name"]
    request = ModelComparisonRequest(
        text=ANIMAL_TEXT, other=other, level="token", other_layer=1, other_head=3
    )
    payload = handle_model_comparison(context, request)
    first = get_word_weights(tiny_model.trace(ANIMAL_TEXT), 0, 0)
    second = get_word_weights(gpt2viz.load(tmp_path, "cpu").trace(ANIMAL_TEXT), 1, 3)[1:-1]
    expected = second - torch.nn.functional.pad(first, (1, 1))  # the decoder has no [CLS] or [SEP]
    difference = payload["difference"]
    assert (payload["level"], payload["has_paired_heads"]) == ("word", False)
    assert_close(difference["matrix"], expected[:, 1:-1])
    assert difference["distance"] == approx(float(expected.abs().sum(-1).mean()) / 2, abs=1e-5)
    assert difference["head_distances"][1, 3] == approx(difference["distance"], abs=1e-5)


def test_encoder_decoder_shows_its_encoder_and_a_missing_head_becomes_0():
    request = ModelComparisonRequest(text="4 May 2027", model="dates", other="dates", layer=99, head=-1)
    payload = handle_model_comparison(create_context("dates"), request)
    side = payload["sides"][1]
    assert (side["layer"], side["head"], side["text"]["attention_type"]) == (0, 0, "encoder")
    assert payload["difference"]["head_distances"].max() < 1e-6
    assert to_json(payload)


def test_sentence_without_the_word_and_a_duplicate_are_skipped(context, tiny_model):
    request = replace(BANK_REQUEST, second_texts=("A shore", *RIVER_TEXTS, MONEY_TEXTS[0]))
    payload = handle_senses(context, request)
    missing, sentence, *_, duplicate = payload["sentences"][1]
    assert (missing, duplicate) == ("missing", "duplicate")
    assert (sentence["prefix"], sentence["word"]) == ("They fished from the muddy river ", "bank")
    expected = tiny_model.compare_senses("bank", MONEY_TEXTS, RIVER_TEXTS)
    assert payload["gaps"] == approx(list(expected.layers.gap), abs=1e-4)


def test_clients_share_only_the_vectors_of_presets(context, monkeypatch):
    recorded_counts = []
    record_vectors = compare_senses.record_occurrence_vectors

    def count_occurrences(runner, occurrences, yield_control):
        recorded_counts.append(len(occurrences))
        return record_vectors(runner, occurrences, yield_control)

    monkeypatch.setattr(compare_senses, "record_occurrence_vectors", count_occurrences)
    edited_request = replace(BANK_REQUEST, first_texts=(*MONEY_TEXTS, "My own bank"))
    for client_id, request in [
        ("a", BANK_REQUEST),
        ("b", edited_request),
        ("b", edited_request),
        ("a", edited_request),
    ]:
        handle_senses(replace(context, client_id=client_id), request)
    assert recorded_counts == [12, 1, 1]


def test_cached_vectors_are_dropped_when_the_weights_change(context):
    network = context.registry.get_runner("").expose_network()
    previous_gaps = handle_senses(context, BANK_REQUEST)["gaps"]
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.copy_(parameter.flip(0))
    expected = gpt2viz.Model(context.registry.get_runner("")).compare_senses("bank", MONEY_TEXTS, RIVER_TEXTS)
    assert handle_senses(context, BANK_REQUEST)["gaps"] == approx(list(expected.layers.gap), abs=1e-4)
    assert previous_gaps != approx(list(expected.layers.gap), abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "expected_details"),
    [
        ({"first_texts": ("a bank",) * 21}, {"sense": 1, "count": 21, "limit": 20}),
        ({"second_texts": ("bank" + " a" * 128,)}, {"field": "sense2", "count": 129, "limit": 128}),
        ({"word": "bat"}, {"sense": 1, "word": "bat"}),
        ({"word": "a" * 51}, {"limit": 50}),
    ],
)
def test_invalid_sense_request_names_its_cause(context, changes, expected_details):
    with pytest.raises(gpt2viz.InputError) as error:
        handle_senses(context, replace(BANK_REQUEST, **changes))
    assert error.value.details == expected_details


def test_long_word_yields_between_layers_even_if_its_run_is_cached(context):
    yield_calls = []
    context = replace(context, yield_control=lambda: yield_calls.append(None))
    request = CompareRequest(words=tuple((emoji * 60, 0) for emoji in "🐈🐕🐘"))
    handle_compare(context, request)
    yield_calls.clear()
    handle_compare(context, request)
    assert len(yield_calls) >= 3 * context.registry.get_runner("").adapter.layer_count


def test_two_short_passes_yield_only_if_they_are_long_together(context):
    yield_calls = []
    context = replace(context, yield_control=lambda: yield_calls.append(None))
    request = ModelComparisonRequest(text="a" + " a" * 99, other="")
    handle_model_comparison(context, request)
    assert len(yield_calls) == 2
    handle_model_comparison(context, replace(request, text=f"{request.text} b"))
    assert len(yield_calls) == 2
