"""The fields of the Model tab. It shares `layer`, `head`, `level` and `query` with the Attention tab."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.views.fields.link import RESET, Link

# In the order of the forward pass. The stages from `block_input` to `block_output` repeat in each block.
Stage = Literal[
    "token",
    "embedding",
    "position",
    "block_input",
    "attention_normalize",
    "attention_norm",
    "qkv",
    "attention",
    "cross_attention",
    "head_outputs",
    "projection",
    "attention_sum",
    "mlp_normalize",
    "mlp_norm",
    "mlp_expand",
    "mlp_activation",
    "mlp_output",
    "block_output",
    "final_norm",
    "logits",
    "softmax",
]
FLOW_THRESHOLDS = (0.01, 0.02, 0.03, 0.04, 0.08)
_LOGIT_FIELDS = "query", "tying", "untied", "temperature"

# The fields that each payload reads, besides those that select the run and its axis.
MODEL_PAYLOAD_FIELDS: dict[str, tuple[str, ...]] = {
    "model_flow": ("query", "flow_threshold"),
    "model_tokens": (),
    "model_input": ("query",),
    "model_block": ("query", "layer", "head"),
    "model_output": _LOGIT_FIELDS,
    "model_lens": _LOGIT_FIELDS,
    "model_follow": (*_LOGIT_FIELDS, "follow", "follow_id"),
    "model_source": (),
}


@dataclass(frozen=True, kw_only=True)
class ModelFields:
    overview: Annotated[Literal["flow", "lens", "follow"], Link("choice")] = "flow"
    # None selects by the text.
    flow_threshold: Annotated[float | None, Link("choice", choices=FLOW_THRESHOLDS)] = None
    # The token to follow through the layers: an id, or else typed text, or else the top prediction.
    follow_id: Annotated[int | None, Link("integer"), RESET] = None
    follow: Annotated[str, Link("text")] = ""
    # None displays block `layer` with no stage selected.
    model_stage: Annotated[Stage | None, Link("choice")] = None
    show_source: Annotated[bool, Link("boolean")] = False
