"""Find the mistakes in a network that its attention weights reveal."""

from typing import Literal

from gpt2viz.adapters.base import AttentionType
from gpt2viz.tracing.run_result import RunResult

Anomaly = Literal["future_weight", "unnormalized_rows"]

ANOMALY_MESSAGES: dict[Anomaly, str] = {
    "future_weight": (
        "This model is taken to be causal, but it puts weight on later tokens. "
        "Check its mask, or pass causal=False to gpt2viz.load if it is an encoder."
    ),
    "unnormalized_rows": (
        "Some rows of attention weights do not add up to 1. "
        "Check that the softmax is over the keys and comes after the mask."
    ),
}
ROW_SUM_TOLERANCE = 0.01  # above the rounding error of bfloat16 weights


def find_attention_anomalies(run: RunResult, attention_type: AttentionType) -> list[Anomaly]:
    if not run.runner.adapter.may_have_anomalies:
        return []
    weights = run.activations.attention[attention_type]
    anomalies: list[Anomaly] = []
    if attention_type == "decoder" and not weights.is_causal:
        anomalies.append("future_weight")
    blocks = (block for layer in weights.layers for block in layer)
    if any((block.weights.sum(-1) - 1).abs().max() > ROW_SUM_TOLERANCE for block in blocks):
        anomalies.append("unnormalized_rows")
    return anomalies
