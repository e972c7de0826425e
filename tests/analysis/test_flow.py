"""Information flow, against published values and a direct implementation of the formula."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpt2viz
from gpt2viz import InputError
from gpt2viz.analysis.flow import Edge, compute_flow, limit_positions
from gpt2viz.tracing.stages import record_residual_stream
from tests.adapters.test_model_types import create_network
from tests.support.references import create_random_gpt2
from tests.support.stage_reference import compute_reference_flow
from tests.support.texts import IOI_TEXT, KOREAN_TEXT, generate_text_of_length
from tests.support.user_modules import CHARACTERS

RANDOM_REFERENCE = create_random_gpt2()  # has the weights of `tiny_model`


def get_shares(table):
    return {(row.layer, row.source, row.target): row.share for row in table.itertuples()}


def test_shares_match_reference_values(gpt2_model):
    run = gpt2_model.trace(IOI_TEXT, bos=True)._run
    edges = compute_flow(run, record_residual_stream(run, 14), 14, threshold=0)
    by_source = {edge.source: edge for edge in edges if (edge.layer, edge.target) == (9, 14)}
    assert by_source[14].share - sum(by_source[14].head_shares.values()) == pytest.approx(0.7214, abs=1e-4)
    assert by_source[2].head_shares[9] == pytest.approx(0.0935, abs=1e-4)
    assert by_source[2].head_shares[6] == pytest.approx(0.0794, abs=1e-4)


@pytest.mark.slow
def test_default_flow_matches_direct_formula_on_gpt2(ioi_trace, reference_model):
    table = ioi_trace.compute_flow(level="token")
    assert list(table.columns) == ["layer", "source", "target", "share"]
    expected = compute_reference_flow(reference_model, ioi_trace.ids, 13, threshold=0.04)
    assert get_shares(table) == pytest.approx(expected, abs=1e-4)


@settings(max_examples=10)
@given(
    token_ids=st.lists(st.integers(0, 50_256), min_size=1, max_size=9),
    threshold=st.sampled_from([0, 0.02, 0.1, 0.9]),
    data=st.data(),
)
def test_flow_matches_direct_formula_on_any_ids(tiny_model, token_ids, threshold, data):
    position = data.draw(st.integers(0, len(token_ids) - 1))
    table = tiny_model.trace(token_ids).compute_flow(position, "token", threshold)
    expected = compute_reference_flow(RANDOM_REFERENCE, token_ids, position, threshold)
    assert get_shares(table) == pytest.approx(expected, abs=1e-4)


def test_transformers_module_gives_same_flow(tiny_model, gpt2_tokenizer):
    trace = gpt2viz.load(create_random_gpt2(), tokenizer=gpt2_tokenizer).trace(IOI_TEXT)
    expected = compute_reference_flow(RANDOM_REFERENCE, trace.ids, 9, threshold=0.02)
    assert get_shares(trace.compute_flow(9, "token", 0.02)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("model_type", "get_expected_bias"),
    [
        (
            "gpt_neox",
            lambda network: network.gpt_neox.layers[1].attention.query_key_value.bias.view(4, 3, 4)[:, 2],
        ),
        (
            "qwen2",
            lambda network: network.model.layers[1].self_attn.v_proj.bias.view(2, 1, 8).expand(2, 2, 8),
        ),
    ],
    ids=["interleaved", "shared-heads"],
)
def test_value_bias_is_found_in_other_layouts(model_type, get_expected_bias):
    network = create_network(model_type)
    adapter = gpt2viz.load(network, tokenizer=CHARACTERS)._runner.adapter
    assert adapter.get_value_bias(1).equal(get_expected_bias(network).flatten())


def test_edited_text_reuses_only_stream_of_common_prefix(tiny_model, gpt2_tokenizer):
    token_ids = gpt2_tokenizer.encode(generate_text_of_length(gpt2_tokenizer, 150)).ids
    trace = None
    for edited_ids in (token_ids, [*token_ids[:140], 7, 8, 9], token_ids[:100], token_ids):
        trace = tiny_model.trace(edited_ids, reuse=trace)
        for position in (len(edited_ids) - 1, 70):
            expected = compute_reference_flow(RANDOM_REFERENCE, edited_ids, position, threshold=0.1)
            assert get_shares(trace.compute_flow(position, "token", 0.1)) == pytest.approx(expected, abs=1e-4)


def test_word_shares_sum_source_tokens_and_add_up_to_one(tiny_model):
    trace = tiny_model.trace(KOREAN_TEXT)  # four words of six tokens
    by_word, by_token = trace.compute_flow(threshold=0), trace.compute_flow(level="token", threshold=0)
    assert by_word.groupby(["layer", "target"]).share.sum().tolist() == pytest.approx([1] * 5)
    for layer, token_count in ((1, 1), (0, 6)):
        token_rows = by_token[(by_token.layer == layer) & (by_token.target >= 18)]
        expected = token_rows.groupby(token_rows.source // 6).share.sum() / token_count
        word_rows = by_word[(by_word.layer == layer) & (by_word.target == 3)]
        assert word_rows.share.tolist() == pytest.approx(expected.tolist())


def test_ablated_layer_carries_nothing_between_tokens(tiny_model):
    table = tiny_model.trace(IOI_TEXT, ablate=[(1, 0), (1, 1), (1, 2)]).compute_flow(threshold=0.001)
    assert set(table[table.source != table.target].layer) == {0}


def test_limit_positions_keeps_strongest_paths():
    shares = {(0, 0, 1): 0.9, (0, 1, 1): 0.1, (0, 2, 2): 1, (0, 3, 3): 1}
    shares |= {(1, 1, 3): 0.1, (1, 2, 3): 0.3, (1, 3, 3): 0.6}
    edges = limit_positions([Edge(*key, share, {}) for key, share in shares.items()], 3, position_count=2)
    assert [edge[:3] for edge in edges] == [(0, 2, 2), (0, 3, 3), (1, 2, 3), (1, 3, 3)]


@pytest.mark.parametrize("threshold", [-0.1, 1, float("nan"), "0.1", None])
def test_invalid_threshold_is_named(ioi_trace, threshold):
    with pytest.raises(InputError, match="threshold must be a number of at least 0 and below 1"):
        ioi_trace.compute_flow(threshold=threshold)


def test_flow_refuses_changed_weights(mutable_tiny_model):
    trace = mutable_tiny_model.trace(IOI_TEXT)
    trace.compute_flow()
    mutable_tiny_model.network.blocks[0].attn.proj.weight.data *= 2
    with pytest.raises(InputError, match="changed"):
        trace.compute_flow()


def test_encoder_decoder_names_missing_hook_points():
    with pytest.raises(InputError, match=r"Information flow is not supported .* lacks value"):
        gpt2viz.load("dates", "cpu").trace("4 May 2027").compute_flow()
