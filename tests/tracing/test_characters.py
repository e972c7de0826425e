"""Whole-character predictions."""

import codecs

import pytest
import torch
from pytest import approx

import gpt2viz
from gpt2viz.tracing import characters
from gpt2viz.training.batching import train_tokenizer
from tests.support.references import create_random_gpt2
from tests.support.texts import KOREAN_TEXT, generate_text_of_length


def test_predictions_match_reference_values(gpt2_model):
    table = gpt2_model.trace(KOREAN_TEXT).predict_characters()
    assert list(table.text) == [".", " ", "\n", "는", "고"]
    assert list(table.probability) == approx([0.1572, 0.0997, 0.0383, 0.0377, 0.0144], abs=1e-4)
    assert table.ids[3] == [167, 232, 242]
    top_row = gpt2_model.trace("감사합니").predict_characters(1).iloc[0]
    assert top_row.tolist() == ["다", [46695, 97], approx(0.9460, abs=1e-4)]


def test_prediction_completes_character_that_appended_token_started(gpt2_model):
    top_row = gpt2_model.trace("감사합니", append=[46695]).predict_characters(1).iloc[0]
    assert (top_row.text, top_row.ids) == ("다", [97])


@pytest.fixture(scope="module")
def byte_model(tmp_path_factory):
    """A random model whose probability is concentrated on the bytes of a few multi-byte characters."""
    directory = tmp_path_factory.mktemp("byte-model")
    tokenizer = train_tokenizer([], 257)
    tokenizer.save(str(directory / "tokenizer.json"))
    token_bytes = {}
    for character in "a.é가나":
        token_bytes |= zip(tokenizer.encode(character).ids, character.encode(), strict=True)
    network = create_random_gpt2(vocab_size=257, tie_word_embeddings=False, bos_token_id=0, eos_token_id=0)
    with torch.no_grad():
        network.transformer.ln_f.weight[0] = 0
        network.transformer.ln_f.bias[0] = 1
        network.lm_head.weight[:, 0] = -100
        network.lm_head.weight[list(token_bytes), 0] = 0
    network.save_pretrained(directory)
    return gpt2viz.load(directory, "cpu"), network, token_bytes


@torch.no_grad()
def enumerate_candidates(network, token_bytes, prompt_ids, temperature, candidate_ids=(), probability=1.0):
    """Yield (probability, ids) for every candidate above 1e-4, with one transformers pass for each prefix."""
    logits = network(torch.tensor([[*prompt_ids, *candidate_ids]])).logits[0, -1]
    for token_id in token_bytes:
        child_ids = (*candidate_ids, token_id)
        child_probability = probability * float((logits / temperature).softmax(0)[token_id])
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        decoder.decode(bytes(token_bytes[child_id] for child_id in child_ids))
        if not decoder.buffer:
            yield child_probability, list(child_ids)
        elif child_probability > 1e-4:
            yield from enumerate_candidates(
                network, token_bytes, prompt_ids, temperature, child_ids, child_probability
            )


@pytest.mark.parametrize(("text", "temperature"), [("a", 1.0), ("가나 é", 1.0), ("나.", 2.0)])
def test_predictions_match_exhaustive_search(byte_model, text, temperature):
    model, network, token_bytes = byte_model
    trace = model.trace(text)
    expected = sorted(enumerate_candidates(network, token_bytes, trace.ids, temperature), reverse=True)[:12]
    actual = trace.predict_characters(12, temperature)
    assert list(actual.ids) == [token_ids for _, token_ids in expected]
    assert list(actual.probability) == approx([probability for probability, _ in expected], abs=1e-5)
    assert max(map(len, actual.ids)) > 1


def test_ablation_applies_to_every_token_of_candidate(gpt2_model):
    trace = gpt2_model.trace("감사합니", ablate=[(0, 11)])
    top_row = trace.predict_characters(1).iloc[0]
    expected = 1.0
    for length, token_id in enumerate(top_row.ids):
        prefix_trace = gpt2_model.trace("감사합니", ablate=[(0, 11)], append=top_row.ids[:length])
        expected *= float(prefix_trace.logits.softmax(0)[token_id])
    assert len(top_row.ids) > 1
    assert top_row.probability == approx(expected, abs=1e-4)


def test_search_stops_at_its_bound_and_reports_fragment(gpt2_model):
    run = gpt2_model.trace(KOREAN_TEXT)._run
    passes = []
    candidates = characters.search_characters(run, -1, 5, 1.0, lambda: passes.append(1), max_expansions=1)
    assert len(passes) == 1
    assert any(candidate.is_unfinished for candidate in candidates)


def test_full_context_leaves_fragments_unfinished(tiny_model, gpt2_tokenizer):
    trace = tiny_model.trace(generate_text_of_length(gpt2_tokenizer, 320))
    table = trace.predict_characters(500)
    assert [token_ids[0] for token_ids in table.ids] == list(trace.predictions(500).id)
    assert any("\ufffd" in text for text in table.text)
