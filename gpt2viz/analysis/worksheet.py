"""One head's attention for one token, step by step, from the model's own tensors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
lazy import pandas as pd

from gpt2viz.adapters.tolerance import get_tolerance
from gpt2viz.tracing.activations import BlockActivations
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_index

MIN_MASK_PENALTY = 5_000  # models mask a score with -inf, the lowest float, -1e9 or -1e4


@dataclass(frozen=True, eq=False)
class Worksheet:
    """Shapes: S tokens, d head width, C model width."""

    position: int  # of the query token
    tokens: list[str]
    query: Tensor  # (d,)
    keys: Tensor  # (S, d)
    dots: Tensor  # (S,) query · key
    scaled: Tensor  # (S,) times `scale`
    masked: Tensor  # (S,) -inf for the tokens that the mask hides
    weights: Tensor  # (S,) after softmax
    values: Tensor  # (S, d)
    weighted: Tensor  # (S, d) each value times its weight
    output: Tensor  # (d,) the sum of the weighted values
    heads: Tensor  # (head, d) the output of each head in the layer; zero if ablated
    projected: Tensor  # (C,) `heads` after the output projection
    scale: float  # 1/√d, unless the model has another factor or has already applied it to the query

    def table(self) -> pd.DataFrame:
        """Return one row for each key: position, token, dot, scaled, masked, weight."""
        steps = {"dot": self.dots, "scaled": self.scaled, "masked": self.masked, "weight": self.weights}
        columns = {name: values.numpy() for name, values in steps.items()}
        return pd.DataFrame({"position": range(len(self.tokens)), "token": self.tokens, **columns})


def compute_worksheet(
    run: RunResult, blocks: Sequence[BlockActivations], position: int, layer: int, head: int
) -> Worksheet:
    """`blocks` holds, by layer, the result of `record_worksheet_activations` for `position`."""
    block = blocks[validate_index("layer", layer, len(blocks))]
    query = block["query"][validate_index("head", head, len(block["query"]))].cpu().float()
    keys = block["key"][:, head].to("cpu", torch.float32, copy=True)
    values = block["value"][:, head].to("cpu", torch.float32, copy=True)
    scale = run.runner.adapter.get_attention_scale(layer) or 1 / math.sqrt(len(query))
    dots = keys @ query
    scaled = dots * scale
    if "attention_scores" in block:  # the model's own mask, which may be a sliding window or absent
        scores = block["attention_scores"][head].cpu().float()
        is_masked = scores < scaled - MIN_MASK_PENALTY
        rounding_errors = get_tolerance(block["query"].dtype) * (1 + keys.abs() @ query.abs() * scale)
        if is_masked.all() or ((scores - scaled).abs() > rounding_errors)[~is_masked].any():
            raise run.runner.create_inexact_error("worksheet")
        scaled = torch.where(is_masked, scaled, scores)
    else:
        is_masked = torch.arange(len(keys)) > position
    masked = scaled.masked_fill(is_masked, -math.inf)
    weights = masked.softmax(0)
    weighted = weights[:, None] * values
    if "attention_scores" in block and not run.activations.interventions:
        error = (weighted.sum(0) - block["head_outputs"][head].cpu()).norm()
        if error > get_tolerance(block["head_outputs"].dtype) * weighted.norm(dim=1).sum():
            raise run.runner.create_inexact_error("worksheet")
    return Worksheet(
        position,
        list(run.source.labels),
        query,
        keys,
        dots,
        scaled,
        masked,
        weights,
        values,
        weighted,
        output=weighted.sum(0),
        heads=block["head_outputs"].cpu().float(),
        projected=block["attention_output"].cpu().float(),
        scale=scale,
    )
