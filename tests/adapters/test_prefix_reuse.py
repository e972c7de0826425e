"""A transformers decoder continues from the cached keys and values of an earlier text."""

import pytest
from torch.testing import assert_close

import gpt2viz
from gpt2viz.api.trace import Trace
from tests.adapters.test_model_types import (
    DECODERS,
    assert_attention_matches,
    create_network,
    load_saved_network,
    mark_slow_types,
)
from tests.support.user_modules import CHARACTERS, TEXT

LONG_TEXT = TEXT * 3  # longer than the sliding windows, and than one block of rows


def run_edits(model, network, texts):
    """Compare the run of each text, which reuses the one before, with transformers.

    Returns the number of tokens that each run computed.
    """
    runner = model._runner
    run = None
    new_token_counts = []
    for text in texts:
        tokens = runner.tokenize_text(text)
        reused_count = runner.count_reusable_tokens(tokens, (), run, runner.get_weight_version())
        new_token_counts.append(len(tokens) - reused_count)
        run = runner.run_tokens(tokens, previous_run=run)
        trace = Trace(run)
        assert_close(trace.logits, assert_attention_matches(trace, network).logits[0, -1], atol=2e-4, rtol=0)
    return new_token_counts


@pytest.mark.parametrize("model_type", mark_slow_types(DECODERS))
def test_edited_text_computes_only_new_tokens_and_matches_transformers(model_type, tmp_path):
    network = create_network(model_type)
    texts = LONG_TEXT, LONG_TEXT + "a", LONG_TEXT + "a cat", LONG_TEXT[:20], LONG_TEXT[:20] + "zzz"
    new_token_counts = run_edits(load_saved_network(network, tmp_path), network, texts)
    assert new_token_counts == [len(LONG_TEXT), 1, 4, 0, 3]


def test_length_dependent_rotary_embedding_runs_the_whole_text():
    rope_parameters = {"rope_type": "dynamic", "factor": 4.0, "rope_theta": 10_000.0}
    network = create_network("llama", max_position_embeddings=16, rope_parameters=rope_parameters)
    model = gpt2viz.load(network, tokenizer=CHARACTERS, context_length=128)
    assert run_edits(model, network, [LONG_TEXT[:12], LONG_TEXT[:40]]) == [12, 40]
