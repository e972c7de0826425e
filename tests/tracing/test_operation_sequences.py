"""Any order of tracing, editing, switching modes and copying gives the plain result or an `InputError`."""

import copy
from contextlib import suppress
from typing import NamedTuple

import torch
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, rule
from torch.nn import functional as F
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from tests.support.paths import STORED_TWINS_DIRECTORY

TEXTS = "The baker found", "The baker found a map", "The pilot"
PARAMETER_NAMES = (
    "token_embedding.weight",
    "blocks.0.attn.qkv.weight",
    "blocks.0.attn.proj.weight",
    "blocks.0.mlp.fc2.bias",
    "ln_f.weight",
    "lm_head.weight",
)


class TraceCase(NamedTuple):
    model: gpt2viz.Model
    trace: gpt2viz.Trace
    attention: torch.Tensor
    logits: torch.Tensor


@torch.no_grad()
def run_plain_forward_pass(network, token_ids):
    """Return attention and logits from the live parameters, with no module call, cache or packed weight."""

    def apply_norm(norm, x):
        return F.layer_norm(x, x.shape[-1:], norm.weight, norm.bias, norm.eps)

    def apply_linear(layer, x):
        return F.linear(x, layer.weight, layer.bias)

    x = network.token_embedding.weight[token_ids] + network.position_embedding.weight[: len(token_ids)]
    mask = torch.nn.Transformer.generate_square_subsequent_mask(len(token_ids))
    attention = []
    for block in network.blocks:
        qkv = apply_linear(block.attn.qkv, apply_norm(block.ln_1, x))
        query, key, value = qkv.unflatten(1, (3, network.config.n_head, -1)).permute(1, 2, 0, 3)
        attention.append((query @ key.mT / query.shape[-1] ** 0.5 + mask).softmax(-1))
        x = x + apply_linear(block.attn.proj, (attention[-1] @ value).transpose(0, 1).flatten(1))
        hidden = F.gelu(apply_linear(block.mlp.fc1, apply_norm(block.ln_2, x)), approximate="tanh")
        x = x + apply_linear(block.mlp.fc2, hidden)
    return torch.stack(attention), apply_linear(network.lm_head, apply_norm(network.ln_f, x))


class ModelOperations(RuleBasedStateMachine):
    models = Bundle("models")
    aliases = Bundle("aliases")
    cases = Bundle("cases")

    @initialize(target=models, variant=st.sampled_from(["tied", "untied"]))
    def load_model(self, variant):
        return gpt2viz.load(STORED_TWINS_DIRECTORY / variant, "cpu")

    @rule(target=models, model=models, method=st.sampled_from(["deepcopy", "tied", "copy", "fresh"]))
    def derive_model(self, model, method):
        if method == "deepcopy":
            return copy.deepcopy(model)
        return model.tied() if method == "tied" else model.untied(method)

    @rule(target=aliases, model=models, name=st.sampled_from(PARAMETER_NAMES))
    def create_alias(self, model, name):
        return model.network.get_parameter(name).data

    @rule(alias=aliases, factor=st.sampled_from([-1.0, 0.5, 1.01]))
    def edit_through_alias(self, alias, factor):
        alias.mul_(factor)

    @rule(model=models)
    def run_training_step(self, model):
        token_ids = torch.arange(6)[None]
        model.network.zero_grad()
        model.network(token_ids[:, :-1], token_ids[:, 1:])[1].backward()
        torch.optim.AdamW(model.network.parameters(), lr=0.02, fused=True).step()

    @rule(model=models, module_path=st.sampled_from(["", "blocks.0"]), is_training=st.booleans())
    def switch_mode(self, model, module_path, is_training):
        model.network.get_submodule(module_path).train(is_training)

    @rule(
        target=cases,
        model=models,
        text=st.sampled_from(TEXTS),
        previous=st.none() | cases,
        is_inference=st.booleans(),
    )
    def create_trace(self, model, text, previous, is_inference):
        with torch.inference_mode(is_inference):
            trace = model.trace(text, reuse=previous.trace if previous else None)
        # `model.network` would move the model off the packed path.
        case = TraceCase(model, trace, *run_plain_forward_pass(model._runner.adapter.module, trace.ids))
        assert_close(trace.attention, case.attention, atol=1e-4, rtol=0)
        return case

    @rule(case=cases)
    def check_deferred_results(self, case):
        trace = case.trace
        probabilities = case.logits.softmax(-1)
        with suppress(InputError):
            assert_close(trace.logits, case.logits[-1], atol=1e-3, rtol=0)
        with suppress(InputError):
            actual = trace.predictions(1, position=0).probability[0]
            assert_close(float(actual), float(probabilities[0].max()), atol=1e-4, rtol=0)
        with suppress(InputError):
            actual = trace.lens(level="token").probability.iloc[-1]
            assert_close(float(actual), float(probabilities[-1].max()), atol=1e-4, rtol=0)
        with suppress(InputError):
            assert_close(
                trace.worksheet(-1, 0, 0, "token").weights, case.attention[0, 0, -1], atol=1e-4, rtol=0
            )
        with suppress(InputError):
            total = sum(float(torch.as_tensor(term).sum()) for term in vars(trace.effects(5)).values())
            assert_close(total, float(case.logits[-1, 5]), atol=1e-3, rtol=0)

    @rule(model=models)
    def check_current_trace_is_never_stale(self, model):
        trace = model.trace(TEXTS[0])
        _, logits = run_plain_forward_pass(model._runner.adapter.module, trace.ids)
        assert_close(trace.logits, logits[-1], atol=1e-3, rtol=0)
        assert trace.lens(level="token").id.iloc[-1] == trace.predictions(1).id[0]


TestModelOperations = ModelOperations.TestCase
TestModelOperations.settings = settings(max_examples=60, stateful_step_count=30)
