"""Decompose a logit into direct effects.

The final residual vector is the sum of the embeddings, every head, every output projection's bias and every
MLP. With the final norm's scale fixed at its value in this run, a logit is linear in that vector, so
each term has its own signed contribution.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from gpt2viz.tracing.activations import ResidualComponents


@dataclass(frozen=True)
class Effects:
    token_embedding: float
    position_embedding: float
    heads: Tensor  # (layer, head)
    attention_biases: Tensor  # (layer,)
    mlps: Tensor  # (layer,)
    final_bias: float


def compute_direct_effects(
    components: ResidualComponents, token_id: int, versus_id: int | None = None
) -> Effects:
    """Return the contributions to the logit of `token_id`, minus those to the logit of `versus_id`."""

    def select_logit(table: Tensor) -> Tensor:
        row = table[token_id].float()
        return row if versus_id is None else row - table[versus_id].float()

    unembedding_row = select_logit(components.unembedding)
    logit_bias = (
        0.0 if components.unembedding_bias is None else float(select_logit(components.unembedding_bias))
    )
    blocks, projections = components.blocks, components.output_projections
    residual = blocks[-1]["residual_output"]
    variance = residual.var(correction=0) if components.is_norm_centered else residual.square().mean()
    direction = unembedding_row * components.norm_weight / (variance + components.norm_epsilon).sqrt()
    if components.is_norm_centered:
        direction = direction - direction.mean()  # equivalent to centering every term
    head_effects = [
        ((projection.weight @ direction) * block["head_outputs"]).sum(-1)
        for block, projection in zip(blocks, projections, strict=True)
    ]
    return Effects(
        token_embedding=float(components.token_embedding @ direction),
        position_embedding=float(components.position_embedding @ direction),
        heads=torch.stack(head_effects).cpu(),
        attention_biases=(torch.stack([projection.bias for projection in projections]) @ direction).cpu(),
        mlps=(torch.stack([block["mlp_output"] for block in blocks]) @ direction).cpu(),
        final_bias=float(components.norm_bias @ unembedding_row) + logit_bias,
    )
