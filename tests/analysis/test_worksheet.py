"""One head's intermediate values. Literal expected values were computed with transformers."""

import pytest
from pytest import approx
from torch.testing import assert_close

from tests.support.references import run_reference_model
from tests.support.texts import IOI_TEXT


def test_name_mover_worksheet_matches_reference_values(ioi_trace):
    row = ioi_trace.worksheet(-1, 9, 9).table().iloc[1]
    assert [row["dot"], row.scaled, row.weight] == approx([33.9757, 4.2470, 0.3625], abs=3e-4)


def test_name_mover_worksheet_with_bos_matches_reference_values(gpt2_model):
    trace = gpt2_model.trace(IOI_TEXT, bos=True)
    assert trace.worksheet(-1, 9, 9).weights[2] == approx(0.6651, abs=1e-4)
    assert trace.predictions(1).probability[0] == approx(0.6770, abs=1e-4)


@pytest.mark.parametrize(("position", "layer", "head"), [(13, 9, 9), (0, 0, 0), (6, 11, 3)])
def test_worksheet_outputs_match_transformers_activations(ioi_trace, reference_model, position, layer, head):
    activations = {}

    def record_activations(_module, inputs, output):
        activations["head_outputs"] = inputs[0][0, position].view(12, 64)
        activations["attention_output"] = output[0, position]

    with reference_model.transformer.h[layer].attn.c_proj.register_forward_hook(record_activations):
        run_reference_model(reference_model, ioi_trace.ids)
    worksheet = ioi_trace.worksheet(position, layer, head, "token")
    assert_close(worksheet.output, activations["head_outputs"][head], atol=1e-4, rtol=0)
    assert_close(worksheet.projected, activations["attention_output"], atol=1e-3, rtol=0)
    assert_close(worksheet.weights, ioi_trace.attention[layer, head, position], atol=1e-5, rtol=0)
