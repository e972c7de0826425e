"""The logit lens: what each layer's logits predict."""

from typing import NamedTuple

from torch import Tensor

from gpt2viz.analysis.predictions import Prediction, get_prediction_label
from gpt2viz.tracing.generation import compute_probabilities
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_positive_number

MIN_EXPONENT = -60.0  # adds nothing to a float32 sum; an exp() that underflows is several times slower


class TokenTrack(NamedTuple):
    """By layer."""

    probabilities: list[float]
    ranks: list[int]  # 1 is the top prediction


def get_layer_guesses(
    run: RunResult, layer_logits: Tensor, position: int, temperature: float = 1.0
) -> list[Prediction]:
    """Return the top prediction for each row of `layer_logits`, (layer, vocabulary)."""
    top_logits, top_ids = layer_logits.max(1, keepdim=True)
    exponents = (layer_logits - top_logits).div_(validate_positive_number("temperature", temperature))
    probabilities = exponents.clamp_min_(MIN_EXPONENT).exp_().sum(1).reciprocal()
    return [
        Prediction(token_id, get_prediction_label(run, token_id, position), probability)
        for [token_id], probability in zip(top_ids.tolist(), probabilities.tolist(), strict=True)
    ]


def track_token(layer_logits: Tensor, token_id: int, temperature: float = 1.0) -> TokenTrack:
    """`layer_logits` is (layer, vocabulary)."""
    validate_positive_number("temperature", temperature)
    probabilities = [float(compute_probabilities(logits, temperature)[token_id]) for logits in layer_logits]
    ranks = (layer_logits > layer_logits[:, token_id, None]).sum(1) + 1
    return TokenTrack(probabilities, ranks.tolist())
