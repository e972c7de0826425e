"""Ablation and other interventions. Literal expected values were computed with transformers."""

from dataclasses import dataclass, field
from functools import partial

import pytest
import torch
from pytest import approx
from torch.testing import assert_close

from gpt2viz import InputError, Trace
from gpt2viz.adapters.base import PER_HEAD_HOOK_POINTS
from gpt2viz.tracing.interventions import (
    Intervention,
    MeanIntervention,
    PatchIntervention,
    PatchSource,
    ZeroIntervention,
)
from gpt2viz.tracing.replay import record_block_activations
from tests.support.references import (
    assert_matches_reference,
    assert_traces_close,
    create_random_gpt2,
    run_reference_model,
)
from tests.support.texts import IOI_TEXT, JOHN_TOKEN_ID, MARY_TOKEN_ID, generate_text_of_length


def compute_logit_difference(trace):
    return trace.logits[MARY_TOKEN_ID] - trace.logits[JOHN_TOKEN_ID]


def test_ablating_negative_name_mover_increases_probability(gpt2_model):
    trace = gpt2_model.trace(IOI_TEXT, ablate=[(10, 7)])
    assert trace.predictions(1).probability[0] == approx(0.6760, abs=1e-4)


def test_ablating_s_inhibition_heads_decreases_logit_difference(gpt2_model, ioi_trace):
    ablated_trace = gpt2_model.trace(IOI_TEXT, ablate=[(7, 3), (7, 9), (8, 6), (8, 10)])
    assert compute_logit_difference(ioi_trace) == approx(2.0064, abs=1e-3)
    assert compute_logit_difference(ablated_trace) == approx(0.789, abs=1e-3)


@dataclass(frozen=True)
class ScaleIntervention(Intervention):
    """Defined here, to show that a new intervention needs no change elsewhere."""

    factor: float = field(kw_only=True)

    def compute_replacement(self, activation, positions):
        return activation * self.factor


# By hook point: the module in a transformers GPT-2 block, the side of it, and the columns of its tensor.
REFERENCE_SITES = {
    "residual_input": ("", "input", slice(0, 24)),
    "query": ("attn.c_attn", "output", slice(0, 24)),
    "key": ("attn.c_attn", "output", slice(24, 48)),
    "value": ("attn.c_attn", "output", slice(48, 72)),
    "head_outputs": ("attn.c_proj", "input", slice(0, 24)),
    "attention_output": ("attn.c_proj", "output", slice(0, 24)),
    "mlp_hidden": ("mlp.c_proj", "input", slice(0, 96)),
    "mlp_output": ("mlp", "output", slice(0, 24)),
    "residual_output": ("", "output", slice(0, 24)),
}


def add_reference_hook(network, hook_point, layer, edit_activation):
    """Call `edit_activation` on a mutable (token, width) view of the hook point's tensor."""
    module_path, side, columns = REFERENCE_SITES[hook_point]
    module = network.transformer.h[layer].get_submodule(module_path)

    def edit_tensor(tensor):
        edited_tensor = tensor.clone()
        edit_activation(edited_tensor[0, :, columns])
        return edited_tensor

    if side == "input":
        return module.register_forward_pre_hook(lambda _, inputs: (edit_tensor(inputs[0]), *inputs[1:]))
    return module.register_forward_hook(lambda _, inputs, output: edit_tensor(output))


@pytest.mark.parametrize("hook_point", REFERENCE_SITES)
@pytest.mark.parametrize("method", ["zero", "mean", "patch", "scale"])
@pytest.mark.parametrize("positions", [None, (1, 13)])
def test_intervention_matches_hooked_transformers(tiny_model, hook_point, method, positions):
    runner = tiny_model._runner
    reference_model = create_random_gpt2()
    head = 1 if hook_point in PER_HEAD_HOOK_POINTS else None
    columns = slice(None) if head is None else slice(8, 16)
    rows = slice(None) if positions is None else list(positions)
    source_run = tiny_model.trace(IOI_TEXT.replace("John gave", "Mary gave"))._run
    source = record_block_activations(source_run, [hook_point], range(14))[1][hook_point]
    reference_sources = []
    with add_reference_hook(reference_model, hook_point, 1, reference_sources.append):
        run_reference_model(reference_model, source_run.source.ids)
    assert_close(source.flatten(1), reference_sources[0], atol=1e-4, rtol=0)

    def edit_activation(activation):
        replacements = {
            "zero": torch.zeros_like(activation),
            "mean": activation.mean(0).expand_as(activation),
            "patch": reference_sources[0],
            "scale": activation * 3,
        }
        activation[rows, columns] = replacements[method][rows, columns]

    create_intervention = {
        "zero": ZeroIntervention,
        "mean": MeanIntervention,
        "patch": partial(PatchIntervention, source=PatchSource(source)),
        "scale": partial(ScaleIntervention, factor=3),
    }[method]
    interventions = (create_intervention(hook_point, 1, head, positions),)
    assert len({interventions, (create_intervention(hook_point, 1, head, positions),)}) == 1
    tokens = runner.tokenize_text(IOI_TEXT)
    previous_run = runner.run_tokens(runner.tokenize_text(IOI_TEXT + " her"))
    trace = Trace(runner.run_tokens(tokens, interventions=interventions, previous_run=previous_run))
    with add_reference_hook(reference_model, hook_point, 1, edit_activation):
        assert_matches_reference(trace, reference_model)
    assert not trace.logits.equal(tiny_model.trace(IOI_TEXT).logits)
    assert trace.lens().probability.iloc[-1] == approx(trace.predictions(1).probability[0], abs=1e-4)


@pytest.mark.parametrize(
    "intervention", [MeanIntervention("mlp_output", 0), ZeroIntervention("value", 0, 1, (2, 150))]
)
def test_yielding_and_incremental_runs_match_full_run(tiny_model, gpt2_tokenizer, intervention):
    runner = tiny_model._runner
    tokens = runner.tokenize_text(generate_text_of_length(gpt2_tokenizer, 300))
    run_tokens = partial(runner.run_tokens, interventions=(intervention,))
    previous_run = run_tokens(tokens, yield_control=lambda: None)
    assert_traces_close(Trace(previous_run), Trace(run_tokens(tokens)))
    longer_tokens = tokens.append_ids([13, 262])
    assert_traces_close(
        Trace(run_tokens(longer_tokens, previous_run=previous_run)), Trace(run_tokens(longer_tokens))
    )


@pytest.mark.parametrize(
    ("intervention", "message_pattern"),
    [
        (ZeroIntervention("attention_weights", 0), "hook_point must be one of residual_input"),
        (ZeroIntervention("mlp_output", 0, head=1), "with a head must be one of"),
        (ZeroIntervention("key", 0, positions=(14,)), "position must be between 0 and 13"),
        (PatchIntervention("mlp_output", 0, source=PatchSource(torch.zeros(3, 24))), "has 3 tokens; 14"),
    ],
)
def test_invalid_intervention_is_rejected(tiny_model, intervention, message_pattern):
    runner = tiny_model._runner
    with pytest.raises(InputError, match=message_pattern):
        runner.run_tokens(runner.tokenize_text(IOI_TEXT), interventions=(intervention,))
