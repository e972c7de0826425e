"""Direct logit attribution. Literal expected values were computed with transformers."""

import pytest
import torch
from pytest import approx

from tests.support.texts import IOI_TEXT, JOHN_TOKEN_ID, MARY_TOKEN_ID


def sum_effects(effects):
    return sum(float(torch.as_tensor(term).sum()) for term in vars(effects).values())


def test_direct_effects_identify_name_mover_heads(ioi_trace):
    effects = ioi_trace.heads(" Mary", " John").set_index(["layer", "head"]).effect
    actual = [effects[head_index] for head_index in [(9, 6), (10, 0), (9, 9), (11, 10), (10, 7)]]
    assert actual == approx([1.16, 0.72, 0.43, -0.57, -1.03], abs=0.006)
    assert effects.idxmax() == (9, 6)
    assert effects.idxmin() == (10, 7)


@pytest.mark.parametrize("ablated_heads", [[], [(10, 7), (0, 1)]])
def test_direct_effects_sum_to_logit(gpt2_model, ablated_heads):
    trace = gpt2_model.trace(IOI_TEXT, ablate=ablated_heads)
    assert sum_effects(trace.effects(MARY_TOKEN_ID)) == approx(float(trace.logits[MARY_TOKEN_ID]), abs=2e-3)
    logit_difference = float(trace.logits[MARY_TOKEN_ID] - trace.logits[JOHN_TOKEN_ID])
    assert sum_effects(trace.effects(" Mary", " John")) == approx(logit_difference, abs=1e-3)
