"""The lines of `gpt2viz/models/` that compute each stage, read from the functions themselves."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from typing import TypedDict

from gpt2viz.models.attention import AttentionHead, MultiHeadAttention
from gpt2viz.models.gpt2 import MLP, DecoderBlock, GPT2Transformer, LayerNorm
from gpt2viz.tracing.generation import compute_probabilities
from gpt2viz.views.context import ViewContext
from gpt2viz.views.fields.model import Stage

# By stage: the function that computes it, and a pattern that matches the lines to highlight.
STAGE_FUNCTIONS: dict[Stage, tuple[Callable[..., object], str]] = {
    "token": (GPT2Transformer.forward, r"\(idx\b"),
    "embedding": (GPT2Transformer.compute_hidden_states, r"token_embedding"),
    "position": (GPT2Transformer.compute_hidden_states, r"position_ids|position_embedding"),
    "block_input": (GPT2Transformer.compute_hidden_states, r"\bblocks?\b"),
    "attention_normalize": (LayerNorm.forward, r"\b(mean|variance|normalized) ="),
    "attention_norm": (LayerNorm.forward, r"normalized \*"),
    "qkv": (MultiHeadAttention.project_qkv, r"\bqkv\b"),
    "attention": (AttentionHead.forward, r"\bscores\b"),
    "head_outputs": (AttentionHead.forward, r"@ value"),
    "projection": (MultiHeadAttention.project_output, r"concatenated|self\.proj"),
    "attention_sum": (DecoderBlock.forward, r"\battn\b"),
    "mlp_normalize": (LayerNorm.forward, r"\b(mean|variance|normalized) ="),
    "mlp_norm": (LayerNorm.forward, r"normalized \*"),
    "mlp_expand": (MLP.forward, r"fc1"),
    "mlp_activation": (MLP.forward, r"fc1"),
    "mlp_output": (MLP.forward, r"fc2"),
    "block_output": (DecoderBlock.forward, r"\bmlp\b"),
    "final_norm": (GPT2Transformer.compute_hidden_states, r"ln_f"),
    "logits": (GPT2Transformer.forward, r"lm_head"),
    "softmax": (compute_probabilities, r"softmax"),
}


class SourceExcerpt(TypedDict):
    path: str
    function: str
    lines: list[tuple[str, bool]]  # each with whether it is highlighted


def build_source_payload(context: ViewContext) -> dict[Stage, SourceExcerpt]:
    """Return no excerpts for a network that is not built from these functions."""
    if not context.base_run.runner.adapter.supports_all("block_layers"):
        return {}
    return {stage: read_excerpt(*location) for stage, location in STAGE_FUNCTIONS.items()}


@cache
def read_excerpt(function: Callable[..., object], pattern: str) -> SourceExcerpt:
    """Return the source of `function` without its docstring."""
    source = textwrap.dedent(inspect.getsource(function))
    [definition] = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    first_statement = definition.body[0]
    body_start = first_statement.lineno - 1
    code_start = first_statement.end_lineno if ast.get_docstring(definition) else body_start
    lines = source.splitlines()
    return {
        "path": f"{function.__module__.replace('.', '/')}.py",
        "function": function.__qualname__,
        "lines": [(line, False) for line in lines[:body_start]]
        + [(line, bool(re.search(pattern, line.partition("#")[0]))) for line in lines[code_start:]],
    }
