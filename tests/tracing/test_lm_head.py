"""Replacing a model's `lm_head` with a tied, copied or randomly initialized one."""

import torch

import gpt2viz
from tests.support.references import assert_matches_reference, create_random_gpt2
from tests.support.texts import ANIMAL_TEXT, GREETING_TEXT, IOI_TEXT


def test_mutating_copied_lm_head_does_not_affect_tied_model(exposed_gpt2_model, ioi_trace):
    original_logits = ioi_trace.logits.clone()
    untied_model = exposed_gpt2_model.untied("copy")
    with torch.no_grad():
        untied_model.network.lm_head.weight.neg_()
    assert untied_model.trace(IOI_TEXT).logits.equal(-original_logits)
    assert exposed_gpt2_model.trace(IOI_TEXT).logits.equal(original_logits)


def test_untied_model_shares_blocks_and_preserves_attention(exposed_gpt2_model, ioi_trace):
    untied_model = exposed_gpt2_model.untied()
    assert exposed_gpt2_model.n_parameters == 124_439_808
    assert untied_model.n_parameters == 163_037_184
    assert untied_model.network.blocks is exposed_gpt2_model.network.blocks
    assert exposed_gpt2_model.network.lm_head.weight is exposed_gpt2_model.network.token_embedding.weight
    untied_trace = untied_model.trace(IOI_TEXT)
    assert untied_trace.attention.equal(ioi_trace.attention)
    assert untied_trace.predictions(1).token[0] != "␣Mary"


def test_copied_lm_head_preserves_logits(gpt2_model, ioi_trace):
    assert gpt2_model.untied("copy").trace(IOI_TEXT).logits.equal(ioi_trace.logits)


def test_random_lm_head_is_determined_by_seed(tiny_model):
    def compute_logits(seed):
        return tiny_model.untied(seed=seed).trace(IOI_TEXT).logits

    assert compute_logits(1).equal(compute_logits(1))
    assert not compute_logits(1).equal(compute_logits(2))


def test_tying_untied_checkpoint_uses_token_embedding(tmp_path):
    reference_model = create_random_gpt2(tie_word_embeddings=False)
    reference_model.save_pretrained(tmp_path)
    reference_model.lm_head.weight = reference_model.transformer.wte.weight
    assert_matches_reference(gpt2viz.load(tmp_path, "cpu").tied().trace(ANIMAL_TEXT), reference_model)


def test_untrained_model_is_seeded_and_predicts_last_token_only_when_tied():
    model = gpt2viz.load("untrained", "cpu")
    tied_trace = model.trace(GREETING_TEXT)
    assert tied_trace.predictions(1).token[0] == "␣is"
    untied_predictions = model.untied().trace(GREETING_TEXT).predictions(50257)
    rank = list(untied_predictions.token).index("␣is")
    assert 1000 < rank < 49_000
    assert gpt2viz.load("untrained", "cpu").trace(GREETING_TEXT).logits.equal(tied_trace.logits)
