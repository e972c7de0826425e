"""A trace describes the weights at the time of its run, whatever happens to the network afterward."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import gpt2viz
from gpt2viz import GPT2Config, GPT2Transformer, InputError
from tests.support.random_checkpoints import save_random_bert, save_random_llama, save_random_t5
from tests.support.references import assert_traces_close
from tests.support.texts import ANIMAL_TEXT

DEFERRED_COMPUTATIONS = {
    "earlier position": lambda trace: trace.predictions(position=1),
    "lens": lambda trace: trace.lens(),
    "worksheet": lambda trace: trace.worksheet(-1, 0, 0),
    "effects": lambda trace: trace.effects(5),
    "value norm": lambda trace: trace.table(measure="value-norm"),
    "generation": lambda trace: trace.generate(2),
    "export": lambda trace: trace.html(),
}


@pytest.fixture
def model():
    return gpt2viz.load("english-tied", "cpu")


def run_optimizer_step(network, optimizer_class=torch.optim.SGD, **optimizer_options):
    token_ids = torch.arange(10)[None]
    _, loss = network(token_ids[:, :-1], token_ids[:, 1:])
    loss.backward()
    with torch.no_grad():
        network(token_ids)  # Inference between backward() and step() must not cache the old weights.
    optimizer_class(network.parameters(), lr=0.1, **optimizer_options).step()


def swap_heads(network):
    weight = network.blocks[0].attn.qkv.weight.data
    weight[:64] = weight[:64].roll(32, 0)


WEIGHT_EDITS = {
    "sgd": run_optimizer_step,
    "fused adamw": partial(run_optimizer_step, optimizer_class=torch.optim.AdamW, fused=True),
    "data": lambda network: network.blocks[0].attn.qkv.weight.data.mul_(2),
    "numpy view": lambda network: network.token_embedding.weight.detach().numpy().__imul__(2),
    "initialization": lambda network: nn.init.normal_(network.blocks[0].attn.qkv.weight),
    "permutation": swap_heads,
    "attribute": lambda network: setattr(network.blocks[0].ln_1, "eps", 1.0),
    "block order": lambda network: network.blocks.insert(0, network.blocks.pop(3)),
}


@pytest.mark.parametrize("edit_weights", WEIGHT_EDITS.values(), ids=WEIGHT_EDITS)
def test_new_trace_uses_edited_weights_even_with_reuse(model, edit_weights):
    original_trace = model.trace(ANIMAL_TEXT)
    edit_weights(model.network)
    updated_trace = model.trace(ANIMAL_TEXT, reuse=original_trace)
    assert (updated_trace.attention - original_trace.attention).abs().max() > 0.01
    expected_logits, _ = model.network(torch.tensor([updated_trace.ids]))
    assert_close(updated_trace.logits, expected_logits[0, -1], atol=1e-3, rtol=0)
    with pytest.raises(InputError, match="changed since this trace"):
        original_trace.lens()


def test_trace_detects_edit_through_alias_obtained_before_earlier_trace(model):
    weight = model.network.blocks[0].attn.qkv.weight.data
    model.trace(ANIMAL_TEXT)
    weight.zero_()
    last_row = model.trace(ANIMAL_TEXT).attention[0, :, -1]
    assert_close(last_row, torch.full_like(last_row, 1 / last_row.shape[1]))


def test_logits_keep_old_value_after_optimizer_step(model):
    expected = model.trace(ANIMAL_TEXT).logits
    network = model.network
    trace = model.trace(ANIMAL_TEXT)
    run_optimizer_step(network)
    assert_close(trace.logits, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("compute_result", DEFERRED_COMPUTATIONS.values(), ids=DEFERRED_COMPUTATIONS)
def test_deferred_computation_succeeds_until_weights_change(model, compute_result):
    first_trace = model.trace(ANIMAL_TEXT)
    second_trace = model.trace(ANIMAL_TEXT)
    network = model.network
    compute_result(first_trace)
    run_optimizer_step(network)
    with pytest.raises(InputError, match="changed since this trace"):
        compute_result(second_trace)


def test_dropout_is_disabled_when_sibling_puts_shared_body_in_training_mode(model):
    expected = model.trace(ANIMAL_TEXT)
    model.untied().network.train()
    assert_traces_close(model.trace(ANIMAL_TEXT), expected)
    assert model.network.blocks.training
    assert not model.network.training


def test_predict_next_token_preserves_mode_of_each_submodule():
    network = GPT2Transformer(GPT2Config(50, 8, 12, 3, 2, dropout=0.5))
    network.blocks[0].eval()
    gpt2viz.predict_next_token(network, torch.arange(4)[None])
    assert [block.training for block in network.blocks] == [False, True]


@pytest.mark.parametrize("module_path", ["blocks.1", "ln_f"])
def test_lens_matches_predictions_under_user_hook_and_fails_after_its_removal(model, module_path):
    scale = [5.0]

    def scale_third_token(_module, _inputs, output):
        return torch.cat([output[:, :2], output[:, 2:3] * scale[0], output[:, 3:]], dim=1)

    with model.network.get_submodule(module_path).register_forward_hook(scale_third_token):
        trace = model.trace(ANIMAL_TEXT)
        for position in (2, -1):
            expected = trace.predictions(1, position).probability[0]
            assert trace.lens(position, "token").probability.iloc[-1] == pytest.approx(expected, abs=1e-5)
        scale[0] = 1.0
        with pytest.raises(InputError, match="hooks"):
            trace.lens()
        scale[0] = 5.0
    with pytest.raises(InputError, match="hooks"):
        trace.lens()


def test_compare_recomputes_statistics_after_training(model):
    pairs = ("the good king", "king"), ("a wicked king", "king")
    model.compare(*pairs)
    run_optimizer_step(model.network)
    reference_model = gpt2viz.load("english-tied", "cpu")
    reference_model.network.load_state_dict(model.network.state_dict())
    assert_close(model.compare(*pairs).to_numpy(), reference_model.compare(*pairs).to_numpy())


@pytest.mark.parametrize("copy_model", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
@pytest.mark.parametrize("save_checkpoint", [None, save_random_bert, save_random_llama, save_random_t5])
def test_copy_is_independent_of_original(save_checkpoint, copy_model, tmp_path):
    if save_checkpoint:
        save_checkpoint(tmp_path)
    model = gpt2viz.load(tmp_path if save_checkpoint else "english-tied", "cpu")
    text = "It is [MASK] here."
    expected = model.trace(text)
    assert expected.logits.isfinite().all()
    model_copy = copy_model(model)
    for parameter in model.network.parameters():
        parameter.data.zero_()
    assert_traces_close(model_copy.trace(text), expected)


def test_model_loaded_in_inference_mode_can_be_traced_and_trained():
    with torch.inference_mode():
        model = gpt2viz.load("english-tied", "cpu").untied("copy")
        trace = model.trace(ANIMAL_TEXT)
        assert trace.lens().id.iloc[-1] == trace.predictions(1).id[0]
    run_optimizer_step(model.network)
    assert model.network.lm_head.weight.grad.any()


def test_trace_ignores_autocast_of_caller(model):
    with torch.autocast("cpu", torch.bfloat16):
        trace = model.trace(ANIMAL_TEXT)
        assert trace.logits.dtype == torch.float32
    assert trace.attention.equal(model.trace(ANIMAL_TEXT).attention)


def test_untrained_weights_match_seeded_pytorch_while_other_threads_load_and_sample():
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(gpt2viz.load, "untrained", "cpu")
        while not future.done():
            gpt2viz.load("dates", "cpu")
            torch.rand(1)
    torch.manual_seed(0)
    expected = GPT2Transformer(GPT2Config()).state_dict()
    assert_close(future.result().network.state_dict(), expected, atol=0, rtol=0)


@pytest.mark.parametrize("name", ["dates", "english-tied"])
def test_loading_does_not_advance_global_random_generator(name):
    expected = torch.get_rng_state()
    gpt2viz.load(name, "cpu")
    assert torch.get_rng_state().equal(expected)
