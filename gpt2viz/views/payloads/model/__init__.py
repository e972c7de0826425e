"""The Model tab's payloads. `MODEL_PAYLOAD_FIELDS` lists the state fields that each one reads."""

from collections.abc import Callable

from gpt2viz.views.context import ViewContext
from gpt2viz.views.payloads.model import output, overview, source, stages

MODEL_PAYLOAD_BUILDERS: dict[str, Callable[[ViewContext], object]] = {
    "model_flow": overview.build_flow_payload,
    "model_tokens": overview.build_tokens_payload,
    "model_input": stages.build_input_payload,
    "model_block": stages.build_block_payload,
    "model_output": output.build_output_payload,
    "model_lens": output.build_lens_payload,
    "model_follow": output.build_follow_payload,
    "model_source": source.build_source_payload,
}
