"""Create runners that share one body and differ in `lm_head`."""

import math
import zlib
from typing import TypedDict

import torch
from torch import nn

from gpt2viz.tracing.runner import LMHeadType, ModelRunner


class ParameterCounts(TypedDict):
    tied: int
    untied: int


@torch.inference_mode(False)  # the new parameter must be trainable
def replace_lm_head(
    runner: ModelRunner, lm_head_type: LMHeadType, seed: int = 0, *, share_memory: bool = False
) -> ModelRunner:
    """Return a runner on the same body whose `lm_head` is the embedding, a copy of it, or freshly random.

    With `share_memory`, a copy aliases the embedding's storage, so the caller must modify neither.
    """
    runner.require_feature("tying")
    embedding = runner.adapter.embeddings.token
    weight = None
    if lm_head_type == "copy":
        weight = nn.Parameter(embedding if share_memory else embedding.clone())
    elif lm_head_type == "fresh":
        bound = 1 / math.sqrt(embedding.shape[1])  # as in `nn.Linear`
        # Seed 0 also generated the untrained model's embedding, and would give a correlated `lm_head`.
        generator = torch.Generator().manual_seed(zlib.crc32(f"lm_head {seed}".encode()))
        values = torch.empty(embedding.shape).uniform_(-bound, bound, generator=generator)
        weight = nn.Parameter(values.to(embedding))
    adapter = runner.adapter.replace_unembedding(weight)
    return ModelRunner(runner.name, adapter, runner.tokenizer, lm_head_type, runner.body_monitor)


def count_parameters(runner: ModelRunner) -> ParameterCounts:
    """Count the parameters of the runner's body with a tied and with an untied `lm_head`."""
    runner.require_feature("tying")
    lm_head_size = runner.adapter.embeddings.token.numel()
    tied_count = runner.adapter.parameter_count - (0 if runner.lm_head_type == "tied" else lm_head_size)
    return {"tied": tied_count, "untied": tied_count + lm_head_size}
