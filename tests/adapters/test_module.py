"""A user's own module, compared with its own forward pass."""

import copy
from functools import partial

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import gpt2viz
from gpt2viz import GPT2Config, GPT2Transformer, InputError
from gpt2viz.analysis.attention_checks import find_attention_anomalies
from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.thumbnails import compute_thumbnails
from tests.support.references import assert_decompositions_add_up
from tests.support.user_modules import (
    CHARACTERS,
    TEXT,
    VOCAB_SIZE,
    BatchedHeads,
    LanguageModel,
    SeparateHeads,
    TorchEncoderModel,
)

NETWORKS = {
    "one module a head": partial(LanguageModel, SeparateHeads),
    "nanoGPT": partial(LanguageModel, partial(BatchedHeads, "fused"), "last position"),
    "batched heads": partial(LanguageModel, partial(BatchedHeads, "matmul"), "attribute"),
    "einsum": partial(LanguageModel, partial(BatchedHeads, "einsum"), "tensor"),
    "TransformerEncoder": TorchEncoderModel,
    "sequence-first TransformerEncoder": partial(TorchEncoderModel, batch_first=False),
}


def load_module(network, **options):
    return gpt2viz.load(network, tokenizer=CHARACTERS, **options)


def trace_mistake(mistake):
    network = LanguageModel(partial(SeparateHeads, mistake))
    trace = load_module(network).trace(TEXT)
    return trace, network.compute_expected(trace.ids)[0]


@pytest.mark.parametrize("style", NETWORKS)
def test_module_gives_its_own_attention_and_logits(style):
    network = NETWORKS[style]()
    trace = load_module(network).trace(TEXT)
    expected_attention, expected_logits = network.compute_expected([CHARACTERS.index(item) for item in TEXT])
    assert_close(trace.attention, expected_attention, atol=1e-5, rtol=0)
    assert_close(trace.logits, expected_logits[-1], atol=1e-5, rtol=0)
    assert trace.predictions(1, position=2).probability[0] == pytest.approx(
        float(expected_logits[2].softmax(0).max()), abs=1e-5
    )
    assert (trace.words, trace.kind, trace.warnings) == (TEXT.split(), "decoder", [])


@pytest.mark.parametrize("style", NETWORKS)
def test_module_runs_on_one_token(style):
    assert_close(load_module(NETWORKS[style]()).trace("a").attention, torch.ones(2, 3, 1, 1))


@pytest.mark.parametrize("style", ["one module a head", "nanoGPT", "batched heads"])
def test_module_decompositions_add_up(style):
    assert_decompositions_add_up(load_module(NETWORKS[style]()).trace(TEXT))


def test_worksheet_has_the_scale_that_the_module_uses():
    sheet = load_module(LanguageModel(SeparateHeads)).trace(TEXT).worksheet(-1, 0, 0)
    assert sheet.scale == pytest.approx(12**-0.5)  # the model width, not the head width


def test_ablation_equals_zeroing_the_value_projection():
    network = LanguageModel(SeparateHeads)
    trace = load_module(network).trace(TEXT, ablate=[(0, 1)])
    nn.init.zeros_(network.blocks[0].attention.heads[1].value.weight)
    assert_close(trace.logits, network.compute_expected(trace.ids)[1][-1])


def test_module_is_left_as_it_was_found():
    network = LanguageModel(SeparateHeads)
    network.blocks[1].eval()
    network.norm.register_forward_hook(lambda *_: None)

    def describe_modules():
        return [
            (module, module.training, list(module._forward_hooks), list(module._forward_pre_hooks))
            for module in network.modules()
        ]

    expected_modules, expected_state = describe_modules(), copy.deepcopy(network.state_dict())
    model = load_module(network)
    assert_decompositions_add_up(model.trace(TEXT))
    model.tied().trace(TEXT).predictions()
    assert model.network is network
    assert describe_modules() == expected_modules
    assert_close(network.state_dict(), expected_state, atol=0, rtol=0)
    assert not network.blocks[0].attention.last_weights.is_inference()


def test_trace_follows_training_and_old_trace_is_stale():
    network = LanguageModel(SeparateHeads)
    model = load_module(network)
    old_trace = model.trace(TEXT)
    network(torch.tensor([old_trace.ids]))[0].square().mean().backward()
    torch.optim.SGD(network.parameters(), lr=0.1).step()
    assert_close(model.trace(TEXT).attention, network.compute_expected(old_trace.ids)[0])
    with pytest.raises(InputError, match="have changed"):
        old_trace.lens()


def test_tied_lm_head_multiplies_by_the_embedding():
    network = LanguageModel(SeparateHeads).eval()
    trace = load_module(network).tied().trace(TEXT)
    hidden = network.compute_hidden(torch.tensor([trace.ids]))[0, -1]
    assert_close(trace.logits, hidden @ network.token_table.weight.T + network.to_logits.bias)


def test_postprocessed_logits_keep_the_lens_and_withhold_effects():
    network = LanguageModel(SeparateHeads, "log-probabilities")
    trace = load_module(network).trace(TEXT)
    assert_close(trace.logits, network.compute_expected(trace.ids)[1][-1].log_softmax(0))
    assert trace.lens().id.iloc[-1] == trace.logits.argmax()
    with pytest.raises(InputError, match="lacks linear_logits"):
        trace.effects("a")


def test_effects_are_withheld_once_a_hook_breaks_the_sum():
    network = LanguageModel(SeparateHeads)
    model = load_module(network)
    network.blocks[0].register_forward_hook(lambda module, inputs, output: output + torch.arange(12))
    with pytest.raises(InputError, match="does not add up"):
        model.trace(TEXT).effects("a")


def test_worksheet_is_withheld_once_the_weights_are_not_the_softmax():
    network = LanguageModel(SeparateHeads)
    model = load_module(network)
    network.blocks[0].attention.heads[0].mistake = "mask after softmax"
    with pytest.raises(InputError, match="does not add up"):
        model.trace(TEXT).worksheet(0, 0, 0)


def test_missing_mask_is_shown_and_reported():
    trace, expected = trace_mistake("no mask")
    assert find_attention_anomalies(trace._run, "decoder") == ["future_weight"]
    assert "weight on later tokens" in trace.warnings[0]
    table = trace.table(0, 1, 2, "token")
    assert_close(torch.tensor(table.weight.to_numpy()), expected[1, 2, 0])
    assert not table.note.str.contains("masked").any()
    assert_close(
        torch.tensor(trace.heatmap(1, 2, "token").data[0].z).float(), expected[1, 2], atol=1e-3, rtol=0
    )
    assert_close(compute_thumbnails(AttentionMatrix(trace._run, "decoder", "token")), expected)
    assert trace.heads().entropy[0] == pytest.approx(
        float(torch.special.entr(expected[0, 0]).sum(1).mean()), abs=1e-5
    )
    assert_close(trace.worksheet(0, 1, 2, "token").weights, expected[1, 2, 0])


def test_one_unmasked_head_is_enough_to_remove_the_mask():
    network = LanguageModel(SeparateHeads)
    model = load_module(network)
    assert model.trace(TEXT).table(0).note.str.contains("masked").any()
    network.blocks[1].attention.heads[2].mistake = "no mask"
    assert not model.trace(TEXT).table(0).note.str.contains("masked").any()


@pytest.mark.parametrize("mistake", ["mask after softmax", "softmax over queries"])
def test_unnormalized_rows_are_shown_and_reported(mistake):
    trace, expected = trace_mistake(mistake)
    assert_close(trace.attention, expected)
    assert find_attention_anomalies(trace._run, "decoder") == ["unnormalized_rows"]


def test_module_declared_as_encoder_has_no_warning():
    trace = load_module(LanguageModel(partial(SeparateHeads, "no mask")), causal=False).trace(TEXT)
    assert (trace.kind, trace.warnings) == ("encoder", [])


def test_nan_from_a_fully_masked_row_names_the_layer():
    network = LanguageModel(SeparateHeads)
    network.blocks[1].attention.heads[0].mistake = "masked diagonal"
    with pytest.raises(InputError, match="NaN first appears in the decoder attention of layer 1"):
        load_module(network).trace(TEXT)


def test_nan_parameter_is_named():
    network = LanguageModel(SeparateHeads)
    network.blocks[1].attention.mix.bias.data[0] = torch.nan
    with pytest.raises(InputError, match=r"blocks\.1\.attention\.mix\.bias contains NaN"):
        load_module(network)


def test_classifier_module_gives_label_probabilities():
    network = TorchEncoderModel(label_count=2)
    trace = load_module(network).trace(TEXT)
    expected_attention, expected_logits = network.compute_expected(trace.ids)
    assert_close(trace.attention, expected_attention, atol=1e-5, rtol=0)
    assert list(trace.predictions().sort_values("id").probability) == pytest.approx(
        expected_logits[0].softmax(0).tolist()
    )
    assert (trace.kind, trace.warnings) == ("encoder", [])


def test_module_without_attention_says_what_was_searched():
    with pytest.raises(InputError, match=r"No attention was found .*scaled_dot_product_attention"):
        load_module(nn.Sequential(nn.Embedding(VOCAB_SIZE, 7), nn.Softmax(-1), nn.Linear(7, VOCAB_SIZE)))


def test_invalid_input_is_named():
    network = LanguageModel(SeparateHeads)
    model = load_module(network)
    for operation, message_pattern in [
        (lambda: model.trace("café"), "'é' is not in this model's vocabulary"),
        (lambda: model.trace("a" * 25), "context length of LanguageModel is 24"),
        (
            lambda: load_module(network, context_length=99).trace("a" * 25),
            "failed on 25 token ids. IndexError",
        ),
        (lambda: gpt2viz.load(network), "Pass tokenizer"),
        (lambda: gpt2viz.load(network, tokenizer=["a", "a"]), "distinct single characters"),
        (lambda: load_module(TorchEncoderModel()).trace(TEXT, ablate=[(0, 0)]), "Ablation is not supported"),
    ]:
        with pytest.raises(InputError, match=message_pattern):
            operation()


@pytest.mark.parametrize("is_causal", [True, False])
def test_own_gpt2_runs_as_the_caller_changed_it(is_causal):
    torch.manual_seed(0)
    network = GPT2Transformer(GPT2Config(VOCAB_SIZE, block_size=32, n_embd=12, n_head=3, n_layer=2))
    network.blocks[0].attn.heads.causal = is_causal
    trace = load_module(network).trace(TEXT)
    assert_close(trace.logits, network(torch.tensor([trace.ids]))[0][0, -1], atol=1e-4, rtol=0)
    assert bool(trace.warnings) != is_causal
    assert network.training and network.blocks[0].attn.qkv.packed_weight is None
