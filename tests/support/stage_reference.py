"""Every intermediate vector of a transformers GPT-2, and information flow straight from its formula."""

from collections import defaultdict

import torch
from torch.nn import functional as F

from tests.support.references import run_reference_model


def record_reference_blocks(reference_model, token_ids):
    """Return the model's output and, by layer, each stage's (token, width) under the Model tab's names."""
    blocks = [{} for _ in reference_model.transformer.h]
    handles = []
    for block, vectors in zip(reference_model.transformer.h, blocks, strict=True):
        for module, names in (
            (block.ln_1, ("residual_input", "attention_input")),
            (block.attn.c_attn, (None, "qkv")),
            (block.attn.c_proj, ("head_outputs", "attention_output")),
            (block.ln_2, ("attention_sum", "mlp_input")),
            (block.mlp.c_fc, (None, "mlp_expanded")),
            (block.mlp.c_proj, ("mlp_hidden", "mlp_output")),
            (block, (None, "residual_output")),
        ):

            def record_vectors(_module, inputs, output, vectors=vectors, names=names):
                output = output[0] if isinstance(output, tuple) else output
                vectors.update(
                    {name: item[0] for name, item in zip(names, (inputs[0], output), strict=True) if name}
                )

            handles.append(module.register_forward_hook(record_vectors))
    try:
        output = run_reference_model(reference_model, token_ids)
    finally:
        for handle in handles:
            handle.remove()
    for vectors in blocks:
        vectors["query"], vectors["key"], vectors["value"] = vectors.pop("qkv").chunk(3, dim=-1)
        for name, source in (("attention_normalized", "residual_input"), ("mlp_normalized", "attention_sum")):
            vectors[name] = F.layer_norm(vectors[source], vectors[source].shape[-1:])
    return output, blocks


def select_token_vectors(block, position, head, head_count):
    """Return one token's row of each vector in `block`, with one head's part of the query, key and value."""
    vectors = {name: rows[position] for name, rows in block.items()}
    return vectors | {name: vectors[name].view(head_count, -1)[head] for name in ("query", "key", "value")}


@torch.no_grad()
def compute_reference_flow(reference_model, token_ids, position, threshold):
    """Return the share of each (layer, source, target), in float64 and one part at a time."""
    output, blocks = record_reference_blocks(reference_model, token_ids)
    head_count = reference_model.config.n_head
    shares = defaultdict(float)
    targets = {position}
    for layer, block in reversed(list(enumerate(blocks))):
        projections = reference_model.transformer.h[layer].attn.c_proj.weight.double().chunk(head_count)
        value_weight = reference_model.transformer.h[layer].attn.c_attn.weight.chunk(3, dim=-1)[2]
        values = (block["attention_input"] @ value_weight).double().chunk(head_count, dim=-1)
        for target in targets:
            parts = [(target, block["residual_input"][target].double())] + [
                (key, output.attentions[layer][0, head, target, key] * values[head][key] @ projections[head])
                for head in range(head_count)
                for key in range(target + 1)
            ]
            total = block["attention_sum"][target].double()
            proximities = [max(float(total.norm(1) - (total - part).norm(1)), 1e-5) for _, part in parts]
            limit = threshold * sum(proximities)
            kept_total = sum(proximity for proximity in proximities if proximity > limit)
            for (source, _), proximity in zip(parts, proximities, strict=True):
                if proximity > limit:
                    shares[layer, source, target] += proximity / kept_total
        targets = {source for edge_layer, source, _ in shares if edge_layer == layer}
    return dict(shares)
