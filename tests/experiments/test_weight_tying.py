"""Fine-tuning `lm_head`, and the metrics that compare tied and untied models."""

import pytest
import torch
from torch.distributions import Categorical, kl_divergence
from torch.nn import functional as F
from torch.testing import assert_close

import gpt2viz
from gpt2viz.experiments import weight_tying
from tests.support.references import load_reference_gpt2
from tests.support.texts import IOI_TEXT


def test_lm_head_fine_tuning_reduces_loss_without_modifying_tied_model(exposed_gpt2_model):
    original_logits = exposed_gpt2_model.trace(IOI_TEXT).logits
    run = exposed_gpt2_model.trace("The capital of France is Seoul.")._run
    tuning_result = weight_tying.fine_tune_lm_head(run, 5)
    assert tuning_result.losses[-1] < tuning_result.losses[0] - 0.5
    tuned_loss = weight_tying.evaluate_text(run.replace_runner(tuning_result.runner)).losses.mean()
    assert_close(float(tuned_loss), tuning_result.losses[-1], atol=1e-3, rtol=0)
    assert exposed_gpt2_model.trace(" Seoul").ids[0] in tuning_result.row_distances.topk(8).indices
    assert exposed_gpt2_model.trace(IOI_TEXT).logits.equal(original_logits)
    assert all(parameter.grad is None for parameter in exposed_gpt2_model.network.parameters())


def test_loss_matches_transformers(reference_model, ioi_trace):
    token_ids = torch.tensor([ioi_trace.ids])
    actual = weight_tying.evaluate_text(ioi_trace._run).losses.mean()
    assert_close(actual, reference_model(token_ids, labels=token_ids).loss, atol=1e-4, rtol=0)


def test_kl_divergence_matches_torch(gpt2_model, ioi_trace):
    tied_scores = weight_tying.evaluate_text(ioi_trace._run)
    untied_scores = weight_tying.evaluate_text(gpt2_model.untied().trace(IOI_TEXT)._run)
    expected = kl_divergence(
        Categorical(logits=tied_scores.log_probabilities), Categorical(logits=untied_scores.log_probabilities)
    )
    assert_close(weight_tying.compute_divergence(tied_scores, untied_scores), expected, atol=1e-3, rtol=0)


@torch.no_grad()
def test_scaled_run_matches_transformers_with_scaled_embeddings(tiny_model, tiny_model_directory):
    runner, untied_runner = tiny_model._runner, tiny_model.untied()._runner
    tokens = runner.tokenize_text(IOI_TEXT)
    runs = weight_tying.run_scaled_embeddings(runner, untied_runner, tokens, 0.2)
    reference = load_reference_gpt2(tiny_model_directory)
    for table in (reference.transformer.wte, reference.transformer.wpe):
        table.weight.data = table.weight * 0.2
    hidden = reference.transformer(torch.tensor([tokens.ids])).last_hidden_state[0]
    expected_logits = reference.lm_head(hidden)
    assert_close(runs.tied.compute_all_logits(), expected_logits, atol=1e-4, rtol=0)
    assert_close(
        runs.untied.compute_all_logits(), untied_runner.adapter.unembedding(hidden), atol=1e-4, rtol=0
    )
    assert sum(runs.terms.values()) == pytest.approx(float(expected_logits[-1, tokens.ids[-1]]), abs=1e-4)


@pytest.mark.parametrize("name", ["english-tied", "english-untied"])
def test_neighbors_exclude_tokens_that_training_never_saw(name):
    model = gpt2viz.load(name, "cpu")
    adapter = model._runner.adapter
    embedding, unembedding = adapter.embeddings.token, adapter.unembedding.weight.detach()
    unseen_ids = model.trace("왕").ids  # the corpus is ASCII
    for token_id in unseen_ids:
        assert weight_tying.find_nearest_tokens(embedding, unembedding, token_id) is None
    [king_id] = model.trace(" king").ids
    cosines = F.cosine_similarity(embedding, embedding[king_id], dim=-1)
    neighbors = weight_tying.find_nearest_tokens(embedding, unembedding, king_id)
    assert [token_id for token_id, _ in neighbors["input"]] == cosines.topk(7).indices[1:].tolist()
    # Unseen tokens stay excluded even if their rows are the nearest.
    embedding = embedding.clone()
    embedding[list(unseen_ids)] = embedding[king_id].clone()
    assert weight_tying.find_nearest_tokens(embedding, unembedding, king_id)["input"] == neighbors["input"]
