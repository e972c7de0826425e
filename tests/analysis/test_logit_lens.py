"""Following one token through the layers."""

import pytest
import torch

from gpt2viz import InputError
from tests.support.stage_reference import record_reference_blocks
from tests.support.texts import MARY_TOKEN_ID


@torch.no_grad()
def test_token_probability_and_rank_match_transformers(ioi_trace, reference_model):
    _, blocks = record_reference_blocks(reference_model, ioi_trace.ids)
    residuals = torch.stack([block["residual_output"][-1] for block in blocks])
    probabilities = reference_model.lm_head(reference_model.transformer.ln_f(residuals)).softmax(-1)
    expected_ranks = (probabilities.argsort(descending=True) == MARY_TOKEN_ID).nonzero()[:, 1] + 1

    table = ioi_trace.lens(token=" Mary")
    assert table.id.tolist() == probabilities.argmax(-1).tolist()
    assert table.probability.tolist() == pytest.approx(probabilities.amax(-1).tolist(), abs=1e-4)
    assert table.token_probability.tolist() == pytest.approx(
        probabilities[:, MARY_TOKEN_ID].tolist(), rel=1e-3
    )
    assert table.token_rank.tolist() == pytest.approx(expected_ranks.tolist(), rel=2e-3)
    assert table.token_rank.iloc[-1] == 1
    assert list(ioi_trace.lens().columns) == ["layer", "id", "token", "probability"]


def test_text_of_several_tokens_is_refused(ioi_trace):
    with pytest.raises(InputError, match="is 2 tokens"):
        ioi_trace.lens(token=" Mary had")
